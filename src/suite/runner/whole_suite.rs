//! The user's own test command, run with capture on and with its output left as it is.

use crate::base::process::Program;
use crate::base::settings::Settings;
use crate::suite::capture::Capture;
use crate::suite::report::stamps::Stamps;
use crate::suite::report::{TestRun, artifacts};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use tracing::warn;

pub struct WholeSuite<'a> {
    pub command: &'a [OsString],
    pub folder: &'a Path,
    /// If empty, all that the command writes in the repository.
    pub reports: &'a [PathBuf],
    pub keep_stdout_clear: bool,
}

/// Its recordings last as long as this does.
pub struct Ran {
    pub status: u8,
    pub was_interrupted: bool,
    /// An error if the command left no report that can be read.
    pub run: Result<TestRun>,
    /// The report files that were read. A probe's own is not among them.
    pub reports: Vec<PathBuf>,
    /// Where reports were named: the probes' own, and the files as they were before the command.
    unnamed: Option<(TestRun, Stamps)>,
    _recordings: tempfile::TempDir,
}

impl Ran {
    /// Where reports were named, all that the command reported: a failure in another one counts for the build too.
    pub fn with_unnamed_reports(&mut self, root: &Path) -> Result<Option<TestRun>> {
        let Some((mut run, before)) = self.unnamed.take() else { return Ok(None) };
        run.absorb(TestRun::read_written(&self.reports, root, &before)?);
        let mut files = before.written_under(root);
        // A file that is read twice would have its rows twice, which changes no verdict.
        add_reports(&mut run, &mut files, root)?;
        Ok(Some(run.merged()))
    }
}

impl WholeSuite<'_> {
    pub fn run(&self, root: &Path, settings: &Settings) -> Result<Ran> {
        let (name, arguments) = self.command.split_first().context("give a test command after `--`")?;
        let (capture, recordings) = (Capture::start(root, settings), crate::base::files::private_folder()?);
        // File times come from a coarser clock than ours, so the start is read off a file too.
        let started = artifacts::modified(recordings.path()).unwrap_or_else(SystemTime::now);
        let program = Program::typed(name, self.folder).args(arguments).env("LOCMEND_TRACE", "on");
        let mut program = super::playwright::without_report_server(program)
            .env("LOCMEND_TAKE_SCREENSHOTS", if settings.screenshots { "few" } else { "" });
        if let Some(capture) = &capture {
            program = capture.load_into(program, None);
        }
        crate::base::process::catch_interrupts()?;
        let before = Stamps::take(root, self.reports);
        crate::base::process::check_interrupt()?;
        let status = program.without_credentials(&settings.pass_env).run_in_foreground(self.keep_stdout_clear)?;

        let interrupted_after = crate::base::process::interrupted_after();
        let (mut reports, mut probed) = (self.reports.to_vec(), TestRun::default());
        let mut read = || {
            if let Some(at) = interrupted_after {
                let written =
                    [before.written_under(root), capture.iter().flat_map(Capture::reports).collect()].concat();
                let is_finished = |report: &PathBuf| artifacts::modified(report).is_some_and(|it| it < at);
                ensure!(written.iter().all(is_finished), "the tests were interrupted before their report was written");
                crate::base::process::forget_interrupt();
            }
            let mut run = capture.as_ref().map(|it| it.take_reports(root)).transpose()?.unwrap_or_default();
            if reports.is_empty() {
                reports = before.written_under(root);
                add_reports(&mut run, &mut reports, root)?;
                ensure!(
                    !run.results.is_empty() || !run.errors.is_empty(),
                    "the command wrote no test report under {}. If it could not start the tests, its output says why; if it wrote one elsewhere, name it with --report",
                    root.display()
                );
                run = run.merged();
            } else {
                probed = std::mem::replace(&mut run, TestRun::read_written(&reports, root, &before)?);
            }
            run.is_from_here = true;
            artifacts::attach(&mut run, root, started);
            if let Some(capture) = &capture {
                capture.attach(&mut run, recordings.path());
            }
            if capture.is_some() && run.results.iter().all(|result| result.trace.is_none()) {
                warn!(
                    "no page was captured: no test used a framework that a probe knows, or the tests did not inherit the environment"
                );
            }
            Ok(run)
        };
        let run = read();
        let unnamed = (!self.reports.is_empty()).then_some((probed, before));
        Ok(Ran { status, was_interrupted: interrupted_after.is_some(), run, reports, unnamed, _recordings: recordings })
    }
}

/// Leaves in `files` those that are reports.
fn add_reports(run: &mut TestRun, files: &mut Vec<PathBuf>, root: &Path) -> Result<()> {
    for file in std::mem::take(files) {
        if let Some(report) = TestRun::read_fresh(&file, root)? {
            run.absorb(report);
            files.push(file);
        }
    }
    Ok(())
}
