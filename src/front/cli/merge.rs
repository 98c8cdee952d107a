//! `locmend merge`

use super::Place;
use crate::base::text::count;
use anyhow::Result;
use std::path::PathBuf;

/// Gather what the shards of a build left: their baselines and results into one store, their failures into one handoff
#[derive(clap::Args)]
#[command(after_help = "Example:
  locmend run --build 88 --shard shards/1 -- npx playwright test --shard=1/2
  locmend run --build 88 --shard shards/2 -- npx playwright test --shard=2/2
  locmend merge shards
  locmend heal")]
pub struct Args {
    /// Folders that `--shard` filled, or folders that hold those. Their handoffs are moved into the queue
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Leave the actions waiting in the store, for `locmend actions deliver`
    #[arg(long)]
    no_deliver: bool,
    #[command(flatten)]
    place: Place,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let (root, settings, queue) = args.place.open()?;
    let merged = crate::flows::shards::merge(&args.folders, &root, &settings, &queue, !args.no_deliver)?;
    if args.json {
        super::print(serde_json::to_string_pretty(&merged)?);
        return Ok(());
    }
    let (shards, baselines) = (count(merged.shards, "shard"), count(merged.baselines_kept, "baseline"));
    for line in super::actions::lines(&merged.actions) {
        super::print(line);
    }
    super::print(format!("Merged {shards}: {baselines} kept, {} queued.", count(merged.queued, "failure")));
    for handoff in &merged.handoffs {
        super::print(format!("Wrote {handoff}. Next: locmend heal --dry-run"));
    }
    Ok(())
}
