//! One build from its results to its handoff, its place in history, and the actions that follow.

use super::{diagnose::diagnose, evidence, idle_patterns, opinion, reproduce};
use crate::adapters::checkout::git::Git;
use crate::adapters::checkout::recorded::{Recorded, Recorder};
use crate::adapters::checkout::{Branches, Checkout};
use crate::adapters::queue::{Handoff, Queue};
use crate::adapters::store::{Build, Store};
use crate::base::secrets::Redactor;
use crate::base::settings::Settings;
use crate::base::text::{bare_error, clip};
use crate::flows::actions::{self, Courier, Report};
use crate::flows::history::analysis::RunAnalysis;
use crate::flows::history::{self, gatekeeper};
use crate::rules::cause::{Cause, cluster};
use crate::rules::classification::{Failure, classify};
use crate::rules::diagnosis::FailureKind;
use crate::rules::policy::standing::Class;
use crate::rules::verdict::{Category, Classification, Confidence};
use crate::suite::recorded::Recordings;
use crate::suite::report::{Skip, TestResult, TestRun};
use crate::suite::runner::Rerun;
use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::HashMap;
use std::path::Path;
use tracing::warn;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode<'a> {
    Whole,
    /// More reports of this build may have come, or may follow. Each is judged as it comes.
    Instalment,
    /// One part of a build, kept in this folder until `merge` judges the whole.
    Shard(&'a Path),
    DryRun,
}

pub struct Triage<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub queue: &'a Queue,
    pub build: Build,
    pub mode: Mode<'a>,
    pub reproduces: bool,
    /// `None` leaves every action in the outbox. Otherwise, whether tests may be retried here.
    pub delivers: Option<bool>,
}

#[derive(Serialize)]
pub struct Summary {
    pub build_tag: String,
    pub handoff: Option<String>,
    pub tests: usize,
    pub baselines_kept: usize,
    pub failures: Vec<Row>,
    pub causes: Vec<Cause>,
    pub actions: Vec<Report>,
}

#[derive(Serialize)]
pub struct Row {
    pub test_name: String,
    pub classification: Classification,
    pub confidence: Confidence,
    pub root_cause_category: Category,
    pub diagnosis: FailureKind,
    pub reason: String,
    pub failed_selector: Option<String>,
    pub queued: bool,
    /// The threshold that kept it out of the queue.
    pub held: Option<&'static str>,
    /// The id of one of `causes`.
    pub cause: String,
    pub class: Option<Class>,
    pub flakiness_score: Option<f64>,
}

/// What only adds to triage must not stop it.
fn or_warn<T>(result: Result<T>, consequence: &str, redactor: &Redactor) -> Option<T> {
    result.inspect_err(|error| warn!("{consequence}: {}", redactor.redact_log(&format!("{error:#}")))).ok()
}

