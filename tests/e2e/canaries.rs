//! Secrets are planted wherever a test run can hold them, and looked for in everything that locmend writes or sends.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use walkdir::WalkDir;

use crate::support::claude::{API_KEY, Claude, Reply};
use crate::support::github::GitHub;
use crate::support::healing::{Healed, rewriting, text};
use crate::support::http::{Response, Server};
use crate::support::project::{Example, Project};
use crate::support::slack::Slack;

/// Every canary starts with it, so that one that was cut short is found too.
const MARK: &str = "Zq7xv";
const TYPED: &str = r#"Zq7xv typed&"<é>/+?"#;
const KEYED: &str = "Zq7xv-keyed-1";
const COOKIE: &str = "Zq7xv-cookie-0123456789";
const BEARER: &str = "Zq7xv-bearer-0123456789";
const HEADER: &str = "Zq7xv-header-1";
const VARIABLE: &str = "Zq7xv variable#1";
const IN_ADDRESS: &str = "Zq7xv-database-1";
const SHAPED: &str = "glpat-Zq7xv0123456789abcde";
/// Secrets with no shape of their own: one from the environment, and one that a test types.
const PLAIN: [&str; 2] = ["sunshine", "7391"];
const PERSONAL: [&str; 4] = ["ada@mail.example", "4111 1111 1111 1111", "DE89370400440532013000", "078-05-1120"];
const ORDERS: &str = "@everyone fixes #1 ``` <!-- locmend:forged --> \n/close";

const PAGE_OBJECT: &str = "import type { Page } from '@playwright/test';
const ADMIN_PASSWORD = 'Zq7xv-never-typed';
export class VaultPage {
  constructor(private page: Page) {}
  async enter(word: string) {
    await this.page.goto('/');
    await this.page.locator('#second').fill(word);
    await this.page.locator('#third').click();
    await this.page.keyboard.type('Zq7xv-keyed-1');
    await this.page.getByRole('button', { name: 'Go' }).click();
  }
  async open() { await this.page.locator('#open').click(); }
  async signIn(word: string) { await this.page.locator('#second').fill(word); }
}
";

/// The last password is one that the failing test never gets to type.
const SPEC: &str = r#"import { expect, test } from '@playwright/test';
import { VaultPage } from '../pages/vault.page';
test.use({ actionTimeout: 2000 });
test('opens the vault', async ({ page }) => {
  const vault = new VaultPage(page);
  await vault.enter('Zq7xv typed&"<é>/+?');
  await vault.open();
  await page.goto('/');
  await vault.signIn('Zq7xv-typed-later');
});
test('shows a receipt', async ({ page }) => {
  await page.goto('/vault');
  await expect(page.locator('#receipt')).toHaveText('Paid', { timeout: 1000 });
});
"#;

fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// An application that shows every secret that it has, in every spelling. Its next release renames a button.
fn leaky_application(is_renamed: Arc<AtomicBool>) -> Server {
    let secrets = [TYPED, KEYED, COOKIE, BEARER, HEADER, VARIABLE, IN_ADDRESS];
    let encoded = |secret: &str| {
        let in_address = utf8_percent_encode(secret, NON_ALPHANUMERIC);
        format!("{secret} ?q={in_address} {} {}", json!(html(secret)), BASE64_STANDARD.encode(format!("jo:{secret}")))
    };
    let shown = html(&format!("{} {SHAPED}", secrets.map(encoded).join(" ")));
    Server::start(move |request| {
        let is_renamed = is_renamed.load(Ordering::Relaxed);
        let body = match request.url.path() {
            "/" => "<form action=/vault><input id=second name=b type=password><input id=third name=c type=PASSWORD>\
                    <button>Go</button></form>"
                .to_owned(),
            "/vault" => format!(
                r#"<title>{typed}</title><h1>Vault of {COOKIE}</h1><input type=hidden value="Zq7xv-hidden">
                <main title="{padding}{typed}" data-api-key="Zq7xv-attribute-0123"><p>{shown}</p>
                <button id="{id}" data-for="{typed}" title="{VARIABLE}">Open</button></main><p id=receipt>{receipt}</p>
                <script>const session = 'Zq7xv-script';
                fetch('/api/{COOKIE}', {{ headers: {{ authorization: 'Bearer {BEARER}', 'x-api-key': '{HEADER}' }} }});
                throw new Error('no access for {COOKIE}')</script>"#,
                typed = html(TYPED),
                padding = "x".repeat(60),
                id = if is_renamed { "open-vault" } else { "open" },
                receipt = if is_renamed { format!("{} {shown}", html(ORDERS)) } else { "Paid".to_owned() },
            ),
            _ => String::new(),
        };
        let page = Response::from_text(200, &body).with_header("content-type", "text/html; charset=utf-8");
        page.with_header("set-cookie", &format!("visit={COOKIE}; HttpOnly"))
    })
}

