//! Runs the accepted jobs in order.

use super::{Duty, guarded, in_words};
use crate::adapters::queue::{Evidence, Handoff};
use crate::adapters::store::{Build, Job, Run, Store};
use crate::base::process::check_interrupt;
use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::base::text::count;
use crate::flows::actions::{plan, plan_for_flaky_tests, plan_upkeep};
use crate::flows::history::analysis::{RunAnalysis, TestAnalysis};
use crate::flows::history::reporter::Reporter;
use crate::flows::history::{gatekeeper, workflow};
use crate::flows::triage::pipeline::{Mode, Triage};
use crate::front::service::Service;
use crate::front::service::mishaps::{UPLOAD, WEBHOOK};
use crate::front::service::task::{Notice, Origin, Task, Trigger};
use crate::rules::cause::cluster;
use crate::rules::classification::classify;
use crate::rules::policy::limits::Counted;
use crate::suite::report::{Status, TestResult, TestRun, origin};
use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Instant;
use tracing::info;

#[derive(Default)]
pub struct Intake;

impl Duty for Intake {
    const NAME: &str = "jobs";

    fn step(&mut self, service: &Service, store: &Store) -> Result<bool> {
        let Some(job) = store.next_job()? else { return Ok(false) };
        let task = serde_json::from_str(&job.task).context("it is from another release of locmend");
        let result = match &task {
            _ if job.starts as usize >= service.settings.max_crashes => {
                Err(anyhow!("the service stopped {} times during it", job.starts))
            }
            Ok(task) => guarded(|| service.perform(store, &job, task)),
            Err(error) => Err(anyhow!("{error:#}")),
        };
        // An interrupted job has not failed, and runs after the restart.
        if let Err(error) = &result {
            check_interrupt()?;
            if let Some((origin, source)) = task.as_ref().ok().and_then(origin_of) {
                service.note_mishap(store, &origin, source, &in_words(error));
            }
            store.end_job(job.id, &in_words(error), true)?;
        }
        info!("Job {}: {}", job.id, result.unwrap_or_else(|error| format!("failed: {}", in_words(&error))));
        if let Ok(Task::Upload { file, .. }) = task {
            _ = std::fs::remove_dir_all(service.uploads().join(file));
        }
        Ok(true)
    }
}

/// The build that a job is about, and the way that it came.
fn origin_of(task: &Task) -> Option<(Origin, &'static str)> {
    match task {
        Task::Upload { origin, .. } => Some((origin.clone(), UPLOAD)),
        Task::Notice(notice) => Some((notice.origin.clone(), WEBHOOK)),
        Task::Trigger { run, .. } => Some((Origin { build: run.clone()?, ..Origin::default() }, WEBHOOK)),
    }
}

impl Service {
    /// Ends the job, and says what came of it.
    fn perform(&self, store: &Store, job: &Job, task: &Task) -> Result<String> {
        let end = |result: String| store.end_job(job.id, &result, false).map(|()| result);
        let is_foreign = |tag: &String| anyhow::Ok(store.runs_tagged(tag)?.is_empty());
        let result = match task {
            Task::Trigger { run: Some(id), .. } if is_foreign(id)? => {
                let reporter = Reporter::of(&self.settings).with_context(|| format!("no run {id} is recorded"))?;
                store.start_job(job.id)?;
                let (build, mut run) = reporter.run(id, &workflow(&self.settings), self.branches.base())?;
                store.forget_mishap(id, WEBHOOK)?;
                self.triage(store, &mut run, build)?
            }
            // All that it does is in the store, so it is done and ended in one transaction.
            Task::Trigger { trigger, run, test } => {
                let result =
                    store.atomically(|| end(self.on_trigger(store, *trigger, run.as_deref(), test.as_deref())?));
                self.has_mail.store(true, Ordering::Relaxed);
                return result;
            }
            Task::Notice(notice) => {
                store.start_job(job.id).and_then(|()| self.queue_notice(store, notice, job.accepted_at))?
            }
            Task::Upload { file, origin } => {
                store.start_job(job.id)?;
                let reports = [self.uploads().join(file).join("report")];
                let build = self.build(origin, &reports);
                let run = TestRun::read_all(&reports, &self.uploads().join(file))?;
                self.triage(store, &mut run.without_outside_files(), build)?
            }
        };
        end(result)
    }

