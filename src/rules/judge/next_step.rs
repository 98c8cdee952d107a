//! What a person can do about each refusal.

use super::Reason;

impl Reason {
    /// One sentence, with code between backticks.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::NotALocator | Self::Regression => {
                "Check the application, and change the test only if the new behaviour is meant."
            }
            Self::NotReproduced => {
                "Run the build again, and see whether the test is flaky with `locmend scan --scope flaky`."
            }
            Self::NotRun => {
                "Check that the test runs here with `locmend doctor --test NAME`, and put any arguments that it needs in `runner_args`."
            }
            Self::NeverRerun => "Mend the locator by hand, or take the test out of `never_rerun`.",
            Self::OwnBranch => "Merge or close that branch's pull request, and heal a build of the base branch.",
            Self::ServerError | Self::PageError => "Have the application's error fixed, and run the build again.",
            Self::WrongPage => {
                "Check the sign-in and the steps before the miss. If the page has really moved, mend the locator by hand."
            }
            Self::ElementGone => "Ask whether the element was removed on purpose, and if so change or delete the step.",
            Self::ElementHidden => "Add the step that shows the element, or report a bug if it should be visible.",
            Self::ElementLate => "Make the test wait for the element, or run `locmend repair --kind timing`.",
            Self::Ambiguous => "Narrow the locator by hand, or give the element a test id.",
            Self::Unproven | Self::MeaningChanged | Self::ModelDeclined => {
                "Look at the page, and mend the locator by hand if the change is meant."
            }
            Self::AbsenceCheck => "Check whether the element should be there, since the test expects it to be absent.",
            Self::HiddenBug => "Report the element that should be absent as a bug, or change the check.",
            Self::NoEvidence => "Start the tests with `locmend run -- COMMAND`, so that their pages are captured.",
            Self::NoSoundLocator => "Write the locator by hand, or give the element a test id.",
            Self::SiteNotFound | Self::SiteUnclear => {
                "Find the definition with `locmend locate --test NAME --error-file FILE`, and mend it by hand."
            }
            Self::UncommittedChanges => "Commit the file, or run `locmend heal --apply`.",
            Self::ModelUnreachable | Self::NeedsModel => {
                "Check the model's settings with `locmend doctor`, and run the command again."
            }
            Self::TriesFailed | Self::FailsLater => "Read the error above, and mend the test by hand.",
            Self::WrongElement => "Check which element the test means, and mend the locator by hand.",
            Self::BreaksOtherTest => "Give the two tests a locator each, and heal the next build.",
            Self::Unstable => "Make the test pass reliably, and heal the next build.",
            Self::BelowMinGrade => "Record a green build with `locmend run`, or lower `min_grade`.",
            Self::OverCap => "Merge this batch and heal the next build, or raise the cap with `--max-fixes`.",
            Self::OutOfTime => "Heal the next build, or raise `batch_timeout_s`.",
            Self::Declined => "Reopen that pull request if you want the fix after all.",
            Self::BranchMoved => "Heal a build of the branch's latest commit.",
            Self::OtherKind => "Run `locmend repair` with that kind in `--kind`.",
            Self::NothingToFollow => "Make the application's page follow the changed field.",
        }
    }
}
