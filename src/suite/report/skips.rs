//! Whether a test had its turn: why it was skipped, and whose failure it bears.

use super::{Status, TestResult};
use crate::base::text::regex;

/// Of what several reports tell, the last kind counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    #[default]
    Untold,
    OnPurpose,
    /// It was to run, and the runner never got to it.
    Unreached,
}

impl TestResult {
    /// `None` unless the test was skipped.
    pub fn skip(&self) -> Option<Skip> {
        let follows_failure = regex!(r"(?i)depend|fail|\bbail|interrupt|\bstop|did not run|not (?:run|executed)");
        let by_reason = || match self.error.trim() {
            "" if self.clues.sources.contains(&"Playwright") => Skip::Unreached,
            "" => Skip::Untold,
            // A condition's own words may be any, and Surefire gives its stack with them.
            reason if regex!(r"Assumption|TestAborted|SkipException|@Disabled").is_match(reason) => Skip::OnPurpose,
            reason if follows_failure.is_match(reason) => Skip::Unreached,
            _ => Skip::OnPurpose,
        };
        (self.status == Status::Skipped)
            .then(|| if self.clues.skip == Skip::Untold { by_reason() } else { self.clues.skip })
    }

    pub(super) fn skipped_as(mut self, skip: Skip) -> Self {
        self.clues.skip = skip;
        self
    }

    /// Of a failed test: whether its report says of every test if it was to run, as Playwright's own formats do.
    /// Other reports leave out the tests that were not reached, and JUnit XML may be any runner's.
    pub fn is_in_a_full_list(&self) -> bool {
        self.clues.skip != Skip::Untold
    }

    /// A hook that fails also stops the tests after this one.
    pub fn is_a_hooks_failure(&self) -> bool {
        self.clues.is_hook || !self.clues.hooks.is_empty()
    }

    /// Whether the reports show that no row failed but those for which `is_meant` holds.
    pub fn failed_only_in(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        !self.clues.failed_rows.is_empty() && self.clues.failed_rows.iter().all(|row| is_meant(row))
    }
}
