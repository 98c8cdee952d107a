//! A claim on a name in a folder that several machines share.
//!
//! Each claim is a file `<name>.<n>`, made only if it does not exist. Its holder keeps writing to it and deletes it at
//! the end, so one that has gone quiet is a crash. Nobody takes such a file over: the next claim is `<n + 1>`.

use crate::base::files::temporary_prefix;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

const FORMAT_VERSION: u32 = 1;
const BEATS_A_LEASE: u32 = 6;

/// Where a file lock can be trusted to tell that its holder has died.
static MACHINE: LazyLock<String> = LazyLock::new(|| {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    format!("{} {}", sysinfo::System::host_name().unwrap_or_default(), boot.trim())
});

#[derive(Serialize, Deserialize)]
struct Holder {
    version: u32,
    run: String,
    /// Empty when the file could not be locked.
    machine: String,
    lease_s: u64,
}

pub struct Lease {
    folder: PathBuf,
    name: String,
    number: u32,
    /// Earlier holders that never let go.
    pub crashes: usize,
    /// Dropping it stops the renewals.
    _renewing: Sender<()>,
}

/// The claims on a name, by number.
fn claims(folder: &Path, name: &str) -> Vec<(u32, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let numbered = entries.filter_map(|entry| {
        Some((entry.file_name().to_str()?.strip_prefix(name)?.strip_prefix('.')?.parse().ok()?, entry.path()))
    });
    numbered.collect()
}

fn holder(claim: &Path) -> Option<Holder> {
    serde_json::from_slice(&std::fs::read(claim).ok()?).ok()
}

fn is_live(claim: &Path, now: SystemTime, default_lease: Duration) -> bool {
    let (Ok(file), holder) = (File::open(claim), holder(claim)) else { return claim.exists() };
    if holder.as_ref().is_some_and(|holder| holder.machine == *MACHINE) && file.try_lock_shared().is_ok() {
        return false;
    }
    let quiet =
        file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| now.duration_since(at).ok());
    quiet.is_none_or(|quiet| quiet < holder.map_or(default_lease, |holder| Duration::from_secs(holder.lease_s)))
}

impl Lease {
    /// `None` while another worker holds the name.
    pub fn take(folder: &Path, name: &str, length: Duration) -> Result<Option<Self>> {
        Self::try_take(folder, name, length).with_context(|| format!("cannot write a claim in {}", folder.display()))
    }

    fn try_take(folder: &Path, name: &str, length: Duration) -> Result<Option<Self>> {
        std::fs::create_dir_all(folder)?;
        let mut draft =
            tempfile::Builder::new().prefix(&temporary_prefix()).make_in(folder, |path| File::create_new(path))?;
        let machine = if draft.as_file().try_lock().is_ok() { MACHINE.clone() } else { String::new() };
        let run = crate::base::process::run_id().to_owned();
        draft.write_all(&serde_json::to_vec(&Holder {
            version: FORMAT_VERSION,
            run,
            machine,
            lease_s: length.as_secs(),
        })?)?;
        draft.as_file().sync_data()?;
        // The file server's clock, since the workers' own may disagree.
        let now = draft.as_file().metadata()?.modified()?;
        let has_rival = |own: u32| claims(folder, name).iter().any(|(n, path)| *n != own && is_live(path, now, length));
        let earlier = claims(folder, name);
        let number = earlier.iter().map(|(number, _)| number.saturating_add(1)).max().unwrap_or(1);
        if has_rival(0) {
            return Ok(None);
        }
        let mut file = match draft.persist_noclobber(folder.join(format!("{name}.{number}"))) {
            Err(failed) if failed.error.kind() == std::io::ErrorKind::AlreadyExists => return Ok(None),
            made => made?,
        };
        let (renewing, stopped) = channel::<()>();
        std::thread::spawn(move || {
            while stopped.recv_timeout(length / BEATS_A_LEASE) == Err(RecvTimeoutError::Timeout) {
                _ = file.write_all(b"\n").and_then(|()| file.sync_data());
            }
        });
        // A claim that was let go since the listing is no crash.
        let crashes = earlier.iter().filter(|(n, path)| *n != number && path.exists()).count();
        let lease = Self { folder: folder.to_owned(), name: name.to_owned(), number, crashes, _renewing: renewing };
        // The listing may have been out of date, and the number with it.
        Ok((!has_rival(number)).then_some(lease))
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{}.{}", self.name, self.number))
    }

    fn is_own_file(&self) -> bool {
        holder(&self.path()).is_some_and(|holder| holder.run == crate::base::process::run_id())
    }

    /// False once this worker has stalled for so long that another took over.
    pub fn is_held(&self) -> bool {
        self.is_own_file() && claims(&self.folder, &self.name).iter().all(|(number, _)| *number <= self.number)
    }

    /// Forgets the earlier crashes.
    pub fn clear_record(&self) {
        for (_, path) in claims(&self.folder, &self.name).into_iter().filter(|(number, _)| *number < self.number) {
            _ = std::fs::remove_file(path);
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A panic is a crash, and has to count as one.
        if !std::thread::panicking() && self.is_own_file() {
            _ = std::fs::remove_file(self.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_mins(1);

    fn claim_from_elsewhere(path: &Path, quiet: Duration) {
        std::fs::write(path, r#"{"version":1,"run":"other","machine":"another","lease_s":60}"#).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() - quiet).unwrap();
    }

    #[test]
    fn a_name_has_one_holder_until_that_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let take = |name| Lease::take(folder.path(), name, MINUTE).unwrap();
        let first = take("1.json").unwrap();
        assert!(take("1.json").is_none() && take("1.json.json").is_some());
        drop(first);
        assert_eq!(take("1.json").unwrap().crashes, 0);
    }

    #[test]
    fn another_machines_claim_holds_until_it_has_been_quiet_for_its_lease() {
        let folder = tempfile::tempdir().unwrap();
        let take = || Lease::take(folder.path(), "a", Duration::from_secs(1)).unwrap();
        claim_from_elsewhere(&folder.path().join("a.1"), MINUTE / 2);
        assert!(take().is_none());
        claim_from_elsewhere(&folder.path().join("a.1"), MINUTE * 2);
        let lease = take().unwrap();
        assert!(lease.crashes == 1 && lease.is_held());
        claim_from_elsewhere(&folder.path().join("a.3"), Duration::ZERO);
        assert!(!lease.is_held());
    }

    #[test]
    fn a_holder_renews_its_claim() {
        let folder = tempfile::tempdir().unwrap();
        let lease = Lease::take(folder.path(), "a", Duration::from_millis(60)).unwrap().unwrap();
        let is_renewed = |_| {
            std::thread::sleep(Duration::from_millis(20));
            std::fs::read(lease.path()).unwrap().ends_with(b"\n\n")
        };
        assert!((0..3000).any(is_renewed) && lease.is_held());
    }
}