impl Triage<'_> {
    pub fn run(&self, run: &mut TestRun) -> Result<Summary> {
        let (root, settings) = (self.root, self.settings);
        let mut redactor = Redactor::from_environment();
        let mut recordings = Recordings::learn(run, &mut redactor)?;
        history::record_mishap(|| self.store(), &self.build, run, &redactor);
        check_start(run, &redactor)?;
        for idle in idle_patterns::find(root, settings, run.results.iter().map(|it| it.id.to_string())) {
            warn!("{idle}");
        }
        // The files of its recordings last as long as it does.
        let rerun = self.reproduce(run, &redactor)?;
        if let Some(rerun) = &rerun {
            recordings.absorb(Recordings::learn(&rerun.run, &mut redactor)?);
        }

        let branches = Branches::of(Git::discover(root).as_ref(), settings, None).with_built(&self.build.branch);
        let mut failures = classify(&run.results, settings.heal_ambiguous, |result| recordings.of(result));
        let known = Store::open_if_present(root).ok().flatten();
        diagnose(&mut failures, known.as_ref(), &branches.for_baselines(), &recordings, &redactor);
        let (mut causes, places) = cluster(&failures, &redactor);
        or_warn(
            opinion::add_opinions(&mut causes, root, settings, &redactor),
            "the model classified nothing",
            &redactor,
        );
        let causes_of: Vec<&Cause> = places.into_iter().map(|at| &causes[at]).collect();
        let mut rows: Vec<Row> =
            failures.iter().zip(&causes_of).map(|(it, cause)| Row::of(it, cause, &redactor)).collect();

        let record = || {
            let store = self.store()?;
            let ids = causes_of.iter().map(|cause| cause.id.as_str());
            let run = store.record_with_causes(
                &self.build,
                &history::entries(run, ids, &redactor),
                &causes,
                Timestamp::now(),
            )?;
            store.keep_contracts(branches.base(), &recordings.shapes)?;
            store.forget_old_runs(settings.history.max_runs, &branches.default)?;
            Ok((RunAnalysis::of(&store, run, &branches.default)?, store))
        };
        let recorded = if matches!(self.mode, Mode::Whole | Mode::Instalment) {
            Store::despite_damage(root, record)
        } else {
            record()
        };
        let recorded = or_warn(recorded, "the run is not recorded, and no action is taken", &redactor);
        if !matches!(self.mode, Mode::Shard(_)) {
            self.apply_thresholds(recorded.as_ref(), &mut rows, &mut failures)?;
        }
        let handoff = self.write_handoff(run, &failures, &causes_of, &branches, &recordings, &redactor)?;
        let kept = self.keep_baselines(run, &branches, &recordings, &mut redactor);
        let baselines_kept = or_warn(kept, "no baseline was kept", &redactor).unwrap_or_default();

        let acted = if matches!(self.mode, Mode::Shard(_)) {
            None
        } else {
            recorded.map(|(analysis, store)| {
                let courier = Courier {
                    root,
                    settings,
                    store: &store,
                    default_branch: &branches.default,
                    is_dry: self.mode == Mode::DryRun,
                };
                let mut reports = actions::plan(&courier, &analysis, handoff.is_some(), Timestamp::now())?;
                reports
                    .extend(self.delivers.map(|may_retry| courier.deliver(may_retry)).transpose()?.unwrap_or_default());
                Ok(reports)
            })
        };
        let actions =
            acted.and_then(|acted| or_warn(acted, "the actions were cut short", &redactor)).unwrap_or_default();
        let (build_tag, tests) = (self.build.tag.clone(), run.results.len());
        Ok(Summary { build_tag, handoff, tests, baselines_kept, failures: rows, causes, actions })
    }

    fn reproduce(&self, run: &mut TestRun, redactor: &Redactor) -> Result<Option<Rerun>> {
        if !self.reproduces {
            return Ok(None);
        }
        crate::base::process::catch_interrupts()?;
        // Under the lock, since a healer may have edits in the checkout.
        let rerun = Checkout::open(self.root).and_then(|_lock| reproduce::reproduce(run, self.root, self.settings));
        Ok(or_warn(rerun, "nothing was reproduced, so the report alone is judged", redactor).flatten())
    }

    fn store(&self) -> Result<Store> {
        match self.mode {
            Mode::Whole | Mode::Instalment => Store::open(self.root),
            Mode::Shard(folder) => Store::open(folder),
            Mode::DryRun => Store::rehearsal(self.root),
        }
    }

    fn apply_thresholds(
        &self,
        recorded: Option<&(RunAnalysis, Store)>,
        rows: &mut [Row],
        failures: &mut [Failure],
    ) -> Result<()> {
        let keeper = gatekeeper(self.settings, recorded.map(|(analysis, store)| (store, &analysis.run)))?;
        let standings: HashMap<_, _> =
            recorded.iter().flat_map(|(analysis, _)| analysis.failures()).map(|it| (&it.test, &it.standing)).collect();
        for (row, failure) in rows.iter_mut().zip(failures) {
            let standing = standings.get(&row.test_name);
            (row.class, row.flakiness_score) =
                (standing.and_then(|it| it.class), standing.map(|it| it.flakiness_score));
            row.held = row.queued.then(|| keeper.objection(&row.test_name, row.class)).flatten();
            if let Some(objection) = row.held {
                (row.queued, failure.queued, failure.verdict.reason) = (false, false, objection);
            }
        }
        Ok(())
    }

    /// Gives its path, for people.
    fn write_handoff(
        &self,
        run: &TestRun,
        failures: &[Failure],
        causes: &[&Cause],
        branches: &Branches,
        recordings: &Recordings,
        redactor: &Redactor,
    ) -> Result<Option<String>> {
        let shards_queue =
            if let Mode::Shard(folder) = self.mode { Some(crate::flows::shards::queue_in(folder)) } else { None };
        let git = Git::discover(self.root).filter(|_| matches!(self.mode, Mode::Whole | Mode::Instalment));
        git.iter().for_each(Recorded::forget);
        // A shard's other failures belong in the pull request that another shard's may lead to.
        if self.mode == Mode::DryRun || !failures.iter().any(|failure| failure.queued || shards_queue.is_some()) {
            return Ok(None);
        }
        // A report that was only handed over tells by its stack traces where it was made.
        let here = format!("{}{}", self.root.display(), std::path::MAIN_SEPARATOR);
        let is_from_here = |result: &TestResult| run.is_from_here || result.error.contains(&here);
        let git =
            git.filter(|_| failures.iter().any(|it| it.queued && it.result.trace.is_some() && is_from_here(it.result)));
        let mut recorder = git.as_ref().and_then(|git| Recorder::new(git, &self.build.tag).ok());
        let lost = "a recording is not kept, so heal will run its test again";
        let extracts =
            evidence::extracts(failures, self.root, branches, recordings, redactor, &mut |result, recording| {
                if let Some(recorder) = recorder.as_mut().filter(|_| is_from_here(result)) {
                    or_warn(recorder.add(result, recording, redactor), lost, redactor);
                }
            });
        or_warn(recorder.map_or(Ok(()), |it| it.finish(redactor)), lost, redactor);
        let mut handoff = Handoff::new(&self.build.tag, failures, causes, redactor);
        (handoff.commit, handoff.branch) = (self.build.commit.clone(), branches.built.clone());
        let unreached = run.results.iter().filter(|result| result.skip() == Some(Skip::Unreached));
        handoff.set_not_run(unreached.map(|result| redactor.redact(&result.id.to_string())).collect());
        let queue = shards_queue.as_ref().unwrap_or(self.queue);
        let path = queue.add(handoff, extracts)?;
        Ok(Some(crate::base::files::shown_from(self.root, &path)))
    }

    fn keep_baselines(
        &self,
        run: &TestRun,
        branches: &Branches,
        recordings: &Recordings,
        redactor: &mut Redactor,
    ) -> Result<usize> {
        let state = match self.mode {
            Mode::Whole | Mode::Instalment => self.root,
            Mode::Shard(folder) => folder,
            Mode::DryRun => return Ok(0),
        };
        evidence::keep_baselines(run, recordings, state, branches, self.settings.baseline_limit_mb, redactor)
    }
}

