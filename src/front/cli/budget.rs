//! `locmend budget`

use super::{Memory, Repository};
use crate::adapters::model::budget::{Allowance, Status};
use crate::base::text::{count, minute};
use anyhow::Result;

/// Show what models have cost against the daily and the monthly budget
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend budget status")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show both budgets, and this month's calls
    #[command(after_help = "Example:\n  locmend budget status --json")]
    Status {
        #[command(flatten)]
        repository: Repository,
        /// Print JSON alone on standard output
        #[arg(long)]
        json: bool,
    },
}

pub fn run(args: &Args) -> Result<()> {
    let Command::Status { repository, json } = &args.command;
    let Memory { settings, store, .. } = repository.read_memory()?;
    let status = Status::with_calls(&store, &settings.budget)?;
    super::report(*json, &status, || {
        let line = |period: &str, Allowance { limit_usd, spent_usd, resets_at, .. }| {
            format!("{period:11} ${spent_usd:.3} of ${limit_usd:.2}, anew at {}", minute(resets_at))
        };
        let mut lines = vec![line("Today", status.daily), line("This month", status.monthly)];
        lines.extend(
            status.is_spent.then(|| "The budget is spent, so locmend goes on without a paid model.".to_owned()),
        );
        lines.extend(status.calls.iter().map(|it| {
            format!(
                "  {}  ${:.3}  {} to {} ({})",
                it.day,
                it.dollars,
                count(it.calls as usize, "call"),
                it.model,
                it.purpose
            )
        }));
        lines.join("\n")
    })
}
