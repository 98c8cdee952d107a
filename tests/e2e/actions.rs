//! Issues, retries and messages, within their limits.

use serde_json::{Value, json};

use crate::support::builds::{ASSERTION, WRONG_TOTAL, actions, json_of};
use crate::support::discord::Discord;
use crate::support::github::{Fault, GitHub};
use crate::support::healing::text;
use crate::support::project::{Example, Project};
use crate::support::slack::Slack;

const NO_COOLDOWN: (&str, &str) = ("LOCMEND_ACTIONS_COOLDOWN_MINUTES", "0");

#[test]
fn three_repeats_open_one_issue_that_is_updated_in_place_and_only_a_new_build_reopens() {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    let build = |tag: u32, more: &[&str], cooldown: &str| {
        let mut command = project.build(tag, &[("sorts @team", ASSERTION), ("filters", ASSERTION)]);
        actions(&json_of(command.args(more).envs(github.env()).env(NO_COOLDOWN.0, cooldown)))
            .first()
            .cloned()
            .unwrap_or_default()
    };
    assert_eq!([1, 2, 3].map(|tag| build(tag, &[], "60")), ["", "", "issue done"]);
    let body = || text(&github.issues()[0]["body"]).to_owned();
    assert_eq!(github.issues()[0]["title"], "Failing: shop.spec.ts › sorts team and 1 more");
    assert!(
        ["## Likely cause", "## Suggested fix", "| PERSISTENT | 3 | `FFF` |"].iter().all(|part| body().contains(part))
    );

    github.edit(1, &json!({"body": body() + "\nLooking into it."}));
    assert_eq!([build(4, &[], "60"), build(5, &[], "0")], ["issue waits", "issue done"]);
    assert!(body().contains("`FFFFF`") && body().ends_with("Looking into it."));

    github.edit(1, &json!({"state": "closed", "closed_at": "2026-02-01T00:00:00Z"}));
    assert_eq!(build(6, &["--started-at", "2026-01-31T23:00:00Z"], "0"), "issue dropped");
    assert_eq!(github.issues()[0]["state"], "closed");
    // The forge is the record, so a lost store opens no second issue.
    std::fs::remove_dir_all(project.root().join(".locmend")).unwrap();
    assert_eq!([7, 8, 9].map(|tag| build(tag, &[], "0"))[2], "issue done");
    assert_eq!((github.issues().len(), text(&github.issues()[0]["state"])), (1, "open"));
    github.edit(1, &json!({"state": "closed", "state_reason": "not_planned"}));
    assert_eq!(build(10, &[], "0"), "issue dropped");
}

#[test]
fn a_dry_run_shows_every_action_and_what_is_undelivered_waits() {
    let (project, slack, discord) = (Project::scripted(), Slack::start(), Discord::start());
    let github = GitHub::start(&project.add_bare_remote());
    let everything = |mut command: std::process::Command| {
        command
            .envs(github.env())
            .env("SLACK_WEBHOOK_URL", slack.webhook_url())
            .env("DISCORD_WEBHOOK_URL", discord.webhook_url());
        json_of(command.env("LOCMEND_ACTIONS_ISSUES_PER_DAY", "2"))
    };
    let bugs = ["total", "tax", "fee"].map(|name| (name, WRONG_TOTAL.replace("total", name)));
    let bugs: Vec<(&str, &str)> = bugs.iter().map(|(name, error)| (*name, error.as_str())).collect();
    let mut dry = project.build(1, &bugs);
    dry.arg("--dry-run");
    assert_eq!(
        actions(&everything(dry)),
        ["issue would", "issue would", "issue waits", "message would", "message would", "message would"]
    );
    assert!(!project.has(".locmend") && github.issues().is_empty() && slack.messages().is_empty());

    github.fail_next("POST", Fault::Refused(401));
    discord.fail_next();
    assert_eq!(
        actions(&everything(project.build(1, &bugs)))[..4],
        ["issue waits", "issue done", "issue done", "message waits"]
    );
    let sent = slack.messages();
    assert!(
        sent.len() == 1 && text(&sent[0]["text"]).lines().count() == 3 && text(&sent[0]["text"]).contains("is 86.9%")
    );
    let waiting = everything(project.locmend(&["actions", "deliver"]))["actions"].take();
    assert!(
        text(&waiting[0]["note"]).contains("issues_per_day")
            && text(&waiting[1]["note"]).contains("message_gap_minutes")
    );

    project.write("locmend.toml", "actions.message_gap_minutes = 0");
    everything(project.locmend(&["actions", "deliver"]));
    assert_eq!(
        (slack.messages().len(), discord.messages(), github.issues().len()),
        (1, vec![text(&sent[0]["text"]).to_owned()], 2)
    );
}

