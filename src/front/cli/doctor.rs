//! `locmend doctor`

use super::Repository;
use crate::base::terminal::{Lines, Tone};
use crate::base::text::count;
use crate::front::setup::doctor::{Check, Health, Options, examine};
use anyhow::Result;
use std::process::ExitCode;

/// Check the runner, browser, capture, git, forge and model, and say how to mend each
///
/// It runs one of your tests as heal would, and sends the model one short request. It exits with 1 if a check fails.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend doctor\n  locmend doctor --test 'CartTest#addsItem'\n  locmend doctor --quick --json"
)]
pub struct Args {
    /// The test to run: its title, or Class#method [default: the first that `never_rerun` allows]
    #[arg(long, value_name = "NAME", conflicts_with = "quick")]
    test: Option<String>,
    /// Run no test, and ask no model
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let checks = examine(&args.repository.root()?, &Options { is_quick: args.quick, test: args.test.as_deref() })?;
    let with = |status| checks.iter().filter(|check| check.status == status).count();
    let (failed, warned) = (with(Health::Fail), with(Health::Warn));
    if args.json {
        super::print(format!("{:#}", serde_json::json!({"ok": failed == 0, "checks": checks})));
    } else {
        let verdict = match (failed, warned) {
            (0, 0) => "Nothing to mend.".to_owned(),
            (0, _) => format!("No check failed; {}.", count(warned, "warning")),
            _ => format!("{} failed.", count(failed, "check")),
        };
        super::print(checks.iter().map(in_words).chain([format!("\n{verdict}").into()]).collect::<Lines>());
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn in_words(Check { name, status, detail, remedy }: &Check) -> Lines {
    let remedy = remedy.iter().map(|remedy| format!("→ {remedy}"));
    let lines: Vec<String> = detail.lines().map(str::to_owned).chain(remedy).collect();
    let (tone, label) = match status {
        Health::Ok => (Tone::Good, "ok    "),
        Health::Warn => (Tone::Doubtful, "warn  "),
        Health::Fail => (Tone::Bad, "fail  "),
        Health::Skip => (Tone::Faint, "skip  "),
    };
    Lines::labelled(tone, label, &format!("{name:13}{}", lines.join(&format!("\n{:19}", ""))))
}
