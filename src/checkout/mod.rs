//! The user's working tree: one healer at a time, and every edit undone, also after a crash.

pub mod git;
pub mod history;

use crate::files::{state_folder, write_atomically};
use crate::settings::{Settings, variable};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use git::Git;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::{Path, PathBuf};

const JOURNAL_VERSION: u32 = 1;

pub struct Checkout {
    pub root: PathBuf,
    pub git: Option<Git>,
    journal: PathBuf,
    _lock: File,
}

#[derive(Debug, Clone)]
pub struct FileEdit {
    /// From the root.
    pub file: String,
    pub original: Vec<u8>,
    pub edited: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    version: u32,
    files: Vec<Backup>,
}

/// The bytes are in Base64.
#[derive(Serialize, Deserialize)]
struct Backup {
    path: PathBuf,
    original: String,
    edited: String,
}

pub struct Branches {
    /// Unknown for a detached checkout that no variable names.
    pub built: Option<String>,
    pub default: String,
}

impl Branches {
    /// `recorded` is the branch that triage saw, which a later job's checkout may not tell.
    pub fn of(git: Option<&Git>, settings: &Settings, recorded: Option<&str>) -> Self {
        let named = Some(settings.default_branch.clone()).filter(|name| !name.is_empty());
        let default = named.or_else(|| git?.default_branch(&settings.remote)).unwrap_or_else(|| "main".to_owned());
        Self { built: git.and_then(Git::branch).or(recorded.map(str::to_owned)).or_else(named_by_ci), default }
    }

    /// The branch that a pull request targets, and that a green run is kept under.
    pub fn base(&self) -> &str {
        self.built.as_ref().unwrap_or(&self.default)
    }

    pub fn for_baselines(&self) -> Vec<String> {
        vec![self.base().to_owned(), self.default.clone()]
    }
}

/// CI checks out a detached commit, and names the branch in a variable.
fn named_by_ci() -> Option<String> {
    let names =
        ["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "CHANGE_BRANCH", "BRANCH_NAME", "GIT_BRANCH"];
    Some(names.into_iter().find_map(variable)?.trim_start_matches("origin/").to_owned())
}

impl Checkout {
    /// Takes the lock, and undoes what a crashed run left. Also gives the files that it restored.
    pub fn open(root: &Path) -> Result<(Self, Vec<PathBuf>)> {
        let git = Git::discover(root);
        let folder = match &git {
            Some(git) => git.folder.clone(),
            None => state_folder(root)?,
        };
        let lock_path = folder.join("locmend.lock");
        let lock = File::create(&lock_path).with_context(|| format!("cannot write {}", lock_path.display()))?;
        ensure!(lock.try_lock().is_ok(), "another locmend is healing {}; wait for it to end", root.display());
        let checkout = Self { root: root.to_owned(), git, journal: folder.join("locmend-journal.json"), _lock: lock };
        let restored = checkout.restore()?;
        Ok((checkout, restored))
    }

    /// A regular file inside the checkout; a link could lead anywhere.
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let path = self.root.join(file);
        let is_plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        ensure!(
            is_plain && path.canonicalize()?.starts_with(&self.root),
            "{file} is a link, or lies outside the repository"
        );
        std::fs::read(&path).with_context(|| format!("cannot read {file}"))
    }

    /// Runs `work` with the edits in place, and restores the exact bytes whatever comes of it.
    pub fn with_edits<T>(&self, edits: &[FileEdit], work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.write(edits).and_then(|()| work());
        self.restore()?;
        outcome
    }

    /// Leaves the edits in the working tree: all of them, or none.
    pub fn apply(&self, edits: &[FileEdit]) -> Result<()> {
        match self.write(edits) {
            Ok(()) => Ok(std::fs::remove_file(&self.journal)?),
            Err(error) => self.restore().and(Err(error)),
        }
    }

    fn write(&self, edits: &[FileEdit]) -> Result<()> {
        let backup = |edit: &FileEdit| Backup {
            path: self.root.join(&edit.file),
            original: BASE64_STANDARD.encode(&edit.original),
            edited: BASE64_STANDARD.encode(&edit.edited),
        };
        let journal = Journal { version: JOURNAL_VERSION, files: edits.iter().map(backup).collect() };
        write_atomically(&self.journal, &serde_json::to_vec(&journal)?)?;
        for edit in edits {
            ensure!(
                self.read(&edit.file)? == edit.original,
                "{} changed while locmend was running; run it again",
                edit.file
            );
            write_atomically(&self.root.join(&edit.file), &edit.edited)?;
        }
        Ok(())
    }

    /// A file that no longer holds our edit has been changed by a person, and is left alone.
    fn restore(&self) -> Result<Vec<PathBuf>> {
        let Ok(bytes) = std::fs::read(&self.journal) else { return Ok(Vec::new()) };
        let unreadable = || {
            format!("cannot read {}; check the working tree with `git diff`, then delete it", self.journal.display())
        };
        let journal: Journal = serde_json::from_slice(&bytes).with_context(unreadable)?;
        ensure!(
            journal.version <= JOURNAL_VERSION,
            "{} is from a later locmend; run that one first",
            self.journal.display()
        );
        let mut restored = Vec::new();
        for backup in journal.files {
            if std::fs::read(&backup.path).is_ok_and(|bytes| BASE64_STANDARD.encode(bytes) == backup.edited) {
                write_atomically(&backup.path, &BASE64_STANDARD.decode(&backup.original).with_context(unreadable)?)?;
                restored.push(backup.path);
            }
        }
        std::fs::remove_file(&self.journal)?;
        Ok(restored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> (tempfile::TempDir, PathBuf, Vec<FileEdit>) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for file in files {
            std::fs::write(root.join(file), b"old\r\n").unwrap();
        }
        let edits = files.iter().map(|file| FileEdit {
            file: (*file).into(),
            original: b"old\r\n".into(),
            edited: b"new\r\n".into(),
        });
        (folder, root, edits.collect())
    }

    #[test]
    fn a_failing_run_sees_the_edit_and_leaves_the_old_bytes() {
        let (_folder, root, edits) = folder_with(&["a.ts"]);
        let (checkout, _) = Checkout::open(&root).unwrap();
        let outcome: Result<()> =
            checkout.with_edits(&edits, || anyhow::bail!("saw {:?}", std::fs::read_to_string(root.join("a.ts"))?));
        assert_eq!(outcome.unwrap_err().to_string(), r#"saw "new\r\n""#);
        assert_eq!(checkout.read("a.ts").unwrap(), b"old\r\n");
    }

    #[test]
    fn the_next_run_undoes_a_crash_but_not_a_persons_later_edit() {
        let (_folder, root, edits) = folder_with(&["a.ts", "b.ts"]);
        let (crashed, _) = Checkout::open(&root).unwrap();
        crashed.write(&edits).unwrap();
        assert!(Checkout::open(&root).err().unwrap().to_string().contains("another locmend"));
        std::fs::write(root.join("b.ts"), "theirs").unwrap();
        assert_eq!(crashed.restore().unwrap(), [root.join("a.ts")]);
        assert_eq!(
            (crashed.read("a.ts").unwrap(), crashed.read("b.ts").unwrap()),
            (b"old\r\n".into(), b"theirs".into())
        );
    }
}
