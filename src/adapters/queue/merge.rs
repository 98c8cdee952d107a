//! Joins the handoffs of a build that comes in parts, so that the build still gets one pull request.

use super::{Evidence, Handoff, Issue, Queue, evidence_beside};
use crate::base::files::real_path;
use crate::suite::report::artifacts::has_extension;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

impl Handoff {
    /// No failure is dropped: two suites may each have a test of one name, and one's pass says nothing of the other.
    fn join(&mut self, part: Self) {
        add_new(&mut self.automation_issues, part.automation_issues);
        let not_run: BTreeSet<String> = std::mem::take(&mut self.not_run).into_iter().chain(part.not_run).collect();
        self.set_not_run(not_run.into_iter().collect());
        let others = self.other_failures.get_or_insert_default();
        add_new(others, part.other_failures.unwrap_or_default());
        let queued: HashSet<&String> = self.automation_issues.iter().map(|issue| &issue.test_name).collect();
        others.retain(|issue| !queued.contains(&issue.test_name));
    }
}

impl Queue {
    /// Loses no handoff that waits under the same tag: one of the same code is joined, and another is left alone.
    pub fn add(&self, mut part: Handoff, mut evidence: Evidence) -> Result<PathBuf> {
        let _turn = turn_in(&self.folder);
        let code = |it: &Handoff| [&it.branch, &it.commit].map(|name| name.clone().unwrap_or_default());
        let mut path = self.path_of(&part.build_tag);
        if path.exists() && Handoff::peek(&path).is_none_or(|other| code(&other) != code(&part)) {
            path = self.path_of(&format!("{}-{:.8}", part.build_tag, crate::base::files::digest(&code(&part))));
        }
        if let Some(mut whole) = Handoff::peek(&path) {
            whole.join(part);
            for (test, extract) in Evidence::read(&evidence_beside(&path)).tests {
                evidence.tests.entry(test).or_insert(extract);
            }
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
        let own = real_path(&self.folder).ok();
        let files = others.filter(|other| real_path(&other.folder).ok() != own).flat_map(|other| {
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
        for (handoff, evidence) in builds.into_values().filter(|(handoff, _)| !handoff.automation_issues.is_empty()) {
            let failures = handoff.automation_issues.len();
            written.push((self.add(handoff, evidence)?, failures));
        }
        // Last, so that nothing is lost to a crash; and at all, so that shards on a lasting volume are not queued twice.
        for file in &files {
            std::fs::remove_file(file).with_context(|| format!("cannot move {} into the queue", file.display()))?;
            _ = std::fs::remove_file(evidence_beside(file));
        }
        Ok(written)
    }
}

/// Held from reading a handoff to replacing or moving it, so that what another process adds meanwhile is not lost.
pub(super) fn turn_in(folder: &Path) -> impl Sized + use<> {
    // Where a folder cannot be locked, the threads of this process still take turns.
    static IN_THIS_PROCESS: Mutex<()> = Mutex::new(());
    let turn = IN_THIS_PROCESS.lock();
    _ = std::fs::create_dir_all(folder);
    (std::fs::File::open(folder).ok().filter(|folder| folder.lock().is_ok()), turn)
}

/// A test comes once, though a set-up test runs in every shard. The later account stands, if it names a locator.
fn add_new(known: &mut Vec<Issue>, more: Vec<Issue>) {
    let places: HashMap<String, usize> = known.iter().map(|issue| issue.test_name.clone()).zip(0..).collect();
    for issue in more {
        match places.get(&issue.test_name) {
            Some(_) if issue.failed_selector.is_empty() => {}
            Some(place) => known[*place] = issue,
            None => known.push(issue),
        }
    }
}
