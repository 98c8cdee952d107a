//! Triage and the queue, and suites that leave no trace. None of this needs a browser.

use std::path::Path;

use serde_json::Value;

use crate::support::builds::json_of;
use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, rewriting, text};
use crate::support::project::{Example, Project};

fn project() -> Project {
    Project::new(Example::Java, "http://127.0.0.1:1")
}

fn shipped(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn only_missing_elements_are_queued_and_every_failure_has_a_reason() {
    let project = project();
    let triaged = project.triage(&shipped("tests/fixtures/reports/juni*.xml"), "a/b");

    let failures = triaged["failures"].as_array().unwrap();
    let left = failures
        .iter()
        .filter(|it| it["queued"] == false)
        .map(|it| text(&it["test_name"]).rsplit("› ").next().unwrap());
    assert_eq!(
        left.collect::<Vec<_>>().join(", "),
        "k2 toHaveCount, k3 toBeVisible hidden, k4 isVisible, k7 expect strict, kb waitFor hidden, kc page closed, \
         05 strict, 06 hidden, 08 disabled, 09 covered, 13 text assertion"
    );
    assert!(failures.iter().all(|it| !text(&it["reason"]).is_empty()));
    assert_eq!(triaged["handoff"], "queue/a-b.json");
    let handoff: Value = project.read("queue/a-b.json").parse().unwrap();
    assert_eq!(handoff["automation_issues"].as_array().unwrap().len(), 20);
    let schema: Value = std::fs::read_to_string(shipped("queue/schema/handoff.schema.json")).unwrap().parse().unwrap();
    for (written, known) in [(&handoff, &schema), (&handoff["automation_issues"][0], &schema["$defs"]["issue"])] {
        assert!(written.as_object().unwrap().keys().all(|key| known["properties"].get(key).is_some()), "{written}");
    }
}

#[test]
fn a_flaky_build_queues_nothing_and_an_empty_queue_is_no_error() {
    let project = project();
    assert_eq!(project.triage(&shipped("tests/fixtures/reports/report-flaky.json"), "1")["handoff"], Value::Null);
    assert!(!project.has("queue") && project.heal(&[]).fixes().is_empty());
}

#[test]
fn bad_input_is_status_two_with_its_cause() {
    let project = project();
    project.write("queue/3.json", "{\"automation_issues\": [");
    let abandoned = std::fs::File::options().write(true).open(project.root().join("queue/3.json")).unwrap();
    abandoned.set_modified(std::time::UNIX_EPOCH).unwrap();
    let never_started = shipped("tests/fixtures/reports/report-webserver-error.json");
    for (arguments, cause) in [
        (&["triage", never_started.to_str().unwrap(), "--build", "1"][..], "is already used"),
        (&["triage", "missing.xml", "--build", "1"], "missing.xml does not exist"),
        (&["triage", "pom.xml", "--build", "1"], "holds no test report"),
        (&["heal", "99"], "no handoff 99"),
        (&["heal", "--provider", "anthropic"], "needs ANTHROPIC_API_KEY"),
        (&["heal"], "was moved to"),
    ] {
        let failed = Healed::from(&mut project.locmend(arguments));
        assert!(failed.status == Some(2) && failed.log.contains(cause), "{arguments:?}");
    }
    assert!(project.has("queue/failed/3.json") && project.read("queue/failed/3.error.txt").contains("line 1"));
}

#[test]
fn heal_checks_the_gate_again_and_leaves_its_own_branches_alone() {
    let project = project();
    project.queue(&[("PaymentsTest.paysByCard", "#pay")]);
    project.git(&["checkout", "-b", "chore/qa-autofix/6"]);
    assert_eq!(project.heal(&["--dry-run"]).refusals(), ["paysByCard: own-branch"]);
    project.git(&["checkout", "main"]);
    project.replace_in("queue/7.json", "HIGH", "MEDIUM");
    let healed = project.heal(&[]);
    assert_eq!(
        (healed.refusals(), &healed.json["runner_starts"]),
        (vec!["paysByCard: not-a-locator".to_owned()], &0.into())
    );
}

/// A user's command for a suite that saves nothing: it fails with a wrapped message until the source says `#pay-button`.
const UNTRACED_SUITE: &str = r##"
failure='<failure message="Failed to load Element Locator@#pay in PaymentsPage"/>'
if grep -q '"#pay-button"' src/test/java/shop/pages/PaymentsPage.java; then failure=; fi
mkdir -p test-output
echo "<testsuite><testcase classname='$1' name='$2'>$failure</testcase></testsuite>" > test-output/junit.xml
"##;

fn untraced_project() -> Project {
    let project = project();
    project.replace_in(
        "src/test/java/shop/pages/PaymentsPage.java",
        "getByTestId(\"submit-payment\")",
        "locator(\"#pay\")",
    );
    project.write("suite.sh", UNTRACED_SUITE);
    project.write("locmend.toml", "runner_command = 'sh suite.sh {class} {method}'");
    project.commit_all("Use an id");
    project.write("queue/88.json", std::fs::read(shipped("queue/examples/qa-agent-network.json")).unwrap());
    project
}

#[test]
fn a_saved_page_that_the_handoff_names_is_evidence_but_only_inside_the_repository() {
    let project = untraced_project();
    for (path, fixes) in [("../page.html", 0), ("test-output/dom/page.html", 1)] {
        project.write(path, "<button id=pay-button>Pay</button><button id=later>Later</button>");
        let mut handoff: Value = project.read("queue/88.json").parse().unwrap();
        handoff["automation_issues"][0]["dom_snapshot"] = project.root().join(path).to_str().into();
        project.write("queue/88.json", handoff.to_string());
        assert_eq!(project.heal(&["--dry-run"]).fixes().len(), fixes, "{path}");
    }
}

#[test]
fn with_no_page_only_a_model_can_propose_and_its_fix_is_graded_unseen() {
    let project = untraced_project();
    assert_eq!(project.heal(&["--dry-run"]).refusals(), ["paysByCard: no-evidence"]);
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "#pay", "#pay-button")));
    let heal = |min_grade| {
        Healed::from(project.locmend(&["heal", "--dry-run"]).envs(claude.env()).env("LOCMEND_MIN_GRADE", min_grade))
    };
    let healed = heal("unseen");
    assert_eq!(healed.fixes(), ["locator(\"#pay-button\") unseen"]);
    assert!(healed.log.contains("**Warning:**"));
    assert_eq!(heal("inferred").refusals(), ["paysByCard: below-min-grade"]);
}

#[test]
fn a_second_suite_of_one_build_adds_to_the_first_ones_handoff() {
    let project = Project::scripted();
    for name in ["pay", "cart", "cart"] {
        json_of(&mut project.build(5, &[(name, &format!("Element not found: #{name}"))]));
    }
    let handoff: Value = project.read("queue/5.json").parse().unwrap();
    let queued = handoff["automation_issues"].as_array().unwrap().iter().map(|it| text(&it["test_name"]));
    assert_eq!(queued.collect::<Vec<_>>(), ["shop.spec.ts › pay", "shop.spec.ts › cart"]);
}
