//! What a step does with its element. Only this file knows what the names mean.

use crate::base::text::regex;
use serde::{Deserialize, Serialize};

/// Under Playwright's name: `click`, `fill`, or an assertion such as `to.be.visible`. New releases add names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Action(String);

/// The kind of element that an action can be done to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    TextField,
    Select,
    Toggle,
    FileInput,
    Anything,
}

impl Action {
    pub const UNKNOWN: &'static Self = &Self(String::new());

    pub fn named(name: &str) -> Self {
        Self(name.to_owned())
    }

    /// For writing the step as code.
    pub fn name(&self) -> &str {
        &self.0
    }

    /// What a WebDriver test meant to do with an element that it never got is not known.
    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_assertion(&self) -> bool {
        self.0.starts_with("to.")
    }

    pub fn only_looks(&self) -> bool {
        let reads = ["is", "wait", "get", "inner", "textContent", "inputValue", "query", "eval"];
        self.is_assertion() || reads.iter().any(|start| self.0.starts_with(start))
    }

    /// Whether it is about all that its locator matches.
    pub fn wants_list(&self) -> bool {
        self.0.contains("array")
            || matches!(self.name(), "to.have.count" | "queryCount" | "querySelectorAll" | "evalOnSelectorAll")
    }

    /// Whether it gives an answer, and no error, when its locator matches nothing.
    pub fn takes_no_element(&self) -> bool {
        self.wants_list() || matches!(self.name(), "isVisible" | "isHidden" | "querySelector")
    }

    /// Whether it works on a hidden element too.
    pub fn reads_hidden(&self) -> bool {
        self.only_looks() && !matches!(self.name(), "to.be.visible" | "waitForSelector")
    }

    /// Whether it looks at the element's text or presence, and not at its value or state.
    pub fn looks_at_content(&self) -> bool {
        self.only_looks() && !regex!("(?i)value|checked|abled|editable|focused|attribute").is_match(&self.0)
    }

    /// Whether the element's text is what it reads or compares.
    pub fn takes_text(&self) -> bool {
        self.0.contains("text") || self.0.contains("Text")
    }

    pub fn types(&self) -> bool {
        matches!(self.name(), "fill" | "type")
    }

    pub fn needs(&self) -> Needs {
        match self.name() {
            "fill" | "type" | "clear" | "inputValue" | "to.have.value" => Needs::TextField,
            "selectOption" => Needs::Select,
            "check" | "uncheck" | "to.be.checked" => Needs::Toggle,
            "setInputFiles" => Needs::FileInput,
            _ => Needs::Anything,
        }
    }
}
