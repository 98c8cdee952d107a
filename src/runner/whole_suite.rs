//! The user's own test command, run with capture on and with its output left as it is.

use super::fresh_reports::written_since;
use crate::capture::Capture;
use crate::process::Program;
use crate::progress::warn;
use crate::report::{TestRun, artifacts};
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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
    /// An error if the command left no report that can be read.
    pub run: Result<TestRun>,
    /// The report files that were read. A probe's own is not among them.
    pub reports: Vec<PathBuf>,
    _recordings: tempfile::TempDir,
}

impl WholeSuite<'_> {
    pub fn run(&self, root: &Path, settings: &Settings) -> Result<Ran> {
        let (name, arguments) = self.command.split_first().context("give a test command after `--`")?;
        crate::checkout::Checkout::recover(root);
        let (capture, recordings) = (Capture::start(root, settings), crate::files::private_folder()?);
        // File times come from a coarser clock than ours, so the start is read off a file too.
        let started = artifacts::modified(recordings.path()).unwrap_or_else(SystemTime::now);
        let mut program = Program::new(on_this_system(name), self.folder).args(arguments).env("LOCMEND_TRACE", "on");
        if let Some(capture) = &capture {
            program = capture.load_into(program);
        }
        crate::process::catch_interrupts()?;
        let status = program.without_credentials(&settings.pass_env).run_in_foreground(self.keep_stdout_clear)?;

        let mut reports = self.reports.to_vec();
        let mut read = || {
            crate::process::check_interrupt()?;
            let mut run = if reports.is_empty() {
                fresh_reports(root, capture.as_ref(), started, &mut reports)?
            } else {
                TestRun::read_all(&reports, root)?
            };
            artifacts::attach(&mut run, root, started);
            if let Some(capture) = &capture {
                capture.attach(&mut run, recordings.path());
            }
            if capture.is_some() && run.results.iter().all(|result| result.trace.is_none()) {
                warn(
                    "no page was captured: no test used a framework that a probe knows, or the tests did not inherit the environment",
                );
            }
            Ok(run)
        };
        Ok(Ran { status, run: read(), reports, _recordings: recordings })
    }
}

/// On Windows `npx` and `mvn` are scripts, which only a shell finds without their extension.
fn on_this_system(name: &OsString) -> OsString {
    let path = std::env::var_os("PATH").filter(|_| cfg!(windows)).unwrap_or_default();
    let scripts =
        std::env::split_paths(&path).flat_map(|folder| ["cmd", "bat"].map(|it| folder.join(name).with_extension(it)));
    scripts.filter(|_| cfg!(windows)).find(|script| script.is_file()).map_or_else(|| name.clone(), Into::into)
}

fn fresh_reports(
    root: &Path,
    capture: Option<&Capture>,
    since: SystemTime,
    read: &mut Vec<PathBuf>,
) -> Result<TestRun> {
    let mut run = capture.map(|capture| capture.take_reports(root)).transpose()?.unwrap_or_default();
    for file in written_since(root, since) {
        if let Some(report) = TestRun::read(&file, root)? {
            run.absorb(report);
            read.push(file);
        }
    }
    ensure!(
        !run.results.is_empty() || !run.errors.is_empty(),
        "the command wrote no test report under {}. If it could not start the tests, its output says why; if it wrote one elsewhere, name it with --report",
        root.display()
    );
    Ok(run.merged())
}
