//! Brings a batch to the forge: a new pull request, more commits for the open one, or the standing issue.
//!
//! Every step first looks at what is there, so a batch that was cut off anywhere can simply be published again.

use super::record::{MADE_FOR, Marker, Pull, Record};
use super::{Shipment, Undeliverable, commits, text};
use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::checkout::remote::Remote;
use crate::adapters::forge::boxes;
use crate::adapters::forge::{Forge, Item, is_final};
use crate::adapters::queue::Handoff;
use crate::base::settings::Settings;
use crate::flows::heal::outcome::{Outcome, Reason};
use crate::rules::precedent::Precedents;
use anyhow::{Context, Result, ensure};
use tracing::{info, warn};

/// How often a batch starts over, if other jobs keep getting in first.
const MAX_LOOKS: usize = 5;
const TIME_TO_DESCRIBE: std::time::Duration = std::time::Duration::from_secs(2);

/// Another job wrote to the forge since this one looked.
#[derive(Debug)]
struct Overtaken(String);

impl std::fmt::Display for Overtaken {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Another job got to {} first", self.0)
    }
}

impl std::error::Error for Overtaken {}

pub struct Destination {
    pub forge: Forge,
    pub remote: Remote,
}

impl Destination {
    /// The error says what is missing.
    pub fn of(git: &Git, settings: &Settings) -> Result<Self> {
        let forge = Forge::of(git, settings)?;
        Ok(Self { remote: Remote::new(git, &settings.remote, forge.push_credential()), forge })
    }

    fn base(&self, settings: &Settings, handoff: &Handoff) -> String {
        Branches::of(Some(&self.remote.git), settings, handoff.branch.as_deref()).base().to_owned()
    }

    pub fn precedents(&self, settings: &Settings, handoff: &Handoff, is_repair: bool) -> Result<Precedents> {
        let record = Record::read(&self.forge, &self.remote, &self.base(settings, handoff), is_repair)?;
        let ticks = self.ticks_in(&record).inspect_err(|error| warn!("ticked boxes cannot be read: {error:#}"));
        let accepted = [ticks.unwrap_or_default(), record.accepted(&self.forge)].concat();
        Ok(Precedents { accepted, ..record.precedents() })
    }
}

/// Marks the fixes that an open pull request has. It fails if the record has changed against them during the heal.
fn reconcile(outcome: &mut Outcome, record: &Record, max_fixes: usize) -> Result<(), Undeliverable> {
    let precedents = record.precedents();
    let held = record.extendable().map_or(&[][..], |(pull, _)| &pull.marker.fixes);
    let (mut room, mut refusals) = (max_fixes.saturating_sub(precedents.places_taken), Vec::new());
    for fix in &mut outcome.fixes {
        let print = &fix.source.fingerprint;
        fix.already_in = record.holder_of(print).map(|pull| pull.item.url.clone());
        let needs_place = fix.is_new() && fix.counts_under_cap() && held.iter().all(|known| known.site != print.site);
        let is_over = needs_place && room == 0;
        room = room.saturating_sub(needs_place.into());
        let over_cap = is_over.then(|| Reason::OverCap.because("The open pull request is full; merge it first."));
        refusals.extend(precedents.objection(print).or(over_cap).map(|refusal| (print.site.clone(), refusal)));
    }
    if refusals.is_empty() { Ok(()) } else { Err(Undeliverable(refusals)) }
}

