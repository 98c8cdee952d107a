//! Cucumber's JSON report, and how a scenario is named in any report.

use super::reading::{Reading, percent_decoded};
use super::retries::{self, Entry};
use super::{Format, Reader, Status, TestResult, TestRun, merge};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "Cucumber",
    recognises: |file| file.is_list && (file.has("uri") || file.has("elements")) && file.mentions("keyword"),
    read: Reader::Whole(read),
};

#[derive(Deserialize)]
struct Feature {
    uri: Option<String>,
    name: Option<String>,
    elements: Option<Vec<Element>>,
}

#[derive(Deserialize)]
struct Element {
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    line: Option<u64>,
    before: Option<Vec<Step>>,
    steps: Option<Vec<Step>>,
    after: Option<Vec<Step>>,
}

/// A step or a hook.
#[derive(Deserialize)]
struct Step {
    name: Option<String>,
    result: Option<StepResult>,
    embeddings: Option<Vec<Embedding>>,
    before: Option<Vec<Step>>,
    after: Option<Vec<Step>>,
}

#[derive(Deserialize)]
struct StepResult {
    status: Option<String>,
    error_message: Option<String>,
}

#[derive(Deserialize)]
struct Embedding {
    mime_type: Option<String>,
    data: Option<String>,
}

pub fn scenario_id(file: &str, feature: &str, scenario: &str) -> TestId {
    let titles = [feature].into_iter().filter(|name| !name.is_empty()).chain([scenario]).map(str::to_owned).collect();
    TestId::Titled { project: String::new(), file: file.to_owned(), titles }
}

pub fn feature_file(uri: &str, reading: &mut Reading) -> String {
    reading.spec_file(&percent_decoded(&regex!(r"^(?:classpath:/?|file:(?://)?)").replace(uri, "")))
}

/// The file and line of the failing step, from the frame that Cucumber-JVM adds to the stack.
pub fn failing_step(error: &str, reading: &mut Reading) -> Option<(String, usize)> {
    let found = regex!(r"(?m)^\s*at .*\(([^()]+\.feature):(\d+)\)\s*$").captures(error)?;
    Some((feature_file(&found[1], reading), found[2].parse().ok()?))
}

/// A scenario of which a report gives some names. The stack and the repository give the rest.
pub fn completed_id(file: &str, feature: &str, scenario: &str, error: &str, reading: &mut Reading) -> TestId {
    let file = failing_step(error, reading).map_or_else(|| file.to_owned(), |(file, _)| file);
    let features = reading.features();
    match if file.is_empty() { features.with_scenario(feature, scenario) } else { features.in_file(&file) } {
        Some(known) => scenario_id(if file.is_empty() { &known.file } else { &file }, &known.name, scenario),
        None => scenario_id(&file, feature, scenario),
    }
}

fn read(content: &str, reading: &mut Reading) -> Result<TestRun> {
    let mut entries = Vec::new();
    for feature in serde_json::from_str::<Vec<Feature>>(content)? {
        let file = feature_file(feature.uri.as_deref().unwrap_or_default(), reading);
        let mut background = None;
        for element in feature.elements.iter().flatten() {
            match element.kind.as_deref() {
                Some("background") => background = Some(element),
                // Old versions list the outline itself before its rows.
                Some("scenario_outline") => {}
                _ => {
                    let names = [&feature.name, &element.name].map(|name| name.as_deref().unwrap_or_default());
                    let result = element.result(scenario_id(&file, names[0], names[1]), background.take(), reading)?;
                    let row = element.line.unwrap_or_default().to_string();
                    entries.push(Entry { result, row, is_unique: element.line.is_some() });
                }
            }
        }
    }
    Ok(TestRun::of(retries::fold(entries)))
}

impl Element {
    fn result(&self, id: TestId, background: Option<&Self>, reading: &mut Reading) -> Result<TestResult> {
        let parts = background.into_iter().chain([self]).flat_map(|part| [&part.before, &part.steps, &part.after]);
        let steps = parts.flatten().flatten();
        let steps: Vec<&Step> = steps
            .flat_map(|step| step.before.iter().flatten().chain([step]).chain(step.after.iter().flatten()))
            .collect();
        let errors: Vec<String> = steps.iter().filter_map(|step| step.error()).collect();
        let has_steps = self.steps.as_ref().is_some_and(|steps| !steps.is_empty());
        let status = if !errors.is_empty() {
            Status::Failed
        } else if has_steps && steps.iter().all(|step| step.status() == "passed") {
            Status::Passed
        } else {
            Status::Skipped
        };
        let mut result = TestResult::new(id, status, &errors.join("\n\n"));
        result.clues.aliases.push(merge::row_alias("", &result.error));
        let mut pages = steps.iter().flat_map(|step| step.embeddings.iter().flatten()).filter_map(Embedding::page);
        if let Some(page) = pages.next_back()
            && status == Status::Failed
        {
            // cucumber-js used to embed text as it is.
            let bytes = BASE64_STANDARD.decode(page).unwrap_or_else(|_| page.into());
            result.saved_page = Some(reading.unpack(&bytes[..], ".html", &mut result)?);
        }
        Ok(result)
    }
}

impl Step {
    fn status(&self) -> String {
        self.result.as_ref().and_then(|result| result.status.as_deref()).unwrap_or_default().to_lowercase()
    }

    /// An undefined or pending step fails Cucumber's run too.
    fn error(&self) -> Option<String> {
        let status = self.status();
        let message = self.result.as_ref().and_then(|result| result.error_message.clone());
        let has_failed = Status::judged(&status, message.as_deref().unwrap_or_default()) == Status::Failed;
        (has_failed || matches!(status.as_str(), "undefined" | "pending" | "ambiguous")).then(|| {
            message.unwrap_or_else(|| format!("The step {:?} is {status}.", self.name.as_deref().unwrap_or_default()))
        })
    }
}

impl Embedding {
    fn page(&self) -> Option<&str> {
        if self.mime_type.as_ref().is_some_and(|kind| kind.starts_with("text/html")) {
            self.data.as_deref()
        } else {
            None
        }
    }
}

/// Some of TestNG's reports give every scenario under the one method that runs them, beside reports that name them.
pub fn without_runner_methods(mut results: Vec<TestResult>) -> Vec<TestResult> {
    let scenarios = results.iter().filter(|result| matches!(result.id, TestId::Titled { .. }));
    let told = scenarios.map(|scenario| scenario.status).max();
    let is_runner = |id: &TestId| matches!(id, TestId::Method { method, .. } if method == "runScenario");
    results.retain(|result| !(is_runner(&result.id) && Some(result.status) <= told));
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_method_that_runs_scenarios_is_kept_only_while_it_tells_more_than_they_do() {
        let kept = |scenario: Status| {
            let result = |name, status| TestResult::new(TestId::parse(name), status, "");
            let results =
                vec![result("a.feature › Cart › Adds", scenario), result("a.Run.runScenario", Status::Failed)];
            without_runner_methods(results).len()
        };
        assert_eq!((kept(Status::Failed), kept(Status::Passed)), (1, 2));
    }
}
