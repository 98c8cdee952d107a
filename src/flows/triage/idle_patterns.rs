//! Finds the patterns in the settings that name no test, and so protect none.

use crate::adapters::store::Store;
use crate::base::settings::{Settings, patterns};
use crate::suite::source::Suite;
use std::path::Path;

/// One sentence for each. `seen` are names at hand; history and the source are read only if those are not enough.
pub fn find(root: &Path, settings: &Settings, seen: impl Iterator<Item = String>) -> Vec<String> {
    let mut idle = settings.test_patterns();
    let recorded =
        || Store::open_if_present(root).ok().flatten().and_then(|it| it.test_names().ok()).unwrap_or_default();
    let written = || Suite::open(root).map(|suite| suite.tests()).unwrap_or_default();
    let mut names = seen
        .chain(std::iter::once_with(recorded).flatten().map(|(_, name)| name))
        .chain(std::iter::once_with(written).flatten().map(|(id, _)| id.to_string()));
    while !idle.is_empty()
        && let Some(name) = names.next()
    {
        idle.retain(|(_, pattern)| !patterns::matches(pattern, &name));
    }
    let told =
        |(key, pattern)| format!("{pattern:?} in `{key}` names no known test; give a part of a test's name or file");
    idle.into_iter().map(told).collect()
}
