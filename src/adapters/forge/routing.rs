//! Labels and reviewers, which bring a pull request to the right people.

use super::{Forge, Item, Platform, encoded};
use crate::base::settings::Settings;
use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::json;
use tracing::warn;

const LABEL_COLOUR: &str = "#ededed";

impl Forge {
    /// The item stands without these, so a failure is only a warning. Only a pull request gets reviewers.
    pub fn route(&self, item: &Item, settings: &Settings) {
        let Settings { labels, reviewers, .. } = settings;
        let labelled = (!labels.is_empty()).then(|| self.add_labels(item, labels));
        let assigned =
            (!reviewers.is_empty() && !item.branch.is_empty()).then(|| self.request_reviewers(item, reviewers));
        labelled.into_iter().chain(assigned).filter_map(Result::err).for_each(|error| warn!("{error:#}"));
    }

    fn add_labels(&self, pull: &Item, labels: &[String]) -> Result<()> {
        if self.kind == Platform::GitLab {
            return self.update(&self.path_of(pull), &json!({"add_labels": labels.join(",")})).map(drop);
        }
        let path = format!("{}/issues/{}/labels", self.repository, pull.number);
        let add = || self.api.write(&Method::POST, &path, &json!({"labels": labels}));
        // For a moment GitHub may not know a pull request that it has just made.
        let added = add().or_else(|_| add())?;
        let is_missing = |name: &&String| added.as_array().is_some_and(|all| all.iter().all(|it| it["name"] != **name));
        // Gitea drops a label that does not exist, where the others make it.
        let missing: Vec<&String> = labels.iter().filter(|_| self.kind == Platform::Gitea).filter(is_missing).collect();
        for name in &missing {
            let label = json!({"name": name, "color": LABEL_COLOUR});
            self.api.write(&Method::POST, &format!("{}/labels", self.repository), &label)?;
        }
        if missing.is_empty() { Ok(()) } else { add().map(drop) }
    }

    /// A reviewer is a user's name, or `organisation/team`.
    fn request_reviewers(&self, pull: &Item, reviewers: &[String]) -> Result<()> {
        let path = format!("{}/{}", self.pulls_path(), pull.number);
        let names = reviewers.iter().map(|name| name.trim_start_matches('@'));
        if self.kind == Platform::GitLab {
            let id_of = |name: &str| {
                let found = self.api.get(&format!("/users?username={}", encoded(name)))?;
                found[0]["id"].as_u64().with_context(|| format!("`reviewers` names {name}, whom GitLab does not know"))
            };
            return self
                .update(&path, &json!({"reviewer_ids": names.map(id_of).collect::<Result<Vec<_>>>()?}))
                .map(drop);
        }
        let (teams, users): (Vec<&str>, Vec<&str>) = names.partition(|name| name.contains('/'));
        let teams: Vec<&str> = teams.iter().filter_map(|team| team.rsplit('/').next()).collect();
        let ask = |key: &str, names: &[&str]| {
            if names.is_empty() {
                return Ok(());
            }
            self.api.write(&Method::POST, &format!("{path}/requested_reviewers"), &json!({key: names})).map(drop)
        };
        // Apart, since one name that is refused costs the whole request.
        let (people, teams) = (ask("reviewers", &users), ask("team_reviewers", &teams));
        people.and(
            teams.context("no team is asked to review, which takes a token that may read the organisation's teams"),
        )
    }
}
