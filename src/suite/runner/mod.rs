//! One adapter a test runner: a set of tests in, a fresh `TestRun` out. Exit codes are never trusted.

mod application;
mod custom;
mod formatter;
mod fresh_reports;
mod java;
mod node;
mod playwright;
mod python;
mod wdio;
mod whole_suite;

pub use application::Application;
pub use java::stale::StaleOutput;
pub use whole_suite::{Ran, WholeSuite};

use crate::base::process::{Finished, Program};
use crate::base::settings::Settings;
use crate::base::test_id::TestId;
use crate::suite::capture::Capture;
use crate::suite::capture::scouting::{Line, Scout};
use crate::suite::report::TestRun;
use anyhow::{Result, bail};
use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The first that knows a test runs it, unless the user has given a command of their own.
const RUNNERS: [Entry; 4] = [python::ENTRY, java::ENTRY, wdio::ENTRY, playwright::ENTRY];

/// How a runner is recognised.
struct Entry {
    detect: fn(&Context, &Test) -> Option<Box<dyn Runner>>,
    /// The files in which its projects declare what they use.
    manifests: &'static [&'static str],
    /// The frameworks that it runs, each with what a manifest or a test says when it is used.
    frameworks: &'static [(&'static str, &'static str)],
}

/// The framework that the test's file names, or else the nearest manifest.
pub fn framework_of(root: &Path, test: &Test) -> Option<&'static str> {
    let entries = || RUNNERS.iter().chain([&custom::ENTRY]);
    let file = root.join(test.file.as_deref().unwrap_or_default());
    let above = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let manifests = above.flat_map(|folder| entries().flat_map(|it| it.manifests).map(|name| folder.join(name)));
    std::iter::once(file.clone()).chain(manifests).filter_map(|path| std::fs::read(path).ok()).find_map(|bytes| {
        let text = crate::base::text::decode(&bytes).0;
        entries().flat_map(|it| it.frameworks).find(|(_, sign)| text.contains(sign)).map(|(name, _)| *name)
    })
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Test {
    pub id: TestId,
    /// From the repository's root.
    pub file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// As for evidence, of tests that are expected to fail and so mostly wait.
    Reproduction,
    /// Actions get a time limit, so that the trace holds the page at a miss.
    Evidence,
    /// Under the user's own time limits.
    Confirmation,
    /// With twice those limits, where the runner lets them be set.
    Patience,
}

impl Purpose {
    fn timeout_factor(self) -> &'static str {
        if self == Self::Patience { "2" } else { "1" }
    }
}

/// A runner, as a person knows it.
pub struct About {
    pub name: &'static str,
    pub folder: PathBuf,
    /// The usual way to run the whole suite in that folder; empty if there is none.
    pub command: Vec<String>,
}

trait Runner {
    fn about(&self, context: &Context) -> About;
    /// Tests whose runners give the same key share one start.
    fn key(&self) -> PathBuf;
    fn run(&self, context: &Context, tests: &[&Test], purpose: Purpose, scratch: &Path) -> Result<TestRun>;
    /// Whether it can run a trial.
    fn can_cut_network(&self) -> bool {
        false
    }
}

pub struct Context<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    /// Of the run under way.
    purpose: Purpose,
    scout: Option<Scout<'a>>,
    shared: Rc<Shared>,
}

/// What outlasts a run.
#[derive(Default)]
struct Shared {
    starts: Cell<usize>,
    waited: Cell<Duration>,
    capture: OnceCell<Option<Capture>>,
}

/// A run's results; its traces last as long as this does.
pub struct Rerun {
    pub run: TestRun,
    _scratch: Option<tempfile::TempDir>,
}

impl From<TestRun> for Rerun {
    fn from(run: TestRun) -> Self {
        Self { run, _scratch: None }
    }
}

impl<'a> Context<'a> {
    pub fn new(root: &'a Path, settings: &'a Settings) -> Self {
        Self { root, settings, purpose: Purpose::Confirmation, scout: None, shared: Rc::default() }
    }

    pub fn starts(&self) -> usize {
        self.shared.starts.get()
    }

    /// Spent waiting for the tests and for `before_run`.
    pub fn waited(&self) -> Duration {
        self.shared.waited.get()
    }

    fn capture(&self) -> Option<&Capture> {
        self.shared.capture.get_or_init(|| Capture::start(self.root, self.settings)).as_ref()
    }

    fn runner_of(&self, test: &Test) -> Option<Box<dyn Runner>> {
        std::iter::once(&custom::ENTRY).chain(&RUNNERS).find_map(|entry| (entry.detect)(self, test))
    }