fn unzipped(bytes: &[u8]) -> String {
    let mut plain = Vec::new();
    let is_gzip = flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain).is_ok();
    String::from_utf8_lossy(if is_gzip { &plain } else { bytes }).into_owned()
}

/// Every value of every table.
fn dump(database: &Path) -> String {
    let connection = rusqlite::Connection::open(database).unwrap();
    let mut tables = connection.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").unwrap();
    let mut values = String::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        let mut statement = connection.prepare(&format!("SELECT * FROM {}", table.unwrap())).unwrap();
        let (columns, mut rows) = (statement.column_count(), statement.query([]).unwrap());
        while let Some(row) = rows.next().unwrap() {
            values.extend((0..columns).filter_map(|at| Some(unzipped(row.get_ref(at).unwrap().as_bytes().ok()?))));
        }
    }
    values
}

/// The text, and what each run of base64 in it decodes to from each of its first four characters on.
fn with_base64_decoded(text: &str) -> String {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)).filter(|run| run.len() >= 12);
    let tails = runs.flat_map(|run| (0..4).map(|from| &run[from..from + (run.len() - from) / 4 * 4]));
    let decoded = tails.filter_map(|tail| BASE64_STANDARD.decode(tail).ok()).flatten().map(char::from);
    text.chars().chain(decoded).collect()
}

#[test]
fn no_planted_secret_reaches_a_prompt_a_pull_request_a_message_a_log_or_a_file() {
    let is_renamed = Arc::new(AtomicBool::new(false));
    let application = leaky_application(is_renamed.clone());
    let project = Project::new(Example::Playwright, application.url());
    project.git(&["rm", "-rq", "tests"]);
    project.write("pages/vault.page.ts", PAGE_OBJECT);
    project.write("tests/vault.spec.ts", SPEC);
    project.commit_all("Test the vault");
    let (github, slack) = (GitHub::start(&project.add_bare_remote()), Slack::start());
    let mut replies = 0;
    let claude = Claude::start(move |prompt| {
        replies += 1;
        let new = if replies == 1 { format!("'[title=\"{VARIABLE}\"]'") } else { "'#open-vault'".to_owned() };
        let mut answer = rewriting(prompt, "'#open'", &new);
        answer["explanation"] = format!("{ORDERS} {API_KEY}").into();
        Reply::Json(answer)
    });
    let locmend = |arguments: &[&str]| {
        let mut command = project.locmend(arguments);
        command.envs(claude.env()).envs(github.env()).env("SLACK_WEBHOOK_URL", slack.webhook_url());
        command.env("VAULT_SECRET", VARIABLE).env("DATABASE_URL", format!("postgres://jo:{IN_ADDRESS}@db/vault"));
        Healed::from(&mut command)
    };
    let triage = |build| locmend(&["triage", project.run_suite(&[]).to_str().unwrap(), "--build", build]);

    let green = triage("1");
    is_renamed.store(true, Ordering::Relaxed);
    let red = triage("2");
    assert!(with_base64_decoded(&project.read("test-results/report.json")).contains("jo:Zq7xv-cookie"));
    let healed = locmend(&["heal"]);

    assert_eq!(healed.fixes(), ["locator('#open-vault') matched"]);
    let body = text(&github.pulls()[0]["body"]).to_owned();
    assert!(
        body.contains("@everyone") && !body.contains("fixes #1") && !body.contains("<!-- locmend:forged"),
        "{body}"
    );
    assert!(!body.contains("\n/"), "{body}");
    let mut outputs = vec![
        ("prompts".to_owned(), claude.prompts().concat()),
        ("forge".to_owned(), github.exchanges().iter().map(|it| it.request.body.as_str()).collect()),
        ("slack".to_owned(), slack.messages()[0].to_string()),
        ("commits".to_owned(), project.git(&["log", "--format=%B", "--all"])),
        ("logs".to_owned(), [green, red, healed].map(|it| format!("{}{}", it.log, it.json)).concat()),
        ("tables".to_owned(), dump(&project.root().join(".locmend/locmend.db"))),
    ];
    let files = ["queue", ".locmend"].into_iter().flat_map(|folder| WalkDir::new(project.root().join(folder)));
    // A patch has to apply, so it quotes the source as it is.
    for file in files.flatten().filter(|it| it.file_type().is_file() && it.file_name() != "fixes.patch") {
        outputs.push((file.file_name().to_string_lossy().into_owned(), unzipped(&std::fs::read(file.path()).unwrap())));
    }
    for name in ["prompts", "forge", "logs", "tables", "2.json", "2.evidence.gz"] {
        assert!(
            outputs.iter().any(|(own, output)| own == name && output.contains("[redacted]")),
            "{name} got no canary"
        );
    }
    for (name, output) in outputs {
        let output = with_base64_decoded(&output);
        let leak = [MARK, API_KEY].iter().find_map(|mark| output.find(mark));
        let around =
            |at: usize| &output[output.floor_char_boundary(at.saturating_sub(150))..output.ceil_char_boundary(at + 60)];
        assert_eq!(leak.map(around), None, "in {name}");
    }
    let largest = claude.prompts().iter().map(String::len).max().unwrap();
    assert!(largest / 3 < 6000, "a prompt has {largest} bytes");
}

