//! `locmend triage`

use super::{Opened, Place};
use crate::base::terminal::{Lines, Tone};
use crate::base::text::count;
use crate::flows::history::build_here;
use crate::flows::triage::pipeline::{Mode, Row, Summary, Triage};
use crate::suite::report::{TestRun, origin};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::HashMap;
use std::path::PathBuf;

/// Classify a build's failures, queue the stale locators, record the run, and act on the rest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend triage test-results/report.json --build 88")]
pub struct Args {
    /// Files, folders or globs: Playwright's JSON, HTML or blob report, JUnit XML, testng-results.xml, Allure results,
    /// or the JSON of Cucumber, CTRF, Mocha, mochawesome, WebdriverIO or Jarvis
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// The build's name or number, which names the queue file and the run
    #[arg(long, value_name = "TAG", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: String,
    /// When the build started, such as 2026-04-02T03:15:00Z [default: what the report tells]
    #[arg(long, value_name = "TIME")]
    started_at: Option<Timestamp>,
    /// Run suspected flakes and environment faults again now
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Default, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag of its own")]
pub struct Options {
    /// Run again, with capture, the failures that their text cannot settle
    #[arg(long)]
    reproduce: bool,
    /// For one shard of a build: write its baselines and failures into this folder, for `locmend merge`
    #[arg(long, value_name = "DIR", conflicts_with_all = ["queue", "dry_run"])]
    shard: Option<PathBuf>,
    /// The job that this run belongs to. Each has a history of its own [default: the CI workflow's name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    workflow: Option<String>,
    /// Show what would be queued and every action that would be taken, and record nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave the actions waiting in the store, for `locmend actions deliver`
    #[arg(long, conflicts_with = "dry_run")]
    no_deliver: bool,
    #[command(flatten)]
    pub(super) place: Place,
    /// Print JSON alone on standard output
    #[arg(long)]
    pub json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let opened @ (root, ..) = &args.options.place.open()?;
    let mut run = TestRun::read_with_artifacts(&args.reports, root)?;
    let started_at = args.started_at.or_else(|| origin::started(&args.reports)).unwrap_or_else(Timestamp::now);
    let triage =
        Triage { delivers: args.options.delivers(args.retry), ..args.options.triage(&args.build, started_at, opened) };
    args.options.print(&triage.run(&mut run)?)
}

impl Options {
    fn delivers(&self, may_retry: bool) -> Option<bool> {
        (!self.no_deliver).then_some(may_retry || self.dry_run)
    }

    pub fn triage<'a>(&'a self, tag: &str, started_at: Timestamp, opened: &'a Opened) -> Triage<'a> {
        let (root, settings, queue) = opened;
        let mut build = build_here(tag, root, settings, started_at);
        build.workflow = self.workflow.clone().unwrap_or(build.workflow);
        let mode = self.shard.as_deref().map_or(if self.dry_run { Mode::DryRun } else { Mode::Whole }, Mode::Shard);
        Triage { root, settings, queue, build, mode, reproduces: self.reproduce, delivers: self.delivers(true) }
    }

    pub fn print(&self, summary: &Summary) -> Result<()> {
        super::report(self.json, summary, || self.in_words(summary))
    }

    pub fn in_words(&self, summary: &Summary) -> Lines {
        let mut lines = Lines::default();
        let mut by_cause: HashMap<&str, Vec<&Row>> = HashMap::new();
        for row in &summary.failures {
            by_cause.entry(&row.cause).or_default().push(row);
        }
        for cause in &summary.causes {
            let rows = by_cause.remove(cause.id.as_str()).unwrap_or_default();
            lines.extend(rows.iter().map(|row| {
                let class = row.class.map(|class| format!(" ({class})")).unwrap_or_default();
                let held = row.held.map(|objection| format!(" {objection}")).unwrap_or_default();
                let (tone, label) = if row.queued { (Tone::Good, "queued  ") } else { (Tone::Doubtful, "left    ") };
                Lines::labelled(tone, label, &format!("{}{class}{held}", row.test_name))
            }));
            let locator = rows.first().and_then(|row| row.failed_selector.as_ref()).map(|it| format!(" {it}"));
            lines.extend(super::analyze::cause_lines(cause, &locator.unwrap_or_default()));
        }
        lines.extend(super::actions::lines(&summary.actions));
        let totals = [
            count(summary.tests, "test"),
            count(summary.failures.len(), "failure"),
            format!("{} queued", summary.failures.iter().filter(|row| row.queued).count()),
            count(summary.baselines_kept, "baseline") + " kept",
        ];
        lines.push(format!("Build {}: {}.", summary.build_tag, totals.join(", ")));
        let next = if self.shard.is_some() { "merge" } else { "heal --dry-run" };
        lines.extend(summary.handoff.iter().map(|path| format!("Wrote {path}. Next: locmend {next}")));
        lines.extend(
            self.dry_run.then(|| "This was a dry run, so nothing was queued, recorded or delivered.".to_owned()),
        );
        lines
    }
}
