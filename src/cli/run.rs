//! `locmend run`

use super::triage::{Options, triage};
use crate::progress::warn;
use crate::runner::WholeSuite;
use crate::settings::variable;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Run your test command with page capture on, triage its report, and exit as the tests did
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend run -- mvn test\n  locmend run --build 88 -- npx playwright test")]
pub struct Args {
    /// The command and its arguments. It runs in the current directory
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
    /// The build's name or number, which names the queue file [default: the CI build's, or the time]
    #[arg(long, value_name = "TAG", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: Option<String>,
    /// A report that the command writes: a file, a folder or a glob [default: all that it writes in the repository]
    #[arg(long, value_name = "REPORT")]
    report: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let opened @ (root, settings, _) = &args.options.place.open()?;
    let (command, reports, keep_stdout_clear) = (&args.command, &args.report, args.options.json);
    let ran = WholeSuite { command, folder: Path::new("."), reports, keep_stdout_clear }.run(root, settings)?;
    let build = args.build.clone().unwrap_or_else(build_tag);
    if let Err(error) = ran.run.and_then(|run| triage(run, &build, &args.options, opened)?.print(&args.options)) {
        warn(&format!("nothing was triaged: {}", super::in_words(&error)));
    }
    Ok(ExitCode::from(ran.status))
}

pub fn build_tag() -> String {
    let of_ci = ["BUILD_TAG", "GITHUB_RUN_NUMBER", "CI_PIPELINE_IID"].into_iter().find_map(variable);
    of_ci.unwrap_or_else(|| jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string())
}
