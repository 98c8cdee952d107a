//! The probes' files, which travel inside the binary.

use crate::base::files::{state_folder, write_atomically};
use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_bytes!(concat!("../../../probes/", $name)) as &[u8])),*] };
}

const FILES: [(&str, &[u8]); 25] = files![
    "probe.jar",
    "browser/look.js",
    "browser/settle.js",
    "browser/watch.js",
    "node/capture.cjs",
    "node/index.cjs",
    "node/playwright-driver.cjs",
    "node/own-traces.cjs",
    "node/playwright-test.cjs",
    "node/scout.cjs",
    "node/scout-test.cjs",
    "node/suite-tracing.cjs",
    "node/wdio.cjs",
    "python/locmend_probe-1.dist-info/METADATA",
    "python/locmend_probe-1.dist-info/entry_points.txt",
    "python/locmend_probe/__init__.py",
    "python/locmend_probe/attempts.py",
    "python/locmend_probe/capture.py",
    "python/locmend_probe/playwright_labels.py",
    "python/locmend_probe/report.py",
    "python/locmend_probe/scout.py",
    "python/locmend_probe/selenium_recorder.py",
    "python/locmend_probe/selenium_wire.py",
    "python/locmend_probe/stacks.py",
    "python/locmend_rerun.py"
];

/// Not in a temporary folder: a build daemon may outlive the run, and a JVM whose agent is gone does not start.
pub fn install(root: &Path) -> Result<PathBuf> {
    let digest = FILES.iter().fold(Sha256::new(), |digest, (_, bytes)| digest.chain_update(bytes)).finalize();
    let folder = state_folder(root)?.join(format!("probes/{:.16}", format!("{digest:x}")));
    ensure!(
        folder.to_str().is_some_and(|path| !path.contains(['"', '='])),
        "a JVM cannot load an agent from {}, since the path holds a quote, `=` or bytes that are not UTF-8",
        folder.display()
    );
    for (name, bytes) in FILES {
        if std::fs::read(folder.join(name)).ok().as_deref() != Some(bytes) {
            write_atomically(&folder.join(name), bytes)?;
        }
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_probe_is_written_again() {
        let root = tempfile::tempdir().unwrap();
        let jar = install(root.path()).unwrap().join("probe.jar");
        std::fs::write(&jar, "cut off").unwrap();
        install(root.path()).unwrap();
        assert!(std::fs::read(jar).unwrap() == FILES[0].1);
    }
}
