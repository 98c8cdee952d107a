//! Gives the loop the real runner, checkout and model.

use super::baselines::Baselines;
use super::context::{Context, Job};
use super::outcome::Outcome;
use super::ports;
use super::state::Case;
use crate::adapters::checkout::history::{History, Rename};
use crate::adapters::checkout::recorded::Recorded;
use crate::adapters::checkout::{Branches, Checkout, FileEdit};
use crate::adapters::model::{Asked, Model, Question};
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::suite::capture::scouting::Scout;
use crate::suite::report::TestResult;
use crate::suite::runner::{self, Application, Purpose, Rerun, StaleOutput, Test};
use anyhow::Result;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// With `may_edit_uncommitted`, the edits will stay in the working tree, so a file's other changes do no harm.
pub fn heal_in(checkout: &Checkout, job: Job, may_edit_uncommitted: bool) -> Result<Outcome> {
    let (taken, settings) = (job.taken, job.settings);
    let model = Model::connect(&checkout.home, settings, &settings.model)?;
    let branches = Branches::of(checkout.git.as_ref(), settings, taken.handoff.branch.as_deref());
    let store = Store::open_if_present(&checkout.home).inspect_err(|error| tracing::warn!("{error:#}"));
    let baselines = Baselines::new(store.ok().flatten(), branches.for_baselines(), &taken.evidence);
    let application = checkout.application(&settings.app_repo);
    let recorded = checkout.git.as_ref().map(|git| Recorded::of(git, &taken.handoff.build_tag)).unwrap_or_default();
    let (branch, history) = (branches.built, OnceCell::new());
    let tree = RealTree { checkout, may_edit_uncommitted, branch, application, history, recorded };
    let runner = RealRunner { runners: runner::Context::new(&checkout.root, settings), application: OnceCell::new() };
    super::heal(&Context::new(job, &runner, &tree, baselines)?, model.as_ref().map(|it| it as _))
}

struct RealRunner<'a> {
    runners: runner::Context<'a>,
    application: OnceCell<Application>,
}

impl ports::Runner for RealRunner<'_> {
    fn prepare(&self) -> Result<()> {
        _ = self.application.set(Application::start(self.runners.root, self.runners.settings)?);
        Ok(())
    }

    fn run(&self, tests: &[Test], purpose: Purpose, scout: Option<Scout>) -> Result<Rerun> {
        self.runners.run_scouting(tests, purpose, scout)
    }

    fn can_cut_network(&self, test: &Test) -> bool {
        self.runners.can_cut_network(test)
    }

    fn format(&self, file: &str, text: &str) -> Result<String> {
        self.runners.format(file, text)
    }

    fn starts(&self) -> usize {
        self.runners.starts()
    }

    fn waited(&self) -> Duration {
        self.runners.waited()
    }
}

struct RealTree<'a> {
    checkout: &'a Checkout,
    may_edit_uncommitted: bool,
    branch: Option<String>,
    application: PathBuf,
    history: OnceCell<History>,
    recorded: Recorded,
}

impl ports::Tree for RealTree<'_> {
    fn root(&self) -> &Path {
        &self.checkout.root
    }

    fn branch(&self) -> Option<String> {
        self.branch.clone()
    }

    fn read(&self, file: &str) -> Result<Vec<u8>> {
        self.checkout.read(file)
    }

    fn may_edit(&self, file: &str) -> bool {
        self.may_edit_uncommitted || self.checkout.git.as_ref().is_none_or(|git| git.is_committed(file))
    }

    fn with_edits(&self, edits: &[FileEdit], run: &dyn Fn() -> Result<Rerun>) -> Result<Rerun> {
        let _stale = StaleOutput::of(&self.checkout.root, edits.iter().map(|edit| edit.file.as_str()));
        self.checkout.with_edits(edits, run)
    }

    fn recorded(&self, case: &Case) -> Option<TestResult> {
        self.recorded.failure_of(&case.issue.test_name, &case.issue.test())
    }

    fn recorded_secrets(&self) -> Vec<String> {
        self.checkout.git.iter().flat_map(|git| self.recorded.secrets(git)).collect()
    }

    fn rename_of(&self, value: &str) -> Option<Rename> {
        self.history.get_or_init(|| History::read(&self.application)).rename_of(value)
    }
}

impl ports::Model for Model {
    fn ask(&self, questions: &[Question], redactor: &Redactor) -> Result<Vec<Asked>> {
        self.ask_all(questions, redactor)
    }
}
