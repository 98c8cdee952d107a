//! Pushes, pull requests and the standing issue on a real Gitea.

use serde_json::{Value, json};

use crate::support::builds::{WRONG_TOTAL, json_of};
use crate::support::gitea::{Gitea, NAME, OWNER};
use crate::support::healing::{Healed, text};
use crate::support::process::wait_until;
use crate::support::project::{Example, Project};
use crate::support::scripted::{PAGE_OBJECT, tick};
use crate::support::shop::Shop;

#[test]
fn a_shallow_detached_checkout_gets_a_pull_request_and_a_standing_issue() {
    let shop = Shop::start("v2");
    let project = Project::new(Example::Playwright, shop.url());
    let gitea = Gitea::start();
    project.git(&["push", &gitea.push_url(), "main", "main:refs/heads/release"]);
    project.git(&["fetch", "--depth=1", &gitea.push_url(), "release"]);
    project.git(&["checkout", "--detach", "FETCH_HEAD"]);
    project.git(&["remote", "add", "origin", &gitea.clone_url()]);
    let heal = |failure| {
        project.queue(&[failure]);
        Healed::from(project.locmend(&["heal"]).env("GITEA_TOKEN", gitea.token()).env("BRANCH_NAME", "release"))
    };

    let healed = heal(("pays by card", "[data-testid='submit-payment']"));
    let pull = gitea.get("/pulls/1");
    assert_eq!((&pull["html_url"], &pull["head"]["ref"]), (&healed.json["pull_request"], &healed.json["branch"]));
    assert_eq!((&pull["head"]["sha"], text(&pull["base"]["ref"])), (&healed.json["fixes"][0]["commit"], "release"));
    assert!(text(&pull["body"]).contains("`getByTestId('submit-payment-button')`"));

    for _ in 0..2 {
        assert_eq!(
            heal(("adds a recommendation", "[data-testid='recommendation']")).refusals(),
            ["adds a recommendation: server-error"]
        );
    }
    assert_eq!(gitea.get("/issues?type=issues").as_array().unwrap().len(), 1);
    assert!(!project.read(".git/config").contains(gitea.token()));
}

#[test]
fn gitea_keeps_the_record_of_what_was_proposed_declined_and_merged() {
    let (project, gitea) = (Project::scripted(), Gitea::start());
    project.git(&["push", &gitea.push_url(), "main"]);
    project.git(&["remote", "add", "origin", &gitea.clone_url()]);
    let build = |tag, buttons: &[&str]| {
        project.rename(tag, buttons);
        let settings = [("GITEA_TOKEN", gitea.token()), ("LOCMEND_LABELS", "qa"), ("LOCMEND_DRAFT", "true")];
        Healed::from(project.locmend(&["heal"]).envs(settings))
    };
    let send = |method, path: &str, body| {
        gitea.request(method, &format!("/repos/{OWNER}/{NAME}{path}")).with_json(&body).send()
    };

    // Gitea learns of the first push a moment after it.
    wait_until(|| send("GET", "/pulls", json!({})).status == 200);

    let branch = text(&build("1", &["pay"]).json["branch"]).to_owned();
    let grown = build("2", &["pay", "cart"]);
    let pull = gitea.get("/pulls/1");
    assert_eq!(
        json!([pull["html_url"], pull["draft"], pull["labels"][0]["name"]]),
        json!([grown.json["pull_request"], true, "qa"])
    );
    assert_eq!(gitea.get(&format!("/branches/{branch}"))["commit"]["id"], grown.json["fixes"][1]["commit"]);

    assert_eq!(send("PATCH", "/pulls/1", json!({"state": "closed"})).status, 201);
    assert_eq!(send("DELETE", &format!("/branches/{branch}"), json!({})).status, 204);
    assert_eq!(build("3", &["pay", "search"]).refusals(), ["pay: declined"]);

    send("PATCH", "/pulls/2", json!({"title": "Ready"}));
    wait_until(|| send("POST", "/pulls/2/merge", json!({"Do": "merge"})).status == 200);
    assert_eq!(build("4", &["search"]).json["fixes"][0]["already_in"], "main");
    project.git(&["pull", &gitea.push_url(), "main"]);
    project.replace_in(PAGE_OBJECT, "#search-button", "#search");
    project.commit_all("Break it again");
    project.git(&["push", &gitea.push_url(), "main"]);
    assert_eq!(build("5", &["search"]).fixes().len(), 1);
    assert_eq!(gitea.get("/pulls?state=all").as_array().unwrap().len(), 3);
}

#[test]
fn gitea_gets_an_issue_that_a_later_build_reopens_and_a_quarantine_pull_request() {
    let (project, gitea) = (Project::scripted(), Gitea::start());
    project.git(&["push", &gitea.push_url(), "main"]);
    project.git(&["remote", "add", "origin", &gitea.clone_url()]);
    let settings =
        [("GITEA_TOKEN", gitea.token()), ("LOCMEND_LABELS", "qa"), ("LOCMEND_ACTIONS_COOLDOWN_MINUTES", "0")];
    let build = |tag, started| {
        json_of(project.build(tag, &[("total", WRONG_TOTAL)]).args(["--started-at", started]).envs(settings))
    };
    let request = |method, path: &str| gitea.request(method, &format!("/repos/{OWNER}/{NAME}{path}"));

    build(1, "2020-01-01T00:00:00Z");
    request("PATCH", "/issues/1").with_json(&json!({"state": "closed"})).send();
    let states = [(2, "2020-01-02T00:00:00Z"), (3, "2999-01-01T00:00:00Z")].map(|(tag, started)| {
        build(tag, started);
        gitea.get("/issues/1")["state"].take()
    });
    assert_eq!(json!([states, gitea.get("/issues/1")["labels"][0]["name"]]), json!([["closed", "open"], "qa"]));

    wait_until(|| request("GET", "/pulls").send().status == 200);
    let [first, second] =
        ["total", "steady 1"].map(|test| json_of(project.locmend(&["quarantine", "add", test]).envs(settings)));
    assert_eq!([&first["pull_request"], &second["pull_request"]], [&gitea.get("/pulls/2")["html_url"]; 2]);
}

