//! Test reports. Each format has one reader, and all of them give a `TestRun`.

pub mod artifacts;
mod jarvis;
mod junit;
mod playwright;

use crate::test_id::TestId;
use crate::text;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const MAX_REPORT_BYTES: u64 = 1 << 30;
const FORMAT_NAMES: &str = "Playwright JSON, JUnit or Surefire XML, and Jarvis report.json";

struct Format {
    recognises: fn(&str) -> bool,
    read: fn(&str) -> Result<TestRun>,
}

const FORMATS: [Format; 3] = [playwright::FORMAT, junit::FORMAT, jarvis::FORMAT];

#[derive(Debug, Default)]
pub struct TestRun {
    pub results: Vec<TestResult>,
    /// What went wrong outside any test, such as a file that did not load.
    pub errors: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    pub id: TestId,
    pub status: Status,
    /// Every error of the failing attempt, with its stack.
    pub error: String,
    pub trace: Option<PathBuf>,
    /// HTML that the suite saved when the test failed.
    pub saved_page: Option<PathBuf>,
}

/// In order of weight: of several results for one test, the last kind counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Skipped,
    Passed,
    /// Marked as a known failure. It proves nothing either way.
    ExpectedToFail,
    /// It failed, then passed on a retry.
    Flaky,
    Failed,
}

impl TestResult {
    pub fn new(id: TestId, status: Status, error: &str) -> Self {
        Self { id, status, error: text::strip_ansi(error).trim().replace("\r\n", "\n"), trace: None, saved_page: None }
    }
}

impl TestRun {
    /// Reads files, folders and globs. A named file must be a report; a folder or a glob must hold one.
    pub fn read_all(sources: &[PathBuf], repository: &Path) -> Result<Self> {
        let mut run = Self::default();
        for source in sources {
            let files = if source.is_file() { vec![source.clone()] } else { expand(source)? };
            let mut is_found = false;
            for file in files {
                if let Some(report) = Self::read(&file, repository)? {
                    is_found = true;
                    run.absorb(report);
                }
            }
            ensure!(
                is_found || source.metadata().map_or(true, |it| it.len() > 0),
                "{} is empty; did the test run finish?",
                source.display()
            );
            ensure!(is_found, "{} holds no test report; locmend reads {FORMAT_NAMES}", source.display());
        }
        Ok(run.merged())
    }

    /// `None` for a file in no known format.
    pub fn read(file: &Path, repository: &Path) -> Result<Option<Self>> {
        let read = || {
            ensure!(file.metadata()?.len() <= MAX_REPORT_BYTES, "it is larger than 1 GiB; give its shards instead");
            let bytes = std::fs::read(file)?;
            let (content, _) = text::decode(&bytes);
            let content = content.trim_start();
            let head = &content[..content.floor_char_boundary(16_384)];
            FORMATS.iter().find(|format| (format.recognises)(head)).map(|format| (format.read)(content)).transpose()
        };
        let run = read().with_context(|| format!("cannot read the report {}", file.display()))?;
        Ok(run.map(|mut run| {
            for result in &mut run.results {
                result.trace = result.trace.take().and_then(|path| artifacts::find_moved(&path, file, repository));
            }
            run
        }))
    }

    pub fn absorb(&mut self, other: Self) {
        self.results.extend(other.results);
        self.errors.extend(other.errors);
    }

    /// One result a test, however many rows, attempts or reports it has.
    pub fn merged(self) -> Self {
        let mut places: HashMap<TestId, usize> = HashMap::new();
        let mut results: Vec<TestResult> = Vec::new();
        for result in self.results {
            let Some(known) = places.get(&result.id).map(|place| &mut results[*place]) else {
                places.insert(result.id.clone(), results.len());
                results.push(result);
                continue;
            };
            // TestNG reports an attempt that it retried as skipped, with the attempt's error.
            if known.status == Status::Skipped && !known.error.is_empty() && result.status == Status::Passed {
                known.status = Status::Flaky;
            } else if (result.status, result.error.len()) > (known.status, known.error.len()) {
                *known = TestResult { trace: result.trace.or(known.trace.take()), ..result };
            }
        }
        Self { results, errors: self.errors }
    }

    /// The weightiest result among the tests that `wanted` names.
    pub fn result_of(&self, wanted: &TestId) -> Option<&TestResult> {
        self.results.iter().filter(|result| wanted.names(&result.id)).max_by_key(|result| result.status)
    }
}

fn expand(source: &Path) -> Result<Vec<PathBuf>> {
    let pattern = source.to_string_lossy();
    let roots: Vec<PathBuf> = if source.exists() {
        vec![source.to_owned()]
    } else {
        glob::glob(&pattern).with_context(|| format!("{pattern} is not a valid glob"))?.flatten().collect()
    };
    if roots.is_empty() {
        bail!("{pattern} does not exist; give the report that the test run wrote");
    }
    let files = roots.iter().flat_map(|root| artifacts::files_under(root));
    Ok(files.filter(|file| artifacts::has_extension(file, &["xml", "json"])).collect())
}

#[cfg(test)]
mod tests;
