//! What each call to a model cost, and the answers that may be used again.

use super::Store;
use crate::rules::usage::Usage;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::params;
use serde::Serialize;

const CALLS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(400 * 24);

/// One day's calls to one model for one purpose.
#[derive(Debug, Serialize)]
pub struct Spend {
    pub day: String,
    pub model: String,
    pub purpose: String,
    pub calls: u32,
    pub input_tokens: i64,
    pub output_tokens: i64,
    pub dollars: f64,
}

impl Store {
    pub fn spent_since(&self, since: Timestamp) -> Result<f64> {
        let query = "SELECT total(dollars) FROM model_calls WHERE at >= ?";
        Ok(self.connection.query_row(query, [since.as_microsecond()], |row| row.get(0))?)
    }

    /// Newest first; days are UTC's.
    pub fn spend_since(&self, since: Timestamp) -> Result<Vec<Spend>> {
        let query = "SELECT date(at / 1000000, 'unixepoch'), model, purpose, count(*), sum(input_tokens),
            sum(output_tokens), total(dollars) FROM model_calls WHERE at >= ? GROUP BY 1, 2, 3 ORDER BY 1 DESC, 2, 3";
        self.rows(query, [since.as_microsecond()], |row| {
            let (day, model, purpose, calls, input_tokens, output_tokens, dollars) = row.try_into()?;
            Ok(Spend { day, model, purpose, calls, input_tokens, output_tokens, dollars })
        })
    }

    /// Books an estimate, which stands if the caller dies. Gives the call's number.
    pub fn open_call(&self, model: &str, purpose: &str, estimate: f64, now: Timestamp) -> Result<i64> {
        self.change("DELETE FROM model_calls WHERE at < ?", [(now - CALLS_KEPT_FOR).as_microsecond()])?;
        let statement = "INSERT INTO model_calls (at, model, purpose, dollars) VALUES (?, ?, ?, ?)";
        self.change(statement, params![now.as_microsecond(), model, purpose, estimate])?;
        Ok(self.connection.last_insert_rowid())
    }

    pub fn close_call(&self, call: i64, model: &str, usage: Usage, dollars: f64) -> Result<()> {
        let [input, output] = [usage.input_tokens, usage.output_tokens].map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        self.atomically(|| {
            let statement = "UPDATE model_calls SET input_tokens = ?, output_tokens = ?, dollars = ? WHERE id = ?";
            self.change(statement, params![input, output, dollars, call])?;
            self.add_to_counter("model_calls", model, 1.0)?;
            self.add_to_counter("model_dollars", model, dollars)
        })
    }

    pub fn cancel_call(&self, call: i64) -> Result<()> {
        self.change("DELETE FROM model_calls WHERE id = ?", [call]).map(drop)
    }

    pub fn answer(&self, signature: &str, since: Timestamp) -> Result<Option<String>> {
        let query = "SELECT answer FROM answers WHERE signature = ? AND at > ?";
        self.row(query, params![signature, since.as_microsecond()], |row| Ok(row.get(0)?))
    }

    pub fn keep_answer(&self, signature: &str, answer: &str, now: Timestamp, since: Timestamp) -> Result<()> {
        self.change("REPLACE INTO answers VALUES (?, ?, ?)", params![signature, answer, now.as_microsecond()])?;
        self.change("DELETE FROM answers WHERE at <= ?", [since.as_microsecond()]).map(drop)
    }
}
