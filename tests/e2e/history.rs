//! Runs are remembered, classed and held to the thresholds.

use serde_json::{Value, json};

use crate::support::builds::{ASSERTION, json_of};
use crate::support::github::GitHub;
use crate::support::healing::{Healed, text};
use crate::support::http::{Response, Server};
use crate::support::project::Project;

const STALE: (&str, &str) = ("pay", "Element not found: #pay");

#[test]
fn failures_are_classed_and_clustered_and_an_old_stale_locator_is_still_queued() {
    let project = Project::scripted();
    assert_eq!(project.ask(&["scan"])["tests"], json!([]));
    assert!(!project.has(".locmend"));
    let mut last = Value::Null;
    for number in [1, 2, 3, 4, 5, 5] {
        let when = |fails: bool| if fails { ASSERTION } else { "" };
        let tests =
            [STALE, ("flips", when(number % 2 == 1)), ("again", when(number % 4 == 1)), ("new", when(number == 5))];
        last = json_of(&mut project.build(number, &tests));
    }

    let rows = last["failures"].as_array().unwrap().iter().map(|it| json!([it["class"], it["queued"]]));
    assert_eq!(
        rows.collect::<Value>(),
        json!([["PERSISTENT", true], ["FLAKY", false], ["RECURRING", false], ["NEW", false]])
    );
    let clusters = project.ask(&["analyze", "--run-id", "5"])["clusters"].take();
    assert_eq!(
        json!([clusters[0]["summary"], clusters[0]["tests"][2]["test_id"]]),
        json!([ASSERTION, "shop.spec.ts › new"])
    );
    assert_eq!(project.ask(&["analyze", "--run-id", "1"])["clusters"][1]["tests"][0]["class"], "NEW");
    assert_eq!(project.ask(&["analyze", "--test-id", "flips"])["workflows"][0]["recent"], "F.F.F");
    let flaky = |runs| project.ask(&["scan", "--scope", "flaky", "--min-runs", runs])["tests"].take();
    assert_eq!(json!([flaky("5")[0]["flakiness_score"], flaky("5")[1], flaky("6")]), json!([1.0, null, []]));
    let unknown = Healed::from(&mut project.locmend(&["analyze", "--run-id", "9"]));
    assert!(unknown.status == Some(2) && unknown.log.contains("the latest are 5, 4"));
}

#[test]
fn a_locator_that_fails_everything_is_queued_and_makes_nothing_flaky() {
    let project = Project::scripted();
    let names: Vec<String> = (0..100).map(|number| format!("test {number}")).collect();
    for number in 1..=6 {
        let error = if number % 2 == 0 { "Element not found: #login" } else { "" };
        let triaged =
            json_of(&mut project.build(number, &names.iter().map(|it| (it.as_str(), error)).collect::<Vec<_>>()));
        assert_eq!(
            (triaged["handoff"].is_string(), triaged["causes"].as_array().unwrap().len()),
            (number % 2 == 0, error.len().min(1))
        );
    }
    assert_eq!(project.ask(&["scan"])["tests"], json!([]));
}

#[test]
fn thresholds_and_switches_keep_failures_out_of_the_queue_and_say_why() {
    let project = Project::scripted();
    let held = |tag: &str, variables: &[(&str, &str)]| {
        let triaged = json_of(project.build(tag, &[STALE]).envs(variables.iter().copied()));
        assert_eq!(project.has(&format!("queue/{tag}.json")), triaged["failures"][0]["queued"]);
        triaged["failures"][0]["held"].as_str().unwrap_or("queued").to_owned()
    };
    let one_an_hour = [("RATE_LIMIT_PER_WORKFLOW", "1")];
    assert_eq!([held("1", &one_an_hour), held("1", &one_an_hour)], ["queued", "queued"]);
    assert!(held("2", &one_an_hour).contains("batches_per_hour"));
    assert_eq!(held("3", &[one_an_hour[0], ("GITHUB_WORKFLOW", "nightly")]), "queued");
    assert!(held("4", &[("LOCMEND_THRESHOLDS_ONLY_NEW", "true")]).contains("only_new"));
    assert_eq!(project.ask(&["thresholds", "--off", "pay"])["switched_off"], json!(["shop.spec.ts › pay"]));
    assert!(held("5", &[]).contains("switched off"));
    project.ask(&["thresholds", "--on", "pay"]);
    assert_eq!(held("6", &[]), "queued");
}

