//! Runs and their results: recording each once, and forgetting the oldest.

use super::test_set::TestSet;
use super::{Store, json, time};
use crate::base::test_id::TestId;
use crate::rules::cause::Cause;
use crate::rules::policy::standing::{Mark, is_outage};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Row, params};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

pub type TestKey = u32;

/// Builds that run side by side end out of order. Over a longer time, a lower number means that the counter was reset.
const LONGEST_OVERTAKING: SignedDuration = SignedDuration::from_hours(24);
/// A build that is further behind than this, and did not start earlier, is counted by another counter.
const MOST_OVERTAKERS: u32 = 10;
/// Of each workflow on the default branch, these many runs outlast all other runs.
const PROTECTED_RUNS: u32 = 100;

/// What names a run, and what it ran on.
#[derive(Debug, Clone, Serialize)]
pub struct Build {
    #[serde(rename = "run_id")]
    pub tag: String,
    pub workflow: String,
    pub branch: String,
    pub commit: Option<String>,
    pub app_commit: Option<String>,
    pub started_at: Timestamp,
}

#[derive(Debug, Clone, Serialize)]
pub struct Run {
    #[serde(skip)]
    pub key: i64,
    #[serde(flatten)]
    pub build: Build,
    #[serde(skip)]
    pub at: Timestamp,
    pub passed: u32,
    /// They passed on a retry.
    pub flaky: u32,
    pub failed: u32,
    pub is_outage: bool,
}

/// One test's result. A skipped test has none.
pub struct Entry {
    pub test: String,
    pub mark: Mark,
    /// Empty for a pass.
    pub cause: String,
}

impl Run {
    pub(super) fn read(row: &Row) -> Result<Self> {
        let (passed, flaky, failed): (u32, u32, u32) = (row.get("passed")?, row.get("flaky")?, row.get("failed")?);
        let build = Build {
            tag: row.get("tag")?,
            workflow: row.get("workflow")?,
            branch: row.get("branch")?,
            commit: row.get("test_commit")?,
            app_commit: row.get("app_commit")?,
            started_at: time(row, "started_at")?,
        };
        let is_outage = is_outage(flaky + failed, passed + flaky + failed);
        Ok(Self { key: row.get("id")?, build, at: time(row, "at")?, passed, flaky, failed, is_outage })
    }

    pub fn tests(&self) -> u32 {
        self.passed + self.flaky + self.failed
    }

    pub fn pass_rate(&self) -> f64 {
        f64::from(self.passed + self.flaky) / f64::from(self.tests().max(1))
    }
}

pub(super) fn mark_of(number: u8) -> Mark {
    if number == 2 { Mark::Failed } else { Mark::PassedOnRetry }
}

impl Store {
    pub fn record_with_causes(&self, build: &Build, entries: &[Entry], causes: &[Cause], at: Timestamp) -> Result<Run> {
        self.atomically(|| {
            let run = self.record(build, entries, at)?;
            self.keep_causes(&run, causes).map(|()| run)
        })
    }

    /// Adds the results to the build's run. The worse of two results stands, so feeding them again changes nothing.
    /// `at` places a run that is new.
    pub fn record(&self, build: &Build, entries: &[Entry], at: Timestamp) -> Result<Run> {
        self.atomically(|| {
            let (run, known) = self.run_of(build, at)?;
            let tests = self.keys_of(entries, &known)?;
            for (Entry { mark, cause, .. }, test) in entries.iter().zip(&tests).filter(|it| it.0.mark != Mark::Passed) {
                self.change(
                    "INSERT INTO failures VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT DO UPDATE SET mark = ?3, cause = ?4 WHERE ?3 >= mark",
                    params![run, test, if *mark == Mark::Failed { 2 } else { 1 }, cause],
                )?;
            }
            self.set_totals(run, &known.iter().chain(tests).collect())?;
            self.run(run)?.context("the run was not recorded")
        })
    }

    fn run_of(&self, build: &Build, at: Timestamp) -> Result<(i64, TestSet)> {
        let Build { tag, workflow, branch, commit, app_commit, started_at } = build;
        let query = "SELECT id, ran FROM runs WHERE tag = ? AND workflow = ? AND branch = ?";
        if let Some(known) = self.row(query, [tag, workflow, branch], |row| Ok((row.get("id")?, json(row, "ran")?)))? {
            return Ok(known);
        }
        let overtaker: Option<i64> = self.connection.query_row(
            "SELECT min(at) FROM runs WHERE branch = ?1 AND workflow = ?2 AND at > ?3 AND tag NOT GLOB '*[^0-9]*'
             AND CAST(tag AS INTEGER) > ?4 AND (CAST(tag AS INTEGER) <= ?4 + ?5 OR started_at > ?6)",
            params![
                branch,
                workflow,
                (at - LONGEST_OVERTAKING).as_microsecond(),
                tag.parse::<u32>().ok(),
                MOST_OVERTAKERS,
                started_at.as_microsecond()
            ],
            |row| row.get(0),
        )?;
        let at = overtaker.map_or(at.as_microsecond(), |later| at.as_microsecond().min(later - 1));
        self.change(
            "INSERT INTO runs (tag, workflow, branch, test_commit, app_commit, started_at, at) VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![tag, workflow, branch, commit, app_commit, started_at.as_microsecond(), at],
        )?;
        let run = self.connection.last_insert_rowid();
        self.add_to_counter("runs", "", 1.0)?;
        Ok((run, TestSet::default()))
    }

