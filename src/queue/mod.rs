//! The folder of handoffs between triage and heal: write, take, finish.

mod evidence;
mod handoff;

pub use evidence::{Evidence, Extract};
pub use handoff::{Handoff, Issue};

use crate::files::write_atomically;
use crate::report::artifacts::{has_extension, modified};
use crate::text::slug;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

pub struct Queue {
    pub folder: PathBuf,
}

/// A handoff that has been read, and still waits in the queue.
pub struct Taken {
    pub path: PathBuf,
    pub handoff: Handoff,
    pub evidence: Evidence,
}

fn evidence_beside(handoff: &Path) -> PathBuf {
    handoff.with_extension("evidence.gz")
}

impl Queue {
    pub fn write(&self, handoff: &Handoff, evidence: &Evidence) -> Result<PathBuf> {
        let path = self.path_of(&handoff.build_tag);
        // The evidence goes first, since a healer may start as soon as the handoff appears.
        if evidence.tests.is_empty() {
            _ = std::fs::remove_file(evidence_beside(&path));
        } else {
            write_atomically(&evidence_beside(&path), &evidence.to_bytes()?)?;
        }
        write_atomically(&path, format!("{}\n", serde_json::to_string_pretty(handoff)?).as_bytes())?;
        Ok(path)
    }

    fn path_of(&self, build_tag: &str) -> PathBuf {
        self.folder.join(format!("{}.json", slug(build_tag)))
    }

    /// The handoff given by its path or its build tag.
    pub fn named(&self, name: &Path) -> Result<PathBuf> {
        let places = [name.to_owned(), self.folder.join(name), self.path_of(&name.to_string_lossy())];
        let found = places.into_iter().find(|place| place.is_file());
        found.with_context(|| {
            format!("no handoff {}; give a file, or the tag of a build in {}", name.display(), self.folder.display())
        })
    }

    /// The preferred build's handoff if it waits, else the oldest. A repository's own files are no handoffs.
    pub fn next(&self, preferred: Option<&str>, is_tracked: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        let preferred = preferred.map(|tag| self.path_of(tag)).filter(|path| path.is_file());
        let files = std::fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        let is_handoff = |path: &Path| std::fs::read(path).is_ok_and(|bytes| Handoff::parse(&bytes).is_ok());
        let files = files.filter(|path| path.is_file() && has_extension(path, &["json"]));
        let waiting = files
            .map(|path| (is_tracked(&path), modified(&path), path))
            .filter(|(is_tracked, _, path)| !is_tracked || is_handoff(path));
        preferred.or_else(|| Some(waiting.min()?.2))
    }

    /// With `may_move`, an unreadable handoff of this queue goes to `failed/`, with the cause beside it.
    pub fn take(&self, path: &Path, may_move: bool) -> Result<Taken> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the handoff {}", path.display()))?;
        let mut handoff = match Handoff::parse(&bytes) {
            Ok(handoff) => handoff,
            Err(cause) if may_move && self.holds(path) => {
                let moved = self.move_to("failed", path)?;
                write_atomically(&moved.with_extension("error.txt"), format!("{cause:#}\n").as_bytes())?;
                bail!(
                    "{} is not a handoff: {cause:#}. It was moved to {}; mend it and move it back",
                    path.display(),
                    moved.display()
                );
            }
            Err(cause) => bail!("{} is not a handoff: {cause:#}. Write one with `locmend triage`", path.display()),
        };
        if handoff.build_tag.trim().is_empty() {
            handoff.build_tag = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(Taken { path: path.to_owned(), handoff, evidence: Evidence::read(&evidence_beside(path)) })
    }

    /// A handoff named from outside the queue is its owner's, and stays where it is.
    pub fn finish(&self, taken: &Taken) -> Result<()> {
        if self.holds(&taken.path) { self.move_to("processed", &taken.path).map(drop) } else { Ok(()) }
    }

    fn holds(&self, path: &Path) -> bool {
        let folder = path.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned()));
        folder.is_some() && folder == self.folder.canonicalize().ok()
    }

    fn move_to(&self, subfolder: &str, path: &Path) -> Result<PathBuf> {
        let folder = self.folder.join(subfolder);
        let target = folder.join(path.file_name().unwrap_or_default());
        let moved = std::fs::create_dir_all(&folder).and_then(|()| std::fs::rename(path, &target));
        moved.with_context(|| format!("cannot move {} to {}", path.display(), folder.display()))?;
        _ = std::fs::rename(evidence_beside(path), evidence_beside(&target));
        Ok(target)
    }
}
