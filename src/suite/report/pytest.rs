//! pytest: the probe's own report, and the names and marks in its JUnit XML and Allure results.

use super::reading::Reading;
use super::retries::{self, Entry};
use super::{Format, Reader, Skip, Status, TestResult, TestRun};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use anyhow::Result;
use serde::Deserialize;

pub const FORMAT: Format =
    Format { name: "pytest", recognises: |file| file.is_object_with(&[&["pytestPhases"]]), read: Reader::Whole(read) };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    pytest_phases: Vec<Phase>,
    errors: Vec<String>,
}

/// A test's call, or a set-up or tear-down that did not pass.
#[derive(Deserialize)]
struct Phase {
    file: String,
    titles: Vec<String>,
    outcome: String,
    when: String,
    error: String,
}

fn read(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let report: Report = serde_json::from_str(content)?;
    let entries = report.pytest_phases.into_iter().map(|Phase { file, titles, outcome, when, error }| {
        let status = match outcome.as_str() {
            "xfail" => Status::ExpectedToFail,
            // An attempt that is retried, as other runners report it.
            "rerun" => Status::Skipped,
            word => Status::named(word),
        };
        let id = TestId::Titled { project: String::new(), file: reading.spec_file(&file), titles };
        Entry {
            result: TestResult::new(id, status, &error).of_pytest(when != "call"),
            row: String::new(),
            is_unique: false,
        }
    });
    Ok(TestRun { errors: report.errors, ..TestRun::of(retries::fold(entries)) })
}

impl TestResult {
    /// A fixture is a hook, and only a mark or the test itself skips a test.
    pub(super) fn of_pytest(mut self, is_in_fixture: bool) -> Self {
        match self.status {
            Status::Failed if is_in_fixture => self.clues.hooks.push(TestId::method("pytest", "fixture")),
            Status::Failed => self.clues.failed_rows = vec![String::new()],
            Status::Skipped => self.clues.skip = Skip::OnPurpose,
            _ => {}
        }
        self
    }
}

/// Whether a JUnit class and name are those of a test module and a test function.
pub fn is_test(class: &str, name: &str) -> bool {
    name.starts_with("test") && regex!(r"(?:^|\.)(?:test_\w+|[a-z]\w*_test)(?:\.Test\w*)*$").is_match(class)
}

/// `dotted` is the module and then the classes, which only the repository's files can tell apart for sure.
pub fn id(dotted: &str, name: &str, reading: &mut Reading) -> TestId {
    let mut ends = dotted.match_indices('.').map(|(at, _)| at).chain([dotted.len()]).rev();
    let known = ends.find_map(|end| Some((reading.python_file(&dotted[..end])?, end)));
    let (file, end) = known.unwrap_or_else(|| {
        let end = regex!(r"(?:\.\p{Lu}\w*)*$").find(dotted).map_or(dotted.len(), |classes| classes.start());
        (format!("{}.py", dotted[..end].replace('.', "/")), end)
    });
    // xdist puts a test's group after its name.
    let name = regex!(r"@[^\[\]]*$").replace(name, "");
    let titles = dotted[end..].split('.').skip(1).chain([&*name]).map(str::to_owned).collect();
    TestId::Titled { project: String::new(), file, titles }
}
