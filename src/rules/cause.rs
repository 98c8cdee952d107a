//! Failures with one cause are one cluster. A cause keeps its id from build to build.

use super::classification::Failure;
use super::verdict::{Category, Classification, Confidence};
use crate::base::files::digest;
use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::base::text::{clip, excerpt, regex, squash};
use crate::rules::diagnosis::{Diagnosis, FailureKind};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Every text in it is redacted.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    pub id: String,
    /// One line.
    pub summary: String,
    pub classification: Classification,
    pub confidence: Confidence,
    pub root_cause_category: Category,
    pub diagnosis: FailureKind,
    pub reason: String,
    /// A sentence, and then perhaps a diff or a quotation.
    pub evidence: Vec<String>,
    /// A failed request, a crash or a changed shape shows it.
    pub is_proven: bool,
    pub failing_request: Option<String>,
    /// A Playwright test that reproduces a regression.
    pub script: Option<String>,
    pub suggestion: String,
    /// Of one of its tests.
    pub error: String,
    /// It passes the heal gate.
    pub is_healable: bool,
    /// The reason and the suggestion are a model's.
    pub is_models_opinion: bool,
    /// Whether a trace or a capture came with it. Earlier releases did not store this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_trace: Option<bool>,
}

/// The causes, and for each failure the index of its own.
pub fn cluster(failures: &[Failure], redactor: &Redactor) -> (Vec<Cause>, Vec<usize>) {
    let (mut causes, mut places) = (Vec::new(), HashMap::new());
    let place_of = |failure: &Failure| {
        let Diagnosis { kind, key, .. } = &failure.diagnosis;
        let id = digest(&[key.clone().unwrap_or_else(|| format!("{kind} {}", signature(failure)))]);
        *places.entry(id).or_insert_with_key(|id: &String| {
            causes.push(Cause::of(id, failure, redactor));
            causes.len() - 1
        })
    };
    let places = failures.iter().map(place_of).collect();
    (causes, places)
}

/// The same for errors that differ only in what changes from run to run.
pub fn signature(failure: &Failure) -> String {
    let Failure { result, locator, verdict, .. } = failure;
    if let Some(locator) = locator {
        return digest(&[verdict.reason, &locator.key()]);
    }
    let is_environment = verdict.root_cause_category == Category::EnvironmentIssue;
    let lines = excerpt(&result.error).lines().take(if is_environment { 1 } else { 3 }).collect::<Vec<_>>().join(" ");
    let steady = regex!(r"(?-u)https?://[!-~]+|[\w-]*\d[\w.-]*").replace_all(&lines, "#");
    // "Expected true" is the same words for any number of causes, so the place counts too.
    let place = if is_environment { "" } else { own_frame(&result.error).unwrap_or_else(|| home_of(&result.id)) };
    digest(&[verdict.reason, &steady, place])
}

/// The innermost method or file of the suite's own, without its line, which any edit would move.
fn own_frame(error: &str) -> Option<&str> {
    let library = regex!(
        r"node_modules|node:|at (?:java|jdk|sun|junit|io\.cucumber|com\.(?:microsoft|codeborne|google)|org\.(?:junit|testng|openqa|assertj|hamcrest|opentest4j))\."
    );
    let frames = error.lines().filter(|line| line.trim_start().starts_with("at ") && !library.is_match(line));
    frames
        .filter_map(|line| regex!(r"at ([\w.$<>]+)\(|([\w.-]+\.(?:[cm]?[jt]sx?|py)):\d").captures(line))
        .find_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

fn home_of(test: &TestId) -> &str {
    match test {
        TestId::Method { class: home, .. } | TestId::Titled { file: home, .. } => home,
    }
}

impl Cause {
    fn of(id: &str, failure: &Failure, redactor: &Redactor) -> Self {
        let (verdict, error) = (failure.verdict, redactor.redact_log(&excerpt(&failure.result.error)));
        let diagnosis = &failure.diagnosis;
        let evidence: Vec<String> =
            diagnosis.evidence.iter().map(|line| clip(&redactor.redact_log(line), 400)).collect();
        let summary = match &failure.locator {
            _ if diagnosis.key.is_some() => evidence[0].trim_end_matches(':').to_owned(),
            Some(locator) => format!("{} {}", verdict.reason, redactor.redact(&locator.to_string())),
            None => error.lines().next().unwrap_or("It failed without a message.").to_owned(),
        };
        Self {
            id: id.to_owned(),
            summary: clip(&squash(&summary), 200),
            classification: verdict.classification,
            confidence: verdict.confidence,
            root_cause_category: verdict.root_cause_category,
            diagnosis: diagnosis.kind,
            evidence,
            is_proven: diagnosis.is_proven,
            failing_request: diagnosis.request.as_ref().map(|it| redactor.redact_log(it)),
            script: failure.script.clone(),
            reason: verdict.reason.to_owned(),
            suggestion: diagnosis.suggestion.clone(),
            error,
            is_healable: failure.queued,
            is_models_opinion: false,
            has_trace: Some(failure.result.trace.is_some()),
        }
    }

    #[cfg(test)]
    pub fn of_error(error: &str) -> Self {
        let results =
            [crate::suite::report::TestResult::new(TestId::parse("A.b"), crate::suite::report::Status::Failed, error)];
        cluster(&super::classification::classify(&results, false, |_| None), &Redactor::default()).0.remove(0)
    }
}

#[cfg(test)]
mod tests {
    use super::Cause;

    #[test]
    fn what_changes_between_builds_does_not_split_a_cause_and_another_place_does() {
        let same = |a: &str, b: &str| Cause::of_error(a).id == Cause::of_error(b).id;
        let java = |message: &str, frame: &str| {
            format!("java.lang.AssertionError: {message}\n\tat org.testng.Assert.fail(Assert.java:1)\n\tat {frame}")
        };
        let total = "shop.CartPage.checkTotal(CartPage.java:12)";
        assert!(same(
            &java("order 4f2a is 10", total),
            &java("order 77b1 is 12", "shop.CartPage.checkTotal(CartPage.java:19)")
        ));
        assert!(!same(&java("expected true", total), &java("expected true", "shop.LoginPage.open(LoginPage.java:12)")));
        let refused =
            |url: &str| format!("page.goto: net::ERR_CONNECTION_REFUSED at {url}\nCall log:\n - navigating to {url}");
        assert!(same(&refused("http://localhost:1/cart"), &refused("http://localhost:2/login")));
        assert!(!same("Element not found: #pay", "Element not found: #cart"));
    }
}
