//! The Common Test Report Format, with or without the `reportFormat` key that early writers lack.

use super::reading::Reading;
use super::{Format, Reader, Status, TestResult, TestRun, error_text, is_script};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use anyhow::Result;
use serde::Deserialize;
use std::path::PathBuf;

pub const FORMAT: Format = Format {
    name: "CTRF",
    recognises: |file| {
        (file.is_object_with(&[&["reportFormat"]]) && file.mentions("CTRF"))
            || (file.is_object_with(&[&["results"]]) && ["tool", "summary", "tests"].iter().all(|it| file.mentions(it)))
    },
    read: Reader::Whole(read),
};

#[derive(Deserialize)]
struct Report {
    results: Results,
}

#[derive(Deserialize)]
struct Results {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    name: String,
    #[serde(flatten)]
    last: Attempt,
    raw_status: Option<String>,
    suite: Option<Suite>,
    file_path: Option<String>,
    flaky: Option<bool>,
    retries: Option<u64>,
    retry_attempts: Option<Vec<Attempt>>,
}

#[derive(Deserialize)]
struct Attempt {
    status: Option<String>,
    message: Option<String>,
    trace: Option<String>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Suite {
    Joined(String),
    Parts(Vec<String>),
}

#[derive(Deserialize)]
struct Attachment {
    name: Option<String>,
    path: Option<PathBuf>,
}

fn read(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let report: Report = serde_json::from_str(content)?;
    Ok(TestRun::of(report.results.tests.iter().map(|test| test.result(reading)).collect()))
}

impl Test {
    fn id(&self, reading: &mut Reading) -> TestId {
        let mut path: Vec<&str> = match &self.suite {
            Some(Suite::Joined(suite)) => suite.split(" > ").collect(),
            Some(Suite::Parts(parts)) => parts.iter().map(String::as_str).collect(),
            None => Vec::new(),
        };
        path.retain(|part| !part.is_empty());
        let java = regex!(r"^((?:[a-z]\w*\.)+[A-Z][\w$]*)(?:[.#]|: )([\w$]+)(?:[(\[].*)?$");
        let in_suite = format!("{}.{}", path.last().unwrap_or(&""), self.name);
        if let Some(found) = java.captures(&self.name).or_else(|| java.captures(&in_suite)) {
            return TestId::method(&found[1], &found[2]);
        }
        let (project, file, groups) = match path.iter().position(|part| is_script(part)) {
            Some(at) => (path[..at].join(" > "), path[at], &path[at + 1..]),
            None => (String::new(), self.file_path.as_deref().unwrap_or_default(), &path[..]),
        };
        let titles = groups.iter().copied().chain([self.name.as_str()]).map(str::to_owned).collect();
        TestId::Titled { project, file: reading.spec_file(file), titles }
    }

    fn result(&self, reading: &mut Reading) -> TestResult {
        let attempts = || self.retry_attempts.iter().flatten().chain([&self.last]).rev();
        let failure = attempts().find(|attempt| attempt.status() == Status::Failed);
        let raw = self.raw_status.as_deref().unwrap_or_default();
        let status = match self.last.status() {
            Status::Passed if Status::named(raw) == Status::Failed => Status::ExpectedToFail,
            Status::Passed if regex!(r"(?i)^(?:skip|pending|todo|disabled)").is_match(raw) => Status::Skipped,
            Status::Passed if failure.is_some() || self.flaky == Some(true) || self.retries > Some(0) => Status::Flaky,
            status => status,
        };
        let Attempt { message, trace, .. } = failure.unwrap_or(&self.last);
        let error = error_text(message.as_deref().unwrap_or_default(), trace.as_deref().unwrap_or_default());
        let attached = |name: &regex::Regex, extension: &str| {
            let named = attempts().flat_map(|attempt| attempt.attachments.iter().flatten());
            let named = named.filter(|attachment| name.is_match(attachment.name.as_deref().unwrap_or_default()));
            named.filter_map(|it| it.path.clone()).find(|path| super::artifacts::has_extension(path, &[extension]))
        };
        TestResult {
            trace: attached(regex!("(?i)trace"), "zip"),
            saved_page: attached(regex!(r"(?i)page|dom\b"), "html"),
            ..TestResult::new(self.id(reading), status, &error).or_hooks_test()
        }
    }
}

impl Attempt {
    fn status(&self) -> Status {
        Status::judged(self.status.as_deref().unwrap_or_default(), self.message.as_deref().unwrap_or_default())
    }
}
