//! The latest shape that each real endpoint was seen to answer with, against which mocks are held.

use super::{Store, json};
use crate::web::recording::Shapes;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::params;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

impl Store {
    pub fn keep_contracts(&self, branch: &str, shapes: &Shapes) -> Result<()> {
        let now = Timestamp::now();
        self.atomically(|| {
            for (endpoint, shape) in shapes {
                let values = params![branch, endpoint, serde_json::to_string(shape)?, now.as_microsecond()];
                self.change("REPLACE INTO contracts VALUES (?, ?, ?, ?)", values)?;
            }
            self.change("DELETE FROM contracts WHERE at < ?", [(now - KEPT_FOR).as_microsecond()]).map(drop)
        })
    }

    /// Each from the first of `branches` that has it.
    pub fn contracts(&self, branches: &[String]) -> Result<Shapes> {
        let query = "SELECT endpoint, shape FROM contracts WHERE branch = ?";
        let of_branch = |branch| self.rows(query, [branch], |row| Ok((row.get(0)?, json(row, "shape")?)));
        Ok(branches.iter().rev().map(of_branch).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub(super) fn absorb_contracts(&self, other: &Self) -> Result<()> {
        for branch in other.rows("SELECT DISTINCT branch FROM contracts", [], |row| Ok(row.get::<_, String>(0)?))? {
            self.keep_contracts(&branch, &other.contracts(std::slice::from_ref(&branch))?)?;
        }
        Ok(())
    }
}
