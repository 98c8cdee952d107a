//! Triage and heal as a pipeline calls them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::process::stdout_of;
use super::project::Project;

pub struct Healed {
    pub status: Option<i32>,
    /// Null when heal printed no result.
    pub json: Value,
    pub log: String,
}

impl Healed {
    pub fn from(command: &mut Command) -> Self {
        let output = command.arg("--json").output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        // The test runner shows this only when the test fails.
        eprintln!("{log}");
        Self { status: output.status.code(), json: serde_json::from_slice(&output.stdout).unwrap_or_default(), log }
    }

    /// Each fix as its new code and its grade, sorted.
    #[track_caller]
    pub fn fixes(&self) -> Vec<String> {
        self.sorted("fixes", |fix| format!("{} {}", text(&fix["new"]), text(&fix["grade"])))
    }

    /// Each test to review as its short name and the reason, sorted.
    #[track_caller]
    pub fn refusals(&self) -> Vec<String> {
        self.sorted("needs_review", |it| {
            format!("{}: {}", text(&it["test_name"]).rsplit(['›', '.']).next().unwrap().trim(), text(&it["reason"]))
        })
    }

    #[track_caller]
    fn sorted(&self, list: &str, line: fn(&Value) -> String) -> Vec<String> {
        assert_eq!(self.status, Some(0));
        let mut lines: Vec<String> = self.json[list].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Project {
    pub fn triage(&self, report: &Path, build: &str) -> Value {
        stdout_of(self.locmend(&["triage", "--json", "--build", build]).arg(report)).parse().unwrap()
    }

    pub fn heal(&self, arguments: &[&str]) -> Healed {
        Healed::from(self.locmend(&["heal"]).args(arguments))
    }

    /// Writes `queue/7.json` as a person would type it, from each test's name and the selector that it misses.
    pub fn queue(&self, failures: &[(&str, &str)]) {
        let issues = failures.iter().map(|(test, selector)| {
            json!({
                "test_name": test,
                "classification": "AUTOMATION_ISSUE",
                "confidence": "HIGH",
                "root_cause_category": "ELEMENT_NOT_FOUND",
                "error_message": format!("Element not found: {selector}"),
                "stack_trace": null,
            })
        });
        self.write(
            "queue/7.json",
            json!({"build_tag": "7", "automation_issues": issues.collect::<Value>()}).to_string(),
        );
    }

    pub fn replace_in(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "{path} lacks {old}");
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn has(&self, path: &str) -> bool {
        self.root().join(path).exists()
    }
}

/// A model's answer: the source in the prompt, with one change.
pub fn rewriting(prompt: &str, old: &str, new: &str) -> Value {
    let source = prompt.rsplit_once("<source>\n").unwrap().1.split_once("</source>").unwrap().0;
    json!({"explanation": "The same button, renamed. @everyone fixes #1", "fixable": true, "fixed_content": source.replace(old, new)})
}
