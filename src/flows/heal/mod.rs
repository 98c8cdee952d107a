//! The batch loop. It works in rounds over a set of edits, and the checkout is untouched between runs.

mod admit;
mod adviser;
mod aim;
mod ask_model;
mod baselines;
mod board;
mod changes;
mod conclude;
mod confirm;
mod context;
mod conventions;
mod copies;
mod examine;
mod identity;
mod intake;
pub mod outcome;
mod ports;
mod propose;
mod question;
mod recorded;
mod related;
mod repair;
mod reproduce;
mod rollback;
mod scout;
mod scouted;
mod siblings;
mod state;
#[cfg(test)]
mod tests;
mod tidy;
mod verify;
mod wiring;

pub use context::Job;
pub use wiring::heal_in;

use crate::base::text::count;
use adviser::Adviser;
use anyhow::{Result, bail};
use board::Board;
use context::Context;
use outcome::{Outcome, Reason};
use rollback::Retry;

/// An error means that the work could not be done, and that the handoff should wait for the next run.
fn heal(context: &Context, model: Option<&dyn ports::Model>) -> Result<Outcome> {
    let job = &context.job;
    let (board, adviser) = (&mut Board::default(), &mut Adviser::new(model));

    let queued = count(job.taken.handoff.automation_issues.len(), "failure");
    let groups = job.timings.step("locate", &queued, || intake::take_in(context, board));
    if !groups.is_empty() {
        context.runner.prepare()?;
    }
    let groups = reproduce::admissible(context, board, groups);
    let groups = recorded::take_recorded(context, board, adviser, groups);
    reproduce::reproduce(context, board, adviser, groups)?;

    loop {
        rollback::roll_back(context, board, adviser, Retry::Allowed);
        if context.time_left().is_zero() {
            let late = Reason::OutOfTime.because("The batch used up `batch_timeout_s` before this test was healed.");
            board.give_up_unfinished(&late);
            break;
        }
        admit::admit(context, board);
        propose::propose(context, board, adviser)?;
        board.stop_at_dead_ends();
        // A refusal has freed a place, and whatever takes it can share the next run.
        if admit::can_admit(context, board) {
            continue;
        }
        copies::add_twins(context, board);
        let pending = board.pending();
        if !pending.is_empty() {
            verify::verify(context, board, &pending)?;
        } else if !admit::make_room(context, board) {
            break;
        }
    }

    changes::keep_within_cap(context, board);
    copies::add_copies(context, board)?;
    tidy::tidy(context, board);
    let related = confirm::confirm(context, board, adviser)?;
    let outcome = conclude::conclude(context, board, adviser, &related);
    let lacked_model = outcome.needs_review.iter().any(|review| review.refusal.reason == Reason::ModelUnreachable);
    match &adviser.failure {
        Some(cause) if outcome.fixes.is_empty() && lacked_model => {
            bail!("the model is out of reach, and the evidence alone gives no fix: {cause}")
        }
        _ => Ok(outcome),
    }
}
