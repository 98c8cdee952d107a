//! Gives every failure a class and a reason, and decides which are worth healing.

pub mod cause;
mod diagnose;
pub mod evidence;
pub mod idle_patterns;
mod opinion;
pub mod pipeline;
mod reproduce;
pub mod settle;

use crate::diagnosis::{Diagnosis, Scene};
use crate::locator::Locator;
use crate::locator::symptom::{Kind, Symptom};
use crate::page::recording::{Recording, Shapes};
use crate::report::{Status, TestResult};

pub const AUTOMATION_ISSUE: &str = "AUTOMATION_ISSUE";
pub const HIGH: &str = "HIGH";
pub const ELEMENT_NOT_FOUND: &str = "ELEMENT_NOT_FOUND";
/// Outside the gate, unless `heal_ambiguous` lets it in.
pub const AMBIGUOUS_LOCATOR: &str = "AMBIGUOUS_LOCATOR";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict {
    pub classification: &'static str,
    pub confidence: &'static str,
    pub root_cause_category: &'static str,
    pub reason: &'static str,
}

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

/// The gate, which heal checks again because others write queue files too.
pub fn qualifies(classification: &str, confidence: &str, category: &str, heal_ambiguous: bool) -> bool {
    let is = |word: &str, wanted: &str| word.trim().replace([' ', '-'], "_").eq_ignore_ascii_case(wanted);
    let is_locator = is(category, ELEMENT_NOT_FOUND)
        || is(category, "LOCATOR_STALE")
        || (heal_ambiguous && is(category, AMBIGUOUS_LOCATOR));
    is(classification, AUTOMATION_ISSUE) && is(confidence, HIGH) && is_locator
}

pub fn classify(results: &[TestResult], heal_ambiguous: bool) -> Vec<Failure<'_>> {
    let failed = results.iter().filter(|result| matches!(result.status, Status::Failed | Status::Flaky));
    let failures = failed.map(|result| {
        let told = Symptom::read(&result.error);
        // A trace is large, and can only bear on a doubt; a probe's recording also shows a check on a missing element.
        let may_tell =
            |path: &&std::path::Path| settle::is_unsettled(&told) || (told.kind == Kind::WrongValue && path.is_dir());
        let recording = result.trace.as_deref().filter(may_tell).and_then(Recording::read);
        let (symptom, _) = settle::settle(&result.error, recording.as_ref());
        let verdict = if result.status == Status::Flaky { FLAKY } else { verdict_on(&symptom) };
        let queued = qualifies(verdict.classification, verdict.confidence, verdict.root_cause_category, heal_ambiguous);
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
        };
        Failure { result, diagnosis: scene.diagnose(), script: None, locator: symptom.locator, verdict, queued }
    });
    failures.collect()
}

pub const FLAKY: Verdict = Verdict {
    classification: AUTOMATION_ISSUE,
    confidence: "MEDIUM",
    root_cause_category: "TIMEOUT",
    reason: "It passed on a retry, so it is flaky and its locators still match.",
};

#[rustfmt::skip]
pub fn verdict_on(symptom: &Symptom) -> Verdict {
    const BUG: &str = "PRODUCT_BUG";
    const UNKNOWN: &str = "UNKNOWN";
    let (classification, confidence, root_cause_category, reason) = match symptom.kind {
        Kind::NotFound if symptom.locator.is_some() =>
            (AUTOMATION_ISSUE, HIGH, ELEMENT_NOT_FOUND, "The locator matched no element."),
        Kind::NotFound =>
            (AUTOMATION_ISSUE, "MEDIUM", ELEMENT_NOT_FOUND, "An element was missing, but the error does not name its locator."),
        Kind::MissingOrHidden =>
            (AUTOMATION_ISSUE, "MEDIUM", ELEMENT_NOT_FOUND, "This wait reads the same for a missing and for a hidden element; --reproduce can tell."),
        Kind::EmptyList =>
            (UNKNOWN, "MEDIUM", ELEMENT_NOT_FOUND, "A list was empty, which missing data causes as well as a stale locator."),
        Kind::Ambiguous if symptom.locator.is_some() =>
            (AUTOMATION_ISSUE, HIGH, AMBIGUOUS_LOCATOR, "The locator matches several elements."),
        Kind::Ambiguous =>
            (AUTOMATION_ISSUE, "MEDIUM", AMBIGUOUS_LOCATOR, "A locator matches several elements."),
        Kind::Hidden => (BUG, "MEDIUM", "OTHER", "The element was found, but it is hidden."),
        Kind::Disabled => (BUG, "MEDIUM", "OTHER", "The element was found, but it is disabled."),
        Kind::Covered => (BUG, "MEDIUM", "OTHER", "The element was found, but another one covers it."),
        Kind::WrongValue =>
            (BUG, "MEDIUM", "ASSERTION_FAILURE", "The element was found, but its text, value or state is not the expected one."),
        Kind::StillPresent =>
            (BUG, "MEDIUM", "ASSERTION_FAILURE", "A check that an element is absent failed, and such a check is never healed."),
        Kind::Assertion => (UNKNOWN, "MEDIUM", "ASSERTION_FAILURE", "An assertion failed without naming a locator."),
        Kind::MissingOption => (UNKNOWN, "MEDIUM", "OTHER", "The list was found, but lacks the wanted option."),
        Kind::Stale => (AUTOMATION_ISSUE, "MEDIUM", "OTHER", "The element was found, then replaced before it was used."),
        Kind::InvalidSelector => (AUTOMATION_ISSUE, HIGH, "CODE_ISSUE", "The selector's syntax is invalid."),
        Kind::CodeError => (AUTOMATION_ISSUE, "MEDIUM", "CODE_ISSUE", "The test's own code threw an error."),
        Kind::WrongContext =>
            (UNKNOWN, "MEDIUM", "OTHER", "A frame, window or shadow root was missing, or an alert was open."),
        Kind::BrowserClosed =>
            (UNKNOWN, "MEDIUM", "ENVIRONMENT_ISSUE", "The page or the browser was closed during the test."),
        Kind::Unreachable =>
            (UNKNOWN, HIGH, "ENVIRONMENT_ISSUE", "The application or the browser could not be reached."),
        Kind::Timeout => (UNKNOWN, "LOW", "TIMEOUT", "It ran out of time without missing an element."),
        Kind::Unknown => (UNKNOWN, "LOW", "OTHER", "No rule knows this error."),
    };
    Verdict { classification, confidence, root_cause_category, reason }
}
