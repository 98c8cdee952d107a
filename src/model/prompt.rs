//! The question put to a model: source, errors and a shortlist, never the page.

use crate::text::clip;
use std::fmt::Write;

pub const SYSTEM: &str = include_str!("system.txt");

pub struct Prompt<'a> {
    pub conventions: &'a str,
    pub file: &'a str,
    pub source: &'a str,
    pub is_whole_file: bool,
    pub locators: Vec<Broken>,
}

/// One broken locator. Every text in it is already redacted.
pub struct Broken {
    pub line: usize,
    pub code: String,
    pub may_change_call: bool,
    pub full_locator: String,
    pub test_name: String,
    pub test_source: String,
    pub error: String,
    /// The failing page's route and headings.
    pub page: Option<String>,
    pub element_before: Option<String>,
    pub application_change: Option<String>,
    /// `None` when no page could be had.
    pub candidates: Option<Vec<String>>,
    /// What was tried, and what came of it.
    pub failed_tries: Vec<(String, String)>,
}

pub fn default_conventions(is_playwright: bool) -> &'static str {
    if is_playwright {
        include_str!("../../conventions/playwright.md")
    } else {
        include_str!("../../conventions/selenium.md")
    }
}

fn data(kind: &str, text: &str, limit: usize) -> String {
    format!("<data kind=\"{kind}\">\n{}\n</data>", clip(text.trim_end(), limit).replace("</data", "<\\/data"))
}

impl Prompt<'_> {
    pub fn render(&self) -> String {
        let part =
            if self.is_whole_file { "the whole file" } else { "one declaration of a larger file; return only this" };
        let mut text = format!("# Conventions\n{}\n\n", clip(self.conventions.trim(), 6000));
        _ = write!(text, "# Source: {} ({part})\n<source>\n{}\n</source>\n", self.file, self.source.trim_end());
        for (index, broken) in self.locators.iter().enumerate() {
            _ = write!(
                text,
                "\n# Broken locator {} of {}, on line {}\n{}",
                index + 1,
                self.locators.len(),
                broken.line,
                broken.render()
            );
        }
        text
    }
}

impl Broken {
    fn render(&self) -> String {
        let freedom =
            if self.may_change_call { "the call may change too" } else { "only the string's value may change" };
        let mut parts = vec![
            format!("Code to change ({freedom}): {}", self.code),
            format!("The whole locator at run time: {}", self.full_locator),
            format!("Failing test: {}\n{}", self.test_name, data("test", &self.test_source, 2500)),
            data("error", &self.error, 1200),
        ];
        parts.extend(self.page.iter().map(|page| data("failing page", page, 300)));
        parts.push(match &self.element_before {
            Some(element) => format!("When the test last passed, it hit:\n{}", data("element", element, 800)),
            None => {
                "No passing run is on record, so the element is known only from the locator, its name and the test."
                    .to_owned()
            }
        });
        parts.extend(self.application_change.iter().map(|change| data("application commit", change, 400)));
        parts.push(match self.candidates.as_deref() {
            None => "No page could be had. Repair the locator only if the source or the error shows what it should be."
                .to_owned(),
            Some([]) => "Nothing on the failing page resembles it.".to_owned(),
            Some(candidates) => {
                format!("Candidates on the failing page:\n{}", data("candidates", &candidates.join("\n"), 5000))
            }
        });
        parts.extend(self.failed_tries.iter().map(|(code, outcome)| {
            format!("An earlier try failed. Do not repeat it: {code}\n{}", data("outcome", outcome, 1200))
        }));
        parts.join("\n") + "\n"
    }
}
