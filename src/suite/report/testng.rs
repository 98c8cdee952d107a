//! TestNG's own `testng-results.xml`.

use super::reading::Reading;
use super::retries::{self, Entry};
use super::xml::{self, Element, Layout, Slice};
use super::{Format, Reader, Status, TestResult, TestRun, cucumber, error_text};
use crate::base::test_id::TestId;
use anyhow::Result;
use std::collections::HashMap;
use std::io::BufRead;

pub const FORMAT: Format =
    Format { name: "TestNG", recognises: |file| file.root == "testng-results", read: Reader::Stream(read) };

const LAYOUT: Layout = Layout { groups: &["class"], items: &["test-method"] };

fn read(text: &mut dyn BufRead, reading: &mut Reading) -> Result<TestRun> {
    let (mut entries, mut hooks, mut place) = (Vec::new(), Vec::new(), 0);
    xml::read_groups(text, &LAYOUT, &mut |class, slice| {
        // Each <test> of a suite may run the same class, as with another browser.
        place += usize::from(slice == Slice::First);
        for method in class.all("test-method") {
            let values = method.all("params").flat_map(|params| params.all("param")).map(|it| it.text_of("value"));
            let values: Vec<&str> = values.collect();
            let mut result = result_of(class.attribute("name"), method, &values, reading);
            let is_retried = method.attribute("retried") == "true";
            if method.attribute("is-config") != "true" {
                result.status = if is_retried { Status::Failed } else { result.status };
                reading.hold([&result])?;
                entries.push((is_retried, format!("{place} {values:?}"), result));
            } else if result.status == Status::Failed {
                result.clues.is_hook = true;
                reading.hold([&result])?;
                hooks.push(result);
            }
        }
        Ok(())
    })?;
    // A test that a hook skipped carries that hook's exception.
    let by_error: HashMap<&str, &TestResult> = hooks.iter().map(|hook| (hook.error.as_str(), hook)).collect();
    let mut last_retried = HashMap::new();
    let entries = entries.into_iter().map(|(is_retried, row, mut result)| {
        if result.status == Status::Skipped
            && let Some(hook) = by_error.get(result.error.as_str())
        {
            result.bear(hook);
        }
        let follows_retry = last_retried.insert((result.id.clone(), row.clone()), is_retried) == Some(true);
        Entry { result, row, is_unique: follows_retry }
    });
    let mut results = retries::fold(entries);
    results.extend(hooks);
    Ok(TestRun::of(results))
}

fn result_of(class: &str, method: &Element, values: &[&str], reading: &mut Reading) -> TestResult {
    let exception = method.child("exception");
    let error =
        exception.map(|it| error_text(it.text_of("message"), it.text_of("full-stacktrace"))).unwrap_or_default();
    let status = Status::judged(method.attribute("status"), &error);
    let id = match values {
        [scenario, feature] if method.attribute("signature").contains(".PickleWrapper") => {
            let [scenario, feature] = [*scenario, *feature]
                .map(|name| name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name));
            cucumber::completed_id("", feature, scenario, &error, reading)
        }
        _ => TestId::method(class, method.attribute("name")),
    };
    // A test that expects an exception passes with it.
    TestResult::new(id, status, if status == Status::Passed { "" } else { &error })
}

/// TestNG's own report lists every method that ran. Its other reports name a test as `ITest` or a listener tells
/// them to, so whatever they add to a class is one of those methods again.
pub fn without_echoes(mut results: Vec<TestResult>) -> Vec<TestResult> {
    let is_own = |result: &TestResult| result.clues.sources.contains(&FORMAT.name);
    let class_of = |result: &TestResult| match &result.id {
        TestId::Method { class, .. } | TestId::Titled { project: class, .. } => class.clone(),
    };
    let mut worst: HashMap<String, Status> = HashMap::new();
    for result in results.iter().filter(|result| is_own(result) && matches!(result.id, TestId::Method { .. })) {
        let known = worst.entry(class_of(result)).or_insert(result.status);
        *known = result.status.max(*known);
    }
    if !worst.is_empty() {
        let is_disabled = |it: &TestResult| it.status == Status::Skipped && matches!(it.id, TestId::Method { .. });
        results.retain(|it| {
            is_own(it) || is_disabled(it) || worst.get(&class_of(it)).is_none_or(|worst| *worst < it.status)
        });
    }
    results
}
