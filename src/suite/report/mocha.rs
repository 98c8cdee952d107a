//! Mocha's JSON reporter, and mochawesome's, which Cypress projects use.

use super::reading::Reading;
use super::{Format, Reader, Status, TestResult, TestRun, error_text};
use crate::base::test_id::TestId;
use anyhow::Result;
use serde::Deserialize;

pub const JSON: Format = Format {
    name: "Mocha",
    recognises: |file| file.is_object_with(&[&["stats"], &["tests", "failures", "passes"]]) && file.mentions("passes"),
    read: Reader::Whole(read_json),
};

pub const MOCHAWESOME: Format = Format {
    name: "mochawesome",
    recognises: |file| {
        file.is_object_with(&[&["stats"], &["results"]])
            && (file.mentions("testsRegistered") || file.mentions("fullFile"))
    },
    read: Reader::Whole(read_mochawesome),
};

#[derive(Deserialize)]
struct Report {
    passes: Vec<Test>,
    failures: Vec<Test>,
    pending: Option<Vec<Test>>,
}

#[derive(Deserialize)]
struct Mochawesome {
    results: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Suite {
    title: Option<String>,
    full_file: Option<String>,
    before_hooks: Option<Vec<Test>>,
    after_hooks: Option<Vec<Test>>,
    tests: Option<Vec<Test>>,
    suites: Option<Vec<Suite>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    title: String,
    full_title: Option<String>,
    file: Option<String>,
    current_retry: Option<u64>,
    state: Option<String>,
    /// In mochawesome: never reached, unlike one that is pending.
    skipped: Option<bool>,
    err: Option<Error>,
}

#[derive(Deserialize)]
pub struct Error {
    message: Option<String>,
    #[serde(alias = "estack")]
    stack: Option<String>,
}

impl Error {
    pub fn text(error: Option<&Self>) -> String {
        let Some(Self { message, stack }) = error else { return String::new() };
        error_text(message.as_deref().unwrap_or_default(), stack.as_deref().unwrap_or_default())
    }
}

pub fn id(file: &str, groups: &[String], title: &str) -> TestId {
    let titles = groups.iter().map(String::as_str).filter(|group| !group.is_empty()).chain([title]);
    TestId::Titled { project: String::new(), file: file.to_owned(), titles: titles.map(str::to_owned).collect() }
}

/// A full title joins the groups with spaces, so they stay one.
pub fn id_from_full_title(file: &str, full_title: &str, title: &str) -> TestId {
    id(file, &[full_title.strip_suffix(title).unwrap_or_default().trim().to_owned()], title)
}

fn read_json(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let Report { passes, failures, pending } = serde_json::from_str(content)?;
    let mut results = Vec::new();
    for (tests, status) in
        [(failures, Status::Failed), (passes, Status::Passed), (pending.unwrap_or_default(), Status::Skipped)]
    {
        for test in tests {
            let file = reading.spec_file(test.file.as_deref().unwrap_or_default());
            let id = id_from_full_title(&file, test.full_title.as_deref().unwrap_or_default(), &test.title);
            let is_flaky = status == Status::Passed && test.current_retry > Some(0);
            results.push(test.result(id, if is_flaky { Status::Flaky } else { status }));
        }
    }
    Ok(TestRun::of(results))
}

fn read_mochawesome(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let mut results = Vec::new();
    // A spec with no tests is `false`.
    for root in serde_json::from_str::<Mochawesome>(content)?.results.into_iter().filter(serde_json::Value::is_object) {
        serde_json::from_value::<Suite>(root)?.add("", &[], None, reading, &mut results);
    }
    Ok(TestRun::of(results))
}

impl Suite {
    fn add(
        &self,
        file: &str,
        groups: &[String],
        cause: Option<&TestResult>,
        reading: &mut Reading,
        results: &mut Vec<TestResult>,
    ) {
        // Cypress gives the file on the root alone.
        let own_file = self.full_file.as_deref().filter(|own| !own.is_empty());
        let file = own_file.map_or_else(|| file.to_owned(), |own| reading.spec_file(own));
        let groups = [groups, self.title.as_slice()].concat();
        let result = |test: &Test| {
            test.result(
                id(&file, &groups, &test.title),
                Status::judged(test.state.as_deref().unwrap_or_default(), &Error::text(test.err.as_ref())),
            )
        };
        let failed = |hooks: &Option<Vec<Test>>| -> Vec<TestResult> {
            hooks.iter().flatten().map(result).filter(|hook| hook.status == Status::Failed).collect()
        };
        let hooks = [failed(&self.before_hooks), failed(&self.after_hooks)].concat();
        let cause = hooks.first().or(cause);
        for test in self.tests.iter().flatten() {
            let mut result = result(test);
            if test.skipped == Some(true)
                && let Some(hook) = cause
            {
                result.status = Status::Failed;
                result.error.clone_from(&hook.error);
                result.clues.hooks.extend(hook.clues.is_hook.then(|| hook.id.clone()));
            }
            results.push(result);
        }
        self.suites.iter().flatten().for_each(|inner| inner.add(&file, &groups, cause, reading, results));
        results.extend(hooks);
    }
}

impl Test {
    fn result(&self, id: TestId, status: Status) -> TestResult {
        TestResult::new(id, status, &Error::text(self.err.as_ref())).or_hooks_test()
    }
}
