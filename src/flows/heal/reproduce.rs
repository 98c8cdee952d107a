//! Sees each failure happen here, on untouched code, before anything is edited.

use super::admit::TRIED_A_PLACE;
use super::adviser::Adviser;
use super::aim::aim;
use super::board::Board;
use super::context::Context;
use super::copies::beside;
use super::examine::{Failure, examine};
use super::outcome::{Reason, Refusal};
use super::repair::TIMING_RUNS;
use super::repair::plan_repair;
use super::scout::Scout;
use super::scouted::{follow, share_of, was_hasty};
use super::state::{Case, CaseId, Target};
use crate::base::text::count;
use crate::rules::diagnosis::FailureKind;
use crate::suite::report::{Status, TestResult};
use crate::suite::runner::{Purpose, Test};
use crate::web::recording::route;
use anyhow::Result;
use std::collections::HashSet;

/// Without those that may not be run, or that the cap leaves no room for.
pub fn admissible(context: &Context, board: &mut Board, mut groups: Vec<Vec<CaseId>>) -> Vec<Vec<CaseId>> {
    for members in groups.extract_if(.., |members| !context.may_rerun(&board.cases[members[0]])).collect::<Vec<_>>() {
        board.refuse(&members, &never_rerun());
    }
    let beyond = split_off_surplus(context, board, &mut groups);
    board.refuse(&beyond.concat(), &context.over_cap());
    groups
}

fn never_rerun() -> Refusal {
    Reason::NeverRerun.because("`never_rerun` names this test, so no fix for it can be verified.")
}

/// One test a locator, all in one run. If that test gives nothing to go on, one more of its group is tried.
/// A test whose timing is to be repaired is run until it fails.
pub fn reproduce(context: &Context, board: &mut Board, adviser: &Adviser, mut groups: Vec<Vec<CaseId>>) -> Result<()> {
    for number in 1.. {
        if groups.is_empty() {
            break;
        }
        let tests: Vec<Test> = groups.iter().map(|members| board.cases[members[0]].test.clone()).collect();
        let cases: Vec<CaseId> = groups.iter().map(|members| members[0]).collect();
        let scout = Scout::new(context, board, &cases);
        let rerun = context.job.timings.step(
            "reproduce",
            &format!("{} on untouched code", count(tests.len(), "test")),
            || context.run(&tests, &[], Purpose::Reproduction, Some(&|miss| scout.answer(miss))),
        )?;
        let mut found = scout.found();
        for (mut members, test) in std::mem::take(&mut groups).into_iter().zip(&tests) {
            let result = rerun.run.result_of(&test.id);
            let own = result.map(|result| share_of(&mut found, members[0], result)).unwrap_or_default();
            if let Some(result) = result.filter(|_| !own.is_empty()) {
                let recording = context.recording_of(result);
                if was_hasty(context, &own, recording.as_ref()) {
                    groups.push(members);
                } else {
                    follow(context, board, members, own, result, recording.as_ref());
                }
                continue;
            }
            board.cases[members[0]].has_failed_here = result.is_some_and(|result| result.status == Status::Failed);
            let is_timing = context.job.repairs.contains(&FailureKind::Timing)
                && FailureKind::named(&board.cases[members[0]].issue.diagnosis) == FailureKind::Timing;
            if is_timing
                && number < TIMING_RUNS
                && result.is_some_and(|it| matches!(it.status, Status::Passed | Status::Flaky))
            {
                groups.push(members);
                continue;
            }
            if number == 1 && takes_company(context, &board.cases[members[0]], result) {
                groups.push(members);
                continue;
            }
            let planned = plan_from(context, board, members[0], result);
            // That one test passes says nothing of the others.
            if result.is_some_and(|it| it.status == Status::Passed) {
                let others = members.split_off(1);
                let (allowed, barred): (Vec<_>, _) =
                    others.into_iter().partition(|it| context.may_rerun(&board.cases[*it]));
                board.refuse(&barred, &never_rerun());
                groups.extend(allowed.into_iter().map(|case| vec![case]));
            }
            let has_another = !is_hopeful(adviser, &planned)
                && number == 1
                && members.get(1).is_some_and(|case| context.may_rerun(&board.cases[*case]));
            let rest = members.split_off(if has_another { 1 } else { members.len() });
            board.enqueue(members, planned);
            groups.extend(has_another.then_some(rest));
        }
    }
    Ok(())
}

