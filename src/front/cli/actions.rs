//! `locmend actions`

use super::{CouldNot, Repository};
use crate::base::terminal::{Lines, Tone};
use crate::base::text::count;
use crate::flows::actions::{Report, State, plan_upkeep};
use crate::rules::policy::actions::ActionKind;
use anyhow::Result;
use serde_json::json;

/// Show the actions that wait and the latest ones taken, or deliver those that wait
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend actions\n  locmend actions deliver --dry-run")]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Open and update issues, retry tests and send messages, as far as the limits allow
    #[command(after_help = "Example:\n  locmend actions deliver")]
    Deliver {
        /// Show what would be done
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(args: &Args) -> Result<()> {
    let Some(Command::Deliver { dry_run }) = args.command else {
        let store = args.repository.read_memory()?.store;
        let pending = store.waiting_actions()?.into_iter().chain(store.ended_actions(50)?);
        return show(args, &pending.map(Report::from).collect::<Vec<_>>());
    };
    let memory = args.repository.open_memory(dry_run)?;
    if memory.settings.actions.enabled && memory.branches.base() == memory.branches.default {
        plan_upkeep(&memory.courier(), jiff::Timestamp::now())?;
    }
    show(args, &memory.courier().deliver(true).map_err(CouldNot)?)
}

fn show(args: &Args, reports: &[Report]) -> Result<()> {
    let in_words = || {
        if reports.is_empty() { Lines::from("No action waits.") } else { reports.iter().map(line).collect() }
    };
    super::report(args.json, &json!({"actions": reports}), in_words)
}

fn line(Report { kind, what, state, note }: &Report) -> Lines {
    let note = if note.is_empty() { String::new() } else { format!(" ({note})") };
    let tone = match state {
        State::Done | State::Would => Tone::Good,
        State::Waits => Tone::Doubtful,
        State::Dropped => Tone::Faint,
    };
    Lines::labelled(tone, &format!("{:8}", state.to_string()), &format!("{kind}: {what}{note}"))
}

/// For the end of a build's summary: a plain log says nothing new, and what waits for one reason is counted.
pub fn lines(reports: &[Report]) -> Vec<Lines> {
    let told: Vec<&Report> = reports.iter().filter(|it| it.kind != ActionKind::Log || !it.note.is_empty()).collect();
    let is_dry = told.iter().any(|it| it.state == State::Would);
    let alike = told.chunk_by(|a, b| {
        !is_dry && a.state == State::Waits && (a.state, a.kind, &a.note) == (b.state, b.kind, &b.note)
    });
    let lines = alike.map(|reports| match reports {
        [Report { kind, note, .. }, _, _, _, ..] => {
            let told = format!("{} ({note}); see `locmend actions`", count(reports.len(), &kind.to_string()));
            vec![Lines::labelled(Tone::Doubtful, "waits   ", &told)]
        }
        few => few.iter().copied().map(line).collect(),
    });
    lines.flatten().collect()
}
