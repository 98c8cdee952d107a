//! The tests that were not being healed and that the edits bear on, and what the confirming run says of them.

use super::board::Board;
use super::context::Context;
use super::copies::beside;
use super::examine::Failure;
use super::identity::identity_fault;
use super::outcome::{Reason, Refusal};
use super::repair::tests_touched_by;
use super::state::{Fix, FixId};
use crate::base::test_id::TestId;
use crate::rules::lookups::found_nothing;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::Test;
use crate::web::recording::{Recording, Step};
use anyhow::Result;

pub struct Related {
    pub test: Test,
    /// Those whose locators it reaches.
    pub fixes: Vec<FixId>,
    /// It did not pass in the build either, so a failure now says nothing against a fix.
    pub was_failing: bool,
    /// In the confirming run; skipped if that did not hold it.
    pub status: Status,
    /// Why it fails, where the build could not show that.
    pub news: Option<Refusal>,
}

pub fn find_related(context: &Context, board: &Board) -> Vec<Related> {
    let handoff = &context.job.taken.handoff;
    let unreached: Vec<TestId> = handoff.not_run.iter().map(|name| TestId::parse(name)).collect();
    let lasting = handoff.other_failures.iter().flatten().filter(|issue| !issue.verdict().is_passing_trouble());
    let failing: Vec<TestId> = lasting.map(crate::adapters::queue::Issue::test).chain(unreached.clone()).collect();
    let was_failing = |test: &Test| failing.iter().any(|other| test.id.names(other));
    let is_due = |test: &Test| {
        let mut accounted_for =
            board.cases.iter().filter(|case| case.has_failed_here || case.is_recorded || !case.path.is_empty());
        !accounted_for.any(|case| case.is(&test.id)) && context.job.settings.may_rerun(&test.id.to_string())
    };
    let mut related: Vec<Related> = Vec::new();
    let mut add = |test: Test, id: Option<FixId>| {
        if let Some(known) = related.iter_mut().find(|it| it.test.id.names(&test.id)) {
            known.fixes.extend(id.filter(|id| !known.fixes.contains(id)));
        } else {
            let (was_failing, fixes) = (was_failing(&test), id.into_iter().collect());
            related.push(Related { test, fixes, was_failing, status: Status::Skipped, news: None });
        }
    };
    let most = context.job.settings.max_related_tests;
    for id in board.standing() {
        let fix = &board.fixes[id];
        let (reaching, witness) = match (&fix.repair, fix.plans.first()) {
            (Some(repair), _) => (tests_touched_by(context, board, id), repair.stops[0].0),
            (_, Some(plan)) => (context.suite.tests_reaching(&plan.definition.site), plan.miss.case),
            _ => continue,
        };
        let reaching = reaching.into_iter().flat_map(|test| context.baselines.rows_of(test));
        let reaching = reaching.map(|test| beside(test, &board.cases[witness].test));
        let mut tests: Vec<Test> = reaching.filter(is_due).collect();
        tests.sort_by_key(was_failing);
        let of_copies = fix.copies().flat_map(|copy| copy.tests.iter().filter(|it| is_due(it)).take(most.max(1)));
        tests.into_iter().take(most).chain(of_copies.cloned()).for_each(|test| add(test, Some(id)));
    }
    let unreached = unreached.into_iter().map(|id| context.test_named(id));
    unreached.filter(is_due).take(context.affordable_tests()).for_each(|test| add(test, None));
    related
}

/// A related test that fails counts against a fix only if it passes without the edits.
pub fn read_related(context: &Context, board: &mut Board, others: &mut [Related], run: &TestRun) -> Result<()> {
    let (mut suspects, mut blamed) = (Vec::new(), Vec::new());
    for (index, related) in others.iter_mut().enumerate() {
        let Some(result) = run.result_of(&related.test.id) else { continue };
        related.status = result.status;
        let recording = context.recording_of(result);
        for id in related.fixes.iter().copied() {
            let fault = recording.as_ref().and_then(|it| identity_fault(context, board, id, &result.id, it));
            let told = |fault| Reason::WrongElement.because(format!("In the related test {}, {fault}.", result.id));
            blamed.extend(fault.map(|fault| (id, index, told(fault))));
        }
        related.news = None;
        if result.status == Status::Failed && !related.was_failing {
            suspects.push((index, result, recording));
        } else if result.status == Status::Failed && !context.has_failed(&result.id) {
            let told = format!("The build never reached this test, and it fails:\n{}", excerpt(result));
            related.news = Some(Reason::FailsLater.because(told));
        }
    }
    let tests: Vec<Test> = suspects.iter().map(|(index, ..)| others[*index].test.clone()).collect();
    let untouched = context.run_untouched(&tests)?;
    for (index, result, recording) in suspects {
        let related = &mut others[index];
        let before = untouched.run.result_of(&related.test.id).filter(|it| it.status == Status::Passed);
        related.was_failing = before.is_none();
        let Some(before) = before else { continue };
        let (failure, before) = (Failure::new(result, recording.as_ref(), None), context.recording_of(before));
        let is_revealed_by =
            |id: &FixId| before.as_ref().is_some_and(|before| reveals(&board.fixes[*id], before, &failure));
        if related.fixes.iter().any(is_revealed_by) {
            related.news = Some(hidden_bug(result));
            continue;
        }
        let ran =
            |id: &FixId| recording.iter().flat_map(|it| &it.steps).any(|it| board.fixes[*id].is_used_by(&it.locator));
        let used: Vec<FixId> = related.fixes.iter().copied().filter(ran).collect();
        let refusal =
            Reason::BreaksOtherTest.because(format!("{} passes without the edit and fails with it.", related.test.id));
        let fixes = if used.is_empty() { &related.fixes } else { &used };
        blamed.extend(fixes.iter().map(|id| (*id, index, refusal.clone())));
    }
    for (id, index, refusal) in blamed {
        if board.fixes[id].drop_copies(|copy| copy.tests.contains(&others[index].test)) {
            others[index].fixes.retain(|other| *other != id);
        } else {
            board.discredit(id, &refusal);
        }
    }
    Ok(())
}

fn excerpt(result: &TestResult) -> String {
    crate::base::text::excerpt(&result.error)
}

pub fn hidden_bug(result: &TestResult) -> Refusal {
    Reason::HiddenBug.because(format!(
        "Its check that an element is absent could not fail with the old locator. With the new one it finds the element, so check the application.\n{}",
        excerpt(result)
    ))
}

/// Whether the test passed only because the old locator found nothing, and now fails on finding the element.
fn reveals(fix: &Fix, before: &Recording, failure: &Failure) -> bool {
    let is_old =
        |step: &&Step| fix.substitutions_in(&step.locator).iter().any(|(old, _)| step.locator.position(old).is_some());
    let steps = failure.recording.iter().flat_map(|it| &it.steps);
    let uses: Vec<&Step> = steps.filter(|step| fix.is_used_by(&step.locator)).collect();
    before.steps.iter().filter(is_old).all(found_nothing)
        && uses.iter().all(|step| step.action.only_looks() || !step.action.is_known())
        && uses.iter().any(|step| !step.hits().is_empty())
        && failure.step.is_none_or(|step| fix.is_used_by(&step.locator))
}
