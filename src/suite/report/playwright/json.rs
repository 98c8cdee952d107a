//! Playwright's JSON reporter.

use super::{Attempt, Error, judge};
use crate::base::test_id::TestId;
use crate::suite::report::format::{MAX_WHOLE_BYTES, check_trailer};
use crate::suite::report::outline::Outline;
use crate::suite::report::reading::Reading;
use crate::suite::report::{Format, Reader, TestResult, TestRun};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::io::{BufRead, BufReader, Read};

pub const FORMAT: Format = Format { name: "Playwright", recognises, read: Reader::Stream(read) };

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

fn read(text: &mut dyn BufRead, _: &mut Reading) -> Result<TestRun> {
    let mut head = Vec::new();
    // The parser is several times as fast on bytes that it can see all at once.
    if text.take(MAX_WHOLE_BYTES).read_to_end(&mut head)? as u64 != MAX_WHOLE_BYTES {
        let mut values = serde_json::Deserializer::from_slice(&head).into_iter::<Report>();
        let report = values.next().context("it is empty")??;
        return check_trailer(&head[values.byte_offset()..]).map(|()| report.into());
    }
    // From a stream it takes one byte at a time, which only this type makes cheap.
    let mut text = BufReader::with_capacity(1 << 16, head.chain(text));
    let report = Report::deserialize(&mut serde_json::Deserializer::from_reader(text.by_ref()))?;
    check_trailer(text).map(|()| report.into())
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
