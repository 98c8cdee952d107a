//! Playwright's blob report: a zip of the run's events, with the traces in `resources/`.

use super::{Attachment, Attempt, Error, judge, unzip};
use crate::base::test_id::TestId;
use crate::suite::report::format::MAX_WHOLE_BYTES;
use crate::suite::report::reading::Reading;
use crate::suite::report::{TestRun, has_report_name};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::HashMap;
use std::io::BufReader;

const EVENTS: &str = "report.jsonl";

#[derive(Deserialize)]
struct EventName {
    method: String,
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
enum Event {
    #[serde(rename = "onProject")]
    Project { project: Project },
    #[serde(rename = "onAttach")]
    Attach { result_id: String, attachments: Vec<Attachment> },
    #[serde(rename = "onTestEnd")]
    TestEnd { test: Test, result: Ended },
    #[serde(rename = "onError")]
    Error { error: Error },
}

#[derive(Deserialize)]
struct Project {
    name: String,
    suites: Vec<Node>,
}

/// A file, a group or a test. Before 1.44 a group kept its tests and its groups apart.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    title: String,
    test_id: Option<String>,
    entries: Option<Vec<Node>>,
    tests: Option<Vec<Node>>,
    suites: Option<Vec<Node>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    test_id: String,
    expected_status: String,
}

#[derive(Deserialize)]
struct Ended {
    id: String,
    #[serde(flatten)]
    attempt: Attempt,
}

/// `None` for any other zip, such as a trace.
pub fn read(file: std::fs::File, reading: &mut Reading) -> Result<Option<TestRun>> {
    let mut archive = match zip::ZipArchive::new(BufReader::new(file)) {
        Ok(archive) if archive.index_for_name(EVENTS).is_some() => archive,
        Err(error)
            if has_report_name(&reading.file)
                && crate::suite::report::artifacts::has_extension(&reading.file, &["zip"]) =>
        {
            return Err(error).context("the zip is damaged or cut short");
        }
        _ => return Ok(None),
    };
    let mut run = replay(&String::from_utf8_lossy(&unzip(&mut archive, EVENTS, &mut { MAX_WHOLE_BYTES })?))?;
    for result in &mut run.results {
        let Some(name) = result.trace.take() else { continue };
        if let Ok(trace) = archive.by_name(&name.to_string_lossy().replace('\\', "/")) {
            result.trace = Some(reading.unpack(trace, ".zip", result)?);
        }
    }
    Ok(Some(run))
}

fn replay(events: &str) -> Result<TestRun> {
    let (mut run, mut tests, mut has_ended) = (TestRun::default(), Vec::new(), false);
    let mut attached: HashMap<String, Vec<Attachment>> = HashMap::new();
    let mut outcomes: HashMap<String, (Vec<Attempt>, String)> = HashMap::new();
    for (number, line) in (1..).zip(events.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let place = || format!("at line {number} of {EVENTS}");
        let EventName { method } = serde_json::from_str(line).with_context(place)?;
        has_ended |= method == "onEnd";
        if !matches!(method.as_str(), "onProject" | "onAttach" | "onTestEnd" | "onError") {
            continue;
        }
        match serde_json::from_str(line).with_context(place)? {
            Event::Project { project } => {
                for file in &project.suites {
                    file.list_tests(&project.name, &file.title.replace('\\', "/"), &[], &mut tests);
                }
            }
            Event::Attach { result_id, attachments } => attached.entry(result_id).or_default().extend(attachments),
            Event::TestEnd { test, result: Ended { id, mut attempt } } => {
                attempt.attachments.get_or_insert_default().extend(attached.remove(&id).unwrap_or_default());
                let (attempts, expected_status) = outcomes.entry(test.test_id).or_default();
                attempts.push(attempt);
                *expected_status = test.expected_status;
            }
            Event::Error { error } => run.errors.push(error.text()),
        }
    }
    ensure!(has_ended, "{EVENTS} has no last event, so the run that wrote it was cut short");
    for (test_id, id) in tests {
        let (attempts, expected_status) = outcomes.remove(&test_id).unwrap_or_default();
        run.results.push(judge(id, &attempts, &expected_status));
    }
    ensure!(outcomes.is_empty(), "it has results of tests that it does not list; merge it into a JSON report first");
    Ok(run)
}

impl Node {
    fn list_tests(&self, project: &str, file: &str, groups: &[String], tests: &mut Vec<(String, TestId)>) {
        for node in [&self.entries, &self.tests, &self.suites].into_iter().flatten().flatten() {
            let is_anonymous = node.title.is_empty() && node.test_id.is_none();
            let titles = [groups, if is_anonymous { &[] } else { std::slice::from_ref(&node.title) }].concat();
            match &node.test_id {
                Some(id) => {
                    tests.push((id.clone(), TestId::Titled { project: project.into(), file: file.into(), titles }));
                }
                None => node.list_tests(project, file, &titles, tests),
            }
        }
    }
}
