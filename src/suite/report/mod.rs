//! Test reports. Each format has one reader, and all of them give a `TestRun`.

mod allure;
pub mod artifacts;
mod ctrf;
mod cucumber;
mod features;
mod format;
mod hooks;
mod jarvis;
mod junit;
mod merge;
mod mocha;
pub mod origin;
mod outline;
mod playwright;
mod pytest;
mod reading;
mod retries;
mod skips;
pub mod stamps;
mod testng;
mod wdio;
mod xml;

pub use skips::Skip;

use crate::base::files::real_path;
use crate::base::test_id::TestId;
use crate::base::text::{self, regex};
use anyhow::{Context, Result, bail, ensure};
use format::{Content, Format, Reader};
use reading::Reading;
use stamps::Stamps;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A trace that is named after a test belongs to this build if it is no older than the report by more than this.
const LONGEST_RUN: Duration = Duration::from_hours(6);

#[derive(Debug, Default)]
pub struct TestRun {
    pub results: Vec<TestResult>,
    /// What went wrong outside any test, such as a file that did not load.
    pub errors: Vec<String>,
    /// locmend started it, in this checkout.
    pub is_from_here: bool,
    /// Allure keeps hooks in files of their own, which wait here for the merge.
    containers: Vec<allure::Container>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    pub id: TestId,
    pub status: Status,
    /// Every error of the failing attempt, with its stack.
    pub error: String,
    /// A Playwright trace, or the folder that a probe filled.
    pub trace: Option<PathBuf>,
    /// HTML that the suite saved when the test failed.
    pub saved_page: Option<PathBuf>,
    clues: Clues,
}

/// What a reader knows that the merge needs.
#[derive(Debug, Clone, Default)]
struct Clues {
    /// The kinds of report that hold the test.
    sources: Vec<&'static str>,
    /// What other kinds of report may call it.
    aliases: Vec<String>,
    /// For a row that its report does not name: the alias to look for.
    unnamed_row: Option<String>,
    /// The report gave a display name for the class, so the method may be in one that is nested in it.
    may_be_nested: bool,
    /// It both failed and passed, in a report that cannot tell rows from retries.
    may_be_retried: bool,
    /// A failed hook, reported as if it were a test.
    is_hook: bool,
    /// The hooks whose failure this test bears.
    hooks: Vec<TestId>,
    skip: Skip,
    /// The label of each row that failed, where the report gives rows; empty for a failure outside any.
    failed_rows: Vec<String>,
    attempt: Option<Box<allure::Attempt>>,
    /// Keeps `trace` and `saved_page` on disk, if they came out of the report itself.
    unpacked: Vec<Arc<tempfile::TempDir>>,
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

impl Status {
    /// A word that is not known is no pass.
    pub fn named(word: &str) -> Self {
        match word.trim().to_lowercase().as_str() {
            "passed" | "pass" | "success" => Self::Passed,
            "failed" | "fail" | "failure" | "error" | "broken" | "timedout" => Self::Failed,
            _ => Self::Skipped,
        }
    }

    /// Nor may such a word hide an error.
    fn judged(word: &str, error: &str) -> Self {
        let is_skip = regex!(r"(?i)^\s*(?:$|skip|pending|disabled|ignored|todo|other|unknown)").is_match(word);
        match Self::named(word) {
            Self::Skipped if !is_skip && !error.trim().is_empty() => Self::Failed,
            status => status,
        }
    }
}

impl TestResult {
    pub fn new(id: TestId, status: Status, error: &str) -> Self {
        let mut error = text::strip_ansi(error).trim().replace("\r\n", "\n");
        if let Some(plain) = text::traceback::plain(&error) {
            error = plain;
        } else if error.contains("at ") {
            // TestNG's own reports strip the frames' indentation.
            error = regex!(r"(?m)^at \S+\(.*\)$").replace_all(&error, "\t$0").into_owned();
        }
        Self { id, status, error, trace: None, saved_page: None, clues: Clues::default() }
    }

