//! How often locmend may act. Each limit is over a sliding window.

use super::actions::Action;
use crate::settings::Actions;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy)]
pub enum Deed<'a> {
    ActionOn(&'a str),
    RetryOf(&'a str),
    NewIssue,
    Message,
    BatchOf(&'a str),
}

impl<'a> Deed<'a> {
    pub fn key(self) -> (&'static str, &'a str) {
        match self {
            Self::ActionOn(test) => ("action", test),
            Self::RetryOf(test) => ("retry", test),
            Self::NewIssue => ("issue", ""),
            Self::Message => ("message", ""),
            Self::BatchOf(workflow) => ("batch", workflow),
        }
    }
}

pub trait Deeds {
    /// When it was done, newest first.
    fn since(&self, deed: Deed, since: Timestamp) -> Result<Vec<Timestamp>>;
}

pub struct Limits<'a> {
    pub settings: &'a Actions,
    pub deeds: &'a dyn Deeds,
    pub now: Timestamp,
}

/// After this an undelivered action is out of date. A person's decision never is.
pub fn lifetime(action: &Action) -> Option<SignedDuration> {
    match action {
        Action::Retry { .. } | Action::Message { .. } => Some(DAY),
        Action::Issue(_) | Action::Proposal { .. } => Some(DAY * 7),
        Action::Quarantine(_) => None,
    }
}

impl Limits<'_> {
    /// Why the action has to wait, if it does.
    pub fn objection(&self, action: &Action) -> Result<Option<String>> {
        let (it, minutes) = (self.settings, |count: u32| SignedDuration::from_mins(count.into()));
        let cooldown = |test| (Deed::ActionOn(test), 1, minutes(it.cooldown_minutes), "cooldown_minutes");
        let mut limits: Vec<_> = action.tests().iter().map(|test| cooldown(test)).collect();
        limits.extend(match action {
            Action::Retry { test, .. } => Some((Deed::RetryOf(test), it.retries_per_day, DAY, "retries_per_day")),
            Action::Message { .. } => Some((Deed::Message, 1, minutes(it.message_gap_minutes), "message_gap_minutes")),
            _ => None,
        });
        let mut objections =
            limits.into_iter().map(|(deed, most, window, setting)| self.over(deed, most, window, setting));
        objections.find_map(Result::transpose).transpose()
    }

    /// Updates are not counted, and only the forge can tell which an issue will be.
    pub fn objection_to_new_issue(&self) -> Result<Option<String>> {
        self.over(Deed::NewIssue, self.settings.issues_per_day, DAY, "issues_per_day")
    }

    fn over(&self, deed: Deed, most: u32, window: SignedDuration, setting: &str) -> Result<Option<String>> {
        let Some(last) = most.checked_sub(1) else { return Ok(Some(format!("`actions.{setting}` is 0"))) };
        let times = self.deeds.since(deed, self.now.checked_sub(window).unwrap_or(Timestamp::MIN))?;
        let frees_at = times.get(last as usize).map(|time| time.checked_add(window).unwrap_or(Timestamp::MAX));
        Ok(frees_at.map(|time| format!("`actions.{setting}` holds it until {}", crate::text::minute(time))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;
    use crate::store::Store;

    fn at(minute: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
    }

    #[test]
    fn each_limit_holds_for_exactly_its_window() {
        let (store, settings) = (Store::empty().unwrap(), Settings::of_text("").actions);
        let limits = |minute| Limits { settings: &settings, deeds: &store, now: at(minute) };
        let retry = |test: &str| Action::Retry { run: 1, test: test.into(), has_longer_limit: false };
        let waits =
            |action: &Action, minutes: [i64; 2]| minutes.map(|it| limits(it).objection(action).unwrap().is_some());
        for minute in [0, 60, 120] {
            store.note_deed(Deed::RetryOf("a"), at(minute)).unwrap();
        }
        store.note_deed(Deed::ActionOn("b"), at(0)).unwrap();
        store.note_deed(Deed::Message, at(0)).unwrap();
        assert_eq!(waits(&retry("a"), [1439, 1440]), [true, false]);
        assert_eq!(waits(&retry("b"), [59, 60]), [true, false]);
        assert_eq!(waits(&retry("c"), [1, 2]), [false, false]);
        assert_eq!(waits(&Action::message("hello".into()), [29, 30]), [true, false]);

        for minute in 0..10 {
            assert_eq!(limits(minute).objection_to_new_issue().unwrap(), None);
            store.note_deed(Deed::NewIssue, at(minute)).unwrap();
        }
        let objection = limits(10).objection_to_new_issue().unwrap().unwrap();
        assert_eq!(objection, "`actions.issues_per_day` holds it until 1970-01-02 00:00 UTC");
    }
}
