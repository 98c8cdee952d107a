//! Playwright's JSON reporter.

use super::{Attempt, Error, judge};
use crate::base::test_id::TestId;
use crate::suite::report::outline::Outline;
use crate::suite::report::reading::Reading;
use crate::suite::report::{Format, TestResult, TestRun};
use anyhow::Result;
use serde::Deserialize;
use std::io::{BufReader, Read};

pub const FORMAT: Format = Format { name: "Playwright", recognises, read };

fn recognises(file: &Outline) -> bool {
    let has_config = file.has("config") && file.mentions("rootDir");
    !file.is_list
        && ((has_config && (file.has("suites") || file.mentions("forbidOnly")))
            || (file.has("suites") && file.mentions("specs") && file.mentions("expectedStatus")))
}

#[derive(Deserialize)]
struct Report {
    suites: Vec<File>,
    errors: Option<Vec<Error>>,
}

/// Judged as soon as it is read, since its attempts take far more room than its results.
#[derive(Deserialize)]
#[serde(from = "Suite")]
struct File(Vec<TestResult>);

#[derive(Deserialize)]
struct Suite {
    title: Option<String>,
    file: Option<String>,
    specs: Option<Vec<Spec>>,
    suites: Option<Vec<Suite>>,
}

#[derive(Deserialize)]
struct Spec {
    title: String,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    project_name: Option<String>,
    expected_status: Option<String>,
    results: Option<Vec<Attempt>>,
}

fn read(content: &str, _: &mut Reading) -> Result<TestRun> {
    Ok(serde_json::from_str::<Report>(content)?.into())
}

/// Reads a UTF-8 report without holding its text, which is over a kilobyte a test. `None` for any other file.
pub fn stream(head: &[u8], rest: impl Read) -> Option<TestRun> {
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
    let is_own = recognises(&Outline::of(String::from_utf8_lossy(head).trim_start()));
    let text = is_own.then(|| BufReader::with_capacity(1 << 16, head.chain(rest)))?;
    serde_json::from_reader::<_, Report>(text).ok().map(TestRun::from)
}

impl From<Report> for TestRun {
    fn from(report: Report) -> Self {
        let errors = report.errors.iter().flatten().map(Error::text).collect();
        Self { errors, ..Self::of(report.suites.into_iter().flat_map(|file| file.0).collect()) }
    }
}

impl From<Suite> for File {
    fn from(suite: Suite) -> Self {
        let file = suite.file.clone().or(suite.title.clone()).unwrap_or_default().replace('\\', "/");
        let mut results = Vec::new();
        add_suite(suite, &file, &[], &mut results);
        results.shrink_to_fit();
        Self(results)
    }
}

fn add_suite(suite: Suite, file: &str, groups: &[String], results: &mut Vec<TestResult>) {
    for spec in suite.specs.into_iter().flatten() {
        for test in spec.tests {
            let titles = [groups, std::slice::from_ref(&spec.title)].concat();
            let id = TestId::Titled { project: test.project_name.unwrap_or_default(), file: file.to_owned(), titles };
            results.push(judge(id, &test.results.unwrap_or_default(), &test.expected_status.unwrap_or_default()));
        }
    }
    for inner in suite.suites.into_iter().flatten() {
        let groups = [groups, inner.title.clone().filter(|title| !title.is_empty()).as_slice()].concat();
        add_suite(inner, file, &groups, results);
    }
}