    /// The runner that would run this test.
    pub fn about(&self, test: &Test) -> Option<About> {
        Some(self.runner_of(test)?.about(self))
    }

    pub fn can_cut_network(&self, test: &Test) -> bool {
        self.capture().is_some() && self.runner_of(test).is_some_and(|runner| runner.can_cut_network())
    }

    /// A runner that gave no report is told in the run's `errors`. A test that no runner knows has no result.
    pub fn run(&self, tests: &[Test], purpose: Purpose) -> Result<Rerun> {
        self.run_scouting(tests, purpose, None)
    }

    pub fn run_scouting(&self, tests: &[Test], purpose: Purpose, scout: Option<Scout>) -> Result<Rerun> {
        let (scout, shared) = (scout.filter(|_| self.capture().is_some()), self.shared.clone());
        Context { root: self.root, settings: self.settings, purpose, scout, shared }.run_groups(tests)
    }

    fn run_groups(&self, tests: &[Test]) -> Result<Rerun> {
        let mut groups: Vec<(Box<dyn Runner>, Vec<&Test>)> = Vec::new();
        for test in tests {
            let Some(runner) = self.runner_of(test) else { continue };
            match groups.iter_mut().find(|(known, _)| known.key() == runner.key()) {
                Some((_, members)) => members.push(test),
                None => groups.push((runner, vec![test])),
            }
        }
        if groups.is_empty()
            && let Some(test) = tests.first()
        {
            bail!(
                "found no Playwright config, pom.xml, Gradle build or pytest file that runs {}; set `runner_command` (TEST_RUNNER_CMD)",
                test.id
            );
        }
        let (mut run, scratch) = (TestRun::default(), crate::base::files::private_folder()?);
        for (index, (runner, tests)) in groups.iter().enumerate() {
            let folder = scratch.path().join(index.to_string());
            std::fs::create_dir(&folder)?;
            run.absorb(runner.run(self, tests, self.purpose, &folder)?);
        }
        let mut run = run.merged();
        if let Some(capture) = self.capture() {
            capture.attach(&mut run, scratch.path());
        }
        Ok(Rerun { run, _scratch: Some(scratch) })
    }

    fn start(&self, program: Program, tests: usize) -> Result<Finished> {
        let shares = tests as u64 * if self.purpose == Purpose::Patience { 2 } else { 1 };
        let seconds = self.settings.test_timeout_s.saturating_mul(shares).min(self.settings.batch_timeout_s);
        let line = self.scout.map(|_| Line::open()).transpose()?;
        let program = self
            .capture()
            .into_iter()
            .fold(program, |program, capture| capture.load_into(program, line.as_ref()))
            .env("LOCMEND_TRACE", "on")
            .env("LOCMEND_TIMEOUT_FACTOR", self.purpose.timeout_factor())
            .env("LOCMEND_TAKE_SCREENSHOTS", if self.settings.screenshots { "1" } else { "" })
            .without_credentials(&self.settings.pass_env)
            .marked();
        let started = Instant::now();
        application::reset(self.root, self.settings)?;
        self.shared.starts.set(self.starts() + 1);
        let answer = || {
            if let (Some(capture), Some(line), Some(scout)) = (self.capture(), &line, self.scout) {
                capture.answer(line, scout);
            }
        };
        let finished = program.start().and_then(|mut it| it.wait_doing(Duration::from_secs(seconds), &answer));
        self.shared.waited.set(self.waited() + started.elapsed());
        finished
    }

    /// The folders from the test's own up to the root.
    fn folders_above(&self, test: &Test) -> Vec<PathBuf> {
        let file = self.root.join(test.file.as_deref().unwrap_or("-"));
        file.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root)).map(Path::to_owned).collect()
    }
}

impl About {
    fn new(name: &'static str, folder: &Path, command: &[&str], context: &Context) -> Self {
        let command = command.iter().map(|word| (*word).to_owned()).chain(context.settings.runner_args.clone());
        Self { name, folder: folder.to_owned(), command: command.collect() }
    }
}

/// The run, with an error if the runner was stopped or reported nothing.
fn explained(mut run: TestRun, name: &str, finished: &Finished) -> TestRun {
    if finished.timed_out {
        run.errors.push(format!(
            "{name} was stopped at its time limit; see `test_timeout_s`. It last printed:\n{}",
            finished.tail(15)
        ));
    } else if run.results.is_empty() && run.errors.is_empty() {
        run.errors.push(format!("{name} left no report of any test. It last printed:\n{}", finished.tail(20)));
    }
    run
}