    /// The result under the id that a runner was asked for, which no later merge will take for another test's.
    pub fn known_as(self, id: &TestId) -> Self {
        Self { id: id.clone(), clues: Clues { unpacked: self.clues.unpacked, ..Clues::default() }, ..self }
    }
}

impl TestRun {
    pub fn of(results: Vec<TestResult>) -> Self {
        Self { results, ..Self::default() }
    }

    pub fn of_error(error: String) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }

    /// Reads files, folders and globs. A named file must be a report; a folder or a glob must hold one.
    pub fn read_all(sources: &[PathBuf], repository: &Path) -> Result<Self> {
        Self::read_written(sources, repository, &Stamps::default())
    }

    /// The same, of the files that were written since `before`. A source with none is among the run's errors.
    pub fn read_written(sources: &[PathBuf], repository: &Path, before: &Stamps) -> Result<Self> {
        let (mut run, mut reading, mut reports) = (Self::default(), Reading::new(repository), HashSet::new());
        for source in sources {
            let (files, old): (Vec<_>, Vec<_>) = files_of(source)?.into_iter().partition(|it| before.is_written(it));
            if files.is_empty() && !old.is_empty() {
                run.errors.push(format!(
                    "{} is from an earlier run: this command did not write it. If it could not start the tests, its output says why",
                    source.display()
                ));
                continue;
            }
            let (mut is_found, mut broken, mut hint) = (false, Vec::new(), String::new());
            for file in files {
                if reports.contains(&file) {
                    is_found = true;
                    continue;
                }
                match Self::read_with(&file, &mut reading)? {
                    Content::Report(_, report) => {
                        is_found = true;
                        run.absorb(report);
                        reports.insert(file);
                    }
                    Content::Broken(fault) if file == *source || has_report_name(&file) => {
                        broken.push(format!("{} {fault}", file.display()));
                    }
                    Content::Foreign(what) if file == *source => hint = format!(": {what}"),
                    _ => {}
                }
            }
            ensure!(is_found || broken.is_empty(), "{}", broken.join("\n"));
            ensure!(is_found, "{} holds no test report{hint}. locmend reads {}", source.display(), format::NAMES);
            run.errors.extend(broken);
        }
        ensure!(!reports.is_empty() || run.errors.is_empty(), "{}", run.errors.join("\n"));
        Ok(run.merged())
    }

    /// The same, with the traces and pages that the run left in the repository.
    pub fn read_with_artifacts(sources: &[PathBuf], repository: &Path) -> Result<Self> {
        let mut run = Self::read_all(sources, repository)?;
        let written = sources.iter().filter_map(|it| artifacts::modified(it)).min().unwrap_or_else(SystemTime::now);
        artifacts::attach(&mut run, repository, written.checked_sub(LONGEST_RUN).unwrap_or(written));
        Ok(run)
    }

    /// `None` for a file in no known format.
    pub fn read(file: &Path, repository: &Path) -> Result<Option<Self>> {
        let content = Self::read_with(file, &mut Reading::new(repository))?;
        Ok(if let Content::Report(_, run) = content { Some(run) } else { None })
    }

    /// As `read`, for a file that a runner has just written: one that it left empty or cut off tells of a crash.
    pub fn read_fresh(file: &Path, repository: &Path) -> Result<Option<Self>> {
        Ok(match Self::read_with(file, &mut Reading::new(repository))? {
            Content::Report(_, run) => Some(run),
            Content::Broken(fault) if has_report_name(file) => {
                Some(Self::of_error(format!("{} {fault}", file.display())))
            }
            _ => None,
        })
    }

    fn read_with(file: &Path, reading: &mut Reading) -> Result<Content> {
        file.clone_into(&mut reading.file);
        let (cannot_read, held_before) = (|| format!("cannot read the report {}", file.display()), reading.held);
        let mut content = format::read(reading).with_context(cannot_read)?;
        if let Content::Report(format, run) = &mut content {
            reading.held = held_before;
            reading.hold(&run.results).with_context(cannot_read)?;
            for result in &mut run.results {
                for path in [&mut result.trace, &mut result.saved_page] {
                    *path = path.take().and_then(|path| artifacts::find_moved(&path, file, &reading.repository));
                }
                if result.clues.sources.is_empty() {
                    result.clues.sources = vec![format];
                }
            }
        }
        Ok(content)
    }

