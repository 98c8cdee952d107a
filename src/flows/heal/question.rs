//! Edits that wait for a person: putting the question, and taking up the answer.

use super::board::Board;
use super::context::Context;
use super::outcome::{Offer, Question, Refusal};
use super::propose::adopt;
use super::state::{Asked, Candidate, Fix, FixId};
use crate::base::files::digest;
use crate::base::secrets::mask_personal;
use crate::rules::judge::{Proposer, Wording};
use crate::rules::precedent::{Fingerprint, site_of};
use crate::web::page::NodeId;

/// Short enough to type, and long enough not to repeat in a repository.
const ID_LENGTH: usize = 8;

/// Ends the fix. `first` and whatever else is plausible become its question, if there is any.
pub fn leave_to_person(context: &Context, board: &mut Board, id: FixId, first: Option<Candidate>, doubt: Refusal) {
    let fix = &board.fixes[id];
    let found = fix.plans.iter().take(1).flat_map(|plan| {
        let spelt = |offer: &crate::rules::finding::Offer| {
            Some(Candidate { code: plan.spell(&offer.links)?, element: offer.question.element })
        };
        plan.finding.offers.iter().filter_map(spelt)
    });
    let is_untried = |it: &Candidate| fix.tries.iter().all(|tried| tried.locator != it.code);
    let mut candidates: Vec<Candidate> = Vec::new();
    for candidate in first.into_iter().chain(found.filter(is_untried)).chain(fix.models_candidates.iter().cloned()) {
        let is_known = candidates
            .iter()
            .any(|it| it.code == candidate.code || (it.element.is_some() && it.element == candidate.element));
        if !is_known && !fix.writes_secret(&candidate.code, &context.redactor.borrow()) {
            candidates.push(candidate);
        }
    }
    if !candidates.is_empty() {
        board.fixes[id].asked.get_or_insert(Asked { doubt: doubt.detail.clone(), candidates });
    }
    board.end(id, doubt);
}

/// An answer holds for the edit and the element that the person saw, and for nothing else.
pub fn take_answers(context: &Context, board: &mut Board) {
    for id in 0..board.fixes.len() {
        let fix = &board.fixes[id];
        if !fix.needs_proposal() {
            continue;
        }
        let Some(plan) = fix.plans.first() else { continue };
        let site = site_of(&plan.definition);
        let Some(answer) = context.job.precedents.accepted.iter().find(|it| it.fix.site == site) else { continue };
        let proposal = fix.guard(&answer.fix.new, Proposer::Person, &context.redactor.borrow()).ok();
        if let Some(mut proposal) = proposal.filter(|it| likeness_of(context, fix, it.element) == answer.fix.element) {
            proposal.is_proven_too = fix.guard(&answer.fix.new, Proposer::Search, &context.redactor.borrow()).is_ok();
            proposal.accepted_by = Some(answer.by.clone());
            adopt(context, board, id, proposal);
        }
    }
}

/// What a person knows an element by. Its attributes may differ from run to run.
pub fn likeness_of(context: &Context, fix: &Fix, element: Option<NodeId>) -> Option<String> {
    let element = fix.plans[0].miss.page.as_ref()?.node(element?);
    let words = context.redacted(Wording::of(element).main()).replace(char::is_numeric, "");
    Some(digest(&[element.tag(), &crate::base::text::clip(&words, 70)]))
}

pub fn open_questions(context: &Context, board: &Board) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    for question in (0..board.fixes.len()).filter_map(|id| question_of(context, board, id)) {
        match questions.iter_mut().find(|known| known.id == question.id) {
            Some(known) => known.tests.extend(question.tests),
            None => questions.push(question),
        }
    }
    questions
}

fn question_of(context: &Context, board: &Board, id: FixId) -> Option<Question> {
    let fix = &board.fixes[id];
    if fix.proposal.is_some() {
        return None;
    }
    let (asked, plan) = (fix.asked.as_ref()?, fix.plans.first()?);
    let (site, page) = (site_of(&plan.definition), plan.miss.page.as_ref());
    let offer = |candidate: &Candidate| Offer {
        element_after: page.zip(candidate.element).map(|(page, element)| context.shown(page.node(element))),
        fix: Fingerprint {
            site: site.clone(),
            new: context.redacted(&candidate.code),
            element: likeness_of(context, fix, candidate.element),
        },
    };
    let candidates: Vec<Offer> = asked.candidates.iter().map(offer).collect();
    let tests: Vec<String> =
        board.cases_of(id).into_iter().map(|case| context.redacted(&board.cases[case].issue.test_name)).collect();
    if tests.is_empty() {
        return None;
    }
    let first = &candidates.first()?.fix;
    Some(Question {
        id: digest(&[&site, &first.new, first.element.as_deref().unwrap_or_default()])[..ID_LENGTH].to_owned(),
        file: plan.definition.file.path.clone(),
        line: plan.definition.site.line,
        old: context.redacted(plan.definition.code()),
        new: first.new.clone(),
        doubt: crate::base::text::clip(&mask_personal(&context.redactor.borrow().redact_log(&asked.doubt)), 1500),
        element_before: plan.miss.baseline.as_ref().map(|baseline| context.shown(baseline.elements()[0])),
        tests,
        candidates,
    })
}
