//! What follows from a run: actions are planned into the store's outbox, and delivered from there within the limits.

mod courier;
mod issue_text;
mod retry;

pub use courier::Courier;

use crate::flows::history::analysis::{Cluster, RunAnalysis};
use crate::rules::policy::actions::ActionKind;
use tracing::warn;

use crate::adapters::quarantine_file::File;
use crate::adapters::store::{Attempt, PlannedAction, Run, Timeline};
use crate::base::settings::Settings;
use crate::base::test_id::TestId;
use crate::base::text::{count, percent};
use crate::flows::quarantine::Quarantine;
use crate::rules::policy::actions::{Action, Response, response};
use crate::rules::policy::limits::{ActionLog, Counted, DAY};
use crate::rules::policy::quarantine::deserves_proposal;
use crate::rules::policy::quarantine_entry::Change;
use crate::rules::policy::standing::Class;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use std::collections::HashSet;

/// A score from fewer runs says little. One break and its mending can make it high for twice as long.
const RUNS_BEFORE_ALERT: u32 = 5;
/// More than a day's issues, and few enough that a build with thousands of causes is not slowed.
const MAX_ISSUES_A_BUILD: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Done,
    /// In a dry run.
    Would,
    Waits,
    Dropped,
}

/// What became of one action.
#[derive(Debug, Serialize)]
pub struct Report {
    pub kind: ActionKind,
    pub what: String,
    pub state: State,
    pub note: String,
}

impl std::fmt::Display for State {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

impl From<PlannedAction> for Report {
    fn from(planned: PlannedAction) -> Self {
        let state = match planned.ended_at {
            None => State::Waits,
            Some(_) if planned.is_dropped => State::Dropped,
            Some(_) => State::Done,
        };
        Self { kind: planned.action.kind(), what: planned.action.to_string(), state, note: planned.note }
    }
}

/// Issues, alerts and quarantine are about the branches that everyone shares.
pub fn is_watched(branch: &str, settings: &Settings, default_branch: &str) -> bool {
    let patterns = &settings.actions.branches;
    let fits = |pattern: &String| glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(branch));
    if patterns.is_empty() { branch == default_branch } else { patterns.iter().any(fits) }
}

/// Posts what the run calls for. Gives what is only logged.
pub fn plan(courier: &Courier, analysis: &RunAnalysis, is_queued: bool, now: Timestamp) -> Result<Vec<Report>> {
    let (Courier { settings, store, .. }, run) = (courier, &analysis.run);
    store.atomically(|| {
        let batch = Counted::BatchOf(&run.build.workflow);
        if is_queued && !store.since(batch, run.at - SignedDuration::from_micros(1))?.contains(&run.at) {
            store.count_action(batch, run.at)?;
        }
        // What an old build shows may long be mended.
        let is_latest = store.last_runs_on(&run.build.branch)?.iter().any(|last| last.key == run.key);
        if !settings.actions.enabled {
            return Ok(Vec::new());
        } else if !is_latest {
            let what = format!("A later build than {} is recorded, so this one raises nothing", run.build.tag);
            return Ok(vec![Report { kind: ActionKind::Log, what, state: State::Done, note: String::new() }]);
        }
        let is_watched = is_watched(&run.build.branch, settings, courier.default_branch);
        let logged = plan_for_failures(courier, analysis, is_watched, now)?;
        if is_watched {
            let subject = format!("pass rate of {}", run.build.workflow);
            store.withdraw(&subject)?;
            if run.tests() > 0 && run.pass_rate() < settings.actions.alert_pass_rate {
                store.post(&subject, &Action::message(pass_rate_alert(run)), Some(run.key), now)?;
            }
            plan_for_flaky_tests(courier, &analysis.timeline, now)?;
            plan_upkeep(courier, now)?;
        }
        Ok(logged)
    })
}

fn pass_rate_alert(run: &Run) -> String {
    let Run { build, failed, .. } = run;
    let (rate, tests) = (percent(run.pass_rate()), count(run.tests() as usize, "test"));
    format!(
        "The pass rate of build {} ({}, {}) is {rate}: {failed} of {tests} failed.",
        build.tag, build.workflow, build.branch
    )
}

