//! What came of each attempt to heal, and what that says of locmend.

use crate::adapters::checkout::git::Git;
use crate::adapters::forge::{Forge, State};
use crate::adapters::queue::Taken;
use crate::adapters::store::{Attempt, Change, Store};
use crate::base::settings::Settings;
use crate::flows::heal::outcome::{Outcome, Review, VerifiedFix};
use crate::rules::policy::standing::Mark;
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use tracing::warn;

pub const FIXED: &str = "fixed";
/// A fix stayed green if its test passed this many runs that started after the merge.
const GREEN_RUNS: usize = 3;
const DEFEATS: usize = 2;
/// With these nothing was tried, so they say nothing of how well locmend heals.
const NOT_TRIED: [&str; 6] = ["not-reproduced", "own-branch", "over-cap", "out-of-time", "never-rerun", "branch-moved"];

#[derive(Default, Serialize)]
pub struct Figures {
    pub attempts: usize,
    pub fixed: usize,
    pub success_rate: Option<f64>,
    /// Of the fixed.
    pub first_try_rate: Option<f64>,
    pub merged: usize,
    pub declined: usize,
    pub stayed_green: usize,
    pub failed_again: usize,
    /// Medians, from when the failure was queued.
    pub seconds_to_fix: Option<i64>,
    pub seconds_to_merge: Option<i64>,
    pub refusals: BTreeMap<String, usize>,
    /// The tests that keep defeating it, worst first.
    pub stubborn: Vec<Stubborn>,
}

#[derive(Serialize)]
pub struct Stubborn {
    pub test_id: String,
    /// Since its last fix that held.
    pub defeats: usize,
    pub last_status: String,
}

/// One attempt for each test that the handoff queued.
pub fn attempts_of(taken: &Taken, base: &str, outcome: &Outcome, pull_request: Option<&str>) -> Vec<Attempt> {
    let blank = |test: &str| Attempt {
        handoff: taken.digest.clone(),
        test: test.to_owned(),
        build_tag: taken.handoff.build_tag.clone(),
        base: base.to_owned(),
        queued_at: taken.written,
        at: Timestamp::now(),
        ..Attempt::default()
    };
    let refused = |Review { test_name, refusal, tries, .. }: &Review| Attempt {
        status: refusal.reason.to_string(),
        detail: refusal.detail.clone(),
        tries: tries.len().try_into().unwrap_or(u32::MAX),
        ..blank(test_name)
    };
    let fixed = |test: &String| {
        let fixes = || outcome.fixes.iter().filter(|fix| fix.tests.contains(test) || fix.not_rerun.contains(test));
        // A repeated build finds the same fix again, which is no second success.
        fixes().any(VerifiedFix::is_new).then(|| Attempt {
            status: FIXED.to_owned(),
            tries: fixes().map(|fix| fix.tries.max(1)).max().unwrap_or(1),
            changes: fixes().map(change).collect(),
            pull_request: pull_request.map(str::to_owned),
            ..blank(test)
        })
    };
    let reviews: HashMap<&String, &Review> = outcome.needs_review.iter().map(|it| (&it.test_name, it)).collect();
    let tests: BTreeSet<String> =
        taken.handoff.automation_issues.iter().map(|it| outcome.redactor.redact(&it.test_name)).collect();
    tests.iter().filter_map(|test| reviews.get(test).map(|review| refused(review)).or_else(|| fixed(test))).collect()
}

pub fn change(fix: &VerifiedFix) -> Change {
    let VerifiedFix { file, line, old, new, grade, evidence, .. } = fix;
    Change {
        file: file.clone(),
        line: *line,
        old: old.clone(),
        new: new.clone(),
        grade: grade.to_string(),
        evidence: evidence.clone(),
    }
}

impl Attempt {
    pub fn awaits_merge(&self) -> bool {
        self.pull_request.is_some() && self.merged_at.is_none() && !self.is_declined
    }

    fn is_defeat(&self) -> bool {
        self.status != FIXED || self.is_declined || self.stayed_green == Some(false)
    }
}

/// Brings the attempts up to date with the forge, if it can be reached, and with history.
pub fn follow(store: &Store, root: &Path, settings: &Settings) -> Result<()> {
    let open = store.unsettled_attempts()?.into_iter().filter(Attempt::awaits_merge).collect::<Vec<_>>();
    if let Some(git) = Some(root).filter(|_| !open.is_empty()).and_then(Git::discover)
        && let Err(error) = Forge::of(&git, settings).and_then(|forge| follow_pulls(store, &forge, open))
    {
        warn!("what became of the open pull requests is not known: {error:#}");
    }
    follow_merges(store)
}

