//! Jobs that share no queue, and reach the forge at the same time.

use std::process::Command;

use serde_json::json;

use crate::support::healing::{Healed, text};
use crate::support::http::Server;
use crate::support::scripted::healed_line;
use crate::support::team::Team;

impl Team {
    /// Heals two builds with a queue each.
    fn cross(&self, builds: [(&str, &[&str]); 2]) -> Healed {
        self.cross_commands([0, 1].map(|at| {
            let clone = self.project.clone_as(&format!("job{at}"), &[]);
            clone.rename(builds[at].0, builds[at].1);
            let queued = format!("queue/{}.json", builds[at].0);
            clone.replace_in(&queued, "\"build_tag\"", "\"created_at\":\"2026-01-01T00:00:00Z\",\"build_tag\"");
            clone.locmend(&["heal"])
        }))
    }

    /// The first runs whole just before the second one's first POST arrives.
    fn cross_commands(&self, [mut first, mut second]: [Command; 2]) -> Healed {
        first.envs(self.github.env());
        let (mut first, github) = (Some(first), self.github.url().to_owned());
        let gate = Server::start(move |request| {
            if let Some(mut first) = first.take_if(|_| request.method == "POST") {
                assert_eq!(Healed::from(&mut first).status, Some(0));
            }
            request.passed_on_to(&github)
        });
        Healed::from(second.envs(self.github.env()).env("GITHUB_API_URL", gate.url()))
    }
}

#[test]
fn of_two_pull_requests_that_cross_the_younger_is_folded_into_the_older() {
    for tags in [["1", "2"], ["1", "1"]] {
        let team = Team::new();
        let younger = team.cross([(tags[0], &["pay"]), (tags[1], &["pay", "cart"])]);
        let [older, folded] = &team.github.pulls()[..] else { panic!("expected two pull requests") };
        assert_eq!(json!([older["state"], folded["state"], younger.status]), json!(["open", "closed", 0]));
        assert_eq!(younger.json["pull_request"], older["html_url"]);
        assert_eq!(team.lines_of(0), ["pay", "cart"].map(healed_line));
        assert_eq!(team.project.pushed_branches().len(), 1);

        team.github.edit(1, &json!({"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}));
        assert_eq!(team.build("3", &["cart"]).fixes().len(), 1, "folding declines nothing");
    }
}

#[test]
fn of_two_standing_issues_that_cross_the_younger_is_folded_into_the_older() {
    let team = Team::new();
    team.build("1", &["pay", "cart"]);
    team.github.edit(1, &json!({"state": "closed"}));
    team.cross([("2", &["pay"]), ("3", &["cart"])]);
    let [older, folded] = &team.github.issues()[..] else { panic!("expected two issues") };
    assert_eq!(["› pay", "› cart"].map(|it| text(&older["body"]).matches(it).count()), [1, 1]);
    assert_eq!([&older["state"], &folded["state"]], ["open", "closed"]);
}

#[test]
fn commits_that_another_job_is_about_to_describe_are_kept() {
    let team = Team::new();
    team.build("1", &["pay"]);
    let before = team.github.pulls()[0]["body"].take();
    team.build("2", &["cart"]);
    let after = team.github.pulls()[0]["body"].take();
    team.github.edit(1, &json!({"body": before}));

    // The heal reads the pull requests once, and shipping once more. The description arrives after that.
    let (mut readings, github) = (0, team.github.url().to_owned());
    let description = team.github.request("PATCH", "/pulls/1").with_json(&json!({"body": after}));
    let gate = Server::start(move |request| {
        let answer = request.passed_on_to(&github);
        if request.url.path().ends_with("/pulls") && request.query("state").is_some_and(|it| it == "open") {
            readings += 1;
            assert!(readings != 2 || description.clone().send().status == 200);
        }
        answer
    });
    team.project.rename("3", &["gift"]);
    Healed::from(team.project.locmend(&["heal"]).envs(team.github.env()).env("GITHUB_API_URL", gate.url()));
    assert_eq!(team.lines_of(0), ["pay", "cart", "gift"].map(healed_line));
}

#[test]
fn of_two_quarantine_pull_requests_that_cross_the_younger_is_folded_into_the_older() {
    let team = Team::new();
    team.cross_commands(["pay", "cart"].map(|test| {
        let clone = team.project.clone_as(test, &[]);
        clone.live_through(test, ".");
        clone.locmend(&["quarantine", "add", test])
    }));
    assert_eq!(team.github.pulls().iter().map(|it| text(&it["state"])).collect::<Vec<_>>(), ["open", "closed"]);
    assert!(["› pay", "› cart"].iter().all(|test| team.lines_of(0).concat().contains(test)));
}
