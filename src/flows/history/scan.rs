//! The health of every test on a branch.

use super::analysis::last_runs;
use crate::adapters::store::{Store, Timeline};
use crate::rules::policy::standing::Standing;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Tests that fail and recover
    #[default]
    Flaky,
    /// Tests whose last run failed
    Failing,
    /// Every test
    All,
}

#[derive(Serialize)]
pub struct Health {
    pub test_id: String,
    pub workflow: String,
    #[serde(flatten)]
    pub standing: Standing,
}

/// The flakiest first, then those that have been failing longest.
pub fn scan(store: &Store, branch: &str, default_branch: &str, scope: Scope, min_runs: u32) -> Result<Vec<Health>> {
    let mut found = Vec::new();
    for last in last_runs(store, branch, default_branch)? {
        found.extend(of_timeline(store, &store.timeline(&last, default_branch)?, scope)?);
    }
    found.retain(|health| health.standing.runs >= min_runs);
    found.sort_by(|a, b| {
        let (ours, theirs) = (&a.standing, &b.standing);
        let by_streak = theirs.failures_in_a_row.cmp(&ours.failures_in_a_row);
        theirs.flakiness_score.total_cmp(&ours.flakiness_score).then(by_streak).then_with(|| a.test_id.cmp(&b.test_id))
    });
    Ok(found)
}

fn of_timeline(store: &Store, timeline: &Timeline, scope: Scope) -> Result<Vec<Health>> {
    let workflow = timeline.runs().next().map(|run| run.build.workflow.clone()).unwrap_or_default();
    let tests = if scope == Scope::All { timeline.tests() } else { timeline.tests_with_failures() };
    let mut names: HashMap<_, _> =
        if scope == Scope::All { store.test_names()?.into_iter().collect() } else { HashMap::new() };
    let standings =
        tests.into_iter().filter(|test| timeline.still_runs(*test)).map(|test| (test, timeline.standing(test)));
    let wanted = standings.filter(|(_, standing)| match scope {
        Scope::Flaky => standing.is_flaky,
        Scope::Failing => standing.failures_in_a_row > 0,
        Scope::All => true,
    });
    let health = wanted.map(|(test, standing)| {
        let test_id = names.remove(&test).map_or_else(|| store.test_name(test), Ok)?;
        Ok(Health { test_id, workflow: workflow.clone(), standing })
    });
    health.collect()
}