impl Shipment<'_> {
    pub(super) fn publish(&mut self, to: &Destination) -> Result<()> {
        for look in 1..MAX_LOOKS {
            match self.publish_once(to, look + 1 < MAX_LOOKS) {
                Err(error) if error.is::<Overtaken>() => info!("{error}; looking again."),
                published => return published,
            }
            self.delivery.branch = None;
            self.outcome.fixes.iter_mut().for_each(|fix| fix.commit = None);
        }
        self.publish_once(to, false)
    }

    fn publish_once(&mut self, to: &Destination, may_wait: bool) -> Result<()> {
        let base = to.base(self.settings, &self.taken.handoff);
        let record = Record::read(&to.forge, &to.remote, &base, self.outcome.is_repair)?;
        // One repair may take several places, one for each file.
        let places = if self.outcome.is_repair { usize::MAX } else { self.settings.cap(false) };
        reconcile(self.outcome, &record, places)?;
        let Some(parent) = self.parent_of_new_fixes(&to.remote, &base)? else {
            return self.point_to_earlier(to, &record);
        };
        // The job that pushed them may be alive, and about to describe them.
        if let Some((pull, _)) = record.extendable().filter(|(pull, tip)| may_wait && pull.marker.tip != *tip) {
            std::thread::sleep(TIME_TO_DESCRIBE);
            return Err(Overtaken(pull.item.url.clone()).into());
        }
        match record.extendable().map(|(pull, tip)| self.extend(to, pull, tip)) {
            // An old pull request's branch may lack the lines that have come since.
            Some(Err(error)) if error.is::<Undeliverable>() => self.open(to, &base, &parent, &record),
            Some(extended) => extended,
            None => self.open(to, &base, &parent, &record),
        }
    }

    /// The base's tip, unless no fix is new. The checkout's commit may be a pull request's merge, or unpushed work.
    fn parent_of_new_fixes(&mut self, remote: &Remote, base: &str) -> Result<Option<String>> {
        if !self.outcome.has_new_fix() {
            return Ok(None);
        }
        let tip = remote.tip(base)?.with_context(|| {
            format!("the remote has no branch {base} for a pull request to target; push it, or heal with --no-push")
        })?;
        if self.head != Some(&tip) {
            commits::mark_present(&remote.git, base, &tip, self.outcome)?;
        }
        Ok(self.outcome.has_new_fix().then_some(tip))
    }

    fn point_to_earlier(&mut self, to: &Destination, record: &Record) -> Result<()> {
        let holders = || self.outcome.fixes.iter().filter_map(|fix| record.holder_of(&fix.source.fingerprint));
        let own = holders().find(|pull| self.is_retry && pull.marker.had_news_from(&self.taken.digest));
        if let Some(Pull { item, .. }) = own.or_else(|| holders().next()) {
            self.tell_of(to, item, "ready for review", own.is_some());
            // The run that opened it may have been killed before this step.
            if own.is_some() && item.branch == self.branch_name(self.taken.written) {
                to.forge.route(item, self.settings);
            }
        }
        if record.lists(self.outcome) || self.outcome.is_repair {
            return Ok(());
        }
        match self.update_standing_issue(&to.forge).context("cannot update the standing issue") {
            // Issues may be turned off, and the handoff would then wait for ever.
            Err(error) if is_final(&error) => {
                warn!("{error:#}");
                self.delivery.news.get_or_insert("and no issue could be opened for the reasons".to_owned());
                self.keep_here()
            }
            updated => updated,
        }
    }

    fn open(&mut self, to: &Destination, base: &str, parent: &str, record: &Record) -> Result<()> {
        let (remote, tag) = (&to.remote, &self.taken.handoff.build_tag);
        let (branch, left_by_a_crash) = self.free_branch(remote, record)?;
        let commit = commits::build(&remote.git, parent, &[], self.outcome, self.taken)?;
        remote.git.set_branch(&branch, &commit)?;
        self.delivery.branch = Some(branch.clone());
        ensure!(
            left_by_a_crash.as_ref().is_none_or(|tip| remote.git.is_ours(tip)),
            "the remote has a branch {branch} that holds someone's work; rename it, then run again"
        );
        self.push(to, &commit, &branch, left_by_a_crash.as_deref())?;
        let marker = Marker::default().with(self.outcome, &self.taken.digest).ending_at(commit);
        let title = text::title(self.outcome, tag);
        let body = text::marked_body(self.outcome, tag, "", &marker.comment());
        let is_draft = self.settings.draft || text::rests_on_a_model(self.outcome);
        let mut pull = to.forge.open_pull(&branch, base, &title, &body, is_draft).map_err(|error| {
            // Or each red build would leave one more.
            let is_withdrawn = is_final(&error) && remote.delete(&branch, &marker.tip).is_ok();
            let state = if is_withdrawn { "stays local, since" } else { "is pushed, but" };
            error.context(format!("{branch} {state} its pull request cannot be opened"))
        })?;
        // Another job with the very same handoff has opened it, for the commits that these have replaced.
        if !pull.has_line(&marker.comment()) {
            pull = to.forge.update_pull(&pull, &pull.title, &body)?;
        }
        // No forge can open one only if there is none. Of two that cross, the younger always sees the older.
        let now = Record::read(&to.forge, remote, base, self.outcome.is_repair);
        if let Some(older) = now.as_ref().ok().and_then(|now| now.overtaker(record, &pull)) {
            to.forge.close_in_favour_of(&pull, older)?;
            remote.delete(&branch, &marker.tip).unwrap_or_else(|error| warn!("{error:#}"));
            return Err(Overtaken(older.url.clone()).into());
        }
        to.forge.route(&pull, self.settings);
        self.tell_of(to, &pull, "ready for review", true);
        Ok(())
    }

    /// A name that no pull request and no other batch has, and what an earlier attempt has left under it.
    fn free_branch(&self, remote: &Remote, record: &Record) -> Result<(String, Option<String>)> {
        let mut branch = self.branch_name(self.taken.written);
        if record.has_branch(&branch) {
            branch =
                self.branch_name(jiff::Timestamp::now().max(self.taken.written + jiff::SignedDuration::from_secs(1)));
        }
        let tip = remote.tip(&branch)?;
        // Two jobs of one build may write their handoffs in the same second.
        if tip.as_ref().and_then(|tip| remote.git.trailer(tip, MADE_FOR)).is_some_and(|it| it != self.taken.digest) {
            let branch = format!("{branch}-{:.8}", self.taken.digest);
            return remote.tip(&branch).map(|tip| (branch, tip));
        }
        Ok((branch, tip))
    }

    /// Commits that a run pushed and never described are replaced, so the text and the branch agree again.
    fn extend(&mut self, to: &Destination, pull: &Pull, tip: &str) -> Result<()> {
        let tag = &self.taken.handoff.build_tag;
        to.remote.fetch(&pull.marker.tip)?;
        let commit = commits::build(&to.remote.git, &pull.marker.tip, &pull.marker.fixes, self.outcome, self.taken)?;
        // Before the push, so that it cannot be merged as it was approved.
        let item =
            if text::rests_on_a_model(self.outcome) { to.forge.make_draft(&pull.item) } else { pull.item.clone() };
        self.push(to, &commit, &pull.item.branch, Some(tip))?;
        let marker = pull.marker.clone().with(self.outcome, &self.taken.digest).ending_at(commit);
        let title = text::recounted_title(&item.title, marker.fixes.len(), tag);
        let body =
            text::marked_body(self.outcome, tag, &marker.still_standing(&pull.text, self.outcome), &marker.comment());
        let updated = to.forge.update_pull(&item, &title, &boxes::with_ticks_of(&item.body, &body));
        updated.with_context(|| format!("the commits are pushed, but {} cannot be updated", pull.item.url))?;
        self.tell_of(to, &pull.item, "updated and ready for review", true);
        Ok(())
    }

    fn push(&self, to: &Destination, commit: &str, branch: &str, expected: Option<&str>) -> Result<()> {
        let files: Vec<&str> = self.outcome.edits.iter().map(|edit| edit.file.as_str()).collect();
        to.remote.push(commit, branch, expected, &files).map_err(|error| match to.remote.tip(branch) {
            Ok(tip) if tip.as_deref() != expected => error.context(Overtaken(branch.to_owned())),
            _ => error,
        })
    }

    fn tell_of(&mut self, to: &Destination, pull: &Item, state: &str, is_news: bool) {
        (self.delivery.branch, self.delivery.pull_request) = (Some(pull.branch.clone()), Some(pull.url.clone()));
        self.delivery.news = is_news.then(|| format!("{} {state}: {}", to.forge.name_of(pull), pull.url));
    }
}
