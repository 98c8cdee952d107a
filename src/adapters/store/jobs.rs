//! The service's accepted work, the reports that it has seen, and its counters.

use super::{Store, optional_time, time};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use std::collections::HashMap;

const KEPT_JOBS: u32 = 20_000;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    #[serde(skip)]
    pub id: i64,
    /// JSON, until the job ends.
    #[serde(skip)]
    pub task: String,
    /// `pending`, `running`, `done` or `failed`.
    pub state: &'static str,
    /// More than one if the service was killed during it.
    pub starts: u32,
    pub accepted_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub result: Option<String>,
}

fn read(row: &Row) -> Result<Job> {
    let (starts, ended_at) = (row.get("starts")?, optional_time(row, "ended_at")?);
    let state = match ended_at {
        None if starts == 0 => "pending",
        None => "running",
        Some(_) if row.get("has_failed")? => "failed",
        Some(_) => "done",
    };
    let (id, task, result) = (row.get("id")?, row.get("task")?, row.get("result")?);
    Ok(Job { id, task, state, starts, accepted_at: time(row, "accepted_at")?, ended_at, result })
}

impl Store {
    /// Gives the job's id, and whether it is new. A key that is known gives the earlier job's.
    pub fn accept_job(&self, key: Option<&str>, task: &impl Serialize) -> Result<(i64, bool)> {
        self.atomically(|| {
            if let Some(known) = self.row("SELECT id FROM jobs WHERE key = ?", [key], |row| Ok(row.get(0)?))? {
                return Ok((known, false));
            }
            let values = params![key, serde_json::to_string(task)?, Timestamp::now().as_microsecond()];
            self.change("INSERT INTO jobs (key, task, accepted_at) VALUES (?, ?, ?)", values)?;
            Ok((self.connection.last_insert_rowid(), true))
        })
    }

    pub fn job(&self, id: i64) -> Result<Option<Job>> {
        self.row("SELECT * FROM jobs WHERE id = ?", [id], read)
    }

    /// The oldest that has not ended. Jobs run one at a time, so it is the only one that may have started.
    pub fn next_job(&self) -> Result<Option<Job>> {
        self.row("SELECT * FROM jobs WHERE ended_at IS NULL ORDER BY id LIMIT 1", [], read)
    }

    pub fn pending_jobs(&self) -> Result<u32> {
        Ok(self.row("SELECT count(*) FROM jobs WHERE ended_at IS NULL", [], |row| Ok(row.get(0)?))?.unwrap_or_default())
    }

    pub fn pending_tasks(&self) -> Result<Vec<String>> {
        self.rows("SELECT task FROM jobs WHERE ended_at IS NULL", [], |row| Ok(row.get(0)?))
    }

    pub fn last_job_end(&self) -> Result<Option<Timestamp>> {
        self.row("SELECT ended_at FROM jobs WHERE ended_at IS NOT NULL ORDER BY id DESC", [], |row| {
            time(row, "ended_at")
        })
    }

    pub fn start_job(&self, id: i64) -> Result<()> {
        self.change("UPDATE jobs SET starts = starts + 1 WHERE id = ?", [id]).map(drop)
    }

    pub fn end_job(&self, id: i64, result: &str, has_failed: bool) -> Result<()> {
        self.atomically(|| {
            let statement = "UPDATE jobs SET ended_at = ?, result = ?, has_failed = ?, task = '', starts = max(starts, 1) WHERE id = ?";
            self.change(statement, params![Timestamp::now().as_microsecond(), result, has_failed, id])?;
            self.change("DELETE FROM jobs WHERE id < ? - ?", params![id, KEPT_JOBS])?;
            self.add_to_counter("jobs", if has_failed { "failed" } else { "done" }, 1.0)
        })
    }

    /// By name, how each was when it was last read.
    pub fn watched_reports(&self) -> Result<HashMap<String, String>> {
        Ok(self.rows("SELECT name, stamp FROM watched_reports", [], |row| Ok(row.try_into()?))?.into_iter().collect())
    }

    /// `None` forgets it.
    pub fn set_watched_report(&self, name: &str, stamp: Option<&str>) -> Result<()> {
        match stamp {
            Some(stamp) => self.change("REPLACE INTO watched_reports VALUES (?, ?)", [name, stamp]),
            None => self.change("DELETE FROM watched_reports WHERE name = ?", [name]),
        }
        .map(drop)
    }

    pub fn add_to_counter(&self, name: &str, label: &str, amount: f64) -> Result<()> {
        let statement = "INSERT INTO counters VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET total = total + ?3";
        self.change(statement, params![name, label, amount]).map(drop)
    }

    pub fn add_duration(&self, step: &str, started: std::time::Instant) -> Result<()> {
        self.atomically(|| {
            self.add_to_counter("seconds", step, started.elapsed().as_secs_f64())?;
            self.add_to_counter("timed", step, 1.0)
        })
    }

    /// The total for each label.
    pub fn counter(&self, name: &str) -> Result<Vec<(String, f64)>> {
        self.rows("SELECT label, total FROM counters WHERE name = ? ORDER BY label", [name], |row| Ok(row.try_into()?))
    }
}
