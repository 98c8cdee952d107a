//! `locmend triage`

use super::Place;
use crate::checkout::git::Git;
use crate::checkout::{Branches, Checkout};
use crate::progress::warn;
use crate::queue::{Handoff, Queue};
use crate::report::{TestRun, artifacts};
use crate::secrets::Redactor;
use crate::settings::Settings;
use crate::text::{bare_error, clip, count};
use crate::triage::{self, Verdict, evidence};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A trace that is named after a test belongs to this build if it is no older than the report by more than this.
const LONGEST_RUN: Duration = Duration::from_hours(6);

/// Classify a build's failures, queue the stale locators, and keep baselines from passing tests
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend triage test-results/report.json --build 88")]
pub struct Args {
    /// Files, folders or globs: Playwright's JSON, HTML or blob report, JUnit XML, testng-results.xml, Allure results,
    /// or the JSON of Cucumber, CTRF, Mocha, mochawesome, WebdriverIO or Jarvis
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// The build's name or number, which names the queue file
    #[arg(long, value_name = "TAG", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: String,
    #[command(flatten)]
    options: Options,
}

#[derive(Default, clap::Args)]
pub struct Options {
    /// Run again, with capture, the failures that their text cannot settle
    #[arg(long)]
    reproduce: bool,
    /// For one shard of a build: write its baselines and failures into this folder, for `locmend merge`
    #[arg(long, value_name = "DIR", conflicts_with = "queue")]
    shard: Option<PathBuf>,
    #[command(flatten)]
    pub(super) place: Place,
    /// Print JSON alone on standard output
    #[arg(long)]
    pub json: bool,
}

#[derive(Serialize)]
pub struct Summary {
    build_tag: String,
    pub handoff: Option<String>,
    #[serde(skip)]
    is_shard: bool,
    tests: usize,
    pub baselines_kept: usize,
    failures: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    test_name: String,
    #[serde(flatten)]
    verdict: Verdict,
    failed_selector: Option<String>,
    queued: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let opened @ (root, ..) = &args.options.place.open()?;
    let mut run = TestRun::read_all(&args.reports, root)?;
    let written =
        args.reports.iter().filter_map(|report| artifacts::modified(report)).min().unwrap_or_else(SystemTime::now);
    artifacts::attach(&mut run, root, written.checked_sub(LONGEST_RUN).unwrap_or(written));
    triage(run, &args.build, &args.options, opened)?.print(&args.options)
}

pub fn triage(
    mut run: TestRun,
    build: &str,
    options: &Options,
    opened: &(PathBuf, Settings, Queue),
) -> Result<Summary> {
    let (root, settings, queue) = opened;
    let shards_queue = options.shard.as_deref().map(crate::shards::queue_in);
    let (queue, state) = (shards_queue.as_ref().unwrap_or(queue), options.shard.as_ref().unwrap_or(root));
    let mut redactor = Redactor::from_environment();
    evidence::learn_secrets(&run, &mut redactor)?;
    let errors = if run.errors.is_empty() {
        String::new()
    } else {
        clip(&redactor.redact_log(&bare_error(&run.errors.join("\n"))), 1500)
    };
    ensure!(
        !run.results.is_empty(),
        "the report holds no test, so the run did not start or selected nothing. {errors}"
    );
    if !errors.is_empty() {
        warn(&format!("the run also failed outside any test: {errors}"));
    }
    let mut reproduce = || {
        crate::process::catch_interrupts()?;
        // Under the lock, since a healer may have edits in the checkout.
        let _checkout = Checkout::open(root)?;
        triage::reproduce::reproduce(&mut run, root, settings)
    };
    let recordings = options.reproduce.then(|| {
        reproduce().inspect_err(|error| {
            warn(&format!(
                "nothing was reproduced, so the report alone is judged: {}",
                redactor.redact_log(&format!("{error:#}"))
            ));
        })
    });

    if let Some(Ok(Some(rerun))) = &recordings {
        evidence::learn_secrets(&rerun.run, &mut redactor)?;
    }

    let git = Git::discover(root);
    let branches = Branches::of(git.as_ref(), settings, None);
    let failures = triage::classify(&run.results, settings.heal_ambiguous);
    let mut handoff_path = None;
    // A shard's other failures belong in the pull request that another shard's may lead to.
    if failures.iter().any(|failure| failure.queued || options.shard.is_some()) {
        let extracts = evidence::extracts(&failures, root, &branches, &redactor);
        let mut handoff = Handoff::new(build, &failures, &redactor);
        (handoff.commit, handoff.branch) = (git.as_ref().and_then(Git::head), branches.built.clone());
        let path = queue.write(&handoff, &extracts)?;
        handoff_path = Some(crate::files::shown_from(root, &path));
    }
    let baselines_kept = evidence::keep_baselines(&run, state, &branches, settings.baseline_limit_mb, &mut redactor)
        .unwrap_or_else(|error| {
            warn(&format!("no baseline was kept: {error:#}"));
            0
        });
    let rows = failures.iter().map(|failure| Row {
        test_name: redactor.redact(&failure.result.id.to_string()),
        verdict: failure.verdict,
        failed_selector: failure.locator.as_ref().map(|locator| redactor.redact(&locator.to_string())),
        queued: failure.queued,
    });
    Ok(Summary {
        build_tag: build.to_owned(),
        handoff: handoff_path,
        is_shard: options.shard.is_some(),
        tests: run.results.len(),
        baselines_kept,
        failures: rows.collect(),
    })
}

impl Summary {
    pub fn print(&self, options: &Options) -> Result<()> {
        super::print(&if options.json { serde_json::to_string_pretty(self)? } else { self.in_words() });
        Ok(())
    }

    pub fn in_words(&self) -> String {
        let mut lines = Vec::new();
        for Row { test_name, verdict, failed_selector, queued } in &self.failures {
            lines.push(format!("{} {test_name}", if *queued { "queued " } else { "left   " }));
            let locator = failed_selector.as_ref().map(|selector| format!(" {selector}")).unwrap_or_default();
            lines.push(format!(
                "        {}, {}, {}. {}{locator}",
                verdict.classification, verdict.confidence, verdict.root_cause_category, verdict.reason
            ));
        }
        let queued = self.failures.iter().filter(|row| row.queued).count();
        let totals = [
            count(self.tests, "test"),
            count(self.failures.len(), "failure"),
            format!("{queued} queued"),
            count(self.baselines_kept, "baseline") + " kept",
        ];
        lines.push(format!("Build {}: {}.", self.build_tag, totals.join(", ")));
        let next = if self.is_shard { "merge" } else { "heal --dry-run" };
        lines.extend(self.handoff.iter().map(|path| format!("Wrote {path}. Next: locmend {next}")));
        lines.join("\n")
    }
}