    fn on_trigger(&self, store: &Store, trigger: Trigger, tag: Option<&str>, test: Option<&str>) -> Result<String> {
        let (courier, default, now) = (self.courier(store), &self.branches.default, Timestamp::now());
        self.wants_retry.fetch_or(trigger == Trigger::Manual, Ordering::Relaxed);
        if tag.is_some() || trigger == Trigger::PostRun {
            let runs = tag.map_or_else(|| store.latest_runs(1), |tag| store.runs_tagged(tag))?;
            let Some(run) = runs.into_iter().next() else { return Ok("No run is recorded yet.".to_owned()) };
            let analysis = RunAnalysis::of(store, run, default)?;
            plan(&courier, &analysis, false, now)?;
            return Ok(format!("Build {} has {}.", analysis.run.build.tag, count(analysis.clusters.len(), "cause")));
        }
        let past = test.map(|test| TestAnalysis::of(store, test, self.branches.base(), default)).transpose()?;
        let watched = store
            .last_runs()?
            .into_iter()
            .filter(|run| crate::flows::actions::is_watched(&run.build.branch, &self.settings, default));
        let watched: Vec<Run> = watched.filter(|_| self.settings.actions.enabled).collect();
        for last in &watched {
            plan_for_flaky_tests(&courier, &store.timeline(last, default)?, now)?;
        }
        if self.settings.actions.enabled {
            plan_upkeep(&courier, now)?;
        }
        self.wants_news.fetch_or(past.is_none() && trigger != Trigger::Threshold, Ordering::Relaxed);
        Ok(match past.as_ref().and_then(|past| Some((&past.test_id, &past.workflows.first()?.standing))) {
            Some((test, it)) => format!(
                "{test} is {}, with a flakiness of {:.2}.",
                it.class.map_or("passing".to_owned(), |it| it.to_string()),
                it.flakiness_score
            ),
            None => {
                format!("Scanned {} for flaky tests, and checked the quarantine.", count(watched.len(), "workflow"))
            }
        })
    }

    /// What the sender does not say, the reports may.
    pub fn build(&self, said: &Origin, reports: &[PathBuf]) -> Build {
        let Origin { build: tag, workflow: named, branch, commit } = said.clone();
        let commit = commit.or_else(|| origin::commit(reports));
        let branch = branch.unwrap_or_else(|| self.branches.base().to_owned());
        let (workflow, started_at) = (
            named.unwrap_or_else(|| workflow(&self.settings)),
            origin::started(reports).unwrap_or_else(Timestamp::now),
        );
        Build {
            tag,
            workflow,
            branch,
            app_commit: if self.settings.app_repo.is_empty() { commit.clone() } else { None },
            commit,
            started_at,
        }
    }

    pub(super) fn triage(&self, store: &Store, run: &mut TestRun, build: Build) -> Result<String> {
        let (Self { root, settings, queue, .. }, started) = (self, Instant::now());
        let summary =
            Triage { root, settings, queue, build, mode: Mode::Instalment, reproduces: false, delivers: None }
                .run(run)?;
        self.has_mail.store(true, Ordering::Relaxed);
        store.add_duration("triage", started)?;
        let (tests, failures) = (count(summary.tests, "test"), count(summary.failures.len(), "failure"));
        Ok(format!(
            "Build {}: {tests}, {failures}, {} queued.",
            summary.build_tag,
            summary.failures.iter().filter(|it| it.queued).count()
        ))
    }

    /// A notice tells of no passing test, so it would only distort history, and is not recorded there.
    fn queue_notice(&self, store: &Store, notice: &Notice, accepted_at: Timestamp) -> Result<String> {
        let results: Vec<_> = notice
            .failures
            .iter()
            .map(|(test, error)| TestResult::new(TestId::parse(test), Status::Failed, error))
            .collect();
        let (failures, redactor) =
            (classify(&results, self.settings.heal_ambiguous, |_| None), Redactor::from_environment());
        let (causes, places) = cluster(&failures, &redactor);
        let (build, failed) = (self.build(&notice.origin, &[]), u32::try_from(failures.len())?);
        let mut handoff =
            Handoff::new(&build.tag, &failures, &places.iter().map(|at| &causes[*at]).collect::<Vec<_>>(), &redactor);
        (handoff.commit, handoff.branch) = (build.commit.clone(), Some(build.branch.clone()));
        let passed = notice.tests.unwrap_or(failed).saturating_sub(failed);
        let run = Run { key: 0, build, at: accepted_at, passed, flaky: 0, failed, is_outage: false };
        let keeper = gatekeeper(&self.settings, Some((store, &run)))?;
        handoff.hold(|test| keeper.objection(test, None));
        let queued = handoff.automation_issues.len();
        if queued > 0 {
            self.queue.add(handoff, Evidence::new(std::collections::BTreeMap::new()))?;
            store.count_action(Counted::BatchOf(&run.build.workflow), run.at)?;
        }
        store.forget_mishaps_of(&run.build, WEBHOOK)?;
        Ok(format!("Build {}: {}, {queued} queued.", run.build.tag, count(failures.len(), "failure")))
    }

    /// A kill during an upload leaves its folder, which would count against the limit for ever.
    pub fn drop_orphaned_uploads(&self, store: &Store) -> Result<()> {
        let tasks = store.pending_tasks()?;
        for entry in std::fs::read_dir(self.uploads()).into_iter().flatten().flatten() {
            if !tasks.iter().any(|task| task.contains(&*entry.file_name().to_string_lossy())) {
                _ = std::fs::remove_dir_all(entry.path());
            }
        }
        Ok(())
    }

    pub fn uploads(&self) -> PathBuf {
        self.root.join(crate::base::files::STATE_FOLDER).join("uploads")
    }
}
