//! The service's latest heal of each build, dry runs and failures included.

use super::{Change, Store, json};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const KEPT: u32 = 200;

/// Every text in it is redacted.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ServedHeal {
    pub build_tag: String,
    /// The branch that was built.
    pub base: String,
    pub at: Timestamp,
    pub is_dry: bool,
    /// How many tests were queued, and how many of those passed with the fixes.
    pub queued: usize,
    pub healed: usize,
    /// Why it could not start, or could not deliver.
    pub error: Option<String>,
    /// The branch that holds the fixes.
    pub branch: Option<String>,
    pub pull_request: Option<String>,
    pub issue: Option<String>,
    pub has_report: bool,
    pub changes: Vec<Change>,
    pub refusals: Vec<RefusedTest>,
    pub questions: Vec<Doubt>,
}

#[derive(Serialize, Deserialize)]
pub struct RefusedTest {
    pub test: String,
    pub reason: String,
    pub detail: String,
    /// It has code between backticks.
    pub next_step: String,
}

/// What a person needs to know to answer a question.
#[derive(Serialize, Deserialize)]
pub struct Doubt {
    pub id: String,
    pub why: String,
    pub tests: Vec<String>,
    pub element_before: Option<String>,
    /// Each candidate's code, and the element that it finds.
    pub elements: Vec<(String, String)>,
}

impl ServedHeal {
    /// The same for every heal of one build, and safe as a file's name.
    pub fn id(&self) -> String {
        crate::base::files::digest(&[&self.base, &self.build_tag])
    }
}

impl Store {
    /// Takes the place of the build's earlier heal. Gives the ids of the old ones that are dropped to make room.
    pub fn keep_served_heal(&self, heal: &ServedHeal) -> Result<Vec<String>> {
        self.atomically(|| {
            self.change("REPLACE INTO served_heals VALUES (?, ?)", [heal.id(), serde_json::to_string(heal)?])?;
            let statement = "DELETE FROM served_heals
                WHERE rowid NOT IN (SELECT rowid FROM served_heals ORDER BY rowid DESC LIMIT ?) RETURNING id";
            self.rows(statement, [KEPT], |row| Ok(row.get(0)?))
        })
    }

    /// Newest first.
    pub fn served_heals(&self) -> Result<Vec<ServedHeal>> {
        self.rows("SELECT heal FROM served_heals ORDER BY rowid DESC", [], |row| json(row, "heal"))
    }

    pub fn served_heal(&self, id: &str) -> Result<Option<ServedHeal>> {
        self.row("SELECT heal FROM served_heals WHERE id = ?", [id], |row| json(row, "heal"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migrated_database_keeps_the_latest_heal_of_each_of_the_last_builds() {
        let old = Store::connect(rusqlite::Connection::open_in_memory().unwrap()).unwrap().migrate_to(4).unwrap();
        old.switch("A.one", false).unwrap();
        let store = Store::migrate(old.connection).unwrap();
        let heal = |build: u32| ServedHeal { build_tag: build.to_string(), ..ServedHeal::default() };

        let dropped = (0..KEPT).chain([0, KEPT]).flat_map(|build| store.keep_served_heal(&heal(build)).unwrap());

        assert_eq!(dropped.collect::<Vec<_>>(), [heal(1).id()]);
        let kept = store.served_heals().unwrap();
        assert_eq!((kept.len(), kept[1].build_tag.as_str()), (KEPT as usize, "0"));
        assert_eq!(store.switched_off().unwrap(), ["A.one"]);
    }
}
