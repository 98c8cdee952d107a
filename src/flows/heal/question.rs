//! Edits that wait for a person: putting the question, and taking up the answer.

use super::Batch;
use super::outcome::{Offer, Question, Refusal};
use super::state::{Asked, Candidate, Fix, FixId};
use crate::base::files::digest;
use crate::base::secrets::mask_personal;
use crate::rules::judge::{Proposer, Wording};
use crate::rules::precedent::{Fingerprint, site_of};
use crate::web::page::NodeId;

/// Short enough to type, and long enough not to repeat in a repository.
const ID_LENGTH: usize = 8;

impl Batch<'_> {
    /// Ends the fix. `first` and whatever else is plausible become its question, if there is any.
    pub(super) fn ask(&mut self, id: FixId, first: Option<Candidate>, doubt: Refusal) {
        let fix = &self.fixes[id];
        let found = fix.plans.iter().take(1).flat_map(|plan| {
            let spelt = |offer: &crate::rules::finding::Offer| {
                Some(Candidate { code: plan.spell(&offer.links)?, element: offer.question.element })
            };
            plan.finding.offers.iter().filter_map(spelt)
        });
        let is_untried = |it: &Candidate| fix.tries.iter().all(|tried| tried.locator != it.code);
        let mut candidates: Vec<Candidate> = Vec::new();
        for candidate in first.into_iter().chain(found.filter(is_untried)).chain(fix.models_candidates.iter().cloned())
        {
            let is_known = candidates
                .iter()
                .any(|it| it.code == candidate.code || (it.element.is_some() && it.element == candidate.element));
            if !is_known && !fix.writes_secret(&candidate.code, &self.redactor.borrow()) {
                candidates.push(candidate);
            }
        }
        if !candidates.is_empty() {
            self.fixes[id].asked.get_or_insert(Asked { doubt: doubt.detail.clone(), candidates });
        }
        self.end(id, doubt);
    }

    /// An answer holds for the edit and the element that the person saw, and for nothing else.
    pub(super) fn take_answers(&mut self) {
        for id in 0..self.fixes.len() {
            let fix = &self.fixes[id];
            let Some(plan) = fix.plans.first().filter(|_| fix.needs_proposal()) else { continue };
            let site = site_of(&plan.definition);
            let Some(answer) = self.precedents.accepted.iter().find(|it| it.fix.site == site) else { continue };
            let proposal = fix.guard(&answer.fix.new, Proposer::Person, &self.redactor.borrow()).ok();
            if let Some(mut proposal) = proposal.filter(|it| self.likeness(fix, it.element) == answer.fix.element) {
                proposal.is_proven_too = fix.guard(&answer.fix.new, Proposer::Search, &self.redactor.borrow()).is_ok();
                proposal.accepted_by = Some(answer.by.clone());
                self.accept(id, proposal);
            }
        }
    }

    /// What a person knows an element by. Its attributes may differ from run to run.
    pub(super) fn likeness(&self, fix: &Fix, element: Option<NodeId>) -> Option<String> {
        let element = fix.plans[0].miss.page.as_ref()?.node(element?);
        let words = self.redacted(Wording::of(element).main()).replace(char::is_numeric, "");
        Some(digest(&[element.tag(), &crate::base::text::clip(&words, 70)]))
    }

    pub(super) fn questions(&self) -> Vec<Question> {
        let mut questions: Vec<Question> = Vec::new();
        for question in (0..self.fixes.len()).filter_map(|id| self.question(id)) {
            match questions.iter_mut().find(|known| known.id == question.id) {
                Some(known) => known.tests.extend(question.tests),
                None => questions.push(question),
            }
        }
        questions
    }

    fn question(&self, id: FixId) -> Option<Question> {
        let fix = &self.fixes[id];
        let (asked, plan) = (fix.asked.as_ref().filter(|_| fix.proposal.is_none())?, fix.plans.first()?);
        let (site, page) = (site_of(&plan.definition), plan.miss.page.as_ref());
        let offer = |candidate: &Candidate| Offer {
            element_after: page.zip(candidate.element).map(|(page, element)| self.shown(page.node(element))),
            fix: Fingerprint {
                site: site.clone(),
                new: self.redacted(&candidate.code),
                element: self.likeness(fix, candidate.element),
            },
        };
        let candidates: Vec<Offer> = asked.candidates.iter().map(offer).collect();
        let tests: Vec<String> =
            self.cases_of(id).into_iter().map(|case| self.redacted(&self.cases[case].issue.test_name)).collect();
        let first = &candidates.first().filter(|_| !tests.is_empty())?.fix;
        Some(Question {
            id: digest(&[&site, &first.new, first.element.as_deref().unwrap_or_default()])[..ID_LENGTH].to_owned(),
            file: plan.definition.file.path.clone(),
            line: plan.definition.site.line,
            old: self.redacted(plan.definition.code()),
            new: first.new.clone(),
            doubt: crate::base::text::clip(&mask_personal(&self.redactor.borrow().redact_log(&asked.doubt)), 1500),
            element_before: plan.miss.baseline.as_ref().map(|baseline| self.shown(baseline.elements()[0])),
            tests,
            candidates,
        })
    }
}
