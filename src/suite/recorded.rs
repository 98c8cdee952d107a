//! What all the recordings of a test run tell together.

use super::report::TestRun;
use crate::base::secrets::Redactor;
use crate::web::locator::{Link, Property, Strategy};
use crate::web::recording::{Recording, RequestKind, Shapes, joined, route};
use anyhow::Result;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::Path;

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
