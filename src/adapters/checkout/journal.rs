//! The way back from an edit. It is on disk before the edit is, so that a later run can take it too.

use super::FileEdit;
use super::git::Git;
use super::unsplice::unsplice;
use crate::base::files::write_atomically;
use crate::base::text::decode;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};
use tracing::warn;

pub const FILE_NAME: &str = "locmend-journal.json";
const FORMAT_VERSION: u32 = 1;

pub struct Journal {
    path: PathBuf,
    /// The top of the work tree. Entries start from it, so they hold in a checkout that was moved or copied.
    top: PathBuf,
    prefix: String,
    git: Option<Git>,
}

#[derive(Serialize, Deserialize)]
struct Entries {
    version: u32,
    files: Vec<FileEdit>,
    /// The commit that was checked out.
    #[serde(default)]
    head: Option<String>,
}

#[derive(Default)]
pub struct Restored {
    /// The files that held an edit, and no longer do.
    pub files: Vec<PathBuf>,
    /// Those that somebody else changed or committed while they held one.
    pub disturbed: Vec<String>,
}

impl Journal {
    pub fn new(folder: &Path, root: &Path, git: Option<&Git>) -> Self {
        let prefix = git.map_or("", |git| &git.prefix);
        let top = root.ancestors().nth(prefix.matches('/').count()).unwrap_or(root);
        Self { path: folder.join(FILE_NAME), top: top.to_owned(), prefix: prefix.to_owned(), git: git.cloned() }
    }

    pub fn record(&self, edits: &[FileEdit]) -> Result<()> {
        let from_top = |edit: &FileEdit| FileEdit { file: format!("{}{}", self.prefix, edit.file), ..edit.clone() };
        let head = if edits.is_empty() { None } else { self.git.as_ref().and_then(Git::head) };
        let entries = Entries { version: FORMAT_VERSION, files: edits.iter().map(from_top).collect(), head };
        write_atomically(&self.path, &serde_json::to_vec(&entries)?)
    }

    pub fn forget(&self) -> Result<()> {
        std::fs::remove_file(&self.path).with_context(|| format!("cannot delete {}", self.path.display()))
    }

    /// Takes the edits out, and keeps what a person has changed since. An edit that they have committed is theirs.
    pub fn restore(&self) -> Result<Restored> {
        let Ok(bytes) = std::fs::read(&self.path) else { return Ok(Restored::default()) };
        let entries: Entries = serde_json::from_slice(&bytes).with_context(|| {
            format!("cannot read {}; check the working tree with `git diff`, then delete it", self.path.display())
        })?;
        ensure!(
            entries.version <= FORMAT_VERSION,
            "{} is from a later locmend; run that one first",
            self.path.display()
        );
        let has_new_commit = |git: &&Git| git.head().is_some_and(|head| entries.head.as_ref() != Some(&head));
        let moved_on = self.git.as_ref().filter(|_| !entries.files.is_empty()).filter(has_new_commit);
        let is_adopted = |edit: &FileEdit| {
            let place = moved_on.zip(edit.file.strip_prefix(&self.prefix));
            let committed = place.and_then(|(git, file)| git.version("HEAD", file).ok()?);
            committed.is_some_and(|it| without(edit, &it.bytes).0.is_some())
        };
        let mut restored = Restored::default();
        for edit in entries.files {
            let path = self.top.join(&edit.file);
            let current = std::fs::read(&path).ok();
            if current.as_ref() != Some(&edit.edited) {
                restored.disturbed.push(edit.file.clone());
            }
            let Some(current) = current.filter(|bytes| *bytes != edit.original) else { continue };
            let (undone, has_remnant) = if is_adopted(&edit) { (None, true) } else { without(&edit, &current) };
            if let Some(bytes) = undone {
                put_back(&path, &bytes)?;
                restored.files.push(path);
            }
            if has_remnant {
                self.keep_original(&edit)?;
            }
        }
        self.forget()?;
        Ok(restored)
    }

    fn keep_original(&self, edit: &FileEdit) -> Result<()> {
        let copy = self.path.with_file_name("locmend-originals").join(crate::base::text::slug(&edit.file));
        write_atomically(&copy, &edit.original)?;
        warn!(
            "{} was committed or rewritten while it held an unverified edit, and still holds some of it; check it. Its earlier bytes are in {}",
            edit.file,
            copy.display()
        );
        Ok(())
    }
}

/// The bytes without the edit, if they hold any of it; and whether some of it has to stay.
fn without(edit: &FileEdit, current: &[u8]) -> (Option<Vec<u8>>, bool) {
    if current == edit.edited {
        return (Some(edit.original.clone()), false);
    }
    let (text, encoding) = decode(current);
    let undone = unsplice(&decode(&edit.original).0, &decode(&edit.edited).0, &text);
    let is_lossless = encoding.encode(&text).is_some_and(|bytes| bytes == current);
    let bytes = if is_lossless && undone.is_changed { encoding.encode(&undone.text) } else { None };
    let has_remnant = undone.has_remnant || (undone.is_changed && bytes.is_none());
    (bytes, has_remnant)
}

/// A full disk has no room for a second copy, but the file's own blocks can be written.
fn put_back(path: &Path, original: &[u8]) -> Result<()> {
    write_atomically(path, original).or_else(|error| {
        let in_place = std::fs::OpenOptions::new().write(true).open(path).and_then(|mut file| {
            file.write_all(original)?;
            file.set_len(original.len() as u64)
        });
        in_place.map_err(|_| error.context("an edit could not be undone; the next run will try again"))
    })
}
