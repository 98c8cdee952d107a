//! `locmend heal`

use super::{CouldNot, Place};
use crate::checkout::Checkout;
use crate::heal::outcome::{Outcome, Review, VerifiedFix};
use crate::heal::{Job, heal};
use crate::model::{self, Usage};
use crate::progress::{Timings, note, warn};
use crate::queue::Taken;
use crate::settings::{Settings, variable};
use crate::ship::{self, Delivery, Finish, Shipment, text};
use crate::text::count;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Heal the oldest queued build, or the named one, and open one pull request
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend heal --dry-run\n  locmend heal queue/88.json --apply")]
pub struct Args {
    /// A queue file, or a build's tag
    handoff: Option<PathBuf>,
    #[command(flatten)]
    ending: Ending,
    /// The most locator definitions to change [default: 5]
    #[arg(long, value_name = "N")]
    max_fixes: Option<NonZeroUsize>,
    /// The most tries for one locator [default: 2]
    #[arg(long, value_name = "N")]
    max_attempts: Option<NonZeroUsize>,
    /// anthropic, none, or auto to use a model when its key is set [default: auto]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    place: Place,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Ending {
    /// Do all the work, tests included, and print the diff and the pull request's text, but change nothing
    #[arg(long, conflicts_with = "apply")]
    dry_run: bool,
    /// Commit to a local branch and stop there
    #[arg(long, conflicts_with = "apply")]
    no_push: bool,
    /// Leave the verified edits in the working tree and commit nothing
    #[arg(long)]
    apply: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    build_tag: Option<&'a str>,
    #[serde(flatten)]
    delivery: &'a Delivery,
    fixes: &'a [VerifiedFix],
    needs_review: &'a [Review],
    runner_starts: usize,
    model_usage: Usage,
    seconds: BTreeMap<&'a str, f64>,
}

