//! One handoff in a worker's hands, from its claim to its last place.

use super::lease::Lease;
use super::{Evidence, Handoff, evidence_beside};
use crate::base::files::{digest, write_atomically};
use crate::suite::report::artifacts::modified;
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tracing::info;

/// A file that stops in the middle is taken to be still growing until it has not changed for this long.
const WRITERS_PAUSE: Duration = Duration::from_secs(10);

/// The right to work on a file. It has no lease if the file is not locmend's to move.
pub struct Claim {
    pub path: PathBuf,
    pub(super) lease: Option<Lease>,
}

/// A handoff that has been read, and still waits in the queue.
pub struct Taken {
    pub path: PathBuf,
    pub handoff: Handoff,
    pub evidence: Evidence,
    /// Of its bytes.
    pub digest: String,
    /// When it was written, which is the same for every worker.
    pub written: jiff::Timestamp,
}

fn stops_in_the_middle(bytes: &[u8]) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(&crate::base::text::decode(bytes).0)
        .is_err_and(|error| error.is_eof())
}

pub(super) fn is_being_written(path: &Path) -> bool {
    let is_young = |time: std::time::SystemTime| time.elapsed().map_or(true, |age| age < WRITERS_PAUSE);
    modified(path).is_some_and(is_young) && std::fs::read(path).is_ok_and(|bytes| stops_in_the_middle(&bytes))
}

/// An empty file whose time is that of the last try.
pub(super) fn deferral_of(handoff: &Path) -> PathBuf {
    handoff.with_file_name("deferred").join(handoff.file_stem().unwrap_or_default())
}

impl Claim {
    /// Sends the handoff to the back of the queue, so that one that can never be delivered blocks no other.
    pub fn defer(&self) {
        if self.lease.is_some() {
            _ = write_atomically(&deferral_of(&self.path), &[]);
        }
    }

    /// How many workers died with this handoff.
    pub fn crashes(&self) -> usize {
        self.lease.as_ref().map_or(0, |lease| lease.crashes)
    }

    /// A handoff that cannot be read, or keeps killing its workers, goes to `failed/` with the cause beside it.
    pub fn read(&self, max_crashes: usize) -> Result<Taken> {
        if self.crashes() >= max_crashes {
            return self.set_aside(&format!("stopped {} workers, who never finished it", self.crashes()));
        }
        self.wait_for_writer()?;
        let path = &self.path;
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the handoff {}", path.display()))?;
        let mut handoff = match Handoff::parse(&bytes) {
            Ok(handoff) => handoff,
            Err(cause) if self.lease.is_some() => return self.set_aside(&format!("is not a handoff: {cause:#}")),
            Err(cause) => bail!("{} is not a handoff: {cause:#}. Write one with `locmend triage`", path.display()),
        };
        if handoff.build_tag.trim().is_empty() {
            handoff.build_tag = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        let written = handoff.created_at.parse().ok().or_else(|| modified(path)?.try_into().ok());
        Ok(Taken {
            path: path.clone(),
            evidence: Evidence::read(&evidence_beside(path)),
            digest: digest(&[bytes]),
            written: written.unwrap_or_else(jiff::Timestamp::now),
            handoff,
        })
    }

    fn wait_for_writer(&self) -> Result<()> {
        if is_being_written(&self.path) {
            info!("{} is incomplete; waiting for its writer.", self.path.display());
        }
        // Our own clock too, since the file's time may lie in the future.
        let (mut seen, mut since) = (modified(&self.path), Instant::now());
        while is_being_written(&self.path) && since.elapsed() < WRITERS_PAUSE {
            crate::base::process::check_interrupt()?;
            std::thread::sleep(Duration::from_millis(100));
            if seen != modified(&self.path) {
                (seen, since) = (modified(&self.path), Instant::now());
            }
        }
        Ok(())
    }

    fn set_aside(&self, cause: &str) -> Result<Taken> {
        let moved = self.move_to("failed")?;
        write_atomically(&moved.with_extension("error.txt"), format!("This file {cause}\n").as_bytes())?;
        bail!("{} {cause}. It was moved to {}; mend it and move it back", self.path.display(), moved.display())
    }

    pub fn check_held(&self) -> Result<()> {
        ensure!(self.lease.as_ref().is_none_or(Lease::is_held), "this worker stalled, and another took its handoff");
        Ok(())
    }

    /// A handoff that was written anew meanwhile stays, since nobody has seen what it holds now.
    pub fn finish(&self, taken: &Taken) -> Result<()> {
        self.check_held()?;
        let _turn = if self.lease.is_some() { self.path.parent().map(super::merge::turn_in) } else { None };
        let is_replaced = || std::fs::read(&self.path).is_ok_and(|bytes| digest(&[bytes]) != taken.digest);
        if self.lease.is_none() || is_replaced() { Ok(()) } else { self.move_to("processed").map(drop) }
    }

    fn move_to(&self, subfolder: &str) -> Result<PathBuf> {
        let folder = self.path.with_file_name(subfolder);
        let target = folder.join(self.path.file_name().unwrap_or_default());
        let moved = std::fs::create_dir_all(&folder).and_then(|()| std::fs::rename(&self.path, &target));
        moved.with_context(|| format!("cannot move {} to {}", self.path.display(), folder.display()))?;
        _ = std::fs::rename(evidence_beside(&self.path), evidence_beside(&target));
        _ = std::fs::remove_file(deferral_of(&self.path));
        self.lease.iter().for_each(Lease::clear_record);
        Ok(target)
    }
}
