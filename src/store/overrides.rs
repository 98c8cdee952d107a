//! What people have set outside `locmend.toml`: thresholds, and the tests that are not to be healed.

use super::{Store, json};
use crate::settings::Thresholds;
use anyhow::Result;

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

    pub fn switched_off(&self) -> Result<Vec<String>> {
        self.rows("SELECT test FROM switched_off ORDER BY test", [], |row| Ok(row.get(0)?))
    }

    pub fn switch(&self, test: &str, is_healed: bool) -> Result<()> {
        let statement =
            if is_healed { "DELETE FROM switched_off WHERE test = ?" } else { "REPLACE INTO switched_off VALUES (?)" };
        self.change(statement, [test]).map(drop)
    }
}
