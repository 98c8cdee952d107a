use super::analysis::TestAnalysis;
use super::outcomes::{FIXED, Figures, follow_merges};
use super::scan::{Scope, scan};
use super::*;
use crate::adapters::store::Attempt;
use crate::adapters::store::samples::feed;

fn strip(store: &Store, test: &str, branch: &str) -> String {
    TestAnalysis::of(store, test, branch, "main").unwrap().workflows.remove(0).standing.recent
}

#[test]
fn a_run_is_recorded_once_however_often_and_in_whatever_parts_it_is_fed() {
    let store = Store::empty().unwrap();
    for part in [&["!A.one"][..], &["A.two"], &["A.one", "A.two"], &["!A.one"]] {
        feed(&store, "1", "main", part);
    }
    let runs = store.latest_runs(9).unwrap();
    assert_eq!((runs.len(), runs[0].passed, runs[0].failed), (1, 1, 1));
    store.mark_recovered(runs[0].key, "A.one").unwrap();
    assert_eq!((feed(&store, "1", "main", &["!A.one"]).flaky, strip(&store, "one", "main").as_str()), (1, "r"));
}

#[test]
fn a_build_that_ends_late_takes_its_own_place() {
    let store = Store::empty().unwrap();
    for (tag, test) in [("9", "!A.one"), ("11", "A.one"), ("10", "!A.one")] {
        feed(&store, tag, "main", &[test]);
    }
    assert_eq!(strip(&store, "A.one", "main"), "FF.");
}

#[test]
fn a_counter_that_starts_anew_is_not_taken_for_late_builds() {
    let store = Store::empty().unwrap();
    for (tag, test) in [("500", "A.one"), ("1", "!A.one"), ("2", "!A.one")] {
        feed(&store, tag, "main", &[test]);
    }
    assert_eq!(strip(&store, "A.one", "main"), ".FF");
}

#[test]
fn a_namesake_in_another_folder_has_a_past_of_its_own() {
    let store = Store::empty().unwrap();
    feed(&store, "1", "main", &["!cart.spec.ts › adds"]);
    feed(&store, "2", "main", &["admin/cart.spec.ts › adds"]);
    assert_eq!(
        ["cart.spec.ts › adds", "admin/cart.spec.ts › adds"].map(|test| strip(&store, test, "main")),
        ["F", "."]
    );
}

#[test]
fn retention_spares_the_run_that_was_just_recorded() {
    let store = Store::empty().unwrap();
    for (tag, branch) in [("1", "main"), ("2", "main"), ("3", "feature")] {
        feed(&store, tag, branch, &["A.one"]);
        store.forget_old_runs(2, "main").unwrap();
    }
    assert_eq!(store.runs_tagged("3").unwrap().len(), 1);
}

#[test]
fn a_test_keeps_its_past_when_its_runner_names_it_otherwise() {
    let store = Store::empty().unwrap();
    feed(
        &store,
        "1",
        "main",
        &["!CartTest.pays", "!shop.Login.opens", "!tests/a.spec.ts › adds", "!b.spec.ts › twin", "ok", "fine"],
    );
    let renamed = ["shop.CartTest.pays", "shop.Login$Guest.opens", "[chromium] › a.spec.ts › adds"];
    let twins = ["[chromium] › b.spec.ts › twin", "[firefox] › b.spec.ts › twin"];
    feed(&store, "2", "main", &[&renamed[..], &twins].concat());
    assert_eq!(renamed.map(|test| strip(&store, test, "main")), ["F."; 3]);
    assert_eq!(twins.map(|test| strip(&store, test, "main")), ["."; 2]);
    feed(&store, "3", "main", &["shop.Login$Admin.opens", "other.CartTest.pays"]);
    assert_eq!(strip(&store, "shop.Login$Admin.opens", "main") + &strip(&store, "other.CartTest.pays", "main"), "..");
}

#[test]
fn a_test_that_one_branch_breaks_does_not_look_flaky() {
    let store = Store::empty().unwrap();
    for number in 0..4 {
        feed(&store, &format!("m{number}"), "main", &["A.one"]);
        feed(&store, &format!("f{number}"), "feature", &["!A.one"]);
    }
    assert_eq!(
        [strip(&store, "one", "main"), strip(&store, "one", "feature"), strip(&store, "one", "new")],
        ["....", ".FFFF", "...."]
    );
    assert!(scan(&store, "feature", "main", Scope::Flaky, 1).unwrap().is_empty());
    assert_eq!(scan(&store, "feature", "main", Scope::Failing, 1).unwrap()[0].test_id, "A.one");
}

#[test]
fn retention_drops_other_branches_first_and_the_tests_that_only_they_had() {
    let store = Store::empty().unwrap();
    feed(&store, "nightly", "main", &["!A.one"]);
    for number in 0..200 {
        feed(&store, &number.to_string(), "feature", &[&format!("!Generated{number}.test")]);
        store.forget_old_runs(40, "main").unwrap();
    }
    assert!((38..=40).contains(&store.latest_runs(999).unwrap().len()) && store.test_names().unwrap().len() <= 40);
    assert_eq!(strip(&store, "A.one", "main"), "F");
}

#[test]
fn a_merged_fix_is_judged_by_the_runs_after_it() {
    let store = Store::empty().unwrap();
    feed(&store, "1", "main", &["!A.holds", "!A.slips", "!A.hard"]);
    let attempt = |handoff: &str, test: &str, status: &str, tries| {
        let (handoff, test, status) = (handoff.into(), test.into(), status.into());
        let merged_at = (status == FIXED).then(Timestamp::now);
        Attempt { handoff, test, status, tries, base: "main".into(), merged_at, ..Attempt::default() }
    };
    let attempts = [
        attempt("a", "A.holds", "tries-failed", 2),
        attempt("a", "A.hard", "element-gone", 0),
        attempt("b", "A.hard", "element-gone", 0),
        attempt("b", "A.holds", FIXED, 1),
        attempt("b", "A.slips", FIXED, 2),
        attempt("c", "A.hard", "over-cap", 0),
    ];
    store.keep_attempts(&attempts).unwrap();
    for attempt in &attempts {
        store.keep_fate(attempt).unwrap();
    }
    std::thread::sleep(std::time::Duration::from_millis(1));
    let figures = ["2", "3", "4"].map(|tag| {
        feed(&store, tag, "main", &["A.holds", if tag == "3" { "!A.slips" } else { "A.slips" }]);
        follow_merges(&store).unwrap();
        Figures::of(&store.attempts().unwrap())
    });
    assert_eq!(figures.each_ref().map(|it| (it.stayed_green, it.failed_again)), [(0, 0), (0, 1), (1, 1)]);
    let [.., last] = figures;
    assert_eq!((last.success_rate, last.first_try_rate), (Some(0.4), Some(0.5)));
    assert_eq!(last.stubborn.iter().map(|it| (it.test_id.as_str(), it.defeats)).collect::<Vec<_>>(), [("A.hard", 2)]);
}