fn check_start(run: &TestRun, redactor: &Redactor) -> Result<()> {
    let errors =
        (!run.errors.is_empty()).then(|| clip(&redactor.redact_log(&bare_error(&run.errors.join("\n"))), 1500));
    let told = errors.as_deref().unwrap_or_default();
    ensure!(!run.results.is_empty(), "the report holds no test, so the run did not start or selected nothing. {told}");
    errors.inspect(|errors| warn!("the run also failed outside any test: {errors}"));
    Ok(())
}

impl Row {
    fn of(failure: &Failure, cause: &Cause, redactor: &Redactor) -> Self {
        // Tests with one cause may fail in different ways.
        let own = failure.verdict;
        let (classification, confidence, root_cause_category, reason) = if cause.is_models_opinion {
            (cause.classification, cause.confidence, cause.root_cause_category, cause.reason.as_str())
        } else {
            (own.classification, own.confidence, own.root_cause_category, own.reason)
        };
        Self {
            test_name: redactor.redact(&failure.result.id.to_string()),
            classification,
            confidence,
            root_cause_category,
            diagnosis: cause.diagnosis,
            reason: reason.to_owned(),
            failed_selector: failure.locator.as_ref().map(|locator| redactor.redact(&locator.to_string())),
            queued: failure.queued,
            held: None,
            cause: cause.id.clone(),
            class: None,
            flakiness_score: None,
        }
    }
}
