//! Turns the loop's state into its outcome, in which nothing is dropped and no secret is left.

use super::Batch;
use super::outcome::{Exhibit, FixSource, Outcome, Reason, Refusal, Review, Suggestion, Try, VerifiedFix};
use super::precedent::{Fingerprint, site_of};
use super::state::{Case, FixId, Proposal, State};
use crate::files::digest;
use crate::page::Node;
use crate::report::Status;
use crate::text::{clip, decode};

impl Batch<'_> {
    pub(super) fn conclude(&self) -> Outcome {
        let mut standing = self.standing();
        standing.sort_by_key(|id| self.fixes[*id].proposal.as_ref().map(|proposal| proposal.grade));
        let fixes: Vec<VerifiedFix> = standing.iter().filter_map(|id| self.verified(*id)).collect();
        let mut needs_review: Vec<Review> = self.cases.iter().filter_map(|case| self.review(case)).collect();
        let healed = self.cases.len() - needs_review.len();
        for issue in self.taken.handoff.other_failures.iter().flatten() {
            if !self
                .related
                .iter()
                .any(|related| related.status == Status::Passed && related.test.id.names(&issue.test()))
            {
                let refusal = Reason::NotALocator.because(format!(
                    "{}\n{}",
                    issue.root_cause,
                    crate::text::excerpt(&issue.error_message)
                ));
                needs_review.push(Review {
                    test_name: self.redacted(&issue.test_name),
                    refusal: self.redacted_refusal(&refusal),
                    site: None,
                    tries: Vec::new(),
                    suggestions: Vec::new(),
                    screenshot: None,
                });
            }
        }
        Outcome {
            fixes,
            needs_review,
            edits: self.file_edits(&standing),
            queued: self.cases.len(),
            healed,
            runner_starts: self.runner.starts.get(),
            runner_time: self.runner.waited.get(),
            model_usage: self.model_usage,
            redactor: self.redactor.borrow().clone(),
        }
    }

    pub(super) fn fingerprint(&self, id: FixId, proposal: &Proposal) -> Fingerprint {
        let plan = &self.fixes[id].plans[0];
        let element = plan.miss.page.as_ref().zip(proposal.element);
        Fingerprint {
            site: site_of(&plan.definition),
            new: self.redacted(proposal.edit.code()),
            element: element.map(|(page, element)| digest(&[self.redacted(&page.node(element).summary())])),
        }
    }

    fn verified(&self, id: FixId) -> Option<VerifiedFix> {
        let (plan, proposal) = (&self.fixes[id].plans[0], self.fixes[id].proposal.as_ref()?);
        let definition = &plan.definition;
        let names = |wanted: fn(&State) -> bool| {
            let cases =
                self.cases_of(id).into_iter().map(|case| &self.cases[case]).filter(move |case| wanted(&case.state));
            cases.map(|case| self.redacted(&case.issue.test_name))
        };
        let related = |status: Status| {
            let tests =
                self.related.iter().filter(move |related| related.status == status && related.fixes.contains(&id));
            tests.map(|related| self.redacted(&related.test.id.to_string()))
        };
        Some(VerifiedFix {
            file: definition.site.file.clone(),
            line: definition.site.line,
            old: self.redacted(definition.code()),
            new: self.redacted(proposal.edit.code()),
            grade: proposal.grade,
            tries: u32::try_from(self.fixes[id].tries.len() + 1).unwrap_or(u32::MAX),
            tests: names(State::is_passed).collect(),
            related_tests: related(Status::Passed).collect(),
            not_rerun: names(|state| matches!(state, State::Spared)).chain(related(Status::Skipped)).collect(),
            element_before: plan.miss.baseline.as_ref().map(|baseline| self.shown(baseline.elements()[0])),
            element_after: plan
                .miss
                .page
                .as_ref()
                .zip(proposal.element)
                .map(|(page, element)| self.shown(page.node(element))),
            exhibit: Exhibit {
                sources: self.file_edits(&[id]).pop().map(|edit| {
                    [edit.original, edit.edited].map(|bytes| self.redactor.borrow().redact_source(&decode(&bytes).0))
                }),
                screenshot: plan.miss.screenshot.clone(),
            },
            evidence: self.redacted(&proposal.evidence),
            commit: None,
            already_in: None,
            source: FixSource {
                fingerprint: self.fingerprint(id, proposal),
                owner: definition.owner.clone(),
                rename: plan.rename.clone().filter(|it| {
                    proposal.edit.code().contains(&it.new)
                        && self.redactor.borrow().count(&format!("{} {} {}", it.subject, it.old, it.new)) == 0
                }),
                range: definition.range.clone(),
                code: proposal.edit.code().to_owned(),
            },
        })
    }

    /// With its label, which may be all that has changed of a field.
    fn shown(&self, element: Node) -> String {
        let (summary, labels) = (element.summary(), element.labels());
        let label = labels.first().filter(|label| !summary.contains(*label));
        let label = label.map(|label| format!(" labelled \"{}\"", clip(label, 70))).unwrap_or_default();
        self.redacted(&format!("{summary}{label}"))
    }

    fn review(&self, case: &Case) -> Option<Review> {
        let fixes = || case.path.iter().map(|id| &self.fixes[*id]);
        let refusal = match &case.state {
            State::Stopped(setback) => &setback.refusal,
            _ => fixes().find_map(|fix| fix.ended.as_ref())?,
        };
        let tries = fixes().filter(|fix| fix.ended.is_some()).flat_map(|fix| &fix.tries);
        let suggestions = fixes().filter(|fix| fix.proposal.is_none()).filter_map(|fix| fix.suggestion.as_ref());
        Some(Review {
            test_name: self.redacted(&case.issue.test_name),
            refusal: self.redacted_refusal(refusal),
            site: fixes().next_back().map(|fix| (&fix.definition().site).into()).or_else(|| case.site.clone()),
            screenshot: case.screenshot.borrow().clone(),
            tries: tries
                .map(|it| Try {
                    locator: self.redacted(&it.locator),
                    outcome: self.redactor.borrow().redact_log(&it.outcome),
                })
                .collect(),
            suggestions: suggestions
                .map(|it| Suggestion { old: self.redacted(&it.old), new: self.redacted(&it.new), ..it.clone() })
                .collect(),
        })
    }

    fn redacted(&self, text: &str) -> String {
        self.redactor.borrow().redact(text)
    }

    fn redacted_refusal(&self, refusal: &Refusal) -> Refusal {
        refusal.reason.because(clip(self.redactor.borrow().redact_log(&refusal.detail).trim_end(), 1500))
    }
}
