//! `quarantine.json`, the list of tests that run without failing the build.

use crate::report::TestRun;
use crate::settings::{MAX_QUARANTINE_DAYS, Settings};
use crate::test_id::TestId;
use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    version: u32,
    #[serde(default)]
    updated_at: Timestamp,
    pub quarantined: Vec<Entry>,
    /// Other tools' keys are written back.
    #[serde(flatten)]
    others: Map<String, Value>,
}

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
                write!(out, "Quarantine {} until {}", entry.test_id, crate::text::minute(entry.ends_at()))
            }
            Self::Remove { test } => write!(out, "Release {test}"),
            Self::Expire => out.write_str("Release the tests whose quarantine has ended"),
        }
    }
}

impl File {
    /// A missing file is an empty one.
    pub fn read(root: &Path, settings: &Settings) -> Result<Self> {
        let mirror = settings.quarantine.mirror.clone().filter(|mirror| mirror.exists());
        let path = mirror.unwrap_or_else(|| root.join(&settings.quarantine.file));
        let bytes = if path.exists() { crate::files::read_up_to(&path, 64 << 20) } else { Ok(Vec::new()) };
        let file = bytes.and_then(|bytes| Self::parse(&bytes));
        file.with_context(|| format!("cannot read {}; mend it, or restore it with git", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::text::decode(bytes).0;
        let file: Self = if text.trim().is_empty() { Self::default() } else { serde_json::from_str(&text)? };
        ensure!(file.version <= FORMAT_VERSION, "its format, version {}, is from a later locmend", file.version);
        Ok(file)
    }

    pub fn entry_for(&self, test: &TestId, now: Timestamp) -> Option<&Entry> {
        self.quarantined.iter().find(|entry| entry.is_active(now) && entry.names(test))
    }

    /// The file's new bytes, unless it has the change already.
    pub fn with(mut self, change: &Change, now: Timestamp) -> Result<Option<Vec<u8>>> {
        let before = self.quarantined.clone();
        match change {
            Change::Add { entry } => match self.quarantined.iter_mut().find(|known| known.test_id == entry.test_id) {
                Some(known) => known.clone_from(entry),
                None => self.quarantined.push(*entry.clone()),
            },
            Change::Remove { test } => self.quarantined.retain(|entry| entry.test_id != *test),
            Change::Expire => self.quarantined.retain(|entry| entry.ends_at() > now),
        }
        (self.version, self.updated_at) = (FORMAT_VERSION, now.round(jiff::Unit::Second)?);
        let text = serde_json::to_string_pretty(&self)? + "\n";
        Ok((self.quarantined != before).then(|| text.into_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BY_ANOTHER_TOOL: &str = r#"{"version": 1, "updatedAt": "2026-01-01T00:00:00.000Z", "owner": "qa", "quarantined": [
        {"testId": "tests/cart.spec.ts:cart > adds", "reason": "flaky", "quarantinedAt": "2026-01-01T00:00:00.000Z",
         "expiresAt": "2030-01-01T00:00:00Z", "quarantinedBy": "bot", "issueUrl": null, "ticket": 7}]}"#;

    fn day(number: u32) -> Timestamp {
        "2025-12-31T00:00:00Z".parse::<Timestamp>().unwrap() + days(number)
    }

    #[test]
    fn an_entry_names_its_test_in_every_project_for_fourteen_days_at_most() {
        let file = File::parse(BY_ANOTHER_TOOL.as_bytes()).unwrap();
        let holds = |test: &str, on| file.entry_for(&TestId::parse(test), day(on)).is_some();
        assert!(holds("[firefox] › cart.spec.ts › cart › adds", 14));
        assert!(!holds("[firefox] › cart.spec.ts › cart › adds", 15));
        assert!(!holds("cart.spec.ts › cart › adds two", 2));
    }

    #[test]
    fn a_change_keeps_what_it_does_not_know_and_is_made_once() {
        let entry = Entry { test_id: "A.b".into(), quarantined_at: day(10), expires_at: day(17), ..Entry::default() };
        let add = Change::Add { entry: entry.into() };
        let changed = |bytes: &[u8], change: &Change, on| File::parse(bytes).unwrap().with(change, day(on)).unwrap();
        let added = changed(BY_ANOTHER_TOOL.as_bytes(), &add, 10).unwrap();
        let json: Value = serde_json::from_slice(&added).unwrap();
        assert_eq!((&json["owner"], &json["quarantined"][0]["ticket"]), (&"qa".into(), &7.into()));
        assert_eq!((changed(&added, &add, 11), changed(&added, &Change::Expire, 14)), (None, None));
        assert_eq!(File::parse(&changed(&added, &Change::Expire, 16).unwrap()).unwrap().quarantined[0].test_id, "A.b");
        assert!(
            File::parse(br#"{"version": 2, "quarantined": []}"#).unwrap_err().to_string().contains("later locmend")
        );
    }
}
