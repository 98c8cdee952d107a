//! Gives each failure its diagnosis, reading as many recordings as a build can afford.

use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::rules::classification::{Examined, Failure};
use crate::rules::diagnosis::{FailureKind, Scene, script};
use crate::rules::lookups::Lookups;
use crate::rules::observation::observe;
use crate::suite::recorded::Recordings;
use crate::suite::report::Status;
use std::collections::HashMap;

/// Past this many, a failure takes the diagnosis of an earlier one with the same error.
const MAX_RECORDINGS: usize = 150;

pub fn diagnose(
    failures: &mut [Failure],
    store: Option<&Store>,
    branches: &[String],
    recordings: &Recordings,
    redactor: &Redactor,
) {
    let mut contracts = store.and_then(|store| store.contracts(branches).ok()).unwrap_or_default();
    contracts.extend(recordings.shapes.clone());
    let mut first_of: HashMap<String, Examined> = HashMap::new();
    for (failure, read) in failures.iter_mut().filter(|failure| failure.result.trace.is_some()).zip(1..) {
        let (result, signature) = (failure.result, crate::rules::cause::signature(failure));
        if read > MAX_RECORDINGS
            && let Some(known) = first_of.get(&signature)
        {
            failure.take(known.clone());
            continue;
        }
        let recording = if read <= 2 * MAX_RECORDINGS { recordings.of(result) } else { None };
        let green = recording.as_deref().zip(store).and_then(|(recording, store)| {
            let run = store.green_run(branches, &result.id).ok()??;
            let data = run.data_in(recording, &Clone::clone);
            Some(if data.is_empty() { run } else { run.with_data(&data) })
        });
        let (symptom, step) = observe(&result.error, recording.as_deref());
        let earlier = recording.as_deref().filter(|_| result.status == Status::Failed).and_then(|recording| {
            let lookups = Lookups { recording, green: green.as_ref(), test_name: result.id.short_name(), redactor };
            lookups.first_difference(&symptom, step)
        });
        let (symptom, step) = earlier.map_or((symptom, step), |(symptom, step)| (symptom, Some(step)));
        let scene = Scene {
            error: &result.error,
            test_name: result.id.short_name(),
            symptom: &symptom,
            passed_on_retry: result.status == Status::Flaky,
            recording: recording.as_deref(),
            step,
            green: green.as_ref(),
            contracts: &contracts,
            mended: &[],
            redactor,
        };
        let diagnosis = scene.diagnose();
        let script = (diagnosis.kind == FailureKind::Regression).then(|| script(&scene, redactor)).flatten();
        let examined = Examined { diagnosis, script, missed: symptom.missed().cloned() };
        // An error with no locator says too little for one test's miss to stand for another's.
        let shared = Examined { missed: failure.locator.clone(), ..examined.clone() };
        first_of.entry(signature).or_insert(shared);
        failure.take(examined);
    }
    // `--reproduce` records one test for all that miss a locator.
    for failure in failures.iter_mut().filter(|it| it.result.trace.is_none() && it.locator.is_some()) {
        if let Some(known) = first_of.get(&crate::rules::cause::signature(failure)) {
            failure.take(known.clone());
        }
    }
}
