//! Decides which of the waiting failures get a fix, within the cap.

use super::board::Board;
use super::context::Context;
use super::outcome::Reason;
use super::state::{Fix, State, Target, Waiting};

/// Opens fixes up to the cap. Tests that are part-way through go first; then it goes by kind, and by how many are blocked.
pub fn admit(context: &Context, board: &mut Board) {
    let mut waiting = std::mem::take(&mut board.waiting);
    waiting.sort_by_key(|it| {
        (board.cases[it.cases[0]].path.is_empty(), it.target.kind(), std::cmp::Reverse(it.cases.len()))
    });
    for Waiting { target, cases } in waiting {
        let is_proposed =
            || matches!(&target, Target::Locator(plan) if context.proposed_at(&plan.definition).is_some());
        let id = match (0..board.fixes.len()).find(|id| board.is_taken(*id, &target)) {
            Some(id) if board.cases[cases[0]].path.contains(&id) => {
                board.refuse(
                    &cases,
                    &Reason::FailsLater.because(format!("With the edit, the test fails:\n{}", target.error())),
                );
                continue;
            }
            Some(id) => id,
            None if has_room(context, board) || is_proposed() => {
                board.fixes.push(Fix::default());
                board.fixes.len() - 1
            }
            None => {
                board.waiting.push(Waiting { target, cases });
                continue;
            }
        };
        board.fixes[id].join(target);
        let sampled =
            board.cases_of(id).iter().filter(|case| !matches!(board.cases[**case].state, State::Spared)).count();
        for (index, case) in cases.into_iter().enumerate() {
            let is_sampled = index == 0
                || (sampled + index < context.job.settings.max_tests_per_fix && context.may_rerun(&board.cases[case]));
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

fn has_room(context: &Context, board: &Board) -> bool {
    let is_new = |fix: &&Fix| {
        fix.ended.is_none() && fix.plans.first().is_none_or(|it| context.proposed_at(&it.definition).is_none())
    };
    board.fixes.iter().filter(is_new).count() + context.job.precedents.places_taken < context.job.settings.max_fixes
}

/// With nothing to run and the cap full, gives up one waiting locator, which may free the fixes that led to it.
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
