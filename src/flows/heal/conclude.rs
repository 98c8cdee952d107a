//! Turns the loop's state into its outcome, in which nothing is dropped and no secret is left.

use super::Batch;
use super::outcome::{Diagnosed, Exhibit, FixSource, Outcome, Reason, Refusal, Review, Try, VerifiedFix};
use super::state::{Case, Fix, FixId, Proposal, State};
use crate::adapters::queue::Issue;
use crate::base::files::digest;
use crate::base::secrets::mask_personal;
use crate::base::text::clip;
use crate::rules::diagnosis::FailureKind;
use crate::rules::edit::{Edit, SourceFile};
use crate::rules::precedent::{Fingerprint, site_of};
use crate::suite::report::Status;
use crate::web::page::Node;
use std::ops::Range;
use std::rc::Rc;

/// A stretch of an untouched file, and the code that takes its place.
pub struct Span<'a> {
    file: &'a SourceFile,
    range: Range<usize>,
    code: String,
}

impl Batch<'_> {
    pub(super) fn conclude(&self) -> Outcome {
        let mut standing = self.standing();
        standing.sort_by_key(|id| (self.fixes[*id].kind(), self.fixes[*id].proposal.as_ref().map(|it| it.grade)));
        let fixes: Vec<VerifiedFix> = standing.iter().flat_map(|id| self.verified(*id)).collect();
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
                    crate::base::text::excerpt(&issue.error_message)
                ));
                needs_review.push(Review {
                    test_name: self.redacted(&issue.test_name),
                    refusal: self.redacted_refusal(&refusal),
                    site: None,
                    diagnosis: self.diagnosed(issue),
                    tries: Vec::new(),
                    screenshot: None,
                });
            }
        }
        Outcome {
            fixes,
            questions: self.questions(),
            needs_review,
            edits: self.file_edits(&standing),
            queued: self.cases.len(),
            healed,
            runner_starts: self.runner.starts.get(),
            runner_time: self.runner.waited.get(),
            model_usage: self.model_usage,
            is_repair: !self.repairs.is_empty(),
            redactor: self.redactor.borrow().clone(),
        }
    }

    /// One for each run of the proposal's edits in a file that no other fix's edit interrupts.
    pub(super) fn spans<'p>(&self, id: FixId, proposal: &'p Proposal) -> Vec<Span<'p>> {
        let mut edits: Vec<_> = proposal.edits.iter().collect();
        edits.sort_by_key(|(file, edit)| (&file.path, edit.range().start));
        let others =
            || self.fixes.iter().enumerate().filter(|(other, _)| *other != id).flat_map(|(_, fix)| fix.edits());
        let runs = edits.chunk_by(|(file, first), (next_file, second)| {
            let is_between = |(its, edit): &(Rc<SourceFile>, Edit)| {
                its.path == file.path && (first.range().start..second.range().end).contains(&edit.range().start)
            };
            file.path == next_file.path && !others().any(is_between)
        });
        let span = |run: &[&'p (Rc<SourceFile>, Edit)]| {
            let (file, text) = (&*run[0].0, run[0].0.text_with(run.iter().map(|(_, edit)| edit)));
            let range = run[0].1.range().start..run.iter().map(|(_, edit)| edit.range().end).max().unwrap_or_default();
            Span { file, code: text[range.start..text.len() - (file.text.len() - range.end)].to_owned(), range }
        };
        runs.map(span).collect()
    }

    pub(super) fn fingerprint(&self, id: FixId, proposal: &Proposal, span: &Span) -> Fingerprint {
        let Some(plan) = self.fixes[id].plans.first() else {
            let line = span.file.text[span.range.start..].trim_start().lines().next().unwrap_or_default();
            let site = digest(&[
                &span.file.path,
                &self.fixes[id].subject(),
                line,
                &self.fixes[id].repair.iter().map(|it| &*it.tests[0]).collect::<String>(),
            ]);
            return Fingerprint { site, new: digest(&[&span.code]), element: None };
        };
        let element = plan.miss.page.as_ref().zip(proposal.element);
        let element = if proposal.accepted_by.is_some() {
            // As the question had it, since the pull request hands the answer on to later builds.
            self.likeness(&self.fixes[id], proposal.element)
        } else {
            element.map(|(page, element)| digest(&[self.redacted(&page.node(element).summary())]))
        };
        Fingerprint { site: site_of(&plan.definition), new: self.redacted(&span.code), element }
    }

    fn verified(&self, id: FixId) -> Vec<VerifiedFix> {
        let of_proposal =
            |proposal| self.spans(id, proposal).into_iter().map(move |span| self.verified_span(id, proposal, &span));
        self.fixes[id].proposal.iter().flat_map(of_proposal).collect()
    }

    fn verified_span(&self, id: FixId, proposal: &Proposal, span: &Span) -> VerifiedFix {
        let (fix, Span { file, range, code }) = (&self.fixes[id], span);
        let plan = fix.plans.first();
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
        let stem =
            || file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default().to_owned();
        let edited = format!("{}{code}{}", &file.text[..range.start], &file.text[range.end..]);
        let shown =
            |code: &str| if plan.is_some() { self.redacted(code) } else { self.redactor.borrow().redact_source(code) };
        VerifiedFix {
            kind: fix.kind(),
            file: file.path.clone(),
            line: plan
                .map_or_else(|| file.text[..range.start].matches('\n').count() + 1, |plan| plan.definition.site.line),
            old: shown(&file.text[range.clone()]),
            new: shown(code),
            grade: proposal.grade,
            tries: u32::try_from(fix.tries.len() + 1).unwrap_or(u32::MAX),
            tests: names(State::is_passed).collect(),
            related_tests: related(Status::Passed).collect(),
            not_rerun: names(|state| matches!(state, State::Spared)).chain(related(Status::Skipped)).collect(),
            element_before: plan.and_then(|plan| Some(self.shown(plan.miss.baseline.as_ref()?.elements()[0]))),
            element_after: plan.and_then(|plan| Some(self.shown(plan.miss.page.as_ref()?.node(proposal.element?)))),
            exhibit: Exhibit {
                sources: Some([&file.text, &edited].map(|text| self.redactor.borrow().redact_source(text))),
                screenshot: plan.and_then(|plan| plan.miss.screenshot.clone()),
            },
            evidence: self.redacted(&proposal.evidence),
            accepted_by: proposal.accepted_by.clone(),
            commit: None,
            already_in: None,
            source: FixSource {
                fingerprint: self.fingerprint(id, proposal, span),
                owner: plan.map_or_else(stem, |plan| plan.definition.owner.clone()),
                rename: plan.and_then(|plan| plan.rename.clone()).filter(|it| {
                    code.contains(&it.new)
                        && self.redactor.borrow().count(&format!("{} {} {}", it.subject, it.old, it.new)) == 0
                }),
                range: range.clone(),
                code: code.clone(),
            },
        }
    }

    fn diagnosed(&self, issue: &Issue) -> Option<Diagnosed> {
        let told = |text: &str| clip(&mask_personal(&self.redactor.borrow().redact_log(text)), 1500);
        (!issue.diagnosis.is_empty()).then(|| Diagnosed {
            kind: FailureKind::named(&issue.diagnosis),
            cause: told(&issue.cause_group_key),
            evidence: told(&issue.diagnosis_evidence),
            suggestion: told(&issue.recommended_action),
        })
    }

    /// With its label, which may be all that has changed of a field.
    pub(super) fn shown(&self, element: Node) -> String {
        let (summary, labels) = (element.summary(), element.labels());
        let label = labels.first().filter(|label| !summary.contains(*label));
        let label = label.map(|label| format!(" labelled \"{}\"", clip(label, 70))).unwrap_or_default();
        mask_personal(&self.redacted(&format!("{summary}{label}")))
    }

    fn review(&self, case: &Case) -> Option<Review> {
        let fixes = || case.path.iter().map(|id| &self.fixes[*id]);
        let refusal = match &case.state {
            State::Stopped(setback) => &setback.refusal,
            _ => fixes().find_map(|fix| fix.ended.as_ref())?,
        };
        let tries = fixes().filter(|fix| fix.ended.is_some()).flat_map(|fix| &fix.tries);
        Some(Review {
            test_name: self.redacted(&case.issue.test_name),
            refusal: self.redacted_refusal(refusal),
            site: fixes().next_back().map(Fix::site).or_else(|| case.site.clone()),
            // That heal should be run is no news here.
            diagnosis: self.diagnosed(&case.issue).filter(|it| {
                !matches!(it.kind, FailureKind::SelectorDrift | FailureKind::Unknown)
                    && !self.repairs.contains(&it.kind)
            }),
            screenshot: case.screenshot.borrow().clone(),
            tries: tries
                .map(|it| Try {
                    locator: self.redacted(&it.locator),
                    outcome: mask_personal(&self.redactor.borrow().redact_log(&it.outcome)),
                })
                .collect(),
        })
    }

    pub(super) fn redacted(&self, text: &str) -> String {
        self.redactor.borrow().redact(text)
    }

    fn redacted_refusal(&self, refusal: &Refusal) -> Refusal {
        refusal
            .reason
            .because(clip(mask_personal(&self.redactor.borrow().redact_log(&refusal.detail)).trim_end(), 1500))
    }
}
