//! Playwright's JSON reporter.

use super::{Attempt, Error, judge};
use crate::report::outline::Outline;
use crate::report::reading::Reading;
use crate::report::{Format, TestResult, TestRun};
use crate::test_id::TestId;
use anyhow::Result;
use serde::Deserialize;

pub const FORMAT: Format = Format { name: "Playwright", recognises, read };

fn recognises(file: &Outline) -> bool {
    let has_config = file.has("config") && file.mentions("rootDir");
    !file.is_list
        && ((has_config && (file.has("suites") || file.mentions("forbidOnly")))
            || (file.has("suites") && file.mentions("specs") && file.mentions("expectedStatus")))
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

fn read(content: &str, _: &mut Reading) -> Result<TestRun> {
    let report: Report = serde_json::from_str(content)?;
    let mut run = TestRun { errors: report.errors.iter().flatten().map(Error::text).collect(), ..TestRun::default() };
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
            let id = TestId::Titled { project: test.project_name.unwrap_or_default(), file: file.to_owned(), titles };
            let should_fail = test.expected_status.is_some_and(|status| status.eq_ignore_ascii_case("failed"));
            results.push(judge(id, &test.results.unwrap_or_default(), should_fail));
        }
    }
    for inner in suite.suites.into_iter().flatten() {
        let groups = [groups, inner.title.clone().filter(|title| !title.is_empty()).as_slice()].concat();
        add_suite(inner, file, &groups, results);
    }
}
