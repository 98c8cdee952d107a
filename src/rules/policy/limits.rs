//! How often locmend may act. Each limit is over a sliding window.

use super::actions::Action;
use crate::base::settings::Actions;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

pub const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy)]
pub enum Counted<'a> {
    ActionOn(&'a str),
    RetryOf(&'a str),
    NewIssue,
    Message,
    BatchOf(&'a str),
}

impl<'a> Counted<'a> {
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

pub trait ActionLog {
    /// When it was done, newest first.
    fn since(&self, counted: Counted, since: Timestamp) -> Result<Vec<Timestamp>>;
}

pub struct Limits<'a> {
    pub settings: &'a Actions,
    pub log: &'a dyn ActionLog,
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
        let cooldown = |test| (Counted::ActionOn(test), 1, minutes(it.cooldown_minutes), "cooldown_minutes");
        // A proposal only lets a person decide, and the retry that shows a test to be flaky comes just before it.
        let is_held = !matches!(action, Action::Proposal { .. });
        let mut limits: Vec<_> = action.tests().iter().filter(|_| is_held).map(|test| cooldown(test)).collect();
        limits.extend(match action {
            Action::Retry { test, .. } => Some((Counted::RetryOf(test), it.retries_per_day, DAY, "retries_per_day")),
            Action::Message { .. } => {
                Some((Counted::Message, 1, minutes(it.message_gap_minutes), "message_gap_minutes"))
            }
            _ => None,
        });
        let mut objections =
            limits.into_iter().map(|(counted, most, window, setting)| self.over(counted, most, window, setting));
        objections.find_map(Result::transpose).transpose()
    }

    /// Updates are not counted, and only the forge can tell which an issue will be.
    pub fn objection_to_new_issue(&self) -> Result<Option<String>> {
        self.over(Counted::NewIssue, self.settings.issues_per_day, DAY, "issues_per_day")
    }

    fn over(&self, counted: Counted, most: u32, window: SignedDuration, setting: &str) -> Result<Option<String>> {
        let Some(last) = most.checked_sub(1) else { return Ok(Some(format!("`actions.{setting}` is 0"))) };
        let times = self.log.since(counted, self.now.checked_sub(window).unwrap_or(Timestamp::MIN))?;
        let frees_at = times.get(last as usize).map(|time| time.checked_add(window).unwrap_or(Timestamp::MAX));
        Ok(frees_at.map(|time| format!("`actions.{setting}` holds it until {}", crate::base::text::minute(time))))
    }
}
