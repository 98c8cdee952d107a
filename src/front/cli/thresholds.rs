//! `locmend thresholds`

use super::{Memory, Repository};
use crate::flows::history::switch;
use anyhow::Result;
use serde_json::json;

/// Show the thresholds in force, and switch healing off or on for one test
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend thresholds\n  locmend thresholds --off CartTest.pays")]
pub struct Args {
    /// Keep this test's failures out of the queue
    #[arg(long, value_name = "TEST")]
    off: Option<String>,
    /// Queue them again
    #[arg(long, value_name = "TEST", conflicts_with = "off")]
    on: Option<String>,
    /// Drop the thresholds that were set in the dashboard, so that the settings' hold again
    #[arg(long)]
    reset: bool,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let test = args.off.as_ref().or(args.on.as_ref());
    let memory = if test.is_some() { args.repository.open_memory(false) } else { args.repository.read_memory() };
    let Memory { settings, store, .. } = memory?;
    test.map(|test| switch(&store, test, args.on.is_some())).transpose()?;
    if args.reset {
        store.set_thresholds(None)?;
    }
    let (stored, switched_off) = (store.thresholds()?, store.switched_off()?);
    let (source, thresholds) = stored.map_or(("settings", settings.thresholds), |it| ("dashboard", it));
    let table = toml::to_string(&thresholds)?;
    super::report(args.json, &json!({"thresholds": thresholds, "source": source, "switched_off": switched_off}), || {
        let off: String = switched_off.iter().flat_map(|test| ["\nHealing is off for ", test]).collect();
        format!("From the {source}:\n{}{off}", table.trim_end())
    })
}
