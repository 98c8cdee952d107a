//! Keeps what the Heals page shows of one heal: its summary in the store, and its HTML report in a file.

use super::in_words;
use crate::adapters::queue::Handoff;
use crate::adapters::store::{Doubt, RefusedTest, ServedHeal, Store};
use crate::base::files::{STATE_FOLDER, write_atomically};
use crate::base::secrets::Redactor;
use crate::base::text::{clip, count, duration};
use crate::flows::heal::outcome::{Question, Review};
use crate::flows::history::outcomes::change;
use crate::flows::worker::Worked;
use crate::front::service::Service;
use crate::front::summary::{Batch, cost, html};
use anyhow::Result;
use jiff::Timestamp;
use std::path::PathBuf;
use std::time::Instant;
use tracing::warn;

/// The report has them all.
const KEPT_REFUSALS: usize = 20;

impl Service {
    pub fn report_of(&self, heal_id: &str) -> PathBuf {
        self.root.join(STATE_FOLDER).join("heals").join(format!("{heal_id}.html"))
    }

    /// The work is done by now, so what cannot be kept is only a warning.
    pub(super) fn record(&self, store: &Store, handoff: &Handoff, worked: &Result<Worked>, started: Instant) {
        let redactor = Redactor::from_environment();
        let blank = ServedHeal {
            build_tag: redactor.redact(&handoff.build_tag),
            base: redactor.redact(handoff.branch.as_deref().unwrap_or(self.branches.base())),
            at: Timestamp::now(),
            is_dry: !self.settings.auto_push,
            ..ServedHeal::default()
        };
        let heal = match worked {
            Ok(worked) => {
                let written = self.write_report(&blank, handoff, worked, started);
                let written = written.inspect_err(|error| warn!("there is no report: {}", in_words(error)));
                ServedHeal { has_report: written.is_ok(), ..summary(worked, blank) }
            }
            Err(error) => ServedHeal { error: Some(in_words(error)), ..blank },
        };
        match store.keep_served_heal(&heal) {
            Ok(dropped) => dropped.iter().for_each(|id| _ = std::fs::remove_file(self.report_of(id))),
            Err(error) => warn!("the heal is not recorded: {}", in_words(&error)),
        }
    }

    fn write_report(&self, heal: &ServedHeal, handoff: &Handoff, worked: &Worked, started: Instant) -> Result<()> {
        let Worked { outcome, delivery, delivered } = worked;
        let ending = match (delivered, &delivery.branch) {
            (Err(error), _) => format!("The result could not be delivered: {}", in_words(error)),
            _ if heal.is_dry => "This was a dry run, so nothing was changed.".to_owned(),
            (_, Some(branch)) => format!("The commits are on the branch {branch}."),
            _ => "Nothing was changed.".to_owned(),
        };
        let costs = format!(
            "Took {}, {}, {}.",
            duration(started.elapsed().as_secs().try_into()?),
            count(outcome.runner_starts, "runner start"),
            cost::in_words(outcome.model_usage)
        );
        let batch = Batch { root: &self.root, handoff, outcome, delivery, ending: &ending, costs: &costs };
        write_atomically(&self.report_of(&heal.id()), html::page(&batch).as_bytes())
    }
}

fn summary(Worked { outcome, delivery, delivered }: &Worked, blank: ServedHeal) -> ServedHeal {
    let refused = |review: &Review| RefusedTest {
        test: review.test_name.clone(),
        reason: review.refusal.reason.to_string(),
        detail: clip(review.refusal.detail.lines().next().unwrap_or_default(), 1000),
        next_step: if outcome.question_of(review).is_some() {
            "Answer its question at the top of this page.".to_owned()
        } else {
            outcome.next_step(review)
        },
    };
    ServedHeal {
        queued: outcome.queued,
        healed: outcome.healed,
        error: delivered.as_ref().err().map(in_words),
        branch: delivery.branch.clone(),
        pull_request: delivery.pull_request.clone(),
        issue: delivery.issue.clone(),
        changes: outcome.fixes.iter().map(change).collect(),
        refusals: outcome.needs_review.iter().take(KEPT_REFUSALS).map(refused).collect(),
        questions: outcome.questions.iter().map(doubt).collect(),
        ..blank
    }
}

fn doubt(question: &Question) -> Doubt {
    let offers = question.candidates.iter();
    Doubt {
        id: question.id.clone(),
        why: question.doubt.clone(),
        tests: question.tests.clone(),
        element_before: question.element_before.clone(),
        elements: offers.filter_map(|offer| Some((offer.fix.new.clone(), offer.element_after.clone()?))).collect(),
    }
}
