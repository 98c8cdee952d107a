//! The handoff file: QA-Agent-Network's format, plus optional keys of our own.

use crate::adapters::store::Build;
use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::base::text::{self, clip};
use crate::rules::cause::Cause;
use crate::rules::classification::Failure;
use crate::rules::verdict::{Category, Classification, Confidence, Verdict};
use crate::web::locator::Locator;
use crate::web::locator::symptom::Symptom;
use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};

/// Version 2 adds `not_run`. A file without that key stays at version 1, which more readers know.
const FORMAT_VERSION: u32 = 2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Handoff {
    /// Absent in other writers' files.
    #[serde(default)]
    format_version: Option<u32>,
    #[serde(default, deserialize_with = "loose_text")]
    pub build_tag: String,
    #[serde(default, deserialize_with = "loose_text")]
    pub(super) created_at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub automation_issues: Vec<Issue>,
    /// The build's failures that did not qualify, so that the pull request can name them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other_failures: Option<Vec<Issue>>,
    /// The tests that a failure kept from running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_run: Vec<String>,
}

macro_rules! issue {
    ($($field:ident),*) => {
        /// Every field but the name may be null or missing.
        #[derive(Debug, Clone, Default, Serialize, Deserialize)]
        pub struct Issue {
            pub test_name: String,
            $(#[serde(default, deserialize_with = "loose_text")] pub $field: String,)*
        }
    };
}

issue!(
    full_name,
    class_name,
    method_name,
    classification,
    confidence,
    root_cause_category,
    root_cause,
    failure_signature,
    recommended_action,
    error_type,
    error_message,
    stack_trace,
    execution_log,
    failed_selector,
    failure_url,
    dom_snapshot,
    trace_path,
    cause_group_key,
    diagnosis,
    diagnosis_evidence
);

fn loose_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => text,
        serde_json::Value::Null => String::new(),
        other => other.to_string(),
    })
}

impl Handoff {
    /// `causes` has each failure's own.
    pub fn new(build_tag: &str, failures: &[Failure], causes: &[&Cause], redactor: &Redactor) -> Self {
        let issues = |queued: bool| {
            let wanted = failures.iter().zip(causes).filter(move |(it, _)| it.queued == queued);
            wanted.map(|(failure, cause)| Issue::new(failure, cause, redactor))
        };
        Self {
            format_version: Some(1),
            build_tag: build_tag.to_owned(),
            created_at: format!("{:.6}", jiff::Timestamp::now()),
            automation_issues: issues(true).collect(),
            other_failures: Some(issues(false).collect()),
            ..Self::default()
        }
    }

    /// With no failure in it yet. The same build gives the same bytes, so that a delivery that was cut off resumes.
    pub fn of_build(build: &Build) -> Self {
        Self {
            format_version: Some(1),
            build_tag: build.tag.clone(),
            created_at: format!("{:.6}", build.started_at),
            commit: build.commit.clone(),
            branch: Some(build.branch.clone()),
            ..Self::default()
        }
    }

    pub fn set_not_run(&mut self, tests: Vec<String>) {
        if !tests.is_empty() {
            self.format_version = Some(FORMAT_VERSION);
        }
        self.not_run = tests;
    }

    /// Takes out of the queued failures those that there is an objection to.
    pub fn hold(&mut self, objection: impl Fn(&str) -> Option<&'static str>) {
        for issue in std::mem::take(&mut self.automation_issues) {
            match objection(&issue.test_name) {
                Some(it) => {
                    self.other_failures.get_or_insert_default().push(Issue { root_cause: it.to_owned(), ..issue });
                }
                None => self.automation_issues.push(issue),
            }
        }
    }

    /// For a look without a claim. `None` if the file is gone, or is no handoff.
    pub fn peek(path: &std::path::Path) -> Option<Self> {
        Self::parse(&std::fs::read(path).ok()?).ok()
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let handoff: Self = serde_json::from_str(&text::decode(bytes).0)?;
        let version = handoff.format_version.unwrap_or(FORMAT_VERSION);
        ensure!(version <= FORMAT_VERSION, "its format, version {version}, is from a later locmend; upgrade this one");
        Ok(handoff)
    }
}

impl Issue {
    /// What triage found, without the error.
    pub fn of_cause(test_name: &str, cause: &Cause) -> Self {
        Self {
            test_name: test_name.to_owned(),
            recommended_action: cause.suggestion.clone(),
            cause_group_key: cause.id.clone(),
            diagnosis: cause.diagnosis.to_string(),
            diagnosis_evidence: cause.evidence.join("\n"),
            ..Self::default()
        }
    }

    fn new(failure: &Failure, cause: &Cause, redactor: &Redactor) -> Self {
        let (id, verdict) = (&failure.result.id, failure.verdict);
        let error = redactor.redact_log(&text::bare_error(&failure.result.error));
        let (message, stack) =
            error.split_at(text::regex!(r"(?m)^\tat ").find(&error).map_or(error.len(), |frame| frame.start()));
        let selector = redactor.redact(&failure.locator.as_ref().map(Locator::to_string).unwrap_or_default());
        Self {
            full_name: id.to_string(),
            class_name: if let TestId::Method { class, .. } = id { class.clone() } else { String::new() },
            method_name: id.short_name().to_owned(),
            classification: verdict.classification.to_string(),
            confidence: verdict.confidence.to_string(),
            root_cause_category: verdict.root_cause_category.to_string(),
            root_cause: verdict.reason.to_owned(),
            failure_signature: format!("{}: {selector}", verdict.root_cause_category),
            error_message: clip(message.trim_end(), if failure.queued { 8000 } else { 1000 }),
            stack_trace: if failure.queued { clip(stack, 8000) } else { String::new() },
            failed_selector: selector,
            ..Self::of_cause(&id.to_string(), cause)
        }
    }

    /// Without its reason, which is free text here.
    pub fn verdict(&self) -> Verdict {
        Verdict {
            classification: Classification::named(&self.classification),
            confidence: Confidence::named(&self.confidence),
            root_cause_category: Category::named(&self.root_cause_category),
            reason: "",
        }
    }

    pub fn test(&self) -> TestId {
        match TestId::parse(&self.test_name) {
            TestId::Method { class, method } if class.is_empty() => TestId::method(&self.class_name, &method),
            id => id,
        }
    }

    /// The error with its stack; other writers keep parts of it in the log.
    pub fn error(&self) -> String {
        let parts = [&self.error_message, &self.stack_trace, &self.execution_log];
        parts.into_iter().filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    pub fn locator(&self) -> Option<Locator> {
        let named = Some(self.failed_selector.trim()).filter(|selector| !selector.is_empty()).map(Locator::parse);
        named.or_else(|| Symptom::read(&self.error()).locator).or_else(|| Symptom::read(&self.root_cause).locator)
    }
}
