//! Every attempt to heal a test, and what became of its pull request.

use super::{Store, json, optional_time, time};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

const MAX_ATTEMPTS: u32 = 20_000;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Attempt {
    /// Its digest.
    #[serde(skip)]
    pub handoff: String,
    pub test: String,
    pub build_tag: String,
    /// The branch that was built.
    pub base: String,
    /// `fixed`, or the reason for the refusal.
    pub status: String,
    pub tries: u32,
    pub detail: String,
    pub changes: Vec<Change>,
    pub queued_at: Timestamp,
    pub at: Timestamp,
    pub pull_request: Option<String>,
    pub merged_at: Option<Timestamp>,
    pub is_declined: bool,
    /// Unknown until enough runs have followed the merge.
    pub stayed_green: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    pub line: usize,
    pub old: String,
    pub new: String,
    pub grade: String,
    pub evidence: String,
}

fn read(row: &Row) -> Result<Attempt> {
    Ok(Attempt {
        handoff: row.get("handoff")?,
        test: row.get("test")?,
        build_tag: row.get("build_tag")?,
        base: row.get("base")?,
        status: row.get("status")?,
        tries: row.get("tries")?,
        detail: row.get("detail")?,
        changes: json(row, "changes")?,
        queued_at: time(row, "queued_at")?,
        at: time(row, "at")?,
        pull_request: row.get("pull_request")?,
        merged_at: optional_time(row, "merged_at")?,
        is_declined: row.get("is_declined")?,
        stayed_green: row.get("stayed_green")?,
    })
}

impl Store {
    /// Takes the place of an earlier attempt at the same test from the same handoff.
    pub fn keep_attempts(&self, attempts: &[Attempt]) -> Result<()> {
        self.atomically(|| {
            for it in attempts {
                self.add_to_counter("heals", &it.status, 1.0)?;
                let changes = serde_json::to_string(&it.changes)?;
                let [queued_at, at] = [it.queued_at, it.at].map(Timestamp::as_microsecond);
                self.change(
                    "REPLACE INTO attempts (handoff, test, build_tag, base, status, tries, detail, changes, queued_at, at,
                     pull_request) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    params![
                        it.handoff, it.test, it.build_tag, it.base, it.status, it.tries, it.detail, changes, queued_at, at,
                        it.pull_request
                    ],
                )?;
            }
            self.change("DELETE FROM attempts WHERE id <= (SELECT max(id) FROM attempts) - ?", [MAX_ATTEMPTS]).map(drop)
        })
    }

    pub fn keep_fate(&self, it: &Attempt) -> Result<()> {
        self.change(
            "UPDATE attempts SET merged_at = ?, is_declined = ?, stayed_green = ? WHERE test = ? AND handoff = ?",
            params![it.merged_at.map(Timestamp::as_microsecond), it.is_declined, it.stayed_green, it.test, it.handoff],
        )
        .map(drop)
    }

    /// Newest first.
    pub fn attempts(&self) -> Result<Vec<Attempt>> {
        self.rows("SELECT * FROM attempts ORDER BY id DESC", [], read)
    }

    /// Those whose pull request is open, or has not yet shown whether it holds.
    pub fn unsettled_attempts(&self) -> Result<Vec<Attempt>> {
        let query = "SELECT * FROM attempts WHERE coalesce(pull_request, merged_at) IS NOT NULL AND NOT is_declined AND stayed_green IS NULL";
        self.rows(query, [], read)
    }

    /// Newest first.
    pub fn attempts_on(&self, test: &str) -> Result<Vec<Attempt>> {
        self.rows("SELECT * FROM attempts WHERE test = ? ORDER BY id DESC", [test], read)
    }
}
