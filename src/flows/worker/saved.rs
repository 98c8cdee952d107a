//! Verified fixes that have not been delivered yet. They lie in the git directory, where no outside text is written.

use crate::adapters::checkout::Checkout;
use crate::adapters::queue::Taken;
use crate::base::files::write_atomically;
use crate::flows::heal::outcome::{FixSource, Outcome};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Version 1 lacks only fields that have a default.
const FORMAT_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Contents<O, S> {
    version: u32,
    /// The commit that the fixes were verified on.
    head: Option<String>,
    outcome: O,
    /// One for each fix; the outcome's own JSON is the public one, and leaves them out.
    sources: Vec<S>,
}

pub struct SavedBatch {
    path: PathBuf,
}

impl SavedBatch {
    pub fn of(checkout: &Checkout, taken: &Taken) -> Self {
        Self { path: checkout.private_folder.join("locmend-batches").join(format!("{}.json", taken.digest)) }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn save(&self, head: Option<&str>, outcome: &Outcome) -> Result<()> {
        let sources = outcome.fixes.iter().map(|fix| &fix.source).collect();
        let contents = Contents { version: FORMAT_VERSION, head: head.map(str::to_owned), outcome, sources };
        write_atomically(&self.path, &serde_json::to_vec(&contents)?)
    }

    /// What was verified on another commit proves nothing here, and a batch with no fix may have one by now.
    pub fn load(&self, head: Option<&str>) -> Option<Outcome> {
        let saved: Contents<Outcome, FixSource> = serde_json::from_slice(&std::fs::read(&self.path).ok()?).ok()?;
        let Contents { version, mut outcome, sources, .. } = saved;
        outcome.fixes.iter_mut().zip(sources).for_each(|(fix, source)| fix.source = source);
        outcome.runner_starts = 0;
        outcome.model_usage = crate::rules::usage::Usage::default();
        (version <= FORMAT_VERSION && saved.head.as_deref() == head && !outcome.fixes.is_empty()).then_some(outcome)
    }

    pub fn forget(&self) {
        _ = std::fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_batch_is_resumed_only_with_a_fix_and_on_the_commit_that_verified_it() {
        let folder = tempfile::tempdir().unwrap();
        let saved = SavedBatch { path: folder.path().join("batch.json") };
        saved.save(Some("abc"), &Outcome::default()).unwrap();
        assert!(saved.load(Some("abc")).is_none());

        let fix = json!({"file": "a.ts", "line": 1, "old": "'#a'", "new": "'#b'", "grade": "matched", "tests": [],
            "related_tests": [], "not_rerun": [], "evidence": ""});
        let outcome = Outcome { fixes: vec![serde_json::from_value(fix).unwrap()], ..Outcome::default() };
        saved.save(Some("abc"), &outcome).unwrap();
        assert_eq!(saved.load(Some("abc")).unwrap().fixes[0].new, "'#b'");
        assert!(saved.load(Some("def")).is_none());
    }
}