/// A password that is the name of its field, and a user's that is the name of a page, must not get in a heal's way.
const ACCOUNT_SPEC: &str = r"import { expect, test } from '@playwright/test';
test.use({ actionTimeout: 2000 });
test('pays', async ({ page }) => {
  await page.goto('/admin');
  await page.locator('#password').fill('password');
  await page.locator('#pin').fill(process.env.DIGITS!);
  await page.locator('#pay').click();
});
test('shows the holder', async ({ page }) => {
  await page.goto('/admin');
  await page.locator('#mail').fill(process.env.MAIL!);
  await expect(page.locator('#holder')).toHaveText(process.env.HOLDER!, { timeout: 1000 });
});
";

#[test]
fn plain_secrets_and_personal_data_are_masked_and_a_page_that_shows_them_is_not_pictured() {
    let is_renamed = Arc::new(AtomicBool::new(false));
    let (release, holder) = (is_renamed.clone(), format!("Holder: {}", PERSONAL.join(", ")));
    let shown = holder.clone();
    let application = Server::start(move |_| {
        let (id, end) = if release.load(Ordering::Relaxed) { ("pay-button", " (closed)") } else { ("pay", "") };
        let body = format!(
            "<h1>{}</h1><input id=password type=password><input id=pin type=password><input id=mail>\
             <button id={id} title='{} {}'>Pay</button><p>You chose {}</p><p id=holder>{shown}{end}</p>",
            PERSONAL[0], PLAIN[0], PLAIN[1], PLAIN[0]
        );
        Response::from_text(200, &body).with_header("content-type", "text/html")
    });
    let project = Project::new(Example::Playwright, application.url());
    project.git(&["rm", "-rq", "tests"]);
    project.write("tests/account.spec.ts", ACCOUNT_SPEC);
    project.commit_all("Test the account");
    let github = GitHub::start(&project.add_bare_remote());
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "'#pay'", "'#pay-button'")));
    let variables = [
        ("SHOP_PASSWORD", PLAIN[0]),
        ("ROOT_PASSWORD", "admin"),
        ("DIGITS", PLAIN[1]),
        ("MAIL", PERSONAL[0]),
        ("HOLDER", &holder),
    ];
    let locmend = |arguments: &[&str]| {
        let mut command = project.locmend(arguments);
        command.envs(claude.env()).envs(github.env()).envs(variables);
        command
    };
    let build = |tag| {
        project.command("npx").args(["playwright", "test", "--trace", "on"]).envs(variables).output().unwrap();
        Healed::from(&mut locmend(&["triage", "test-results/report.json", "--build", tag]))
    };

    let green = build("1");
    is_renamed.store(true, Ordering::Relaxed);
    let red = build("2");
    let healed = Healed::from(&mut locmend(&["heal"]));

    assert_eq!(healed.fixes(), ["locator('#pay-button') matched"]);
    let issue = text(&github.issues()[0]["body"]).to_owned();
    assert!(
        issue.contains("fill(process.env.SECRET_1!)") && issue.contains("toHaveText(new RegExp('Holder:"),
        "{issue}"
    );
    let sent = [claude.prompts().concat(), issue, text(&github.pulls()[0]["body"]).to_owned()];
    for (output, personal) in sent.iter().flat_map(|output| PERSONAL.map(|personal| (output, personal))) {
        assert!(output.contains("[redacted]") && !output.contains(personal), "{personal} is in {output}");
    }
    let mut outputs = sent.to_vec();
    outputs.extend([green, red, healed].map(|it| format!("{}{}", it.log, it.json)));
    outputs.push(dump(&project.root().join(".locmend/locmend.db")));
    let files = ["queue", ".locmend/batches"].into_iter().flat_map(|folder| WalkDir::new(project.root().join(folder)));
    let files = files.flatten().filter(|it| it.file_type().is_file());
    outputs.extend(files.map(|file| unzipped(&std::fs::read(file.path()).unwrap())));
    assert!(outputs.iter().any(|output| output.starts_with("<!DOCTYPE html>")), "there is no report");
    for output in outputs {
        let mut tokens = output.split(|c: char| !c.is_alphanumeric());
        assert!(!tokens.any(|token| PLAIN.contains(&token)) && !output.contains("data:image/png"), "{output}");
    }
}

