//! The runs that led up to one run, from which any test's past is read.

use super::history::mark_of;
use super::test_set::TestSet;
use super::{Run, Store, TestKey, json};
use crate::rules::policy::standing::{Mark, Sample, Standing};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashMap;

/// More than a test's window, since not every run holds every test.
const RUNS: usize = 150;

/// One workflow on one branch, so that a test that is broken in one place and whole in another does not seem to flip.
pub struct Timeline {
    /// Newest first.
    runs: Vec<(Run, TestSet)>,
    /// For each test, the indexes of the runs that it did not pass at once, in order.
    failures: HashMap<TestKey, Vec<(usize, Mark)>>,
}

impl Store {
    /// Before a branch's first run come the default branch's.
    pub fn timeline(&self, last: &Run, default_branch: &str) -> Result<Timeline> {
        let up_to = |branch: &str, run: &Run, count: usize| {
            self.rows(
                "SELECT * FROM runs WHERE branch = ? AND workflow = ? AND (at, id) <= (?, ?) ORDER BY at DESC, id DESC LIMIT ?",
                params![branch, run.build.workflow, run.at.as_microsecond(), run.key, u32::try_from(count)?],
                |row| Ok((Run::read(row)?, json::<TestSet>(row, "ran")?)),
            )
        };
        let mut runs = up_to(&last.build.branch, last, RUNS)?;
        if last.build.branch != default_branch
            && let Some((first, _)) = runs.last()
        {
            runs.extend(up_to(default_branch, first, RUNS - runs.len())?);
        }
        let mut failures: HashMap<TestKey, Vec<(usize, Mark)>> = HashMap::new();
        for (index, (run, _)) in runs.iter().enumerate() {
            for (test, mark) in
                self.rows("SELECT test, mark FROM failures WHERE run = ?", [run.key], |row| Ok(row.try_into()?))?
            {
                failures.entry(test).or_default().push((index, mark_of(mark)));
            }
        }
        Ok(Timeline { runs, failures })
    }
}

impl Timeline {
    /// Newest first.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().map(|(run, _)| run)
    }

    /// The runs that held the test, newest first.
    pub fn results(&self, test: TestKey) -> impl Iterator<Item = (&Run, Mark)> {
        let mut failures = self.failures.get(&test).into_iter().flatten().peekable();
        self.runs.iter().enumerate().filter(move |(_, (_, ran))| ran.contains(test)).map(move |(index, (run, _))| {
            (run, failures.next_if(|(at, _)| *at == index).map_or(Mark::Passed, |(_, mark)| *mark))
        })
    }

    pub fn standing(&self, test: TestKey) -> Standing {
        Standing::of(self.results(test).map(|(run, mark)| Sample { mark, is_outage: run.is_outage }))
    }

    pub fn tests(&self) -> Vec<TestKey> {
        TestSet::union(self.runs.iter().map(|(_, ran)| ran)).iter().collect()
    }

    pub fn tests_with_failures(&self) -> Vec<TestKey> {
        let mut tests: Vec<TestKey> = self.failures.keys().copied().collect();
        tests.sort_unstable();
        tests
    }

    pub fn last_run_held(&self, test: TestKey) -> bool {
        self.runs.first().is_some_and(|(_, ran)| ran.contains(test))
    }

    /// Whether it was in one of the last few runs, as a deleted test is not.
    pub fn still_runs(&self, test: TestKey) -> bool {
        self.runs.iter().take(20).any(|(_, ran)| ran.contains(test))
    }
}
