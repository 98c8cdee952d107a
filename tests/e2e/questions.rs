//! From a question to its answer, by command or by a ticked box, and on to the commit.

use serde_json::{Value, json};

use crate::support::github::{GitHub, WRITER};
use crate::support::gitlab::GitLab;
use crate::support::healing::{Healed, text};
use crate::support::process::wait_until;
use crate::support::project::Project;
use crate::support::scripted::{PAGE_OBJECT, healed_line, tick};
use crate::support::service::Service;
use crate::support::slack::Slack;

fn question(healed: &Healed) -> (&str, &Value) {
    let [question] = &healed.json["questions"].as_array().unwrap()[..] else { panic!("{}", healed.json) };
    (text(&question["id"]), question)
}

fn refusal(project: &Project, arguments: &[&str]) -> String {
    let output = project.locmend(&["accept"]).args(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

fn on_github() -> (Project, GitHub) {
    let project = Project::scripted();
    let github = GitHub::start(&project.add_bare_remote());
    (project, github)
}

/// In a fresh clone, as in CI.
fn build(project: &Project, tag: &str, others: &[&str], forge: [(&str, String); 3]) -> Healed {
    let clone = project.clone_as(tag, &[]);
    clone.split_pay(tag, others);
    Healed::from(clone.locmend(&["heal"]).envs(forge))
}

#[test]
fn an_accepted_candidate_is_committed_from_the_finished_handoff_in_the_name_of_who_accepted() {
    let ((project, github), slack) = (on_github(), Slack::start());
    let heal =
        || Healed::from(project.locmend(&["heal"]).envs(github.env()).env("SLACK_WEBHOOK_URL", slack.webhook_url()));
    project.split_pay("1", &[]);
    let asked = heal();
    let (id, question) = question(&asked);
    let (second, command) = (text(&question["candidates"][1]["new"]), format!("locmend accept {id}"));
    assert_eq!(
        json!([question["file"], question["line"], question["old"]]),
        json!([PAGE_OBJECT, 13, "locator('#pay')"])
    );
    assert!(asked.fixes().is_empty() && asked.refusals().len() == 1 && project.has("queue/processed/1.json"));
    let (issue, message) = (github.issues()[0]["body"].take(), slack.messages()[0]["text"].take());
    for shown in [&asked.log, &project.read(text(&asked.json["report"])), text(&issue), text(&message)] {
        assert!(["pay-card", "pay-cash", &command].iter().all(|part| shown.contains(part)), "{shown}");
    }
    assert!(heal().log.contains("Nothing to heal"));

    assert!(refusal(&project, &[id, "0000"]).contains(&format!("{id}  {PAGE_OBJECT}:13")));
    assert!(refusal(&project, &[id, "--candidate", "9"]).contains(&format!("2. {second}")));
    assert!(!project.has("queue/1.json"));
    let mut accept = project.locmend(&["accept", id, "--candidate", "2"]);
    let accepted = Healed::from(accept.env("GIT_AUTHOR_NAME", "Ada fixes #1 @all")).json;
    assert_eq!(json!([accepted["accepted"][0]["new"], accepted["handoffs"]]), json!([second, ["queue/1.json"]]));

    let healed = heal();
    assert_eq!(healed.fixes(), [format!("{second} accepted")]);
    let branch = text(&healed.json["branch"]);
    assert_eq!(project.added_lines("main", branch), [format!("this.pay = page.{second};")]);
    assert!(project.on_remote(&["log", "-1", "--format=%B", branch]).contains("\nAccepted by Ada fixes 1 all.\n"));
    assert!(text(&github.pulls()[0]["body"]).contains("| accepted by `Ada fixes"));
    assert!(heal().log.contains("Nothing to heal"));
    // The next build's machine never saw the answer.
    assert_eq!(build(&project, "2", &[], github.env()).json["fixes"][0]["already_in"], healed.json["pull_request"]);
}

#[test]
fn a_dry_runs_question_can_be_answered_and_the_answer_taken_back() {
    let project = Project::scripted();
    assert!(refusal(&project, &["0000"]).contains("nor any other"));
    project.split_pay("1", &[]);
    let asked = project.heal(&["--dry-run"]);
    let (id, question) = question(&asked);
    project.ask(&["accept", id]);
    assert_eq!(project.heal(&["--dry-run"]).json["fixes"][0]["accepted_by"], "locmend tests");
    project.ask(&["accept", id, "--undo"]);
    assert_eq!(project.heal(&["--dry-run"]).json["questions"][0]["id"], id);

    project.ask(&["accept", id]);
    assert_eq!(project.heal(&["--apply"]).fixes().len(), 1);
    assert!(project.read(PAGE_OBJECT).contains(text(&question["new"])));
}

#[test]
fn a_handoff_from_outside_the_queue_is_taken_up_once() {
    let project = Project::scripted();
    project.split_pay("1", &[]);
    std::fs::rename(project.root().join("queue/1.json"), project.root().join("test-output/1.json")).unwrap();
    project.ask(&["accept", question(&project.heal(&["test-output/1.json", "--no-push"])).0]);
    assert_eq!([(); 2].map(|()| project.heal(&["--no-push"]).fixes().len()), [1, 0]);
}

#[test]
fn a_tick_in_the_standing_issue_counts_on_any_machine_but_only_from_a_writer() {
    let (project, github) = on_github();
    let asked = build(&project, "1", &[], github.env());
    github.rewrite_as("reader", 1, |body| tick(body, 2));
    github.rewrite_as(WRITER, 1, |body| format!("{body}\nLooking into it."));
    let ignored = build(&project, "2", &[], github.env());
    assert!(ignored.fixes().is_empty() && ignored.log.contains("reader, who ticked it"));

    github.rewrite_as(WRITER, 1, |body| body.replace("[x]", "[ ]"));
    github.rewrite_as(WRITER, 1, |body| tick(&tick(body, 1), 2));
    assert!(build(&project, "3", &[], github.env()).log.contains("more than one candidate is ticked"));

    github.rewrite_as(WRITER, 1, |body| body.replacen("[x]", "[ ]", 1));
    let fix = build(&project, "4", &[], github.env()).json["fixes"][0].take();
    let second = &question(&asked).1["candidates"][1]["new"];
    assert_eq!(json!([fix["new"], fix["grade"], fix["accepted_by"]]), json!([second, "accepted", WRITER]));
}

#[test]
fn a_tick_in_the_pull_request_outlasts_its_growth_and_brings_the_finished_handoff_back() {
    let (project, github) = on_github();
    let heal = || Healed::from(project.locmend(&["heal"]).envs(github.env()));
    let body = || text(&github.pulls()[0]["body"]).to_owned();
    project.split_pay("1", &["cart"]);
    heal();
    build(&project, "2", &["cart", "gift"], github.env());
    assert_eq!((body().matches("## Question").count(), github.issues().len()), (1, 0));

    github.rewrite_as(WRITER, 1, |body| tick(body, 1));
    project.rename("3", &["help"]);
    heal();
    project.split_pay("4", &["cart"]);
    std::fs::remove_file(project.root().join("queue/4.json")).unwrap();
    assert_eq!(heal().json["build_tag"], "1");
    let lines = project.added_lines("main", text(&github.pulls()[0]["head"]["ref"]));
    assert!(lines.len() == 4 && lines.contains(&healed_line("help")), "{lines:?}");
    assert!(body().contains(&format!("| accepted by `{WRITER}` |")) && !body().contains("## Question"), "{}", body());
    assert!(heal().log.contains("Nothing to heal"));
}

#[test]
fn a_question_that_ci_asked_can_be_accepted_on_a_laptop() {
    let (project, github) = on_github();
    let asked = build(&project, "1", &[], github.env());
    let accepted = Healed::from(project.locmend(&["accept", question(&asked).0]).envs(github.env()));
    assert_eq!(accepted.json["handoffs"], json!([]));
    project.split_pay("2", &[]);
    assert_eq!(project.heal(&["--apply"]).json["fixes"][0]["grade"], "accepted");
}

#[test]
fn the_service_heals_a_finished_handoff_again_when_its_box_is_ticked() {
    let (project, github) = on_github();
    project.split_pay("1", &[]);
    let install = format!("cp -r {} .", project.root().join("test-output").display());
    let service = Service::start(project.serving().envs(github.env()).env("LOCMEND_SERVE_INSTALL_COMMAND", install));
    wait_until(|| project.read("../serve.log").contains("Auto-fixed"));
    assert!(project.has("queue/processed/1.json") && github.pulls().is_empty());
    github.rewrite_as(WRITER, 1, |body| tick(body, 1));
    service.job_of(service.webhook(&json!({"trigger": "manual"})));
    wait_until(|| !github.pulls().is_empty());
    assert!(text(&github.pulls()[0]["body"]).contains(&format!("| accepted by `{WRITER}` |")));
}

#[test]
fn on_gitlab_a_developers_tick_counts_and_a_reporters_does_not() {
    let (project, gitlab) = (Project::scripted(), GitLab::start());
    project.add_bare_remote();
    build(&project, "1", &[], gitlab.env());
    gitlab.state().toggle_as("reporter");
    let ignored = build(&project, "2", &[], gitlab.env());
    assert!(ignored.fixes().is_empty() && ignored.log.contains("reporter, who ticked it"));
    for _ in 0..2 {
        gitlab.state().toggle_as("ada");
    }
    assert_eq!(build(&project, "3", &[], gitlab.env()).json["fixes"][0]["accepted_by"], "ada");
}