    /// For a report from a stranger, which must not name the files that are read: only what it held itself stays.
    pub fn without_outside_files(mut self) -> Self {
        for TestResult { trace, saved_page, clues, .. } in &mut self.results {
            let is_own = |path: &PathBuf| {
                let is_in = |folder: &Path| {
                    real_path(path)
                        .ok()
                        .zip(real_path(folder).ok())
                        .is_some_and(|(path, folder)| path.starts_with(folder))
                };
                clues.unpacked.iter().any(|folder| is_in(folder.path()))
            };
            (*trace, *saved_page) = (trace.take().filter(is_own), saved_page.take().filter(is_own));
        }
        self
    }

    pub fn absorb(&mut self, other: Self) {
        if self.results.is_empty() {
            self.results = other.results;
        } else {
            self.results.extend(other.results);
        }
        self.errors.extend(other.errors);
        self.containers.extend(other.containers);
    }

    /// One result a test, however many rows, attempts or reports it has.
    pub fn merged(self) -> Self {
        let results = junit::without_serenitys_copies(self.results);
        let results = hooks::blame(allure::with_fixtures(results, &self.containers));
        Self {
            errors: self.errors,
            ..Self::of(cucumber::without_runner_methods(testng::without_echoes(merge::merge(results))))
        }
    }

    /// The weightiest result among the tests that `wanted` names, or else what its outer class or its class's hook tells.
    pub fn result_of(&self, wanted: &TestId) -> Option<&TestResult> {
        let weightiest = |is_wanted: &dyn Fn(&TestResult) -> bool| {
            self.results.iter().filter(|result| is_wanted(result)).max_by_key(|result| result.status)
        };
        weightiest(&|result| wanted.names(&result.id)).or_else(|| {
            let TestId::Method { class, method } = wanted else { return None };
            let (outer, hook) = (TestId::method(outer_class(class), method), TestId::method(class, hooks::OF_CLASS));
            weightiest(&|result| result.clues.may_be_nested && outer.names(&result.id))
                .or_else(|| weightiest(&|result| !class.is_empty() && hook.names(&result.id)))
        })
    }
}

fn has_report_name(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    regex!(r"(?i)^test-|report|result|junit|cucumber").is_match(&name)
}

fn files_of(source: &Path) -> Result<Vec<PathBuf>> {
    if source.is_file() {
        return Ok(vec![source.to_owned()]);
    }
    let pattern = source.to_string_lossy();
    let roots: Vec<PathBuf> = if source.exists() {
        vec![source.to_owned()]
    } else {
        glob::glob(&pattern).with_context(|| format!("{pattern} is not a valid glob"))?.flatten().collect()
    };
    if roots.is_empty() {
        bail!("{pattern} does not exist; give the report that the test run wrote");
    }
    let may_be_report = |file: &PathBuf| {
        artifacts::has_extension(file, &["xml", "json", "zip"])
            || file.ends_with("index.html")
            // WebdriverIO's default name for its JUnit XML.
            || file.to_string_lossy().ends_with("-reporter.log")
    };
    let files_of = |root: &PathBuf| {
        let is_matched = root.is_file();
        artifacts::files_under(root).filter(move |file| is_matched || may_be_report(file))
    };
    Ok(roots.iter().flat_map(files_of).collect())
}

fn outer_class(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

fn is_script(path: &str) -> bool {
    regex!(r"\.[cm]?[jt]sx?$").is_match(path)
}

fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default().trim_end()
}

/// A message and its stack, of which the second usually repeats the first.
pub fn error_text(message: &str, stack: &str) -> String {
    let (message, stack) = (text::strip_ansi(message), text::strip_ansi(stack));
    if stack.contains(message.trim()) { stack.into_owned() } else { format!("{message}\n{stack}") }
}

#[cfg(test)]
mod tests;
