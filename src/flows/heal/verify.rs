//! Runs the pending tests with every edit in place, and reads what each result says of its fix.

use super::aim::aim;
use super::board::Board;
use super::context::Context;
use super::examine::Failure;
use super::examine::examine;
use super::identity::{identity_fault, uses_of};
use super::outcome::{Reason, Refusal};
use super::related::hidden_bug;
use super::reproduce::plan_for;
use super::state::{Case, CaseId, FixId, Setback, State};
use crate::base::text::count;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Purpose, Test};
use crate::suite::source::{Query, Site};
use crate::web::recording::Recording;
use anyhow::Result;

pub fn verify(context: &Context, board: &mut Board, pending: &[CaseId]) -> Result<()> {
    let tests: Vec<Test> = pending.iter().map(|case| board.cases[*case].test.clone()).collect();
    let edited: Vec<FixId> = (0..board.fixes.len()).filter(|id| board.fixes[*id].proposal.is_some()).collect();
    let detail = format!("{} with {}", count(tests.len(), "test"), count(edited.len(), "edit"));
    let rerun = match context
        .job
        .timings
        .step("verify", &detail, || context.run(&tests, &board.file_edits(&edited), Purpose::Evidence, &[]))
    {
        Ok(rerun) => rerun,
        Err(error) => return blame_build_failure(board, pending, error),
    };
    let mut faults = Vec::new();
    for (case, test) in pending.iter().zip(&tests) {
        match rerun.run.result_of(&test.id) {
            Some(result) => faults.extend(read_result(context, board, *case, result).err()),
            None => board.stop(*case, Reason::NotRun.because("With the edit, the test did not run."), true),
        }
    }
    credit_shared_set_up(board, pending, &rerun.run);
    // Last, so that no later pass revives a fix that one trace has shown to be wrong.
    for (id, refusal) in faults {
        board.discredit(id, &refusal);
    }
    Ok(())
}

/// A class's set-up runs once, and is recorded with its first test. That test's use stands for the others.
fn credit_shared_set_up(board: &mut Board, pending: &[CaseId], run: &TestRun) {
    for case in pending.iter().copied() {
        let Case { test, path, state, .. } = &board.cases[case];
        let has_passed = run.result_of(&test.id).is_some_and(|result| result.status == Status::Passed);
        let is_witness = |other: &Case| {
            other.state.is_passed() && other.test.file.is_some() && other.test.file == test.file && other.path == *path
        };
        if has_passed
            && matches!(state, State::Stopped(_))
            && pending.iter().any(|other| is_witness(&board.cases[*other]))
        {
            board.cases[case].state = State::Passed;
        }
    }
}

/// The untouched code was built, so a compiler error in an edited file is the edit's. Anything else spends no try.
fn blame_build_failure(board: &mut Board, pending: &[CaseId], error: anyhow::Error) -> Result<()> {
    let output = format!("{error:#}");
    let mut is_blamed = false;
    for case in pending {
        let Some(id) = board.cases[*case].path.last() else { continue };
        let is_edited = |line: &&str| {
            board.fixes[*id].edits().any(|(file, _)| line.contains(file.path.rsplit('/').next().unwrap_or_default()))
        };
        let complaint =
            output.lines().filter(is_edited).find(|line| crate::suite::source::language::is_compile_error(line));
        if let Some(complaint) = complaint {
            board.stop(*case, Reason::TriesFailed.because(format!("It does not compile: {complaint}")), true);
            is_blamed = true;
        }
    }
    if is_blamed { Ok(()) } else { Err(error) }
}

/// The error names a fix that the trace shows to be wrong.
fn read_result(
    context: &Context,
    board: &mut Board,
    case: CaseId,
    result: &TestResult,
) -> Result<(), (FixId, Refusal)> {
    let Some(id) = board.cases[case].path.last().copied() else { return Ok(()) };
    let recording = context.recording_of(result).filter(|recording| !recording.steps.is_empty());
    // Another test's fix may have carried this one past a second locator.
    let has_used = |other: &FixId| match &recording {
        Some(recording) => !uses_of(board, *other, recording).is_empty() && reaches(context, board, case, *other),
        None => {
            result.status == Status::Passed
                && context
                    .suite
                    .tests_reaching(&board.fixes[*other].definition().site)
                    .iter()
                    .any(|test| test.names(&result.id))
        }
    };
    let others: Vec<FixId> = board
        .standing()
        .into_iter()
        .filter(|other| !board.cases[case].path.contains(other) && board.fixes[*other].repair.is_none())
        .filter(has_used)
        .collect();
    board.cases[case].path.splice(0..0, others);
    for used in board.cases[case].path.iter().copied() {
        if let Some(fault) =
            recording.as_ref().and_then(|recording| identity_fault(context, board, used, &result.id, recording))
        {
            return Err((
                used,
                Reason::WrongElement.because(format!("In the re-run of {}, {fault}.", result.id.short_name())),
            ));
        }
    }
    let has_run =
        board.fixes[id].repair.is_some() || recording.as_ref().is_none_or(|it| !uses_of(board, id, it).is_empty());
    match result.status {
        Status::Passed if has_run => {
            drop_unused_twins(board, id, recording.as_ref());
            board.cases[case].state = State::Passed;
        }
        Status::Passed => board.stop(
            case,
            Reason::TriesFailed.because("The test passed without using the new locator, which proves nothing."),
            true,
        ),
        Status::Failed => read_failure(context, board, case, id, result, recording.as_ref(), has_run),
        Status::Flaky => {
            board.stop(case, Reason::Unstable.because("With the edit, the test passed only on a retry."), true);
        }
        Status::Skipped | Status::ExpectedToFail => {
            board.stop(case, Reason::NotRun.because("With the edit, the test was skipped."), true);
        }
    }
    let got_further = !matches!(board.cases[case].state, State::Stopped(Setback { is_at_locator: true, .. }));
    if let Some(proposal) = &mut board.fixes[id].proposal {
        proposal.got_further |= got_further;
    }
    Ok(())
}