pub fn is_hopeful(adviser: &Adviser, planned: &Result<Target, Refusal>) -> bool {
    planned.as_ref().is_ok_and(|target| match target {
        Target::Locator(plan) => adviser.is_at_hand() || !plan.finding.approved.is_empty(),
        Target::Other(_) => true,
    })
}

/// The groups beyond those that can be tried. One that shares a link with an earlier group may be the same change.
fn split_off_surplus(context: &Context, board: &Board, groups: &mut Vec<Vec<CaseId>>) -> Vec<Vec<CaseId>> {
    let (mut known, mut room) = (HashSet::new(), context.job.cap.saturating_mul(TRIED_A_PLACE));
    let is_surplus = |members: &mut Vec<CaseId>| {
        let links = board.cases[members[0]].issue.locator().map(|it| it.links).unwrap_or_default();
        let is_new = !links.iter().any(|link| link.value().is_some() && known.contains(link));
        if is_new && room == 0 {
            return true;
        }
        room -= usize::from(is_new);
        known.extend(links);
        false
    };
    groups.extract_if(.., is_surplus).collect()
}

/// A test that stands on another page than in the build may lean on those before it. From here on, they run with it.
pub fn takes_company(context: &Context, case: &Case, result: Option<&TestResult>) -> bool {
    if context.predecessors.borrow().iter().any(|(test, _)| *test == case.test) {
        return false;
    }
    let in_build = context.job.taken.evidence.tests.get(&case.issue.test_name).and_then(|it| it.failing_page.as_ref());
    let (Some(in_build), Some(result)) = (in_build, result.filter(|it| it.status == Status::Failed)) else {
        return false;
    };
    let recording = context.recording_of(result);
    let failure = Failure::new(result, recording.as_ref(), None);
    let page = failure.page().or_else(|| Some(&*recording.as_ref()?.steps.last()?.sight()?.page));
    if page.is_none_or(|page| in_build.url.is_empty() || route(&page.url) == route(&in_build.url)) {
        return false;
    }
    let mut others = context.suite.tests();
    others.retain(|(_, file)| case.test.file.as_ref() == Some(file));
    // Java's runners choose the order themselves.
    let end = others.iter().position(|(id, _)| case.is(id) && !id.is_method()).unwrap_or(others.len());
    let others = others.into_iter().take(end).map(|(id, _)| beside(id, &case.test));
    let others: Vec<Test> =
        others.filter(|it| !case.is(&it.id) && context.job.settings.may_rerun(&it.id.to_string())).collect();
    let has_any = !others.is_empty();
    context.predecessors.borrow_mut().push((case.test.clone(), others));
    has_any
}

pub fn plan_from(
    context: &Context,
    board: &Board,
    case: CaseId,
    result: Option<&TestResult>,
) -> Result<Target, Refusal> {
    let result = result.ok_or_else(|| Reason::NotRun.because("No runner found a test of this name."))?;
    match result.status {
        Status::Failed => {
            let recording = context.recording_of(result);
            plan_for(context, board, case, &Failure::new(result, recording.as_ref(), board.cases[case].issue.locator()))
        }
        Status::Passed | Status::Flaky => Err(Reason::NotReproduced.because(
            "It passes here on untouched code, so it is flaky, or the tests or the application have changed since the build.",
        )),
        Status::Skipped | Status::ExpectedToFail => {
            Err(Reason::NotRun.because("The runner skipped it, or it is marked as a known failure."))
        }
    }
}

pub fn plan_for(context: &Context, board: &Board, case: CaseId, failure: &Failure) -> Result<Target, Refusal> {
    board.cases[case].screenshot.replace(context.screenshot_of(failure));
    if let Some(repair) = plan_repair(context, board, case, failure)? {
        return Ok(Target::Other(repair.into()));
    }
    let Some(earlier) = failure.earlier(context, board) else { return plan_locator(context, board, case, failure) };
    // A miss that the test got over may have no place to edit, and must not hide the one that stopped it.
    plan_locator(context, board, case, &earlier)
        .or_else(|refusal| plan_locator(context, board, case, failure).or(Err(refusal)))
}

fn plan_locator(context: &Context, board: &Board, case: CaseId, failure: &Failure) -> Result<Target, Refusal> {
    let locator = failure.broken_locator().ok_or_else(|| failure.not_a_locator())?;
    let plan = aim(context, board, &examine(context, board, case, failure, locator)?, &failure.with_stack(), None)?;
    let is_hidden = plan.finding.refusal.reason == Reason::ElementHidden;
    if is_hidden { Err(plan.finding.refusal) } else { Ok(Target::Locator(plan.into())) }
}
