//! Joins the attempts that a report lists one by one.

use super::{Status, TestResult, merge};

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
    let entries: Vec<Entry> = entries.into_iter().collect();
    let places = merge::places(entries.iter().map(|entry| (&entry.result.id, &entry.row)));
    if merge::are_distinct(&places) {
        return entries.into_iter().map(|entry| entry.result).collect();
    }
    let mut results: Vec<TestResult> = Vec::new();
    for (Entry { result, is_unique, .. }, place) in entries.into_iter().zip(places) {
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
