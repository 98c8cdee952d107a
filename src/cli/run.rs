//! `locmend run`

use super::triage::Options;
use crate::capture::Capture;
use crate::process::Program;
use crate::progress::warn;
use crate::report::TestRun;
use crate::settings::variable;
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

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
    let (name, arguments) = args.command.split_first().context("give a test command after `--`")?;
    let (capture, recordings) = (Capture::start(root, settings), crate::files::private_folder()?);
    // File times come from a coarser clock than ours, so the start is read off a file too.
    let started = crate::report::artifacts::modified(recordings.path()).unwrap_or_else(SystemTime::now);
    let mut program = Program::new(name, Path::new(".")).args(arguments).env("LOCMEND_TRACE", "on");
    if let Some(capture) = &capture {
        program = capture.load_into(program);
    }
    crate::process::catch_interrupts()?;
    let status = program.without_credentials(&settings.pass_env).run_in_foreground(args.options.json)?;

    let triage = || {
        crate::process::check_interrupt()?;
        let mut run = reports(args, root, capture.as_ref(), started)?;
        crate::report::artifacts::attach(&mut run, root, started);
        if let Some(capture) = &capture {
            capture.attach(&mut run, recordings.path());
        }
        if capture.is_some() && run.results.iter().all(|result| result.trace.is_none()) {
            warn(
                "no page was captured: no test used a framework that a probe knows, or the tests did not inherit the environment",
            );
        }
        super::triage::triage(run, &args.build.clone().unwrap_or_else(build_tag), &args.options, opened)
    };
    if let Err(error) = triage() {
        warn(&format!("nothing was triaged: {}", super::in_words(&error)));
    }
    Ok(ExitCode::from(status))
}

fn reports(args: &Args, root: &Path, capture: Option<&Capture>, started: SystemTime) -> Result<TestRun> {
    if !args.report.is_empty() {
        return TestRun::read_all(&args.report, root);
    }
    let mut run = capture.map(|capture| capture.take_reports(root)).transpose()?.unwrap_or_default();
    for file in crate::runner::written_since(root, started) {
        run.absorb(TestRun::read(&file, root)?.unwrap_or_default());
    }
    ensure!(
        !run.results.is_empty() || !run.errors.is_empty(),
        "the command wrote no test report under {}; if it wrote one elsewhere, name it with --report",
        root.display()
    );
    Ok(run.merged())
}

fn build_tag() -> String {
    let of_ci = ["BUILD_TAG", "GITHUB_RUN_NUMBER", "CI_PIPELINE_IID"].into_iter().find_map(variable);
    of_ci.unwrap_or_else(|| jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string())
}
