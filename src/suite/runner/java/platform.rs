//! The listeners that join the test JVM, and the JUnit Platform results that one of them writes.

use crate::base::test_id::TestId;
use crate::suite::report::artifacts::{files_under, has_extension};
use crate::suite::report::{Status, TestResult, TestRun};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Place {
    Method { class: String, method: String },
    Scenario { feature: PathBuf, line: usize },
}

#[derive(Deserialize)]
struct Record {
    #[serde(flatten)]
    place: Place,
    status: String,
    error: String,
}

/// `scripts/build-jars` makes the jar. It writes into the folder that it lies in.
pub fn install(folder: &Path) -> Result<PathBuf> {
    let jar = folder.join("listeners.jar");
    std::fs::write(&jar, include_bytes!("listeners.jar"))?;
    Ok(jar)
}

/// The results at the places that `id_at` knows. There are none if the tests are off the Platform.
pub fn read(folder: &Path, id_at: impl Fn(&Place) -> Option<TestId>) -> Result<TestRun> {
    let mut run = TestRun::default();
    for file in files_under(folder).filter(|file| has_extension(file, &["jsonl"])) {
        for line in std::fs::read_to_string(&file)?.lines() {
            let Record { place, status, error } =
                serde_json::from_str(line).context("the test JVM stopped while it wrote its results; run it again")?;
            let Some(id) = id_at(&place) else { continue };
            let was_retried = |earlier: &TestResult| {
                earlier.id == id && earlier.status == Status::Skipped && !earlier.error.is_empty()
            };
            let result = match (status.as_str(), run.results.iter().find(|it| was_retried(it))) {
                ("passed", Some(attempt)) => TestResult::new(id, Status::Flaky, &attempt.error),
                ("passed", None) => TestResult::new(id, Status::Passed, ""),
                ("failed", _) => TestResult::new(id, Status::Failed, &error),
                _ => TestResult::new(id, Status::Skipped, &error),
            };
            run.results.push(result);
        }
    }
    Ok(run)
}
