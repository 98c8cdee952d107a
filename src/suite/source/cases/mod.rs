//! Finds a test in the source, and runs it on paper with its hooks.

mod cucumber;

pub use cucumber::{Body, Definition, Steps};

use super::catalog::Catalog;
use super::files::{FileId, Format, Place};
use super::language::FRONT_ENDS;
use super::run::text::{HOLE, fits};
use super::run::{Machine, Trace};
use crate::base::test_id::TestId;
use crate::base::text::{regex, squash};

/// How many tests of one name are run, and how many files are opened to find them.
const MAX_NAMESAKES: usize = 8;
/// So short a title is part of many another test's.
const SHORT_TITLE: usize = 3;

#[derive(Clone)]
pub struct Case {
    pub id: TestId,
    /// The file that the runner starts from; an inherited method is written elsewhere.
    pub file: FileId,
    pub place: Place,
    /// Its number among the tests of its file.
    pub index: usize,
}

/// The tests of a file, inherited ones included.
pub fn list(catalog: &Catalog, file: FileId) -> Vec<Case> {
    match catalog.files.format(file) {
        Format::Code(language) => language.front_end().list_tests(catalog, file),
        Format::Feature => cucumber::list(catalog, file),
        Format::Json | Format::Properties => Vec::new(),
    }
}

impl Case {
    /// Whether the source spells out its whole name.
    pub fn is_fully_named(&self) -> bool {
        !self.id.to_string().contains(HOLE)
    }

    /// A title that is only known at run time is taken from the report.
    pub fn reportable_id(&self, reported: &TestId) -> TestId {
        match (self.id.clone(), reported) {
            (TestId::Titled { file, titles, .. }, TestId::Titled { project, titles: printed, .. }) => {
                let is_whole = self.is_fully_named() && reported.without_row().is_none();
                let titles = if is_whole { titles } else { printed.clone() };
                TestId::Titled { project: project.clone(), file, titles }
            }
            _ if self.is_fully_named() => self.id.clone(),
            _ => reported.clone(),
        }
    }

    pub fn run<'s>(&self, catalog: &'s Catalog) -> Trace<'s> {
        let mut machine = Machine::new(catalog);
        match catalog.files.format(self.file) {
            Format::Code(language) => language.front_end().run_test(&mut machine, catalog, self),
            Format::Feature => cucumber::run(&mut machine, catalog, self),
            Format::Json | Format::Properties => {}
        }
        machine.trace
    }
}

pub struct Found {
    pub cases: Vec<Case>,
    /// If not, `cases` are all those of the named class or file, as when a hook failed.
    pub is_by_name: bool,
}

pub fn find(catalog: &Catalog, test: &TestId, test_file: Option<&str>) -> Found {
    let files = &catalog.files;
    let printed_file = match test {
        TestId::Method { .. } => "",
        TestId::Titled { file, .. } => file.as_str(),
    };
    let mut named: Vec<FileId> =
        test_file.into_iter().chain([printed_file]).flat_map(|it| files.ending_like(it)).collect();
    named.extend(FRONT_ENDS.iter().flat_map(|it| it.files_named_by(files, test)));
    let mut seen = std::collections::HashSet::new();
    named.retain(|file| seen.insert(*file));
    let in_named: Vec<Case> = named.iter().flat_map(|file| list(catalog, *file)).collect();
    let mut cases = best_named(catalog, &in_named, test);
    if cases.is_empty() && test_file.is_none_or(|path| files.ending_like(path).is_empty()) {
        let elsewhere: Vec<Case> = files_naming(catalog, test).into_iter().flat_map(|it| list(catalog, it)).collect();
        cases = best_named(catalog, &elsewhere, test);
    }
    // The file that the caller names settles between classes of one name.
    if let Some(given) =
        test_file.and_then(|path| files.at(path)).filter(|it| cases.iter().any(|case| case.file == *it))
    {
        cases.retain(|case| case.file == given);
    }
    cases.truncate(MAX_NAMESAKES);
    Found { is_by_name: !cases.is_empty(), cases: if cases.is_empty() { in_named } else { cases } }
}

/// The suite's files that hold most of the name's words.
fn files_naming(catalog: &Catalog, test: &TestId) -> Vec<FileId> {
    let (files, name) = (&catalog.files, test.short_name());
    let words: Vec<&str> = regex!(r"[\p{L}_][\p{L}0-9_]{2,}").find_iter(name).map(|word| word.as_str()).collect();
    let phrases: Vec<String> = name.split(' ').collect::<Vec<_>>().windows(3).map(|three| three.join(" ")).collect();
    let shared = |text: &str| words.iter().filter(|word| text.contains(**word)).count();
    let may_hold_tests = |file| !matches!(files.format(file), Format::Json | Format::Properties);
    let mut holding =
        files.suite_files(may_hold_tests, |text| text.contains(name) || shared(text) * 2 >= words.len().max(1));
    holding.sort_by_cached_key(|file| {
        let source = files.text(*file);
        std::cmp::Reverse((
            source.contains(name),
            phrases.iter().filter(|it| source.contains(*it)).count(),
            shared(source),
        ))
    });
    holding.truncate(MAX_NAMESAKES);
    holding
}

fn best_named(catalog: &Catalog, cases: &[Case], test: &TestId) -> Vec<Case> {
    let files = &catalog.files;
    let fit = |case: &Case| {
        files.front_end(case.file).map_or_else(|| title_fit(test, &case.id), |it| it.fit(files, test, case))
    };
    let best = cases.iter().map(fit).max().filter(|best| *best > 0);
    cases.iter().filter(|case| Some(fit(case)) == best).cloned().collect()
}

/// Higher for a name that spells out more of a test's titles; 0 for another test's.
pub fn title_fit(reported: &TestId, own: &TestId) -> usize {
    let titles_of = |test: &TestId| match test {
        TestId::Method { .. } => vec![test.to_string()],
        TestId::Titled { titles, .. } => titles.clone(),
    };
    let (titles, wanted) = (titles_of(own), &squash(&titles_of(reported).join(" ").replace(" > ", " ")));
    let known = |title: &str| title.chars().filter(|c| *c != HOLE).count();
    let endings = (0..titles.len()).map(|start| squash(&titles[start..].join(" ").replace(" > ", " ")));
    let fit = |ending: String| match known(&ending) {
        length if fits(&ending, wanted) => 2 * length + 2,
        // Runners add tags, feature names, row numbers and the words of a failed hook.
        length if length > SHORT_TITLE && fits(&format!("{HOLE}{ending}{HOLE}"), wanted) => 2 * length,
        _ => 0,
    };
    endings.map(fit).max().unwrap_or(0)
}
