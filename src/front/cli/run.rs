//! `locmend run`

use super::triage::Options;
use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::quarantine_file::File;
use crate::adapters::store::Store;
use crate::base::settings::variable;
use crate::base::test_id::TestId;
use crate::flows::quarantine::excuse::{objection, quarantined_failures};
use crate::flows::quarantine::unreached::Expected;
use crate::flows::triage::pipeline::{Mode, Triage};
use crate::suite::runner::{Ran, WholeSuite};
use anyhow::Result;
use jiff::Timestamp;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tracing::warn;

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
    let mut ran = crate::flows::build::run(
        &WholeSuite { command, folder: Path::new("."), reports, keep_stdout_clear },
        root,
        settings,
    )?;
    let mut triage = args.options.triage(&args.build.clone().unwrap_or_else(build_tag), started_at, opened);
    // Whoever interrupted it wants no more tests run, and waits for no message to be sent.
    if ran.was_interrupted {
        (triage.reproduces, triage.delivers) = (false, None);
    }
    // Judged first, since triage may run tests again.
    let is_excused = is_excused(&mut ran, command, &triage).unwrap_or_else(|error| {
        warn!("nothing is quarantined: {}", super::in_words(&error));
        false
    });
    let run = ran.run.as_mut().map_err(|error| anyhow::anyhow!("{error:#}"));
    if let Err(error) = run.and_then(|run| args.options.print(&triage.run(run)?)) {
        warn!("nothing was triaged: {}", super::in_words(&error));
    }
    Ok(ExitCode::from(if is_excused { 0 } else { ran.status }))
}

/// Whether the command failed for nothing but quarantined tests. From 126 on, a status is the shell's or a signal's.
fn is_excused(ran: &mut Ran, command: &[OsString], triage: &Triage) -> Result<bool> {
    let (Triage { root, settings, build, .. }, now) = (triage, Timestamp::now());
    if ran.was_interrupted || !(1..126).contains(&ran.status) {
        return Ok(false);
    }
    let file = File::read(root, settings)?;
    if !ran.run.as_ref().is_ok_and(|run| quarantined_failures(run, &file, now).is_some()) {
        return Ok(false);
    }
    let whole = ran.with_unnamed_reports(root)?;
    let Some(run) = whole.as_ref().or(ran.run.as_ref().ok()) else { return Ok(false) };
    let Some(failed) = quarantined_failures(run, &file, now) else {
        warn!("the build fails: a test outside quarantine failed in a report that --report does not name");
        return Ok(false);
    };
    let branches = Branches::of(Git::discover(root).as_ref(), settings, None).for_baselines();
    let last_green = Store::open_or_empty(root)?.tests_of_last_green(&build.workflow, &branches, &build.tag)?;
    let expected = Expected {
        root,
        command: command.join(" ".as_ref()).to_string_lossy().into_owned(),
        is_shard: matches!(triage.mode, Mode::Shard(_)),
        last_green: last_green.map(|names| names.iter().map(|name| TestId::parse(name)).collect()),
    };
    let objection = objection(run, &failed, ran.status, &expected);
    let names = failed.iter().map(|it| it.id.to_string()).collect::<Vec<_>>().join(", ");
    warn!(
        "{}",
        match &objection {
            Some(objection) => format!("only quarantined tests failed, but the build fails: {objection}"),
            None => format!("only quarantined tests failed, so the build passes: {names}"),
        }
    );
    Ok(objection.is_none())
}

pub fn build_tag() -> String {
    let of_ci = ["BUILD_TAG", "GITHUB_RUN_NUMBER", "CI_PIPELINE_IID"].into_iter().find_map(variable);
    of_ci.unwrap_or_else(|| Timestamp::now().strftime("%Y%m%d-%H%M%S").to_string())
}
