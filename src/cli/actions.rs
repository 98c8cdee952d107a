//! `locmend actions`

use super::{CouldNot, Repository};
use crate::actions::{Report, State, plan_upkeep};
use crate::text::count;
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
        let letters = store.waiting_letters()?.into_iter().chain(store.ended_letters(50)?);
        return show(args, &letters.map(Report::from).collect::<Vec<_>>());
    };
    let memory = args.repository.open_memory(dry_run)?;
    if memory.settings.actions.enabled && memory.branches.base() == memory.branches.default {
        plan_upkeep(&memory.courier(), jiff::Timestamp::now())?;
    }
    show(args, &memory.courier().deliver(true).map_err(CouldNot)?)
}

fn show(args: &Args, reports: &[Report]) -> Result<()> {
    let in_words = || {
        if reports.is_empty() {
            "No action waits.".to_owned()
        } else {
            reports.iter().map(line).collect::<Vec<_>>().join("\n")
        }
    };
    super::report(args.json, &json!({"actions": reports}), in_words)
}

fn line(Report { kind, what, state, note }: &Report) -> String {
    let note = if note.is_empty() { String::new() } else { format!(" ({note})") };
    format!("{:8}{kind}: {what}{note}", state.to_string())
}

/// For the end of a build's summary: a plain log says nothing new, and what waits for one reason is counted.
pub fn lines(reports: &[Report]) -> Vec<String> {
    let told: Vec<&Report> = reports.iter().filter(|it| it.kind != "log" || !it.note.is_empty()).collect();
    let is_dry = told.iter().any(|it| it.state == State::Would);
    let alike = told.chunk_by(|a, b| {
        !is_dry && a.state == State::Waits && (a.state, a.kind, &a.note) == (b.state, b.kind, &b.note)
    });
    let lines = alike.map(|reports| match reports {
        [Report { kind, note, .. }, _, _, _, ..] => {
            vec![format!("waits   {} ({note}); see `locmend actions`", count(reports.len(), kind))]
        }
        few => few.iter().copied().map(line).collect(),
    });
    lines.flatten().collect()
}
