//! One test's quarantine, and the changes that the list of them can take.

use crate::base::settings::MAX_QUARANTINE_DAYS;
use crate::base::test_id::TestId;
use crate::suite::report::TestRun;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub test_id: String,
    #[serde(default)]
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classification: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flakiness_score: Option<f64>,
    pub quarantined_at: Timestamp,
    pub expires_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issue_url: Option<String>,
    #[serde(default)]
    pub quarantined_by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum Change {
    Add { entry: Box<Entry> },
    Remove { test: String },
    Expire,
}

pub fn days(count: u32) -> SignedDuration {
    SignedDuration::from_hours(24 * i64::from(count))
}

impl Entry {
    /// A longer time that was typed into the file does not count.
    pub fn ends_at(&self) -> Timestamp {
        self.expires_at.min(self.quarantined_at.checked_add(days(MAX_QUARANTINE_DAYS)).unwrap_or(Timestamp::MAX))
    }

    pub fn is_active(&self, now: Timestamp) -> bool {
        let longest = now.checked_add(days(MAX_QUARANTINE_DAYS + 1)).unwrap_or(Timestamp::MAX);
        now < self.ends_at() && self.ends_at() <= longest
    }

    pub fn names(&self, test: &TestId) -> bool {
        TestId::parse_loosely(&self.test_id).surely_names(test)
    }

    /// A name that fits several of a run's tests stands for none of them, unless it is one's own in full.
    pub fn singles_out(&self, test: &TestId, run: &TestRun) -> bool {
        let (name, wanted) = (TestId::parse_loosely(&self.test_id), test.without_project());
        let mut named = run.results.iter().filter(|it| name.surely_names(&it.id));
        name.surely_names(test)
            && (name.without_project() == wanted || named.all(|it| it.id.without_project() == wanted))
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Add { entry } => {
                write!(out, "Quarantine {} until {}", entry.test_id, crate::base::text::minute(entry.ends_at()))
            }
            Self::Remove { test } => write!(out, "Release {test}"),
            Self::Expire => out.write_str("Release the tests whose quarantine has ended"),
        }
    }
}
