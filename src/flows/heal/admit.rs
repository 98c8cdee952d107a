//! Decides which of the waiting failures get a fix, and which of their tests are run.

use super::aim::Plan;
use super::board::Board;
use super::context::Context;
use super::outcome::Reason;
use super::state::{Case, Fix, State, Target, Waiting};
use crate::web::locator::Link;
use std::collections::HashSet;

/// Which changes help most shows only once they are tried, and refusals take no place. So more are tried than kept.
pub const TRIED_A_PLACE: usize = 4;

/// Tests that are part-way through go first; then it goes by kind, and by how many are blocked.
pub fn admit(context: &Context, board: &mut Board) {
    let mut waiting = std::mem::take(&mut board.waiting);
    waiting.sort_by_key(|it| {
        (board.cases[it.cases[0]].path.is_empty(), it.target.kind(), std::cmp::Reverse(it.cases.len()))
    });
    let affordable = (context.affordable_tests() / waiting.len().max(1)).max(2);
    let most_tests = context.job.settings.max_tests_per_fix().unwrap_or(affordable);
    let known: Vec<usize> = board.cases.iter().map(|case| case.path.len()).collect();
    for Waiting { target, cases, is_scouted } in waiting {
        let Case { state, path, .. } = &board.cases[cases[0]];
        if is_scouted && matches!(state, State::Stopped(_)) {
            continue;
        }
        let needs_no_room = || {
            matches!(&target, Target::Locator(plan)
                if context.is_settled(&plan.definition) || broken_links(context, board).contains(&plan.old_link()))
        };
        let id = match (0..board.fixes.len()).find(|id| board.is_taken(*id, &target)) {
            // One place may break with several values.
            Some(id) if is_scouted && path[known[cases[0]]..].contains(&id) => {
                board.fixes[id].join(target);
                continue;
            }
            Some(id) if path.contains(&id) => {
                board.refuse(
                    &cases,
                    &Reason::FailsLater.because(format!("With the edit, the test fails:\n{}", target.error())),
                );
                continue;
            }
            Some(id) => id,
            None if has_room(context, board) || needs_no_room() => {
                board.fixes.push(Fix::default());
                board.fixes.len() - 1
            }
            None => {
                board.waiting.push(Waiting { target, cases, is_scouted });
                continue;
            }
        };
        board.fixes[id].join(target);
        let sampled =
            board.cases_of(id).iter().filter(|case| !matches!(board.cases[**case].state, State::Spared)).count();
        for (index, case) in cases.into_iter().enumerate() {
            let is_sampled = index == 0 || (sampled + index < most_tests && context.may_rerun(&board.cases[case]));
            board.cases[case].path.push(id);
            board.cases[case].state = board.fixes[id]
                .ended
                .clone()
                .map_or(if is_sampled { State::Pending } else { State::Spared }, State::refused);
        }
    }
}

pub fn can_admit(context: &Context, board: &Board) -> bool {
    has_room(context, board) && !board.waiting.is_empty()
}

/// Those of the fixes under way that take a place, each once.
fn broken_links<'b>(context: &Context, board: &'b Board) -> HashSet<&'b Link> {
    let plans = board.fixes.iter().filter(|fix| fix.ended.is_none()).filter_map(|fix| fix.plans.first());
    plans.filter(|plan| !context.is_settled(&plan.definition)).map(Plan::old_link).collect()
}

/// A repair costs many runs and may be a model's, so none is tried beyond the cap.
fn has_room(context: &Context, board: &Board) -> bool {
    let repairs = board.fixes.iter().filter(|fix| fix.ended.is_none() && fix.repair.is_some()).count();
    repairs * TRIED_A_PLACE + broken_links(context, board).len() < context.places().saturating_mul(TRIED_A_PLACE)
}

/// With nothing to run and no room, gives up one waiting locator, which may free the fixes that led to it.
pub fn make_room(context: &Context, board: &mut Board) -> bool {
    let is_unsettled = board.standing().iter().any(|id| !board.is_alive(*id));
    if is_unsettled || can_admit(context, board) {
        return true;
    }
    let last_follow_up = board.waiting.iter().rposition(|it| !board.cases[it.cases[0]].path.is_empty());
    let Some(index) = last_follow_up.or(board.waiting.len().checked_sub(1)) else { return false };
    let cases = board.waiting.remove(index).cases;
    board.refuse(&cases, &context.over_cap());
    true
}
