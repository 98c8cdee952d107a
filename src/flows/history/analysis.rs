//! One run's failures by cause, and one test's past.

use super::find_test;
use crate::adapters::store::{Attempt, Run, Store, TestKey, Timeline};
use crate::rules::cause::Cause;
use crate::rules::policy::standing::{Mark, Standing, WINDOW};
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct RunAnalysis {
    #[serde(flatten)]
    pub run: Run,
    pub pass_rate: f64,
    /// The largest first.
    pub clusters: Vec<Cluster>,
    #[serde(skip)]
    pub timeline: Timeline,
}

#[derive(Serialize)]
pub struct Cluster {
    #[serde(flatten)]
    pub cause: Cause,
    pub tests: Vec<Failed>,
}

#[derive(Serialize)]
pub struct Failed {
    #[serde(skip)]
    pub key: TestKey,
    #[serde(rename = "test_id")]
    pub test: String,
    pub status: Mark,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Serialize)]
pub struct TestAnalysis {
    pub test_id: String,
    /// One for each workflow that runs it.
    pub workflows: Vec<Past>,
    pub heal_attempts: Vec<Attempt>,
}

#[derive(Serialize)]
pub struct Past {
    pub workflow: String,
    #[serde(flatten)]
    pub standing: Standing,
    pub last_cause: Option<Cause>,
    /// Newest first.
    pub results: Vec<PastResult>,
}

#[derive(Serialize)]
pub struct PastResult {
    pub run_id: String,
    pub branch: String,
    pub started_at: jiff::Timestamp,
    pub status: Mark,
    pub is_outage: bool,
}

impl RunAnalysis {
    /// Each test is judged by the runs up to this one.
    pub fn of(store: &Store, run: Run, default_branch: &str) -> Result<Self> {
        let timeline = store.timeline(&run, default_branch)?;
        let mut by_cause: BTreeMap<String, Vec<Failed>> = BTreeMap::new();
        for (key, entry) in store.failures_of(&run)? {
            let failed = Failed { key, test: entry.test, status: entry.mark, standing: timeline.standing(key) };
            by_cause.entry(entry.cause).or_default().push(failed);
        }
        let mut causes: BTreeMap<_, _> = store.causes_of(&run)?.into_iter().map(|it| (it.id.clone(), it)).collect();
        let cluster = |(id, tests): (String, _)| Cluster { cause: causes.remove(&id).unwrap_or_default(), tests };
        let mut clusters: Vec<Cluster> = by_cause.into_iter().map(cluster).collect();
        clusters.sort_by_key(|cluster| (std::cmp::Reverse(cluster.tests.len()), cluster.tests[0].key));
        Ok(Self { pass_rate: run.pass_rate(), run, clusters, timeline })
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failed> {
        self.clusters.iter().flat_map(|cluster| &cluster.tests)
    }
}

/// The runs that a branch's present state is read from: the default branch's, if it has none of its own.
pub fn last_runs(store: &Store, branch: &str, default_branch: &str) -> Result<Vec<Run>> {
    let own = store.last_runs_on(branch)?;
    if own.is_empty() { store.last_runs_on(default_branch) } else { Ok(own) }
}

impl TestAnalysis {
    pub fn of(store: &Store, name: &str, branch: &str, default_branch: &str) -> Result<Self> {
        Self::with_results(store, name, branch, default_branch, WINDOW)
    }

    /// Lists up to `most` results for each workflow.
    pub fn with_results(store: &Store, name: &str, branch: &str, default_branch: &str, most: usize) -> Result<Self> {
        let known = store.test_names()?;
        let found = find_test(name, &known, |(_, name)| name)?;
        let (key, name) = found
            .with_context(|| format!("no run of {name} is recorded; `locmend scan --scope all` lists the tests"))?;
        let mut workflows = Vec::new();
        for last in last_runs(store, branch, default_branch)? {
            let timeline = store.timeline(&last, default_branch)?;
            let last_failure = timeline.results(*key).find(|(_, mark)| *mark != Mark::Passed);
            let last_cause = last_failure.map(|(run, _)| store.cause_of(run, *key)).transpose()?.flatten();
            let results = timeline.results(*key).take(most).map(|(run, status)| PastResult {
                run_id: run.build.tag.clone(),
                branch: run.build.branch.clone(),
                started_at: run.build.started_at,
                status,
                is_outage: run.is_outage,
            });
            let past = Past {
                workflow: last.build.workflow,
                standing: timeline.standing(*key),
                last_cause,
                results: results.collect(),
            };
            workflows.extend((!past.results.is_empty()).then_some(past));
        }
        Ok(Self { test_id: name.clone(), workflows, heal_attempts: store.attempts_on(name)? })
    }
}
