//! Pull requests and issues on GitHub, Gitea and GitLab.

mod api;
pub mod boxes;
mod detect;
mod people;
mod routing;
mod ticks;

use crate::adapters::checkout::git::Git;
use crate::base::settings::Settings;
use anyhow::{Context, Result, ensure};
pub use api::is_final;
use tracing::warn;

use api::{Api, Rejection};
use people::{DEVELOPER, Person};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::HashMap;

const OPEN_PAGES: usize = 40;
const CLOSED_PAGES: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Platform {
    GitHub,
    Gitea,
    GitLab,
}

pub struct Forge {
    kind: Platform,
    api: Api,
    /// Its path under the API.
    repository: String,
    /// The remote's origin, if it is this forge's and so may be given the token.
    push_origin: Option<String>,
    /// What it has said of people, by path.
    answers: RefCell<HashMap<String, Value>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    Merged,
    Closed,
}

/// A pull request or an issue.
#[derive(Debug, Clone)]
pub struct Item {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub state: State,
    /// Empty for an issue.
    pub branch: String,
    /// Or merged.
    pub closed_at: Option<jiff::Timestamp>,
    /// An issue that was closed as not planned, or as a duplicate.
    pub is_declined: bool,
    pub created_at: Option<jiff::Timestamp>,
    is_draft: bool,
    author: Person,
    /// Its id in GitHub's GraphQL API.
    node: String,
}

