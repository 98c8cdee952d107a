//! Makes a test run record its pages, with no change to the suite: probes that the environment loads.

mod attempts;
mod probes;
pub mod scouting;

pub use probes::install;

use crate::base::process::Program;
use crate::base::settings::{Settings, variable};
use crate::suite::report::TestRun;
use crate::suite::report::artifacts::has_extension;
use anyhow::{Context, Result};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use tracing::warn;

/// Where the probes write. Recordings hold what tests typed, so the folder is private and ends with this value.
pub struct Capture {
    folder: TempDir,
    probes: PathBuf,
    suite_traces: bool,
    /// What the probes have said, so that each thing is told once.
    notes: RefCell<BTreeSet<String>>,
}

impl Capture {
    /// Capture only adds, so what stands in its way is a warning.
    pub fn start(root: &Path, settings: &Settings) -> Option<Self> {
        let start = || -> Result<Self> {
            let folder = crate::base::files::private_folder().context("cannot make a temporary folder")?;
            Ok(Self {
                folder,
                probes: probes::install(root)?,
                suite_traces: starts_own_traces(root),
                notes: RefCell::default(),
            })
        };
        settings.capture.then(start)?.inspect_err(|error| warn!("pages are not captured: {error:#}")).ok()
    }

    pub fn load_into(&self, program: Program, line: Option<&scouting::Line>) -> Program {
        // Both programs split at spaces outside quotes, and Node.js reads a backslash as an escape.
        let path = |name: &str| self.probes.join(name).to_string_lossy().replace('\\', "/");
        let with = |name: &str, option: String| match variable(name) {
            Some(own) => format!("{own} {option}"),
            None => option,
        };
        with_python_path(program, &self.probes)
            .env("LOCMEND_SUITE_TRACES", if self.suite_traces { "1" } else { "" })
            .env("LOCMEND_SCOUT_DIR", line.map_or(Path::new(""), scouting::Line::path))
            .env("LOCMEND_CAPTURE_DIR", self.folder.path())
            .env("JAVA_TOOL_OPTIONS", with("JAVA_TOOL_OPTIONS", format!("\"-javaagent:{}\"", path("probe.jar"))))
            .env("NODE_OPTIONS", with("NODE_OPTIONS", format!("--require \"{}\"", path("node/index.cjs"))))
    }

    /// Answers the misses that wait on the line.
    pub fn answer(&self, line: &scouting::Line, scout: scouting::Scout) {
        line.answer(self.folder.path(), scout);
    }

    pub fn reports(&self) -> impl Iterator<Item = PathBuf> {
        self.entries().filter(|file| has_extension(file, &["json"]))
    }

    /// Takes the reports that the probes wrote, for runners that may have been told to write none.
    pub fn take_reports(&self, root: &Path) -> Result<TestRun> {
        let mut run = TestRun::default();
        for file in self.reports() {
            run.absorb(TestRun::read(&file, root)?.unwrap_or_default());
            std::fs::remove_file(file)?;
        }
        Ok(run)
    }

    /// Gives each result its recording. All are moved to `keep_in`, so that no later run meets them.
    pub fn attach(&self, run: &mut TestRun, keep_in: &Path) {
        let notes = self.folder.path().join("notes.txt");
        for note in std::fs::read_to_string(notes).unwrap_or_default().lines() {
            if self.notes.borrow_mut().insert(note.to_owned()) {
                warn!("capture: {note}");
            }
        }
        let moved = self.entries().filter(|entry| entry.is_dir()).filter_map(|folder| {
            let target = keep_in.join(folder.file_name()?);
            std::fs::rename(folder, &target).ok().map(|()| target)
        });
        attempts::attach(run, moved.collect());
    }

    /// In order of name, which for attempts is the order of their start.
    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        let entries = std::fs::read_dir(self.folder.path()).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect::<BTreeSet<_>>().into_iter()
    }
}

/// pytest finds the probe there as it finds any plug-in, unless it is told not to look.
pub fn with_python_path(program: Program, probes: &Path) -> Program {
    let own = std::env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
    let folders = own.iter().flat_map(std::env::split_paths).chain([probes.join("python")]);
    let Ok(path) = std::env::join_paths(folders) else { return program };
    let program = program.env("PYTHONPATH", path);
    if variable("PYTEST_DISABLE_PLUGIN_AUTOLOAD").is_none() {
        return program;
    }
    let plugins: Vec<String> = variable("PYTEST_PLUGINS").into_iter().chain(["locmend_probe".to_owned()]).collect();
    program.env("PYTEST_PLUGINS", plugins.join(","))
}

/// In Playwright Test, a script that starts a trace fails if the runner has started one.
fn starts_own_traces(root: &Path) -> bool {
    let walk = ignore::WalkBuilder::new(root).filter_entry(|entry| entry.file_name() != "node_modules").build();
    let mut scripts = walk.flatten().filter(|entry| has_extension(entry.path(), &["ts", "js", "mts", "mjs", "cjs"]));
    scripts.any(|script| std::fs::read_to_string(script.path()).is_ok_and(|text| text.contains(".tracing.start(")))
}
