//! Joins the handoffs of a build that comes in parts, so that the build still gets one pull request.

use super::{Evidence, Handoff, Issue, Queue, evidence_beside};
use crate::report::artifacts::has_extension;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;

impl Handoff {
    fn join(&mut self, part: Self) {
        add_new(&mut self.automation_issues, part.automation_issues);
        add_new(self.other_failures.get_or_insert_default(), part.other_failures.unwrap_or_default());
    }
}

impl Queue {
    /// Loses no handoff that waits under the same tag: one of the same code is joined, and another is left alone.
    pub fn add(&self, mut part: Handoff, mut evidence: Evidence) -> Result<PathBuf> {
        static ADDING: Mutex<()> = Mutex::new(());
        let _turn = ADDING.lock();
        let code = |it: &Handoff| [&it.branch, &it.commit].map(|name| name.clone().unwrap_or_default());
        let mut path = self.path_of(&part.build_tag);
        if Handoff::peek(&path).is_some_and(|other| code(&other) != code(&part)) {
            path = self.path_of(&format!("{}-{:.8}", part.build_tag, crate::files::digest(&code(&part))));
        }
        if let Some(mut whole) = Handoff::peek(&path) {
            whole.join(part);
            evidence.tests.extend(Evidence::read(&evidence_beside(&path)).tests);
            part = whole;
        }
        Self::write_to(path, &part, &evidence)
    }
    /// Moves the other queues' handoffs here, one for each build. `hold` sees each whole one first.
    /// Gives each file written, and its number of failures.
    pub fn absorb(
        &self,
        others: impl Iterator<Item = Self>,
        hold: impl Fn(&mut Handoff) -> Result<()>,
    ) -> Result<Vec<(PathBuf, usize)>> {
        let own = self.folder.canonicalize().ok();
        let files = others.filter(|other| other.folder.canonicalize().ok() != own).flat_map(|other| {
            std::fs::read_dir(other.folder).into_iter().flatten().flatten().map(|entry| entry.path())
        });
        let files: Vec<PathBuf> = files.filter(|file| has_extension(file, &["json"])).collect();

        let mut builds: BTreeMap<String, (Handoff, Evidence)> = BTreeMap::new();
        for file in &files {
            let part = std::fs::read(file).map_err(Into::into).and_then(|bytes| Handoff::parse(&bytes));
            let part =
                part.with_context(|| format!("{} is not a handoff; delete it and merge again", file.display()))?;
            let evidence = Evidence::read(&evidence_beside(file));
            let Some((whole, all_evidence)) = builds.get_mut(&part.build_tag) else {
                builds.insert(part.build_tag.clone(), (part, evidence));
                continue;
            };
            ensure!(
                whole.commit.as_ref().zip(part.commit.as_ref()).is_none_or(|(one, other)| one == other),
                "{} is of another commit than the other shards of build {}; give each build its own --build",
                file.display(),
                part.build_tag
            );
            whole.join(part);
            all_evidence.tests.extend(evidence.tests);
        }

        builds.values_mut().try_for_each(|(handoff, _)| hold(handoff))?;
        let mut written = Vec::new();
        for (handoff, evidence) in builds.values().filter(|(handoff, _)| !handoff.automation_issues.is_empty()) {
            written.push((self.write(handoff, evidence)?, handoff.automation_issues.len()));
        }
        // Last, so that nothing is lost to a crash; and at all, so that shards on a lasting volume are not queued twice.
        for file in &files {
            std::fs::remove_file(file).with_context(|| format!("cannot move {} into the queue", file.display()))?;
            _ = std::fs::remove_file(evidence_beside(file));
        }
        Ok(written)
    }
}

/// A set-up test runs in every shard.
fn add_new(known: &mut Vec<Issue>, more: Vec<Issue>) {
    let names: HashSet<String> = known.iter().map(|issue| issue.test_name.clone()).collect();
    known.extend(more.into_iter().filter(|issue| !names.contains(&issue.test_name)));
}
