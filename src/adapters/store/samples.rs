//! Runs for tests to record.

use super::{Build, Entry, Run, Store};
use crate::rules::cause::Cause;
use crate::rules::policy::standing::Mark;
use jiff::Timestamp;

pub fn build(tag: &str, branch: &str) -> Build {
    let (tag, workflow, branch) = (tag.to_owned(), "default".to_owned(), branch.to_owned());
    Build { tag, workflow, branch, commit: None, app_commit: None, started_at: Timestamp::now() }
}

/// A name that starts with `!` failed.
pub fn feed(store: &Store, tag: &str, branch: &str, tests: &[&str]) -> Run {
    let cause = Cause::of_error("AssertionError: no");
    let entry = |test: &&str| match test.strip_prefix('!') {
        Some(test) => Entry { test: test.to_owned(), mark: Mark::Failed, cause: cause.id.clone() },
        None => Entry { test: (*test).to_owned(), mark: Mark::Passed, cause: String::new() },
    };
    let entries: Vec<Entry> = tests.iter().map(entry).collect();
    store.record_with_causes(&build(tag, branch), &entries, std::slice::from_ref(&cause), Timestamp::now()).unwrap()
}
