//! `locmend init`

use super::{Place, triage};
use crate::adapters::queue::Queue;
use crate::base::settings::Settings;
use crate::base::terminal::Lines;
use crate::flows::triage::pipeline::{self, Triage};
use crate::front::setup::ci::{Step, System, shell_line};
use crate::front::setup::files;
use crate::front::setup::survey::{FoundSuite, Survey};
use crate::suite::runner::{Application, WholeSuite};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use tracing::{info, warn};

/// Set a repository up: find its suite, write locmend.toml, record the first baselines, and show the CI step
///
/// It runs the whole suite once, so start the application first. An existing locmend.toml is kept.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locmend init\n  locmend init --no-run --ci gitlab\n  locmend init -- mvn verify -Pstaging"
)]
pub struct Args {
    /// Your test command, which runs in the repository [default: the runner's usual one]
    #[arg(last = true)]
    command: Vec<String>,
    /// Do not run the suite
    #[arg(long)]
    no_run: bool,
    /// The CI system to show the step for [default: the one that the repository uses]
    #[arg(long, value_name = "SYSTEM")]
    ci: Option<System>,
    #[command(flatten)]
    repository: super::Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    survey: Survey,
    written: Vec<&'static str>,
    /// From the repository's root.
    command: String,
    first_run: Option<FirstRun>,
    ci: Step,
}

#[derive(Serialize)]
struct FirstRun {
    status: u8,
    reports: Vec<String>,
    #[serde(flatten)]
    triage: pipeline::Summary,
}

pub fn run(args: &Args) -> Result<()> {
    let place = Place { repository: args.repository.clone(), queue: None };
    let (root, settings, _) = place.open()?;
    let survey = Survey::of(&root, &settings)?;
    let (folder, command) = match survey.suites.first() {
        Some(suite) if args.command.is_empty() => (root.join(&suite.folder), suite.command.clone()),
        _ => (root.clone(), args.command.clone()),
    };
    ensure!(
        !command.is_empty(),
        "{}. Run init in the suite's repository, or give its test command: locmend init -- COMMAND",
        if survey.suites.is_empty() { survey.lack(&root) } else { "`runner_command` runs single tests".to_owned() }
    );
    let found: Vec<String> = survey.suites.iter().map(FoundSuite::in_words).collect();
    for suite in &found {
        info!("Found {suite}.");
    }
    let written = files::write(&root, &settings, &found)?;

    let line = match crate::base::files::shown_from(&root, &folder).as_str() {
        "" => shell_line(&command),
        inside => shell_line(&["sh", "-c", &format!("cd {} && {}", shell_line(&[inside]), shell_line(&command))]),
    };
    let is_held_back = args.command.is_empty() && !settings.never_rerun.is_empty();
    if is_held_back && !args.no_run {
        info!("The suite is not run, since `never_rerun` names some of its tests. To run it: locmend init -- COMMAND");
    }
    let first_run = (!args.no_run && !is_held_back).then(|| first_run(&command, &folder, &place.open()?, args.json));
    let first_run = first_run.transpose().unwrap_or_else(|error| {
        warn!("no baseline was recorded: {}", super::in_words(&error));
        None
    });
    let ci = args.ci.unwrap_or_else(|| System::detect(&root, &survey)).step(&root, &line);
    let summary = Summary { survey, written, command: line, first_run, ci };
    super::report(args.json, &summary, || summary.in_words())?;
    Ok(())
}

fn first_run(command: &[String], folder: &Path, opened: &(PathBuf, Settings, Queue), json: bool) -> Result<FirstRun> {
    let (root, settings, _) = opened;
    info!("Running `{}` to record baselines.", shell_line(command));
    crate::base::process::catch_interrupts()?;
    let _application = Application::start(root, settings)?;
    let command: Vec<OsString> = command.iter().map(Into::into).collect();
    let started_at = jiff::Timestamp::now();
    let ran = crate::flows::build::run(
        &WholeSuite { command: &command, folder, reports: &[], keep_stdout_clear: json },
        root,
        settings,
    )?;
    let reports = ran.reports.iter().map(|report| crate::base::files::shown_from(root, report)).collect();
    let options = triage::Options::default();
    // A first look at a suite is no occasion for issues and alerts.
    let mut quiet = opened.1.clone();
    quiet.actions.enabled = false;
    let triage =
        Triage { settings: &quiet, delivers: None, ..options.triage(&super::run::build_tag(), started_at, opened) };
    let triage = triage.run(&mut ran.run?)?;
    Ok(FirstRun { status: ran.status, reports, triage })
}

impl Summary {
    fn in_words(&self) -> Lines {
        let mut lines = Lines::from("");
        if let Some(run) = &self.first_run {
            lines.extend([triage::Options::default().in_words(&run.triage), "".into()]);
        }
        let mut row = |label: &str, text: &str| lines.push(format!("{label:10}{text}"));
        self.survey.suites.iter().for_each(|suite| row("Suite", &suite.in_words()));
        match self.first_run.as_ref().map(|run| &run.reports[..]) {
            None => {}
            Some([]) => row("Reports", "locmend's own, so the suite needs no reporter"),
            Some([only]) => row("Reports", only),
            Some([first, rest @ ..]) => row("Reports", &format!("{first} and {} more", rest.len())),
        }
        row("Forge", self.survey.forge.as_deref().unwrap_or("none, so fixes stay on a local branch"));
        row("Wrote", &if self.written.is_empty() { "nothing new".to_owned() } else { self.written.join(", ") });

        lines.push(format!("\nFor CI, add this to {} (docs/ci.md has whole pipelines):\n", self.ci.place));
        lines.extend(self.ci.text.lines().map(|line| format!("    {line}")));
        let next = match &self.first_run {
            Some(run) if run.triage.handoff.is_some() => "heal what is broken with `locmend heal --dry-run`".to_owned(),
            Some(run) if run.triage.baselines_kept > 0 => {
                format!(
                    "when a UI change breaks tests, `locmend run -- {}`, then `locmend heal --dry-run`",
                    self.command
                )
            }
            _ => format!(
                "check the set-up with `locmend doctor`, then record baselines with `locmend run -- {}`",
                self.command
            ),
        };
        lines.push(format!("\nNext: {next}."));
        lines
    }
}
