//! Turns a failure's text into a locator that matched nothing, or into a named look-alike.

mod cypress;
mod playwright;
mod selenide;
mod selenium;
mod wording;

use super::{Link, Locator};
use crate::base::text::{bare_error, regex};
pub use selenium::parse_by;
use std::borrow::Cow;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symptom {
    pub kind: Sign,
    pub locator: Option<Locator>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    NotFound,
    /// The wording is the same for a missing and for a hidden element.
    MissingOrHidden,
    /// A list came back empty, which data can cause too.
    EmptyList,
    Ambiguous,
    Hidden,
    Disabled,
    Covered,
    /// The element was found, with another text, value or state.
    WrongValue,
    /// A check that an element is absent.
    StillPresent,
    Stale,
    InvalidSelector,
    MissingOption,
    /// The list has elements, but fewer than an index needs.
    PastTheEnd,
    /// The test ended while a call was still running.
    NotAwaited,
    /// No such frame, window or shadow root, or an open alert.
    WrongContext,
    BrowserClosed,
    Unreachable,
    Timeout,
    Assertion,
    CodeError,
    Unknown,
}

impl Symptom {
    /// Reads a failure's message and stack. Of several errors in one text, a missing element comes first.
    pub fn read(error: &str) -> Self {
        let error = bare_error(error);
        let error = without_compared_values(&error);
        [playwright::read, selenide::read, cypress::read, selenium::read, wording::read]
            .into_iter()
            .find_map(|read| read(&error))
            .unwrap_or(Self { kind: Sign::Unknown, locator: None })
    }

    fn of(kind: Sign, locator: impl Into<Option<Locator>>) -> Self {
        Self { kind, locator: locator.into() }
    }

    /// The locator, if it may have matched nothing.
    pub fn missed(&self) -> Option<&Locator> {
        if matches!(self.kind, Sign::NotFound | Sign::MissingOrHidden | Sign::EmptyList) {
            self.locator.as_ref()
        } else {
            None
        }
    }
}

/// What an assertion compared is the page's or the test's, whatever it says.
fn without_compared_values(error: &str) -> Cow<'_, str> {
    let compared = regex!(
        r#"(?m)(?:(^\s*(?:Expected|Received)[a-z ]*: +)["/].*|([Ee]xpected:? ?)[<\[].*[>\]]( but (?:was|found)):? ?[<\[].*[>\]]|(^\s*but(?: was)?: )(?:was )?".*)"#
    );
    compared.replace_all(error, "$1$2$4…$3")
}

/// A selector from a message that does not give its strategy, with a driver's escapes undone.
pub fn sent_selector(selector: &str) -> Link {
    let rewritten = selector.contains('\\') || selector.starts_with("*[");
    rewritten.then(|| super::css::as_selenium(selector)).flatten().unwrap_or_else(|| Link::guess(selector))
}

#[cfg(test)]
mod tests;
