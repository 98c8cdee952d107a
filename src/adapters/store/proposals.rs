//! The latest quarantine proposal for each test, and what was decided.

use super::{Store, optional_time, time};
use crate::rules::policy::quarantine::Decision;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Proposal {
    pub test: String,
    pub reason: String,
    pub flakiness_score: f64,
    pub proposed_at: Timestamp,
    pub state: Decision,
    pub decided_at: Option<Timestamp>,
    pub decided_by: Option<String>,
}

fn read(row: &Row) -> Result<Proposal> {
    Ok(Proposal {
        test: row.get("test")?,
        reason: row.get("reason")?,
        flakiness_score: row.get("flakiness_score")?,
        proposed_at: time(row, "proposed_at")?,
        state: serde_json::from_value(row.get::<_, String>("state")?.into())?,
        decided_at: optional_time(row, "decided_at")?,
        decided_by: row.get("decided_by")?,
    })
}

impl Store {
    pub fn keep_proposal(&self, proposal: &Proposal) -> Result<()> {
        let Proposal { test, reason, flakiness_score, proposed_at, state, decided_at, decided_by } = proposal;
        let (proposed_at, decided_at) = (proposed_at.as_microsecond(), decided_at.map(Timestamp::as_microsecond));
        let values = params![test, reason, flakiness_score, proposed_at, state.to_string(), decided_at, decided_by];
        self.change("REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn proposal(&self, test: &str) -> Result<Option<Proposal>> {
        self.row("SELECT * FROM proposals WHERE test = ?", [test], read)
    }

    /// Newest first.
    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        self.rows("SELECT * FROM proposals ORDER BY proposed_at DESC, test", [], read)
    }

    /// Whether there was one.
    pub fn forget_pending_proposal(&self, test: &str) -> Result<bool> {
        Ok(self.change("DELETE FROM proposals WHERE test = ? AND decided_at IS NULL", [test])? > 0)
    }

    pub fn forget_proposals_before(&self, time: Timestamp) -> Result<()> {
        self.change("DELETE FROM proposals WHERE decided_at < ?", [time.as_microsecond()]).map(drop)
    }
}
