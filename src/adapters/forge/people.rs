//! Who may write to the repository, and so whose pull requests and issues count as locmend's record.

use super::api::{Rejection, is_final};
use super::{Forge, Item, Platform, encoded};
use anyhow::Result;
use serde_json::Value;

/// GitLab's lowest role that may push.
pub(super) const DEVELOPER: u64 = 30;

#[derive(Debug, Clone, Default)]
pub struct Person {
    pub login: String,
    id: i64,
}

impl Person {
    pub(super) fn from(json: &Value) -> Self {
        let login = super::text_at(json, &["/login", "/username"]);
        Self { login, id: json["id"].as_i64().unwrap_or_default() }
    }
}

/// What the forge will never tell is no error, only no proof.
fn unless_refused(answer: Result<Value>) -> Result<Value> {
    answer.or_else(|error| if is_final(&error) { Ok(Value::Null) } else { Err(error) })
}

impl Forge {
    /// Anyone can open an issue, or a pull request between two branches, and paste a marker into it.
    pub(super) fn without_forgeries(&self, items: Vec<Item>) -> Result<Vec<Item>> {
        let mut kept = Vec::new();
        for item in items {
            if !item.body.contains("<!-- locmend:") || self.may_keep_the_record(&item.author)? {
                kept.push(item);
            }
        }
        Ok(kept)
    }

    /// The token may have changed since the item was opened, so its own user is not the only one.
    fn may_keep_the_record(&self, author: &Person) -> Result<bool> {
        if author.login.is_empty() {
            return Ok(false);
        }
        Ok(self.is_installed(author)
            || self.may_write(author)?
            || Person::from(&self.ask_once("/user")?).login == author.login)
    }

    /// An app, or the forge's own CI. No person can take such a name.
    pub(super) fn is_installed(&self, person: &Person) -> bool {
        match self.kind {
            Platform::GitHub => person.login.ends_with("[bot]"),
            Platform::Gitea => person.login == "gitea-actions",
            Platform::GitLab => false,
        }
    }

    pub(super) fn may_write(&self, person: &Person) -> Result<bool> {
        let repository = &self.repository;
        if self.kind == Platform::GitLab {
            let member = self.ask_once(&format!("{repository}/members/all/{}", person.id))?;
            return Ok(member["access_level"].as_u64() >= Some(DEVELOPER));
        }
        let answer = self.ask_once(&format!("{repository}/collaborators/{}/permission", encoded(&person.login)))?;
        let is_writer = matches!(answer["permission"].as_str(), Some("write" | "admin" | "owner"));
        if is_writer || self.kind != Platform::Gitea {
            return Ok(is_writer);
        }
        // Gitea tells another user's rights only to an administrator, and understates a team member's. But only those
        // who may write code or pull requests can be assigned.
        let writers = self.ask_once(&format!("{repository}/assignees"))?;
        Ok(writers.as_array().is_some_and(|all| all.iter().any(|it| it["login"] == person.login)))
    }

    /// Whether its hidden record may stand for a person's answer. Only Gitea lets others edit a pull request.
    pub fn is_kept_by_writers(&self, pull: &Item) -> bool {
        self.kind != Platform::Gitea || self.only_writers_may_edit(pull).unwrap_or_default()
    }

    /// Gitea lets an item be edited by its author and by those who may write issues or pull requests. Only a team can
    /// have that right without the right to push.
    pub(super) fn only_writers_may_edit(&self, item: &Item) -> Result<bool> {
        if !self.is_installed(&item.author) && !self.may_write(&item.author)? {
            return Ok(false);
        }
        let teams = match self.api.get(&format!("{}/teams", self.repository)) {
            // A person's repository has no teams.
            Err(error) if matches!(error.downcast_ref(), Some(Rejection { status: 405, .. })) => return Ok(true),
            answer => unless_refused(answer)?,
        };
        let is_sound = |team: &Value| {
            let writes = |unit: &str| matches!(team["units_map"][unit].as_str(), Some("write" | "admin" | "owner"));
            let may_edit = writes("repo.pulls") || (item.branch.is_empty() && writes("repo.issues"));
            team["units_map"].is_object() && (writes("repo.code") || !may_edit)
        };
        Ok(teams.as_array().is_some_and(|teams| teams.iter().all(is_sound)))
    }

    fn ask_once(&self, path: &str) -> Result<Value> {
        if let Some(known) = self.answers.borrow().get(path) {
            return Ok(known.clone());
        }
        let answer = unless_refused(self.api.get(path))?;
        self.answers.borrow_mut().insert(path.to_owned(), answer.clone());
        Ok(answer)
    }
}
