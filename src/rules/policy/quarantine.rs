//! When a test may be proposed for quarantine.

use super::standing::Standing;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const MIN_RUNS: u32 = 10;
const MIN_FAILURES: u32 = 3;
const MIN_SCORE: f64 = 0.3;
/// After a decision, or the lack of one, nobody is asked about that test again for this long.
pub const QUIET_TIME: SignedDuration = SignedDuration::from_hours(21 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Pending,
    Approved,
    Rejected,
    Lapsed,
}

impl std::fmt::Display for Decision {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// Only a test that has just passed, since one that has just failed may have broken for good.
pub fn deserves_proposal(standing: &Standing) -> bool {
    let Standing { is_flaky, runs, failures, flakiness_score, failures_in_a_row, .. } = *standing;
    is_flaky && runs >= MIN_RUNS && failures >= MIN_FAILURES && flakiness_score > MIN_SCORE && failures_in_a_row == 0
}

pub fn lapses_at(proposed_at: Timestamp, proposal_hours: u32) -> Timestamp {
    proposed_at.checked_add(SignedDuration::from_hours(proposal_hours.into())).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests {
    use super::super::standing::of_strip;
    use super::*;

    #[test]
    fn only_a_test_with_a_long_flaky_past_that_has_just_passed_is_proposed() {
        assert!(deserves_proposal(&of_strip("..F..F..F.")));
        assert!(deserves_proposal(&of_strip("..r.r.r..r")));
        for strip in [
            ".F..F..F.",
            "......F.F.",
            "FFFFFFFFFF",
            ".F.F.F.F.F",
            ".FFF..FFF.",
            "..o..o..o....",
            "F.F.F...............",
        ] {
            assert!(!deserves_proposal(&of_strip(strip)), "{strip}");
        }
    }
}
