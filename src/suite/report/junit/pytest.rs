//! pytest's JUnit XML.

use super::Case;
use crate::suite::report::reading::Reading;
use crate::suite::report::retries::Entry;
use crate::suite::report::xml::Element;
use crate::suite::report::{Status, TestResult, pytest};

pub fn is_writer_of(suite: &Element, cases: &[Case]) -> bool {
    suite.attribute("name") == "pytest" || cases.iter().any(|case| pytest::is_test(case.class, case.name))
}

/// A file that did not load, which is no test.
pub fn load_error(case: &Case) -> Option<String> {
    (case.message == "collection failure").then(|| format!("{} did not load:\n{}", case.name, case.error))
}

pub fn entries(cases: &[Case], reading: &mut Reading) -> Vec<Entry> {
    let entry = |(at, case): (usize, &Case)| {
        let is_xfail = case.element.child("skipped").is_some_and(|it| it.attribute("type") == "pytest.xfail");
        // An attempt that was retried is written as a pass, right before the next.
        let was_retried = cases.get(at + 1).is_some_and(|next| (next.class, next.name) == (case.class, case.name));
        let status = match case.status {
            Status::Skipped if is_xfail => Status::ExpectedToFail,
            Status::Passed if was_retried => Status::Flaky,
            status => status,
        };
        // A module that is skipped whole has its name where a test's would be.
        let (class, name) = if case.class.is_empty() { (case.name, "all") } else { (case.class, case.name) };
        let mut result = TestResult::new(pytest::id(class, name, reading), status, &case.error);
        let traces = super::property(case.element, "playwright_trace");
        (result.trace, result.clues.sources) = (traces.map(Into::into), vec!["pytest's JUnit"]);
        Entry { result: result.of_pytest(case.element.child("error").is_some()), row: String::new(), is_unique: false }
    };
    cases.iter().enumerate().map(entry).collect()
}
