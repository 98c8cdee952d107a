//! What triage keeps from traces: baselines from passing tests, and extracts to travel with the handoff.

use crate::adapters::checkout::Branches;
use crate::adapters::queue::{Evidence, Extract};
use crate::adapters::store::Store;
use crate::base::files::real_path;
use crate::base::secrets::Redactor;
use crate::rules::classification::Failure;
use crate::suite::recorded::Recordings;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::web::page::Page;
use crate::web::recording::Recording;
use crate::web::recording::green_run::GreenRun;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

/// A locator that blocks hundreds of tests is reproduced with one of them.
const EXTRACTS_A_LOCATOR: usize = 5;
const MAX_EXTRACTS: usize = 200;
/// Under the limit on reading an evidence file.
const MAX_EXTRACTS_BYTES: usize = 200 << 20;

/// Gives the number of tests whose baseline was kept.
pub fn keep_baselines(
    run: &TestRun,
    recordings: &Recordings,
    root: &Path,
    branches: &Branches,
    limit_mb: u64,
    redactor: &mut Redactor,
) -> Result<usize> {
    let traced: Vec<_> = run.results.iter().filter(|it| it.status == Status::Passed && it.trace.is_some()).collect();
    if traced.is_empty() {
        return Ok(0);
    }
    let (mut store, mut kept) = (Store::open(root)?, 0);
    for result in traced {
        let green = recordings.take(result).map(|recording| GreenRun::from_recording(&recording, redactor));
        if let Some(green) =
            green.filter(|green| !(green.hits.is_empty() && green.shapes.is_empty() && green.absences.is_empty()))
        {
            store.keep(branches.base(), &result.id, green)?;
            kept += 1;
        }
    }
    store.borrow_last_hits(branches.base())?;
    store.shrink(limit_mb.saturating_mul(1 << 20), &branches.default)?;
    Ok(kept)
}

/// `keep` is shown each recording that is read for them.
pub fn extracts(
    failures: &[Failure],
    root: &Path,
    branches: &Branches,
    recordings: &Recordings,
    redactor: &Redactor,
    keep: &mut dyn FnMut(&TestResult, &Recording),
) -> Evidence {
    let (store, mut tests) = (Store::open_if_present(root).ok().flatten(), BTreeMap::new());
    let (mut seen, mut room) = (std::collections::HashMap::new(), MAX_EXTRACTS_BYTES);
    let is_sampled = |failure: &&Failure| {
        failure.queued
            && *seen.entry(failure.locator.clone()).and_modify(|times| *times += 1).or_insert(1) <= EXTRACTS_A_LOCATOR
    };
    for Failure { result, locator, .. } in failures.iter().filter(is_sampled).take(MAX_EXTRACTS) {
        let recording = recordings.take(result);
        if let Some(recording) = &recording {
            keep(result, recording);
        }
        let traced = recording
            .as_ref()
            .zip(locator.as_ref())
            .and_then(|(recording, locator)| Some(Page::clone(&recording.miss_of(locator)?.sight()?.page)));
        let saved = || {
            Page::read(
                result.saved_page.as_ref().filter(|path| real_path(path).is_ok_and(|path| path.starts_with(root)))?,
            )
            .ok()
        };
        let green_run = store.as_ref().and_then(|store| store.green_run(&branches.for_baselines(), &result.id).ok()?);
        let extract = Extract {
            failing_page: traced.or_else(saved).map(|page| page.map_strings(|text| redactor.redact(text))),
            green_run,
        };
        if let Some(left) = room.checked_sub(extract.weight()).filter(|left| *left < room) {
            room = left;
            tests.insert(result.id.to_string(), extract);
        }
    }
    Evidence::new(tests)
}
