//! Sees handoffs through: claim, heal, deliver, finish, announce. It may be killed between any two of those.

mod answered;
mod grounds;
mod questions;
mod saved;

pub use answered::due;
pub use questions::Questions;

use crate::adapters::checkout::git::{Git, is_commit};
use crate::adapters::checkout::{Branches, Checkout};
use crate::adapters::queue::{Claim, Handoff, Queue, Taken};
use crate::adapters::store::Store;
use crate::base::files::real_path;
use crate::base::settings::{Settings, variable};
use crate::base::text::count;
use crate::base::timings::Timings;
use crate::flows::heal::outcome::Outcome;
use crate::flows::heal::{Job, heal_in};
use crate::flows::history::outcomes;
use crate::flows::ship::{Delivery, Destination, Finish, Shipment, Undeliverable};
use crate::rules::precedent::Precedents;
use crate::suite::report::artifacts::modified;
use anyhow::{Context, Result, ensure};
use saved::SavedBatch;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use tracing::{info, warn};

/// How often a batch is healed, if the forge or the branch keeps changing under it.
const MAX_ROUNDS: usize = 3;

pub struct Worker<'a> {
    pub checkout: &'a Checkout,
    pub settings: &'a Settings,
    queue: &'a Queue,
    pub finish: Finish,
    /// What `locmend repair` was asked for.
    pub repairs: Vec<crate::rules::diagnosis::FailureKind>,
    destination: Result<Destination>,
}

/// A batch that was healed, whether or not it got out.
pub struct Worked {
    pub outcome: Outcome,
    pub delivery: Delivery,
    /// After an error the handoff waits for the next run.
    pub delivered: Result<()>,
}

/// Where the checkout is.
struct Standing {
    branch: String,
    commit: Option<String>,
}

impl Standing {
    /// Another branch's failure may not show here, and its handoff would be used up for nothing.
    fn other_branch_of(&self, handoff: &Path) -> Option<String> {
        let Handoff { branch, commit, .. } = Handoff::peek(handoff)?;
        branch.filter(|branch| !branch.is_empty() && *branch != self.branch && commit != self.commit)
    }
}

impl<'a> Worker<'a> {
    pub fn new(checkout: &'a Checkout, settings: &'a Settings, queue: &'a Queue, finish: Finish) -> Self {
        let git = checkout.git.as_ref().filter(|_| finish == Finish::PullRequest).context("nothing is to be pushed");
        let destination = git.and_then(|git| Destination::of(git, settings));
        Self { checkout, settings, queue, finish, repairs: Vec::new(), destination }
    }

    pub fn repairing(self, repairs: Vec<crate::rules::diagnosis::FailureKind>) -> Self {
        Self { repairs, ..self }
    }

    /// Claims the named handoff, or else each free one in turn, those that arrive meanwhile too. None comes twice.
    pub fn claims(&self, named: Option<PathBuf>) -> impl Iterator<Item = Result<Claim>> {
        let place = named.as_ref().unwrap_or(&self.queue.folder);
        let tracked = Git::tracked(place);
        let standing = (named.is_none() && self.finish == Finish::PullRequest).then(|| self.standing()).flatten();
        let (mut listed, mut given, mut may_list) = (Vec::new(), HashSet::new(), true);
        std::iter::from_fn(move || {
            while crate::base::process::check_interrupt().is_ok() {
                // A listing that gave no claim is the last, so nobody waits for other workers to finish.
                if listed.is_empty() && std::mem::take(&mut may_list) {
                    let waiting = || self.queue.waiting(variable("BUILD_TAG").as_deref(), &tracked);
                    listed = named.clone().map_or_else(waiting, |path| vec![path]);
                    listed.retain(|path| !given.contains(&(path.clone(), modified(path))));
                    listed.reverse();
                }
                let path = listed.pop()?;
                if let Some(branch) = standing.as_ref().and_then(|standing| standing.other_branch_of(&path)) {
                    info!("{} waits for a checkout of {branch}. To heal it here, name it.", path.display());
                    given.insert((path.clone(), modified(&path)));
                    continue;
                }
                let is_tracked = real_path(&path).is_ok_and(|path| tracked.contains(&path));
                let claim = self.queue.claim(&path, self.finish != Finish::DryRun && !is_tracked, self.settings);
                if let Some(claim) = claim.transpose() {
                    may_list = true;
                    given.insert((path.clone(), modified(&path)));
                    return Some(claim);
                }
            }
            None
        })
    }

    fn standing(&self) -> Option<Standing> {
        let git = self.checkout.git.as_ref()?;
        Some(Standing { branch: Branches::of(Some(git), self.settings, None).built?, commit: git.head() })
    }

    fn commits(&self) -> bool {
        matches!(self.finish, Finish::PullRequest | Finish::LocalBranch)
    }

    /// The commit that fixes go on top of. The error is the user's to mend.
    pub fn head(&self, taken: &Taken) -> Result<Option<String>> {
        let head = self.checkout.git.as_ref().and_then(Git::head);
        ensure!(
            head.is_some() || !self.commits(),
            "{} has no git commit to build on; heal with --apply or --dry-run",
            self.checkout.root.display()
        );
        if let Some((built, _)) =
            taken.handoff.commit.as_ref().zip(head.as_ref()).filter(|(built, head)| !is_commit(built, head))
        {
            warn!(
                "the build was of commit {built:.10}, and this checkout is at another; the fixes go on top of this one"
            );
        }
        Ok(head)
    }

