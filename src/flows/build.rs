//! Runs the user's own test command.

use crate::adapters::checkout::Checkout;
use crate::base::settings::Settings;
use crate::suite::runner::{Ran, WholeSuite};
use anyhow::Result;
use std::path::Path;

/// No healer edits the checkout meanwhile, since an unverified edit could turn the build green.
pub fn run(suite: &WholeSuite, root: &Path, settings: &Settings) -> Result<Ran> {
    let _unedited = Checkout::keep_unedited(root)?;
    suite.run(root, settings)
}
