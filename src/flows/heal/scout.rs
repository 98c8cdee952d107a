//! Scouting: at a miss the judge sees the live page, and the test goes on with what it approves to show the next break.
//!
//! It is never a verdict. What it finds is a plan like any other, whose edit still has to be verified.

use super::aim::{Plan, aim};
use super::board::Board;
use super::conclude::fingerprint_at;
use super::context::Context;
use super::examine::{Failure, examine};
use super::state::{CaseId, Fix};
use crate::rules::judge::{Answer, Approval, Proposer, Refusal};
use crate::suite::capture::scouting::{LiveMiss, Reply};
use crate::suite::report::{Status, TestResult};
use crate::suite::runner::Test;
use crate::web::locator::symptom::Sign;
use crate::web::locator::{Link, Locator};
use std::cell::RefCell;
use tracing::debug;

pub struct Scout<'s> {
    context: &'s Context<'s>,
    board: &'s Board,
    /// Those of this run.
    cases: &'s [CaseId],
    found: RefCell<Vec<Found>>,
}

/// A break that a test was helped past.
pub struct Found {
    pub attempt: String,
    /// The probe named its test.
    pub is_named: bool,
    caller: Vec<String>,
    pub plan: Plan,
    /// What the test used instead.
    pub used: Locator,
    /// The element of a trial, which is not approved yet.
    pub tried: Option<usize>,
}

impl Found {
    /// Playwright Test's scout helps no `beforeAll`, and a Java test's own steps have its method on their stack.
    pub fn may_be_in_set_up(&self, test: &Test) -> bool {
        !self.is_named
            && test.id.is_method()
            && self.caller.iter().all(|it| !it.contains(&format!(".{}(", test.id.short_name())))
    }
}

impl<'s> Scout<'s> {
    pub fn new(context: &'s Context<'s>, board: &'s Board, cases: &'s [CaseId]) -> Self {
        Self { context, board, cases, found: RefCell::default() }
    }

    /// In the order that the tests met them.
    pub fn found(self) -> Vec<Found> {
        self.found.into_inner()
    }

    pub fn answer(&self, live: &LiveMiss) -> Option<Reply> {
        self.context.learn_from(&live.recording);
        let case = self.case_of(live)?;
        let wait = self.worth_waiting(case, live)?;
        if live.has_settled { self.judge(case, live) } else { Some(Reply::wait(wait)) }
    }

    /// Without a name it is a guess, which serves to find a green run and the source. The report later tells which it was.
    fn case_of(&self, live: &LiveMiss) -> Option<CaseId> {
        let (cases, step) = (&self.board.cases, live.step());
        if let Some(test) = &live.test {
            return self.cases.iter().copied().find(|case| cases[*case].is(test));
        }
        let (found, locator) = (self.found.borrow(), self.board.as_written(&step.locator));
        self.cases.iter().rev().copied().max_by_key(|case| {
            let test = &cases[*case].test;
            let is_on_stack = |name: String| step.caller.iter().any(|frame| frame.contains(&name));
            let is_in_file =
                test.file.iter().filter_map(|it| it.rsplit('/').next()).any(|it| is_on_stack(format!("({it}:")));
            let has_hit = self.context.baselines.green_run(&test.id).is_some_and(|run| run.hit(&locator, 0).is_some());
            let is_free = found.iter().all(|it| it.plan.miss.case != *case || it.attempt == live.attempt);
            (is_in_file && is_on_stack(format!(".{}(", test.id.short_name())), is_in_file, has_hit, is_free)
        })
    }

    /// For how long an element may still come, by the last green run. `None` for a miss that the test may be content with.
    fn worth_waiting(&self, case: CaseId, live: &LiveMiss) -> Option<u32> {
        let (step, context) = (live.step(), self.context);
        let is_left_alone = !context.job.repairs.is_empty()
            || context.unscouted.borrow().contains(&step.locator)
            || if live.is_ambiguous { !context.job.settings.heal_ambiguous } else { step.expects_absence };
        if is_left_alone || self.board.fixes.iter().any(|fix| fix.is_used_by(&step.locator)) {
            return None;
        }
        let test = &self.board.cases[case].test.id;
        let (green, _) = context.baselines.green_for(self.board, test, Some(&live.recording)).unzip();
        let locator = self.board.as_written(&step.locator).key();
        let hits = green.iter().flat_map(|run| &run.hits).filter(|hit| hit.locator == locator);
        match hits.map(|hit| hit.waited_ms).max() {
            Some(waited) => Some(waited.saturating_add(waited / 2)),
            None => (live.is_ambiguous || (green.is_none() && !step.action.takes_no_element())).then_some(0),
        }
    }

