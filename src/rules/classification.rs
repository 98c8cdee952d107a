//! Gives every failure its verdict, and a first diagnosis from its error.

use super::diagnosis::{self, Diagnosis, Scene};
use super::observation::{is_unsettled, observe};
use super::verdict::{Category, Classification, Confidence, FLAKY, Verdict, verdict_on};
use crate::suite::report::{Status, TestResult};
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::recording::{Recording, Shapes};
use std::path::Path;
use std::rc::Rc;

const RELOCATED: Verdict = Verdict {
    classification: Classification::AutomationIssue,
    confidence: Confidence::High,
    root_cause_category: Category::ElementNotFound,
    reason: "The locator matches nothing, and what it matched in the last green run seems to be still on the page.",
};

pub struct Failure<'a> {
    pub result: &'a TestResult,
    pub locator: Option<Locator>,
    pub verdict: Verdict,
    pub queued: bool,
    /// From the error alone, until the recordings have been read.
    pub diagnosis: Diagnosis,
    /// Reproduces a regression.
    pub script: Option<String>,
}

/// What a failure's recording adds to its error.
#[derive(Clone)]
pub struct Examined {
    pub diagnosis: Diagnosis,
    pub script: Option<String>,
    /// The first locator that found nothing.
    pub missed: Option<Locator>,
}

pub fn classify(
    results: &[TestResult],
    heal_ambiguous: bool,
    recording_of: impl Fn(&TestResult) -> Option<Rc<Recording>>,
) -> Vec<Failure<'_>> {
    // Without a green run, no page is compared or masked.
    let redactor = &crate::base::secrets::Redactor::default();
    let failed = results.iter().filter(|result| matches!(result.status, Status::Failed | Status::Flaky));
    let failures = failed.map(|result| {
        let told = Symptom::read(&result.error);
        // A trace is large, and can only bear on a doubt; a probe's recording also shows a check on a missing element.
        let may_tell = |path: &&Path| {
            is_unsettled(&told) || (told.kind == Sign::WrongValue && path.extension().is_none_or(|it| it != "zip"))
        };
        let recording = result.trace.as_deref().filter(may_tell).and_then(|_| recording_of(result));
        let (symptom, _) = observe(&result.error, recording.as_deref());
        let verdict = if result.status == Status::Flaky { FLAKY } else { verdict_on(&symptom) };
        let queued = verdict.qualifies(heal_ambiguous);
        let (error, passed_on_retry) = (&result.error, result.status == Status::Flaky);
        let (test_name, contracts) = (result.id.short_name(), &Shapes::new());
        let scene = Scene {
            error,
            test_name,
            symptom: &symptom,
            passed_on_retry,
            recording: None,
            step: None,
            green: None,
            contracts,
            mended: &[],
            redactor,
        };
        Failure { result, diagnosis: scene.diagnose(), script: None, locator: symptom.locator, verdict, queued }
    });
    failures.collect()
}

impl Failure<'_> {
    /// What passes the heal gate stays as it is, since heal reproduces it and looks for itself.
    pub fn take(&mut self, Examined { diagnosis, script, missed }: Examined) {
        // An error cannot tell a stale locator from a list with no data, or from a wrong answer, but the pages can.
        if diagnosis.has_successor && missed.is_some() {
            self.locator = missed;
            (self.verdict, self.queued) = (if self.queued { self.verdict } else { RELOCATED }, true);
        }
        let (classification, category) = match diagnosis.kind {
            _ if self.queued => (self.verdict.classification, self.verdict.root_cause_category),
            diagnosis::FailureKind::Regression => (Classification::ProductBug, self.verdict.root_cause_category),
            diagnosis::FailureKind::StaleMock | diagnosis::FailureKind::Timing => {
                (Classification::AutomationIssue, self.verdict.root_cause_category)
            }
            diagnosis::FailureKind::Environment => (Classification::Unknown, Category::EnvironmentIssue),
            diagnosis::FailureKind::ContractDrift => (Classification::Unknown, self.verdict.root_cause_category),
            diagnosis::FailureKind::Unknown if diagnosis.key.is_some() => (Classification::Unknown, Category::Timeout),
            diagnosis::FailureKind::SelectorDrift | diagnosis::FailureKind::Unknown => {
                (self.verdict.classification, self.verdict.root_cause_category)
            }
        };
        if classification != self.verdict.classification {
            self.verdict.confidence = Confidence::Medium;
        }
        (self.verdict.classification, self.verdict.root_cause_category) = (classification, category);
        (self.diagnosis, self.script) = (diagnosis, script);
    }
}
