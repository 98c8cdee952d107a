//! Which tests reach which strings, for the whole suite.

use super::catalog::Catalog;
use super::files::{FileId, Place};
use super::language::FRONT_ENDS;
use super::run::meaning::Meaning;
use super::wanted::Need;
use super::{Part, candidate, cases};
use crate::base::test_id::TestId;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap, HashSet};

pub struct Radius {
    tests: Vec<TestId>,
    /// Indices into `tests`.
    reaching: HashMap<Place, Vec<usize>>,
    lookups: HashSet<Lookup>,
}

/// A string that a test gave to a lookup, and one of the places that make it up.
#[derive(PartialEq, Eq, Hash)]
struct Lookup {
    meaning: Meaning,
    value: String,
    place: Place,
    part: Part,
    /// The test also types or asserts it.
    is_data: bool,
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
            let lookups = terms.clone().filter(|term| term.meaning != Meaning::Unknown).flat_map(|term| {
                candidate::places(&term.text, &|_| false).into_iter().map(|(place, part)| {
                    let is_data = (term.meaning.is_wording() || part == Part::Argument) && trace.data.contains(&place);
                    Lookup { meaning: term.meaning, value: term.text.value.clone(), place, part, is_data }
                })
            });
            let places =
                terms.flat_map(|term| term.text.parts().into_iter().filter_map(|it| it.place).chain(term.call));
            (places.collect::<HashSet<Place>>(), lookups.collect::<HashSet<Lookup>>())
        });
        let mut reaching: HashMap<Place, Vec<usize>> = HashMap::new();
        let mut lookups = HashSet::new();
        for (index, (places, own)) in reached.collect::<Vec<_>>().into_iter().enumerate() {
            lookups.extend(own);
            for place in places {
                reaching.entry(place).or_default().push(index);
            }
        }
        Self { tests: cases.into_iter().map(|case| case.id).collect(), reaching, lookups }
    }

    /// The places that give exactly this string to a lookup, and whether each is test data too.
    pub fn looking_up(&self, need: &Need, part: Part) -> HashMap<Place, bool> {
        let fits = |it: &&Lookup| it.part == part && need.fit(it.meaning, &it.value).is_some_and(|fit| fit.is_exact);
        let mut places = HashMap::new();
        for lookup in self.lookups.iter().filter(fits) {
            *places.entry(lookup.place).or_default() |= lookup.is_data;
        }
        places
    }

    pub fn tests_reaching(&self, place: Place) -> Vec<TestId> {
        let tests = self.reaching.get(&place).into_iter().flatten().map(|index| &self.tests[*index]);
        tests.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }
}

/// Leaves out the application's unit tests, which are often the greater part.
pub fn test_files(catalog: &Catalog) -> Vec<FileId> {
    let files = &catalog.files;
    let all: Vec<FileId> = files.ids().filter(|file| files.holds_tests(*file)).collect();
    let of = |name| {
        all.iter().copied().filter(move |file| files.front_end(*file).map(super::language::FrontEnd::name) == name)
    };
    let mut kept: Vec<FileId> = of(None).collect();
    for front_end in FRONT_ENDS {
        let mut own = of(Some(front_end.name())).collect();
        front_end.drop_unit_tests(files, &mut own);
        kept.append(&mut own);
    }
    kept.sort_unstable();
    kept
}
