//! The user's working tree: one healer at a time, and every edit undone, also after a crash.

mod branches;
mod clone;
pub mod commit;
mod default_branch;
pub mod git;
pub mod history;
mod journal;
pub mod recorded;
pub mod remote;
pub mod uncommitted;
mod unsplice;

pub use branches::Branches;

use crate::base::files::real_path;
use crate::base::files::{delete_temporaries, digest, state_folder, write_atomically};
use crate::base::process::{end_own_strays, end_strays, is_a_healers_child, run_id};
use anyhow::{Context, Result, ensure};
use git::Git;
use journal::Journal;
use serde::{Deserialize, Serialize};
use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use tracing::{info, warn};

const LOCK_NAME: &str = "locmend.lock";

pub struct Checkout {
    pub root: PathBuf,
    /// The folder that holds `.locmend/`: the root, unless this is the service's clone.
    pub home: PathBuf,
    pub git: Option<Git>,
    /// For what must outlast a crash and is nobody else's to write: the git directory, if there is one.
    pub private_folder: PathBuf,
    journal: Journal,
    /// It holds the id of the run that has it, until that run ends in order.
    lock: File,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileEdit {
    /// From the root.
    pub file: String,
    #[serde(with = "in_base64")]
    pub original: Vec<u8>,
    #[serde(with = "in_base64")]
    pub edited: Vec<u8>,
}

mod in_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

fn open_lock(folder: &Path) -> std::io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(folder.join(LOCK_NAME))
}

impl Checkout {
    /// Takes the lock, and clears up after a run that was killed.
    pub fn open(root: &Path) -> Result<Self> {
        let git = Git::discover(root);
        if git.is_none() {
            Git::check_ownership(root)?;
        }
        let private_folder = git.as_ref().map_or_else(|| state_folder(root), |git| Ok(git.folder.clone()))?;
        let unwritable = || format!("cannot write {}", private_folder.join(LOCK_NAME).display());
        let mut lock = open_lock(&private_folder).with_context(unwritable)?;
        ensure!(lock.try_lock().is_ok(), "another locmend is at work in {}; wait for it to end", root.display());
        let (mut last, place) =
            (String::new(), format!(" {}", digest(&[private_folder.as_os_str().as_encoded_bytes()])));
        _ = lock.read_to_string(&mut last);
        // The lock of a copied checkout names a run that may be alive in the original.
        if let Some(killed) = last.strip_suffix(&place).filter(|run| *run != run_id()) {
            end_strays(killed);
            delete_temporaries(killed, root, &private_folder);
        }
        let journal = Journal::new(&private_folder, root, git.as_ref());
        let restored = journal.restore()?.files;
        for file in &restored {
            warn!(
                "restored {}, which an earlier run left edited; if you have staged it since, unstage it",
                file.display()
            );
        }
        drop(crate::suite::runner::StaleOutput::of(root, restored.iter().filter_map(|file| file.to_str())));
        lock.rewind().and_then(|()| write!(lock, "{}{place}", run_id())).with_context(unwritable)?;
        Ok(Self { root: root.to_owned(), home: root.to_owned(), git, private_folder, journal, lock })
    }

    /// For whoever runs a build here: an unverified edit could turn it green. Waits for a healer, undoes what a killed
    /// one left, and keeps the next one out for as long as the returned lock lasts. Builds do not exclude each other.
    pub fn keep_unedited(root: &Path) -> Result<Option<File>> {
        // `runner_command` may lead to `locmend run`, which would wait for ever.
        if is_a_healers_child() {
            return Ok(None);
        }
        let folder = Git::discover(root).map_or_else(|| state_folder(root), |git| Ok(git.folder));
        // Where the lock cannot be written, no healer can work either.
        let Some((lock, folder)) = folder.ok().and_then(|it| Some((open_lock(&it).ok()?, it))) else { return Ok(None) };
        if matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            info!("Waiting for the locmend that is healing {}.", root.display());
            lock.lock_shared()?;
        }
        if folder.join(journal::FILE_NAME).exists() {
            lock.unlock()?;
            drop(Self::open(root).context("the tests are not run, since they could see an unverified edit")?);
            lock.lock_shared()?;
        }
        Ok(Some(lock))
    }

    /// The application's repository, by the setting that names it.
    pub fn application(&self, app_repo: &str) -> PathBuf {
        if app_repo.is_empty() { self.root.clone() } else { self.home.join(app_repo) }
    }

    /// A regular file inside the checkout; a link could lead anywhere.
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let path = self.root.join(file);
        let is_plain = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        ensure!(
            is_plain && real_path(&path)?.starts_with(&self.root),
            "{file} is a link, or lies outside the repository"
        );
        std::fs::read(&path).with_context(|| format!("cannot read {file}"))
    }

    /// Runs `work` with the edits in place, and takes them out whatever comes of it. If somebody changes one of these
    /// files meanwhile, what came of it is no verdict.
    pub fn with_edits<T>(&self, edits: &[FileEdit], work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.write(edits).and_then(|()| work());
        let disturbed = self.journal.restore()?.disturbed;
        let outcome = outcome?;
        ensure!(
            disturbed.is_empty(),
            "{} changed while locmend was trying an edit there. That change is kept and the edit is not; run it again",
            disturbed.join(", ")
        );
        Ok(outcome)
    }

    /// Leaves the edits in the working tree: all of them, or none.
    pub fn apply(&self, edits: &[FileEdit]) -> Result<()> {
        match self.write(edits) {
            Ok(()) => self.journal.forget(),
            Err(error) => self.journal.restore().and(Err(error)),
        }
    }

    fn write(&self, edits: &[FileEdit]) -> Result<()> {
        for edit in edits {
            let is_unchanged = self.read(&edit.file)? == edit.original;
            ensure!(is_unchanged, "{} changed while locmend was running; run it again", edit.file);
        }
        self.journal.record(edits)?;
        edits.iter().try_for_each(|edit| write_atomically(&self.root.join(&edit.file), &edit.edited))
    }
}

impl Drop for Checkout {
    fn drop(&mut self) {
        end_own_strays();
        // An edit is still in place only after a panic.
        if self.journal.restore().is_ok() {
            _ = self.lock.set_len(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[&str]) -> (tempfile::TempDir, PathBuf, Vec<FileEdit>) {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path()).unwrap();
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
        let checkout = Checkout::open(&root).unwrap();
        let outcome: Result<()> =
            checkout.with_edits(&edits, || anyhow::bail!("saw {:?}", std::fs::read_to_string(root.join("a.ts"))?));
        assert_eq!(outcome.unwrap_err().to_string(), r#"saw "new\r\n""#);
        assert_eq!(checkout.read("a.ts").unwrap(), b"old\r\n");
    }

    #[test]
    fn the_next_run_undoes_a_crash_but_not_a_persons_later_edit() {
        let (_folder, root, edits) = folder_with(&["a.ts", "b.ts"]);
        let crashed = Checkout::open(&root).unwrap();
        crashed.write(&edits).unwrap();
        assert!(Checkout::open(&root).err().unwrap().to_string().contains("another locmend"));
        std::fs::write(root.join("b.ts"), "theirs").unwrap();
        assert_eq!(crashed.journal.restore().unwrap().files, [root.join("a.ts")]);
        assert_eq!(
            (crashed.read("a.ts").unwrap(), crashed.read("b.ts").unwrap()),
            (b"old\r\n".into(), b"theirs".into())
        );
    }
}