/// The first of these fields that holds text; the forges name them differently.
fn text_at(json: &Value, pointers: &[&str]) -> String {
    pointers.iter().find_map(|pointer| json.pointer(pointer)?.as_str()).unwrap_or_default().to_owned()
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Item {
    fn from(json: &Value) -> Result<Self> {
        let state = match json["state"].as_str() {
            Some("closed" | "merged") if json["merged_at"].is_string() || json["state"] == "merged" => State::Merged,
            Some("closed") => State::Closed,
            _ => State::Open,
        };
        Ok(Self {
            number: json["number"].as_u64().or(json["iid"].as_u64()).context("the forge's answer has no number")?,
            url: text_at(json, &["/html_url", "/web_url"]),
            title: text_at(json, &["/title"]),
            body: text_at(json, &["/body", "/description"]),
            state,
            // Once the branch is deleted, Gitea keeps its name only as the label.
            branch: match text_at(json, &["/head/ref", "/source_branch"]) {
                gone if gone.starts_with("refs/pull/") => text_at(json, &["/head/label"]),
                branch => branch,
            },
            closed_at: text_at(json, &["/merged_at", "/closed_at"]).parse().ok(),
            is_declined: matches!(json["state_reason"].as_str(), Some("not_planned" | "duplicate")),
            created_at: text_at(json, &["/created_at"]).parse().ok(),
            is_draft: json["draft"] == true,
            author: Person::from(json.get("user").unwrap_or(&json["author"])),
            node: text_at(json, &["/node_id"]),
        })
    }

    /// People may retitle an item and write below its marker.
    pub fn has_line(&self, marker: &str) -> bool {
        self.body.lines().any(|line| line.trim_end() == marker)
    }
}

impl Forge {
    /// The forge of the repository's remote. The error says what is missing.
    pub fn of(git: &Git, settings: &Settings) -> Result<Self> {
        let url = git.remote_url(&settings.remote);
        Self::detect(settings, &url.with_context(|| format!("there is no remote `{}`", settings.remote))?)
    }

    pub fn push_credential(&self) -> Option<(&str, &str)> {
        Some((self.push_origin.as_ref()?, &self.api.token))
    }

    /// Whether the token sees the repository and, where the forge tells, may push to it.
    pub fn check_access(&self) -> Result<()> {
        let repository = self.api.get(&self.repository)?;
        let rights = &repository["permissions"];
        let level =
            ["project_access", "group_access"].iter().filter_map(|it| rights[it]["access_level"].as_u64()).max();
        // GitHub answers an app's token, which is what Actions has, with every right false.
        let is_reader = (rights["push"] == false && rights["pull"] == true) || level.is_some_and(|it| it < DEVELOPER);
        ensure!(!is_reader, "the token may read the repository, but not push to it");
        self.api.list(&format!("{}?state=all", self.pulls_path()), 1).map(drop)
    }

    /// How people here write a pull request's number.
    pub fn name_of(&self, pull: &Item) -> String {
        if self.kind == Platform::GitLab { format!("MR !{}", pull.number) } else { format!("PR #{}", pull.number) }
    }

    fn pulls_path(&self) -> String {
        format!("{}/{}", self.repository, if self.kind == Platform::GitLab { "merge_requests" } else { "pulls" })
    }

    fn path_of(&self, item: &Item) -> String {
        let list = if item.branch.is_empty() { format!("{}/issues", self.repository) } else { self.pulls_path() };
        format!("{list}/{}", item.number)
    }

    /// What starts a draft's title, where that makes it one.
    fn draft_prefix(&self) -> &'static str {
        match self.kind {
            Platform::GitHub => "",
            Platform::Gitea => "WIP: ",
            Platform::GitLab => "Draft: ",
        }
    }

    fn open_word(&self) -> &'static str {
        if self.kind == Platform::GitLab { "opened" } else { "open" }
    }

    fn text(&self, title: &str, body: &str) -> Value {
        json!({"title": title, if self.kind == Platform::GitLab { "description" } else { "body" }: body})
    }

    /// The open pull requests against `base` and the lately closed ones, oldest first. A fork's are nobody's record.
    pub fn pulls(&self, base: &str) -> Result<Vec<Item>> {
        let mut pulls = self.pulls_in(self.open_word(), base, OPEN_PAGES)?;
        pulls.extend(self.pulls_in("closed", base, CLOSED_PAGES)?);
        if self.kind == Platform::GitLab {
            pulls.extend(self.pulls_in("merged", base, CLOSED_PAGES)?);
        }
        pulls.sort_by_key(|pull| pull.number);
        Ok(pulls)
    }

    fn pulls_in(&self, state: &str, base: &str, pages: usize) -> Result<Vec<Item>> {
        let filter = match self.kind {
            Platform::GitHub => "sort=updated&direction=desc&base",
            Platform::Gitea => "sort=recentupdate&base_branch",
            Platform::GitLab => "order_by=updated_at&target_branch",
        };
        let listed =
            self.api.list(&format!("{}?state={state}&{filter}={}", self.pulls_path(), encoded(base)), pages)?;
        let is_own = |pull: &&Value| {
            pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"]
                && pull["source_project_id"] == pull["target_project_id"]
        };
        let wanted =
            listed.iter().filter(is_own).filter(|pull| text_at(pull, &["/base/ref", "/target_branch"]) == base);
        self.without_forgeries(wanted.map(Item::from).collect::<Result<_>>()?)
    }

    /// Posts once more only if the first request is seen to have had no effect.
    fn create(&self, path: &str, mut body: Value, existing: impl Fn() -> Result<Option<Item>>) -> Result<Item> {
        let error = match self.api.write(&Method::POST, path, &body) {
            Ok(created) => return Item::from(&created),
            Err(error) => error,
        };
        match (existing(), error.downcast_ref::<Rejection>()) {
            (Ok(Some(found)), _) => return Ok(found),
            // Some plans have no drafts.
            (Ok(None), Some(Rejection { status: 422, message }))
                if body["draft"] == true && message.contains("raft") =>
            {
                body["draft"] = false.into();
            }
            (Ok(None), None | Some(Rejection { status: 500.., .. })) => {}
            _ => return Err(error),
        }
        Item::from(&self.api.write(&Method::POST, path, &body)?)
    }

    pub fn open_pull(&self, branch: &str, base: &str, title: &str, body: &str, is_draft: bool) -> Result<Item> {
        let (from, to) =
            if self.kind == Platform::GitLab { ("source_branch", "target_branch") } else { ("head", "base") };
        let mut request = self.text(&format!("{}{title}", if is_draft { self.draft_prefix() } else { "" }), body);
        (request[from], request[to]) = (branch.into(), base.into());
        if self.kind == Platform::GitHub {
            request["draft"] = is_draft.into();
        }
        let existing =
            || Ok(self.pulls_in(self.open_word(), base, OPEN_PAGES)?.into_iter().find(|it| it.branch == branch));
        self.create(&self.pulls_path(), request, existing)
    }

    pub fn update_pull(&self, pull: &Item, title: &str, body: &str) -> Result<Item> {
        self.update(&format!("{}/{}", self.pulls_path(), pull.number), &self.text(title, body))
    }

    /// Gives it as it is then. Some plans have no drafts, so a failure is only a warning.
    pub fn make_draft(&self, pull: &Item) -> Item {
        const MUTATION: &str =
            "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }";
        let prefix = self.draft_prefix();
        let made = match self.kind {
            _ if pull.is_draft => Ok(pull.clone()),
            Platform::GitHub => self.api.graphql(MUTATION, &json!({"id": pull.node})).map(|_| pull.clone()),
            _ => {
                let title = format!("{prefix}{}", pull.title.trim_start_matches(prefix));
                self.update(&self.path_of(pull), &json!({"title": title}))
            }
        };
        made.inspect_err(|error| warn!("{} is not made a draft: {error:#}", pull.url)).unwrap_or_else(|_| pull.clone())
    }

    /// The younger loses its marker, or its closing would be taken for a person's no.
    pub fn close_in_favour_of(&self, younger: &Item, older: &Item) -> Result<()> {
        let body = format!("Another job opened {} at the same time, so this is folded into that.", older.url);
        let mut changes = self.text(&younger.title, &body);
        let (field, word) = if self.kind == Platform::GitLab { ("state_event", "close") } else { ("state", "closed") };
        changes[field] = word.into();
        self.update(&self.path_of(younger), &changes).map(drop)
    }

    fn update(&self, path: &str, changes: &Value) -> Result<Item> {
        let method = if self.kind == Platform::GitLab { Method::PUT } else { Method::PATCH };
        Item::from(&self.api.write(&method, path, changes)?)
    }

    fn issues_in(&self, state: &str, pages: usize) -> Result<Vec<Item>> {
        let order = match self.kind {
            _ if state != "closed" => "",
            Platform::GitHub => "&sort=updated",
            Platform::Gitea => "&type=issues",
            Platform::GitLab => "&order_by=updated_at",
        };
        let listed = self.api.list(&format!("{}/issues?state={state}{order}", self.repository), pages)?;
        let issues = listed.iter().filter(|issue| issue["pull_request"].is_null());
        self.without_forgeries(issues.filter_map(|it| Item::from(it).ok()).collect())
    }

    /// The open issues, and the lately closed ones.
    pub fn issues(&self) -> Result<Vec<Item>> {
        Ok([self.issues_in(self.open_word(), OPEN_PAGES)?, self.issues_in("closed", CLOSED_PAGES)?].concat())
    }

    /// The oldest open issue with this marker.
    pub fn marked_issue(&self, marker: &str) -> Result<Option<Item>> {
        let open = self.issues_in(self.open_word(), OPEN_PAGES)?;
        Ok(open.into_iter().filter(|issue| issue.has_line(marker)).min_by_key(|issue| issue.number))
    }

    /// If another job opened one with this marker at the same time, the older stays and is given.
    pub fn open_issue(&self, title: &str, body: &str, marker: &str) -> Result<Item> {
        let path = format!("{}/issues", self.repository);
        let opened = self.create(&path, self.text(title, body), || self.marked_issue(marker))?;
        match self.marked_issue(marker).unwrap_or_default().filter(|oldest| oldest.number < opened.number) {
            Some(older) => self.close_in_favour_of(&opened, &older).map(|()| older),
            None => Ok(opened),
        }
    }

    /// A closed one is reopened.
    pub fn update_issue(&self, issue: &Item, body: &str) -> Result<Item> {
        let mut changes = self.text(&issue.title, body);
        match (issue.state, self.kind) {
            (State::Open, _) => {}
            (_, Platform::GitLab) => changes["state_event"] = "reopen".into(),
            _ => changes["state"] = "open".into(),
        }
        self.update(&format!("{}/issues/{}", self.repository, issue.number), &changes)
    }
}
