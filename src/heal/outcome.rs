//! What a batch comes to: verified fixes, and every other failure with its reason.

use crate::checkout::FileEdit;
use crate::checkout::history::Rename;
use crate::model::Usage;
use crate::settings::Grade;
use serde::Serialize;

#[derive(Default)]
pub struct Outcome {
    pub fixes: Vec<VerifiedFix>,
    pub needs_review: Vec<Review>,
    /// Each changed file with all of its fixes.
    pub edits: Vec<FileEdit>,
    /// How many tests the handoff queued, and how many of those the fixes cover.
    pub queued: usize,
    pub healed: usize,
    pub runner_starts: usize,
    pub model_usage: Usage,
    /// For whoever shows `edits`, which are the source as it is.
    pub redactor: crate::secrets::Redactor,
}

#[derive(Serialize)]
pub struct VerifiedFix {
    pub file: String,
    pub line: usize,
    pub old: String,
    pub new: String,
    pub grade: Grade,
    /// They failed on this locator, and passed with the fix.
    pub tests: Vec<String>,
    /// Others that reach the locator, and still pass.
    pub related_tests: Vec<String>,
    /// They use this locator too, but lay outside the sample, may not be repeated or were skipped.
    pub not_rerun: Vec<String>,
    pub element_before: Option<String>,
    pub element_after: Option<String>,
    pub evidence: String,
    #[serde(skip)]
    pub rename: Option<Rename>,
    pub commit: Option<String>,
    /// The page object's name.
    #[serde(skip)]
    pub owner: String,
    /// The file with this fix and the ones before it.
    #[serde(skip)]
    pub content: Vec<u8>,
}

#[derive(Serialize)]
pub struct Review {
    pub test_name: String,
    #[serde(flatten)]
    pub refusal: Refusal,
    pub tries: Vec<Try>,
    /// Edits that got the test further without making it pass.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Try {
    /// Empty when the reply held no locator.
    pub locator: String,
    pub outcome: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Suggestion {
    pub file: String,
    pub line: usize,
    pub old: String,
    pub new: String,
}

/// `docs/refusals.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NotALocator,
    NotReproduced,
    NotRun,
    NeverRerun,
    OwnBranch,
    ServerError,
    PageError,
    WrongPage,
    ElementGone,
    ElementHidden,
    ElementLate,
    Ambiguous,
    AbsenceCheck,
    MeaningChanged,
    NoEvidence,
    NoSoundLocator,
    SiteNotFound,
    SiteUnclear,
    UncommittedChanges,
    ModelDeclined,
    ModelUnreachable,
    TriesFailed,
    FailsLater,
    WrongElement,
    BreaksOtherTest,
    Unstable,
    BelowMinGrade,
    OverCap,
    OutOfTime,
}

impl Reason {
    pub fn because(self, detail: impl Into<String>) -> Refusal {
        Refusal { reason: self, detail: detail.into() }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}
