//! Keeps a batch's questions, and brings its handoff back once one of them is answered.

use super::Worker;
use super::questions::{AskingBatch, Questions};
use crate::adapters::checkout::Branches;
use crate::adapters::queue::{Claim, Queue, Taken};
use crate::base::files::real_path;
use crate::flows::heal::outcome::Outcome;
use crate::flows::ship::{Asked, Destination, Finish};
use crate::rules::precedent::Acceptance;
use anyhow::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use tracing::{info, warn};

/// The handoffs that have an answer which no heal of theirs has had, given here or by a tick on the forge.
pub fn due(home: &Path, forge: Option<&Destination>) -> Result<Vec<(PathBuf, String)>> {
    let (Questions { batches, answers, .. }, mut ticks) = (Questions::read(home)?, HashMap::new());
    let mut due = Vec::new();
    for batch in batches {
        let Some(path) = batch.handoff.as_ref().map(|path| home.join(path)) else { continue };
        let ticks = ticks.entry(batch.base.clone()).or_insert_with(|| {
            let read = forge.map(|forge| forge.ticks(&batch.base)).transpose();
            read.inspect_err(|error| warn!("ticked boxes cannot be read: {error:#}")).ok().flatten()
        });
        if batch.is_due(&answers) || ticks.as_ref().is_some_and(|ticks| batch.is_due(ticks)) {
            due.push((path, batch.digest));
        }
    }
    Ok(due)
}

impl Worker<'_> {
    /// Claims the answered handoffs that do not wait in the queue. Nothing is looked at until the first is asked for.
    pub fn answered_claims(&self) -> impl Iterator<Item = Result<Claim>> {
        let list = || {
            let due = due(&self.checkout.home, self.destination.as_ref().ok());
            due.inspect_err(|error| warn!("{error:#}")).unwrap_or_default()
        };
        let bring_back = |(path, digest): (PathBuf, String)| {
            let was_in_place = path.exists();
            let is_queued = path.parent() == real_path(&self.queue.folder).ok().as_deref();
            if (was_in_place && is_queued) || (!was_in_place && self.finish == Finish::DryRun) {
                return None;
            }
            Queue::take_back(&path, &digest).inspect_err(|error| warn!("{error:#}")).ok().filter(|it| *it)?;
            let standing = (self.finish == Finish::PullRequest).then(|| self.standing()).flatten();
            standing.and_then(|standing| standing.other_branch_of(&path)).is_none().then_some(path)
        };
        std::iter::once_with(list).flatten().filter_map(bring_back).flat_map(|path| {
            info!("{} is taken up again, since a question of it has been answered.", path.display());
            self.claims(Some(path))
        })
    }

    pub(super) fn answers_given_here(&self) -> Vec<Acceptance> {
        let read = Questions::read(&self.checkout.home);
        read.inspect_err(|error| warn!("{error:#}")).unwrap_or_default().answers
    }

    /// Then a batch that was verified before the answer is not the whole of it.
    pub(super) fn has_answer(&self, taken: &Taken, outcome: &Outcome) -> bool {
        let offers: Vec<_> = outcome.questions.iter().flat_map(|it| &it.candidates).map(|offer| &offer.fix).collect();
        !offers.is_empty() && self.precedents(taken).accepted.iter().any(|answer| offers.contains(&&answer.fix))
    }

    /// `given` are the answers that the heal had. Only a batch that got out uses them up, or settles a question.
    pub(super) fn keep_questions(&self, taken: &Taken, outcome: &Outcome, given: &[Acceptance], is_out: bool) {
        let home = &self.checkout.home;
        let is_done = is_out && self.finish != Finish::DryRun;
        if outcome.questions.is_empty() && !(is_done && Questions::read(home).is_ok_and(|it| !it.batches.is_empty())) {
            return;
        }
        let folder = std::path::absolute(&taken.path).ok().and_then(|path| real_path(path.parent()?).ok());
        let path = folder.zip(taken.path.file_name()).map(|(folder, name)| folder.join(name));
        let branches = Branches::of(self.checkout.git.as_ref(), self.settings, taken.handoff.branch.as_deref());
        let batch = AskingBatch {
            handoff: if outcome.is_repair {
                None
            } else {
                path.map(|it| it.strip_prefix(home).unwrap_or(&it).to_owned())
            },
            digest: taken.digest.clone(),
            base: branches.base().to_owned(),
            questions: outcome.questions.iter().map(Asked::of).collect(),
            tried: given.iter().filter(|_| is_done).map(|answer| answer.fix.clone()).collect(),
        };
        let fixed = outcome.fixes.iter().filter(|_| is_done).map(|fix| fix.source.fingerprint.site.as_str());
        let kept = Questions::change(home, |questions| {
            for earlier in questions.batches.iter_mut().filter(|it| is_done && it.digest == batch.digest) {
                earlier.tried.clone_from(&batch.tried);
            }
            questions.add(batch, &fixed.collect::<Vec<_>>());
            Ok(())
        });
        kept.unwrap_or_else(|error| warn!("the questions are not kept: {error:#}"));
    }
}
