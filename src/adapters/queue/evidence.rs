//! Redacted extracts that travel beside a handoff, so that heal can run on another machine.

use crate::adapters::store::{MAX_UNPACKED_BYTES, pack, unpack};
use crate::web::page::Page;
use crate::web::recording::green_run::GreenRun;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use tracing::warn;

/// Version 1 lacks only fields that have a default.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Evidence {
    format_version: u32,
    /// By test name.
    pub tests: BTreeMap<String, Extract>,
}

#[derive(Serialize, Deserialize)]
pub struct Extract {
    pub failing_page: Option<Page>,
    pub green_run: Option<GreenRun>,
}

impl Evidence {
    pub fn new(tests: BTreeMap<String, Extract>) -> Self {
        Self { format_version: FORMAT_VERSION, tests }
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        pack(self)
    }

    /// Evidence only adds, so a missing file counts as none and a damaged one is a warning.
    pub(super) fn read(path: &Path) -> Self {
        let read = || Self::parse(&crate::base::files::read_up_to(path, MAX_UNPACKED_BYTES)?);
        let told = |error: &anyhow::Error| warn!("the evidence in {} is not used: {error:#}", path.display());
        let usable = path.exists().then(read).and_then(|read| read.inspect_err(told).ok());
        usable.unwrap_or_else(|| Self::new(BTreeMap::new()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let evidence: Self = unpack(bytes)?;
        let version = evidence.format_version;
        ensure!((1..=FORMAT_VERSION).contains(&version), "its format, version {version}, is from another locmend");
        for (test, Extract { failing_page, green_run }) in &evidence.tests {
            let is_sound =
                failing_page.iter().all(|page| page.is_sound_with(&[])) && green_run.iter().all(GreenRun::is_sound);
            ensure!(is_sound, "a page of {test} is not a tree, or nests too deeply");
        }
        Ok(evidence)
    }
}

impl Extract {
    /// Roughly the bytes that it takes in memory, which is more than it takes as JSON.
    pub fn weight(&self) -> usize {
        let last_hits = self.green_run.iter().flat_map(|run| &run.absences).filter_map(|it| it.last_hit.as_ref());
        let pages = self.green_run.iter().chain(last_hits).flat_map(|run| &run.pages);
        self.failing_page.iter().chain(pages).map(Page::weight).sum()
    }
}
