//! What a batch leaves to be read beside its pull request: an HTML report, and notes for GitHub Actions.

mod actions;
pub mod cost;
pub mod html;
mod sketches;

use crate::adapters::queue::Handoff;
use crate::base::files::{state_folder, write_atomically};
use crate::flows::heal::outcome::Outcome;
use crate::flows::ship::Delivery;
use anyhow::Result;
use std::path::{Path, PathBuf};
use tracing::warn;

pub struct Batch<'a> {
    pub root: &'a Path,
    pub handoff: &'a Handoff,
    pub outcome: &'a Outcome,
    pub delivery: &'a Delivery,
    /// What became of the fixes, as a sentence.
    pub ending: &'a str,
    /// Time, runner starts and tokens, as a sentence.
    pub costs: &'a str,
}

impl Batch<'_> {
    /// Gives the report's path. The work is done by now, so what cannot be written is only a warning.
    pub fn publish(&self, keep_stdout_clear: bool) -> Option<PathBuf> {
        let report = self.write_report().inspect_err(|error| warn!("there is no report: {error:#}")).ok();
        if crate::base::terminal::is_github_actions() {
            actions::publish(self, report.as_deref(), keep_stdout_clear);
        }
        report
    }

    fn write_report(&self) -> Result<PathBuf> {
        let path = state_folder(self.root)?
            .join("batches")
            .join(self.outcome.folder_name(&self.handoff.build_tag))
            .join("report.html");
        write_atomically(&path, html::page(self).as_bytes())?;
        Ok(path)
    }
}
