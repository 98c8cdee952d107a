//! Turns verified fixes into commits on a given parent, which need not be the commit that was checked out.

use super::record::{BUILT_ON, MADE_FOR};
use super::{Undeliverable, splice, text};
use crate::adapters::checkout::commit::{Commit, Version};
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::Taken;
use crate::base::text::decode;
use crate::base::text::ticked;
use crate::flows::heal::outcome::{Outcome, Reason, VerifiedFix};
use crate::rules::precedent::Fingerprint;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::ops::Range;

/// Gives each new change its commit, and returns the last. `earlier` are the fixes that `parent` has already.
pub fn build(git: &Git, parent: &str, earlier: &[Fingerprint], outcome: &mut Outcome, taken: &Taken) -> Result<String> {
    let versions = versions(git, parent, outcome)?;
    let (mut placed, mut misfits) = (Vec::new(), Vec::new());
    for (index, fix) in outcome.fixes.iter().enumerate().filter(|(_, fix)| fix.is_new()) {
        match versions.get(&fix.file).and_then(|version| place(fix, outcome, version, earlier)) {
            Some(Place::At(range)) => placed.push((index, range)),
            _ => misfits.push((
                fix.source.fingerprint.site.clone(),
                Reason::BranchMoved.because(format!(
                    "{} would change to {}, but the branch to commit on, at {parent:.10}, has other code at {}:{}.",
                    ticked(&fix.old),
                    ticked(&fix.new),
                    fix.file,
                    fix.line
                )),
            )),
        }
    }
    if !misfits.is_empty() {
        return Err(Undeliverable(misfits).into());
    }
    let change_of = |index: usize| outcome.fixes[..=index].iter().filter(|fix| !fix.is_copy).count();
    let changes: Vec<_> = placed.chunk_by(|one, next| change_of(one.0) == change_of(next.0)).collect();
    let (mut commits, mut so_far) = (Vec::new(), Vec::new());
    for change in &changes {
        so_far.extend(change.iter().map(|(index, range)| (&outcome.fixes[*index], range)));
        let fixes: Vec<&VerifiedFix> = change.iter().map(|(index, _)| &outcome.fixes[*index]).collect();
        let mut files = Vec::new();
        for version in versions.values().filter(|version| fixes.iter().any(|fix| fix.file == version.file)) {
            files.push((
                version,
                content(version, so_far.iter().copied().filter(|(it, _)| it.file == version.file).collect())?,
            ));
        }
        let told = text::commit_message(&fixes, &taken.handoff.build_tag);
        commits.push(Commit { files, message: format!("{told}\n{MADE_FOR}{}\n{BUILT_ON}{parent}", taken.digest) });
    }
    let ids = git.commit(parent, &commits)?;
    for (change, id) in changes.iter().zip(&ids) {
        change.iter().for_each(|(index, _)| outcome.fixes[*index].commit = Some(id.clone()));
    }
    Ok(ids.last().map_or(parent, String::as_str).to_owned())
}

/// Marks the fixes that the branch has gained since the build, as when their pull request was merged meanwhile.
pub fn mark_present(git: &Git, branch: &str, tip: &str, outcome: &mut Outcome) -> Result<()> {
    let versions = versions(git, tip, outcome)?;
    for index in 0..outcome.fixes.len() {
        let fix = &outcome.fixes[index];
        if let Some(Place::Done) = versions.get(&fix.file).and_then(|version| place(fix, outcome, version, &[])) {
            outcome.fixes[index].already_in.get_or_insert(branch.to_owned());
        }
    }
    Ok(())
}

fn versions(git: &Git, commit: &str, outcome: &Outcome) -> Result<BTreeMap<String, Version>> {
    let found = outcome.edits.iter().filter_map(|edit| git.version(commit, &edit.file).transpose());
    found.map(|version| version.map(|version| (version.file.clone(), version))).collect()
}

enum Place {
    At(Range<usize>),
    /// The new code is there.
    Done,
}

fn place(fix: &VerifiedFix, outcome: &Outcome, version: &Version, earlier: &[Fingerprint]) -> Option<Place> {
    let (original, source) =
        (decode(&outcome.edits.iter().find(|edit| edit.file == fix.file)?.original).0, &fix.source);
    let mut codes = vec![source.code.as_str(), original.get(source.range.clone())?];
    codes.extend(earlier.iter().filter(|it| it.site == source.fingerprint.site).map(|it| it.new.as_str()));
    let (range, which) = splice::find(&original, &source.range, &decode(&version.bytes).0, &codes)?;
    Some(if which == 0 { Place::Done } else { Place::At(range) })
}

fn content(version: &Version, mut fixes: Vec<(&VerifiedFix, &Range<usize>)>) -> Result<Vec<u8>> {
    let (original, encoding) = decode(&version.bytes);
    let mut text = original.to_string();
    fixes.sort_by_key(|(_, range)| std::cmp::Reverse(range.start));
    for (fix, range) in fixes {
        text.replace_range(range.clone(), &splice::with_line_endings_of(&original, &fix.source.code));
    }
    let is_lossless = encoding.encode(&original).as_ref() == Some(&version.bytes);
    let bytes = if is_lossless { encoding.encode(&text) } else { None };
    bytes.with_context(|| format!("the encoding of {} on the branch cannot hold the fix", version.file))
}