    fn set_totals(&self, run: i64, ran: &TestSet) -> Result<()> {
        let statement = "UPDATE runs SET ran = ?2, (flaky, failed, passed) =
            (SELECT total(mark != 2), total(mark = 2), ?3 - count(*) FROM failures WHERE run = ?1) WHERE id = ?1";
        self.change(statement, params![run, serde_json::to_string(ran)?, u32::try_from(ran.iter().count())?]).map(drop)
    }

    /// A new name takes over a known test if each fits the other alone, as when a runner starts to print the package.
    fn keys_of(&self, entries: &[Entry], in_this_run: &TestSet) -> Result<Vec<TestKey>> {
        let known: HashMap<String, TestKey> = self.test_names()?.into_iter().map(|(key, name)| (name, key)).collect();
        let names: HashSet<&str> = entries.iter().map(|entry| entry.test.as_str()).collect();
        let unknown = || entries.iter().map(|entry| entry.test.as_str()).filter(|name| !known.contains_key(*name));
        let mut absent: HashMap<String, Vec<(TestId, TestKey)>> = HashMap::new();
        if unknown().next().is_some() {
            for (name, key) in known.iter().filter(|(name, _)| !names.contains(name.as_str())) {
                let id = TestId::parse(name);
                absent.entry(id.short_name().to_owned()).or_default().push((id, *key));
            }
        }
        let mut heirs: HashMap<TestKey, HashSet<&str>> = HashMap::new();
        for name in unknown().take_while(|_| !absent.is_empty()) {
            let id = TestId::parse(name);
            let fitting = absent.get(id.short_name()).into_iter().flatten().filter(|(old, _)| old.may_be(&id));
            if let [(_, key)] = fitting.collect::<Vec<_>>()[..] {
                heirs.entry(*key).or_default().insert(name);
            }
        }
        let mut taken: HashMap<&str, TestKey> = HashMap::new();
        for (key, names) in heirs {
            if let [name] = Vec::from_iter(names)[..] {
                // Another shard of this run may have told the old name, and may tell it again.
                if !in_this_run.contains(key) {
                    let renaming =
                        "UPDATE OR IGNORE proposals SET test = ? WHERE test = (SELECT name FROM tests WHERE id = ?)";
                    self.change(renaming, params![name, key])?;
                    self.change("UPDATE tests SET name = ? WHERE id = ?", params![name, key])?;
                }
                taken.insert(name, key);
            }
        }
        for name in unknown() {
            if !taken.contains_key(name) {
                self.change("INSERT INTO tests (name) VALUES (?)", [name])?;
                taken.insert(name, self.connection.last_insert_rowid().try_into()?);
            }
        }
        Ok(entries.iter().filter_map(|it| known.get(&it.test).or_else(|| taken.get(&*it.test)).copied()).collect())
    }

    /// The test failed in this run, and passed when locmend ran it again.
    pub fn mark_recovered(&self, run: i64, test: &str) -> Result<()> {
        self.atomically(|| {
            let statement =
                "UPDATE failures SET mark = 3 WHERE run = ? AND (SELECT name FROM tests WHERE id = test) = ?";
            self.change(statement, params![run, test])?;
            let ran = self.row("SELECT ran FROM runs WHERE id = ?", [run], |row| json(row, "ran"))?;
            self.set_totals(run, &ran.unwrap_or_default())
        })
    }

    /// As this run saw them. Many runs see the very same, so each description is stored once.
    pub fn keep_causes(&self, run: &Run, causes: &[Cause]) -> Result<()> {
        for cause in causes {
            let description = serde_json::to_string(cause)?;
            let digest = crate::base::files::digest(&[&description]);
            self.change("INSERT OR IGNORE INTO causes VALUES (?, ?)", [&digest, &description])?;
            self.change("REPLACE INTO run_causes VALUES (?, ?, ?)", params![run.key, cause.id, digest])?;
        }
        Ok(())
    }

    pub fn cause_of(&self, run: &Run, test: TestKey) -> Result<Option<Cause>> {
        let query = "SELECT cause FROM causes WHERE id =
            (SELECT description FROM run_causes JOIN failures USING (run, cause) WHERE run = ? AND test = ?)";
        self.row(query, params![run.key, test], |row| json(row, "cause"))
    }

