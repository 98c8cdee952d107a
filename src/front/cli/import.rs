//! `locmend import`

use super::{CouldNot, Memory, Repository};
use crate::base::text::count;
use crate::flows::history::reporter::Reporter;
use anyhow::Result;

/// Record the runs that a test-reporter service has. Nothing is queued or acted on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  TEST_REPORTER_URL=http://localhost:3000 locmend import --limit 200")]
pub struct Args {
    /// How many of its latest runs to look at
    #[arg(long, value_name = "N", default_value_t = 500)]
    limit: usize,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Memory { settings, store, branches, .. } = args.repository.open_memory(false)?;
    let imported = Reporter::of(&settings)?.import(&store, &settings, &branches.default, args.limit);
    let tally =
        imported.map_err(|error| CouldNot(error.context("the import stopped, and goes on from there next time")))?;
    super::report(args.json, &tally, || {
        format!("Imported {}; {} known already.", count(tally.imported, "run"), tally.known)
    })
}