#[test]
fn shards_make_one_run_and_thresholds_judge_the_whole() {
    let project = Project::scripted();
    for (build, cart) in [(1, "Element not found: #cart"), (2, "")] {
        for (shard, test) in [STALE, ("cart", cart)].into_iter().enumerate() {
            json_of(project.build(build, &[test]).args(["--shard", &format!("../shards-{build}/{shard}")]));
        }
        let mut merge = project.locmend(&["merge", &format!("../shards-{build}")]);
        assert_eq!(
            json_of(merge.env("LOCMEND_THRESHOLDS_MIN_FAILED_TESTS", "2"))["queued"],
            if build == 1 { 2 } else { 0 }
        );
    }
    let run = project.ask(&["analyze"]);
    assert_eq!(json!([run["passed"], run["failed"], run["clusters"][0]["tests"][0]["recent"]]), json!([21, 1, "FF"]));
}

#[test]
fn processes_that_write_at_once_lose_nothing() {
    let project = Project::scripted();
    let start =
        |number| project.build(number, &[("sorts", ASSERTION)]).stdout(std::process::Stdio::null()).spawn().unwrap();
    for mut child in (1..=12).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(project.ask(&["analyze", "--test-id", "sorts"])["workflows"][0]["recent"], "F".repeat(12));
    assert_eq!(project.ask(&["scan", "--scope", "all", "--min-runs", "12"])["tests"].as_array().unwrap().len(), 21);
}

#[test]
fn a_test_reporters_runs_are_imported_page_by_page_and_once() {
    let run = |number: usize| json!({"id": format!("00000000-0000-4000-8000-{number:012}"), "branch": null, "startedAt": format!("2026-01-01T00:{:02}:{:02}.000Z", number / 60, number % 60)});
    let reporter = Server::start(move |request| {
        let number = |name| request.query(name).and_then(|it| it.parse::<usize>().ok());
        match (request.url.path().strip_prefix("/api/runs"), number("limit"), number("offset")) {
            (Some(""), Some(limit @ 1..=100), Some(offset)) => {
                let runs: Value = (0..130).rev().skip(offset).take(limit).map(run).collect();
                Response::from_json(200, &json!({"runs": runs, "total": 130, "hasMore": offset + limit < 130}))
            }
            (Some(id), None, None) if id.len() == 37 && !id.ends_with("020") => {
                let number: usize = id[25..].parse().unwrap();
                let status = ["passed", "timedOut", "passed", "skipped"][number % 4];
                let results = json!([{"testId": "tests/shop.spec.ts:cart > adds", "status": status, "retries": 0, "errorMessage": null}]);
                Response::from_json(200, &json!({"run": run(number), "results": results, "summary": {}}))
            }
            _ => Response::from_json(400, &json!({"error": "Invalid request"})),
        }
    });
    let project = Project::scripted();
    let import =
        |limit| json_of(project.locmend(&["import", "--limit", limit]).env("TEST_REPORTER_URL", reporter.url()));
    assert_eq!(
        [import("3"), import("500")],
        [json!({"imported": 3, "known": 0, "unreadable": 0}), json!({"imported": 126, "known": 3, "unreadable": 1})]
    );
    let flaky = project.ask(&["scan"])["tests"][0].take();
    assert!(flaky["test_id"] == "tests/shop.spec.ts › cart › adds" && text(&flaky["recent"]).ends_with("..F..F"));
}

#[test]
fn a_heal_is_followed_from_its_pull_request_to_the_runs_after_the_merge() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    for build in ["1", "2"] {
        project.rename(build, &["pay"]);
        Healed::from(project.locmend(&["heal"]).envs(github.env()));
    }
    let outcomes = || json_of(project.locmend(&["outcomes"]).envs(github.env()));
    assert_eq!(
        json!([outcomes()["attempts"][0]["pull_request"], outcomes()["figures"]["merged"]]),
        json!([github.pulls()[0]["html_url"], 0])
    );

    github.edit(1, &json!({"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}));
    project.live_through("pay", "...");
    let figures = outcomes()["figures"].take();
    assert_eq!(
        json!([figures["attempts"], figures["first_try_rate"], figures["merged"], figures["stayed_green"]]),
        json!([1, 1.0, 1, 1])
    );
}
