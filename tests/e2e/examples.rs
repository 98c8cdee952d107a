//! The example suites break on each release exactly as the other tests assume.

use serde_json::Value;

use crate::support::process::stdout_of;
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const BROKEN_BY_V2: [&str; 4] = ["adds a recommendation", "goes to checkout", "pays by card", "sends a message"];
const BROKEN_BY_V3: [&str; 7] = [
    "adds a mug",
    "applies a coupon",
    "goes to checkout",
    "pays by card",
    "removes an item",
    "sends a message",
    "signs in",
];

#[test]
fn each_release_breaks_the_intended_playwright_tests() {
    check_releases(Example::Playwright, |report| {
        list(&report["suites"])
            .flat_map(|suite| list(&suite["specs"]))
            .map(|spec| (spec["title"].as_str().unwrap(), spec["ok"] == true))
            .collect()
    });
}

#[test]
fn each_release_breaks_the_intended_java_tests() {
    check_releases(Example::Java, |report| {
        list(report).map(|test| (test["description"].as_str().unwrap(), test["status"] == "PASSED")).collect()
    });
}

#[test]
fn a_snapshot_notices_an_edit_and_a_branch_but_not_a_harmless_command() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let remote = project.add_bare_remote();
    assert!(remote.join("refs/heads/main").exists());
    let before = project.snapshot();

    stdout_of(&mut project.locmend(&["--help"]));
    assert_eq!(project.snapshot(), before);

    project.git(&["branch", "stray"]);
    project.write("pages/cart.page.ts", project.read("pages/cart.page.ts").replace('\n', "\r\n"));
    let after = project.snapshot();
    assert_ne!(after.refs, before.refs);
    assert_ne!(after.tracked_files, before.tracked_files);
}

/// `outcomes` lists each test of a report with whether it passed.
fn check_releases(example: Example, outcomes: fn(&Value) -> Vec<(&str, bool)>) {
    let mut shop = Shop::start("v1");
    let project = Project::new(example, shop.url());
    let before = project.snapshot();
    for (release, broken) in [("v1", &[][..]), ("v2", &BROKEN_BY_V2), ("v3", &BROKEN_BY_V3)] {
        shop.switch_to(release);
        let report = serde_json::from_str(&project.read(project.run_suite(&[]))).unwrap();
        let outcomes = outcomes(&report);
        let mut failed: Vec<_> = outcomes.iter().filter(|(_, passed)| !passed).map(|(title, _)| *title).collect();
        failed.sort_unstable();

        assert_eq!(outcomes.len(), 8, "{report:#}");
        assert_eq!(failed, broken, "on {release}: {report:#}");
        let traces = format!("{}/test-*/**/*.zip", project.root().display());
        assert_eq!(glob::glob(&traces).unwrap().count(), 8, "every test leaves a trace");
    }
    assert_eq!(project.snapshot(), before, "a run leaves only ignored files");
}

fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}
