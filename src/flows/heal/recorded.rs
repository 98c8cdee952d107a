//! A failure that the build has just recorded here is not run again only to fail. The verifying run stands in for that.

use super::adviser::Adviser;
use super::board::Board;
use super::context::Context;
use super::examine::Failure;
use super::reproduce::{is_hopeful, plan_for};
use super::state::{CaseId, State, Target};
use crate::base::secrets::MASK;
use crate::base::text::count;
use crate::rules::judge::Refusal;
use crate::web::recording::StepStatus;

/// Each test of a group is tried for itself.
const MOST_TRIED: usize = 5;

/// Gives the groups that have to be reproduced.
pub fn take_recorded(
    context: &Context,
    board: &mut Board,
    adviser: &Adviser,
    mut groups: Vec<Vec<CaseId>>,
) -> Vec<Vec<CaseId>> {
    let is_recorded = |members: &&Vec<CaseId>| context.tree.recorded(&board.cases[members[0]]).is_some();
    let recorded = groups.iter().filter(is_recorded).count();
    if recorded == 0 || !context.job.repairs.is_empty() {
        return groups;
    }
    context.job.timings.step("examine", &format!("{} as the build recorded them", count(recorded, "failure")), || {
        groups.retain_mut(|members| !take_group(context, board, adviser, members));
    });
    groups
}

/// Whether no test of it is left.
fn take_group(context: &Context, board: &mut Board, adviser: &Adviser, members: &mut Vec<CaseId>) -> bool {
    for is_last_chance in [false, true] {
        let Some(planned) = plan_from_record(context, board, members[0]) else { return false };
        let wants_trial = |case: &CaseId| {
            matches!(&planned, Ok(Target::Locator(plan)) if plan.offer_to_try().is_some())
                && context.runner.can_cut_network(&board.cases[*case].test)
                && context.may_rerun(&board.cases[*case])
        };
        if wants_trial(&members[0]) {
            // The scout makes the trial, in the run that verifies the others.
            let shares_run = members.len() <= MOST_TRIED && members.iter().all(wants_trial);
            members.iter().filter(|_| shares_run).for_each(|case| board.cases[*case].state = State::Pending);
            return shares_run;
        }
        let has_another = !is_last_chance
            && !is_hopeful(adviser, &planned)
            && members.get(1).is_some_and(|case| context.tree.recorded(&board.cases[*case]).is_some());
        let rest = members.split_off(if has_another { 1 } else { members.len() });
        for case in &*members {
            board.cases[*case].is_recorded = true;
        }
        board.enqueue(std::mem::replace(members, rest), planned);
        if members.is_empty() {
            break;
        }
    }
    true
}

/// `None` where a run would show more.
fn plan_from_record(context: &Context, board: &Board, case: CaseId) -> Option<Result<Target, Refusal>> {
    let result = context.tree.recorded(&board.cases[case])?;
    let recording = context.recording_of(&result)?;
    let failure = Failure::new(&result, Some(&recording), board.cases[case].issue.locator());
    if failure.locator.as_ref().is_some_and(|locator| locator.to_string().contains(MASK)) {
        return None;
    }
    let planned = plan_for(context, board, case, &failure);
    // A step that outlived its test has only the page from before its wait.
    let has_last_page = failure.step.is_some_and(|it| it.outcome != StepStatus::Unfinished && it.sight().is_some());
    let is_approved = matches!(&planned, Ok(Target::Locator(plan)) if !plan.finding.approved.is_empty());
    let has_page = matches!(&planned, Ok(Target::Locator(plan)) if plan.miss.page.is_some());
    (has_last_page || is_approved || (has_page && failure.step.is_none())).then_some(planned)
}
