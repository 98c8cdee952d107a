//! One result a test, under its fullest id, however its reports name it.

use super::{Status, TestResult, first_line, outer_class};
use crate::base::test_id::TestId;
use crate::web::locator::symptom::Symptom;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;

/// Keeps the merge linear when thousands of tests share a title.
const MAX_NAMESAKES: usize = 100;

pub fn merge(results: Vec<TestResult>) -> Vec<TestResult> {
    merge_partial_names(merge_same_ids(results))
}

/// For each key, its place among the distinct ones. Keys are borrowed, since a report may have millions.
pub fn places<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Vec<usize> {
    let mut known = HashMap::with_capacity(keys.len());
    let place_of = |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    };
    keys.map(place_of).collect()
}

pub fn are_distinct(places: &[usize]) -> bool {
    places.last().is_none_or(|last| last + 1 == places.len())
}

fn merge_same_ids(results: Vec<TestResult>) -> Vec<TestResult> {
    let places = places(results.iter().map(|result| &result.id));
    if are_distinct(&places) {
        return results;
    }
    let mut tests: Vec<TestResult> = Vec::new();
    for (result, place) in results.into_iter().zip(places) {
        match tests.get_mut(place) {
            Some(known) => join(known, result),
            None => tests.push(result),
        }
    }
    tests
}

/// The names of the tests for which `may_be` can hold. In most runs there are none, and nothing needs an index.
fn sought_names(tests: &[TestResult]) -> HashSet<String> {
    let sources: BTreeSet<&str> = tests.iter().flat_map(|test| test.clues.sources.iter().copied()).collect();
    let may_be_partial = |test: &&TestResult| {
        test.clues.sources.len() < sources.len().max(1)
            || matches!(&test.id, TestId::Titled { file, .. } if file.is_empty())
    };
    tests.iter().filter(may_be_partial).map(own_name).collect()
}

fn merge_partial_names(tests: Vec<TestResult>) -> Vec<TestResult> {
    let sought = sought_names(&tests);
    if sought.is_empty() {
        return tests;
    }
    let mut fullest_first: Vec<(usize, TestResult)> = tests.into_iter().enumerate().collect();
    fullest_first.sort_by_cached_key(|(_, test)| Reverse(fullness(test)));
    let mut kept: Vec<(usize, TestResult)> = Vec::new();
    let mut by_name: HashMap<(String, String), Vec<usize>> = HashMap::new();
    for (place, test) in fullest_first {
        let file = if let TestId::Titled { file, .. } = &test.id { file_name(file).to_owned() } else { String::new() };
        let namesakes = by_name.get(&(own_name(&test), file.clone())).into_iter().flatten().take(MAX_NAMESAKES);
        let fuller: Vec<usize> = namesakes.copied().filter(|at| may_be(&test, &kept[*at].1)).collect();
        match fuller[..] {
            [only] if test.clues.unnamed_row.is_none() => {
                let known = &mut kept[only].1;
                // A likeness of names is too little to turn a skipped test into a passed one.
                if (known.status, test.status) != (Status::Skipped, Status::Passed) {
                    join(known, test);
                }
            }
            // It is one of several, as when a report leaves out the project. They already tell its outcome.
            _ if fuller.iter().any(|at| kept[*at].1.status >= test.status) => {}
            _ => {
                for name in partial_names(&test).into_iter().filter(|name| sought.contains(name)) {
                    if !file.is_empty() {
                        by_name.entry((name.clone(), file.clone())).or_default().push(kept.len());
                    }
                    by_name.entry((name, String::new())).or_default().push(kept.len());
                }
                kept.push((place, test));
            }
        }
    }
    kept.sort_unstable_by_key(|(place, _)| *place);
    kept.into_iter().map(|(_, test)| test).collect()
}

