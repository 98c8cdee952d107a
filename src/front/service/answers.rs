//! Answers that people give in the dashboard, to quarantine proposals and to heal's questions.

use super::{Service, locked};
use crate::adapters::queue::Queue;
use crate::adapters::store::Store;
use crate::base::files::digest;
use crate::flows::worker::Questions;
use crate::rules::precedent::{Acceptance, Fingerprint};
use anyhow::{Context, Result};
use std::sync::atomic::Ordering;

/// There are no accounts, so this stands for whoever answered.
pub const DASHBOARD: &str = "the dashboard";

/// A later heal may order the candidates differently, so a form names one by its code and not by its number.
pub fn candidate_key(fix: &Fingerprint) -> String {
    digest(&[&fix.new])
}

impl Service {
    /// Answers a proposal. Gives the test's full name.
    pub(super) fn decide(&self, store: &Store, test: &str, is_approved: bool, by: &str) -> Result<String> {
        let quarantine = self.quarantine(store);
        let test = store.atomically(|| {
            let test = quarantine.pending(test)?.test;
            if is_approved {
                quarantine.post(&quarantine.approve(&test, by)?)?;
            } else {
                drop(quarantine.reject(&test, by)?);
            }
            Ok(test)
        })?;
        self.has_mail.store(true, Ordering::Relaxed);
        Ok(test)
    }

    pub(super) fn undo_decision(&self, store: &Store, test: &str) -> Result<()> {
        self.quarantine(store).reopen(test)?;
        self.has_mail.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Accepts the candidate with this key, or with `None` takes the answer back. The build is then healed again.
    pub(super) fn answer(&self, id: &str, candidate: Option<&str>) -> Result<()> {
        let handoffs = Questions::change(&self.root, |kept| {
            let question = kept.open().find(|it| it.id == id).cloned().context("this question is no longer open")?;
            if let Some(key) = candidate {
                let fix = question.candidates.iter().find(|fix| candidate_key(fix) == key);
                let fix = fix.context("this candidate is no longer offered; choose again")?.clone();
                kept.accept(Acceptance { fix, by: DASHBOARD.to_owned() });
            } else {
                kept.withdraw(question.site());
            }
            let asking = kept.batches.iter().filter(|batch| batch.questions.iter().any(|it| it.id == id));
            let places = asking.filter_map(|it| Some((self.root.join(it.handoff.as_ref()?), it.digest.clone())));
            Ok(places.collect::<Vec<_>>())
        })?;
        for (path, digest) in handoffs {
            if candidate.is_some() {
                Queue::take_back(&path, &digest)?;
            }
            locked(&self.answered).push(path);
        }
        Ok(())
    }
}
