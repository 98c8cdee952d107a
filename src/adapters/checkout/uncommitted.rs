//! What the tests would see here, and a fix's commit would not hold.
//!
//! A CI job leaves much in its checkout that no test depends on: reports, caches, a lock file that an install
//! touched, a `.env` with the place to test. Those are the job's surroundings, as ignored files are.

use super::git::{Git, bytes};
use crate::base::settings::{FILE_NAME, Settings};
use crate::base::text::regex;
use crate::suite::report::TestRun;
use crate::suite::report::stamps::is_likely_report;
use aho_corasick::AhoCorasick;
use anyhow::Result;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// Enough to show a person what is meant.
const MAX_NAMED: usize = 5;
/// Larger files are generated or bundled.
const MAX_SOURCE_BYTES: u64 = 1 << 20;

pub struct Uncommitted<'a> {
    git: Git,
    top: PathBuf,
    /// From the top to the suite's root.
    prefix: &'a str,
    settings: &'a Settings,
}

pub(super) fn is_code(path: &str) -> bool {
    regex!(r"\.(?:[cm]?[jt]sx?|java|kts?|groovy|gradle|feature|vue|svelte|py|rb|cs|sh)$").is_match(path)
}

pub(super) fn is_data(path: &str) -> bool {
    regex!(r"\.(?:json|csv|ya?ml|properties|xml|txt|sql|har|html)$").is_match(path)
}

fn is_surroundings(path: &str) -> bool {
    let locks = regex!(r"(?:^|/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|[^/]*\.lock(?:b|file)?)$");
    let set_up =
        regex!(r"(?:^|/)(?:\.env(?:\.[^/]*)?|[^/]*\.env(?:\.json)?|\.npmrc|\.yarnrc[^/]*|\.pnp\.[^/]*|\.git\w+)$");
    let words = regex!(r"\.(?:md|log|d\.ts|tsbuildinfo)$");
    let folders = regex!(
        r"(?:^|/)(?:node_modules|site-packages|__pycache__|\.pytest_cache|\.yarn|\.github|\.idea|\.vscode|\.locmend|test-results|test-output|(?:playwright|blob|allure|mochawesome)-re(?:port|sults)|(?:surefire|failsafe)-reports)/"
    );
    [locks, set_up, words, folders].iter().any(|kind| kind.is_match(path))
}

impl<'a> Uncommitted<'a> {
    pub fn of(git: &'a Git, settings: &'a Settings) -> Self {
        let (at_top, top) = git.at_top();
        Self { git: at_top, top, prefix: &git.prefix, settings }
    }

    fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&bytes(self.git.program(arguments))?)
            .split_terminator('\0')
            .map(Into::into)
            .collect())
    }

    fn may_matter(&self, path: &str) -> bool {
        let Settings { quarantine, queue, local_files, .. } = self.settings;
        let is_declared = |own: &str| {
            let names = |it: &String| {
                Path::new(own).starts_with(it) || glob::Pattern::new(it).is_ok_and(|glob| glob.matches(own))
            };
            own == FILE_NAME
                || own == quarantine.file
                || (Path::new(own).starts_with(queue) && !is_code(own))
                || local_files.iter().filter(|it| !it.is_empty()).any(names)
        };
        let shared = self.prefix.split_inclusive('/').zip(path.split_inclusive('/')).take_while(|(a, b)| a == b);
        let shared: usize = shared.map(|(folder, _)| folder.len()).sum();
        let from_root = "../".repeat(self.prefix[shared..].matches('/').count()) + &path[shared..];
        !is_surroundings(path) && !is_declared(&from_root)
    }

    /// Some repositories track a report, which every run then rewrites.
    fn is_report(&self, path: &str) -> bool {
        is_likely_report(Path::new(path))
            && !regex!(r"(?i)fixture|resources|data").is_match(path)
            && TestRun::read(&self.top.join(path), &self.top).is_ok_and(|report| report.is_some())
    }

    /// The first few files, from the top of the work tree.
    pub fn files(&self) -> Result<Vec<String>> {
        let status = ["-c", "core.fileMode=false", "status", "--porcelain", "-z", "--no-renames"];
        let status = self.list(&[&status[..], &["--untracked-files=all", "--ignore-submodules=untracked"]].concat())?;
        let index = self.list(&["ls-files", "-v", "-z"])?;
        let (mut changed, mut added) = (BTreeSet::new(), BTreeSet::new());
        for (state, path) in status.iter().filter_map(|line| line.split_at_checked(3)) {
            if state.contains(['?', 'A']) { &mut added } else { &mut changed }.insert(path);
        }
        let index = index.iter().filter_map(|line| line.split_at_checked(2)).filter(|(_, path)| !added.contains(path));
        let (flags, tracked): (Vec<&str>, Vec<&str>) = index.unzip();
        // `status` passes over files that are assumed unchanged, or marked as outside a sparse checkout.
        let hidden = flags.iter().zip(&tracked).filter(|(flag, path)| **flag != "H " && self.top.join(path).is_file());
        changed.extend(hidden.map(|(_, path)| *path));
        changed.retain(|path| self.may_matter(path));
        added.retain(|path| self.may_matter(path));

        let changed = changed.into_iter().filter(|path| !self.is_report(path) && !self.git.has_committed_bytes(path));
        let added = self.in_use(&added, &tracked)?.into_iter().filter(|path| !self.is_report(path));
        Ok(changed.chain(added).take(MAX_NAMED).map(str::to_owned).collect())
    }

    /// The first few files that commits change which are on this branch alone, and so under no pull request.
    pub fn unpushed_files(&self) -> Result<Vec<String>> {
        let pushed = self.git.branch().map(|branch| format!("refs/remotes/{}/{branch}", self.settings.remote));
        let Some(base) = pushed.and_then(|pushed| self.git.ask(&["merge-base", "HEAD", &pushed])) else {
            return Ok(Vec::new());
        };
        let files = self.list(&["diff-tree", "-r", "--name-only", "-z", &base, "HEAD"])?;
        Ok(files.into_iter().filter(|path| self.may_matter(path)).take(MAX_NAMED).collect())
    }

    /// Of the files that no commit has, those that a runner finds by itself or that committed code names.
    fn in_use<'p>(&self, added: &BTreeSet<&'p str>, tracked: &[&str]) -> Result<BTreeSet<&'p str>> {
        let folders: HashSet<&str> =
            tracked.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at])).collect();
        let is_output =
            regex!(r"(?i)(?:^|/)\.|^(?:target|build|dist|out|coverage|vendor|[^/]*(?:report|result|output)[^/]*)/");
        // Configs and tests. Those that lie deeper in a new folder are another project's, which the job has unpacked.
        let is_found = regex!(
            r"^(?:playwright\.config\.|wdio\.conf\.|pom\.xml$|pytest\.ini$|(?:[^/]+/)?(?:conftest|test_[^/]+)\.py$|(?:build|settings)\.gradle|(?:[^/]+/)?[^/]+\.(?:spec|e2e|cy)\.[cm]?[jt]sx?$)"
        );
        // What a set-up test saves for the others.
        let is_sign_in = regex!(r"(?i)(?:state|auth|cookies?|session)[^/]*\.json$|auth/");
        let (mut used, mut named) = (BTreeSet::new(), Vec::new());
        for path in added.iter().copied() {
            // The nearest folder that the repository has, and the rest of the path.
            let home = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).find(|it| folders.contains(it));
            let (home, rest) = path.split_at(home.map_or(0, str::len));
            let is_among_sources = !self.prefix.starts_with(home);
            if is_output.is_match(rest) {
                continue;
            }
            if is_found.is_match(rest) || path.contains("-snapshots/") || (is_among_sources && is_code(path)) {
                used.insert(path);
            } else if is_code(path) {
                let module = regex!(r"(?:/index)?\.\w+$").replace(rest, "");
                named.extend(["'", "\"", "."].map(|end| (format!("/{module}{end}"), path)));
            } else if is_data(path) && !is_likely_report(Path::new(rest)) && !is_sign_in.is_match(rest) {
                named.extend(["/", "'", "\"", " "].map(|start| (format!("{start}{rest}"), path)));
            }
        }
        if !named.is_empty() {
            let names = AhoCorasick::new(named.iter().map(|(name, _)| name))?;
            for file in tracked.iter().filter(|file| is_code(file) && !is_surroundings(file)) {
                let text = crate::base::files::read_up_to(&self.top.join(file), MAX_SOURCE_BYTES).unwrap_or_default();
                used.extend(names.find_overlapping_iter(&text).map(|found| named[found.pattern().as_usize()].1));
            }
        }
        Ok(used)
    }
}
