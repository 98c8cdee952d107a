//! Playwright's JSON, HTML and blob reports, which hold the same attempts in three wrappings.

pub mod blob;
pub mod html;
pub mod json;

use super::{Skip, Status, TestResult, error_text};
use crate::base::test_id::TestId;
use crate::suite::report::format::MAX_WHOLE_BYTES;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::io::{Read, Seek};
use std::path::PathBuf;
use zip::ZipArchive;

#[derive(Deserialize)]
struct Attempt {
    status: Option<String>,
    error: Option<Error>,
    errors: Option<Vec<Error>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Error {
    Text(String),
    Parts { message: Option<String>, stack: Option<String>, value: Option<String> },
}

#[derive(Deserialize)]
struct Attachment {
    name: Option<String>,
    path: Option<PathBuf>,
}

impl Error {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => crate::base::text::strip_ansi(text).into_owned(),
            Self::Parts { message, stack, value } => error_text(
                message.as_deref().or(value.as_deref()).unwrap_or_default(),
                stack.as_deref().unwrap_or_default(),
            )
            .trim_end()
            .to_owned(),
        }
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
        errors.iter().map(Error::text).collect::<Vec<_>>().join("\n\n")
    }

    fn trace(&self) -> Option<PathBuf> {
        self.attachments.iter().flatten().find(|attachment| attachment.name.as_deref() == Some("trace"))?.path.clone()
    }
}

/// Judged from the attempts, since `ok` and `expected` also hold for skipped tests and known failures.
fn judge(id: TestId, attempts: &[Attempt], expected_status: &str) -> TestResult {
    let should_fail = expected_status.eq_ignore_ascii_case("failed");
    let skip = if expected_status.eq_ignore_ascii_case("skipped") { Skip::OnPurpose } else { Skip::Unreached };
    let failure = attempts.iter().rfind(|attempt| attempt.has_failed());
    let has_passed = attempts.iter().any(|attempt| attempt.is("passed"));
    let status = match (has_passed, failure) {
        (true, _) if should_fail => return TestResult::new(id, Status::Failed, "Expected to fail, but passed."),
        (_, Some(attempt)) if should_fail && attempt.is("failed") => Status::ExpectedToFail,
        (true, Some(_)) => Status::Flaky,
        (true, None) => Status::Passed,
        (false, Some(_)) => Status::Failed,
        (false, None) => Status::Skipped,
    };
    let trace = failure.and_then(Attempt::trace).or_else(|| attempts.iter().rev().find_map(Attempt::trace));
    let error = failure.map(Attempt::error_text).unwrap_or_default();
    TestResult { trace, ..TestResult::new(id, status, &error).skipped_as(skip) }
}

/// A zip's own sizes may lie, so `budget` counts what really comes out.
fn unzip(archive: &mut ZipArchive<impl Read + Seek>, name: &str, budget: &mut u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let entry = archive.by_name(name).with_context(|| format!("it lacks {name}"))?;
    let mut size = entry.size();
    if size <= *budget {
        size = entry.take(*budget + 1).read_to_end(&mut bytes).with_context(|| format!("{name} is damaged"))? as u64;
    }
    ensure!(size <= *budget, "it unpacks to more than {} MiB; give its shards instead", MAX_WHOLE_BYTES >> 20);
    *budget -= size;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_may_not_unpack_past_the_budget() {
        let blob = include_bytes!("../../../../tests/fixtures/reports/playwright/blob.zip");
        let mut archive = zip::ZipArchive::new(std::io::Cursor::new(blob)).unwrap();
        let size = super::unzip(&mut archive, "report.jsonl", &mut 1_000_000).unwrap().len() as u64;
        assert!(
            super::unzip(&mut archive, "report.jsonl", &mut (size - 1)).unwrap_err().to_string().contains("unpacks")
        );
    }
}
