//! Gives each failure its diagnosis, reading as many recordings as a build can afford.

use super::{AUTOMATION_ISSUE, ELEMENT_NOT_FOUND, Failure, HIGH, Verdict, settle::settle};
use crate::diagnosis::{Diagnosis, Kind, Scene, script};
use crate::page::recording::{Recording, Shapes};
use crate::report::Status;
use crate::secrets::Redactor;
use crate::store::Store;
use std::collections::HashMap;

/// Past this many, a failure takes the diagnosis of an earlier one with the same error.
const MAX_RECORDINGS: usize = 150;

const RELOCATED: Verdict = Verdict {
    classification: AUTOMATION_ISSUE,
    confidence: HIGH,
    root_cause_category: ELEMENT_NOT_FOUND,
    reason: "The locator matches nothing, and what it matched in the last green run is still on the page.",
};

/// `shapes` are what this build's real endpoints answered.
pub fn diagnose(
    failures: &mut [Failure],
    store: Option<&Store>,
    branches: &[String],
    shapes: &Shapes,
    redactor: &Redactor,
) {
    let mut contracts = store.and_then(|store| store.contracts(branches).ok()).unwrap_or_default();
    contracts.extend(shapes.clone());
    let mut first_of: HashMap<String, (Diagnosis, Option<String>)> = HashMap::new();
    for (failure, read) in failures.iter_mut().filter(|failure| failure.result.trace.is_some()).zip(1..) {
        let (result, signature) = (failure.result, super::cause::signature(failure));
        if let Some(known) = first_of.get(&signature).filter(|_| read > MAX_RECORDINGS) {
            failure.take(known.clone());
            continue;
        }
        let recording = result
            .trace
            .as_deref()
            .filter(|_| read <= 2 * MAX_RECORDINGS)
            .and_then(|path| Recording::try_read(path).ok());
        let green =
            store.filter(|_| recording.is_some()).and_then(|store| store.green_run(branches, &result.id).ok()?);
        let (symptom, step) = settle(&result.error, recording.as_ref());
        let scene = Scene {
            error: &result.error,
            test_name: result.id.short_name(),
            symptom: &symptom,
            passed_on_retry: result.status == Status::Flaky,
            recording: recording.as_ref(),
            step,
            green: green.as_ref(),
            contracts: &contracts,
            mended: &[],
        };
        let diagnosis = scene.diagnose();
        let steps = (diagnosis.kind == Kind::Regression).then(|| script(&scene, redactor)).flatten();
        first_of.entry(signature).or_insert_with(|| (diagnosis.clone(), steps.clone()));
        failure.take((diagnosis, steps));
    }
    // `--reproduce` records one test for all that miss a locator.
    for failure in failures.iter_mut().filter(|it| it.result.trace.is_none() && it.locator.is_some()) {
        if let Some(known) = first_of.get(&super::cause::signature(failure)) {
            failure.take(known.clone());
        }
    }
}

impl Failure<'_> {
    /// What passes the heal gate stays as it is, since heal reproduces it and looks for itself.
    fn take(&mut self, (diagnosis, script): (Diagnosis, Option<String>)) {
        // An error cannot tell a stale locator from a list with no data, but the pages can.
        if diagnosis.has_successor && !self.queued && self.verdict.root_cause_category == ELEMENT_NOT_FOUND {
            (self.verdict, self.queued) = (RELOCATED, true);
        }
        let (classification, category) = match diagnosis.kind {
            _ if self.queued => (self.verdict.classification, self.verdict.root_cause_category),
            Kind::Regression => ("PRODUCT_BUG", self.verdict.root_cause_category),
            Kind::StaleMock | Kind::Timing => (AUTOMATION_ISSUE, self.verdict.root_cause_category),
            Kind::Environment => ("UNKNOWN", "ENVIRONMENT_ISSUE"),
            Kind::ContractDrift => ("UNKNOWN", self.verdict.root_cause_category),
            Kind::Unknown if diagnosis.key.is_some() => ("UNKNOWN", "TIMEOUT"),
            Kind::SelectorDrift | Kind::Unknown => (self.verdict.classification, self.verdict.root_cause_category),
        };
        if classification != self.verdict.classification {
            self.verdict.confidence = "MEDIUM";
        }
        (self.verdict.classification, self.verdict.root_cause_category) = (classification, category);
        (self.diagnosis, self.script) = (diagnosis, script);
    }
}
