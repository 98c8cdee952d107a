//! The Java suite, through real Maven.

use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, rewriting};
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const PAYMENT: (&str, &str) = ("PaymentsTest.paysByCard", "[data-test='submit-payment']");

#[test]
fn a_red_maven_run_is_healed_against_its_baselines_and_its_real_bug_is_refused() {
    let mut shop = Shop::start("v1");
    let project = Project::new(Example::Java, shop.url());
    assert_eq!(project.triage(&project.run_suite(&[]), "1")["baselines_kept"], 8);
    shop.switch_to("v2");
    let report = project.run_suite(&[]);
    let from_surefire = project.triage(&project.root().join("target/surefire-reports"), "2");
    assert_eq!(
        project.triage(&report, "2")["failures"].as_array().unwrap().len(),
        from_surefire["failures"].as_array().unwrap().len()
    );
    let (before, red_report) = (project.snapshot(), project.read(&report));

    let healed = project.heal(&["--dry-run"]);

    let button = "getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(\"Checkout\")) matched";
    assert_eq!(
        healed.fixes(),
        [button, "getByTestId(\"submit-payment-button\") matched", "locator(\"#contact-email\") matched"]
    );
    assert_eq!(healed.refusals(), ["addsRecommendation: server-error"]);
    assert_eq!((project.snapshot(), project.read(&report)), (before, red_report));
    assert!(project.has("queue/2.json"));
}

#[test]
fn a_successful_build_proves_nothing_and_each_edit_and_rollback_is_compiled() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Java, shop.url());
    project.replace_in("src/test/java/shop/contact/ContactTest.java", "@Test(", "@Test(enabled = false, ");
    project.queue(&[PAYMENT, ("ContactTest.sendsMessage", "#email"), ("shop.NoSuchTest.never", "#x")]);
    let claude = Claude::start(|prompt| {
        let guess = if prompt.contains("An earlier try failed") { "submit-payment-button" } else { "save-for-later" };
        Reply::Json(rewriting(prompt, "submit-payment", guess))
    });

    let crashed =
        Healed::from(project.locmend(&["heal", "--apply"]).env("LOCMEND_RUNNER_ARGS", "-DargLine=-Xno-such-option"));
    assert!(crashed.status == Some(1) && crashed.log.contains("could not run"));

    // Maven is told to ignore test failures, so every run here exits with 0.
    let healed = Healed::from(project.locmend(&["heal", "--dry-run"]).envs(claude.env()));
    assert_eq!(healed.fixes(), ["getByTestId(\"submit-payment-button\") inferred"]);
    assert_eq!(healed.refusals(), ["never: not-run", "sendsMessage: not-run"]);
    assert!(project.read(project.run_suite(&["-Dtest=PaymentsTest#paysByCard"])).contains("FAILED"));
}
