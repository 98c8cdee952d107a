//! Allure results: one file an attempt, and containers that hold the hooks.

use super::reading::Reading;
use super::retries::{self, Entry};
use super::{Format, Reader, Status, TestResult, TestRun, cucumber, error_text, hooks, is_script, merge, pytest};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use anyhow::Result;
use serde::Deserialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub const RESULT: Format = Format {
    name: "Allure",
    // The pages of a generated report look alike, but have a `uid`.
    recognises: |file| file.is_object_with(&[&["uuid"], &["historyId", "testCaseId", "fullName", "statusDetails"]]),
    read: Reader::Whole(read_result),
};

pub const CONTAINER: Format = Format {
    name: "Allure",
    recognises: |file| file.is_object_with(&[&["uuid"], &["children"], &["befores", "afters"]]),
    read: Reader::Whole(read_container),
};

/// A result, a step or a hook.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    uuid: Option<String>,
    history_id: Option<String>,
    name: Option<String>,
    full_name: Option<String>,
    title_path: Option<Vec<String>>,
    labels: Option<Vec<Label>>,
    status: Option<String>,
    status_details: Option<Details>,
    start: Option<f64>,
    steps: Option<Vec<Item>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Debug, Deserialize)]
struct Label {
    name: Option<String>,
    value: Option<serde_json::Value>,
}