fn plan_for_failures(
    courier: &Courier,
    analysis: &RunAnalysis,
    is_watched: bool,
    now: Timestamp,
) -> Result<Vec<Report>> {
    let (Courier { settings, store, .. }, run) = (courier, &analysis.run);
    withdraw_outdated(courier, analysis)?;
    // The forge is not asked here, so an old attempt may have been merged or closed since.
    let is_in_review = |attempt: &Attempt| attempt.awaits_merge() && attempt.at + DAY * 7 > now;
    let retried_before = store.ended_retries(run.key)?;
    // Updates and new issues are counted apart, so that many of the one never keep out the other.
    let (mut logged, mut issues, mut retries) = (Vec::new(), [0, 0], retried_before.len());
    for cluster @ Cluster { cause, tests } in &analysis.clusters {
        let responses = || tests.iter().map(|failed| (response(cause, failed.status, &failed.standing), &failed.test));
        // One test stands for its cause.
        let retried = responses().find(|(response, test)| {
            matches!(response, Response::Retry | Response::RetryWithLongerLimit) && settings.may_rerun(test)
        });
        let wants_issue = responses().any(|(response, _)| response == Response::Issue);
        let subject = format!("issue {}", cause.id);
        let issues = &mut issues[usize::from(wants_issue && store.last_result(&subject)?.is_some())];
        let mut log = |note: &str| {
            logged.push(Report {
                kind: ActionKind::Log,
                what: cause.summary.clone(),
                state: State::Done,
                note: note.to_owned(),
            });
        };
        match retried {
            _ if wants_issue && !is_watched => log("issues are only for `actions.branches`"),
            _ if wants_issue
                && cause.is_healable
                && !cause.is_proven
                && store.attempts_on(&tests[0].test)?.first().is_some_and(is_in_review) =>
            {
                log("its fix is in review");
            }
            _ if wants_issue && *issues < MAX_ISSUES_A_BUILD => {
                *issues += 1;
                let issue = issue_text::issue(courier, analysis, cluster)?;
                store.post(&subject, &Action::Issue(issue), Some(run.key), now)?;
            }
            Some((_, test)) if retried_before.contains(&format!("retry {test}")) => {}
            Some((response, test)) if retries < settings.actions.retries_at_a_time as usize => {
                retries += 1;
                let has_longer_limit = response == Response::RetryWithLongerLimit;
                let retry = Action::Retry { run: run.key, test: test.clone(), has_longer_limit };
                store.post(&format!("retry {test}"), &retry, Some(run.key), now)?;
            }
            _ => log(""),
        }
    }
    let quarantine = Quarantine { root: courier.root, settings, store, now };
    let mut broken =
        analysis.failures().filter(|failed| is_watched && failed.standing.class == Some(Class::Persistent));
    broken.try_for_each(|failed| quarantine.withdraw(&failed.test))?;
    Ok(logged)
}

/// Retries and issues that an earlier run of this workflow and branch left waiting give way to what this one shows.
fn withdraw_outdated(courier: &Courier, analysis: &RunAnalysis) -> Result<()> {
    let earlier = || analysis.timeline.runs().skip(1).filter(|run| run.build.branch == analysis.run.build.branch);
    let mut pending = courier.store.waiting_actions()?;
    pending.retain(|it| {
        matches!(it.action, Action::Retry { .. } | Action::Issue(_)) && earlier().any(|run| Some(run.key) == it.run)
    });
    if pending.is_empty() {
        return Ok(());
    }
    // A run of other tests shows nothing about these.
    let names = courier.store.test_names()?.into_iter();
    let absent: HashSet<String> =
        names.filter(|(key, _)| !analysis.timeline.last_run_held(*key)).map(|(_, name)| name).collect();
    pending.retain(|planned| !planned.action.tests().iter().all(|test| absent.contains(test)));
    pending.iter().try_for_each(|planned| courier.store.withdraw(&planned.subject))
}

