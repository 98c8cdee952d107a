//! Tells the reports that a command wrote from those that were there before. Clocks cannot: a file's time may be any.

use super::artifacts::{files_under, has_extension};
use crate::base::text::regex;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    size: u64,
    /// A copy may keep its source's time, but not these.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(file: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let it = file.metadata().ok()?;
        Some(Self {
            modified: it.modified().ok(),
            size: it.len(),
            #[cfg(unix)]
            inode: (it.ino(), it.ctime(), it.ctime_nsec()),
        })
    }
}

/// Files as they were before a command. The default knows none, so that every file is new to it.
#[derive(Default)]
pub struct Stamps(HashMap<PathBuf, Stamp>);

impl Stamps {
    /// Of the likely reports in the repository, and of the files that `sources` name.
    pub fn take(root: &Path, sources: &[PathBuf]) -> Self {
        let named = sources.iter().flat_map(|source| super::files_of(source).unwrap_or_default());
        Self(likely_reports(root).chain(named).filter_map(|file| Stamp::of(&file).map(|it| (file, it))).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn is_written(&self, file: &Path) -> bool {
        self.0.get(file).is_none_or(|before| Stamp::of(file).as_ref() != Some(before))
    }

    /// The likely reports that are new or have changed.
    pub fn written_under(&self, folder: &Path) -> Vec<PathBuf> {
        likely_reports(folder).filter(|file| self.is_written(file)).collect()
    }
}

pub fn is_likely_report(relative: &Path) -> bool {
    has_extension(relative, &["xml", "json"])
        && regex!(r"(?i)report|result|junit|output|cucumber|ctrf|\btest-.*\.xml$").is_match(&relative.to_string_lossy())
}

fn likely_reports(root: &Path) -> impl Iterator<Item = PathBuf> {
    files_under(root).filter(move |file| is_likely_report(file.strip_prefix(root).unwrap_or(file)))
}