    /// An error means that nothing could be healed, and that the handoff waits.
    pub fn work(&self, claim: &Claim, taken: &Taken, head: Option<&str>, timings: &Timings) -> Result<Worked> {
        let saved = SavedBatch::of(self.checkout, taken);
        let is_retry = saved.exists() || claim.crashes() > 0;
        let mut resumed = if self.commits() { saved.load(head) } else { None };
        resumed.take_if(|outcome| self.has_answer(taken, outcome));
        if let Some(outcome) = &resumed {
            info!("An earlier run verified {} and did not deliver; no test is run.", count(outcome.fixes.len(), "fix"));
        }
        let (mut barred, mut round) = (Vec::new(), 0);
        loop {
            round += 1;
            let known = if resumed.is_some() { Precedents::default() } else { self.precedents(taken) };
            let precedents = Precedents { barred: barred.clone(), ..known };
            let mut outcome =
                resumed.take().map_or_else(|| self.heal_as_committed(taken, head, &precedents, timings), Ok)?;
            if self.commits() {
                saved.save(head, &outcome).unwrap_or_else(|error| warn!("{error:#}"));
            }
            let (checkout, settings, delivery) = (self.checkout, self.settings, Delivery::default());
            let mut shipment = Shipment { checkout, settings, taken, head, is_retry, outcome: &mut outcome, delivery };
            let delivered = self.deliver(&mut shipment, claim, timings);
            let delivery = shipment.delivery;
            match delivered.as_ref().err().and_then(anyhow::Error::downcast_ref) {
                Some(refused @ Undeliverable(sites)) if round < MAX_ROUNDS => {
                    info!("{refused} The batch is healed again without that.");
                    barred.extend(sites.iter().cloned());
                }
                _ => {
                    // Only one worker can finish a handoff, so a message that follows it is never sent twice.
                    let delivered = delivered.and_then(|()| {
                        self.remember(taken, &outcome, &delivery);
                        claim.finish(taken)
                    });
                    self.keep_questions(taken, &outcome, &precedents.accepted, delivered.is_ok());
                    if delivered.is_ok() && self.commits() {
                        saved.forget();
                        delivery.announce(&checkout.home, settings, &outcome, &taken.handoff.build_tag);
                    }
                    return Ok(Worked { outcome, delivery, delivered });
                }
            }
        }
    }

    fn remember(&self, taken: &Taken, outcome: &Outcome, delivery: &Delivery) {
        if self.finish != Finish::DryRun && !outcome.is_repair {
            let branches = Branches::of(self.checkout.git.as_ref(), self.settings, taken.handoff.branch.as_deref());
            let attempts = outcomes::attempts_of(taken, branches.base(), outcome, delivery.pull_request.as_deref());
            let kept = Store::open(&self.checkout.home).and_then(|store| store.keep_attempts(&attempts));
            kept.unwrap_or_else(|error| warn!("the outcome is not recorded: {error:#}"));
        }
    }

    /// With the forge out of reach the batch is healed all the same, and checked against the record when it goes out.
    fn precedents(&self, taken: &Taken) -> Precedents {
        let read = self
            .destination
            .as_ref()
            .ok()
            .map(|it| it.precedents(self.settings, &taken.handoff, !self.repairs.is_empty()))
            .transpose();
        let read = read.inspect_err(|error| warn!("earlier pull requests cannot be read: {error:#}"));
        let known = read.ok().flatten().unwrap_or_default();
        Precedents { accepted: [self.answers_given_here(), known.accepted].concat(), ..known }
    }

    fn heal_as_committed(
        &self,
        taken: &Taken,
        head: Option<&str>,
        precedents: &Precedents,
        timings: &Timings,
    ) -> Result<Outcome> {
        let (root, queued) = (&self.checkout.root, taken.handoff.automation_issues.iter());
        for idle in
            crate::flows::triage::idle_patterns::find(root, self.settings, queued.map(|it| it.test_name.clone()))
        {
            warn!("{idle}");
        }
        let Some(git) = self.checkout.git.as_ref().filter(|_| head.is_some() && self.finish != Finish::Apply) else {
            return self.heal(taken, precedents, timings);
        };
        let check = || grounds::check(git, self.settings, self.destination.is_ok());
        if !self.commits() {
            check().unwrap_or_else(|error| warn!("outside a dry run, {error:#}"));
            return self.heal(taken, precedents, timings);
        }
        check()?;
        let outcome = self.heal(taken, precedents, timings)?;
        // A person may have gone on working meanwhile.
        ensure!(git.head().as_deref() == head, "the checkout moved to another commit during the heal; run it again");
        grounds::check(git, self.settings, false).map(|()| outcome)
    }

    fn heal(&self, taken: &Taken, precedents: &Precedents, timings: &Timings) -> Result<Outcome> {
        let cap = self.settings.cap(self.finish == Finish::Apply);
        let job = Job { taken, settings: self.settings, precedents, repairs: &self.repairs, timings, cap };
        let outcome = heal_in(self.checkout, job, self.finish == Finish::Apply);
        crate::base::process::end_own_strays();
        // An interrupted `git` looks like an answer, so what came of it is no verdict.
        crate::base::process::check_interrupt().and(outcome)
    }

    fn deliver(&self, shipment: &mut Shipment, claim: &Claim, timings: &Timings) -> Result<()> {
        if !self.commits() {
            return claim.check_held().and_then(|()| shipment.deliver(self.finish, &self.destination));
        }
        timings.step("ship", &count(shipment.outcome.fixes.len(), "fix"), || {
            // Two builds with the same locators would each find no pull request, and each open one.
            let _turn = self.destination.is_ok().then(|| self.queue.wait_for_turn(claim, self.settings)).transpose()?;
            claim.check_held()?;
            shipment.deliver(self.finish, &self.destination)
        })
    }
}