/// Adds another row, attempt or report of the same test. The id stays.
pub fn join(known: &mut TestResult, mut other: TestResult) {
    let is_shown_retried = |failed: &TestResult, flaky: &TestResult| {
        failed.status == Status::Failed && failed.clues.may_be_retried && flaky.status == Status::Flaky
    };
    if is_shown_retried(known, &other) || is_shown_retried(&other, known) {
        (known.status, other.status) = (Status::Flaky, Status::Flaky);
    }
    let worth = |error: &str| (Symptom::read(error).locator.is_some(), error.len());
    let is_better = other.status > known.status
        || (other.status == known.status && other.error != known.error && worth(&other.error) > worth(&known.error));
    let may_be_retried = [&*known, &other].iter().all(|it| it.status != Status::Failed || it.clues.may_be_retried);
    if is_better {
        std::mem::swap(&mut known.status, &mut other.status);
        std::mem::swap(&mut known.error, &mut other.error);
        std::mem::swap(&mut known.trace, &mut other.trace);
        std::mem::swap(&mut known.saved_page, &mut other.saved_page);
    }
    // A passing row's files say nothing about a failing one.
    if other.status >= known.status.min(Status::Flaky) {
        known.trace = known.trace.take().or(other.trace);
        known.saved_page = known.saved_page.take().or(other.saved_page);
        if known.error.is_empty() {
            known.error = other.error;
        }
    }
    let (clues, more) = (&mut known.clues, other.clues);
    clues.may_be_retried = may_be_retried && known.status == Status::Failed;
    clues.may_be_nested &= more.may_be_nested;
    clues.is_hook |= more.is_hook;
    clues.skip = clues.skip.max(more.skip);
    clues.failed_rows.extend(more.failed_rows);
    clues.aliases.extend(more.aliases);
    clues.hooks.extend(more.hooks);
    clues.unpacked.extend(more.unpacked);
    clues.sources.extend(more.sources);
    clues.sources.sort_unstable();
    clues.sources.dedup();
}

fn fullness(test: &TestResult) -> (bool, bool, bool, usize, usize) {
    let is_named = test.clues.unnamed_row.is_none();
    match &test.id {
        TestId::Method { class, .. } => (is_named, true, true, usize::MAX, class.len()),
        TestId::Titled { project, file, titles } => {
            let length = titles.iter().map(String::len).sum();
            (is_named, !file.is_empty(), !project.is_empty(), titles.len(), length)
        }
    }
}

/// Whether `test` may be `fuller` under a shorter name. One kind of report does not name a test in two ways.
fn may_be(test: &TestResult, fuller: &TestResult) -> bool {
    let is_elsewhere = !test.clues.sources.iter().any(|source| fuller.clues.sources.contains(source));
    match (&test.id, &fuller.id) {
        // Playwright's paths start at its test folder, so another runner's file may end like one.
        _ if fuller.clues.sources.contains(&"Playwright")
            && !test.clues.sources.iter().all(|source| matches!(*source, "CTRF" | "Allure")) =>
        {
            false
        }
        _ if test.clues.unnamed_row.is_some() => {
            fuller.clues.sources.iter().any(|source| !test.clues.sources.contains(source))
        }
        (
            TestId::Titled { project, file, titles },
            TestId::Titled { project: in_project, file: in_file, titles: all },
        ) => {
            let ends_with = |whole: &str, end: &str| whole == end || whole.ends_with(&format!("/{end}"));
            (project.is_empty() || project == in_project)
                && (file.is_empty() || ends_with(file, in_file) || ends_with(in_file, file))
                // Except that only a failing row of an outline gives its file.
                && (is_elsewhere || (file.is_empty() && !in_file.is_empty() && all.ends_with(titles)))
        }
        (TestId::Method { class, .. }, TestId::Method { class: full, .. }) => {
            is_elsewhere && (test.clues.may_be_nested || !full.starts_with(&format!("{class}$")))
        }
        _ => is_elsewhere,
    }
}

fn own_name(test: &TestResult) -> String {
    test.clues.unnamed_row.clone().unwrap_or_else(|| match &test.id {
        TestId::Method { class, method } => format!("{class}#{method}"),
        TestId::Titled { project, file, titles } if file.is_empty() && !project.is_empty() => {
            display_alias(project, &titles.concat())
        }
        TestId::Titled { titles, .. } => letters(&titles.concat()),
    })
}

/// The names under which a poorer report may hold this test.
fn partial_names(test: &TestResult) -> Vec<String> {
    let mut names = test.clues.aliases.clone();
    match &test.id {
        TestId::Method { class, method } => {
            let simple = class.rsplit('.').next().unwrap_or_default();
            names.extend([outer_class(class), simple, ""].map(|class| format!("{class}#{method}")));
        }
        TestId::Titled { titles, .. } => names.extend((0..titles.len()).map(|from| letters(&titles[from..].concat()))),
    }
    if let Some(TestId::Titled { titles, .. }) = test.id.without_row() {
        names.push(letters(&titles.concat()));
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// The alias of a Java test that some reports know only by its display name.
pub fn display_alias(class: &str, display_name: &str) -> String {
    format!("{class} {}", letters(display_name))
}

/// The alias of a row that some reports know only by its number, its class if any, and its error.
pub fn row_alias(class: &str, error: &str) -> String {
    format!("{class}[] {}", first_line(error))
}

/// Reports differ in how they join titles, and WebdriverIO's XML drops their punctuation.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