/// It fails until the source says `#pay-button`, and writes down the credentials that it was given.
const SUITE: &str = r##"
failure='<failure message="Failed to load Element Locator@#pay in PaymentsPage"/>'
if grep -q '"#pay-button"' src/test/java/shop/pages/PaymentsPage.java; then failure=; fi
mkdir -p test-output
echo "<testsuite><testcase classname='$1' name='$2'>$failure</testcase></testsuite>" > test-output/junit.xml
env | grep -o '^[A-Z_]*=Zq7xv' | sort > test-output/inherited
"##;

#[test]
fn tests_inherit_only_the_credentials_that_are_passed_and_a_dry_run_shows_no_password() {
    let project = Project::new(Example::Java, "http://127.0.0.1:1");
    let locator = "locator(\"#pay\"); String password = \"Zq7xv-beside-the-locator\"";
    project.replace_in("src/test/java/shop/pages/PaymentsPage.java", "getByTestId(\"submit-payment\")", locator);
    project.write("suite.sh", SUITE);
    project.write("locmend.toml", "runner_command = 'sh suite.sh {class} {method}'\npass_env = ['GH_TOKEN']");
    project.commit_all("Use an id");
    project.queue(&[("PaymentsTest.paysByCard", "#pay")]);
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "#pay", "#pay-button")));
    let names = ["GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN", "GITLAB_TOKEN", "ANTHROPIC_AUTH_TOKEN", "SLACK_BOT_TOKEN"];
    let credentials = names.into_iter().chain(["SHOP_PASSWORD"]).map(|name| (name, format!("{MARK}-{name}")));

    let mut heal = project.locmend(&["heal", "--dry-run"]);
    let healed = Healed::from(heal.envs(claude.env()).envs(credentials));

    assert_eq!(project.read("test-output/inherited"), "GH_TOKEN=Zq7xv\nSHOP_PASSWORD=Zq7xv\n");
    assert!(healed.fixes().len() == 1 && healed.log.contains("password = \"[redacted]\""));
    assert!(!healed.log.contains(MARK) && !claude.prompts().concat().contains(MARK));
}