#[test]
fn another_branch_and_an_overtaken_build_raise_nothing() {
    let project = Project::scripted();
    json_of(&mut project.build(2, &[("total", "")]));
    assert_eq!(actions(&json_of(&mut project.build(1, &[("total", WRONG_TOTAL)]))), [""; 0]);
    project.git(&["switch", "--create", "feature"]);
    assert_eq!(actions(&json_of(&mut project.build(3, &[("total", WRONG_TOTAL)]))), [""; 0]);
    assert_eq!(
        actions(&json_of(project.build(4, &[("total", WRONG_TOTAL)]).env("LOCMEND_ACTIONS_BRANCHES", "feat*"))),
        ["issue waits"]
    );
}

#[test]
fn a_waiting_issue_gives_way_only_to_a_run_of_its_own_test() {
    let project = Project::scripted();
    let builds = [(1, "total", WRONG_TOTAL), (2, "other", ""), (3, "total", "")];
    let waiting =
        builds.map(|(tag, test, error)| actions(&json_of(&mut project.build(tag, &[(test, error)]))).concat());
    assert_eq!(waiting, ["issue waits", "issue waits", ""]);
}

#[test]
fn suspected_faults_are_retried_two_at_a_time_and_three_times_a_day() {
    let project = Project::scripted();
    project.rename("0", &[]);
    let faults = [
        ("pay", "net::ERR_CONNECTION_REFUSED"),
        ("cart", "net::ERR_NAME_NOT_RESOLVED"),
        ("help", "net::ERR_CONNECTION_RESET"),
    ];
    let retries =
        |summary: Value| actions(&summary).into_iter().filter(|it| it.starts_with("retry")).collect::<Vec<_>>();
    assert_eq!(retries(json_of(&mut project.build(1, &faults))), ["retry waits"; 2]);
    assert_eq!(retries(project.ask(&["actions", "deliver"])), ["retry done"; 2]);
    assert_eq!(project.ask(&["analyze"])["flaky"], 2);
    assert_eq!(retries(json_of(project.build(1, &faults).arg("--retry"))), [""; 0]);
    let later = |tag| retries(json_of(project.build(tag, &faults[..1]).arg("--retry").envs([NO_COOLDOWN]))).concat();
    assert_eq!([2, 3, 4].map(later), ["retry done", "retry done", "retry waits"]);
}

#[test]
fn a_time_out_is_retried_with_a_longer_limit_and_not_called_flaky() {
    let project = Project::new(Example::Playwright, "http://127.0.0.1:1");
    let slow = "test('is slow', async () => { if (test.info().timeout < 2000) await new Promise(() => {}); });";
    project.write("tests/slow.spec.ts", format!("import {{ test }} from '@playwright/test';\n{slow}"));
    project.replace_in("playwright.config.ts", "retries: 0,", "retries: 0, timeout: 1000,");
    let output = project.locmend(&["run", "--json", "--", "npx", "playwright", "test", "slow"]).output().unwrap();
    let retry = serde_json::from_slice::<Value>(&output.stdout).unwrap()["actions"][0].take();
    assert_eq!((output.status.code(), text(&retry["note"])), (Some(1), "it passed, so it is slow rather than stuck"));
    assert_eq!(project.ask(&["analyze"])["failed"], 1);
}
