//! The application's recent commits as evidence: which one replaced an id, a class or a label, and with what.

use crate::base::text::{clip, regex};
use git2::{Diff, DiffOptions, Patch, Repository};
use std::path::Path;

const MAX_COMMITS: usize = 100;
const MAX_FILES_A_COMMIT: usize = 500;
const MAX_LINE_BYTES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rename {
    pub old: String,
    pub new: String,
    /// Abbreviated; empty for work that is not committed.
    pub commit: String,
    pub subject: String,
    pub file: String,
}

/// The lines that recent commits changed in place, newest first.
#[derive(Default)]
pub struct History {
    changes: Vec<Rename>,
}

impl History {
    /// History only adds evidence, so a repository that cannot be read gives none.
    pub fn read(folder: &Path) -> Self {
        let mut history = Self::default();
        _ = history.add_uncommitted(folder);
        _ = history.add_commits(folder);
        history
    }

    fn add_commits(&mut self, folder: &Path) -> Result<(), git2::Error> {
        let repository = Repository::discover(folder)?;
        let mut walk = repository.revwalk()?;
        walk.push_head()?;
        for id in walk.take(MAX_COMMITS) {
            let commit = repository.find_commit(id?)?;
            if commit.parent_count() != 1 {
                continue;
            }
            let Ok(parent) = commit.parent(0) else { continue };
            let diff =
                repository.diff_tree_to_tree(Some(&parent.tree()?), Some(&commit.tree()?), Some(&mut options()))?;
            self.add_diff(&diff, &format!("{:.10}", commit.id().to_string()), &subject_of(&commit))?;
        }
        Ok(())
    }

    fn add_uncommitted(&mut self, folder: &Path) -> Result<(), git2::Error> {
        let repository = Repository::discover(folder)?;
        let head = repository.head()?.peel_to_tree()?;
        self.add_diff(&repository.diff_tree_to_workdir_with_index(Some(&head), Some(&mut options()))?, "", "")
    }

    fn add_diff(&mut self, diff: &Diff, commit: &str, subject: &str) -> Result<(), git2::Error> {
        for (index, delta) in diff.deltas().enumerate().take(MAX_FILES_A_COMMIT) {
            let file = delta.new_file().path().unwrap_or(Path::new("")).to_string_lossy().into_owned();
            let Some(patch) = is_application_file(&file).then(|| Patch::from_diff(diff, index).ok()?).flatten() else {
                continue;
            };
            let cited =
                |(old, new)| Rename { old, new, commit: commit.into(), subject: subject.into(), file: file.clone() };
            self.changes.extend(changed_lines(&patch)?.into_iter().map(cited));
        }
        Ok(())
    }

    /// What stands where `value` stood, in the newest commit that changed nothing around it.
    pub fn rename_of(&self, value: &str) -> Option<Rename> {
        self.changes.iter().find_map(|change| {
            let new = replacement(&change.old, &change.new, value)?;
            Some(Rename { old: value.to_owned(), new, ..change.clone() })
        })
    }
}

/// The ids and subjects of what `later` has and `earlier` lacks, newest first. `None` if either is not here.
pub fn commits_between(folder: &Path, earlier: &str, later: &str, most: usize) -> Option<Vec<(String, String)>> {
    let repository = Repository::discover(folder).ok()?;
    let mut walk = repository.revwalk().ok()?;
    walk.push(later.parse().ok()?).ok()?;
    walk.hide(earlier.parse().ok()?).ok()?;
    let described = |id| Some((format!("{id}"), subject_of(&repository.find_commit(id).ok()?)));
    walk.take(most).map(|id| described(id.ok()?)).collect()
}

fn options() -> DiffOptions {
    let mut options = DiffOptions::new();
    options.context_lines(0).max_size(1 << 20);
    options
}

fn subject_of(commit: &git2::Commit) -> String {
    clip(String::from_utf8_lossy(commit.message_bytes()).lines().next().unwrap_or_default(), 80)
}

fn is_application_file(path: &str) -> bool {
    !regex!(r"(?i)(?:^|/)(?:tests?|e2e|cypress|playwright|__tests__)/|\.(?:spec|test|page|cy)\.|\.(?:md|lock|snap|svg|map|s?css)$|-lock\.|Page\.java$").is_match(path)
}

/// Each removed line with the most similar line that its hunk added.
fn changed_lines(patch: &Patch) -> Result<Vec<(String, String)>, git2::Error> {
    let mut pairs = Vec::new();
    for hunk in 0..patch.num_hunks() {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for index in 0..patch.num_lines_in_hunk(hunk)?.min(40) {
            let line = patch.line_in_hunk(hunk, index)?;
            let side = if line.origin() == '-' { &mut removed } else { &mut added };
            side.extend(
                (line.content().len() <= MAX_LINE_BYTES)
                    .then(|| String::from_utf8_lossy(line.content()).trim().to_owned()),
            );
        }
        for old in removed.iter().filter(|old| !added.contains(old)) {
            let alike =
                added.iter().map(|new| (strsim::sorensen_dice(old, new), new)).max_by(|a, b| a.0.total_cmp(&b.0));
            pairs.extend(alike.filter(|(likeness, _)| *likeness >= 0.5).map(|(_, new)| (old.clone(), new.clone())));
        }
    }
    Ok(pairs)
}

fn replacement(old_line: &str, new_line: &str, value: &str) -> Option<String> {
    let is_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let stands_alone =
        |line: &str, at: usize| !line[..at].ends_with(is_name) && !line[at + value.len()..].starts_with(is_name);
    let place = |line: &str| line.match_indices(value).map(|(at, _)| at).find(|at| stands_alone(line, *at));
    if value.is_empty() || place(new_line).is_some() {
        return None;
    }
    let at = place(old_line)?;
    // The rest of the line must be the same. Otherwise another element may have taken the place of this one.
    let new = new_line.strip_prefix(&old_line[..at])?.strip_suffix(&old_line[at + value.len()..])?;
    (!new.is_empty() && old_line.len() > value.len() && !new.contains(['<', '>', '"'])).then(|| new.to_owned())
}

#[cfg(test)]
mod tests {
    use super::replacement;

    #[test]
    fn only_a_value_that_changed_in_place_is_a_rename() {
        let old = r#"<button id="pay" class="big">Pay</button>"#;
        assert_eq!(replacement(old, r#"<button id="settle" class="big">Pay</button>"#, "pay").unwrap(), "settle");
        assert_eq!(replacement(old, r#"<button id="cancel" class="big">Cancel</button>"#, "pay"), None);
        assert_eq!(replacement(old, r#"<button id="pay" class="small">Pay</button>"#, "pay"), None);
        assert_eq!(replacement(r#"<a id="pay-later">"#, r#"<a id="buy-later">"#, "pay"), None);
    }
}
