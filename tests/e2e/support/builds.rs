//! Builds of any shape for the scripted suite, as JUnit XML.

use std::process::Command;

use serde_json::Value;

use super::healing::text;
use super::process::stdout_of;
use super::project::Project;

pub const WRONG_TOTAL: &str = "expect(locator).toHaveText(expected) failed\nLocator: getByTestId('total')\nExpected: \"12\"\nReceived: \"13\"\nCall log:\n  - locator resolved to <b>13</b>";
pub const ASSERTION: &str = "AssertionError: the list is not sorted";

/// These failures, among twenty tests that pass. An empty error is a pass too.
pub fn report(tests: &[(&str, &str)]) -> String {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let case = |name: &str, error: &str| {
        let failure = if error.is_empty() { String::new() } else { format!("<failure>{}</failure>", escaped(error)) };
        format!("<testcase classname=\"shop.spec.ts\" name=\"{}\">{failure}</testcase>", escaped(name))
    };
    let steady = (0..20).map(|number| case(&format!("steady {number}"), ""));
    format!(
        "<testsuite>{}</testsuite>",
        tests.iter().map(|(name, error)| case(name, error)).chain(steady).collect::<String>()
    )
}

#[track_caller]
pub fn json_of(command: &mut Command) -> Value {
    stdout_of(command.arg("--json")).parse().unwrap()
}

/// Each action but the logs as its kind and its state.
#[track_caller]
pub fn actions(summary: &Value) -> Vec<String> {
    let told = summary["actions"].as_array().unwrap().iter().filter(|it| it["kind"] != "log");
    told.map(|it| format!("{} {}", text(&it["kind"]), text(&it["state"]))).collect()
}

impl Project {
    /// The command that triages such a build.
    pub fn build(&self, tag: impl std::fmt::Display, tests: &[(&str, &str)]) -> Command {
        let path = self.beside(&format!("report-{tag}.xml"));
        std::fs::write(&path, report(tests)).unwrap();
        self.locmend(&["triage", path.to_str().unwrap(), "--build", &tag.to_string()])
    }

    #[track_caller]
    pub fn ask(&self, arguments: &[&str]) -> Value {
        json_of(&mut self.locmend(arguments))
    }

    /// One build for each letter, in which the test fails for an `F`.
    pub fn live_through(&self, test: &str, strip: &str) {
        for (number, letter) in (1..).zip(strip.chars()) {
            json_of(&mut self.build(number, &[(test, if letter == 'F' { ASSERTION } else { "" })]));
        }
    }
}
