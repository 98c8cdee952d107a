//! What the loop needs of the world. The tests give it stand-ins.

use super::state::Case;
use crate::adapters::checkout::FileEdit;
use crate::adapters::checkout::history::Rename;
use crate::adapters::model::{Asked, Question};
use crate::base::secrets::Redactor;
use crate::suite::capture::scouting::Scout;
use crate::suite::report::TestResult;
use crate::suite::runner::{Purpose, Rerun, Test};
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

pub trait Runner {
    /// Brings the application up, for as long as the runner lasts.
    fn prepare(&self) -> Result<()>;
    fn run(&self, tests: &[Test], purpose: Purpose, scout: Option<Scout>) -> Result<Rerun>;
    /// Whether this test can be run as a trial.
    fn can_cut_network(&self, test: &Test) -> bool;
    /// A version of a file as the repository's formatter, if it has one, lays it out.
    fn format(&self, file: &str, text: &str) -> Result<String>;
    fn starts(&self) -> usize;
    fn waited(&self) -> Duration;
}

/// The checkout.
pub trait Tree {
    fn root(&self) -> &Path;
    fn branch(&self) -> Option<String>;
    fn read(&self, file: &str) -> Result<Vec<u8>>;
    /// Not if the file has changes that the fix's commit would sweep up.
    fn may_edit(&self, file: &str) -> bool;
    /// The edits are in place only while `run` runs.
    fn with_edits(&self, edits: &[FileEdit], run: &dyn Fn() -> Result<Rerun>) -> Result<Rerun>;
    /// The failure, if the build recorded it here on this very code.
    fn recorded(&self, case: &Case) -> Option<TestResult>;
    /// What that build's tests typed in secret, as far as the source has it.
    fn recorded_secrets(&self) -> Vec<String>;
    /// The application's commit that replaced this value.
    fn rename_of(&self, value: &str) -> Option<Rename>;
}

pub trait Model {
    /// The answers keep the questions' order.
    fn ask(&self, questions: &[Question], redactor: &Redactor) -> Result<Vec<Asked>>;
}
