//! What is done about a failure that is not healed.

use super::quarantine_entry::Change;
use super::standing::{Class, Mark, Standing};
use crate::rules::cause::Cause;
use crate::rules::diagnosis::FailureKind;
use crate::rules::verdict::{Category, Classification};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// As it waits in the store.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Action {
    Issue(Issue),
    Proposal {
        test: String,
        reason: String,
        flakiness_score: f64,
    },
    /// A change to the quarantine file, by pull request.
    Quarantine(Change),
    Retry {
        run: i64,
        test: String,
        has_longer_limit: bool,
    },
    Message {
        text: String,
        /// The test whose proposal may be answered from the message.
        proposal: Option<String>,
        sent_to: Vec<Channel>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Issue {
    pub cause: String,
    pub title: String,
    pub body: String,
    /// A sample, if there are many.
    pub tests: Vec<String>,
    pub build_started_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Channel {
    Slack,
    Discord,
    Email,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ActionKind {
    Issue,
    Proposal,
    Quarantine,
    Retry,
    Message,
    /// It is only told, and never waits in the store.
    Log,
}

impl std::fmt::Display for ActionKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl Action {
    pub fn message(text: String) -> Self {
        Self::Message { text, proposal: None, sent_to: Vec::new() }
    }

    pub fn kind(&self) -> ActionKind {
        match self {
            Self::Issue(_) => ActionKind::Issue,
            Self::Proposal { .. } => ActionKind::Proposal,
            Self::Quarantine(_) => ActionKind::Quarantine,
            Self::Retry { .. } => ActionKind::Retry,
            Self::Message { .. } => ActionKind::Message,
        }
    }

    /// The tests that it counts as an action on.
    pub fn tests(&self) -> &[String] {
        match self {
            Self::Issue(issue) => &issue.tests,
            Self::Proposal { test, .. } | Self::Retry { test, .. } => std::slice::from_ref(test),
            Self::Quarantine(_) | Self::Message { .. } => &[],
        }
    }
}

impl std::fmt::Display for Action {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Issue(Issue { title: text, .. }) | Self::Message { text, .. } => out.write_str(text),
            Self::Proposal { test, .. } => write!(out, "Quarantine {test}?"),
            Self::Quarantine(change) => change.fmt(out),
            Self::Retry { test, has_longer_limit: true, .. } => write!(out, "{test}, with a longer limit"),
            Self::Retry { test, .. } => out.write_str(test),
        }
    }
}

/// Weakest first. A cluster gets the strongest that any of its tests calls for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Response {
    Log,
    Retry,
    RetryWithLongerLimit,
    Issue,
}

pub fn response(cause: &Cause, mark: Mark, standing: &Standing) -> Response {
    let is_flaky = standing.class == Some(Class::Flaky);
    match cause.root_cause_category {
        _ if mark != Mark::Failed => Response::Log,
        _ if standing.class == Some(Class::Persistent) => Response::Issue,
        _ if cause.diagnosis == FailureKind::Regression && cause.is_proven && !is_flaky => Response::Issue,
        // Heal runs it again anyway.
        _ if cause.is_healable => Response::Log,
        _ if cause.classification == Classification::ProductBug && !is_flaky => Response::Issue,
        Category::Timeout => Response::RetryWithLongerLimit,
        Category::EnvironmentIssue => Response::Retry,
        _ if is_flaky || cause.diagnosis == FailureKind::Timing => Response::Retry,
        _ => Response::Log,
    }
}

/// Only a build that started after the closing can show that the fix did not hold, and a person's "not planned" stands.
pub fn may_reopen(issue: &Issue, closed_at: Option<Timestamp>, is_declined: bool) -> bool {
    !is_declined && closed_at.is_some_and(|closed_at| issue.build_started_at > closed_at)
}

#[cfg(test)]
mod tests {
    use super::super::standing::of_strip;
    use super::*;

    #[test]
    fn each_failure_gets_the_response_that_its_error_and_past_call_for() {
        let wrong_value = "expect(locator).toHaveText(expected) failed\nLocator: getByTestId('total')\nExpected: \"1\"\nReceived: \"2\"\nCall log:\n  - locator resolved to <b>2</b>";
        let cases = [
            ("AssertionError: no", "..F", Response::Log),
            ("AssertionError: no", ".FF", Response::Log),
            ("AssertionError: no", "FFF", Response::Issue),
            ("AssertionError: no", "F.F.F", Response::Retry),
            ("Element not found: #pay", "F.F.F", Response::Log),
            ("Test timeout of 30000ms exceeded.", "..F", Response::RetryWithLongerLimit),
            ("page.goto: net::ERR_CONNECTION_REFUSED at http://localhost/", "..o", Response::Retry),
            (wrong_value, "..F", Response::Issue),
            (wrong_value, "F.F.F", Response::Retry),
        ];
        for (error, strip, expected) in cases {
            assert_eq!(response(&Cause::of_error(error), Mark::Failed, &of_strip(strip)), expected, "{error} {strip}");
        }
        assert_eq!(response(&Cause::of_error(wrong_value), Mark::PassedOnRetry, &of_strip("r")), Response::Log);
    }
}
