//! Playwright's JSON reporter.

use super::{Format, Status, TestResult, TestRun};
use crate::test_id::TestId;
use anyhow::Result;
use serde::Deserialize;
use std::path::PathBuf;

pub const FORMAT: Format = Format { recognises, read };

fn recognises(head: &str) -> bool {
    let has = |key: &str| head.contains(&format!("\"{key}\""));
    head.starts_with('{')
        && ((has("config") && has("rootDir")) || (has("suites") && has("specs") && has("expectedStatus")))
}

#[derive(Deserialize)]
struct Report {
    suites: Vec<Suite>,
    errors: Option<Vec<Error>>,
}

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

#[derive(Deserialize)]
struct Attempt {
    status: Option<String>,
    error: Option<Error>,
    errors: Option<Vec<Error>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
struct Error {
    message: Option<String>,
}

#[derive(Deserialize)]
struct Attachment {
    name: Option<String>,
    path: Option<PathBuf>,
}

fn read(content: &str) -> Result<TestRun> {
    let report: Report = serde_json::from_str(content)?;
    let errors = report.errors.into_iter().flatten().filter_map(|error| error.message);
    let mut run =
        TestRun { results: Vec::new(), errors: errors.map(|error| crate::text::strip_ansi(&error).into()).collect() };
    for suite in report.suites {
        let file = suite.file.clone().or(suite.title.clone()).unwrap_or_default().replace('\\', "/");
        add_suite(suite, &file, &[], &mut run.results);
    }
    Ok(run)
}

fn add_suite(suite: Suite, file: &str, groups: &[String], results: &mut Vec<TestResult>) {
    for spec in suite.specs.into_iter().flatten() {
        for test in spec.tests {
            let titles = [groups, std::slice::from_ref(&spec.title)].concat();
            let project = test.project_name.clone().unwrap_or_default();
            results.push(test.result(TestId::Titled { project, file: file.to_owned(), titles }));
        }
    }
    for inner in suite.suites.into_iter().flatten() {
        let groups = [groups, inner.title.clone().filter(|title| !title.is_empty()).as_slice()].concat();
        add_suite(inner, file, &groups, results);
    }
}

impl Attempt {
    fn is(&self, status: &str) -> bool {
        self.status.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(status))
    }

    fn has_failed(&self) -> bool {
        self.is("failed") || self.is("timedOut")
    }

    /// After a test time-out the locator is in the second error, so all are kept.
    fn error_text(&self) -> String {
        let errors = self.errors.as_deref().filter(|errors| !errors.is_empty()).unwrap_or(self.error.as_slice());
        errors.iter().filter_map(|error| error.message.as_deref()).collect::<Vec<_>>().join("\n\n")
    }

    fn trace(&self) -> Option<PathBuf> {
        self.attachments.iter().flatten().find(|attachment| attachment.name.as_deref() == Some("trace"))?.path.clone()
    }
}

impl Test {
    /// Judged from the attempts, since `ok` and `expected` also hold for skipped tests and known failures.
    fn result(self, id: TestId) -> TestResult {
        let attempts = self.results.unwrap_or_default();
        let failure = attempts.iter().rfind(|attempt| attempt.has_failed());
        let has_passed = attempts.iter().any(|attempt| attempt.is("passed"));
        let should_fail = self.expected_status.is_some_and(|status| status.eq_ignore_ascii_case("failed"));
        let status = match (has_passed, failure) {
            (true, _) if should_fail => return TestResult::new(id, Status::Failed, "Expected to fail, but passed."),
            (_, Some(attempt)) if should_fail && attempt.is("failed") => Status::ExpectedToFail,
            (true, Some(_)) => Status::Flaky,
            (true, None) => Status::Passed,
            (false, Some(_)) => Status::Failed,
            (false, None) => Status::Skipped,
        };
        let trace = attempts.iter().rev().find_map(Attempt::trace);
        TestResult { trace, ..TestResult::new(id, status, &failure.map(Attempt::error_text).unwrap_or_default()) }
    }
}
