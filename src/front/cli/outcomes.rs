//! `locmend outcomes`

use super::{Memory, Repository};
use crate::adapters::store::Attempt;
use crate::base::text::{count, duration, minute, percent};
use crate::flows::history::outcomes::{Figures, follow};
use anyhow::Result;
use serde_json::json;

/// Show how healing has gone: success rates, merges, time to fix, and the tests that keep defeating it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locmend outcomes --limit 50")]
pub struct Args {
    /// How many of the latest attempts to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Memory { root, settings, store, .. } = args.repository.read_memory()?;
    follow(&store, &root, &settings)?;
    let mut attempts = store.attempts()?;
    let figures = Figures::of(&attempts);
    attempts.truncate(args.limit);
    super::report(args.json, &json!({"figures": figures, "attempts": attempts}), || in_words(&figures, &attempts))
}

pub fn attempt_line(attempt: &Attempt) -> String {
    let link = attempt.pull_request.as_ref().map(|url| format!("  {url}")).unwrap_or_default();
    format!("  {}  build {}  {:14}  {}{link}", minute(attempt.at), attempt.build_tag, attempt.fate(), attempt.test)
}

fn in_words(figures: &Figures, attempts: &[Attempt]) -> String {
    let Figures { fixed, merged, declined, stayed_green, failed_again, .. } = figures;
    let Some(success) = figures.success_rate.map(percent) else {
        return "No heal has been tried yet. Dry runs are not recorded.".to_owned();
    };
    let mut lines = vec![format!("Fixed {fixed} of {} ({success}).", count(figures.attempts, "attempt"))];
    lines.extend(figures.first_try_rate.map(|rate| format!("At the first try: {}.", percent(rate))));
    lines.push(format!(
        "{merged} merged, {declined} declined; {stayed_green} stayed green, {failed_again} failed again."
    ));
    lines.extend(figures.seconds_to_fix.map(|seconds| format!("Median time to a fix: {}.", duration(seconds))));
    lines.extend(figures.seconds_to_merge.map(|seconds| format!("Median time to its merge: {}.", duration(seconds))));
    lines.extend((!figures.stubborn.is_empty()).then(|| "\nTests that keep defeating it:".to_owned()));
    lines.extend(
        figures.stubborn.iter().map(|it| format!("  {} times, last {}  {}", it.defeats, it.last_status, it.test_id)),
    );
    lines.extend((!attempts.is_empty()).then(|| "\nLatest attempts:".to_owned()));
    lines.extend(attempts.iter().map(attempt_line));
    lines.join("\n")
}
