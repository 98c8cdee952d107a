//! `locmend stale`

use super::{Memory, Repository};
use crate::base::text::count;
use crate::flows::stale::{self, StaleCheck};
use anyhow::Result;
use serde_json::json;

/// List the checks that an element is absent which can no longer fail, because the element was renamed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend run -- npx playwright test\n  locmend stale")]
pub struct Args {
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Memory { root, store, branches, .. } = args.repository.read_memory()?;
    let known = branches.for_baselines();
    let branch = known.iter().find(|it| store.count(std::slice::from_ref(it)).is_ok_and(|tests| tests > 0));
    let checks = branch.map(|branch| stale::find(&root, &store, branch)).transpose()?.unwrap_or_default();
    super::report(args.json, &json!({"checks": checks}), || {
        if branch.is_none() {
            return "No green run is recorded. Run the tests under `locmend run` first.".to_owned();
        }
        let told = checks.iter().map(|StaleCheck { test_name, file, line, old, new, element }| {
            let place = file.as_ref().zip(*line).map(|(file, line)| format!("{file}:{line}  ")).unwrap_or_default();
            format!("{place}{test_name}\n  {old} finds nothing any more. Change it to {new}, which finds {element}\n")
        });
        format!("{}{} can no longer fail.", told.collect::<String>(), count(checks.len(), "check"))
    })
}
