//! Finds where a failing locator is defined in a repository.
//!
//! The failing test is run on paper, and the strings that it gives to lookups are compared with the
//! locator. Where that leads nowhere, the suite is searched by value.

mod candidate;
mod cases;
mod catalog;
mod files;
mod ir;
pub mod language;
mod ownership;
mod radius;
mod reached;
mod run;
mod search;
mod stack;
mod usage;
mod wanted;

use crate::base::test_id::TestId;
use crate::web::locator::{Link, Locator};
use anyhow::{Context, Result, ensure};
use candidate::Evidence;
use catalog::Catalog;
use files::{Files, Place};
use radius::Radius;
use serde::Serialize;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

/// Room for the deepest nesting that lowering and running allow, also in a debug build.
const STACK_BYTES: usize = 64 << 20;
/// How many tests of a file are run when the failing one cannot be told.
const MAX_GUESSED_TESTS: usize = 40;

/// A lazy index of one repository. It reads each file once, so open another after an edit.
pub struct Suite {
    catalog: Catalog,
    radius: OnceLock<Radius>,
    threads: rayon::ThreadPool,
}

pub struct Query<'a> {
    pub test: &'a TestId,
    pub test_file: Option<&'a str>,
    /// May hold stack frames, with another machine's paths.
    pub error: &'a str,
    pub locator: &'a Locator,
}

pub struct Located {
    pub test: Option<TestSource>,
    /// Best first, and for every link of a chain, since only the page can tell which broke.
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug)]
pub struct TestSource {
    /// As complete as the source tells.
    pub id: TestId,
    pub file: String,
    pub line: usize,
    /// The test's method, call or scenario.
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    /// From the repository's root, with forward slashes.
    pub file: String,
    pub line: usize,
    /// In characters. Like the line, it counts from 1.
    pub column: usize,
    /// The bytes of the whole value expression in the decoded text, quotes included.
    #[serde(skip)]
    pub span: Range<usize>,
    /// The index of the link that it defines; of the first, if it defines several.
    pub link: usize,
    pub part: Part,
    /// Whether the failing test was seen to reach it.
    pub reached: bool,
    /// The calls that lead to it from the test.
    pub via: Vec<Step>,
    /// Whether another site for the same link and part is as likely.
    pub tied: bool,
    /// Whether the test also types or asserts this string, so that an edit would change more than a locator.
    pub is_data: bool,
    /// The lookup that is handed this value, as an empty span at its name. It may lie in a helper far from here.
    #[serde(skip)]
    pub call: Option<Box<Self>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// The expression gives the link's value.
    Whole,
    /// It has holes that are filled at run time.
    Template,
    /// It is put into a template or a factory elsewhere, or serves as test data too.
    Argument,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub file: String,
    pub line: usize,
    pub name: String,
}

impl Site {
    pub fn is_at(&self, other: &Self) -> bool {
        self.file == other.file && self.span == other.span
    }
}

