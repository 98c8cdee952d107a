//! Green is not proof: the verifying run's trace must show the new locator hitting the element that was meant.

use super::board::Board;
use super::context::Context;
use super::state::FixId;
use crate::base::test_id::TestId;
use crate::rules::judge::may_be_tracking;
use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, Page};
use crate::web::recording::{Recording, Step, StepStatus, is_moved, route};
use crate::web::relocate::matcher::{Matcher, Verdict};
use std::collections::BTreeSet;

/// The steps that used the fix's new locator and succeeded. A check of absence shows something only of a locator
/// that matched too much, and only if it met its element.
pub fn uses_of<'r>(board: &Board, id: FixId, recording: &'r Recording) -> Vec<&'r Step> {
    let fix = &board.fixes[id];
    let was_ambiguous = fix.plans.iter().any(|plan| plan.miss.is_ambiguous);
    let passed = recording.steps.iter().filter(|it| it.outcome == StepStatus::Passed && fix.is_used_by(&it.locator));
    passed.filter(|step| !step.expects_absence || (was_ambiguous && !step.hits().is_empty())).collect()
}

/// Whether the old locator was broken on a page on which the new one worked, so that the test could not have passed with it.
pub fn shows_old_miss(board: &Board, id: FixId, recording: &Recording) -> bool {
    let fix = &board.fixes[id];
    let was_ambiguous = fix.plans.iter().any(|plan| plan.miss.is_ambiguous);
    uses_of(board, id, recording).into_iter().any(|step| {
        let find = |locator: &Locator| step.sight().and_then(|sight| sight.page.find_likely(&locator.links));
        let is_shown = || find(&step.locator).is_some_and(|all| all.first().is_some_and(|it| !it.is_hidden()));
        let is_missed = |all: &[Node]| all.first().is_none_or(|it| it.is_hidden() && is_shown());
        find(&fix.undo(&step.locator)).is_some_and(|all| if was_ambiguous { all.len() > 1 } else { is_missed(&all) })
    })
}

/// What the trace holds against the fix, if anything.
pub fn identity_fault(
    context: &Context,
    board: &Board,
    id: FixId,
    test: &TestId,
    recording: &Recording,
) -> Option<String> {
    let mut uses = uses_of(board, id, recording);
    uses.retain(|step| !step.expects_absence);
    uses.first()?;
    // A person who accepts another element overrules the green run.
    let is_accepted = board.fixes[id].proposal.as_ref().is_some_and(|it| it.accepted_by.is_some());
    let green =
        if is_accepted { None } else { context.baselines.green_for(board, test, Some(recording)).map(|(run, _)| run) };
    uses.iter().enumerate().find_map(|(index, step)| {
        let earlier_uses = uses[..index].iter().filter(|earlier| earlier.locator == step.locator).count();
        let Some((run, hit)) =
            green.as_ref().and_then(|run| Some((run, run.hit(&board.as_written(&step.locator), earlier_uses)?)))
        else {
            let (page, meant) = intended(board, id, test, step, index == 0)?;
            return hits_another(step, page, meant);
        };
        let called = recording.endpoints_after(step);
        // A page goes on reporting while the test types, and a field sends nothing else.
        let expected: BTreeSet<String> =
            hit.endpoints_after.iter().filter(|it| !(step.action.types() && may_be_tracking(it))).cloned().collect();
        // Judged against the whole test, since a request may start after the next step has.
        let unexpected = called.difference(&run.endpoints).next();
        let has_moved = |old: &String| called.difference(&run.endpoints).any(|new| is_moved(old, new));
        let is_replaced = called.is_disjoint(&expected) && !expected.iter().any(has_moved);
        let uncalled = expected.difference(&recording.endpoints()).next().filter(|_| is_replaced).cloned();
        let rerouted = unexpected
            .zip(uncalled)
            .map(|(now, before)| format!("the action now calls {now}, and called {before} in the last green run"));
        let [meant] = run.elements_of(hit)[..] else { return rerouted };
        hits_another(step, run.page_of(hit), meant).or(rerouted)
    })
}

/// The element that the proposal hit on the failing page, if this step should hit it too.
fn intended<'b>(
    board: &'b Board,
    id: FixId,
    test: &TestId,
    step: &Step,
    is_first_use: bool,
) -> Option<(&'b Page, Node<'b>)> {
    let (fix, miss) = (&board.fixes[id], &board.fixes[id].plans[0].miss);
    let page = miss.page.as_ref()?;
    let is_the_miss = is_first_use && board.cases[miss.case].test.id.names(test);
    // What a position picks depends on the test's data.
    let picks_by_position = miss.locator.links.iter().any(|link| matches!(link, Link::Nth(_)));
    let is_like_it = !picks_by_position && route(&step.sight()?.page.url) == route(&page.url);
    let element = fix
        .proposal
        .as_ref()?
        .element
        .filter(|_| fix.undo(&step.locator) == miss.locator && (is_the_miss || is_like_it))?;
    Some((page, page.node(element)))
}

fn hits_another(step: &Step, page: &Page, meant: Node) -> Option<String> {
    let [hit] = step.hits()[..] else { return None };
    let matcher = Matcher::new(page, hit.page);
    let ranking = matcher.rank(meant);
    // A click is marked on the control that takes it, which may wrap the element or lie inside it.
    let is_elsewhere = |best: Node| !best.contains(hit) && !hit.contains(best);
    let is_wrong = match ranking.verdict {
        Verdict::Found => is_elsewhere(ranking.candidates[0].node),
        _ => matcher.other_identity(meant, hit).is_some(),
    };
    is_wrong.then(|| format!("the new locator hit {} rather than {}", hit.as_code(), meant.as_code()))
}
