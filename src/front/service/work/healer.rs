//! Drains the queue, and runs the retries, in the service's own clone.

use super::{Duty, guarded, in_words};
use crate::adapters::checkout::Checkout;
use crate::adapters::checkout::git::Git;
use crate::adapters::checkout::remote::Remote;

use crate::adapters::forge::Forge;
use crate::adapters::queue::Claim;
use crate::adapters::store::Store;
use crate::base::process::Program;
use crate::base::timings::Timings;
use crate::flows::ship::{Finish, text};
use crate::flows::worker::Worker;
use crate::front::service::mishaps::QUEUE;
use crate::front::service::task::Origin;
use crate::front::service::{Service, locked};
use crate::suite::report::artifacts::modified;
use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};
use tracing::{info, warn};

const FIRST_WAIT: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_hours(1);
const BETWEEN_RETRIES: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Healer {
    /// The handoffs that are still queued after their turn: when that was, and how long they now wait.
    tried: HashMap<(PathBuf, Option<SystemTime>), (Instant, Duration)>,
    /// The last retry in the outbox that has had its turn, and when.
    last_retry: Option<(i64, Instant)>,
}

impl Duty for Healer {
    const NAME: &str = "heal";

    fn step(&mut self, service: &Service, store: &Store) -> Result<bool> {
        let mut waiting: Vec<_> = service.handoffs().into_iter().map(|path| (path.clone(), modified(&path))).collect();
        locked(&service.turns).retain(|path, _| waiting.iter().any(|handoff| handoff.0 == *path));
        let is_reset = service.wants_retry.swap(false, Ordering::Relaxed);
        self.tried.retain(|handoff, _| !is_reset && waiting.contains(handoff));
        for path in std::mem::take(&mut *locked(&service.answered)) {
            self.tried.retain(|(tried, _), _| tried.file_name() != path.file_name());
        }
        waiting.retain(|handoff| self.tried.get(handoff).is_none_or(|(at, wait)| at.elapsed() >= *wait));
        // A job that is cut off writes its handoff again, which must not have been healed by then.
        if let Some(running) = store.next_job()?.filter(|job| job.starts > 0) {
            // File times come from a coarser clock.
            let since =
                running.accepted_at.max(store.last_job_end()?.unwrap_or_default()) - SignedDuration::from_secs(1);
            waiting.retain(|(_, written)| written.and_then(|time| Timestamp::try_from(time).ok()) < Some(since));
        }
        for handoff in waiting {
            let finish = if service.settings.auto_push { Finish::PullRequest } else { Finish::DryRun };
            let is_tracked = !Git::tracked(&handoff.0).is_empty();
            let is_ours = finish != Finish::DryRun && !is_tracked;
            let Some(claim) = service.queue.claim(&handoff.0, is_ours, &service.settings)? else {
                self.tried.insert(handoff, (Instant::now(), Duration::from_secs(5)));
                continue;
            };
            let healed = guarded(|| service.heal(store, &claim, finish));
            *locked(&service.healing) = None;
            crate::base::process::check_interrupt()?;
            let wait = self
                .tried
                .get(&handoff)
                .map_or(FIRST_WAIT, |(_, wait)| wait.saturating_mul(2).clamp(FIRST_WAIT, LONGEST_WAIT));
            self.tried.insert(handoff, (Instant::now(), if healed.is_ok() { Duration::MAX } else { wait }));
            let turn = match healed {
                Ok(result) => {
                    info!("{result}");
                    if finish == Finish::DryRun {
                        format!("A dry run, since `auto_push` is off. {result}")
                    } else {
                        result
                    }
                }
                Err(error) => {
                    claim.defer();
                    // One that was set aside is no longer in the queue, where its note would be shown.
                    if !claim.path.exists() {
                        let build = claim.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                        service.note_mishap(store, &Origin { build, ..Origin::default() }, QUEUE, &in_words(&error));
                    }
                    warn!("{} is not healed: {}", claim.path.display(), in_words(&error));
                    format!("Not healed, and tried again later: {}", in_words(&error))
                }
            };
            locked(&service.turns).insert(claim.path.clone(), turn);
            return Ok(true);
        }
        self.retry(service, store)
    }
}

impl Healer {
    fn retry(&mut self, service: &Service, store: &Store) -> Result<bool> {
        let newest = store.newest_waiting_retry()?;
        let is_due = |id: &i64| self.last_retry.is_none_or(|(last, at)| *id > last || at.elapsed() >= BETWEEN_RETRIES);
        let Some(newest) = newest.filter(is_due) else { return Ok(false) };
        self.last_retry = Some((newest, Instant::now()));
        let reports = service
            .courier(store)
            .deliver_retries(Some(&|build| service.clone_at(build.commit.as_deref(), &build.branch)))?;
        if reports.is_empty() {
            // Someone else was delivering.
            self.last_retry = None;
        }
        super::clerk::tell(&reports);
        Ok(false)
    }
}

impl Service {
    pub(super) fn remote_of(&self, git: &Git) -> Option<Remote> {
        git.remote_url(&self.settings.remote)?;
        let forge = Forge::of(git, &self.settings).ok();
        Some(Remote::new(git, &self.settings.remote, forge.as_ref().and_then(Forge::push_credential)))
    }

    fn clone_at(&self, commit: Option<&str>, branch: &str) -> Result<Checkout> {
        let clone = Checkout::open_clone(&self.root, &self.settings)?;
        clone.bring_to(clone.git.as_ref().and_then(|git| self.remote_of(git)).as_ref(), commit, branch)?;
        let command = &self.settings.serve.install_command;
        if !command.is_empty() {
            let program = Program::shell(command, &clone.root).without_credentials(&self.settings.pass_env).marked();
            let finished = program.run(Duration::from_secs(self.settings.batch_timeout_s))?;
            ensure!(finished.succeeded, "`serve.install_command` failed:\n{}", finished.tail(15));
        }
        Ok(clone)
    }

    fn heal(&self, store: &Store, claim: &Claim, finish: Finish) -> Result<String> {
        let (started, mut taken) = (Instant::now(), claim.read(self.settings.max_crashes)?);
        *locked(&self.healing) = Some(taken.handoff.build_tag.clone());
        let branch =
            taken.handoff.branch.take().filter(|it| !it.is_empty()).unwrap_or_else(|| self.branches.base().to_owned());
        let clone = self.clone_at(taken.handoff.commit.as_deref(), &branch);
        taken.handoff.branch = Some(branch);
        let worked = clone.and_then(|clone| {
            let worker = Worker::new(&clone, &self.settings, &self.queue, finish);
            worker.work(claim, &taken, worker.head(&taken)?.as_deref(), &Timings::default())
        });
        // An interrupted heal has not failed, and starts again after the restart.
        if worked.is_ok() || crate::base::process::check_interrupt().is_ok() {
            self.record(store, &taken.handoff, &worked, started);
        }
        let worked = worked?;
        store.add_duration("heal", started)?;
        worked.delivered?;
        let place =
            worked.delivery.pull_request.or(worked.delivery.issue).or(worked.delivery.branch).unwrap_or_default();
        Ok(format!("{}. {place}", text::headline(&worked.outcome, &taken.handoff.build_tag)))
    }
}
