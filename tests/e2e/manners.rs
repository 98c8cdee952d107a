//! Repeated builds, and what people do to a pull request. Only the forge remembers anything.

use serde_json::{Value, json};

use crate::support::builds::{WRONG_TOTAL, json_of};
use crate::support::claude::{Claude, Reply};
use crate::support::github::{Fault, WRITER};
use crate::support::gitlab::GitLab;
use crate::support::healing::{Healed, rewriting, text};
use crate::support::project::Project;
use crate::support::scripted::healed_line;
use crate::support::team::Team;

#[test]
fn later_builds_add_what_is_new_to_the_open_pull_request_up_to_five_fixes() {
    let team = Team::new();
    let first = team.build("1", &["pay", "cart"]);
    let again = team.build("2", &["pay", "cart"]);
    assert_eq!(
        (&again.json["pull_request"], &again.json["fixes"][0]["commit"]),
        (&first.json["pull_request"], &Value::Null)
    );
    assert_eq!(team.slack.messages().len(), 1);

    let all = ["pay", "cart", "search", "coupon", "gift", "help", "logout"];
    for tag in ["3", "4"] {
        assert_eq!(team.build(tag, &all).refusals(), ["help: over-cap", "logout: over-cap"]);
    }
    let [pull] = &team.github.pulls()[..] else { panic!("expected one pull request") };
    assert_eq!(team.lines_of(0), all[..5].iter().copied().map(healed_line).collect::<Vec<_>>());
    let commits = team.project.on_remote(&["rev-list", "--reverse", &format!("main..{}", text(&pull["head"]["ref"]))]);
    assert!(commits.lines().count() == 5 && commits.starts_with(text(&first.json["fixes"][0]["commit"])));
    assert_eq!(pull["title"], "fix(automation): update 5 stale locators (up to build 3)");
    assert_eq!(text(&pull["body"]).matches("| inferred |").count(), 5);
    assert_eq!(
        (team.slack.messages().len(), team.github.issues().len(), team.project.pushed_branches().len()),
        (2, 0, 1)
    );
}

#[test]
fn a_locator_that_moves_again_is_corrected_in_the_open_pull_request() {
    let team = Team::new();
    team.build("1", &["pay"]);
    team.project.rename_to("2", &["pay"], "-btn");
    assert_eq!(team.heal(&team.project).fixes(), ["locator('#pay-btn') inferred"]);
    assert_eq!(
        (team.lines_of(0), team.github.pulls().len()),
        (vec!["this.pay = page.locator('#pay-btn');".to_owned()], 1)
    );
}

#[test]
fn a_branch_that_a_person_has_pushed_to_is_left_alone_and_its_fixes_are_not_repeated() {
    let team = Team::new();
    let branch = text(&team.build("1", &["pay"]).json["branch"]).to_owned();
    team.push_by_hand(&branch, "export class", "// Tidied\nexport class");
    let theirs = team.project.on_remote(&["rev-parse", &branch]);
    team.build("2", &["pay"]);
    assert_eq!(team.github.pulls().len(), 1);
    team.build("3", &["pay", "cart"]);
    assert_eq!(
        (team.lines_of(1), team.project.on_remote(&["rev-parse", &branch])),
        (vec![healed_line("cart")], theirs)
    );
}

