//! From a red Playwright run to a pull request, and every other way for a batch to end.

use crate::support::github::{Fault, GitHub};
use crate::support::healing::{Healed, text};
use crate::support::project::{Example, Project, Snapshot};
use crate::support::shop::Shop;
use crate::support::slack::{BOT_TOKEN, CHANNEL, Slack};

const PAYMENT: (&str, &str) = ("payments.spec.ts › pays by card", "[data-testid='submit-payment']");

#[test]
fn seven_broken_locators_give_five_commits_and_one_pull_request_that_lists_the_other_two() {
    let mut shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    project.triage(&project.run_suite(&[]), "Nightly/87");
    shop.switch_to("v3");
    let (github, slack) = (GitHub::start(&project.add_bare_remote()), Slack::start());
    github.fail_next("POST", Fault::ServerErrorAfterWrite);
    slack.rate_limit_next(1);
    project.triage(&project.run_suite(&[]), "Nightly/88");
    project.write("notes.txt", "staged by a person");
    project.git(&["add", "notes.txt"]);
    let before = project.snapshot();

    let healed =
        Healed::from(project.locmend(&["heal"]).envs(github.env()).env("SLACK_WEBHOOK_URL", slack.webhook_url()));

    assert_eq!((healed.fixes().len(), &healed.json["runner_starts"]), (5, &3.into()));
    let branch = text(&healed.json["branch"]);
    assert!(branch.starts_with("chore/qa-autofix/nightly-88-2"), "{branch}");
    let subjects = project.git(&["log", "--format=%s", &format!("main..origin/{branch}")]);
    assert_eq!(subjects.lines().count(), 5);
    assert!(subjects.contains("fix(cart): update stale locator in CartPage"), "{subjects}");
    assert!(project.git(&["diff", "--shortstat", "main", branch]).ends_with("5 insertions(+), 5 deletions(-)"));
    let [pull] = &github.pulls()[..] else { panic!("expected one pull request") };
    let (fixed, review) = text(&pull["body"]).split_once("## NEEDS-REVIEW").unwrap();
    assert!(fixed.starts_with("Auto-fixed 5/7 locator failures"), "{fixed}");
    assert_eq!((fixed.matches("| matched |").count(), review.matches("**over-cap**").count()), (5, 2));
    let [message] = &slack.messages()[..] else { panic!("expected one message") };
    assert!(
        text(&message["text"])
            .starts_with("Auto-fixed 5/7 locator failures in build Nightly-88, PR #1 ready for review")
    );
    assert_eq!(Snapshot { refs: before.refs.clone(), ..project.snapshot() }, before);
    assert!(project.has("queue/processed/Nightly-88.json") && !project.has("queue/Nightly-88.json"));
}

#[test]
fn a_failure_that_does_not_reproduce_edits_nothing_and_goes_into_one_standing_issue() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let (github, slack) = (GitHub::start(&project.add_bare_remote()), Slack::start());
    let before = project.snapshot();
    for failure in [("sends a message", "#email"), PAYMENT] {
        github.fail_next("GET", Fault::RateLimited { status: 403, retry_after_seconds: 1 });
        project.queue(&[failure]);
        let mut heal = project.locmend(&["heal"]);
        heal.envs(github.env()).env("LOCMEND_SLACK_API_URL", slack.api_url());
        let healed = Healed::from(heal.env("SLACK_BOT_TOKEN", BOT_TOKEN).env("SLACK_NOTIFY_CHANNEL", CHANNEL));
        assert!(healed.refusals()[0].ends_with("not-reproduced"));
    }
    let [issue] = &github.issues()[..] else { panic!("expected one issue") };
    let [latest, earlier] = ["pays by card", "sends a message"].map(|test| text(&issue["body"]).find(test).unwrap());
    assert!(latest < earlier);
    assert_eq!((github.pulls().len(), slack.messages().len()), (0, 2));
    assert_eq!(project.snapshot(), before);
}

#[test]
fn with_no_remote_the_fix_stays_on_a_local_branch_which_is_a_failure_under_ci() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    project.git(&["config", "core.autocrlf", "true"]);
    project.replace_in("pages/payments.page.ts", "\n", "\r\n");
    project.git(&["add", "--all"]);
    project.queue(&[PAYMENT]);

    let healed = Healed::from(project.locmend(&["heal"]).env("CI", "true"));

    assert_eq!(healed.status, Some(1));
    assert!(healed.log.contains("would vanish") && project.has("queue/7.json"));
    assert!(
        project
            .git(&["diff", "--shortstat", "main", text(&healed.json["branch"])])
            .ends_with("1 insertion(+), 1 deletion(-)")
    );
    assert!(project.read(".locmend/batches/7/pull-request.md").starts_with("Auto-fixed 1/1"));
    project.git(&["apply", "--check", "--ignore-whitespace", ".locmend/batches/7/fixes.patch"]);
}

#[test]
fn a_file_with_uncommitted_changes_is_healed_only_by_apply() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let before = project.snapshot();
    project.replace_in("pages/payments.page.ts", "submit-payment", "submit-paymnet");
    project.queue(&[PAYMENT]);
    assert_eq!(project.heal(&["--dry-run"]).refusals(), ["pays by card: uncommitted-changes"]);
    assert_eq!(project.heal(&["--apply"]).fixes(), ["getByTestId('submit-payment') inferred"]);
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_application_that_is_down_spends_nothing_and_leaves_the_handoff() {
    let url = Shop::start("v2").url().to_owned();
    let project = Project::new(Example::Playwright, &url);
    project.queue(&[PAYMENT]);
    let before = project.snapshot();
    let healed = project.heal(&[]);
    assert_eq!(healed.status, Some(1));
    assert!(healed.log.contains("out of reach") && project.has("queue/7.json"));
    assert_eq!(project.snapshot(), before);

    let (server, port) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop/server.js"), url.rsplit(':').next().unwrap());
    let settings = format!(
        "setup_command = \"node '{server}' v2 {port}\"\nready_url = '{url}'\nbefore_run = 'echo reset >> resets'"
    );
    project.write("locmend.toml", settings);
    assert_eq!(project.heal(&["--no-push"]).fixes().len(), 1);
    assert_eq!(project.read("resets").lines().count(), 3);
}
