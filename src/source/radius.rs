//! Which tests reach which strings, for the whole suite.

use super::cases;
use super::catalog::Catalog;
use super::files::{FileId, Format, Place};
use super::run::meaning::Meaning;
use super::syntax::Language;

use crate::test_id::TestId;
use crate::text::regex;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Radius {
    tests: Vec<TestId>,
    /// Indices into `tests`.
    reaching: HashMap<Place, Vec<usize>>,
}

impl Radius {
    /// Runs every test on paper.
    pub fn measure(catalog: &Catalog) -> Self {
        let cases = test_files(catalog).into_par_iter().flat_map_iter(|file| cases::list(catalog, file));
        // A test whose title is made at run time cannot be asked for by name.
        let cases: Vec<_> = cases.filter(cases::Case::is_fully_named).collect();
        let reached = cases.par_iter().map(|case| {
            let trace = case.run(catalog);
            let terms = trace.sightings.iter().flat_map(|sighting| {
                sighting.terms.iter().filter(|term| sighting.acts || term.meaning == Meaning::Unknown)
            });
            terms.flat_map(|term| term.text.parts()).filter_map(|part| part.place).collect::<HashSet<Place>>()
        });
        let mut reaching: HashMap<Place, Vec<usize>> = HashMap::new();
        for (index, places) in reached.collect::<Vec<_>>().into_iter().enumerate() {
            for place in places {
                reaching.entry(place).or_default().push(index);
            }
        }
        Self { tests: cases.into_iter().map(|case| case.id).collect(), reaching }
    }

    pub fn tests_reaching(&self, place: Place) -> Vec<TestId> {
        let tests = self.reaching.get(&place).into_iter().flatten().map(|index| &self.tests[*index]);
        tests.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }
}

/// Leaves out the application's unit tests, which are often the greater part.
pub fn test_files(catalog: &Catalog) -> Vec<FileId> {
    let files = &catalog.files;
    let module = |file: FileId| files.path(file).split_once("src/").map_or("", |(module, _)| module);
    let java = files.ids().filter(|file| files.is_java(*file));
    let browser_modules: HashSet<&str> = java.filter(|file| files.drives_a_browser(*file)).map(module).collect();
    let is_unit_test = |file: FileId| match files.format(file) {
        Format::Code(Language::Java) => {
            let is_in_a_suite = browser_modules.is_empty() || browser_modules.contains(module(file));
            !(is_in_a_suite || regex!("(?i)e2e|test|ui|acceptance").is_match(module(file)))
                || files.text(file).contains("org.mockito")
        }
        Format::Code(_) => files.is_beside_application(file),
        _ => false,
    };
    files.ids().filter(|file| files.holds_tests(*file) && !is_unit_test(*file)).collect()
}
