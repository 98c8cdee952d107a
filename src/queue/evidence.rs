//! Redacted extracts that travel beside a handoff, so that heal can run on another machine.

use crate::page::Page;
use crate::store::{GreenRun, pack, unpack};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const FORMAT_VERSION: u32 = 1;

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

    /// Evidence only adds, so a missing or damaged file counts as none.
    pub(super) fn read(path: &Path) -> Self {
        let is_sound = |extract: &Extract| {
            extract.failing_page.iter().all(|page| page.is_sound_with(&[]))
                && extract.green_run.iter().all(GreenRun::is_sound)
        };
        let read = std::fs::read(path).ok().and_then(|bytes| unpack::<Self>(&bytes).ok());
        let usable =
            read.filter(|evidence| evidence.format_version == FORMAT_VERSION && evidence.tests.values().all(is_sound));
        usable.unwrap_or_else(|| Self::new(BTreeMap::new()))
    }
}
