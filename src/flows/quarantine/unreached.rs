//! Finds the tests that a failure kept from running. Most runners just leave them out of their reports, so a run is
//! compared with the last green one, or else with the source.

use crate::base::test_id::TestId;
use crate::base::text::{count, regex};
use crate::suite::report::{Skip, TestResult, TestRun};
use crate::suite::source::Suite;
use crate::suite::source::language::Language;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// What is known of the tests that the command was to run.
pub struct Expected<'a> {
    pub root: &'a Path,
    /// Its words, joined by spaces.
    pub command: String,
    pub is_shard: bool,
    /// The tests that ran in the workflow's last build with no failure.
    pub last_green: Option<Vec<TestId>>,
}

/// Tests by their innermost name, so that a large suite is not searched for each.
struct Index<'a>(HashMap<&'a str, Vec<&'a TestId>>);

impl<'a> Index<'a> {
    fn of(tests: impl Iterator<Item = &'a TestId>) -> Self {
        let mut index: HashMap<&str, Vec<&TestId>> = HashMap::new();
        tests.for_each(|test| index.entry(name_of(test)).or_default().push(test));
        Self(index)
    }

    fn has(&self, test: &TestId) -> bool {
        self.0.get(name_of(test)).into_iter().flatten().any(|known| is_same(known, test))
    }
}

/// Reports and the source differ in how they spell groups, so those are not compared.
fn is_same(one: &TestId, other: &TestId) -> bool {
    let (home, others) = (home_of(one), home_of(other));
    let are_rows = one.without_row().and(other.without_row()).is_some();
    (if are_rows { one.short_name() == other.short_name() } else { name_of(one) == name_of(other) })
        && (home == others || home.is_empty() || others.is_empty())
}

fn kind_of(test: &TestId) -> (bool, bool) {
    (test.is_method(), Language::of(home_of(test)) == Some(Language::Python))
}

/// The source knows no row.
fn name_of(test: &TestId) -> &str {
    let name = test.short_name();
    if test.without_row().is_some() { name.split('[').next().unwrap_or(name) } else { name }
}

/// The simple name of the test's outer class, or the name of its file.
fn home_of(test: &TestId) -> &str {
    match test {
        TestId::Titled { file, .. } if !file.is_empty() => file.rsplit('/').next().unwrap_or(file),
        // A Java test that a report knows by a display name has its class for a project.
        TestId::Method { class, .. } | TestId::Titled { project: class, .. } => {
            class.split('$').next().and_then(|outer| outer.rsplit('.').next()).unwrap_or(class)
        }
    }
}

fn told(tests: &[&TestId], why: &str) -> Option<String> {
    let first = tests.first()?;
    Some(format!("{} did not run, such as {first}{why}", count(tests.len(), "test")))
}

impl Expected<'_> {
    /// In words, if any test did not get its turn.
    pub fn unreached(&self, run: &TestRun, failed: &[&TestResult]) -> Option<String> {
        let skipped =
            |kind| run.results.iter().filter(|it| it.skip() == Some(kind)).map(|it| &it.id).collect::<Vec<_>>();
        let mut untold = skipped(Skip::Untold);
        let stoppers: Vec<&TestId> = failed.iter().filter(|it| !it.is_in_a_full_list()).map(|it| &it.id).collect();
        if let found @ Some(_) = told(&skipped(Skip::Unreached), "") {
            return found;
        } else if stoppers.is_empty() && untold.is_empty() {
            return None;
        }
        let written = Suite::open(self.root).map(|suite| suite.tests()).unwrap_or_default();
        let reported = Index::of(run.results.iter().map(|it| &it.id));
        let homes: HashSet<&str> = run.results.iter().map(|it| home_of(&it.id)).collect();
        // Another language's tests are another command's.
        let is_absent = |test: &&TestId| {
            !reported.has(test)
                && stoppers.iter().any(|stopper| kind_of(stopper) == kind_of(test))
                && (!self.is_shard || homes.contains(home_of(test)))
        };
        if let Some(last_green) = &self.last_green {
            let (ran, exists) = (Index::of(last_green.iter()), Index::of(written.iter().map(|(test, _)| test)));
            untold.retain(|test| ran.has(test));
            untold.extend(last_green.iter().filter(is_absent).filter(|test| exists.has(test)));
            return told(&untold, ", which ran in this workflow's last green build");
        }
        let text_of = |file: &str| std::fs::read_to_string(self.root.join(file)).unwrap_or_default();
        let skips =
            regex!(r"@Disabled|@Ignore|@Enabled|enabled\s*=\s*false|\bassum|\.skip\b|\.fixme\b|\bx(?:it|describe)\b");
        untold.retain(|test| !written.iter().any(|(it, file)| is_same(it, test) && skips.is_match(&text_of(file))));
        if !self.chooses_tests() {
            let runs_failsafe = regex!(r"\b(?:verify|install|deploy|integration-test)\b").is_match(&self.command);
            let is_due = |(test, file): &&(TestId, String)| {
                // Display names hide which of a class's methods ran, and Gradle runs `test` alone unless it is told more.
                let is_later = regex!("^IT[A-Z]|IT$|ITCase$").is_match(home_of(test)) || !file.contains("src/test/");
                let is_accounted_for =
                    test.is_method() && (homes.contains(home_of(test)) || (is_later && !runs_failsafe));
                is_absent(&test) && !is_accounted_for && !skips.is_match(&text_of(file))
            };
            untold.extend(written.iter().filter(is_due).map(|(test, _)| test));
        }
        told(&untold, ", and no green build is recorded to show that it is left out on purpose")
    }

    fn chooses_tests(&self) -> bool {
        let of_maven =
            regex!(r"\s(?:-D(?:it\.)?test|-D\w*[gG]roups|-D\S*suiteXmlFiles?|-Dcucumber\.\S+|-pl|--projects)[=\s]");
        let of_others = regex!(
            r"\s(?:--tests|--spec|--suite|--shard|-g|-k|--[\w.]*grep)[=\s]|\s:\w\S*:|\.(?:[cm]?[jt]sx?|py)\b|pytest .*-m\s"
        );
        // A config file is no choice of tests.
        let command = regex!(r"\S*\.conf(?:ig)?\.\S*").replace_all(&self.command, "");
        of_maven.is_match(&command) || of_others.is_match(&command)
    }
}