impl Suite {
    pub fn open(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "{} is not a directory", root.display());
        let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let threads = threads.context("could not start the threads that read the source")?;
        Ok(Self { catalog: Catalog::new(Files::list(root)), radius: OnceLock::new(), threads })
    }

    pub fn locate(&self, query: &Query) -> Located {
        self.threads.install(|| self.locate_here(query))
    }

    /// For an error that names no locator: the one lookup that the test makes on the lines of its stack.
    pub fn looked_up_on_stack(&self, test: &TestId, test_file: Option<&str>, error: &str) -> Option<Locator> {
        self.threads.install(|| {
            let case = cases::find(&self.catalog, test, test_file).cases.into_iter().next()?;
            let files = &self.catalog.files;
            stack::Stack::read(files, error).lookup_in(files, &case.run(&self.catalog)).map(Locator::from)
        })
    }

    /// Every test that reaches a site. The first call runs the whole suite on paper.
    pub fn tests_reaching(&self, site: &Site) -> Vec<TestId> {
        let Some(file) = self.catalog.files.at(&site.file) else { return Vec::new() };
        self.radius().tests_reaching(Place { file, span: ir::Span { start: site.span.start, end: site.span.end } })
    }

    /// The other places from which a test looks up this link of the locator, each with those tests.
    pub fn copies_of(&self, site: &Site, locator: &Locator, link: usize) -> Vec<(Site, Vec<TestId>)> {
        let (files, needs) = (&self.catalog.files, wanted::needs(locator));
        let Some(need) = needs.iter().find(|need| need.link == link && need.is_site) else { return Vec::new() };
        let places =
            self.radius().looking_up(need, site.part).into_iter().filter(|(it, _)| !files.is_application(it.file));
        let mut copies: Vec<_> = places
            .map(|(place, is_data)| {
                let Place { file, span } = place;
                let (line, column) = (files.line(file, span.start), files.column(file, span.start));
                let (file, span, via) = (files.path(file).to_owned(), span.start..span.end, Vec::new());
                let (part, call) = (site.part, None);
                let copy =
                    Site { file, line, column, span, link, via, is_data, reached: true, tied: false, part, call };
                (copy, self.radius().tests_reaching(place))
            })
            .filter(|(copy, _)| !copy.is_at(site))
            .collect();
        copies.sort_by_cached_key(|(copy, _)| (copy.file.clone(), copy.span.start));
        copies
    }

    fn radius(&self) -> &Radius {
        self.radius.get_or_init(|| self.threads.install(|| Radius::measure(&self.catalog)))
    }

    /// Every test that can be asked for by name, with its file.
    pub fn tests(&self) -> Vec<(TestId, String)> {
        self.threads.install(|| {
            let cases = radius::test_files(&self.catalog).into_iter().flat_map(|file| cases::list(&self.catalog, file));
            let named = cases.filter(cases::Case::is_fully_named);
            named.map(|case| (case.id, self.catalog.files.path(case.file).to_owned())).collect()
        })
    }

    /// The whole line that a site starts on.
    pub fn source_line(&self, site: &Site) -> &str {
        let files = &self.catalog.files;
        files.at(&site.file).and_then(|file| files.text(file).lines().nth(site.line - 1)).unwrap_or_default()
    }

    fn locate_here(&self, query: &Query) -> Located {
        let (catalog, files, needs) = (&self.catalog, &self.catalog.files, wanted::needs(query.locator));
        let failure = reached::Failure {
            files,
            needs: &needs,
            stack: stack::Stack::read(files, query.error),
            error: query.error,
        };
        let found = cases::find(catalog, query.test, query.test_file);
        let cases = &found.cases[..found.cases.len().min(MAX_GUESSED_TESTS)];
        let traces: Vec<_> = cases.iter().map(|case| case.run(catalog)).collect();
        let mut candidates: Vec<_> =
            cases.iter().zip(&traces).flat_map(|(it, trace)| failure.reached(trace, it.file)).collect();
        if let ([Link::Opaque(_)], [need]) = (&query.locator.links[..], &needs[..]) {
            candidates.extend(search::in_named_field(catalog, need));
        }
        let is_settled = |need: usize| {
            let settles =
                |rank: &candidate::Rank| rank.evidence == Evidence::LookedUp && (rank.fit.is_telling || rank.chain > 1);
            !needs[need].is_site || candidates.iter().any(|it| it.need == need && settles(&it.rank))
        };
        if !(0..needs.len()).all(is_settled) {
            let test_file = cases.first().map(|case| case.file).or_else(|| files.at(query.test_file?));
            let reached: std::collections::HashSet<Place> = candidates.iter().map(|it| it.place).collect();
            let searched = search::candidates(catalog, &failure, &traces, test_file);
            candidates.extend(
                searched.into_iter().map(|it| candidate::Candidate { reached: reached.contains(&it.place), ..it }),
            );
        }
        let test = if found.is_by_name {
            cases.first().map(|case| TestSource {
                id: case.reportable_id(query.test),
                file: files.path(case.place.file).to_owned(),
                line: files.line(case.place.file, case.place.span.start),
                text: files.source(case.place).to_owned(),
            })
        } else {
            None
        };
        Located { test, sites: candidate::choose(files, &needs, candidates) }
    }
}
