//! What readers need beyond a report's text: the repository's own paths, and a place for embedded files.

use super::features::Features;
use super::{TestResult, artifacts};
use anyhow::{Context, Result, ensure};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_UNPACKED_BYTES: u64 = 16 << 30;
/// What results may weigh, so that triage fits into a gigabyte.
const MAX_HELD_BYTES: usize = 850 << 20;
/// Measured at triage's peak by `bench/speed.py memory`.
const RESULT_BYTES: usize = 800;
const FAILURE_BYTES: usize = 7000;
const UNPACKED_PREFIX: &str = "unpacked-";

pub struct Reading {
    /// The report that is being read.
    pub file: PathBuf,
    pub repository: PathBuf,
    /// The weight of the results so far.
    pub held: usize,
    features: OnceCell<Features>,
    spec_files: HashMap<String, String>,
    /// By each end of its dotted path: a Python file, unless several end so.
    python_files: OnceCell<HashMap<String, Option<String>>>,
    unpacked: Option<Arc<TempDir>>,
    unpacked_bytes: u64,
}

impl Reading {
    pub fn new(repository: &Path) -> Self {
        Self {
            file: PathBuf::new(),
            repository: repository.to_owned(),
            held: 0,
            features: OnceCell::new(),
            spec_files: HashMap::new(),
            python_files: OnceCell::new(),
            unpacked: None,
            unpacked_bytes: 0,
        }
    }

    pub fn hold<'a>(&mut self, results: impl IntoIterator<Item = &'a TestResult>) -> Result<()> {
        let of_error = |error: &str| if error.is_empty() { 0 } else { FAILURE_BYTES + 3 * error.len() };
        self.held += results.into_iter().map(|result| RESULT_BYTES + of_error(&result.error)).sum::<usize>();
        ensure!(
            self.held <= MAX_HELD_BYTES,
            "the results would not fit into 1 GB, which holds about a million passes or 100,000 failures; \
             triage each shard with --shard"
        );
        Ok(())
    }

    pub fn features(&self) -> &Features {
        self.features.get_or_init(|| Features::under(&self.repository))
    }

    /// A test file's path in the repository, given its path or URL on the machine that ran it.
    pub fn spec_file(&mut self, written: &str) -> String {
        let repository = &self.repository;
        let remap = || {
            let path = written.replace('\\', "/");
            let path = path.strip_prefix("file://").map_or_else(|| path.clone(), percent_decoded);
            if !path.starts_with('/') && !path.contains(":/") {
                return path.trim_start_matches("./").to_owned();
            }
            let mut tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
            let is_inside = |tail: &str| Path::new(tail).components().all(|part| matches!(part, Component::Normal(_)));
            tails.find(|tail| is_inside(tail) && repository.join(tail).is_file()).unwrap_or(&path).to_owned()
        };
        self.spec_files.entry(written.to_owned()).or_insert_with(remap).clone()
    }

    /// The file of a module that pytest names from its root folder, which may lie deeper than the repository's.
    pub fn python_file(&self, module: &str) -> Option<String> {
        let index = self.python_files.get_or_init(|| {
            let files = artifacts::files_under(&self.repository).filter(|it| artifacts::has_extension(it, &["py"]));
            let paths: Vec<String> =
                files.map(|file| crate::base::files::shown_from(&self.repository, &file)).collect();
            let dotted = |path: &str| path[..path.len() - ".py".len()].replace('/', ".");
            let mut index = HashMap::new();
            for path in &paths {
                for (at, _) in path.match_indices('/') {
                    index.entry(dotted(&path[at + 1..])).and_modify(|it| *it = None).or_insert(Some(path.clone()));
                }
            }
            index.extend(paths.into_iter().map(|path| (dotted(&path), Some(path))));
            index
        });
        index.get(module)?.clone()
    }

    /// Writes a file that lasts as long as `owner` or a copy of it does.
    pub fn unpack(&mut self, content: impl Read, suffix: &str, owner: &mut TestResult) -> Result<PathBuf> {
        let folder = match &self.unpacked {
            Some(folder) => folder.clone(),
            None => {
                self.unpacked.insert(Arc::new(self.new_folder().context("cannot make a temporary folder")?)).clone()
            }
        };
        let (mut file, path) = tempfile::Builder::new().suffix(suffix).tempfile_in(folder.path())?.keep()?;
        let size = std::io::copy(&mut content.take(MAX_FILE_BYTES + 1), &mut file)?;
        self.unpacked_bytes += size;
        ensure!(size <= MAX_FILE_BYTES, "an attachment of {} unpacks to more than 1 GiB", owner.id);
        ensure!(self.unpacked_bytes <= MAX_UNPACKED_BYTES, "the attachments pass 16 GiB; give fewer shards at a time");
        owner.clues.unpacked.push(folder);
        Ok(path)
    }

    /// In the repository if that can be written, since saved pages are trusted only there.
    fn new_folder(&self) -> std::io::Result<TempDir> {
        let Ok(state) = crate::base::files::state_folder(&self.repository) else { return tempfile::tempdir() };
        // A process that was killed could not remove its own.
        for entry in state.read_dir()?.flatten() {
            let age = artifacts::modified(&entry.path()).and_then(|time| time.elapsed().ok());
            if entry.file_name().to_string_lossy().starts_with(UNPACKED_PREFIX) && age > Some(Duration::from_hours(24))
            {
                _ = std::fs::remove_dir_all(entry.path());
            }
        }
        tempfile::Builder::new().prefix(UNPACKED_PREFIX).tempdir_in(state).or_else(|_| tempfile::tempdir())
    }
}

pub fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
