//! What is set while locmend runs: thresholds, the tests that are not to be healed, and where the schedule stands.

use super::{Store, json};
use crate::base::settings::Thresholds;
use anyhow::Result;
use jiff::Timestamp;

impl Store {
    pub fn thresholds(&self) -> Result<Option<Thresholds>> {
        self.row("SELECT value FROM overrides WHERE name = 'thresholds'", [], |row| json(row, "value"))
    }

    /// `None` gives the say back to the settings.
    pub fn set_thresholds(&self, thresholds: Option<&Thresholds>) -> Result<()> {
        match thresholds {
            Some(it) => self.change("REPLACE INTO overrides VALUES ('thresholds', ?)", [serde_json::to_string(it)?]),
            None => self.change("DELETE FROM overrides WHERE name = 'thresholds'", []),
        }
        .map(drop)
    }

    /// When the schedule last fired, or else when it was first asked.
    pub fn scheduled_since(&self, now: Timestamp) -> Result<Timestamp> {
        let known = self.row("SELECT value FROM overrides WHERE name = 'scheduled'", [], |row| json(row, "value"))?;
        known.map_or_else(|| self.set_scheduled(now).map(|()| now), Ok)
    }

    pub fn set_scheduled(&self, now: Timestamp) -> Result<()> {
        self.change("REPLACE INTO overrides VALUES ('scheduled', ?)", [serde_json::to_string(&now)?]).map(drop)
    }

    pub fn switched_off(&self) -> Result<Vec<String>> {
        self.rows("SELECT test FROM switched_off ORDER BY test", [], |row| Ok(row.get(0)?))
    }

    pub fn switch(&self, test: &str, is_healed: bool) -> Result<()> {
        let statement =
            if is_healed { "DELETE FROM switched_off WHERE test = ?" } else { "REPLACE INTO switched_off VALUES (?)" };
        self.change(statement, [test]).map(drop)
    }
}
