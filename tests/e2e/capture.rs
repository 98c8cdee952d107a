//! Suites that know nothing of locmend, in real Chromium: `run` gives them baselines, pages and an identity check.

use serde_json::Value;

use crate::support::healing::{Healed, text};
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const MAVEN: &[&str] = &["mvn", "--batch-mode", "test"];

/// Triage's result, after a run that exits with `status`.
#[track_caller]
pub fn run(project: &Project, command: &[&str], status: i32) -> Value {
    let output = project.locmend(&["run", "--json", "--build", "2", "--"]).args(command).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && !log.contains("warning: capture"), "{log}");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{log}"))
}

pub fn screenshots(project: &Project, healed: &Healed) -> usize {
    project.read(text(&healed.json["report"])).matches("src=\"data:image/png;base64,iVBOR").count()
}

/// The fixes and the refusals after the shop's release v2.
fn healed_on_v2(example: &str, command: &[&str]) -> (Vec<String>, Vec<String>) {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite(example, shop.url());
    let green = run(&project, command, 0);
    assert_eq!((&green["baselines_kept"], &green["tests"]), (&6.into(), &6.into()));
    shop.switch_to("v2");
    run(&project, command, 1);
    let before = project.snapshot();
    let healed = project.heal(&["--dry-run"]);
    assert_eq!(project.snapshot(), before);
    assert_eq!(screenshots(&project, &healed), healed.fixes().len() + healed.refusals().len());
    (healed.fixes(), healed.refusals())
}

#[test]
fn selenium_is_healed_against_its_baselines_and_a_removed_element_is_refused() {
    let (fixes, refusals) = healed_on_v2("examples/selenium", MAVEN);
    assert_eq!(
        fixes,
        [
            r#"css = "[data-testid='submit-payment-button']" matched"#,
            r#"id = "contact-email" matched"#,
            r#"xpath = ".//button[normalize-space()='Checkout']" matched"#
        ]
    );
    assert_eq!(refusals, ["addsRecommendation: server-error", "cancelsOrder: element-gone"]);
}

#[test]
fn selenide_is_healed_against_its_baselines_and_a_removed_element_is_refused() {
    let (fixes, refusals) = healed_on_v2("examples/selenide", MAVEN);
    assert_eq!(
        fixes,
        [
            r##""#contact-email" matched"##,
            r#""[data-testid=submit-payment-button]" matched"#,
            r#""button.primary" matched"#
        ]
    );
    assert_eq!(refusals, ["addsRecommendation: server-error", "cancelsOrder: element-gone"]);
}