#[test]
fn closed_unmerged_means_no_however_many_pages_back_and_merged_does_not() {
    let team = Team::new();
    team.build("1", &["pay"]);
    team.github.edit(1, &json!({"state": "closed", "title": "Retitled"}));
    team.github.add_closed_pulls(120);
    let second = team.build("2", &["pay", "cart"]);
    assert_eq!((second.refusals(), second.fixes().len()), (vec!["pay: declined".to_owned()], 1));

    team.github.edit(122, &json!({"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}));
    assert_eq!(team.build("3", &["cart"]).fixes().len(), 1);
    assert_eq!(team.lines_of(122), [healed_line("cart")]);
}

#[test]
fn a_forks_pull_request_is_no_record() {
    let team = Team::new();
    team.build("1", &["pay"]);
    team.github.edit(1, &json!({"state": "closed", "head": {"ref": "theirs", "repo": {"id": 2}}}));
    assert_eq!(team.build("2", &["pay"]).fixes().len(), 1);
}

#[test]
fn a_locator_that_was_mended_by_hand_since_the_build_is_left_out() {
    let team = Team::new();
    team.push_by_hand("main", "'#pay'", "'button#pay-button'");
    team.project.rename("1", &["pay", "cart"]);
    assert_eq!(team.heal(&team.project).refusals(), ["pay: branch-moved"]);
    assert_eq!(team.lines_of(0), [healed_line("cart")]);
}

#[test]
fn a_fix_that_was_merged_since_the_build_is_no_news_and_a_shallow_clone_can_still_pull() {
    let team = Team::new();
    let clone = team.project.clone_as("stale", &["--depth=1"]);
    team.push_by_hand("main", "'#pay'", "'#pay-button'");
    clone.rename("1", &["pay"]);
    let healed = team.heal(&clone);
    assert_eq!((healed.status, &healed.json["fixes"][0]["already_in"]), (Some(0), &json!("main")));
    assert_eq!((team.github.pulls().len(), team.github.issues().len(), team.slack.messages().len()), (0, 0, 0));
    clone.git(&["pull", "--ff-only"]);
}

#[test]
fn a_fix_that_fits_the_base_but_not_an_old_pull_request_gets_its_own() {
    let team = Team::new();
    team.push_by_hand("main", "'#cart'", "'#basket'");
    team.build("1", &["pay"]);
    team.push_by_hand("main", "'#basket'", "'#cart'");
    assert_eq!(team.build("2", &["cart"]).fixes().len(), 1);
    assert_eq!(team.lines_of(1), [healed_line("cart")]);
}

#[test]
fn commits_that_were_pushed_and_never_described_are_replaced() {
    let team = Team::new();
    team.build("1", &["pay"]);
    team.github.fail_next("PATCH", Fault::Refused(403));
    assert_eq!(team.build("2", &["cart"]).status, Some(1));
    team.build("3", &["gift"]);
    assert_eq!(team.lines_of(0), ["pay", "gift"].map(healed_line));
    assert!(text(&team.github.pulls()[0]["title"]).contains("2 stale locators"));
}

#[test]
fn a_refused_pull_request_leaves_no_branch_blocks_no_handoff_and_is_announced_once() {
    let team = Team::new();
    team.project.rename("1", &["pay"]);
    team.project.rename("2", &["pay"]);
    team.github.fail_next("POST", Fault::Refused(403));
    assert_eq!((team.heal(&team.project).status, team.project.pushed_branches().len()), (Some(1), 0));
    assert_eq!([(); 2].map(|()| team.heal(&team.project).json["build_tag"].clone()), ["2", "1"]);
    assert_eq!((team.project.pushed_branches().len(), team.slack.messages().len()), (1, 1));
}

#[test]
fn the_standing_issue_keeps_each_builds_refusals_and_a_forge_without_issues_holds_nothing_up() {
    let team = Team::new();
    team.build("1", &["pay", "cart"]);
    team.github.edit(1, &json!({"state": "closed"}));
    team.github.fail_next("POST", Fault::Refused(410));
    let unheard = team.build("2", &["pay"]);
    assert!(unheard.status == Some(0) && unheard.log.contains("cannot update the standing issue"));

    team.build("3", &["pay"]);
    team.github.edit(2, &json!({"body": format!("{}\nWe are on it.", text(&team.github.issues()[0]["body"]))}));
    team.build("4", &["cart"]);
    team.build("5", &["pay"]);
    let [issue] = &team.github.issues()[..] else { panic!("expected one issue") };
    assert_eq!(["› pay", "› cart", "We are on it."].map(|it| text(&issue["body"]).matches(it).count()), [1; 3]);
    assert_eq!(team.slack.messages().len(), 4);
}

#[test]
fn another_branchs_handoff_waits_for_a_checkout_of_that_branch() {
    let team = Team::new();
    team.project.git(&["push", "origin", "main:feature"]);
    team.project.rename("1", &["pay"]);
    team.project.replace_in("queue/1.json", "\"build_tag\"", "\"branch\":\"feature\",\"build_tag\"");
    assert!(team.heal(&team.project).log.contains("waits for a checkout of feature"));
    team.project.git(&["checkout", "-b", "feature"]);
    team.heal(&team.project);
    assert_eq!(team.github.pulls()[0]["base"]["ref"], "feature");
}

#[test]
fn a_file_that_another_repository_tracks_in_the_shared_queue_stays() {
    let team = Team::new();
    team.project.write("jobs/config.json", "{}");
    team.project.commit_all("Configure the jobs");
    let worker = team.project.clone_as("worker", &[]);
    let healed = Healed::from(worker.locmend(&["heal", "--queue"]).arg(team.project.root().join("jobs")));
    assert!(healed.status == Some(0) && team.project.has("jobs/config.json"));
}

#[test]
fn workers_that_share_a_queue_open_one_pull_request_for_two_builds() {
    let team = Team::new();
    let workers = ["1", "2"].map(|tag| {
        let clone = team.project.clone_as(tag, &[]);
        clone.rename(tag, &["pay"]);
        team.project.rename(tag, &["pay"]);
        let mut heal = clone.locmend(&["heal", tag, "--queue"]);
        heal.arg(team.project.root().join("queue")).envs(team.github.env()).stdout(std::process::Stdio::null());
        heal.stderr(std::process::Stdio::null()).spawn().unwrap()
    });
    assert!(workers.map(|mut worker| worker.wait().unwrap()).iter().all(std::process::ExitStatus::success));
    assert_eq!((team.github.pulls().len(), team.project.pushed_branches().len()), (1, 1));
}

#[test]
fn labels_reviewers_and_drafts_follow_githubs_contract() {
    let team = Team::new();
    let settings = [("LOCMEND_DRAFT", "true"), ("LOCMEND_LABELS", "qa"), ("LOCMEND_REVIEWERS", "@lead,example/qa")];
    team.project.rename("1", &["pay"]);
    Healed::from(team.project.locmend(&["heal"]).envs(team.github.env()).envs(settings));
    let pull = &team.github.pulls()[0];
    assert_eq!(
        json!([pull["draft"], pull["labels"], pull["requested_reviewers"], pull["requested_teams"]]),
        json!([true, [{"name": "qa"}], [{"login": "lead"}], [{"slug": "qa"}]])
    );

    team.github.edit(1, &json!({"state": "closed"}));
    team.github.fail_next("POST", Fault::NoDrafts);
    team.project.rename("2", &["cart"]);
    let settings = [("LOCMEND_DRAFT", "true"), ("LOCMEND_REVIEWERS", "@lead,example/unseen")];
    let healed = Healed::from(team.project.locmend(&["heal"]).envs(team.github.env()).envs(settings));
    assert_eq!(team.github.pulls()[1]["draft"], false);
    assert_eq!(team.github.pulls()[1]["requested_reviewers"], json!([{"login": "lead"}]));
    assert!(healed.log.contains("no team is asked to review"), "{}", healed.log);
}

#[test]
fn a_fix_that_only_a_model_vouches_for_makes_a_draft_of_a_new_pull_request_and_of_an_open_one() {
    let team = Team::new();
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "'#cart'", "'#cart-button'")));
    let build_unseen = |tag: &str| {
        team.project.rename(tag, &["cart"]);
        std::fs::remove_file(team.project.root().join("queue/page.html")).unwrap();
        let healed = Healed::from(team.project.locmend(&["heal"]).envs(team.github.env()).envs(claude.env()));
        assert_eq!(healed.fixes(), ["locator('#cart-button') unseen"]);
    };
    team.build("1", &["pay"]);
    assert_eq!(team.github.pulls()[0]["draft"], false);
    build_unseen("2");
    team.github.edit(1, &json!({"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}));
    build_unseen("3");
    assert_eq!(team.github.pulls().iter().map(|it| it["draft"] == true).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn gitlab_gets_a_merge_request_that_grows_and_a_standing_issue() {
    let (project, gitlab) = (Project::scripted(), GitLab::start());
    project.add_bare_remote();
    let build = |tag, buttons: &[&str]| {
        project.rename(tag, buttons);
        let settings = [("LOCMEND_DRAFT", "true"), ("LOCMEND_LABELS", "qa,bot"), ("LOCMEND_REVIEWERS", "qa-lead")];
        Healed::from(project.locmend(&["heal"]).envs(gitlab.env()).envs(settings))
    };
    build("1", &["pay"]);
    let grown = build("2", &["pay", "cart"]);
    let [request] = &gitlab.state().merge_requests.clone()[..] else { panic!("expected one merge request") };
    assert_eq!(grown.json["pull_request"], request["web_url"]);
    assert_eq!(
        json!([request["title"], request["add_labels"], request["reviewer_ids"]]),
        json!(["Draft: fix(automation): update 2 stale locators (up to build 2)", "qa,bot", [42]])
    );
    assert_eq!(project.added_lines("main", text(&request["source_branch"])), ["pay", "cart"].map(healed_line));

    gitlab.state().merge_requests[0]["state"] = json!("closed");
    for tag in ["3", "4"] {
        assert_eq!(build(tag, &["pay"]).refusals(), ["pay: declined"]);
    }
    let [issue] = &gitlab.state().issues.clone()[..] else { panic!("expected one issue") };
    assert!(text(&issue["description"]).contains("build `4`"));

    gitlab.state().merge_requests[0]["state"] = json!("merged");
    let outcomes = json_of(project.locmend(&["outcomes"]).envs(gitlab.env()));
    assert!(outcomes.to_string().contains(r#""merged":2"#), "{outcomes}");
}

#[test]
fn a_strangers_issue_or_pull_request_with_our_marker_is_no_record() {
    let team = Team::new();
    let by = |login: &str| json!({"user": {"login": login}});
    team.build("1", &["pay"]);
    team.github.edit(1, &json!({"state": "closed"}));
    team.build("2", &["pay"]);
    team.github.edit(2, &by("stranger"));
    let theirs = team.github.issues()[0].clone();
    team.build("3", &["pay"]);
    assert_eq!((&team.github.issues()[0], team.github.issues().len()), (&theirs, 2));

    // As after a change of the token.
    team.github.edit(1, &by(WRITER));
    assert_eq!(team.build("4", &["pay"]).refusals(), ["pay: declined"]);
    team.github.edit(1, &by("stranger"));
    assert_eq!(team.build("5", &["pay"]).fixes().len(), 1);
}

#[test]
fn what_people_write_under_the_standing_issue_outlasts_every_rewrite() {
    let team = Team::new();
    team.build("1", &["pay"]);
    team.github.edit(1, &json!({"state": "closed"}));
    team.build("2", &["pay"]);
    team.github.rewrite_as(WRITER, 2, |body| format!("{body}\nWe are on it."));
    team.build("3", &["pay"]);
    let body = text(&team.github.issues()[0]["body"]).to_owned();
    assert!(body.contains("build `3`") && body.contains("We are on it."), "{body}");
}

#[test]
fn the_days_limit_on_issues_holds_without_the_store() {
    let team = Team::new();
    for (tag, test) in [("1", "total"), ("2", "tax")] {
        let (clone, error) = (team.project.clone_as(tag, &[]), WRONG_TOTAL.replace("total", test));
        json_of(clone.build(tag, &[(test, &error)]).envs(team.github.env()).env("LOCMEND_ACTIONS_ISSUES_PER_DAY", "1"));
    }
    assert_eq!(team.github.issues().len(), 1);
}
