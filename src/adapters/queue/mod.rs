//! The folder of handoffs between triage and heal: write, claim, finish.

mod claim;
mod evidence;
mod handoff;
mod lease;
mod merge;

pub use claim::{Claim, Taken};
pub use evidence::{Evidence, Extract};
pub use handoff::{Handoff, Issue};

use crate::base::files::real_path;
use crate::base::files::{digest, write_atomically};
use crate::base::settings::Settings;
use crate::base::text::{clip, slug};
use crate::suite::report::artifacts::{has_extension, modified};
use anyhow::{Context, Result};
use lease::Lease;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Queue {
    pub folder: PathBuf,
}

fn evidence_beside(handoff: &Path) -> PathBuf {
    handoff.with_extension("evidence.gz")
}

impl Queue {
    pub fn write(&self, handoff: &Handoff, evidence: &Evidence) -> Result<PathBuf> {
        Self::write_to(self.path_of(&handoff.build_tag), handoff, evidence)
    }

    fn write_to(path: PathBuf, handoff: &Handoff, evidence: &Evidence) -> Result<PathBuf> {
        // The evidence goes first, since a healer may start as soon as the handoff appears.
        if evidence.tests.is_empty() {
            _ = std::fs::remove_file(evidence_beside(&path));
        } else {
            write_atomically(&evidence_beside(&path), &evidence.to_bytes()?)?;
        }
        write_atomically(&path, format!("{}\n", serde_json::to_string_pretty(handoff)?).as_bytes())?;
        Ok(path)
    }

    pub fn path_of(&self, build_tag: &str) -> PathBuf {
        let (name, letters) = (slug(build_tag), |text: &str| text.chars().filter(|it| it.is_alphanumeric()).count());
        // Two tags that differ only in what the slug drops must not share a file.
        let distinction =
            if letters(&name) < letters(build_tag) { format!("-{:.8}", digest(&[build_tag])) } else { String::new() };
        self.folder.join(format!("{name}{distinction}.json"))
    }

    /// The handoff given by its path or its build tag.
    pub fn named(&self, name: &Path) -> Result<PathBuf> {
        let places = [name.to_owned(), self.folder.join(name), self.path_of(&name.to_string_lossy())];
        let found = places.into_iter().find(|place| place.is_file());
        found.with_context(|| {
            format!("no handoff {}; give a file, or the tag of a build in {}", name.display(), self.folder.display())
        })
    }

    /// The handoffs in the order to take them: the preferred build's, then the longest untried. `tracked` files come last, and
    /// only if they are handoffs, since a repository may have a folder of this name.
    pub fn waiting(&self, preferred: Option<&str>, tracked: &[PathBuf]) -> Vec<PathBuf> {
        let Ok(folder) = real_path(&self.folder) else { return Vec::new() };
        let preferred = preferred.and_then(|tag| real_path(self.path_of(tag)).ok());
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<PathBuf> = files
            .filter(|path| has_extension(path, &["json"]) && path.is_file())
            .filter(|path| !tracked.contains(path) || Handoff::peek(path).is_some())
            .collect();
        files.sort_by_cached_key(|path| {
            let is_preferred = Some(path) == preferred.as_ref();
            (
                !is_preferred,
                tracked.contains(path),
                claim::is_being_written(path),
                modified(path).max(modified(&claim::deferral_of(path))),
                path.clone(),
            )
        });
        files
    }

    /// `None` if another worker has the handoff, or has finished it. One from outside the queue is its owner's.
    pub fn claim(&self, path: &Path, may_move: bool, settings: &Settings) -> Result<Option<Claim>> {
        let folder = real_path(path).ok().and_then(|path| Some(path.parent()?.to_owned()));
        if folder.is_none() {
            return Ok(None);
        } else if !may_move || folder != real_path(&self.folder).ok() {
            return Ok(Some(Claim { path: path.to_owned(), lease: None }));
        }
        // A file's name may be too long to take a number.
        let lease = self.lease(&clip(&path.file_name().unwrap_or_default().to_string_lossy(), 120), settings)?;
        Ok(lease.filter(|_| path.exists()).map(|lease| Claim { path: path.to_owned(), lease: Some(lease) }))
    }

    /// Moves a finished handoff back to `path`, unless that is taken. Tells whether it lies there now.
    pub fn take_back(path: &Path, its_digest: &str) -> Result<bool> {
        let holds_it = |path: &Path| std::fs::read(path).is_ok_and(|bytes| digest(&[bytes]) == its_digest);
        let finished = path.with_file_name("processed").join(path.file_name().unwrap_or_default());
        if !path.exists() && holds_it(&finished) {
            _ = std::fs::rename(evidence_beside(&finished), evidence_beside(path));
            std::fs::rename(&finished, path).with_context(|| format!("cannot move {} back", finished.display()))?;
        }
        Ok(holds_it(path))
    }

    /// Waits until no other worker of this queue is talking to the forge.
    pub fn wait_for_turn(&self, claim: &Claim, settings: &Settings) -> Result<Option<Lease>> {
        while claim.lease.is_some() {
            if let Some(turn) = self.lease("shipping", settings)? {
                turn.clear_record();
                return Ok(Some(turn));
            }
            crate::base::process::check_interrupt()?;
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(None)
    }

    fn lease(&self, name: &str, settings: &Settings) -> Result<Option<Lease>> {
        Lease::take(&self.folder.join("claims"), name, Duration::from_secs(settings.lease_s))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_that_differ_in_other_alphabets_have_files_of_their_own() {
        let queue = Queue { folder: PathBuf::new() };
        assert_ne!(queue.path_of("вход-1"), queue.path_of("оплата-1"));
        assert_eq!(queue.path_of("nightly/88"), Path::new("nightly-88.json"));
    }
}
