//! Where only its request can prove an element, the action is done to it with the network cut, to see what it sends.

use super::aim::Plan;
use super::board::Board;
use super::context::Context;
use super::state::FixId;
use crate::base::text::count;
use crate::rules::judge::Sent;
use crate::suite::runner::{Purpose, Swap, Test};

/// The candidate that a trial would settle, as a swap of the whole locator.
fn swap_for(plan: &Plan) -> Option<(Swap, usize)> {
    let offer = plan.finding.offers.first().filter(|offer| offer.question.can_be_tried)?;
    let new = plan.miss.locator.splice(plan.link..plan.link + 1, &offer.links);
    Some((Swap { old: plan.miss.locator.clone(), new }, offer.question.element?))
}

/// No source is edited for it. Whatever goes wrong in it leaves the question open.
pub fn try_out(context: &Context, board: &mut Board) {
    let wanted = |id: FixId| {
        if !board.fixes[id].needs_proposal() {
            return None;
        }
        let plan = board.fixes[id].plans.first()?;
        let test = Some(&board.cases[plan.miss.case].test).filter(|test| context.runner.can_cut_network(test))?;
        if !context.may_rerun(&board.cases[plan.miss.case]) {
            return None;
        }
        let (swap, element) = swap_for(plan)?;
        Some((id, test.clone(), swap, element))
    };
    let trials: Vec<_> = (0..board.fixes.len()).filter_map(wanted).collect();
    if trials.is_empty() {
        return;
    }
    let tests: Vec<Test> = trials.iter().map(|(_, test, ..)| test.clone()).collect();
    let swaps: Vec<Swap> = trials.iter().map(|(_, _, swap, _)| swap.clone()).collect();
    let detail = format!("{} with the network cut", count(trials.len(), "element"));
    let rerun = context
        .job
        .timings
        .step("try", &detail, || context.run(&tests, &board.file_edits(&board.standing()), Purpose::Trial, &swaps));
    let rerun = rerun.inspect_err(|error| context.note(&format!("the trial gave no answer: {error:#}"))).ok();
    for (id, test, swap, element) in trials {
        let recording = rerun.as_ref().and_then(|rerun| context.recording_of(rerun.run.result_of(&test.id)?));
        let writes = recording.and_then(|recording| {
            let step = recording.steps.iter().rfind(|it| it.locator == swap.new && !it.action.only_looks())?;
            Some(recording.writes_after(step).iter().map(|write| context.redacted(write)).collect())
        });
        let plan = &mut board.fixes[id].plans[0];
        plan.sent = Some(Sent { element, writes: writes.unwrap_or_default() });
        plan.search();
    }
}
