//! `locmend scan`

use super::analyze::{LEGEND, standing_line};
use super::{Memory, Repository};
use crate::base::text::count;
use crate::flows::history::scan::{Scope, scan};
use anyhow::Result;
use serde_json::json;

/// List the flaky tests, the failing ones, or all, from the recorded runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend scan --scope flaky --min-runs 10")]
pub struct Args {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    scope: Scope,
    /// Leave out tests with fewer runs
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_runs: u32,
    /// [default: the checkout's]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Memory { store, branches, .. } = args.repository.read_memory()?;
    let branch = args.branch.as_deref().unwrap_or(branches.base());
    let tests = scan(&store, branch, &branches.default, args.scope, args.min_runs)?;
    let latest = store.latest_runs(1)?.pop();
    let has_runs = !crate::flows::history::analysis::last_runs(&store, branch, &branches.default)?.is_empty();
    super::report(args.json, &json!({"branch": branch, "scope": args.scope, "tests": tests}), || {
        let has_workflows = tests.iter().any(|it| it.workflow != tests[0].workflow);
        let line = |it: &crate::flows::history::scan::Health| {
            let workflow = if has_workflows { format!(" ({})", it.workflow) } else { String::new() };
            format!("{}  {}{workflow}", standing_line(&it.standing), it.test_id)
        };
        match (latest, tests.len()) {
            (None, _) => "No run is recorded yet; `locmend run` and `locmend triage` record them.".to_owned(),
            (Some(run), _) if !has_runs => {
                format!("No run of {branch} is recorded; try --branch {}.", run.build.branch)
            }
            (_, 0) => format!("No test on {branch} fits."),
            (_, found) => {
                let lines = tests.iter().map(line).collect::<Vec<_>>().join("\n");
                format!(
                    "Class       Score            Last runs  Test\n{lines}\n{} on {branch}. {LEGEND}",
                    count(found, "test")
                )
            }
        }
    })
}