/// Posts the alerts on flakiness and the proposals for quarantine.
pub fn plan_for_flaky_tests(courier: &Courier, timeline: &Timeline, now: Timestamp) -> Result<()> {
    let Courier { root, settings, store, .. } = courier;
    let file = File::read(root, settings).unwrap_or_default();
    for key in timeline.tests_with_failures().into_iter().filter(|key| timeline.still_runs(*key)) {
        let standing = timeline.standing(key);
        let is_alarming = standing.flakiness_score > settings.actions.alert_flakiness
            && standing.runs >= if standing.is_flaky { RUNS_BEFORE_ALERT } else { 2 * RUNS_BEFORE_ALERT };
        if !standing.is_flaky && !is_alarming {
            continue;
        }
        let test = store.test_name(key)?;
        if file.entry_for(&TestId::parse(&test), now).is_some() {
            continue;
        }
        let flakiness_score = standing.flakiness_score;
        let reason = format!(
            "It failed {} of its last {} runs, with a flakiness of {flakiness_score:.2}.",
            standing.failures, standing.runs
        );
        let (alert, proposal) = (format!("flakiness of {test}"), format!("proposal {test}"));
        if is_alarming && store.last_posted(&alert)?.is_none_or(|planned| planned.planned_at + DAY * 7 <= now) {
            store.post(&alert, &Action::message(format!("Flaky: {test}. {reason}")), None, now)?;
        }
        if deserves_proposal(&standing) && store.proposal(&test)?.is_none() {
            store.post(&proposal, &Action::Proposal { test, reason, flakiness_score }, None, now)?;
        } else {
            store.withdraw(&proposal)?;
        }
    }
    Ok(())
}

/// Lets proposals lapse, reminds of quarantines that end soon, and proposes once a day to drop those that have.
pub fn plan_upkeep(courier: &Courier, now: Timestamp) -> Result<()> {
    let Courier { root, settings, store, .. } = courier;
    store.forget_old_actions(now)?;
    let quarantine = Quarantine { root, settings, store, now };
    let expired = quarantine.keep_up().inspect_err(|error| warn!("{error:#}"));
    let is_due = store.last_posted(&Change::Expire.subject())?.is_none_or(|planned| planned.planned_at + DAY <= now);
    if is_due && expired.is_ok_and(|expired| !expired.is_empty()) { quarantine.post(&Change::Expire) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adapters::store::Store;
    use crate::adapters::store::samples::feed;

    /// Plans the last of these builds, in each of which one test fails. Gives the notes logged, and what waits.
    fn planned(tags: &[&str], branch: &str) -> (Vec<String>, Vec<ActionKind>) {
        let (folder, store) = (tempfile::tempdir().unwrap(), Store::empty().unwrap());
        let settings = Settings::of_text("actions.alert_pass_rate = 0.0");
        let mut runs: Vec<Run> = tags.iter().map(|tag| feed(&store, tag, branch, &["!A.pays", "A.opens"])).collect();
        let analysis = RunAnalysis::of(&store, runs.pop().unwrap(), "main").unwrap();
        let courier =
            Courier { root: folder.path(), settings: &settings, store: &store, default_branch: "main", is_dry: true };
        let logged = plan(&courier, &analysis, false, Timestamp::now()).unwrap();
        let waiting = store.waiting_actions().unwrap();
        (logged.into_iter().map(|it| it.note).collect(), waiting.iter().map(|it| it.action.kind()).collect())
    }

    #[test]
    fn a_failure_gets_an_issue_once_it_persists_on_a_watched_branch() {
        assert_eq!(planned(&["1", "2"], "main").1, []);
        assert_eq!(planned(&["1", "2", "3"], "main").1, [ActionKind::Issue]);
        assert_eq!(planned(&["1", "2", "3"], "topic"), (vec!["issues are only for `actions.branches`".into()], vec![]));
    }

    #[test]
    fn a_build_that_ends_after_a_later_one_raises_nothing() {
        assert_eq!(planned(&["7", "8", "9", "11", "10"], "main").1, []);
    }
}
