//! The way back from an edit. It is on disk before the edit is, so that a later run can take it too.

use super::FileEdit;
use super::git::Git;
use crate::files::write_atomically;
use crate::progress::warn;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};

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

impl Journal {
    pub fn new(folder: &Path, root: &Path, git: Option<&Git>) -> Self {
        let prefix = git.map_or("", |git| &git.prefix);
        let top = root.ancestors().nth(prefix.matches('/').count()).unwrap_or(root);
        Self { path: folder.join(FILE_NAME), top: top.to_owned(), prefix: prefix.to_owned(), git: git.cloned() }
    }

    pub fn record(&self, edits: &[FileEdit]) -> Result<()> {
        let from_top = |edit: &FileEdit| FileEdit { file: format!("{}{}", self.prefix, edit.file), ..edit.clone() };
        let head = self.git.as_ref().filter(|_| !edits.is_empty()).and_then(Git::head);
        let entries = Entries { version: FORMAT_VERSION, files: edits.iter().map(from_top).collect(), head };
        write_atomically(&self.path, &serde_json::to_vec(&entries)?)
    }

    pub fn forget(&self) -> Result<()> {
        std::fs::remove_file(&self.path).with_context(|| format!("cannot delete {}", self.path.display()))
    }

    /// Gives the files that it put back. One that a person has changed or committed since is left alone.
    pub fn restore(&self) -> Result<Vec<PathBuf>> {
        let Ok(bytes) = std::fs::read(&self.path) else { return Ok(Vec::new()) };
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
            moved_on.zip(edit.file.strip_prefix(&self.prefix)).is_some_and(|(git, file)| git.is_committed(file))
        };
        let mut restored = Vec::new();
        for edit in entries.files {
            let path = self.top.join(&edit.file);
            match std::fs::read(&path) {
                Ok(bytes) if bytes == edit.edited && !is_adopted(&edit) => {
                    put_back(&path, &edit.original)?;
                    restored.push(path);
                }
                Ok(bytes) if bytes != edit.original => self.keep_original(&edit)?,
                _ => {}
            }
        }
        self.forget()?;
        Ok(restored)
    }

    fn keep_original(&self, edit: &FileEdit) -> Result<()> {
        let copy = self.path.with_file_name("locmend-originals").join(crate::text::slug(&edit.file));
        write_atomically(&copy, &edit.original)?;
        warn(&format!(
            "{} was changed or committed while it held an unverified edit, so it is left as it is. Its earlier bytes are in {}",
            edit.file,
            copy.display()
        ));
        Ok(())
    }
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
