//! `locmend repair`

use super::heal::{Ending, heal_one};
use super::{CouldNot, Place};
use crate::adapters::checkout::{Branches, Checkout};
use crate::adapters::model::Model;
use crate::adapters::queue::{Evidence, Handoff, Issue, Queue};
use crate::adapters::store::Store;
use crate::flows::history::analysis::RunAnalysis;
use crate::flows::worker::Worker;
use crate::rules::diagnosis::FailureKind;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use tracing::info;

const MAX_TRIES: u8 = 3;

/// Repair a build's failures of the given kinds, verify that, and open a draft pull request. Never run by default
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend repair --kind mock --dry-run\n  locmend repair --kind contract,timing --build 88"
)]
pub struct Args {
    /// One kind, or several. A stale locator in a test's way is healed too
    #[arg(long, required = true, value_enum, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Repairable>,
    /// The triaged build [default: this branch's latest]
    #[arg(long, value_name = "TAG")]
    build: Option<String>,
    /// Only the tests whose names hold this
    #[arg(long, value_name = "TEXT")]
    test: Option<String>,
    #[command(flatten)]
    ending: Ending,
    /// The most tries for one repair
    #[arg(long, value_name = "N", default_value_t = MAX_TRIES, value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_TRIES)))]
    max_attempts: u8,
    /// anthropic, openai, ollama, claude, none, or auto to use Anthropic when its key is set [default: auto]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    repository: super::Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Repairable {
    /// Add a wait on a condition
    Timing,
    /// Follow a changed field of a real answer
    Contract,
    /// Give a mock the real answer's shape
    Mock,
}

pub fn run(args: &Args) -> Result<()> {
    let (root, mut settings, _) = Place { repository: args.repository.clone(), queue: None }.open()?;
    let kind =
        |it: &Repairable| [FailureKind::Timing, FailureKind::ContractDrift, FailureKind::StaleMock][*it as usize];
    let repairs: Vec<FailureKind> = args.kind.iter().map(kind).collect();
    (settings.max_attempts, settings.draft) = (args.max_attempts.into(), true);
    settings.provider = args.provider.clone().unwrap_or(settings.provider);
    Model::connect(&root, &settings, &settings.model)?;
    crate::base::process::catch_interrupts()?;
    let checkout = Checkout::open(&root).map_err(CouldNot)?;

    let (store, branches) = (Store::open_or_empty(&root)?, Branches::of(checkout.git.as_ref(), &settings, None));
    let runs = args.build.as_ref().map_or_else(|| store.last_runs_on(branches.base()), |tag| store.runs_tagged(tag))?;
    let run = runs.into_iter().min_by_key(|run| run.build.branch != branches.base());
    let run = run
        .context("no such build is recorded here; run the tests under `locmend run`, or triage their report, first")?;
    let RunAnalysis { run, clusters, .. } = RunAnalysis::of(&store, run, &branches.default)?;
    let mut handoff = Handoff::of_build(&run.build);
    for cluster in clusters.iter().filter(|cluster| repairs.contains(&cluster.cause.diagnosis)) {
        let tests = cluster.tests.iter().filter(|it| args.test.as_ref().is_none_or(|part| it.test.contains(part)));
        handoff.automation_issues.extend(tests.map(|it| Issue::of_cause(&it.test, &cluster.cause)));
    }
    if handoff.automation_issues.is_empty() {
        let others: BTreeSet<String> = clusters.iter().map(|cluster| cluster.cause.diagnosis.to_string()).collect();
        let others = if others.is_empty() { "no failure".to_owned() } else { Vec::from_iter(others).join(", ") };
        info!("Nothing to repair: build {} has {others}. See `locmend analyze`.", run.build.tag);
        return if args.json { super::report(true, &super::heal::nothing(), String::new) } else { Ok(()) };
    }

    // A queue of its own, so that no `heal` ever comes across it.
    let queue = Queue { folder: crate::base::files::state_folder(&root)?.join("repairs") };
    let path = queue.write(&handoff, &Evidence::new(BTreeMap::new()))?;
    let worker = Worker::new(&checkout, &settings, &queue, args.ending.finish(&settings)).repairing(repairs);
    let claim = queue.claim(&path, false, &settings)?.context("the list of tests to repair has vanished")?;
    let mut summaries = Vec::new();
    let repaired = heal_one(&worker, &claim, args.json, &mut summaries);
    _ = std::fs::remove_file(&path);
    if args.json
        && let Some(json) = summaries.pop()
    {
        super::print(format!("{json:#}"));
    }
    repaired
}
