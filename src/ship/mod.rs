//! Delivers a batch: commits, a pull request or the standing issue, and a chat message.

mod forge;
mod markdown;
mod slack;
pub mod text;

use crate::checkout::git::{Commit, Git};
use crate::checkout::{Branches, Checkout};
use crate::files::{state_folder, write_atomically};
use crate::heal::outcome::Outcome;
use crate::progress::{note, warn};
use crate::queue::Handoff;
use crate::settings::{Settings, variable};
use crate::text::slug;
use anyhow::{Context, Result, bail};
use forge::Forge;
use serde::Serialize;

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
}

pub struct Shipment<'a> {
    pub checkout: &'a Checkout,
    pub settings: &'a Settings,
    pub handoff: &'a Handoff,
    pub outcome: &'a mut Outcome,
    /// What has been done, also when a later step fails.
    pub delivery: Delivery,
}

/// A fork's build has no right to write, and its code is not ours to commit to.
pub fn is_fork_build() -> bool {
    let event = variable("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).ok()?).ok());
    let repository = |side: &str| event.as_ref()?.pointer(&format!("/pull_request/{side}/repo/full_name"));
    repository("head") != repository("base") || variable("CHANGE_FORK").is_some()
}

impl Shipment<'_> {
    pub fn deliver(&mut self, finish: Finish) -> Result<()> {
        match finish {
            Finish::DryRun => Ok(()),
            Finish::Apply => self.checkout.apply(&self.outcome.edits),
            Finish::LocalBranch => self.commit().and_then(|()| self.save()),
            Finish::PullRequest => {
                self.commit()?;
                self.publish().inspect_err(|_| self.save().unwrap_or_else(|error| warn(&format!("{error:#}"))))
            }
        }
    }

    fn git(&self) -> Result<&Git> {
        self.checkout.git.as_ref().context("this is not a git repository; heal with --apply or --dry-run")
    }

    fn commit(&mut self) -> Result<()> {
        if self.outcome.fixes.is_empty() {
            return Ok(());
        }
        let tag = &self.handoff.build_tag;
        let branch = format!(
            "{}/{}-{}",
            self.settings.branch_prefix,
            slug(tag).to_lowercase(),
            jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")
        );
        let commits = self.outcome.fixes.iter().map(|fix| Commit {
            file: fix.file.clone(),
            content: fix.content.clone(),
            message: text::commit_message(fix, tag),
        });
        let ids = self.git()?.commit(&branch, &commits.collect::<Vec<_>>())?;
        self.outcome.fixes.iter_mut().zip(ids).for_each(|(fix, id)| fix.commit = Some(id));
        self.delivery.branch = Some(branch);
        Ok(())
    }

    /// Keeps the pull request's text and a patch, for a batch that stays on this machine.
    fn save(&self) -> Result<()> {
        let folder = state_folder(&self.checkout.root)?.join("batches").join(slug(&self.handoff.build_tag));
        write_atomically(
            &folder.join("pull-request.md"),
            text::body(self.outcome, &self.handoff.build_tag).as_bytes(),
        )?;
        write_atomically(&folder.join("fixes.patch"), text::diff(self.outcome).as_bytes())?;
        note(&format!("The pull request's text and the patch are in {}", folder.display()));
        Ok(())
    }

    fn publish(&mut self) -> Result<()> {
        if self.outcome.fixes.is_empty() && self.outcome.needs_review.is_empty() {
            return Ok(());
        }
        let (git, settings, tag) = (self.git()?, self.settings, &self.handoff.build_tag);
        let remote =
            git.remote_url(&settings.remote).with_context(|| format!("there is no remote `{}`", settings.remote));
        let forge = match remote.and_then(|url| Forge::detect(settings, &url)) {
            Ok(forge) => forge,
            Err(lack) => return self.stay_local(&lack),
        };
        let body = text::body(self.outcome, tag);
        let Some(branch) = &self.delivery.branch else {
            let issue = forge.update_standing_issue(&body).context("cannot update the standing issue")?;
            self.tell(&format!("issue #{} has the reasons: {}", issue.number, issue.url));
            self.delivery.issue = Some(issue.url);
            return Ok(());
        };
        git.push(&settings.remote, branch, forge.push_credential()).with_context(|| format!("cannot push {branch}"))?;
        let branches = Branches::of(Some(git), settings, self.handoff.branch.as_deref());
        let pull = forge.open_pull_request(branch, branches.base(), &text::title(self.outcome, tag), &body);
        let pull = pull.with_context(|| format!("{branch} is pushed, but its pull request cannot be opened"))?;
        let labelled = (!settings.labels.is_empty()).then(|| forge.add_labels(&pull, &settings.labels));
        let assigned = (!settings.reviewers.is_empty()).then(|| forge.request_reviewers(&pull, &settings.reviewers));
        labelled.into_iter().chain(assigned).filter_map(Result::err).for_each(|error| warn(&format!("{error:#}")));
        self.tell(&format!("PR #{} ready for review: {}", pull.number, pull.url));
        self.delivery.pull_request = Some(pull.url);
        Ok(())
    }

    fn stay_local(&self, lack: &anyhow::Error) -> Result<()> {
        let is_ci = variable("CI").is_some_and(|value| !matches!(value.to_lowercase().as_str(), "false" | "0"))
            || variable("JENKINS_URL").is_some();
        if is_ci && self.delivery.branch.is_some() {
            bail!("no pull request can be opened, since {lack}, and a local branch would vanish with this CI job");
        }
        note(&format!("Nothing is pushed, since {lack}."));
        self.tell("nothing was pushed");
        self.save()
    }

    /// The work is done by now, so a message that cannot be sent is only a warning.
    fn tell(&self, ending: &str) {
        let message = format!("{}, {ending}", text::headline(self.outcome, &self.handoff.build_tag));
        if let Err(error) = slack::notify(self.settings, &message, !self.outcome.needs_review.is_empty()) {
            warn(&format!("the Slack message was not sent: {error:#}"));
        }
    }
}