#[derive(Debug, Deserialize)]
struct Details {
    message: Option<String>,
    trace: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Attachment {
    name: Option<String>,
    source: Option<PathBuf>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Container {
    children: Vec<String>,
    befores: Option<Vec<Item>>,
    afters: Option<Vec<Item>>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Attempt {
    uuid: String,
    /// Shared by the attempts of one row in one folder. Another folder may be another browser's.
    history: String,
    start: f64,
}

fn read_container(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let container = Container { folder: reading.file.with_file_name(""), ..serde_json::from_str(content)? };
    Ok(TestRun { containers: vec![container], ..TestRun::default() })
}

fn read_result(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let item: Item = serde_json::from_str(content)?;
    let (error, folder) = (item.error(), reading.file.with_file_name(""));
    let status = match item.status() {
        // allure-playwright writes a known failure as a pass with an error.
        Status::Passed if !error.trim().is_empty() && item.label("framework") == "playwright" => Status::ExpectedToFail,
        Status::Skipped | Status::Passed if regex!("^X(?:FAIL|PASS)").is_match(&error) => Status::ExpectedToFail,
        status => status,
    };
    let mut result = TestResult::new(item.id(reading), status, if status == Status::Passed { "" } else { &error });
    item.attach_to(&mut result, Path::new(""));
    let class = if let TestId::Method { class, .. } = &result.id { class.as_str() } else { "" };
    let name = item.name.as_deref().unwrap_or_default();
    result.clues.aliases = vec![merge::display_alias(class, name), merge::row_alias(class, &result.error)];
    let uuid = item.uuid.clone().unwrap_or_default();
    let history = format!("{} {}", folder.display(), item.history_id.as_ref().unwrap_or(&uuid));
    result.clues.attempt = Some(Box::new(Attempt { uuid, history, start: item.start.unwrap_or_default() }));
    Ok(TestRun::of(vec![result.or_hooks_test()]))
}

/// Gives Allure's results their hooks' files and failures, and joins their attempts.
pub fn with_fixtures(results: Vec<TestResult>, containers: &[Container]) -> Vec<TestResult> {
    if results.iter().all(|result| result.clues.attempt.is_none()) {
        return results;
    }
    let mut by_child: HashMap<&str, Vec<&Container>> = HashMap::new();
    for container in containers {
        container.children.iter().for_each(|child| by_child.entry(child).or_default().push(container));
    }
    let (mut settled, mut attempts) = (Vec::new(), Vec::new());
    for mut result in results {
        let Some(attempt) = result.clues.attempt.take() else {
            settled.push(result);
            continue;
        };
        by_child.get(attempt.uuid.as_str()).into_iter().flatten().for_each(|container| container.apply_to(&mut result));
        attempts.push((attempt, result));
    }
    attempts.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
    let entries = attempts.into_iter().map(|(attempt, result)| Entry { result, row: attempt.history, is_unique: true });
    settled.extend(retries::fold(entries));
    settled
}

impl Container {
    fn apply_to(&self, result: &mut TestResult) {
        let is_own = self.children.len() == 1;
        let befores = self.befores.iter().flatten().map(|hook| (hook, true));
        for (hook, is_before) in befores.chain(self.afters.iter().flatten().map(|hook| (hook, false))) {
            let is_cause = hook.status() == Status::Failed
                && ((is_before && result.status == Status::Skipped) || (is_own && result.status == Status::Passed));
            if is_cause {
                let class = if let TestId::Method { class, .. } = &result.id { class.as_str() } else { "" };
                let id = TestId::method(class, hook.name.as_deref().unwrap_or_default());
                result.bear(&TestResult::new(id, Status::Failed, &hook.error()));
            }
            // What a shared hook saved belongs to no one test, unless that hook is why it failed.
            if is_own || is_cause {
                hook.attach_to(result, &self.folder);
            }
        }
    }
}

impl Item {
    fn status(&self) -> Status {
        Status::judged(self.status.as_deref().unwrap_or_default(), &self.error())
    }

    fn error(&self) -> String {
        let Some(Details { message, trace }) = &self.status_details else { return String::new() };
        error_text(message.as_deref().unwrap_or_default(), trace.as_deref().unwrap_or_default())
    }

    fn label(&self, name: &str) -> &str {
        let label = self.labels.iter().flatten().find(|label| label.name.as_deref() == Some(name));
        label.and_then(|label| label.value.as_ref()?.as_str()).unwrap_or_default()
    }

    fn id(&self, reading: &mut Reading) -> TestId {
        let (name, full_name) =
            (self.name.as_deref().unwrap_or_default(), self.full_name.as_deref().unwrap_or_default());
        let (class, method) = (self.label("testClass"), self.label("testMethod"));
        if let Some((module, function)) = full_name.split_once('#').filter(|_| self.label("framework") == "pytest") {
            // Allure takes a row that holds `::` for further classes.
            let module = module.split_once('[').and_then(|(start, _)| start.rsplit_once('.')).map_or(module, |it| it.0);
            // A title of its own hides the row.
            let is_own = name.strip_prefix(function).is_some_and(|row| row.starts_with('['));
            return pytest::id(module, if is_own { name } else { function }, reading);
        }
        let feature_file = regex!(r"^(.*\.feature)[:#]").captures(full_name);
        if feature_file.is_some() || self.label("framework").contains("cucumber") {
            let file = feature_file.map(|found| cucumber::feature_file(&found[1], reading)).unwrap_or_default();
            return cucumber::scenario_id(&file, self.label("feature"), name);
        }
        if !class.is_empty() && (!method.is_empty() || class == full_name) {
            return TestId::method(class, if method.is_empty() { hooks::OF_CLASS } else { method });
        }
        let path: Vec<&str> = match (self.label("titlePath"), &self.title_path) {
            ("", Some(path)) => path.iter().map(String::as_str).collect(),
            ("", None) => {
                ["parentSuite", "suite", "subSuite"].iter().flat_map(|it| self.label(it).split(" > ")).collect()
            }
            (label, _) => label.split(" > ").collect(),
        };
        let path: Vec<&str> = path.into_iter().filter(|part| !part.is_empty()).collect();
        let (project, file, groups) = match path.iter().position(|part| is_script(part)) {
            Some(1) if self.label("framework") == "playwright" => (path[0], path[1].to_owned(), &path[2..]),
            Some(at) => ("", path[..=at].join("/"), &path[at + 1..]),
            None if regex!(r"^(?:[a-z]\w*\.)+[A-Z][\w$]*\.[\w$]+$").is_match(full_name) => {
                return TestId::parse(full_name);
            }
            None => {
                let file = regex!(r"^.*?\.[cm]?[jt]sx?\b").find(full_name);
                ("", file.map_or("", |file| file.as_str()).to_owned(), &path[..])
            }
        };
        let titles = groups.iter().copied().chain([name]).map(str::to_owned).collect();
        TestId::Titled { project: project.to_owned(), file: reading.spec_file(&file), titles }
    }

    /// Fills what `result` lacks with the last page and trace, which are the nearest to the failure.
    fn attach_to(&self, result: &mut TestResult, folder: &Path) {
        for attachment in self.attachments.iter().flatten().rev() {
            let [name, kind] = [&attachment.name, &attachment.kind].map(|it| it.as_deref().unwrap_or_default());
            let Some(file) = attachment.source.as_deref().and_then(Path::file_name).map(|it| folder.join(it)) else {
                continue;
            };
            let is_there = || folder.as_os_str().is_empty() || file.is_file();
            let is_zip = super::artifacts::has_extension(&file, &["zip"]);
            if (kind.ends_with("playwright-trace") || (is_zip && regex!(r"(?i)trace").is_match(name))) && is_there() {
                result.trace.get_or_insert(file);
            } else if regex!(r"(?i)page.?source|^(?:page|dom|html)\b").is_match(name)
                && (kind.starts_with("text/html") || super::artifacts::has_extension(&file, &["html"]))
                && is_there()
            {
                result.saved_page.get_or_insert(file);
            }
        }
        self.steps.iter().flatten().rev().for_each(|step| step.attach_to(result, folder));
    }
}
