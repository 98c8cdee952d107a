//! What a batch comes to: verified fixes, and every other failure with its reason.

use crate::adapters::checkout::FileEdit;
use crate::adapters::checkout::history::Rename;
use crate::base::secrets::Redactor;
use crate::base::settings::Grade;
use crate::rules::diagnosis::FailureKind;
use crate::rules::difference::Difference;
pub use crate::rules::judge::{Reason, Refusal};
use crate::rules::precedent::Fingerprint;
use crate::rules::usage::Usage;
use crate::web::page::sketch::Sketch;
use crate::web::recording::screenshot::Screenshot;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    pub fixes: Vec<VerifiedFix>,
    /// Their tests are in `needs_review` too.
    #[serde(default)]
    pub questions: Vec<Question>,
    pub needs_review: Vec<Review>,
    /// Each changed file with all of its fixes.
    pub edits: Vec<FileEdit>,
    /// How many tests the handoff queued, and how many of those were seen to pass with the fixes.
    pub queued: usize,
    pub healed: usize,
    #[serde(default)]
    pub tally: Tally,
    pub runner_starts: usize,
    #[serde(skip)]
    pub runner_time: std::time::Duration,
    pub model_usage: Usage,
    /// It is `locmend repair`'s, and ships apart from heal's.
    #[serde(default)]
    pub is_repair: bool,
    /// For whoever shows `edits`, which are the source as it is.
    #[serde(skip, default = "Redactor::from_environment")]
    pub redactor: Redactor,
}

/// What became of the tests that failed in the build, or that it never reached.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub pass: usize,
    pub fail: usize,
    pub not_run: usize,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Tests: {} now pass, {} still fail, {} not run.", self.pass, self.fail, self.not_run)
    }
}

/// One edited place.
#[derive(Serialize, Deserialize)]
pub struct VerifiedFix {
    #[serde(default = "of_a_locator")]
    pub kind: FailureKind,
    pub file: String,
    pub line: usize,
    pub old: String,
    pub new: String,
    pub grade: Grade,
    /// With the one that worked.
    #[serde(default)]
    pub tries: u32,
    /// They failed on this locator, and passed with the fix.
    pub tests: Vec<String>,
    /// Others that reach the locator, and still pass.
    pub related_tests: Vec<String>,
    /// They use this locator too, but lay outside the sample, may not be repeated or were skipped.
    pub not_rerun: Vec<String>,
    pub element_before: Option<String>,
    pub element_after: Option<String>,
    /// What the release changed in that element.
    #[serde(default)]
    pub differences: Vec<Difference>,
    pub evidence: String,
    #[serde(default)]
    pub accepted_by: Option<String>,
    /// It follows the same change as the entry before it, and shares its commit and its place under the cap.
    #[serde(default)]
    pub is_copy: bool,
    /// Where the old locator stays, since nothing shows that it meant this element.
    #[serde(default)]
    pub other_copies: Vec<Line>,
    pub commit: Option<String>,
    /// The address of the open pull request, or the name of the base branch, that had this fix before this batch.
    pub already_in: Option<String>,
    #[serde(skip)]
    pub source: FixSource,
    #[serde(skip)]
    pub exhibit: Exhibit,
}

fn of_a_locator() -> FailureKind {
    FailureKind::SelectorDrift
}

/// An edit that is plausible but unproven, for a person to accept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    /// The same on any machine, for as long as the definition and the first candidate stay the same.
    pub id: String,
    pub file: String,
    pub line: usize,
    /// Source text. `new` is the first candidate's.
    pub old: String,
    pub new: String,
    /// Why the judge did not approve it.
    pub doubt: String,
    pub element_before: Option<String>,
    pub tests: Vec<String>,
    /// Likeliest first, and never empty. People count them from 1.
    pub candidates: Vec<Offer>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Offer {
    /// `None` when no page could be had.
    pub element_after: Option<String>,
    #[serde(flatten)]
    pub fix: Fingerprint,
}

/// What only the report shows of a fix. A batch that is resumed has lost it.
#[derive(Default)]
pub struct Exhibit {
    /// The file, redacted, without the fix and with it.
    pub sources: Option<[String; 2]>,
    pub screenshot: Option<Rc<Screenshot>>,
    /// The element in the last green run, and now.
    pub sketches: [Option<Sketch>; 2],
}

