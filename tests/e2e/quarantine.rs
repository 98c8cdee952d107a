//! From a proposal to a build that passes.

use serde_json::{Value, json};

use crate::support::builds::{ASSERTION, actions, json_of, report};
use crate::support::github::GitHub;
use crate::support::healing::{Healed, text};
use crate::support::project::{Example, Project};

#[test]
fn an_approved_proposal_goes_by_pull_request_and_then_excuses_that_test_alone() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    let quarantine = |arguments: &[&str]| json_of(project.locmend(&["quarantine"]).args(arguments).envs(github.env()));
    project.live_through("flips", ".F..F..F.");
    assert_eq!(quarantine(&["list"])["proposals"], json!([]));
    assert!(actions(&json_of(&mut project.build(10, &[("flips", "")]))).contains(&"proposal done".to_owned()));
    let before = project.snapshot();

    quarantine(&["approve", "flips", "--dry-run"]);
    let approved = quarantine(&["approve", "flips", "--by", "qa"]);
    quarantine(&["add", "steady 1", "--reason", "Ask @team", "--days", "2"]);
    let pulls = github.pulls();
    assert_eq!((pulls.len(), &pulls[0]["html_url"]), (1, &approved["pull_request"]));
    assert!(text(&pulls[0]["body"]).contains("flips") && text(&pulls[0]["body"]).contains("Ask `@team`"));
    assert_eq!(
        (quarantine(&["list"])["on_the_way"].as_array().unwrap().len(), project.snapshot().status),
        (2, before.status)
    );

    let run = |failures: &[(&str, &str)], status: &str| {
        std::fs::write(project.beside("next.xml"), report(failures)).unwrap();
        let script = format!("mkdir -p test-output; cp ../next.xml test-output/junit.xml; exit {status}");
        project.locmend(&["run", "--no-deliver", "--", "sh", "-c", &script]).output().unwrap().status.code().unwrap()
    };
    assert_eq!(run(&[("flips", ASSERTION)], "1"), 1);
    project.git(&["pull", "origin", text(&pulls[0]["head"]["ref"])]);
    let entry = project.read("quarantine.json").parse::<Value>().unwrap()["quarantined"][0].take();
    assert_eq!(
        json!([entry["testId"], entry["classification"], entry["approvedBy"]]),
        json!(["shop.spec.ts › flips", "FLAKY", "qa"])
    );
    let time = |key: &str| text(&entry[key]).parse::<jiff::Timestamp>().unwrap();
    assert_eq!(time("expiresAt").duration_since(time("quarantinedAt")).as_hours(), 7 * 24);
    let statuses =
        [run(&[("flips", ASSERTION)], "1"), run(&[("flips", ASSERTION), ("other", ASSERTION)], "1"), run(&[], "1")];
    assert_eq!((statuses, run(&[("flips", ASSERTION)], "137")), ([0, 1, 1], 137));

    project.replace_in("quarantine.json", text(&entry["expiresAt"]), "2026-01-01T00:00:00Z");
    assert_eq!(run(&[("flips", ASSERTION)], "1"), 1);
    quarantine(&["expire", "--apply"]);
    quarantine(&["remove", "steady 1", "--apply"]);
    assert_eq!(project.read("quarantine.json").parse::<Value>().unwrap()["quarantined"], json!([]));
}

#[test]
fn auto_approval_asks_nobody_and_a_rejection_is_not_asked_about_again() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    project.live_through("flips", ".F..F..F.");
    let build = |tag: u32, more: &[&str]| {
        actions(&json_of(
            project.build(tag, &[("flips", "")]).args(more).envs(github.env()).env("QUARANTINE_AUTO_APPROVE", "true"),
        ))
    };
    assert_eq!(build(10, &["--dry-run"])[..2], ["proposal would", "quarantine would"]);

    json_of(&mut project.build(10, &[("flips", "")]));
    project.ask(&["quarantine", "reject", "flips"]);
    assert!(build(11, &[]).iter().all(|action| action.starts_with("message")) && github.pulls().is_empty());
    let refused = Healed::from(&mut project.locmend(&["quarantine", "approve", "flips"]));
    assert!(refused.status == Some(2) && refused.log.contains("is rejected by"));
}

#[test]
fn a_proposal_gives_way_to_a_break_and_to_a_persons_own_decision() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    let quarantine = |arguments: &[&str]| json_of(project.locmend(&["quarantine"]).args(arguments).envs(github.env()));
    let proposals_after = |tag: u32, error: &str| {
        json_of(project.build(tag, &[("flips", error)]).env("LOCMEND_ACTIONS_COOLDOWN_MINUTES", "0"));
        quarantine(&["list"])["proposals"].as_array().unwrap().len()
    };
    project.live_through("flips", ".F.F.F.F.");
    let builds = [(10, ""), (11, ASSERTION), (12, ASSERTION), (13, ASSERTION), (14, "")];
    assert_eq!(builds.map(|(tag, error)| proposals_after(tag, error)), [1, 1, 1, 0, 1]);

    quarantine(&["add", "flips"]);
    assert_eq!(proposals_after(15, ""), 0);
    quarantine(&["remove", "flips"]);
    assert_eq!((proposals_after(16, ""), quarantine(&["list"])["on_the_way"].take()), (0, json!([])));
}

#[test]
fn the_manuals_snippet_makes_playwright_skip_a_quarantined_test() {
    let project = Project::new(Example::Playwright, "http://127.0.0.1:1");
    let manual = include_str!("../../docs/flaky-tests.md");
    project.write("quarantine.ts", manual.split_once("```ts\n").unwrap().1.split_once("```").unwrap().0);
    let tests = "test.describe('cart', () => { test('adds', () => { throw 1; }); test('also adds', () => {}); test('pays', () => { throw 1; }); });";
    project.write("tests/own.spec.ts", format!("import {{ test }} from '../quarantine';\n{tests}"));
    project.ask(&["quarantine", "add", "own.spec.ts › cart › adds"]);
    project.ask(&["quarantine", "add", "tests/own.spec.ts:cart > pays"]);
    let stats = project.read(project.run_suite(&["own"])).parse::<Value>().unwrap()["stats"].take();
    assert_eq!(json!([stats["skipped"], stats["expected"], stats["unexpected"]]), json!([2, 1, 0]));
}
