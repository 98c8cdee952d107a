//! Delivers a batch: commits, a pull request or the standing issue, and a chat message.

mod answers;
mod commits;
mod publish;
pub mod question_text;
mod record;
mod repair_text;
mod splice;
mod standing_issue;
mod standing_pull;
pub mod text;

pub use publish::Destination;
pub use record::Asked;
pub use standing_pull::StandingPull;

use crate::adapters::chat::Message;
use crate::adapters::checkout::Checkout;
use crate::adapters::queue::Taken;
use crate::adapters::store::Store;
use crate::base::files::{state_folder, write_atomically};
use crate::base::settings::{Settings, variable};
use crate::base::text::slug;
use crate::flows::heal::outcome::{Outcome, Refusal};
use crate::rules::policy::actions::Action;
use crate::rules::policy::actions::Channel;
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::path::Path;
use tracing::{info, warn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    PullRequest,
    LocalBranch,
    DryRun,
    Apply,
}

#[derive(Default, Serialize)]
pub struct Delivery {
    pub branch: Option<String>,
    pub pull_request: Option<String>,
    pub issue: Option<String>,
    /// The end of the chat message, if people have anything to learn.
    #[serde(skip)]
    pub(crate) news: Option<String>,
}

/// These sites' fixes may not go out after all. The others were verified together with them, so the batch is redone.
#[derive(Debug)]
pub struct Undeliverable(pub Vec<(String, Refusal)>);

impl std::fmt::Display for Undeliverable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0.iter().map(|(_, refusal)| refusal.detail.as_str()).collect::<Vec<_>>().join(" "))
    }
}

impl std::error::Error for Undeliverable {}

pub struct Shipment<'a> {
    pub checkout: &'a Checkout,
    pub settings: &'a Settings,
    pub taken: &'a Taken,
    /// The commit that the fixes were verified on.
    pub head: Option<&'a str>,
    /// An earlier run got part of the way with this handoff, and told nobody.
    pub is_retry: bool,
    pub outcome: &'a mut Outcome,
    /// What has been done, also when a later step fails.
    pub delivery: Delivery,
}

/// A fork's build has no right to write, and its code is not ours to commit to.
pub fn is_fork_build() -> bool {
    let event = variable("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).ok()?).ok());
    let name = |repository: &str| event.as_ref()?.pointer(&format!("{repository}/full_name"));
    name("/pull_request/head/repo") != name("/pull_request/base/repo")
        || name("/workflow_run/head_repository") != name("/workflow_run/repository")
        || variable("CHANGE_FORK").is_some()
        || variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != variable("CI_MERGE_REQUEST_PROJECT_ID")
}

impl Delivery {
    /// The work is done by now, so a message that cannot be sent waits in the outbox.
    pub fn announce(&self, root: &Path, settings: &Settings, outcome: &Outcome, build_tag: &str) {
        let Some(news) = &self.news else { return };
        let (text, is_alert) =
            (format!("{}, {news}", text::headline(outcome, build_tag)), !outcome.needs_review.is_empty());
        let lines = [vec![text.clone()], question_text::chat_lines(&outcome.questions)].concat();
        let message = Message { lines, is_alert, proposals: Vec::new() };
        let send = |channel: &Channel| {
            let sent = channel.send(settings, &message);
            sent.inspect_err(|error| warn!("the {channel:?} message was not sent: {error:#}")).is_ok()
        };
        let (sent_to, missed): (Vec<_>, Vec<_>) = Channel::set_up(settings, is_alert).into_iter().partition(send);
        if !missed.is_empty() {
            let later = Action::Message { text: message.lines.join("\n"), proposal: None, sent_to };
            _ = Store::open(root).and_then(|store| store.post(&text, &later, None, jiff::Timestamp::now()));
        }
    }
}

impl<'a> Shipment<'a> {
    /// `destination` says what is lacking, if there is no forge to publish to.
    pub fn deliver(&mut self, finish: Finish, destination: &Result<Destination>) -> Result<()> {
        // Whoever asked for a repair reads its refusals, so they need no issue.
        let is_empty =
            self.outcome.fixes.is_empty() && (self.outcome.needs_review.is_empty() || self.outcome.is_repair);
        match (finish, destination) {
            (Finish::DryRun, _) => Ok(()),
            (Finish::Apply, _) => self.checkout.apply(&self.outcome.edits),
            (Finish::LocalBranch, _) => self.keep_here(),
            (Finish::PullRequest, _) if is_empty => Ok(()),
            (Finish::PullRequest, Err(lack)) => self.stay_local(lack),
            (Finish::PullRequest, Ok(destination)) => self.publish(destination).inspect_err(|error| {
                if !error.is::<Undeliverable>() {
                    self.keep_here().unwrap_or_else(|error| warn!("{error:#}"));
                }
            }),
        }
    }

    fn head(&self) -> Result<&'a str> {
        self.head.context("there is no git commit to build on; heal with --apply or --dry-run")
    }

    /// The time is the handoff's, so that every attempt at a batch arrives at the same name.
    fn branch_name(&self, time: jiff::Timestamp) -> String {
        let tag = slug(&self.taken.handoff.build_tag).to_lowercase();
        let lane = if self.outcome.is_repair { "repair-" } else { "" };
        format!("{}/{lane}{tag}-{}", self.settings.branch_prefix, time.strftime("%Y%m%d-%H%M%S"))
    }

    /// A local branch, the pull request's text and a patch.
    fn keep_here(&mut self) -> Result<()> {
        let tag = &self.taken.handoff.build_tag;
        let needs_branch = self.delivery.branch.is_none() && self.outcome.has_new_fix();
        if needs_branch && let Some(git) = self.checkout.git.as_ref() {
            let branch = self.branch_name(self.taken.written);
            git.set_branch(&branch, &commits::build(git, self.head()?, &[], self.outcome, self.taken)?)?;
            self.delivery.branch = Some(branch);
        }
        let folder = state_folder(&self.checkout.home)?.join("batches").join(self.outcome.folder_name(tag));
        write_atomically(&folder.join("pull-request.md"), text::body(self.outcome, tag).as_bytes())?;
        write_atomically(&folder.join("fixes.patch"), text::diff(self.outcome).as_bytes())?;
        info!("The pull request's text and the patch are in {}", folder.display());
        Ok(())
    }

    fn stay_local(&mut self, lack: &anyhow::Error) -> Result<()> {
        self.keep_here()?;
        let is_ci = variable("CI").is_some_and(|value| !matches!(value.to_lowercase().as_str(), "false" | "0"))
            || variable("JENKINS_URL").is_some();
        if is_ci && self.delivery.branch.is_some() {
            bail!("no pull request can be opened, since {lack}, and a local branch would vanish with this CI job");
        }
        info!("Nothing is pushed, since {lack}.");
        self.delivery.news = Some("nothing was pushed".to_owned());
        Ok(())
    }
}
