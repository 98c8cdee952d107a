//! Pushes, pull requests and the standing issue on a real Gitea.

use crate::support::gitea::Gitea;
use crate::support::healing::{Healed, text};
use crate::support::project::{Example, Project};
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
