//! `quarantine.json`, the list of tests that run without failing the build.

use crate::base::settings::Settings;
use crate::base::test_id::TestId;
use crate::rules::policy::quarantine_entry::{Change, Entry};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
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

impl File {
    /// A missing file is an empty one.
    pub fn read(root: &Path, settings: &Settings) -> Result<Self> {
        let mirror = settings.quarantine.mirror.clone().filter(|mirror| mirror.exists());
        let path = mirror.unwrap_or_else(|| root.join(&settings.quarantine.file));
        let bytes = if path.exists() { crate::base::files::read_up_to(&path, 64 << 20) } else { Ok(Vec::new()) };
        let file = bytes.and_then(|bytes| Self::parse(&bytes));
        file.with_context(|| format!("cannot read {}; mend it, or restore it with git", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::base::text::decode(bytes).0;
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
    use crate::rules::policy::quarantine_entry::days;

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
