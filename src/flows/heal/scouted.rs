//! After a scouting run: puts the breaks that each test was helped past on the board, and then what stopped it.

use super::board::Board;
use super::context::Context;
use super::examine::Failure;
use super::reproduce::plan_for;
use super::scout::Found;
use super::state::{CaseId, Target};
use crate::rules::judge::Sent;
use crate::suite::report::{Status, TestResult};
use crate::web::recording::Recording;

/// Each costs a page.
const STEPS_LOOKED_AHEAD: usize = 3;

/// Takes this test's share out of all that the scout found.
pub fn share_of(found: &mut Vec<Found>, case: CaseId, result: &TestResult) -> Vec<Found> {
    let attempt = result.trace.as_deref().and_then(std::path::Path::file_name);
    let is_its = |it: &mut Found| {
        if it.is_named { it.plan.miss.case == case } else { attempt.is_some_and(|name| *name == *it.attempt) }
    };
    let mut share: Vec<Found> = found.extract_if(.., is_its).collect();
    for it in &mut share {
        it.plan.miss.case = case;
    }
    share
}

/// Whether the old locator found its element a moment later. The next run then waits for it, as the suite itself would.
pub fn was_hasty(context: &Context, found: &[Found], recording: Option<&Recording>) -> bool {
    let came_later = |it: &&Found| {
        let (old, steps) = (&it.plan.miss.locator, recording.iter().flat_map(|it| &it.steps));
        let later =
            steps.skip_while(|step| step.locator != *old && step.locator != it.used).take(STEPS_LOOKED_AHEAD + 1);
        let mut pages = later.filter_map(|step| Some(&step.sight()?.page));
        let is_same_address = |url: &str| it.plan.miss.page.as_ref().is_some_and(|page| page.url == url);
        !it.plan.miss.is_ambiguous
            && pages.any(|page| is_same_address(&page.url) && page.find(&old.links).is_some_and(|it| !it.is_empty()))
    };
    let late: Vec<_> = found.iter().filter(came_later).map(|it| it.plan.miss.locator.clone()).collect();
    context.unscouted.borrow_mut().extend(late.iter().cloned());
    !late.is_empty()
}

/// `group` are the tests that fail on the same first locator, beginning with the one that ran.
pub fn follow(
    context: &Context,
    board: &mut Board,
    mut group: Vec<CaseId>,
    found: Vec<Found>,
    result: &TestResult,
    recording: Option<&Recording>,
) {
    let (case, failure) = (group[0], Failure::new(result, recording, None));
    let is_at_known =
        |found: &Found| failure.locator.iter().any(|it| *it == found.used || *it == found.plan.miss.locator);
    let is_stopped_by_another =
        result.status == Status::Failed && !found.iter().any(|it| it.tried.is_some() || is_at_known(it));
    for Found { mut plan, used, tried, .. } in found {
        if let Some(element) = tried {
            let step =
                recording.and_then(|it| it.steps.iter().rfind(|it| it.locator == used && !it.action.only_looks()));
            let writes = recording.zip(step).map(|(recording, step)| recording.writes_after(step)).unwrap_or_default();
            plan.sent = Some(Sent { element, writes: writes.iter().map(|write| context.redacted(write)).collect() });
            plan.search(None);
        }
        board.enqueue_scouted(std::mem::replace(&mut group, vec![case]), Target::Locator(plan.into()));
    }
    // Any other failure is for a run with the edits to tell.
    if is_stopped_by_another && failure.broken_locator().is_some() {
        match plan_for(context, board, case, &failure) {
            Ok(target) => board.enqueue_scouted(vec![case], target),
            Err(refusal) => board.cases[case].dead_end = Some(refusal),
        }
    }
}
