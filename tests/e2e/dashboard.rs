//! The dashboard in real Chromium. Each test sets a service up, and `dashboard.cjs` has what the browser then does.

use std::path::Path;
use std::process::Command;

use crate::support::builds::{ASSERTION, json_of};
use crate::support::claude::{Claude, Reply};
use crate::support::github::GitHub;
use crate::support::healing::{rewriting, text};
use crate::support::process::{stdout_of, wait_until};
use crate::support::project::{Example, Project};
use crate::support::service::{SECRET, Service};

const TOKEN: &str = "stand-in-service-token";

/// The browser's folder has Playwright, and its shell has locmend and the service's secret.
fn browse(scenario: &str, serving: &mut Command) -> Service {
    let browser = Project::new(Example::Playwright, "");
    browser.write("dashboard.cjs", include_str!("dashboard.cjs"));
    browser.write("report.zip", include_bytes!("../fixtures/reports/playwright/blob.zip"));
    let programs = Path::new(env!("CARGO_BIN_EXE_locmend")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (service, mut node) = (Service::start(serving), browser.command("node"));
    stdout_of(node.args(["dashboard.cjs", &service.url, scenario]).env("PATH", path).env("WEBHOOK_SECRET", SECRET));
    service
}

/// The service's clone lacks the page that the scripted suite reads.
fn serving_with_page(project: &Project) -> Command {
    let mut command = project.serving();
    command.env("LOCMEND_SERVE_INSTALL_COMMAND", format!("cp -r {} .", project.root().join("test-output").display()));
    command
}

#[test]
fn it_can_be_used_by_keyboard_and_on_a_phone_and_shows_outside_text_as_text() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "'#pay'", "'#pay-button'")));
    project.live_through("flips", ".F..F..F..");
    project.rename("3", &["pay"]);
    std::fs::remove_file(project.root().join("queue/page.html")).unwrap();
    json_of(project.locmend(&["heal"]).envs(github.env()).envs(claude.env()));

    browse("tour", project.serving().envs(github.env()).env("LOCMEND_TOKEN", TOKEN));

    assert_eq!(github.pulls()[1]["title"], "test: update the quarantine list");
}

#[test]
fn the_empty_page_and_a_cause_without_a_trace_give_commands_that_work_when_pasted() {
    let project = Project::scripted();
    project.rename("0", &[]);
    std::fs::remove_file(project.root().join("queue/0.json")).unwrap();
    browse("commands", project.serving().args(["--reports", "../it's reports"]));
}

#[test]
fn a_build_that_did_not_get_in_is_on_the_first_page_with_its_cause() {
    let project = Project::scripted();
    project.write("queue/garbled.json", "[]");
    let mut serving = project.serving();
    serving.env("LOCMEND_SERVE_MAX_UPLOAD_MB", "1").env("LOCMEND_SERVE_INSTALL_COMMAND", "echo no registry; false");
    assert_eq!(browse("mishaps", &mut serving).get("/api/failures")["mishaps"], serde_json::json!([]));
}

#[test]
fn a_dry_run_is_listed_with_its_report_and_its_question_can_be_answered() {
    let project = Project::scripted();
    project.split_pay("1", &["cart"]);
    let before = project.snapshot().tracked_files;

    drop(browse("dryRun", serving_with_page(&project).env("AUTO_PUSH", "false")));

    assert!(project.snapshot().tracked_files == before && project.has("queue/1.json"));
}

#[test]
fn a_question_accepted_in_the_dashboard_ends_on_a_branch_with_a_pull_request() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    project.split_pay("1", &[]);

    browse("acceptAndShip", serving_with_page(&project).envs(github.env()));

    let lines = project.added_lines("main", text(&github.pulls()[0]["head"]["ref"]));
    assert!(lines.len() == 1 && lines[0].contains("pay-cash"), "{lines:?}");
    assert!(text(&github.pulls()[0]["body"]).contains("the dashboard"));
}

#[test]
fn a_double_click_decides_one_proposal_and_a_decision_is_listed_and_can_be_undone() {
    let project = Project::scripted();
    let today = jiff::Timestamp::now();
    let entry = serde_json::json!({"quarantined": [{"testId": "shop.spec.ts › shelved", "quarantinedAt": today}]});
    project.write("quarantine.json", entry.to_string());
    project.commit_all("Quarantine a test");
    let github = GitHub::start(&project.add_bare_remote());
    for (number, letter) in (1..).zip(".F..F..F..".chars()) {
        let error = if letter == 'F' { ASSERTION } else { "" };
        json_of(&mut project.build(number, &[("first", error), ("second", error), ("third", error)]));
    }

    let _service = browse("decisions", project.serving().envs(github.env()));

    let proposed =
        || project.on_remote(&["show", &format!("{}:quarantine.json", text(&github.pulls()[0]["head"]["ref"]))]);
    wait_until(|| proposed().contains("third"));
    assert_eq!(["first", "second", "shelved"].map(|test| proposed().contains(test)), [false, false, true]);
}

#[test]
fn a_bad_value_gets_a_message_beside_its_field_and_no_edit_is_lost() {
    let project = Project::scripted();
    project.live_through("flips", ".");

    browse("forms", &mut project.serving());

    let saved = project.ask(&["thresholds"])["thresholds"].take();
    assert_eq!(
        serde_json::json!([saved["min_failure_rate"], saved["min_failed_tests"], saved["batches_per_hour"]]),
        serde_json::json!([0.125, 4, 9])
    );
}

#[test]
fn search_covers_all_tests_and_the_branch_survives_navigation() {
    browse("navigation", &mut Project::scripted().serving());
}

#[test]
fn sign_in_returns_to_the_page_asked_for_and_live_is_shown_only_while_it_is_true() {
    browse("session", Project::scripted().serving().env("LOCMEND_TOKEN", TOKEN));
}
