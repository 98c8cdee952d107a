//! Actions that wait to be delivered, and the deeds that rate limits count.

use super::{Store, json, optional_time, time};
use crate::rules::policy::actions::Action;
use crate::rules::policy::limits::{ActionLog, Counted};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Row, params};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(31 * 24);

/// An action in the outbox.
pub struct PlannedAction {
    pub id: i64,
    pub subject: String,
    pub action: Action,
    /// The key of the run that led to it.
    pub run: Option<i64>,
    pub planned_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub is_dropped: bool,
    pub note: String,
}

fn read(row: &Row) -> Result<PlannedAction> {
    Ok(PlannedAction {
        id: row.get("id")?,
        subject: row.get("subject")?,
        action: json(row, "action")?,
        run: row.get("run")?,
        planned_at: time(row, "planned_at")?,
        ended_at: optional_time(row, "ended_at")?,
        is_dropped: row.get("is_dropped")?,
        note: row.get("note")?,
    })
}

impl Store {
    /// Takes the place of a waiting action on this subject. What a run has led to already is not posted again.
    pub fn post(&self, subject: &str, action: &Action, run: Option<i64>, now: Timestamp) -> Result<()> {
        self.atomically(|| {
            self.withdraw(subject)?;
            let statement = "INSERT INTO outbox (subject, action, run, planned_at) SELECT ?1, ?2, ?3, ?4
                             WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE subject = ?1 AND run = ?3)";
            self.change(statement, params![subject, serde_json::to_string(action)?, run, now.as_microsecond()])
                .map(drop)
        })
    }

    pub fn withdraw(&self, subject: &str) -> Result<()> {
        self.change("DELETE FROM outbox WHERE subject = ? AND ended_at IS NULL", [subject]).map(drop)
    }

    pub fn last_posted(&self, subject: &str) -> Result<Option<PlannedAction>> {
        self.row("SELECT * FROM outbox WHERE subject = ? ORDER BY id DESC", [subject], read)
    }

    /// What came of the last action on this subject that was carried out.
    pub fn last_result(&self, subject: &str) -> Result<Option<String>> {
        let query =
            "SELECT note FROM outbox WHERE subject = ? AND ended_at IS NOT NULL AND NOT is_dropped ORDER BY id DESC";
        self.row(query, [subject], |row| Ok(row.get(0)?))
    }

    /// The subjects of the retries that this run has had.
    pub fn ended_retries(&self, run: i64) -> Result<Vec<String>> {
        let query = "SELECT subject FROM outbox WHERE run = ? AND ended_at IS NOT NULL AND subject GLOB 'retry *'";
        self.rows(query, [run], |row| Ok(row.get(0)?))
    }

    pub fn newest_waiting_retry(&self) -> Result<Option<i64>> {
        let query = "SELECT id FROM outbox WHERE ended_at IS NULL AND subject GLOB 'retry *' ORDER BY id DESC";
        self.row(query, [], |row| Ok(row.get(0)?))
    }

    /// Oldest first.
    pub fn waiting_actions(&self) -> Result<Vec<PlannedAction>> {
        self.rows("SELECT * FROM outbox WHERE ended_at IS NULL ORDER BY id", [], read)
    }

    /// Newest first.
    pub fn ended_actions(&self, count: u32) -> Result<Vec<PlannedAction>> {
        self.rows("SELECT * FROM outbox WHERE ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?", [count], read)
    }

    pub fn update_action(&self, planned: &PlannedAction) -> Result<()> {
        let (action, ended_at) =
            (serde_json::to_string(&planned.action)?, planned.ended_at.map(Timestamp::as_microsecond));
        let statement = "UPDATE outbox SET action = ?, ended_at = ?, is_dropped = ?, note = ? WHERE id = ?";
        self.change(statement, params![action, ended_at, planned.is_dropped, planned.note, planned.id]).map(drop)
    }

    pub fn count_action(&self, counted: Counted, now: Timestamp) -> Result<()> {
        let (kind, subject) = counted.key();
        self.change("INSERT INTO deeds VALUES (?, ?, ?)", params![kind, subject, now.as_microsecond()]).map(drop)
    }

    pub fn forget_old_actions(&self, now: Timestamp) -> Result<()> {
        let limit = (now - KEPT_FOR).as_microsecond();
        self.change("DELETE FROM outbox WHERE ended_at < ?", [limit])?;
        self.change("DELETE FROM deeds WHERE at < ?", [limit]).map(drop)
    }
}

impl ActionLog for Store {
    fn since(&self, counted: Counted, since: Timestamp) -> Result<Vec<Timestamp>> {
        let (kind, subject) = counted.key();
        let query = "SELECT at FROM deeds WHERE kind = ? AND subject = ? AND at > ? ORDER BY at DESC";
        self.rows(query, params![kind, subject, since.as_microsecond()], |row| time(row, "at"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::settings::Settings;
    use crate::rules::policy::limits::Limits;
    use jiff::SignedDuration;

    fn at(minute: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
    }

    #[test]
    fn each_limit_holds_for_exactly_its_window() {
        let (store, settings) = (Store::empty().unwrap(), Settings::of_text("").actions);
        let limits = |minute| Limits { settings: &settings, log: &store, now: at(minute) };
        let retry = |test: &str| Action::Retry { run: 1, test: test.into(), has_longer_limit: false };
        let waits =
            |action: &Action, minutes: [i64; 2]| minutes.map(|it| limits(it).objection(action).unwrap().is_some());
        for minute in [0, 60, 120] {
            store.count_action(Counted::RetryOf("a"), at(minute)).unwrap();
        }
        store.count_action(Counted::ActionOn("b"), at(0)).unwrap();
        store.count_action(Counted::Message, at(0)).unwrap();
        assert_eq!(waits(&retry("a"), [1439, 1440]), [true, false]);
        assert_eq!(waits(&retry("b"), [59, 60]), [true, false]);
        assert_eq!(waits(&retry("c"), [1, 2]), [false, false]);
        assert_eq!(waits(&Action::message("hello".into()), [29, 30]), [true, false]);

        for minute in 0..10 {
            assert_eq!(limits(minute).objection_to_new_issue().unwrap(), None);
            store.count_action(Counted::NewIssue, at(minute)).unwrap();
        }
        let objection = limits(10).objection_to_new_issue().unwrap().unwrap();
        assert_eq!(objection, "`actions.issues_per_day` holds it until 1970-01-02 00:00 UTC");
    }
}