/// What shipping needs of a fix, and people do not.
#[derive(Default, Serialize, Deserialize)]
pub struct FixSource {
    pub fingerprint: Fingerprint,
    /// The page object's name.
    pub owner: String,
    pub rename: Option<Rename>,
    /// The old code's place in the text of the untouched file.
    pub range: Range<usize>,
    pub code: String,
}

impl VerifiedFix {
    pub fn is_new(&self) -> bool {
        self.already_in.is_none()
    }

    /// `code` sets a value apart from the words.
    pub fn change_in_words(&self, code: &dyn Fn(&str) -> String) -> Option<String> {
        let told: Vec<String> = self.differences.iter().map(|it| it.told(code)).collect();
        (!told.is_empty()).then(|| format!("Its {}.", told.join(", and its ")))
    }

    /// What a person has asked for takes no place.
    pub fn counts_under_cap(&self) -> bool {
        !self.is_copy && self.accepted_by.is_none()
    }
}

impl Outcome {
    /// The reviews, with those together that would read the same but for the test's name.
    pub fn reviews_by_cause(&self) -> Vec<Vec<&Review>> {
        let (mut groups, mut places) = (Vec::<Vec<&Review>>::new(), std::collections::HashMap::new());
        for review in &self.needs_review {
            let shared = review.diagnosis.as_ref().filter(|it| !it.cause.is_empty() && review.tries.is_empty());
            let cause = shared.map_or((&review.refusal.detail, &review.site), |it| (&it.cause, &None));
            let place = *places.entry((review.refusal.reason.to_string(), cause)).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(review);
        }
        groups
    }

    /// The question about the locator that stopped the test. It may have others, about locators on its way there.
    pub fn question_of(&self, review: &Review) -> Option<&Question> {
        let is_its_own = |question: &&Question| {
            question.tests.contains(&review.test_name)
                && !matches!(review.refusal.reason, Reason::ElementGone | Reason::ElementHidden | Reason::WrongPage)
                && review.site.as_ref().is_none_or(|it| (&it.file, it.line) == (&question.file, question.line))
        };
        self.questions.iter().find(is_its_own)
    }

    /// What a person can do about a test that is left, with code between backticks.
    pub fn next_step(&self, review: &Review) -> String {
        match self.question_of(review) {
            Some(Question { id, .. }) => {
                format!("Read question `{id}`, and if its edit is right run `locmend accept {id}`.")
            }
            None => review.advice().unwrap_or(review.refusal.reason.next_step()).to_owned(),
        }
    }

    /// Under `.locmend/batches/`.
    pub fn folder_name(&self, build_tag: &str) -> String {
        crate::base::text::slug(build_tag) + if self.is_repair { "-repair" } else { "" }
    }

    pub fn has_new_fix(&self) -> bool {
        self.new_fixes().next().is_some()
    }

    pub fn new_fixes(&self) -> impl Iterator<Item = &VerifiedFix> {
        self.fixes.iter().filter(|fix| fix.is_new())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Review {
    pub test_name: String,
    #[serde(flatten)]
    pub refusal: Refusal,
    /// Where the locator that it stopped at is defined, if that is known.
    pub site: Option<Line>,
    pub tries: Vec<Try>,
    /// What triage made of the build's failure.
    #[serde(default)]
    pub diagnosis: Option<Diagnosed>,
    #[serde(skip)]
    pub screenshot: Option<Rc<Screenshot>>,
}

impl Review {
    /// Triage's, where the failure is none that heal looks into.
    pub fn advice(&self) -> Option<&str> {
        let is_triages = matches!(self.refusal.reason, Reason::NotALocator | Reason::ServerError | Reason::PageError);
        Some(&*self.diagnosis.as_ref()?.suggestion).filter(|it| is_triages && !it.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnosed {
    pub kind: FailureKind,
    /// The same for tests with one cause.
    pub cause: String,
    /// A sentence, and then perhaps a diff.
    pub evidence: String,
    pub suggestion: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for Line {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl From<&crate::suite::source::Site> for Line {
    fn from(site: &crate::suite::source::Site) -> Self {
        Self { file: site.file.clone(), line: site.line }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Try {
    /// Empty when the reply held no locator.
    pub locator: String,
    pub outcome: String,
}
