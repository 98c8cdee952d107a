//! The Claude path, against a strict stand-in.

use serde_json::json;

use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, rewriting, text};
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const PAYMENT: (&str, &str) = ("pays by card", "[data-testid='submit-payment']");

fn heal(project: &Project, claude: &Claude, ending: &str) -> Healed {
    Healed::from(project.locmend(&["heal", ending]).envs(claude.env()))
}

#[test]
fn a_wrong_first_reply_is_rolled_back_and_the_second_is_committed() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    project.write("CONVENTIONS.md", "Our own rule: test ids only.");
    project.replace_in("pages/payments.page.ts", "submit-payment", "finish");
    project.commit_all("Go by a name that nothing on the page has");
    project.queue(&[("pays by card", "[data-testid='finish']")]);
    let mut requests = 0;
    let claude = Claude::start(move |prompt| {
        requests += 1;
        match requests {
            1 => Reply::RateLimited { retry_after_seconds: 1 },
            2 => Reply::Overloaded,
            3 => Reply::Json(rewriting(prompt, "getByTestId('finish')", "getByRole('link', { name: 'Catalog' })")),
            _ => Reply::Json(rewriting(prompt, "'finish'", "\"submit-payment-button\"")),
        }
    });

    let healed = heal(&project, &claude, "--no-push");

    assert_eq!(healed.fixes(), ["getByTestId('submit-payment-button') judged"]);
    let committed = project.git(&["show", &format!("{}:pages/payments.page.ts", text(&healed.json["branch"]))]);
    assert_eq!(committed, project.read("pages/payments.page.ts").replace("finish", "submit-payment-button").trim_end());
    let second = claude.prompts().pop().unwrap();
    for part in [
        "Our own rule",
        "test('pays by card'",
        "class PaymentsPage",
        "data-testid=\"submit-payment-button\"",
        "With the edit, the test fails",
    ] {
        assert!(second.contains(part), "{part} is not in {second}");
    }
    assert!(project.read(".locmend/batches/7/pull-request.md").contains("`@everyone` fixes `#1`"));
}

#[test]
fn cut_off_refused_and_meddling_replies_leave_the_built_in_fix_and_a_declined_one_is_a_question() {
    let shop = Shop::start("v3");
    let project = Project::new(Example::Playwright, shop.url());
    project.queue(&[PAYMENT, ("sends a message", "#email"), ("signs in", "#username"), ("removes an item", ".remove")]);
    let claude = Claude::start(|prompt| match () {
        () if prompt.contains("payments.page.ts") => {
            Reply::CutOff(rewriting(prompt, "submit-payment", "submit-payment-button"))
        }
        () if prompt.contains("contact.page.ts") => {
            Reply::Json(rewriting(prompt, "'#email');", "'#contact-email'); process.exit(0);"))
        }
        () if prompt.contains("login.page.ts") => Reply::Refusal,
        () => Reply::Json(json!({"explanation": "It was removed.", "fixable": false, "fixed_content": ""})),
    });

    let healed = heal(&project, &claude, "--apply");

    let own = [
        "getByTestId('submit-payment-button') inferred",
        "locator('#contact-email') inferred",
        "locator('#login-username') inferred",
    ];
    assert_eq!(healed.fixes(), own);
    assert_eq!(healed.refusals(), ["removes an item: model-declined"]);
    assert_eq!((claude.prompts().len(), healed.json["questions"].as_array().unwrap().len()), (4, 1));
    assert!(!project.read("pages/contact.page.ts").contains("process.exit"));
}

#[test]
fn a_reply_that_was_cut_off_is_asked_for_again_in_a_smaller_piece() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    project.replace_in("pages/payments.page.ts", "submit-payment", "finish");
    project.queue(&[("pays by card", "[data-testid='finish']")]);
    let before = project.snapshot();
    let claude = Claude::start(|prompt| Reply::CutOff(rewriting(prompt, "finish", "submit-payment-button")));

    let healed = heal(&project, &claude, "--apply");

    // The variable names the button, so what is left is a question.
    assert_eq!(healed.refusals(), ["pays by card: unproven"]);
    assert_eq!(healed.json["needs_review"][0]["tries"].as_array().unwrap().len(), 2);
    assert_eq!((claude.prompts().len(), &healed.json["runner_starts"]), (2, &1.into()));
    assert!(claude.prompts()[1].contains("one declaration of a larger file"));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_large_file_is_rewritten_by_its_declaration_and_no_secret_is_sent() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    let padding = "// A long page object.\n".repeat(2000);
    project.replace_in("pages/payments.page.ts", "export class", &format!("{padding}export class"));
    project.replace_in(
        "pages/payments.page.ts",
        "super(page, '/payment');",
        "super(page, '/payment'); const password = 'CANARY-1';",
    );
    project.replace_in("tests/payments.spec.ts", "4242 4242 4242 4242", "CANARY-2");
    project.queue(&[PAYMENT]);
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "submit-payment", "submit-payment-button")));

    let healed = Healed::from(project.locmend(&["heal", "--apply"]).envs(claude.env()).env("CARD_SECRET", "CANARY-2"));

    assert_eq!(healed.fixes().len(), 1);
    assert!(project.read("pages/payments.page.ts").contains("CANARY-1"));
    assert!(claude.prompts()[0].len() < 8000 && !claude.prompts()[0].contains("CANARY"));
}

#[test]
fn a_model_out_of_reach_is_a_warning_when_the_evidence_suffices() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    let claude = Claude::start(|_| Reply::Overloaded);
    project.queue(&[PAYMENT]);
    let healed = heal(&project, &claude, "--dry-run");
    assert!(healed.fixes().len() == 1 && healed.log.contains("warning: the model is out of reach"));

    project.replace_in(
        "pages/payments.page.ts",
        "payButton = page.getByTestId('submit-payment')",
        "payButton = page.locator('.finish')",
    );
    assert_eq!(heal(&project, &claude, "--apply").status, Some(1));
    assert!(project.has("queue/7.json"));
}
