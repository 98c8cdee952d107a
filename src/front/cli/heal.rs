//! `locmend heal`

use super::{CouldNot, Place};
use crate::adapters::checkout::Checkout;
use crate::adapters::model::Model;
use crate::adapters::queue::Claim;
use crate::base::files::shown_from;
use crate::base::settings::{Settings, variable};
use crate::base::terminal::{Lines, Tone};
use crate::base::text::{clip, count, squash, ticked};
use crate::base::timings::Timings;
use crate::flows::heal::outcome::{Offer, Outcome, Question, Review, Tally, VerifiedFix};
use crate::flows::ship::{self, Delivery, Finish, question_text, text};
use crate::flows::worker::{Worked, Worker};
use crate::front::summary::{Batch, cost};
use crate::rules::diagnosis::FailureKind;
use crate::rules::usage::Usage;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;
use tracing::{info, warn};

/// Heal the oldest queued build, or the named one, and open one pull request
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend heal --dry-run\n  locmend heal queue/88.json --apply\n  locmend heal --all --queue /shared/queue"
)]
pub struct Args {
    /// A queue file, or a build's tag
    handoff: Option<PathBuf>,
    /// Take handoffs until none is free. Other workers may share the queue
    #[arg(long, conflicts_with = "handoff")]
    all: bool,
    #[command(flatten)]
    ending: Ending,
    /// The most changes to follow, each with all its copies [default: 5, and no limit with --apply]
    #[arg(long, value_name = "N")]
    max_fixes: Option<NonZeroUsize>,
    /// The most tries for one locator [default: 2]
    #[arg(long, value_name = "N")]
    max_attempts: Option<NonZeroUsize>,
    /// anthropic, openai, ollama, claude, none, or auto to use Anthropic when its key is set [default: auto]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    #[command(flatten)]
    place: Place,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Ending {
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
    questions: Vec<Value>,
    needs_review: &'a [Review],
    tests: Tally,
    runner_starts: usize,
    runner_seconds: f64,
    model_usage: Usage,
    cost_usd: Option<f64>,
    report: Option<String>,
    seconds: BTreeMap<&'a str, f64>,
}

impl<'a> Summary<'a> {
    fn of(outcome: &'a Outcome, delivery: &'a Delivery) -> Self {
        Self {
            build_tag: None,
            delivery,
            fixes: &outcome.fixes,
            questions: outcome.questions.iter().map(with_commands).collect(),
            needs_review: &outcome.needs_review,
            tests: outcome.tally,
            runner_starts: outcome.runner_starts,
            runner_seconds: outcome.runner_time.as_secs_f64(),
            model_usage: outcome.model_usage,
            cost_usd: Some(0.0),
            report: None,
            seconds: BTreeMap::new(),
        }
    }
}

/// Each candidate with its number, and the command that accepts it.
fn with_commands(question: &Question) -> Value {
    let mut json = json!(question);
    for (offer, number) in json["candidates"].as_array_mut().into_iter().flatten().zip(1..) {
        offer["number"] = json!(number);
        offer["accept"] = json!(format!("locmend accept {} --candidate {number}", question.id));
    }
    json
}

impl Ending {
    pub fn finish(&self, settings: &Settings) -> Finish {
        match self {
            Self { dry_run: true, .. } => Finish::DryRun,
            Self { apply: true, .. } => Finish::Apply,
            Self { no_push: true, .. } => Finish::LocalBranch,
            _ if !settings.auto_push => Finish::DryRun,
            _ if ship::is_fork_build() => {
                info!("This is a fork's build, so locmend only reports.");
                Finish::DryRun
            }
            _ => Finish::PullRequest,
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (root, mut settings, queue) = args.place.open()?;
    settings.max_fixes = args.max_fixes.map_or(settings.max_fixes, NonZeroUsize::get);
    settings.max_attempts = args.max_attempts.map_or(settings.max_attempts, NonZeroUsize::get);
    settings.provider = args.provider.clone().unwrap_or(settings.provider);
    // A bad setting is told before any handoff is claimed.
    Model::connect(&root, &settings, &settings.model)?;
    let finish = args.ending.finish(&settings);
    crate::base::process::catch_interrupts()?;
    let checkout = Checkout::open(&root).map_err(CouldNot)?;
    let named =
        args.handoff.clone().or_else(|| if args.all { None } else { variable("HANDOFF_FILE").map(PathBuf::from) });
    let named = named.map(|name| queue.named(&name)).transpose()?;
    let worker = Worker::new(&checkout, &settings, &queue, finish);
    let (mut summaries, mut errors, mut handled) = (Vec::new(), Vec::new(), 0);
    let answered = named.is_none().then(|| worker.answered_claims()).into_iter().flatten();
    for claim in worker.claims(named).chain(answered).take(if args.all { usize::MAX } else { 1 }) {
        handled += 1;
        let claim = claim.map_err(|error| CouldNot(error).into());
        errors.extend(claim.and_then(|claim| heal_one(&worker, &claim, args.json, &mut summaries)).err());
    }
    if handled == 0 {
        info!("Nothing to heal: {} holds no handoff that is free.", queue.folder.display());
    }
    if args.json {
        let json = if args.all { Some(json!({"batches": summaries})) } else { summaries.pop() };
        json.or_else(|| errors.is_empty().then(nothing)).inspect(|json| super::print(format!("{json:#}")));
    }
    errors.extend(
        crate::base::process::check_interrupt()
            .err()
            .filter(|_| errors.is_empty() && args.all)
            .map(|it| CouldNot(it).into()),
    );
    // Work that waits counts for more than a bad file, so its error is the last and gives the status.
    errors.sort_by_key(anyhow::Error::is::<CouldNot>);
    let last = errors.pop();
    for error in &errors {
        warn!("{}", super::in_words(error));
    }
    last.map_or(Ok(()), Err)
}

/// The JSON of a run that had no work.
pub fn nothing() -> Value {
    json!(Summary::of(&Outcome::default(), &Delivery::default()))
}

pub fn heal_one(worker: &Worker, claim: &Claim, is_json: bool, summaries: &mut Vec<Value>) -> Result<()> {
    let (started, timings) = (Instant::now(), Timings::default());
    let taken = claim.read(worker.settings.max_crashes)?;
    let head = worker.head(&taken)?;
    let waits = |error: anyhow::Error| {
        claim.defer();
        let stays =
            worker.repairs.is_empty().then(|| format!("\n{} stays in place for the next run.", claim.path.display()));
        CouldNot(anyhow::anyhow!("{error:#}{}", stays.unwrap_or_default()))
    };
    let Worked { outcome, delivery, delivered } =
        worker.work(claim, &taken, head.as_deref(), &timings).map_err(waits)?;
    let (root, handoff) = (&worker.checkout.root, &taken.handoff);
    let (ending, costs) = (&ending(&outcome, &delivery, worker.finish), &costs(&outcome, &timings, started));
    let report = Batch { root, handoff, outcome: &outcome, delivery: &delivery, ending, costs }.publish(is_json);
    let report = report.map(|path| shown_from(root, &path));
    let mut lines = details(&handoff.build_tag, &outcome, worker.finish);
    lines.extend([
        format!("{}. {ending}", text::headline(&outcome, &handoff.build_tag)),
        outcome.tally.to_string(),
        costs.clone(),
    ]);
    lines.extend(report.iter().map(|path| format!("Report: {path}")));
    // On a full disk this is the one copy of the verified fixes.
    if delivered.is_err() && delivery.branch.is_none() {
        info!("{}", outcome.redactor.redact_source(&text::diff(&outcome)));
    }
    if is_json {
        info!("{}", lines.without_colours());
    } else {
        super::print(lines);
    }
    summaries.push(json!(Summary {
        build_tag: Some(&handoff.build_tag),
        cost_usd: cost::dollars(outcome.model_usage),
        report,
        seconds: timings.seconds().into_iter().collect(),
        ..Summary::of(&outcome, &delivery)
    }));
    Ok(delivered.map_err(waits)?)
}

fn details(tag: &str, outcome: &Outcome, finish: Finish) -> Lines {
    let mut lines = Lines::from("");
    if finish == Finish::DryRun && !(outcome.is_repair && outcome.fixes.is_empty()) {
        let heading = if outcome.fixes.is_empty() {
            "The standing issue would read:".to_owned()
        } else {
            format!("The pull request would read: {}", text::title(outcome, tag))
        };
        lines.push(Lines::of_diff(&outcome.redactor.redact_source(&text::diff(outcome))));
        lines.extend([heading, String::new(), text::body(outcome, tag)]);
    }
    lines.extend(outcome.fixes.iter().map(|fix| match fix.kind {
        FailureKind::SelectorDrift => {
            let by = fix.accepted_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            let told =
                format!("{}:{}  {} → {} ({}{by})", fix.file, fix.line, squash(&fix.old), squash(&fix.new), fix.grade);
            let mut lines = Lines::labelled(Tone::Good, "fixed   ", &told);
            let changed = fix.change_in_words(&|value| ticked(value)).filter(|_| !fix.is_copy);
            lines.extend(changed.map(|words| format!("        {words}")));
            lines
        }
        kind => Lines::labelled(
            Tone::Good,
            "fixed   ",
            &format!("{}:{}  {kind}: {}", fix.file, fix.line, clip(&squash(&fix.evidence), 200)),
        ),
    }));
    let copies = outcome.fixes.iter().flat_map(|fix| fix.other_copies.iter().map(move |place| (place, fix)));
    let mut listed = HashSet::new();
    lines.extend(copies.filter(|(place, _)| listed.insert(*place)).map(|(place, fix)| {
        let told = format!("{place}  also has {}, and nothing shows that it means the same element", squash(&fix.old));
        Lines::labelled(Tone::Doubtful, "left    ", &told)
    }));
    lines.extend(outcome.needs_review.iter().map(|it| {
        let told = format!(
            "{}  {}: {}",
            it.test_name,
            it.refusal.reason,
            it.refusal.detail.lines().next().unwrap_or_default()
        );
        let mut lines = Lines::labelled(Tone::Doubtful, "review  ", &told);
        lines.extend(it.site.iter().map(|site| format!("        Locator: {site}")));
        lines.push(format!("        Next: {}", outcome.next_step(it)));
        lines
    }));
    lines.extend(outcome.questions.iter().map(asked));
    lines
}

fn asked(question: &Question) -> Lines {
    let Question { id, file, line, old, doubt, element_before, candidates, .. } = question;
    let mut lines = Lines::labelled(Tone::Doubtful, "question  ", &format!("{id}  {file}:{line}  {}", squash(doubt)));
    lines.extend(element_before.iter().map(|element| format!("  Element before: {}", squash(element))));
    for (Offer { element_after, fix }, number) in candidates.iter().zip(1..) {
        let element = element_after.as_ref().map(|it| format!(", which finds {it}")).unwrap_or_default();
        lines.push(format!("  {number}. {}", squash(&format!("{old} → {}{element}", fix.new))));
    }
    lines.push(format!("  To accept: {}", question_text::command(question)));
    lines
}

fn ending(outcome: &Outcome, delivery: &Delivery, finish: Finish) -> String {
    match (delivery, finish) {
        (Delivery { pull_request: Some(url), .. }, _) if !outcome.has_new_fix() => {
            format!("The open pull request has every fix already: {url}")
        }
        (Delivery { pull_request: Some(url), .. }, _) => format!("Pull request: {url}"),
        (Delivery { issue: Some(url), .. }, _) => format!("Standing issue: {url}"),
        (Delivery { branch: Some(branch), .. }, _) => format!("The commits are on the local branch {branch}."),
        (_, Finish::DryRun) => "This was a dry run, so nothing was changed.".to_owned(),
        (_, Finish::Apply) if !outcome.fixes.is_empty() => "The edits are in the working tree.".to_owned(),
        _ if !outcome.fixes.is_empty() && !outcome.has_new_fix() => "The base branch has every fix already.".to_owned(),
        _ => "Nothing was changed.".to_owned(),
    }
}

fn costs(outcome: &Outcome, timings: &Timings, started: Instant) -> String {
    let steps: Vec<String> = timings.seconds().iter().map(|(name, seconds)| format!("{name} {seconds:.1}")).collect();
    let model = cost::in_words(outcome.model_usage);
    format!(
        "Took {:.1} s ({}), {}, {model}.",
        started.elapsed().as_secs_f64(),
        steps.join(", "),
        count(outcome.runner_starts, "runner start")
    )
}
