//! The last word: exactly the edits that will be committed, with the other tests that reach them.

use super::adviser::Adviser;
use super::board::Board;
use super::context::Context;
use super::identity::identity_fault;
use super::outcome::Reason;
use super::repair::TIMING_RUNS;
use super::repair::tests_touched_by;
use super::rollback::Retry;
use super::rollback::roll_back;
use super::state::{CaseId, FixId, State};
use crate::adapters::queue::Issue;
use crate::base::test_id::TestId;
use crate::base::text::count;
use crate::rules::diagnosis::FailureKind;
use crate::suite::report::{Status, TestRun};
use crate::suite::runner::{Purpose, Test};
use anyhow::Result;

/// A test that was not being healed, and the fixes whose locators it reaches.
pub struct Related {
    pub test: Test,
    pub fixes: Vec<FixId>,
    /// It failed in the build too, so a failure now says nothing against a fix.
    pub was_failing: bool,
    /// In the confirming run; skipped if that did not hold it.
    pub status: Status,
}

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
        related.retain(|it| it.fixes.iter().any(|id| edited.contains(id)));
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
            .step("confirm", &detail, || context.run(&tests, &board.file_edits(&edited), Purpose::Confirmation, &[]))?;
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
        passes = if board.standing() == edited { passes + 1 } else { 1 };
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
    let run = run_untouched(
        context,
        &unwitnessed.iter().map(|(_, case)| board.cases[*case].test.clone()).collect::<Vec<_>>(),
    )?;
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

fn run_untouched(context: &Context, tests: &[Test]) -> Result<TestRun> {
    if tests.is_empty() {
        return Ok(TestRun::default());
    }
    let detail = format!("{} on untouched code", count(tests.len(), "test"));
    Ok(context.job.timings.step("reproduce", &detail, || context.run(tests, &[], Purpose::Evidence, &[]))?.run)
}

fn find_related(context: &Context, board: &Board) -> Vec<Related> {
    let failing: Vec<TestId> = context
        .job
        .taken
        .handoff
        .other_failures
        .iter()
        .flatten()
        .filter(|issue| !issue.verdict().is_passing_trouble())
        .map(Issue::test)
        .collect();
    let accounted_for: Vec<&TestId> = board
        .cases
        .iter()
        .filter(|case| case.has_failed_here || !case.path.is_empty())
        .map(|case| &case.test.id)
        .collect();
    let mut related: Vec<Related> = Vec::new();
    for id in board.standing() {
        let (reaching, witness) = match (&board.fixes[id].repair, board.fixes[id].plans.first()) {
            (Some(repair), _) => (tests_touched_by(context, board, id), repair.stops[0].0),
            (_, Some(plan)) => (context.suite.tests_reaching(&plan.definition.site), plan.miss.case),
            _ => continue,
        };
        let reaching = reaching.into_iter().map(|test| beside(test, &board.cases[witness].test));
        let is_queued = |test: &Test| accounted_for.iter().any(|id| test.id.names(id) || id.names(&test.id));
        let mut tests: Vec<Test> =
            reaching.filter(|test| !is_queued(test) && context.job.settings.may_rerun(&test.id.to_string())).collect();
        let was_failing = |test: &Test| failing.iter().any(|other| test.id.names(other));
        tests.sort_by_key(was_failing);
        for test in tests.into_iter().take(context.job.settings.max_related_tests) {
            match related.iter_mut().find(|known| known.test == test) {
                Some(known) => known.fixes.push(id),
                None => related.push(Related {
                    was_failing: was_failing(&test),
                    test,
                    fixes: vec![id],
                    status: Status::Skipped,
                }),
            }
        }
    }
    related
}

/// A related test that fails counts against a fix only if it passes without the edits.
fn read_related(context: &Context, board: &mut Board, others: &mut [Related], run: &TestRun) -> Result<()> {
    let (mut suspects, mut blamed) = (Vec::new(), Vec::new());
    for (index, related) in others.iter_mut().enumerate() {
        let Some(result) = run.result_of(&related.test.id) else { continue };
        related.status = result.status;
        let recording = context.recording_of(result);
        for id in related.fixes.iter().copied() {
            let fault =
                recording.as_ref().and_then(|recording| identity_fault(context, board, id, &result.id, recording));
            blamed.extend(fault.map(|fault| {
                (id, Reason::WrongElement.because(format!("In the related test {}, {fault}.", result.id)))
            }));
        }
        if result.status == Status::Failed && !related.was_failing {
            let ran = |id: &FixId| {
                recording.iter().flat_map(|it| &it.steps).any(|step| board.fixes[*id].is_used_by(&step.locator))
            };
            let used: Vec<FixId> = related.fixes.iter().copied().filter(ran).collect();
            suspects.push((index, if used.is_empty() { related.fixes.clone() } else { used }));
        }
    }
    let untouched =
        run_untouched(context, &suspects.iter().map(|(index, _)| others[*index].test.clone()).collect::<Vec<_>>())?;
    for (index, fixes) in suspects {
        let related = &mut others[index];
        related.was_failing = !has_status(&untouched, &related.test, Status::Passed);
        let refusal =
            Reason::BreaksOtherTest.because(format!("{} passes without the edit and fails with it.", related.test.id));
        if !related.was_failing {
            blamed.extend(fixes.into_iter().map(|id| (id, refusal.clone())));
        }
    }
    for (id, refusal) in blamed {
        board.discredit(id, &refusal);
    }
    Ok(())
}

fn has_status(run: &TestRun, test: &Test, status: Status) -> bool {
    run.result_of(&test.id).is_some_and(|result| result.status == status)
}

/// A test from the source, to be run in the same project as `witness`.
fn beside(mut id: TestId, witness: &Test) -> Test {
    let mut file = witness.file.clone();
    if let TestId::Titled { project, file: own, .. } = &mut id {
        file = Some(own.clone());
        if let TestId::Titled { project: theirs, .. } = &witness.id {
            project.clone_from(theirs);
        }
    }
    Test { id, file }
}
