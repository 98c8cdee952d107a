//! What triage keeps from traces: baselines from passing tests, and extracts to travel with the handoff.

use super::Failure;
use crate::checkout::Branches;
use crate::locator::{Link, Property, Strategy};
use crate::page::Page;
use crate::page::recording::{Recording, RequestKind, Shapes, joined, route};
use crate::queue::{Evidence, Extract};
use crate::report::{Status, TestRun};
use crate::secrets::Redactor;
use crate::store::{GreenRun, Store};
use anyhow::Result;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A locator that blocks hundreds of tests is reproduced with one of them.
const EXTRACTS_A_LOCATOR: usize = 5;
const MAX_EXTRACTS: usize = 200;
/// Under the limit on reading an evidence file.
const MAX_EXTRACTS_BYTES: usize = 200 << 20;
const MAX_READERS: usize = 4;
/// Building a page recurses as deep as it nests.
const READER_STACK_BYTES: usize = 64 << 20;

/// Every recording is read before anything is written, since one test may show what another typed.
/// Gives what the real endpoints answered.
pub fn learn_secrets(run: &TestRun, redactor: &mut Redactor) -> Result<Shapes> {
    let paths: BTreeSet<&Path> = run.results.iter().filter_map(|result| result.trace.as_deref()).collect();
    if paths.is_empty() {
        return Ok(Shapes::new());
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_READERS);
    let readers = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(READER_STACK_BYTES).build()?;
    let gist_of =
        |path: &Path| Recording::try_read(path).map(|it| (it.shapes(false), (names_in(&it), it.secrets))).ok();
    let (shapes, (names, secrets)): (Vec<_>, (Vec<_>, Vec<_>)) =
        readers.install(|| paths.into_par_iter().filter_map(gist_of).unzip());
    redactor.learn_vocabulary(names.into_iter().flatten());
    redactor.learn(secrets.into_iter().flatten());
    let shapes = shapes.into_iter().flatten().filter(|(_, shape)| !shape.is_complaint());
    Ok(joined(shapes.map(|(endpoint, shape)| (redactor.redact(&endpoint), shape))))
}

/// The routes of a test's pages, and the ids and classes in its locators. A text may be a secret that a page repeats.
fn names_in(recording: &Recording) -> BTreeSet<String> {
    let documents = recording.requests.iter().filter(|request| request.kind == RequestKind::Document);
    let links = recording.steps.iter().flat_map(|step| &step.locator.links);
    let identifiers = links.filter_map(|link| match link {
        Link::GetBy(Property::TestId, id) => Some(id.value()),
        Link::Selector(Strategy::LinkText | Strategy::PartialLinkText, _) => None,
        Link::Selector(_, selector) => selector.split(['[', '(', '=']).next(),
        _ => None,
    });
    documents.map(|request| route(&request.url)).chain(identifiers.map(str::to_owned)).collect()
}

/// Gives the number of tests whose baseline was kept.
pub fn keep_baselines(
    run: &TestRun,
    root: &Path,
    branches: &Branches,
    limit_mb: u64,
    redactor: &mut Redactor,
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
        if let Some(green) = green.filter(|green| !green.hits.is_empty() || !green.shapes.is_empty()) {
            store.keep(branches.base(), test, green)?;
            kept += 1;
        }
    }
    store.shrink(limit_mb.saturating_mul(1 << 20), &branches.default)?;
    Ok(kept)
}

pub fn extracts(failures: &[Failure], root: &Path, branches: &Branches, redactor: &Redactor) -> Evidence {
    let (store, mut tests) = (Store::open_if_present(root).ok().flatten(), BTreeMap::new());
    let (mut seen, mut room) = (std::collections::HashMap::new(), MAX_EXTRACTS_BYTES);
    let is_sampled = |failure: &&Failure| {
        failure.queued
            && *seen.entry(failure.locator.clone()).and_modify(|times| *times += 1).or_insert(1) <= EXTRACTS_A_LOCATOR
    };
    for Failure { result, locator, .. } in failures.iter().filter(is_sampled).take(MAX_EXTRACTS) {
        let recording = result.trace.as_deref().and_then(Recording::read);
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
        if let Some(left) = room.checked_sub(extract.weight()).filter(|left| *left < room) {
            room = left;
            tests.insert(result.id.to_string(), extract);
        }
    }
    Evidence::new(tests)
}