/// A repository on Gitea, and a CI job whose token is a plain writer's.
struct Hosted<'a> {
    gitea: &'a Gitea,
    project: Project,
    owner: &'a str,
    token: &'a str,
}

impl<'a> Hosted<'a> {
    fn new(gitea: &'a Gitea, owner: &'a str, token: &'a str) -> Self {
        let (project, here) = (Project::scripted(), |url: String| url.replace("/bot/", &format!("/{owner}/")));
        project.git(&["push", &here(gitea.push_url()), "main"]);
        project.git(&["remote", "add", "origin", &here(gitea.clone_url())]);
        let hosted = Self { gitea, project, owner, token };
        wait_until(|| hosted.send(gitea.token(), "GET", "/pulls", &json!({})).status == 200);
        hosted
    }

    fn send(&self, token: &str, method: &str, path: &str, body: &Value) -> crate::support::http::Response {
        let request = self.gitea.request(method, &format!("/repos/{}/{NAME}{path}", self.owner));
        request.with_header("authorization", &format!("Bearer {token}")).with_json(body).send()
    }

    fn text_of(&self, issue: usize) -> String {
        text(&self.send(self.token, "GET", &format!("/issues/{issue}"), &json!({})).json()["body"]).to_owned()
    }

    /// Gives the status.
    fn tick_as(&self, token: &str, issue: usize) -> u16 {
        self.send(token, "PATCH", &format!("/issues/{issue}"), &json!({"body": tick(&self.text_of(issue), 1)})).status
    }

    /// With no state from any earlier one.
    fn build(&self, tag: &str) -> Healed {
        _ = std::fs::remove_dir_all(self.project.root().join(".locmend"));
        self.project.split_pay(tag, &[]);
        Healed::from(self.project.locmend(&["heal"]).env("GITEA_TOKEN", self.token))
    }
}

#[test]
fn on_gitea_a_tick_counts_only_where_none_but_writers_could_have_made_it() {
    let gitea = Gitea::start();
    let [job, reader] = ["job", "reader"].map(|name| gitea.add_user(name));
    let as_owner = |method, path: &str, body| {
        let answer = gitea.request(method, path).with_json(&body).send();
        assert!(answer.status < 300, "{answer:?}");
        answer
    };
    for (user, permission) in [("job", "write"), ("reader", "read")] {
        as_owner("PUT", &format!("/repos/{OWNER}/{NAME}/collaborators/{user}"), json!({"permission": permission}));
    }
    let own = Hosted::new(&gitea, OWNER, &job);
    own.build("1");
    // The reader's copy, ticked, is then the only open issue with the marker.
    let copy = tick(&own.text_of(1), 1);
    assert_eq!(own.send(&reader, "POST", "/issues", &json!({"title": "Mine", "body": copy})).status, 201);
    own.send(&job, "PATCH", "/issues/1", &json!({"state": "closed"}));
    let ignored = own.build("2");
    assert!(ignored.fixes().is_empty() && own.text_of(2) == copy);
    assert_eq!([own.tick_as(&reader, 3), own.tick_as(gitea.token(), 3)], [403, 201]);
    // An issue stays ours when the token becomes another writer's.
    let healed = Hosted { token: gitea.token(), ..own }.build("3");
    assert_eq!(healed.json["fixes"][0]["accepted_by"], "a person with write access on Gitea");

    as_owner("POST", "/orgs", json!({"username": "firm"}));
    as_owner("POST", "/orgs/firm/repos", json!({"name": NAME, "private": true, "default_branch": "main"}));
    let add_team = |user: &str, code: &str| {
        let units = json!({"repo.code": code, "repo.issues": "write", "repo.pulls": code});
        let team = json!({"name": user, "includes_all_repositories": true, "units_map": units});
        let path = format!("/teams/{}", as_owner("POST", "/orgs/firm/teams", team).json()["id"]);
        as_owner("PUT", &format!("{path}/members/{user}"), json!({}));
        path
    };
    let [_, support] = [add_team("job", "write"), add_team("reader", "read")];
    let firms = Hosted::new(&gitea, "firm", &job);
    Hosted { token: gitea.token(), project: firms.project.clone(), ..firms }.build("1");
    assert_eq!(firms.tick_as(&reader, 1), 201);
    let ignored = firms.build("2");
    assert!(ignored.fixes().is_empty() && ignored.log.contains("people without write access may be able to"));
    as_owner("DELETE", &support, json!({}));
    assert_eq!(firms.build("3").json["fixes"][0]["grade"], "accepted");
    // From then on the pull request holds the answer.
    firms.send(&job, "PATCH", "/issues/1", &json!({"state": "closed"}));
    assert_eq!(firms.build("4").json["fixes"][0]["grade"], "accepted");
}
