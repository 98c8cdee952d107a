//! Joins the attempts that a report lists one by one.

use super::{Status, TestResult, merge};
use crate::test_id::TestId;
use std::collections::HashMap;

/// One run of a test.
pub struct Entry {
    pub result: TestResult,
    /// Tells the rows of a parameterised test apart, as far as the report can.
    pub row: String,
    /// Whether a second entry for this row must be a retry.
    pub is_unique: bool,
}

/// One result a row. `entries` are in the order in which they ran.
pub fn fold(entries: impl IntoIterator<Item = Entry>) -> Vec<TestResult> {
    let mut places: HashMap<(TestId, String), usize> = HashMap::new();
    let mut results: Vec<TestResult> = Vec::new();
    for Entry { result, row, is_unique } in entries {
        let place = *places.entry((result.id.clone(), row)).or_insert(results.len());
        let Some(known) = results.get_mut(place) else {
            results.push(result);
            continue;
        };
        let statuses = (known.status, result.status);
        // TestNG and WebdriverIO report an attempt that they retried as skipped, with the attempt's error.
        let is_flaky = match statuses {
            (Status::Skipped, Status::Passed) => !known.error.is_empty(),
            (Status::Failed, Status::Passed) => is_unique,
            _ => false,
        };
        if is_flaky {
            known.status = Status::Flaky;
        }
        merge::join(known, result);
        known.clues.may_be_retried |=
            !is_unique && matches!(statuses, (Status::Failed, Status::Passed) | (Status::Passed, Status::Failed));
    }
    results
}
