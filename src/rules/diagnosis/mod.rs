//! Names what kind of failure it is, from the failing run's recording and the last green one's.
//!
//! A test is blamed only on positive evidence. What is left over is a regression, or unknown.

mod element;
mod script;
mod traffic;
pub mod veto;

pub use script::script;

use super::judge::Reason;
use super::lookups::Lookups;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::page::Page;
use crate::web::recording::green_run::GreenRun;
use crate::web::recording::shape::FieldChange;
use crate::web::recording::{Recording, Shapes, Step, StepStatus};
use serde::{Deserialize, Serialize};

/// Of several causes, the earlier is mended first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    ContractDrift,
    StaleMock,
    SelectorDrift,
    Timing,
    Regression,
    Environment,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Default)]
pub struct Diagnosis {
    pub kind: FailureKind,
    /// The first is a sentence; those after it may be a diff or a quotation.
    pub evidence: Vec<String>,
    /// What to change, or how to get more evidence.
    pub suggestion: String,
    /// Names a cause that other tests may share, whatever their errors.
    pub key: Option<String>,
    /// A failed request or a crash shows it, rather than the lack of another explanation.
    pub is_proven: bool,
    /// The judge has found the last green run's element under another locator, or one to ask about.
    pub has_successor: bool,
    pub request: Option<String>,
    /// For a contract or a mock.
    pub changes: Vec<FieldChange>,
}

/// Everything that is known of one failure.
pub struct Scene<'a> {
    pub error: &'a str,
    pub test_name: &'a str,
    pub symptom: &'a Symptom,
    pub passed_on_retry: bool,
    pub recording: Option<&'a Recording>,
    /// The step that it failed at, if the error names one.
    pub step: Option<&'a Step>,
    pub green: Option<&'a GreenRun>,
    /// What the real endpoints answer.
    pub contracts: &'a Shapes,
    /// The keys of the causes that edits already deal with.
    pub mended: &'a [String],
    pub redactor: &'a crate::base::secrets::Redactor,
}

impl std::fmt::Display for FailureKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl FailureKind {
    pub fn named(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or_default()
    }

    fn because(self, evidence: impl Into<String>) -> Diagnosis {
        let suggestion = match self {
            Self::ContractDrift => {
                "If the change is meant, follow it in the page and the tests; `locmend repair --kind contract` does the tests' part."
            }
            Self::StaleMock => "Give the mock the real shape: `locmend repair --kind mock`.",
            Self::SelectorDrift => "Update the locator: `locmend heal`.",
            Self::Timing => {
                "Wait for the state that the test needs, rather than for a time: `locmend repair --kind timing`."
            }
            Self::Regression => "Mend the application. If the new behaviour is meant, a person has to change the test.",
            Self::Environment => {
                "Check that the application, its services and the browser are up and reachable from the test job."
            }
            Self::Unknown => {
                "Run the tests under `locmend run`, on green builds too, so that there are pages and requests to compare."
            }
        };
        Diagnosis {
            kind: self,
            evidence: vec![evidence.into()],
            suggestion: suggestion.to_owned(),
            ..Diagnosis::default()
        }
    }
}

impl Diagnosis {
    fn suggesting(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: suggestion.into(), ..self }
    }
}

impl<'a> Scene<'a> {
    /// The step that failed, or else the last, whose value a plain assertion is likely to be about.
    fn last_step(&self) -> Option<&'a Step> {
        self.step.or_else(|| self.recording?.steps.last())
    }

    fn lookups(&self) -> Option<Lookups<'a, 'a>> {
        let Self { green, test_name, redactor, .. } = *self;
        Some(Lookups { recording: self.recording?, green, test_name, redactor })
    }

    fn page(&self) -> Option<&'a Page> {
        Some(&self.last_step()?.sight()?.page)
    }

    /// When the test took its last look. What follows may be the tear-down.
    fn gave_up_at(&self) -> f64 {
        self.last_step()
            .map_or(f64::INFINITY, |step| if step.outcome == StepStatus::Passed { step.started } else { step.ended })
    }

    pub fn diagnose(&self) -> Diagnosis {
        let recorded = self.recording.and_then(|recording| {
            let traffic = traffic::Traffic { scene: self, recording };
            let finding = if self.passed_on_retry { None } else { element::search(self) };
            let grade = finding.as_ref().and_then(|it| it.approved.first()).map(super::judge::Approval::grade);
            let may_explain = |reason| !veto::gives_way(reason, grade);
            (traffic.outage())
                .or_else(|| traffic.failed_request().filter(|_| may_explain(Reason::ServerError)))
                .or_else(|| {
                    traffic.changed_shape().filter(|_| !self.passed_on_retry && may_explain(Reason::ServerError))
                })
                .or_else(|| traffic.crash().filter(|_| may_explain(Reason::PageError)))
                .or_else(|| element::wrong_page(self))
                .or_else(|| element::drift(self, finding.as_ref()?))
                .or_else(|| if self.passed_on_retry { None } else { element::behind(self) })
                .or_else(|| traffic.late_answer())
                .or_else(|| element::late(self))
                .or_else(|| if self.passed_on_retry { None } else { element::missing(self, finding.as_ref()) })
        });
        let mut diagnosis = recorded.unwrap_or_else(|| self.by_its_error());
        let complaints = self.recording.iter().flat_map(|recording| recording.console_errors.iter().take(3));
        if matches!(diagnosis.kind, FailureKind::Regression | FailureKind::Unknown) {
            diagnosis.evidence.extend(complaints.map(|text| format!("console: {text}")));
        }
        diagnosis
    }

    fn by_its_error(&self) -> Diagnosis {
        let told = crate::rules::verdict::verdict_on(self.symptom).reason;
        let (since, lack) = match (self.recording, self.green) {
            (None, _) => ("", "There is no trace or capture of the failure."),
            (_, None) => ("", "There is no green run to compare it with."),
            _ => (
                " No request, response shape or delay explains it.",
                "The requests and pages show nothing that the last green run lacks.",
            ),
        };
        match self.symptom.kind {
            _ if self.passed_on_retry && !matches!(self.symptom.kind, Sign::Unreachable | Sign::BrowserClosed) => {
                FailureKind::Timing.because("It failed, then passed on a retry.")
            }
            Sign::Unreachable | Sign::BrowserClosed => FailureKind::Environment.because(told),
            Sign::Stale => FailureKind::Timing.because(told),
            Sign::Ambiguous => FailureKind::SelectorDrift
                .because(told)
                .suggesting("Narrow the locator to one element, or set `heal_ambiguous`."),
            Sign::WrongValue | Sign::StillPresent => FailureKind::Regression.because(format!("{told}{since}")),
            Sign::Hidden | Sign::Disabled | Sign::Covered | Sign::MissingOption if self.recording.is_some() => {
                FailureKind::Regression.because(format!("{told}{since}"))
            }
            Sign::Assertion if !since.is_empty() => {
                FailureKind::Regression.because(format!("A value is not the expected one.{since}"))
            }
            Sign::InvalidSelector => {
                FailureKind::Unknown.because(told).suggesting("Mend the selector at the line that the error names.")
            }
            _ if since.is_empty() => FailureKind::Unknown.because(format!("Too little evidence. {lack}")),
            _ => FailureKind::Unknown.because(format!("Too little evidence. {lack}")).suggesting(
                "Run it again with `locmend triage --retry`, which tells a flake from a break, or open its trace.",
            ),
        }
    }
}

#[cfg(test)]
mod tests;