    pub fn causes_of(&self, run: &Run) -> Result<Vec<Cause>> {
        let query = "SELECT cause FROM causes WHERE id IN (SELECT description FROM run_causes WHERE run = ?)";
        self.rows(query, [run.key], |row| json(row, "cause"))
    }

    pub fn run(&self, key: i64) -> Result<Option<Run>> {
        self.row("SELECT * FROM runs WHERE id = ?", [key], Run::read)
    }

    /// Newest first. Workflows and branches may share a tag.
    pub fn runs_tagged(&self, tag: &str) -> Result<Vec<Run>> {
        self.rows("SELECT * FROM runs WHERE tag = ? ORDER BY at DESC", [tag], Run::read)
    }

    /// Newest first.
    pub fn latest_runs(&self, count: u32) -> Result<Vec<Run>> {
        self.rows("SELECT * FROM runs ORDER BY at DESC, id DESC LIMIT ?", [count], Run::read)
    }

    /// The last run of each workflow on this branch, newest first.
    pub fn last_runs_on(&self, branch: &str) -> Result<Vec<Run>> {
        self.rows(
            "SELECT *, max(at) FROM runs WHERE branch = ? GROUP BY workflow ORDER BY at DESC",
            [branch],
            Run::read,
        )
    }

    /// The same for every branch.
    pub fn last_runs(&self) -> Result<Vec<Run>> {
        self.rows("SELECT *, max(at) FROM runs GROUP BY branch, workflow ORDER BY at DESC", [], Run::read)
    }

    /// The tests of the workflow's last run with no failure, on the first of `branches` that has one.
    pub fn tests_of_last_green(
        &self,
        workflow: &str,
        branches: &[String],
        but_tag: &str,
    ) -> Result<Option<Vec<String>>> {
        let query = "SELECT ran FROM runs WHERE branch = ? AND workflow = ? AND tag != ? AND failed = 0 AND passed > 0
                     ORDER BY at DESC LIMIT 1";
        for branch in branches {
            if let Some(ran) = self.row(query, [branch, workflow, but_tag], |row| json::<TestSet>(row, "ran"))? {
                let names = self.test_names()?.into_iter().filter(|(key, _)| ran.contains(*key));
                return Ok(Some(names.map(|(_, name)| name).collect()));
            }
        }
        Ok(None)
    }

    pub fn test_names(&self) -> Result<Vec<(TestKey, String)>> {
        self.rows("SELECT id, name FROM tests", [], |row| Ok(row.try_into()?))
    }

    pub fn test_name(&self, test: TestKey) -> Result<String> {
        Ok(self.row("SELECT name FROM tests WHERE id = ?", [test], |row| Ok(row.get(0)?))?.unwrap_or_default())
    }

    /// The tests that did not pass at once.
    pub fn failures_of(&self, run: &Run) -> Result<Vec<(TestKey, Entry)>> {
        self.rows(
            "SELECT test, name, mark, cause FROM failures JOIN tests ON id = test WHERE run = ?",
            [run.key],
            |row| Ok((row.get(0)?, Entry { test: row.get(1)?, mark: mark_of(row.get(2)?), cause: row.get(3)? })),
        )
    }

    pub(super) fn entries_of(&self, run: &Run) -> Result<Vec<Entry>> {
        let ran: Option<TestSet> = self.row("SELECT ran FROM runs WHERE id = ?", [run.key], |row| json(row, "ran"))?;
        let mut failures: HashMap<TestKey, Entry> = self.failures_of(run)?.into_iter().collect();
        let passed = |test| Ok(Entry { test: self.test_name(test)?, mark: Mark::Passed, cause: String::new() });
        ran.unwrap_or_default().iter().map(|test| failures.remove(&test).map_or_else(|| passed(test), Ok)).collect()
    }

    /// Past `max_runs`, drops the oldest twentieth at once, so that few recordings pay for the sweep.
    pub fn forget_old_runs(&self, max_runs: u32, default_branch: &str) -> Result<()> {
        self.atomically(|| {
            let stored: u32 = self.connection.query_row("SELECT count(*) FROM runs", [], |row| row.get(0))?;
            if stored <= max_runs {
                return Ok(());
            }
            self.change(
                "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE id < (SELECT max(id) FROM runs) ORDER BY
                     branch = ? AND row_number() OVER (PARTITION BY branch, workflow ORDER BY at DESC) <= ?, at LIMIT ?)",
                params![default_branch, PROTECTED_RUNS, stored - max_runs + max_runs / 20],
            )?;
            let in_use = TestSet::union(&self.rows("SELECT ran FROM runs", [], |row| json(row, "ran"))?);
            for (test, _) in self.test_names()?.into_iter().filter(|(test, _)| !in_use.contains(*test)) {
                self.change("DELETE FROM tests WHERE id = ?", [test])?;
            }
            self.change("DELETE FROM causes WHERE id NOT IN (SELECT description FROM run_causes)", []).map(drop)
        })
    }
}