    fn judge(&self, case: CaseId, live: &LiveMiss) -> Option<Reply> {
        let (context, step) = (self.context, live.step());
        let error = format!("The test missed an element.\nCall log:\n  - waiting for {}", step.locator);
        let mut result = TestResult::new(self.board.cases[case].test.id.clone(), Status::Failed, &error);
        result.trace = Some(live.folder.clone());
        let kind = if live.is_ambiguous { Sign::Ambiguous } else { Sign::NotFound };
        let (recording, locator) = (Some(&live.recording), Some(step.locator.clone()));
        let failure = Failure { result: &result, recording, kind, locator, step: Some(step) };
        let told = |refusal: &Refusal| debug!("the scout leaves a miss: {}", context.redacted(&refusal.detail));
        let mut miss = examine(context, self.board, case, &failure, &step.locator).inspect_err(told).ok()?;
        miss.screenshot = context.screenshot_of(&failure);

        let mut found = self.found.borrow_mut();
        let mut known = found.iter().filter(|it| it.plan.miss.locator == step.locator);
        let likely = known.clone().find_map(|it| it.plan.finding.approved.first()).map(|it| it.links().to_vec());
        if let Some(own) = known.find(|it| it.attempt == live.attempt && it.tried.is_none()) {
            let plan = Plan::new(miss, own.plan.definition.clone(), own.plan.link, own.plan.rename.clone());
            let links = &own.used.links[plan.link..own.used.links.len() + plan.link + 1 - step.locator.links.len()];
            let is_approved = matches!(plan.judge().decide(links, Proposer::Search), Answer::Approved(_));
            return live.go_on_with(plan.link, links, false).filter(|_| is_approved);
        }
        let plan = aim(context, self.board, &miss, &failure.with_stack(), likely.as_deref()).inspect_err(told).ok()?;
        if plan.finding.approved.is_empty() {
            told(&plan.finding.refusal);
        }
        let mut fix = Fix { plans: vec![plan], ..Fix::default() };
        let (reply, links, tried) = self.approved(&fix, live).or_else(|| Self::to_try(&fix.plans[0], live))?;
        let mut plan = fix.plans.pop()?;
        let used = step.locator.splice(plan.link..plan.link + 1, &links);
        plan.is_scouted = tried.is_none();
        found.retain(|it| it.attempt != live.attempt || it.tried.is_none());
        found.push(Found {
            attempt: live.attempt.clone(),
            is_named: live.test.is_some(),
            caller: step.caller.clone(),
            plan,
            used,
            tried,
        });
        Some(reply)
    }

    /// Only what could become an edit: a test does nothing in a scouting run that it would not do in the next.
    fn approved(&self, fix: &Fix, live: &LiveMiss) -> Option<Choice> {
        let (context, plan) = (self.context, &fix.plans[0]);
        let proposal = fix.proposal_from_evidence(&context.redactor.borrow())?;
        let print = fingerprint_at(context, plan, &proposal.code(), proposal.element);
        if proposal.grade < context.job.settings.min_grade || context.job.precedents.objection(&print).is_some() {
            return None;
        }
        let scene = plan.miss.scene(plan.link)?;
        // A scope is approved alone while a later link is broken too.
        let is_whole = |it: &&Approval| it.element().is_none() || !scene.found_with(it.links()).is_empty();
        let mut spellings = proposal.approval.iter().chain(&plan.finding.approved).filter(is_whole);
        spellings.find_map(|it| Some((live.go_on_with(plan.link, it.links(), false)?, it.links().to_vec(), None)))
    }

    /// Where only its request can prove an element, the step is done to it with the network cut.
    fn to_try(plan: &Plan, live: &LiveMiss) -> Option<Choice> {
        let offer = plan.offer_to_try().filter(|_| live.can_try)?;
        Some((live.go_on_with(plan.link, &offer.links, true)?, offer.links.clone(), Some(offer.question.element?)))
    }
}

/// The reply, the links in it, and the element if it is a trial.
type Choice = (Reply, Vec<Link>, Option<usize>);
