//! A fix is shipped as a commit, so the tests that verify it have to run on what that commit will hold.

use crate::adapters::checkout::git::Git;
use crate::adapters::checkout::uncommitted::Uncommitted;
use crate::base::settings::Settings;
use anyhow::{Result, ensure};

/// An error says why a fix that passed here might fail once it is shipped.
pub fn check(git: &Git, settings: &Settings, is_pushed: bool) -> Result<()> {
    let uncommitted = Uncommitted::of(git, settings);
    let files = uncommitted.files()?;
    ensure!(
        files.is_empty(),
        "the tests would run with uncommitted changes that a fix's commit would not hold, so nothing can be shipped: {}. \
         Commit or stash them, or heal with --apply. If the job itself writes them, name them in `local_files`",
        files.join(", ")
    );
    let files = if is_pushed { uncommitted.unpushed_files()? } else { Vec::new() };
    ensure!(
        files.is_empty(),
        "the tests would run with unpushed commits that the pull request would not hold, so nothing can be shipped: \
         they change {}. Push them, or heal with --no-push or --apply",
        files.join(", ")
    );
    Ok(())
}
