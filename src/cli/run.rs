//! `locmend run`

use super::Opened;
use super::triage::Options;
use crate::progress::warn;
use crate::quarantine::{excused, file::File};
use crate::report::TestRun;
use crate::runner::WholeSuite;
use crate::settings::variable;
use anyhow::Result;
use jiff::Timestamp;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Run your test command with page capture on, triage its report, and exit as the tests outside quarantine did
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
    let started_at = Timestamp::now();
    let mut ran = WholeSuite { command, folder: Path::new("."), reports, keep_stdout_clear }.run(root, settings)?;
    // Judged first, since triage may run tests again.
    let is_excused = ran.run.as_ref().is_ok_and(|run| is_excused(ran.status, run, opened));
    let triage = args.options.triage(&args.build.clone().unwrap_or_else(build_tag), started_at, opened);
    let run = ran.run.as_mut().map_err(|error| anyhow::anyhow!("{error:#}"));
    if let Err(error) = run.and_then(|run| args.options.print(&triage.run(run)?)) {
        warn(&format!("nothing was triaged: {}", super::in_words(&error)));
    }
    Ok(ExitCode::from(if is_excused { 0 } else { ran.status }))
}

/// Whether the command failed for nothing but quarantined tests. From 126 on, a status is the shell's or a signal's.
fn is_excused(status: u8, run: &TestRun, (root, settings, _): &Opened) -> bool {
    let read =
        || File::read(root, settings).inspect_err(|error| warn(&format!("nothing is quarantined: {error:#}"))).ok();
    let excused =
        (1..126).contains(&status).then(read).flatten().and_then(|file| excused(run, &file, Timestamp::now()));
    let names = excused.map(|tests| tests.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
    names.inspect(|names| warn(&format!("only quarantined tests failed, so the build passes: {names}"))).is_some()
}

pub fn build_tag() -> String {
    let of_ci = ["BUILD_TAG", "GITHUB_RUN_NUMBER", "CI_PIPELINE_IID"].into_iter().find_map(variable);
    of_ci.unwrap_or_else(|| Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string())
}
