//! WebdriverIO's JSON reporter, which writes one file a worker.

use super::mocha::{self, Error};
use super::reading::Reading;
use super::retries::{self, Entry};
use super::{Format, Reader, Status, TestResult, TestRun, cucumber, merge};
use crate::base::test_id::TestId;
use anyhow::Result;
use serde::Deserialize;
use std::collections::HashSet;

pub const FORMAT: Format = Format {
    name: "WebdriverIO",
    recognises: |file| file.is_object_with(&[&["capabilities"], &["suites"], &["start", "specs"]]),
    read: Reader::Whole(read),
};

#[derive(Deserialize)]
struct Report {
    framework: Option<String>,
    suites: Vec<Suite>,
    specs: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Suite {
    name: Option<String>,
    start: Option<String>,
    end: Option<String>,
    tests: Option<Vec<Test>>,
    hooks: Option<Vec<Test>>,
}

/// A test or a hook.
#[derive(Deserialize)]
struct Test {
    #[serde(alias = "title")]
    name: Option<String>,
    state: Option<String>,
    error: Option<Error>,
    #[serde(rename = "associatedTest")]
    ran_for: Option<String>,
}

fn read(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let report: Report = serde_json::from_str(content)?;
    let specs: Vec<String> = report.specs.iter().flatten().map(|spec| reading.spec_file(spec)).collect();
    // A worker with several specs lists all its suites once for each, and does not say which is whose.
    let file = if let [only] = &specs[..] { only.as_str() } else { "" };
    let (mut results, mut open, mut seen) = (Vec::new(), Vec::<&Suite>::new(), HashSet::new());
    for suite in report.suites.iter().filter(|it| it.start.is_none() || seen.insert((&it.name, &it.start, &it.end))) {
        // The list is flat, so only the times show which suite is inside which.
        while open.pop_if(|outer| suite.start >= outer.end || suite.end > outer.end).is_some() {}
        open.push(suite);
        let groups: Vec<String> = open.iter().filter_map(|suite| suite.name.clone()).collect();
        let tests = suite.results(file, &groups);
        let has_steps = report.framework.as_deref() == Some("cucumber") && groups.len() > 1;
        if has_steps { results.push(scenario(file, &groups, &tests)) } else { results.extend(tests) }
    }
    Ok(TestRun::of(results))
}

/// Under Cucumber a suite is a scenario, and its tests are the steps.
fn scenario(file: &str, groups: &[String], steps: &[TestResult]) -> TestResult {
    let id = cucumber::scenario_id(file, &groups[0], &groups[groups.len() - 1]);
    match steps.iter().find(|step| step.status == Status::Failed) {
        Some(step) => TestResult::new(id, Status::Failed, &step.error),
        None if steps.iter().any(|step| step.status == Status::Skipped) => TestResult::new(id, Status::Skipped, ""),
        None => TestResult::new(id, steps.iter().map(|step| step.status).max().unwrap_or(Status::Skipped), ""),
    }
}

impl Suite {
    fn results(&self, file: &str, groups: &[String]) -> Vec<TestResult> {
        let result = |test: &Test, status| {
            let id = mocha::id(file, groups, test.name.as_deref().unwrap_or_default());
            let mut result = TestResult::new(id, status, &Error::text(test.error.as_ref()));
            if let TestId::Titled { titles, .. } = &result.id {
                // The XML reporter keeps only the ASCII letters of a test's name.
                let name: String = result.id.short_name().chars().filter(char::is_ascii).collect();
                result.clues.aliases.push(merge::letters(&(titles[..titles.len() - 1].concat() + &name)));
            }
            result
        };
        let entries = self.tests.iter().flatten().map(|test| Entry {
            result: result(
                test,
                Status::judged(test.state.as_deref().unwrap_or_default(), &Error::text(test.error.as_ref())),
            ),
            row: String::new(),
            is_unique: true,
        });
        let mut results = retries::fold(entries);
        for hook in self.hooks.iter().flatten().filter(|hook| hook.error.is_some()) {
            let mut failure = result(hook, Status::Failed);
            if let Some(title) = &hook.ran_for {
                let mut test = TestResult::new(mocha::id(file, groups, title), Status::Failed, "");
                test.bear(&failure);
                results.push(test);
            } else {
                failure.clues.is_hook = true;
                results.push(failure);
            }
        }
        results
    }
}
