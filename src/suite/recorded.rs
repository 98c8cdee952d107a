//! What all the recordings of a test run tell together.

use super::report::{Status, TestResult, TestRun};
use crate::base::secrets::Redactor;
use crate::web::locator::{Link, Property, Strategy};
use crate::web::recording::{Recording, RequestKind, Shapes, joined, route};
use anyhow::Result;
use rayon::prelude::*;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_READERS: usize = 4;
/// Building a page recurses as deep as it nests.
const READER_STACK_BYTES: usize = 64 << 20;
/// How much text the recordings that stay in memory may have come from. Their pages take a few times as much.
const MAX_KEPT_BYTES: u64 = 96 << 20;

/// The recordings of some runs. Each is read once, unless they are too many to keep.
#[derive(Default)]
pub struct Recordings {
    /// `None` for one that cannot be read.
    kept: RefCell<HashMap<PathBuf, Option<Rc<Recording>>>>,
    /// What the real endpoints answered.
    pub shapes: Shapes,
}

impl Recordings {
    /// Every recording is read before anything is written, since one test may show what another typed.
    pub fn learn(run: &TestRun, redactor: &mut Redactor) -> Result<Self> {
        // A failure's is needed most often.
        let traced = run.results.iter().filter_map(|it| Some((it.status < Status::Flaky, it.trace.as_deref()?)));
        let mut paths = traced.collect::<BTreeSet<_>>().into_iter().map(|(_, path)| path);
        let gist_of = |it: &Recording| (it.shapes(false), (names_in(it), it.secrets.clone()));
        let (mut kept, mut gists, mut weight) = (HashMap::new(), Vec::new(), 0);
        while weight < MAX_KEPT_BYTES
            && let Some(path) = paths.next()
        {
            let recording = kept.entry(path.to_owned()).or_insert_with(|| Recording::read(path).map(Rc::new));
            gists.extend(recording.as_deref().map(gist_of));
            weight += recording.as_ref().map_or(0, |it| it.weight);
        }
        let rest: Vec<&Path> = paths.collect();
        if !rest.is_empty() {
            let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_READERS);
            let readers =
                rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(READER_STACK_BYTES).build()?;
            let read = |path: &Path| Recording::try_read(path).ok().as_ref().map(gist_of);
            readers.install(|| gists.par_extend(rest.into_par_iter().filter_map(read)));
        }
        let (shapes, (names, secrets)): (Vec<_>, (Vec<_>, Vec<_>)) = gists.into_iter().unzip();
        redactor.learn_vocabulary(names.into_iter().flatten());
        redactor.learn(secrets.into_iter().flatten());
        let shapes = shapes.into_iter().flatten().filter(|(_, shape)| !shape.is_complaint());
        let shapes = joined(shapes.map(|(endpoint, shape)| (redactor.redact(&endpoint), shape)));
        Ok(Self { kept: kept.into(), shapes })
    }

    pub fn absorb(&mut self, other: Self) {
        self.kept.get_mut().extend(other.kept.into_inner());
    }

    pub fn of(&self, result: &TestResult) -> Option<Rc<Recording>> {
        let path = result.trace.as_deref()?;
        self.kept.borrow().get(path).cloned().unwrap_or_else(|| Recording::read(path).map(Rc::new))
    }

    /// For its last use, after which its pages are freed.
    pub fn take(&self, result: &TestResult) -> Option<Recording> {
        let path = result.trace.as_deref()?;
        match self.kept.borrow_mut().remove(path) {
            Some(kept) => Rc::into_inner(kept?).or_else(|| Recording::read(path)),
            None => Recording::read(path),
        }
    }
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
