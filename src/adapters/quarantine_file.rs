//! `quarantine.json`, the list of tests that run without failing the build.

use crate::base::settings::{MAX_QUARANTINE_DAYS, Settings};
use crate::base::test_id::TestId;
use crate::rules::policy::quarantine_entry::{Change, Entry, days};
use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    version: u32,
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
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut file: Map<String, Value> = serde_json::from_str(&text)?;
        let version = file.get("version").and_then(Value::as_u64).unwrap_or_default();
        ensure!(version <= FORMAT_VERSION.into(), "its format, version {version}, is from a later locmend");
        let Some(entries) = file.insert("quarantined".into(), Value::Array(Vec::new())) else {
            bail!("it has no list `quarantined`");
        };
        let updated_at = time_at(&file, "updatedAt")?.unwrap_or_default();
        file.extend([("version".into(), FORMAT_VERSION.into()), ("updatedAt".into(), updated_at.to_string().into())]);
        let entries: Option<Vec<_>> = serde_json::from_value(entries).context("in `quarantined`")?;
        let entries = (1..).zip(entries.unwrap_or_default());
        let quarantined = entries.map(|(number, it)| entry_of(it).with_context(|| format!("in entry {number}")));
        Ok(Self { quarantined: quarantined.collect::<Result<_>>()?, ..serde_json::from_value(file.into())? })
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

/// As people type one: a null is a key left out, and one of the two times is enough.
fn entry_of(mut typed: Map<String, Value>) -> Result<Entry> {
    let longest = days(MAX_QUARANTINE_DAYS);
    let (start, end) = match (time_at(&typed, "quarantinedAt")?, time_at(&typed, "expiresAt")?) {
        (Some(start), Some(end)) => (start, end),
        (Some(start), None) => (start, start.checked_add(longest)?),
        (None, Some(end)) => (end.checked_sub(longest)?, end),
        (None, None) => bail!("it needs `quarantinedAt` or `expiresAt`, such as 2026-04-02"),
    };
    typed.retain(|key, value| !(value.is_null() && matches!(key.as_str(), "reason" | "quarantinedBy")));
    typed.extend(
        [("quarantinedAt", start), ("expiresAt", end)].map(|(key, time)| (key.into(), time.to_string().into())),
    );
    Ok(serde_json::from_value(typed.into())?)
}

/// Without a zone it is UTC, and a date alone is the start of its day.
fn time_at(object: &Map<String, Value>, key: &str) -> Result<Option<Timestamp>> {
    let Some(typed) = object.get(key).filter(|it| !it.is_null() && *it != "") else { return Ok(None) };
    let text = typed.as_str().unwrap_or_default().trim();
    let time = text.parse().or_else(|_| jiff::tz::Offset::UTC.to_timestamp(text.parse()?));
    time.map(Some).ok().with_context(|| format!("`{key}` is {typed}, and no date such as 2026-04-02"))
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
    fn a_file_as_people_type_it_is_read_or_its_fault_is_named() {
        let file = |entry: &str| File::parse(format!(r#"{{"updatedAt": null, "quarantined": [{entry}]}}"#).as_bytes());
        for times in [r#""quarantinedAt": "2026-01-01", "expiresAt": null"#, r#""expiresAt": "2026-01-15 00:00""#] {
            let file = file(&format!(r#"{{"testId": "A.b", "reason": null, {times}}}"#)).unwrap();
            let holds = |on| file.entry_for(&TestId::parse("A.b"), day(on)).is_some();
            assert!(holds(14) && !holds(15), "{times}");
        }
        let error = format!("{:#}", file(r#"{"testId": "A.b", "expiresAt": "15/01/2026"}"#).unwrap_err());
        assert_eq!(error, r#"in entry 1: `expiresAt` is "15/01/2026", and no date such as 2026-04-02"#);
        assert!(File::parse(br#"{"quarantined": null}"#).unwrap().quarantined.is_empty());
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
