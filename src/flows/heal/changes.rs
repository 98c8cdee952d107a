//! One change of the application may break many definitions. The cap counts changes, and goes to those that help most.

use super::board::Board;
use super::context::Context;
use super::state::{Asked, Candidate, Fix, FixId, State};
use crate::rules::change::Change;
use std::collections::BTreeSet;

fn change_of(fix: &Fix) -> Option<Change> {
    let (plan, approval) = (fix.plans.first()?, fix.proposal.as_ref()?.approval.as_ref()?);
    Some(Change::between(&plan.miss.locator.links[approval.replaced()], approval.links()))
}

/// The fixes that have an edit, those of one change together.
pub fn by_change(board: &Board) -> Vec<Vec<FixId>> {
    let mut groups: Vec<(Option<Change>, Vec<FixId>)> = Vec::new();
    for id in board.standing() {
        let change = change_of(&board.fixes[id]);
        match groups.iter_mut().find(|(known, _)| change.is_some() && *known == change) {
            Some((_, members)) => members.push(id),
            None => groups.push((change, vec![id])),
        }
    }
    groups.into_iter().map(|(_, members)| members).collect()
}

/// The changes that take a place under the cap.
fn counted(context: &Context, board: &Board) -> Vec<Vec<FixId>> {
    let is_free = |id: &FixId| board.fixes[*id].plans.first().is_some_and(|it| context.is_settled(&it.definition));
    by_change(board).into_iter().filter(|members| !members.iter().any(is_free)).collect()
}

pub fn places_left(context: &Context, board: &Board) -> usize {
    context.places().saturating_sub(counted(context, board).len())
}

/// Keeps the changes that turn most tests green. The others have passed their tests, and are offered as ready.
pub fn keep_within_cap(context: &Context, board: &mut Board) {
    let changes = counted(context, board);
    if changes.len() <= context.places() {
        return;
    }
    let helped = board.cases.iter().filter(|case| matches!(case.state, State::Passed | State::Spared));
    let needs: Vec<BTreeSet<usize>> = helped
        .map(|case| (0..changes.len()).filter(|at| changes[*at].iter().any(|id| case.path.contains(id))).collect())
        .collect();
    let kept = most_helpful(&needs, context.places());
    let over_cap = context.over_cap();
    for id in (0..changes.len()).filter(|at| !kept.contains(at)).flat_map(|at| changes[at].iter().copied()) {
        let mut cases = board.cases_of(id);
        cases.retain(|case| !matches!(board.cases[*case].state, State::Stopped(_)));
        board.refuse(&cases, &over_cap);
        let fix = &mut board.fixes[id];
        if let Some(proposal) = fix.proposal.take().filter(|_| fix.repair.is_none()) {
            let doubt = format!("It is ready: its tests passed with this edit. {}", over_cap.detail);
            let candidates = vec![Candidate { code: proposal.code(), element: proposal.element }];
            fix.asked = Some(Asked { doubt, candidates });
        }
        board.end(id, over_cap.clone());
    }
}

/// Each test needs a set of changes. From each such set, it adds whichever gives most tests for each place.
fn most_helpful(needs: &[BTreeSet<usize>], places: usize) -> BTreeSet<usize> {
    let mut options: Vec<&BTreeSet<usize>> = needs.iter().filter(|it| it.len() <= places).collect();
    options.sort();
    options.dedup();
    let green = |kept: &BTreeSet<usize>| needs.iter().filter(|it| it.is_subset(kept)).count();
    let filled = |start: &BTreeSet<usize>| {
        let next = |kept: &BTreeSet<usize>| {
            let wider =
                options.iter().map(|more| kept | *more).filter(|it| (kept.len() + 1..=places).contains(&it.len()));
            let before = green(kept);
            let gains = wider.map(|it| (green(&it) - before, it.len() - kept.len(), it));
            gains.min_by(|a, b| (b.0 * a.1).cmp(&(a.0 * b.1))).map(|(.., it)| it)
        };
        std::iter::successors(Some(start.clone()), next).last().unwrap_or_default()
    };
    options.iter().map(|it| filled(it)).min_by_key(|kept| std::cmp::Reverse(green(kept))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_change_that_helps_only_with_another_is_chosen_with_it() {
        let needs = [&[0][..], &[0], &[1], &[2, 3], &[2, 3], &[2, 3], &[2, 3], &[0, 1, 4]];
        let needs = needs.map(|it| it.iter().copied().collect());
        assert_eq!(super::most_helpful(&needs, 2), [2, 3].into());
        assert_eq!(super::most_helpful(&needs, 3), [0, 2, 3].into());
    }
}