impl Ending {
    fn finish(&self, settings: &Settings) -> Finish {
        match self {
            Self { dry_run: true, .. } => Finish::DryRun,
            Self { apply: true, .. } => Finish::Apply,
            Self { no_push: true, .. } => Finish::LocalBranch,
            _ if !settings.auto_push => Finish::DryRun,
            _ if ship::is_fork_build() => {
                note("This is a fork's build, so locmend only reports.");
                Finish::DryRun
            }
            _ => Finish::PullRequest,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (started, timings) = (Instant::now(), Timings::default());
    let (root, mut settings, queue) = args.place.open()?;
    settings.max_fixes = args.max_fixes.map_or(settings.max_fixes, NonZeroUsize::get);
    settings.max_attempts = args.max_attempts.map_or(settings.max_attempts, NonZeroUsize::get);
    settings.provider = args.provider.clone().unwrap_or(settings.provider);
    let (model, finish) = (model::connect(&settings)?, args.ending.finish(&settings));
    crate::process::catch_interrupts()?;
    let (checkout, restored) = Checkout::open(&root).map_err(CouldNot)?;
    for file in &restored {
        warn(&format!("restored {}, which an earlier run left edited", file.display()));
    }

    let is_tracked = |path: &Path| checkout.git.as_ref().is_some_and(|git| git.is_tracked(path));
    let named = args.handoff.clone().or_else(|| variable("HANDOFF_FILE").map(PathBuf::from));
    let Some(path) = named
        .map(|name| queue.named(&name))
        .transpose()?
        .or_else(|| queue.next(variable("BUILD_TAG").as_deref(), is_tracked))
    else {
        note(&format!("Nothing to heal: {} holds no handoff.", queue.folder.display()));
        return if args.json { print_json(None, &Outcome::default(), &Delivery::default(), &timings) } else { Ok(()) };
    };
    let may_move = finish != Finish::DryRun && !is_tracked(&path);
    let taken = queue.take(&path, may_move)?;
    let head = checkout.git.as_ref().and_then(crate::checkout::git::Git::head);
    ensure!(
        head.is_some() || matches!(finish, Finish::DryRun | Finish::Apply),
        "{} has no git commit to build on; heal with --apply or --dry-run",
        root.display()
    );
    if let Some(built) = taken.handoff.commit.as_ref().filter(|built| head.as_ref().is_some_and(|head| head != *built))
    {
        warn(&format!(
            "the build was of commit {built:.10}, and this checkout is at another; the fixes go on top of this one"
        ));
    }

    let job = Job {
        taken: &taken,
        checkout: &checkout,
        settings: &settings,
        model,
        may_edit_uncommitted: finish == Finish::Apply,
        timings: &timings,
    };
    let waits = |error: anyhow::Error| {
        CouldNot(anyhow::anyhow!("{error:#}\n{} stays in place for the next run.", path.display()))
    };
    let mut outcome = heal(job).map_err(waits)?;
    let mut shipment = Shipment {
        checkout: &checkout,
        settings: &settings,
        handoff: &taken.handoff,
        outcome: &mut outcome,
        delivery: Delivery::default(),
    };
    let delivered = match finish {
        Finish::DryRun | Finish::Apply => shipment.deliver(finish),
        _ => timings.step("ship", &count(shipment.outcome.fixes.len(), "fix"), || shipment.deliver(finish)),
    };
    let delivery = shipment.delivery;
    let words = format!("{}\n{}", in_words(&taken, &outcome, &delivery, finish), costs(&outcome, &timings, started));
    if args.json {
        note(&words);
        print_json(Some(&taken), &outcome, &delivery, &timings)?;
    } else {
        super::print(&words);
    }
    delivered.map_err(waits)?;
    if may_move { Ok(queue.finish(&taken).map_err(CouldNot)?) } else { Ok(()) }
}

fn print_json(taken: Option<&Taken>, outcome: &Outcome, delivery: &Delivery, timings: &Timings) -> Result<()> {
    super::print(&serde_json::to_string_pretty(&Summary {
        build_tag: taken.map(|taken| taken.handoff.build_tag.as_str()),
        delivery,
        fixes: &outcome.fixes,
        needs_review: &outcome.needs_review,
        runner_starts: outcome.runner_starts,
        model_usage: outcome.model_usage,
        seconds: timings.seconds().into_iter().collect(),
    })?);
    Ok(())
}

fn in_words(taken: &Taken, outcome: &Outcome, delivery: &Delivery, finish: Finish) -> String {
    let tag = &taken.handoff.build_tag;
    let mut lines = vec![String::new()];
    if finish == Finish::DryRun {
        let heading = if outcome.fixes.is_empty() {
            "The standing issue would read:".to_owned()
        } else {
            format!("The pull request would read: {}", text::title(outcome, tag))
        };
        lines.extend([
            outcome.redactor.redact_source(&text::diff(outcome)),
            heading,
            String::new(),
            text::body(outcome, tag),
        ]);
    }
    lines.extend(
        outcome
            .fixes
            .iter()
            .map(|fix| format!("fixed   {}:{}  {} → {} ({})", fix.file, fix.line, fix.old, fix.new, fix.grade)),
    );
    lines.extend(outcome.needs_review.iter().map(|it| {
        format!(
            "review  {}  {}: {}",
            it.test_name,
            it.refusal.reason,
            it.refusal.detail.lines().next().unwrap_or_default()
        )
    }));
    let ending = match (delivery, finish) {
        (Delivery { pull_request: Some(url), .. }, _) => format!("Pull request: {url}"),
        (Delivery { issue: Some(url), .. }, _) => format!("Standing issue: {url}"),
        (Delivery { branch: Some(branch), .. }, _) => format!("The commits are on the local branch {branch}."),
        (_, Finish::DryRun) => "This was a dry run, so nothing was changed.".to_owned(),
        (_, Finish::Apply) if !outcome.fixes.is_empty() => "The edits are in the working tree.".to_owned(),
        _ => "Nothing was changed.".to_owned(),
    };
    lines.push(format!("{}. {ending}", text::headline(outcome, tag)));
    lines.join("\n")
}

fn costs(outcome: &Outcome, timings: &Timings, started: Instant) -> String {
    let steps: Vec<String> = timings.seconds().iter().map(|(name, seconds)| format!("{name} {seconds:.1}")).collect();
    let Usage { requests, input_tokens, output_tokens } = outcome.model_usage;
    let model =
        if requests == 0 { "no model".to_owned() } else { format!("{input_tokens} tokens in and {output_tokens} out") };
    format!(
        "Took {:.1} s ({}), {}, {model}.",
        started.elapsed().as_secs_f64(),
        steps.join(", "),
        count(outcome.runner_starts, "runner start")
    )
}
