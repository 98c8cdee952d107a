//! Pushes and pull requests against a real Gitea.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::gitea::{Gitea, NAME, OWNER};
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

#[test]
fn gitea_takes_a_push_and_a_pull_request() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let gitea = Gitea::start();
    project.git(&["push", &gitea.push_url(), "main"]);
    project.write("CONVENTIONS.md", "Prefer test ids.\n");
    project.commit_all("Add conventions");
    project.git(&["push", &gitea.push_url(), "main:refs/heads/topic"]);

    // Gitea digests a first push in the background, and has no pull requests until then.
    for _ in 0..100 {
        if gitea.get("")["empty"] == false {
            break;
        }
        sleep(Duration::from_millis(200));
    }
    let created = gitea
        .request("POST", &format!("/repos/{OWNER}/{NAME}/pulls"))
        .with_json(&json!({"title": "Add conventions", "head": "topic", "base": "main"}))
        .send();

    assert_eq!(created.status, 201, "{created:?}");
    assert_eq!(gitea.get("/pulls")[0]["head"]["ref"], "topic");
}
