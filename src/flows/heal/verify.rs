//! Runs the pending tests with every edit in place, and reads what each result says of its fix.

use super::aim::aim;
use super::board::Board;
use super::context::Context;
use super::examine::Failure;
use super::examine::examine;
use super::identity::{identity_fault, shows_old_miss, uses_of};
use super::outcome::{Reason, Refusal};
use super::related::hidden_bug;
use super::reproduce::{plan_for, plan_from, takes_company};
use super::scout::{Found, Scout};
use super::scouted::{follow, share_of, was_hasty};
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
    let (scout, edits) = (Scout::new(context, board, pending), board.file_edits(&edited));
    let run = || context.run(&tests, &edits, Purpose::Evidence, Some(&|miss| scout.answer(miss)));
    let (rerun, mut found) = (context.job.timings.step("verify", &detail, run), scout.found());
    let rerun = match rerun {
        Ok(rerun) => rerun,
        Err(error) => return blame_build_failure(board, pending, error),
    };
    let results: Vec<_> = tests.iter().map(|test| rerun.run.result_of(&test.id)).collect();
    let share = |(case, result): (&CaseId, &Option<_>)| result.map(|it| share_of(&mut found, *case, it));
    let shares: Vec<Vec<Found>> = pending.iter().zip(&results).map(share).map(Option::unwrap_or_default).collect();
    // A class's set-up is recorded with its first test, and the others lean on the help that it got.
    let helped = tests.iter().zip(&shares).filter(|(test, share)| share.iter().any(|it| it.may_be_in_set_up(test)));
    let helped: Vec<&Option<String>> = helped.map(|(test, _)| &test.file).collect();
    let mut faults = Vec::new();
    for (((case, test), result), share) in pending.iter().zip(&tests).zip(results).zip(shares) {
        board.forget_waiting(*case);
        match result {
            Some(_) if share.is_empty() && helped.contains(&&test.file) => {}
            Some(result) => faults.extend(read_result(context, board, *case, result, share).err()),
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
    scouted: Vec<Found>,
) -> Result<(), (FixId, Refusal)> {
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
    let is_used = |id: &FixId| {
        board.fixes[*id].repair.is_some() || recording.as_ref().is_none_or(|it| !uses_of(board, *id, it).is_empty())
    };
    let used: Vec<FixId> = board.cases[case].path.iter().copied().filter(is_used).collect();
    let shows_break = |id: &FixId| recording.as_ref().is_some_and(|it| shows_old_miss(board, *id, it));
    board.cases[case].has_failed_here |= used.iter().any(shows_break);
    if !scouted.is_empty() {
        for id in &used {
            board.fixes[*id].proposal.iter_mut().for_each(|it| it.got_further = true);
        }
        if !was_hasty(context, &scouted, recording.as_ref()) {
            follow(context, board, vec![case], scouted, result, recording.as_ref());
        }
        return Ok(());
    }
    drop_unreached(board, case, &used, &Failure::new(result, recording.as_ref(), None));
    let Some(id) = board.cases[case].path.last().copied() else {
        board.cases[case].has_failed_here = result.status == Status::Failed;
        board.enqueue(vec![case], plan_from(context, board, case, Some(result)));
        return Ok(());
    };
    let has_run = used.contains(&id);
    // No reproduction has shown that the test can run alone.
    if !has_run && board.cases[case].is_recorded && takes_company(context, &board.cases[case], Some(result)) {
        return Ok(());
    }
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

/// The fixes for breaks that only a scout has shown, and that this run did not get to, have no support from this test.
fn drop_unreached(board: &mut Board, case: CaseId, used: &[FixId], failure: &Failure) {
    let is_reached = |id: &FixId| {
        let fix = &board.fixes[*id];
        used.contains(id)
            || failure.locator.as_ref().is_some_and(|locator| fix.is_used_by(locator))
            || !fix.plans.iter().any(|plan| plan.is_scouted && plan.miss.case == case)
    };
    let reached: Vec<FixId> = board.cases[case].path.iter().copied().filter(is_reached).collect();
    if !reached.is_empty() {
        board.cases[case].path = reached;
    }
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
    let old = failure.locator.as_ref().filter(|_| is_at_new_locator && !board.cases[case].has_failed_here);
    let old_hits = old.zip(failure.page()).and_then(|(new, page)| page.find(&board.fixes[id].undo(new).links));
    if old_hits.is_some_and(|hits| matches!(hits[..], [hit] if !hit.is_hidden())) && failure.broken_locator().is_some()
    {
        let told = "The old locator finds its element here, so the test is flaky or the application has changed since the build.";
        return board.stop(case, Reason::NotReproduced.because(told), true);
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
    if has_run && failure.earlier(context, board).is_some() {
        return board.enqueue(vec![case], plan_for(context, board, case, &failure));
    }
    let Some(locator) = failure.broken_locator() else {
        let is_at_locator = !has_run || failure.locator.as_ref().is_some_and(|locator| fix.is_used_by(locator));
        return board.stop(case, still_fails(Reason::FailsLater), is_at_locator);
    };
    let end_of_fix = fix.substitutions_in(locator).iter().find_map(|(_, new)| Some(locator.position(new)? + new.len()));
    let broken = failure.page().and_then(|page| page.broken_link(&locator.links));
    let is_unchanged = fix.plans.iter().any(|plan| plan.miss.locator == *locator);
    match end_of_fix {
        Some(end) if broken.is_none_or(|broken| broken < end) => {
            // The next try has to hold on this page too.
            let miss = examine(context, board, case, &failure, &fix.undo(locator));
            let plan = miss
                .and_then(|miss| aim(context, board, &miss, &failure.with_stack(), None))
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
