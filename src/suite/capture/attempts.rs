//! Tells which test each recording is of. A probe names a test as its framework does, and a report may not.

use crate::base::test_id::TestId;
use crate::suite::report::{Status, TestResult, TestRun};
use serde::Deserialize;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// One run of one test. With a class and no method, it is that class's set-up, which failed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Attempt {
    class: String,
    method: String,
    file: String,
    /// Outermost first.
    titles: Vec<String>,
    failed: bool,
    /// The attempt that recorded the failure of a fixture that they share.
    shares: String,
    #[serde(skip)]
    folder: PathBuf,
}

pub fn attach(run: &mut TestRun, folders: Vec<PathBuf>) {
    let read = |folder: PathBuf| {
        let description = std::fs::read_to_string(folder.join("test.json")).ok()?;
        let attempt: Attempt = serde_json::from_str(description.lines().next()?).ok()?;
        let folder =
            Path::new(&attempt.shares).file_name().map_or_else(|| folder.clone(), |it| folder.with_file_name(it));
        let has_recording = std::fs::read_dir(&folder).ok()?.count() > 1;
        has_recording.then_some(Attempt { folder, ..attempt })
    };
    let attempts: Vec<Attempt> = folders.into_iter().filter_map(read).collect();
    let mut by_name: HashMap<&str, Vec<&Attempt>> = HashMap::new();
    for attempt in &attempts {
        for name in attempt.titles.iter().chain([&attempt.method]) {
            by_name.entry(name).or_default().push(attempt);
        }
    }
    for result in run.results.iter_mut().filter(|result| result.status != Status::Skipped) {
        let namesakes = by_name.get(result.id.short_name()).into_iter().flatten().copied();
        let attempt = best(result, namesakes).or_else(|| best(result, attempts.iter()));
        result.trace = attempt.map(Attempt::recording).or(result.trace.take());
    }
}

/// Of a test's rows and retries, the first that ended as the report says.
fn best<'a>(result: &TestResult, attempts: impl Iterator<Item = &'a Attempt>) -> Option<&'a Attempt> {
    let has_failed = result.status != Status::Passed;
    let fitting = attempts.filter_map(|attempt| Some((attempt.fit(&result.id, has_failed)?, attempt)));
    // JUnit 4 does not tell how an attempt ended, but the row that failed is likeliest to have missed most.
    let misses = |attempt: &Attempt| if has_failed && !attempt.failed { attempt.misses() } else { 0 };
    let ranked = fitting.min_by_key(|(fit, attempt)| Reverse((*fit, attempt.failed == has_failed, misses(attempt))));
    ranked.map(|(_, attempt)| attempt)
}

impl Attempt {
    /// Playwright Test packs its traces.
    fn recording(&self) -> PathBuf {
        Some(self.folder.join("trace.zip")).filter(|zip| zip.is_file()).unwrap_or_else(|| self.folder.clone())
    }

    fn misses(&self) -> usize {
        let read = |name: &str| std::fs::read_to_string(self.folder.join(name)).unwrap_or_default();
        read("webdriver.jsonl").matches("no such element").count() + read("callers.jsonl").lines().count()
    }

    /// Higher for a closer fit; `None` for another test.
    fn fit(&self, test: &TestId, has_failed: bool) -> Option<usize> {
        match test {
            TestId::Method { method, .. } if self.method.is_empty() => {
                (has_failed && !self.class.is_empty() && test.names(&TestId::method(&self.class, method))).then_some(0)
            }
            TestId::Method { .. } => test.names(&TestId::method(&self.class, &self.method)).then_some(1),
            TestId::Titled { project, file, titles } => {
                let is_in_file = file.ends_with(&self.file) || self.file.ends_with(file);
                let has = |title: &str| self.titles.iter().any(|own| own == title);
                // Runners put a row's number or the feature's name before a scenario's, and groups' before a test's.
                let is_named = has(test.short_name())
                    || self.titles.last().is_some_and(|own| own.ends_with(&format!(" {}", test.short_name())))
                    || self.titles.join(" ") == test.short_name();
                let shared = titles.iter().filter(|title| has(title)).count() + usize::from(*titles == self.titles);
                (is_in_file && is_named).then_some(shared + usize::from(!project.is_empty() && *project == self.class))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The place in `attempts` of the one that is chosen for a test.
    fn chosen(test: &str, status: Status, attempts: &[&str]) -> Option<usize> {
        let scratch = tempfile::tempdir().unwrap();
        let folders: Vec<PathBuf> = (0..attempts.len()).map(|index| scratch.path().join(index.to_string())).collect();
        for (folder, attempt) in folders.iter().zip(attempts) {
            crate::base::files::write_atomically(&folder.join("test.json"), attempt.as_bytes()).unwrap();
            std::fs::write(folder.join("webdriver.jsonl"), "").unwrap();
        }
        let mut run = TestRun::default();
        run.results.push(TestResult::new(TestId::parse(test), status, ""));
        attach(&mut run, folders.clone());
        folders.iter().position(|folder| Some(folder) == run.results[0].trace.as_ref())
    }

    #[test]
    fn a_test_gets_the_row_that_ended_as_it_did_or_else_its_failed_set_up() {
        let attempts = [
            r#"{"class": "shop.PayTest", "method": "adds"}"#,
            r#"{"class": "shop.CartTest", "method": "adds"}"#,
            r#"{"class": "shop.CartTest", "method": "adds", "failed": true}"#,
            r#"{"class": "shop.CartTest", "failed": true}"#,
            "{ cut off",
        ];
        assert_eq!(chosen("shop.CartTest.adds", Status::Passed, &attempts), Some(1));
        assert_eq!(chosen("shop.CartTest.adds", Status::Failed, &attempts), Some(2));
        assert_eq!(chosen("shop.CartTest.pays", Status::Failed, &attempts), Some(3));
        assert_eq!(chosen("shop.CartTest.pays", Status::Passed, &attempts), None);
    }

    #[test]
    fn titles_tell_namesakes_apart() {
        let attempts = [
            r#"{"titles": ["Cucumber", "Wishes", "Add"]}"#,
            r#"{"titles": ["Cucumber", "Cart", "Add"]}"#,
            r#"{"titles": ["Cart", "Buy <x>", "Examples", "Example #1.1: Buy tea"]}"#,
            r#"{"file": "test/a.ts", "titles": ["opens"]}"#,
            r#"{"file": "test/b.ts", "titles": ["opens"]}"#,
        ];
        assert_eq!(chosen("cart.feature › Cart › Add", Status::Passed, &attempts), Some(1));
        assert_eq!(chosen("cart.feature › Cart › Buy tea", Status::Passed, &attempts), Some(2));
        assert_eq!(chosen("test/b.ts › opens", Status::Passed, &attempts), Some(4));
        assert_eq!(chosen("cart.feature › Cart › Empty", Status::Failed, &attempts), None);
    }
}
