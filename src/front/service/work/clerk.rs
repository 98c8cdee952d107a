//! Keeps the schedule, delivers the outbox, and follows what happens on the forge.

use super::{Duty, in_words};
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::Queue;
use crate::adapters::store::Store;
use crate::flows::actions::{Report, State};
use crate::flows::ship::Destination;
use crate::front::service::Service;
use crate::front::service::task::{Task, Trigger};
use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use tracing::{info, warn};

/// What waits is tried again, and the quarantine file fetched, this often.
const ROUND: Duration = Duration::from_mins(5);
/// In a burst of jobs the forge is not asked after each.
const SHORTEST_GAP: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Clerk {
    next_scan: Option<Timestamp>,
    last_round: Option<Instant>,
    last_delivery: Option<Instant>,
    /// The newest planned action at that time.
    last_letter: i64,
}

pub fn tell(reports: &[Report]) {
    for Report { kind, what, note: result, .. } in reports.iter().filter(|it| it.state != State::Waits) {
        info!("{kind}: {what} ({result})");
    }
}

impl Duty for Clerk {
    const NAME: &str = "actions";

    fn step(&mut self, service: &Service, store: &Store) -> Result<bool> {
        self.keep_schedule(service, store)?;
        if self.last_delivery.is_some_and(|last| last.elapsed() < SHORTEST_GAP) {
            return Ok(false);
        }
        let is_round = self.last_round.is_none_or(|last| last.elapsed() >= ROUND);
        let wants_news = service.wants_news.swap(false, Ordering::Relaxed);
        if is_round || wants_news {
            (self.last_round, self.last_delivery) = (Some(Instant::now()), Some(Instant::now()));
            service
                .mirror_quarantine()
                .unwrap_or_else(|error| warn!("the quarantine file is not fetched: {}", in_words(&error)));
            service.take_up_answered().unwrap_or_else(|error| warn!("no answer is read: {}", in_words(&error)));
        }
        if wants_news {
            crate::flows::history::outcomes::follow(store, &service.root, &service.settings)?;
        }
        if service.has_mail.swap(false, Ordering::Relaxed) || is_round || wants_news {
            let newest = store.waiting_actions()?.last().map_or(0, |planned| planned.id);
            if newest > std::mem::replace(&mut self.last_letter, newest) || is_round || wants_news {
                self.last_delivery = Some(Instant::now());
                tell(&service.courier(store).deliver(false)?);
            }
        }
        Ok(false)
    }
}

impl Clerk {
    /// A scan that fell due while the service was down is made up for, once.
    fn keep_schedule(&mut self, service: &Service, store: &Store) -> Result<()> {
        let now = Timestamp::now();
        let after = |time: Timestamp| {
            let next = service.schedule.find_next_occurrence(&time.to_zoned_datetime(TimeZone::UTC), false);
            next.map_or(Timestamp::MAX, |next| next.timestamp())
        };
        let due = match self.next_scan {
            Some(due) => due,
            None => *self.next_scan.insert(after(store.scheduled_since(now)?)),
        };
        if due <= now {
            store.atomically(|| {
                store.accept_job(None, &Task::Trigger { trigger: Trigger::Scheduled, run: None, test: None })?;
                store.set_scheduled(now)
            })?;
            self.next_scan = Some(after(now));
        }
        Ok(())
    }
}

impl Service {
    /// Puts a finished handoff back in the queue when one of its boxes has been ticked.
    fn take_up_answered(&self) -> Result<()> {
        let forge = Git::discover(&self.root).and_then(|git| Destination::of(&git, &self.settings).ok());
        let due = crate::flows::worker::due(&self.root, forge.as_ref().filter(|_| self.settings.auto_push))?;
        due.iter().try_for_each(|(path, digest)| Queue::take_back(path, digest).map(drop))
    }

    /// Nobody pulls the service's checkout, so its quarantine file would go out of date.
    fn mirror_quarantine(&self) -> Result<()> {
        let Some(mirror) = &self.settings.quarantine.mirror else { return Ok(()) };
        let remote = Git::discover(&self.root).and_then(|git| self.remote_of(&git));
        let tip = remote.as_ref().map(|remote| remote.tip(&self.branches.default)).transpose()?.flatten();
        let Some((remote, tip)) = remote.zip(tip) else {
            _ = std::fs::remove_file(mirror);
            return Ok(());
        };
        let version = remote.git.version(&tip, &self.settings.quarantine.file)?;
        crate::base::files::write_atomically(mirror, &version.map(|it| it.bytes).unwrap_or_default())
    }
}
