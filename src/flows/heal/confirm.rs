//! The last word: exactly the edits that will be committed, with the other tests that reach them.

use super::adviser::Adviser;
use super::board::Board;
use super::context::Context;
use super::outcome::Reason;
use super::related::{Related, find_related, read_related};
use super::repair::TIMING_RUNS;
use super::rollback::{Retry, roll_back};
use super::state::{CaseId, FixId, State};
use crate::base::text::count;
use crate::rules::diagnosis::FailureKind;
use crate::suite::report::{Status, TestRun};
use crate::suite::runner::{Purpose, Test};
use anyhow::Result;

pub fn confirm(context: &Context, board: &mut Board, adviser: &Adviser) -> Result<Vec<Related>> {
    let mut related = find_related(context, board);
    let mut passes = 1;
    while passes < required_passes(context, board) {
        require_witnesses(context, board)?;
        roll_back(context, board, adviser, Retry::TooLate);
        let edited = board.standing();
        if edited.is_empty() {
            break;
        }
        related.retain(|it| it.fixes.iter().any(|id| edited.contains(id)) || (it.fixes.is_empty() && it.was_failing));
        let edits = board.file_edits(&edited);
        let passed: Vec<CaseId> = (0..board.cases.len()).filter(|case| board.cases[*case].state.is_passed()).collect();
        let tests: Vec<Test> = passed
            .iter()
            .map(|case| &board.cases[*case].test)
            .chain(related.iter().map(|it| &it.test))
            .cloned()
            .collect();
        let detail = format!(
            "{} with {}, {} of them related",
            count(edited.len(), "fix"),
            count(tests.len(), "test"),
            related.len()
        );
        let rerun = context
            .job
            .timings
            .step("confirm", &detail, || context.run(&tests, &edits, Purpose::Confirmation, None))?;
        for case in passed
            .into_iter()
            .filter(|case| !has_status(&rerun.run, &board.cases[*case].test, Status::Passed))
            .collect::<Vec<_>>()
        {
            let refusal = Reason::Unstable.because("It passed with the edit once, but not in the confirming run.");
            board.cases[case].state = State::Stopped(super::state::Setback { refusal, is_at_locator: true });
        }
        read_related(context, board, &mut related, &rerun.run)?;
        require_witnesses(context, board)?;
        roll_back(context, board, adviser, Retry::TooLate);
        let is_as_run =
            board.file_edits(&board.standing()).iter().map(|it| &it.edited).eq(edits.iter().map(|it| &it.edited));
        passes = if is_as_run { passes + 1 } else { 1 };
    }
    // What the run showed of edits that were then all dropped no longer holds.
    if board.standing().is_empty() {
        related.clear();
    }
    Ok(related)
}

fn required_passes(context: &Context, board: &Board) -> usize {
    let has_wait = board.standing().iter().any(|id| board.fixes[*id].kind() == FailureKind::Timing);
    context.job.settings.required_passes.max(if has_wait { TIMING_RUNS } else { 2 })
}

/// One test stood for its group in reproduction. If only others pass, one of those must be seen to fail too.
fn require_witnesses(context: &Context, board: &mut Board) -> Result<()> {
    let unwitnessed = board.standing().into_iter().filter_map(|id| {
        let passing: Vec<CaseId> =
            board.cases_of(id).into_iter().filter(|case| board.cases[*case].state.is_passed()).collect();
        let has_witness = passing.iter().any(|case| board.cases[*case].has_failed_here);
        if has_witness {
            return None;
        }
        Some((id, *passing.first()?))
    });
    let unwitnessed: Vec<(FixId, CaseId)> = unwitnessed.collect();
    let tests: Vec<Test> = unwitnessed.iter().map(|(_, case)| board.cases[*case].test.clone()).collect();
    let run = context.run_untouched(&tests)?.run;
    for (id, case) in unwitnessed {
        board.cases[case].has_failed_here = has_status(&run, &board.cases[case].test, Status::Failed);
        if !board.cases[case].has_failed_here {
            let detail =
                format!("{} also passes without the edit, so it does not prove it.", board.cases[case].test.id);
            board.discredit(id, &Reason::NotReproduced.because(detail));
        }
    }
    Ok(())
}

fn has_status(run: &TestRun, test: &Test, status: Status) -> bool {
    run.result_of(&test.id).is_some_and(|result| result.status == status)
}
