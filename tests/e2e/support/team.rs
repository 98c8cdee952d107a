//! The scripted suite with a remote, a GitHub and a Slack.

use super::github::GitHub;
use super::healing::{Healed, text};
use super::project::Project;
use super::scripted::PAGE_OBJECT;
use super::slack::Slack;

pub struct Team {
    pub project: Project,
    pub github: GitHub,
    pub slack: Slack,
}

impl Team {
    pub fn new() -> Self {
        let project = Project::scripted();
        Self { github: GitHub::start(&project.add_bare_remote()), slack: Slack::start(), project }
    }

    /// Each build has a fresh clone, as in CI.
    pub fn build(&self, tag: &str, buttons: &[&str]) -> Healed {
        let clone = self.project.clone_as(tag, &["--depth=1"]);
        clone.rename(tag, buttons);
        self.heal(&clone)
    }

    pub fn heal(&self, clone: &Project) -> Healed {
        Healed::from(
            clone.locmend(&["heal"]).envs(self.github.env()).env("SLACK_WEBHOOK_URL", self.slack.webhook_url()),
        )
    }

    pub fn lines_of(&self, pull: usize) -> Vec<String> {
        self.project.added_lines("main", text(&self.github.pulls()[pull]["head"]["ref"]))
    }

    pub fn push_by_hand(&self, branch: &str, old: &str, new: &str) {
        let clone = self.project.clone_as(&format!("person{}", old.len()), &["--branch", branch]);
        clone.replace_in(PAGE_OBJECT, old, new);
        clone.commit_all("Tidy");
        clone.git(&["push"]);
    }
}
