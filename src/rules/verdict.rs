//! The class of a failure, in the words of the handoff, and the gate that decides which are worth healing.

use crate::web::locator::symptom::{Sign, Symptom};
use serde::{Deserialize, Serialize};

/// An enum whose values are written in capitals. A word that is not known reads as its default.
macro_rules! words {
    ($name:ident { $($(#[$meta:meta])* $word:ident),* }) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "SCREAMING_SNAKE_CASE")]
        pub enum $name { $($(#[$meta])* $word),* }

        impl $name {
            /// Other writers of handoffs spell these freely.
            pub fn named(word: &str) -> Self {
                serde_json::from_value(word.trim().replace([' ', '-'], "_").to_uppercase().into()).unwrap_or_default()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.serialize(out)
            }
        }
    };
}

words!(Classification {
    ProductBug,
    AutomationIssue,
    #[default]
    #[serde(other)]
    Unknown
});
words!(Confidence {
    High,
    Medium,
    #[default]
    #[serde(other)]
    Low
});
words!(Category {
    #[serde(alias = "LOCATOR_STALE")]
    ElementNotFound,
    AmbiguousLocator,
    AssertionFailure,
    CodeIssue,
    EnvironmentIssue,
    Timeout,
    #[default]
    #[serde(other)]
    Other
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict {
    pub classification: Classification,
    pub confidence: Confidence,
    pub root_cause_category: Category,
    pub reason: &'static str,
}

pub const FLAKY: Verdict = Verdict {
    classification: Classification::AutomationIssue,
    confidence: Confidence::Medium,
    root_cause_category: Category::Timeout,
    reason: "It passed on a retry, so it is flaky and its locators still match.",
};

impl Verdict {
    /// The gate, which heal checks again because others write queue files too.
    pub fn qualifies(&self, heal_ambiguous: bool) -> bool {
        let is_locator = self.root_cause_category == Category::ElementNotFound
            || (heal_ambiguous && self.root_cause_category == Category::AmbiguousLocator);
        self.classification == Classification::AutomationIssue && self.confidence == Confidence::High && is_locator
    }

    /// Whether it is of a failure that comes and goes, so that the test cannot be counted on to fail again.
    pub fn is_passing_trouble(&self) -> bool {
        self.confidence == Confidence::Medium
            && matches!(self.root_cause_category, Category::Timeout | Category::EnvironmentIssue)
    }
}

#[rustfmt::skip]
pub fn verdict_on(symptom: &Symptom) -> Verdict {
    use Category::{AmbiguousLocator, AssertionFailure, CodeIssue, ElementNotFound, EnvironmentIssue, Other, Timeout};
    use Classification::{AutomationIssue, ProductBug, Unknown};
    use Confidence::{High, Low, Medium};
    let (classification, confidence, root_cause_category, reason) = match symptom.kind {
        Sign::NotFound if symptom.locator.is_some() =>
            (AutomationIssue, High, ElementNotFound, "The locator matched no element."),
        Sign::NotFound =>
            (AutomationIssue, Medium, ElementNotFound, "An element was missing, but the error does not name its locator."),
        Sign::MissingOrHidden =>
            (AutomationIssue, Medium, ElementNotFound, "This wait reads the same for a missing and for a hidden element; --reproduce can tell."),
        Sign::EmptyList =>
            (Unknown, Medium, ElementNotFound, "A list was empty, which missing data causes as well as a stale locator."),
        Sign::Ambiguous if symptom.locator.is_some() =>
            (AutomationIssue, High, AmbiguousLocator, "The locator matches several elements."),
        Sign::Ambiguous =>
            (AutomationIssue, Medium, AmbiguousLocator, "A locator matches several elements."),
        Sign::Hidden => (ProductBug, Medium, Other, "The element was found, but it is hidden."),
        Sign::Disabled => (ProductBug, Medium, Other, "The element was found, but it is disabled."),
        Sign::Covered => (ProductBug, Medium, Other, "The element was found, but another one covers it."),
        Sign::WrongValue =>
            (ProductBug, Medium, AssertionFailure, "The element was found, but its text, value or state is not the expected one."),
        Sign::StillPresent =>
            (ProductBug, Medium, AssertionFailure, "A check that an element is absent failed, and such a check is never healed."),
        Sign::Assertion => (Unknown, Medium, AssertionFailure, "An assertion failed without naming a locator."),
        Sign::MissingOption => (Unknown, Medium, Other, "The list was found, but lacks the wanted option."),
        Sign::PastTheEnd => (Unknown, Medium, Other, "The list was found, but is too short for the index."),
        Sign::NotAwaited =>
            (AutomationIssue, High, CodeIssue, "The test ended while this call was running, so it lacks an `await`."),
        Sign::Stale => (AutomationIssue, Medium, Other, "The element was found, then replaced before it was used."),
        Sign::InvalidSelector => (AutomationIssue, High, CodeIssue, "The selector's syntax is invalid."),
        Sign::CodeError => (AutomationIssue, Medium, CodeIssue, "The test's own code threw an error."),
        Sign::WrongContext =>
            (Unknown, Medium, Other, "A frame, window or shadow root was missing, or an alert was open."),
        Sign::BrowserClosed =>
            (Unknown, Medium, EnvironmentIssue, "The page or the browser was closed during the test."),
        Sign::Unreachable =>
            (Unknown, High, EnvironmentIssue, "The application or the browser could not be reached."),
        Sign::Timeout => (Unknown, Low, Timeout, "It ran out of time without missing an element."),
        Sign::Unknown => (Unknown, Low, Other, "No rule knows this error."),
    };
    Verdict { classification, confidence, root_cause_category, reason }
}
