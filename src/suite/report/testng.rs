//! TestNG's own `testng-results.xml`.

use super::reading::Reading;
use super::retries::{self, Entry};
use super::xml::Element;
use super::{Format, Status, TestResult, TestRun, cucumber, error_text};
use crate::base::test_id::TestId;
use anyhow::Result;
use std::collections::HashMap;

pub const FORMAT: Format = Format { name: "TestNG", recognises: |file| file.root == "testng-results", read };

fn read(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let document = Element::parse(content)?;
    let (mut entries, mut hooks) = (Vec::new(), Vec::new());
    // Each <test> of a suite may run the same class, as with another browser.
    let classes = document.descendants().into_iter().filter(|element| element.name == "class");
    for (place, class) in classes.enumerate() {
        for method in class.all("test-method") {
            let values = method.all("params").flat_map(|params| params.all("param")).map(|it| it.text_of("value"));
            let values: Vec<&str> = values.collect();
            let mut result = result_of(class.attribute("name"), method, &values, reading);
            let is_retried = method.attribute("retried") == "true";
            if method.attribute("is-config") != "true" {
                result.status = if is_retried { Status::Failed } else { result.status };
                entries.push((is_retried, format!("{place} {values:?}"), result));
            } else if result.status == Status::Failed {
                result.clues.is_hook = true;
                hooks.push(result);
            }
        }
    }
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
