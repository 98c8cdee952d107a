//! Why a test was left for a person.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
}

/// `docs/troubleshooting.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    Unproven,
    AbsenceCheck,
    HiddenBug,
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
    Declined,
    BranchMoved,
    Regression,
    OtherKind,
    NothingToFollow,
    NeedsModel,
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
