//! What triage keeps from traces: baselines from passing tests, and extracts to travel with the handoff.

use super::Failure;
use crate::checkout::Branches;
use crate::page::Page;
use crate::page::recording::Recording;
use crate::queue::{Evidence, Extract};
use crate::report::{Status, TestRun};
use crate::secrets::Redactor;
use crate::store::{GreenRun, Store};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

/// A locator that blocks hundreds of tests is reproduced with one of them.
const EXTRACTS_A_LOCATOR: usize = 5;
const MAX_EXTRACTS: usize = 200;

/// Gives the number of tests whose baseline was kept.
pub fn keep_baselines(
    run: &TestRun,
    root: &Path,
    branches: &Branches,
    limit_mb: u64,
    redactor: &Redactor,
) -> Result<usize> {
    let traced: Vec<_> = run
        .results
        .iter()
        .filter(|result| result.status == Status::Passed)
        .filter_map(|result| Some((&result.id, result.trace.as_ref()?)))
        .collect();
    if traced.is_empty() {
        return Ok(0);
    }
    let (mut store, mut kept) = (Store::open(root)?, 0);
    for (test, path) in traced {
        let green = Recording::read(path).map(|recording| GreenRun::from_recording(&recording, redactor));
        if let Some(green) = green.filter(|green| !green.hits.is_empty()) {
            store.keep(branches.base(), test, green)?;
            kept += 1;
        }
    }
    store.shrink(limit_mb.saturating_mul(1 << 20), &branches.default)?;
    Ok(kept)
}

/// Also teaches `redactor` the secrets that the failing tests' traces show.
pub fn extracts(failures: &[Failure], root: &Path, branches: &Branches, redactor: &mut Redactor) -> Evidence {
    let (store, mut tests) = (Store::open_if_present(root).ok().flatten(), BTreeMap::new());
    let mut seen = std::collections::HashMap::new();
    // The errors of the failures that are left travel in the handoff too.
    for failure in failures.iter().filter(|failure| !failure.queued).take(MAX_EXTRACTS) {
        redactor.learn(failure.result.trace.as_deref().and_then(Recording::read).iter().flat_map(|it| &it.secrets));
    }
    let is_sampled = |failure: &&Failure| {
        failure.queued
            && *seen.entry(failure.locator.clone()).and_modify(|times| *times += 1).or_insert(1) <= EXTRACTS_A_LOCATOR
    };
    for Failure { result, locator, .. } in failures.iter().filter(is_sampled).take(MAX_EXTRACTS) {
        let recording = result.trace.as_deref().and_then(Recording::read);
        redactor.learn(recording.iter().flat_map(|recording| &recording.secrets));
        let traced = recording
            .as_ref()
            .zip(locator.as_ref())
            .and_then(|(recording, locator)| Some(Page::clone(&recording.miss_of(locator)?.sight()?.page)));
        let saved = || {
            Page::read(
                result
                    .saved_page
                    .as_ref()
                    .filter(|path| path.canonicalize().is_ok_and(|path| path.starts_with(root)))?,
            )
            .ok()
        };
        let extract = Extract {
            failing_page: traced.or_else(saved).map(|page| page.map_strings(|text| redactor.redact(text))),
            green_run: store.as_ref().and_then(|store| store.green_run(&branches.for_baselines(), &result.id).ok()?),
        };
        if extract.failing_page.is_some() || extract.green_run.is_some() {
            tests.insert(result.id.to_string(), extract);
        }
    }
    Evidence::new(tests)
}
