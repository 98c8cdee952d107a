//! Where only its request can prove an element, the action is done to it with the network cut, to see what it sends.

use super::Batch;
use super::aim::Plan;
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

impl Batch<'_> {
    /// No source is edited for it. Whatever goes wrong in it leaves the question open.
    pub(super) fn try_out(&mut self) {
        let wanted = |id: FixId| {
            let plan = self.fixes[id].plans.first().filter(|_| self.fixes[id].needs_proposal())?;
            let test = Some(&self.cases[plan.miss.case].test).filter(|test| self.runner.can_cut_network(test))?;
            let (swap, element) = swap_for(plan).filter(|_| self.may_rerun(plan.miss.case))?;
            Some((id, test.clone(), swap, element))
        };
        let trials: Vec<_> = (0..self.fixes.len()).filter_map(wanted).collect();
        if trials.is_empty() {
            return;
        }
        let tests: Vec<Test> = trials.iter().map(|(_, test, ..)| test.clone()).collect();
        self.runner.swaps.replace(trials.iter().map(|(_, _, swap, _)| swap.clone()).collect());
        let detail = format!("{} with the network cut", count(trials.len(), "element"));
        let rerun = self.timings.step("try", &detail, || self.run(&tests, &self.standing(), Purpose::Trial));
        let rerun = rerun.inspect_err(|error| self.note(&format!("the trial gave no answer: {error:#}"))).ok();
        for (id, test, swap, element) in trials {
            let recording = rerun.as_ref().and_then(|rerun| self.recording_of(rerun.run.result_of(&test.id)?));
            let writes = recording.and_then(|recording| {
                let step = recording.steps.iter().rfind(|it| it.locator == swap.new && !it.action.only_looks())?;
                Some(recording.writes_after(step).iter().map(|write| self.redacted(write)).collect())
            });
            let plan = &mut self.fixes[id].plans[0];
            plan.sent = Some(Sent { element, writes: writes.unwrap_or_default() });
            plan.search();
        }
    }
}