fn follow_pulls(store: &Store, forge: &Forge, mut open: Vec<Attempt>) -> Result<()> {
    for base in open.iter().map(|attempt| attempt.base.clone()).collect::<BTreeSet<_>>() {
        for pull in forge.pulls(&base)?.into_iter().filter(|pull| pull.state != State::Open) {
            for attempt in open.iter_mut().filter(|attempt| attempt.pull_request.as_ref() == Some(&pull.url)) {
                attempt.is_declined = pull.state == State::Closed;
                attempt.merged_at =
                    (pull.state == State::Merged).then(|| pull.closed_at.unwrap_or_else(Timestamp::now));
                store.keep_fate(attempt)?;
            }
        }
    }
    Ok(())
}

/// Settles from history whether merged fixes stayed green.
pub fn follow_merges(store: &Store) -> Result<()> {
    let mut merged = store.unsettled_attempts()?;
    merged.retain(|attempt| attempt.merged_at.is_some());
    let names = if merged.is_empty() { Vec::new() } else { store.test_names()? };
    for base in merged.iter().map(|attempt| attempt.base.clone()).collect::<BTreeSet<_>>() {
        let timelines = store.last_runs_on(&base)?.into_iter().map(|last| store.timeline(&last, &base));
        let timelines: Vec<_> = timelines.collect::<Result<_>>()?;
        for attempt in merged.iter_mut().filter(|attempt| attempt.base == base) {
            let Ok(Some((test, _))) = super::find_test(&attempt.test, &names, |(_, name)| name) else { continue };
            let results = timelines.iter().flat_map(|timeline| timeline.results(*test));
            let mut since: Vec<_> =
                results.filter(|(run, _)| !run.is_outage && Some(run.build.started_at) > attempt.merged_at).collect();
            since.sort_by_key(|(run, _)| run.at);
            let has_failed = since.iter().take(GREEN_RUNS).any(|(_, mark)| *mark == Mark::Failed);
            if has_failed || since.len() >= GREEN_RUNS {
                attempt.stayed_green = Some(!has_failed);
                store.keep_fate(attempt)?;
            }
        }
    }
    Ok(())
}

fn share(part: usize, whole: usize) -> Option<f64> {
    let number = |count: usize| f64::from(u32::try_from(count).unwrap_or(u32::MAX));
    (whole > 0).then(|| (number(part) / number(whole) * 1000.0).round() / 1000.0)
}

impl Figures {
    /// `attempts` are newest first.
    pub fn of(attempts: &[Attempt]) -> Self {
        let tried = || attempts.iter().filter(|it| !NOT_TRIED.contains(&it.status.as_str()));
        let fixed = || tried().filter(|it| it.status == FIXED);
        let median = |end: fn(&Attempt) -> Option<Timestamp>| {
            let mut seconds: Vec<i64> =
                fixed().filter_map(|it| Some(end(it)?.duration_since(it.queued_at).as_secs().max(0))).collect();
            seconds.sort_unstable();
            seconds.get(seconds.len() / 2).copied()
        };
        let (mut refusals, mut settled) = (BTreeMap::new(), HashSet::new());
        let mut defeats: BTreeMap<&String, (usize, &Attempt)> = BTreeMap::new();
        for attempt in tried() {
            if attempt.status != FIXED {
                *refusals.entry(attempt.status.clone()).or_default() += 1;
            }
            if !attempt.is_defeat() {
                settled.insert(&attempt.test);
            } else if !settled.contains(&attempt.test) {
                defeats.entry(&attempt.test).or_insert((0, attempt)).0 += 1;
            }
        }
        let stubborn = defeats.into_values().filter(|(defeats, _)| *defeats >= DEFEATS);
        let mut stubborn: Vec<Stubborn> = stubborn
            .map(|(defeats, last)| Stubborn {
                test_id: last.test.clone(),
                defeats,
                last_status: last.fate().to_owned(),
            })
            .collect();
        stubborn.sort_by_key(|it| std::cmp::Reverse(it.defeats));
        Self {
            attempts: tried().count(),
            fixed: fixed().count(),
            success_rate: share(fixed().count(), tried().count()),
            first_try_rate: share(fixed().filter(|it| it.tries == 1).count(), fixed().count()),
            merged: fixed().filter(|it| it.merged_at.is_some()).count(),
            declined: fixed().filter(|it| it.is_declined).count(),
            stayed_green: fixed().filter(|it| it.stayed_green == Some(true)).count(),
            failed_again: fixed().filter(|it| it.stayed_green == Some(false)).count(),
            seconds_to_fix: median(|it| Some(it.at)),
            seconds_to_merge: median(|it| it.merged_at),
            refusals,
            stubborn,
        }
    }
}

impl Attempt {
    /// The furthest that it got, in a word or two.
    pub fn fate(&self) -> &str {
        match self {
            Self { stayed_green: Some(true), .. } => "stayed green",
            Self { stayed_green: Some(false), .. } => "failed again",
            Self { merged_at: Some(_), .. } => "merged",
            Self { is_declined: true, .. } => "declined",
            Self { pull_request: Some(_), .. } => "in review",
            Self { status, .. } => status,
        }
    }
}