#[test]
fn serenity_is_healed_though_its_errors_name_a_field_in_the_place_of_a_locator() {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite("examples/serenity", shop.url());
    assert_eq!(run(&project, MAVEN, 0)["baselines_kept"], 2);
    shop.switch_to("v2");
    run(&project, MAVEN, 1);
    let fixes = [r##""#contact-email" matched"##, r#"css = "[data-testid='submit-payment-button']" matched"#];
    assert_eq!(project.heal(&["--dry-run"]).fixes(), fixes);
}

#[test]
fn webdriverio_is_healed_against_its_baselines_and_a_removed_element_is_refused() {
    let (fixes, refusals) = healed_on_v2("examples/wdio", &["npx", "wdio", "run", "wdio.conf.ts"]);
    assert_eq!(fixes, ["'#contact-email' matched", r#"'[data-testid="submit-payment-button"]' matched"#]);
    assert_eq!(refusals, ["adds a recommendation: server-error", "cancels an order: element-gone"]);
}

#[test]
fn playwright_for_java_is_traced_though_its_suite_starts_no_trace() {
    let mut shop = Shop::of_benchmark("old");
    let project = Project::of_suite("bench/drift/shop-playwright-java/suite", shop.url());
    project
        .write("src/test/java/shop/SharedContextTest.java", include_str!("../fixtures/capture/SharedContextTest.java"));
    project.commit_all("Share a page between tests");
    let tests = "-Dtest=CatalogTest#buysFeaturedProduct,AccountTest#cancelsOrder";
    assert_eq!(run(&project, &[MAVEN, &[&format!("{tests},SharedContextTest")]].concat(), 0)["baselines_kept"], 4);
    shop.switch_to("new");
    run(&project, &[MAVEN, &[tests]].concat(), 1);

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(healed.fixes(), [r#"locator("section.spotlight") matched"#]);
    assert_eq!(healed.refusals(), ["cancelsOrder: element-gone"]);
    assert_eq!(screenshots(&project, &healed), 2);
}

#[test]
fn playwright_test_is_traced_whatever_its_config_says_and_only_the_traces_that_it_asks_for_stay() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let triaged = run(&project, &["npx", "playwright", "test", "--reporter=html", "payments"], 0);
    assert!(triaged["tests"].as_u64() > Some(0) && triaged["baselines_kept"] == triaged["tests"], "{triaged}");
    let traces_in = |folder: &str| {
        let files = walkdir::WalkDir::new(project.root().join(folder)).into_iter().flatten();
        files.filter(|file| file.path().extension().is_some_and(|it| it == "zip")).count()
    };
    assert_eq!(["test-results", "playwright-report"].map(traces_in), [0, 0]);

    project.replace_in("playwright.config.ts", "retain-on-failure", "on");
    let triaged = run(&project, &["npx", "playwright", "test", "--reporter=dot", "payments"], 0);
    assert_eq!(triaged["tests"], traces_in("test-results"));
}

#[test]
fn the_probe_changes_no_outcome_and_settles_what_the_text_cannot() {
    let shop = Shop::start("v1");
    let project = Project::of_suite("examples/selenium", shop.url());
    project.write("src/test/java/shop/AwkwardTest.java", include_str!("../fixtures/capture/AwkwardTest.java"));
    let parallel = ["enabled=true", "mode.default=concurrent", "config.strategy=fixed", "config.fixed.parallelism=2"];
    let parallel = parallel.map(|setting| format!("junit.jupiter.execution.parallel.{setting}\n"));
    project.write("src/test/resources/junit-platform.properties", parallel.concat());
    let command = [MAVEN, &["-Dtest=AwkwardTest"]].concat();
    let verdicts = |triaged: &Value| {
        let verdict = |it: &Value| {
            let name = text(&it["test_name"]).rsplit('.').next().unwrap();
            format!(
                "{name}: {} {}",
                text(&it["classification"]),
                if it["queued"] == true { text(&it["failed_selector"]) } else { "-" }
            )
        };
        let mut verdicts: Vec<String> = triaged["failures"].as_array().unwrap().iter().map(verdict).collect();
        verdicts.sort();
        verdicts
    };
    let settled = [
        "missesOnPurposeAndFailsForAnotherReason: UNKNOWN -",
        "tellsItsPassword: AUTOMATION_ISSUE By.id: account",
        "waitsForAButtonThatAStyleSheetHides: PRODUCT_BUG -",
        "waitsForAMissingButton: AUTOMATION_ISSUE By.id: sa-ve",
    ];

    assert_eq!(verdicts(&run(&project, &command, 1)), settled);
    assert!(
        project.read("queue/2.json").contains("no log-in with") && !project.read("queue/2.json").contains("CANARY")
    );

    assert!(!project.command(MAVEN[0]).args(&command[1..]).output().unwrap().status.success());
    let reports = project.root().join("target/surefire-reports");
    assert_eq!(verdicts(&project.triage(&reports, "3"))[3], "waitsForAMissingButton: UNKNOWN -");
    let reproduced =
        project.locmend(&["triage", "--json", "--build", "3", "--reproduce"]).arg(reports).output().unwrap();
    assert_eq!(verdicts(&serde_json::from_slice(&reproduced.stdout).unwrap()), settled);
}

#[test]
fn run_exits_as_its_command_did_though_there_is_nothing_to_triage() {
    let project = Project::of_suite("examples/selenium", "");
    let output = project
        .locmend(&["run", "--", "sh", "-c", "echo ${GITHUB_TOKEN-none}; exit 7"])
        .env("GITHUB_TOKEN", "x")
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stdout.as_slice()), (Some(7), b"none\n".as_slice()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("name it with --report"));
    assert_eq!(project.locmend(&["run", "--", "no-such-program"]).output().unwrap().status.code(), Some(2));
}