/// A twin in a branch that the test did not take has been verified by nothing.
fn drop_unused_twins(board: &mut Board, id: FixId, recording: Option<&Recording>) {
    let fix = &mut board.fixes[id];
    let uses = recording.map(|it| it.steps.iter().filter(|step| fix.is_used_by(&step.locator)).count());
    if uses.is_some_and(|uses| uses <= fix.copies().filter(|copy| copy.needs_use).count()) {
        fix.drop_copies(|copy| copy.needs_use);
    }
}

/// A recording shows a locator's value, which twins in other tests have too.
fn reaches(context: &Context, board: &Board, case: CaseId, id: FixId) -> bool {
    let (test, plan) = (&board.cases[case].test, &board.fixes[id].plans[0]);
    let query = Query { test: &test.id, test_file: test.file.as_deref(), error: "", locator: &plan.miss.locator };
    let edited = &plan.definition.site;
    let is_edited = |it: &Site| it.is_at(edited) || it.call.as_ref().is_some_and(|call| call.is_at(edited));
    context.suite.locate(&query).sites.iter().any(|it| it.reached && is_edited(it))
}

fn read_failure(
    context: &Context,
    board: &mut Board,
    case: CaseId,
    id: FixId,
    result: &TestResult,
    recording: Option<&Recording>,
    has_run: bool,
) {
    let failure = Failure::new(result, recording, None);
    let is_at_new_locator = failure.locator.as_ref().is_some_and(|locator| board.fixes[id].is_used_by(locator));
    if is_at_new_locator && failure.step.is_some_and(|step| step.expects_absence) {
        return board.stop(case, hidden_bug(result), false);
    }
    // A twin may have meant another element. The test stays pending, and no try is spent.
    if is_at_new_locator && board.fixes[id].drop_copies(|_| true) {
        return;
    }
    let fix = &board.fixes[id];
    let still_fails = |reason: Reason| reason.because(format!("With the edit, the test fails:\n{}", failure.excerpt()));
    let is_same_stop = fix.repair.as_ref().map(|repair| repair.stops.contains(&(case, failure.stop())));
    let is_past_locator = has_run && failure.locator.as_ref().is_none_or(|locator| !fix.is_used_by(locator));
    // What stops a test next may be of any kind.
    if is_same_stop.is_some() || (is_past_locator && !context.job.repairs.is_empty()) {
        let is_same_stop = is_same_stop == Some(true);
        return match plan_for(context, board, case, &failure) {
            Ok(next) if !is_same_stop || next.kind() != fix.kind() => board.enqueue(vec![case], Ok(next)),
            Err(refusal) if !is_same_stop => board.stop(case, refusal, false),
            _ => board.stop(case, still_fails(Reason::TriesFailed), true),
        };
    }
    if has_run && failure.earlier(context).is_some() {
        return board.enqueue(vec![case], plan_for(context, board, case, &failure));
    }
    let Some(locator) = failure.broken_locator() else {
        let is_at_locator = !has_run || failure.locator.as_ref().is_some_and(|locator| fix.is_used_by(locator));
        return board.stop(case, still_fails(Reason::FailsLater), is_at_locator);
    };
    let end_of_fix = fix.substitutions().iter().find_map(|(_, new)| Some(locator.position(new)? + new.len()));
    let broken = failure.page().and_then(|page| page.broken_link(&locator.links));
    let is_unchanged = fix.plans.iter().any(|plan| plan.miss.locator == *locator);
    match end_of_fix {
        Some(end) if broken.is_none_or(|broken| broken < end) => {
            // The next try has to hold on this page too.
            let miss = examine(context, board, case, &failure, &fix.undo(locator));
            let plan = miss
                .and_then(|miss| aim(context, board, &miss, &failure.with_stack()))
                .ok()
                .filter(|plan| plan.definition.range == fix.definition().range);
            board.fixes[id].plans.extend(plan);
            board.stop(case, still_fails(Reason::TriesFailed), true);
        }
        None if !has_run || (is_unchanged && recording.is_none()) => {
            board.stop(case, still_fails(Reason::TriesFailed), true);
        }
        _ => board.enqueue(vec![case], plan_for(context, board, case, &failure)),
    }
}
