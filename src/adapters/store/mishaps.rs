//! What went wrong with a build outside any test, so that no count of passes is taken for a green build.

use super::{Build, Store, time};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;

const KEPT: u32 = 1000;

#[derive(Serialize)]
pub struct Mishap {
    #[serde(rename = "run_id")]
    pub tag: String,
    pub workflow: String,
    pub branch: String,
    /// `runner`, `upload`, `webhook`, `queue`, or the name of a report in the watched folder.
    pub source: String,
    pub error: String,
    pub at: Timestamp,
}

fn read(row: &Row) -> Result<Mishap> {
    let (tag, workflow, branch) = (row.get("tag")?, row.get("workflow")?, row.get("branch")?);
    Ok(Mishap { tag, workflow, branch, source: row.get("source")?, error: row.get("error")?, at: time(row, "at")? })
}

impl Store {
    /// `error` is redacted.
    pub fn note_mishap(&self, build: &Build, source: &str, error: &str) -> Result<()> {
        let Build { tag, workflow, branch, .. } = build.clone();
        let (source, error) = (source.to_owned(), error.to_owned());
        self.keep_mishap(&Mishap { tag, workflow, branch, source, error, at: Timestamp::now() })
    }

    fn keep_mishap(&self, Mishap { tag, workflow, branch, source, error, at }: &Mishap) -> Result<()> {
        let values = params![branch, workflow, tag, source, error, at.as_microsecond()];
        self.change("REPLACE INTO mishaps VALUES (?, ?, ?, ?, ?, ?)", values)?;
        self.change("DELETE FROM mishaps WHERE rowid <= (SELECT max(rowid) FROM mishaps) - ?", [KEPT]).map(drop)
    }

    pub fn forget_mishap(&self, tag: &str, source: &str) -> Result<()> {
        self.change("DELETE FROM mishaps WHERE tag = ? AND source = ?", [tag, source]).map(drop)
    }

    /// For a workflow that records no runs, and so has no later one to end them.
    pub fn forget_mishaps_of(&self, Build { branch, workflow, .. }: &Build, source: &str) -> Result<()> {
        let statement = "DELETE FROM mishaps WHERE branch = ? AND workflow = ? AND source = ?";
        self.change(statement, params![branch, workflow, source]).map(drop)
    }

    /// Each with the time of its last mishap, newest first.
    pub fn branches_with_mishaps(&self) -> Result<Vec<(String, Timestamp)>> {
        let query = "SELECT branch, max(at) AS last FROM mishaps GROUP BY branch ORDER BY last DESC";
        self.rows(query, [], |row| Ok((row.get("branch")?, time(row, "last")?)))
    }

    /// Those that no later build of their workflow has followed, newest first.
    pub fn current_mishaps(&self, branch: &str) -> Result<Vec<Mishap>> {
        let query = "SELECT * FROM mishaps it WHERE branch = ?1 AND NOT EXISTS (
            SELECT 1 FROM runs WHERE branch = ?1 AND workflow = it.workflow AND at > coalesce(
                (SELECT at FROM runs WHERE branch = ?1 AND workflow = it.workflow AND tag = it.tag), it.at)
        ) ORDER BY at DESC LIMIT 20";
        self.rows(query, [branch], read)
    }

    pub(super) fn absorb_mishaps(&self, other: &Self) -> Result<()> {
        other.rows("SELECT * FROM mishaps ORDER BY at", [], read)?.iter().try_for_each(|it| self.keep_mishap(it))
    }
}
