//! Fetching and pushing, with no change to the user's refs.

use super::git::Git;
use crate::base::settings::variable;
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

pub struct Remote {
    pub git: Git,
    pub(super) name: String,
}

impl Remote {
    /// `credential` is an origin and the token for it, which goes through the environment and never into a file.
    pub fn new(git: &Git, name: &str, credential: Option<(&str, &str)>) -> Self {
        let mut git = git.clone();
        if let Some((origin, token)) = credential {
            let header = format!("Authorization: Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{token}")));
            let first = variable("GIT_CONFIG_COUNT").and_then(|count| count.parse::<u16>().ok()).map_or(0, usize::from);
            // The empty value drops the header that a CI checkout has set, which would be sent as well.
            for (index, value) in (first..).zip([String::new(), header]) {
                git.variables.push((format!("GIT_CONFIG_KEY_{index}"), format!("http.{origin}/.extraheader")));
                git.variables.push((format!("GIT_CONFIG_VALUE_{index}"), value));
            }
            git.variables.push(("GIT_CONFIG_COUNT".to_owned(), (first + 2).to_string()));
        }
        Self { git, name: name.to_owned() }
    }

    /// The commit that the branch has there, fetched if it is not here. `None` if there is no such branch.
    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        let reference = format!("refs/heads/{branch}");
        let unreachable = || format!("cannot fetch {branch} from `{}`", self.name);
        let listed = self.git.run(&["ls-remote", "--", &self.name, &reference]).with_context(unreachable)?;
        let tip = listed.lines().find_map(|line| line.strip_suffix(&reference)?.strip_suffix('\t'));
        tip.map(|tip| self.fetch(tip).map(|()| tip.to_owned()).with_context(unreachable)).transpose()
    }

    pub fn fetch(&self, commit: &str) -> Result<()> {
        let git = &self.git;
        if git.run(&["cat-file", "-e", commit]).is_ok() {
            return Ok(());
        }
        // A depth cuts the commit off from its parents, which would break `git pull` for someone on a branch.
        let may_cut = git.run(&["rev-parse", "--is-shallow-repository"])? == "true" && git.branch().is_none();
        let fetch = ["fetch", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
        let fetch = git.program(&fetch).args(may_cut.then_some("--depth=1")).args(["--", &self.name, commit]);
        super::git::output(fetch).map(drop)
    }

    /// Succeeds only while the branch is at `expected` there.
    pub fn delete(&self, branch: &str, expected: &str) -> Result<()> {
        self.push("", branch, Some(expected), &[])
    }

    /// Succeeds only while the branch is at `expected` there, or is absent for `None`.
    pub fn push(&self, commit: &str, branch: &str, expected: Option<&str>, files: &[&str]) -> Result<()> {
        let lease = format!("--force-with-lease=refs/heads/{branch}:{}", expected.unwrap_or_default());
        let options = ["--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", &lease];
        let push = || {
            // Hooks are skipped, and with them the one that uploads what LFS keeps.
            if !files.is_empty()
                && self.git.run(&[&["check-attr", "filter", "--"], files].concat())?.contains(": filter: lfs")
            {
                self.git.run(&["lfs", "push", &self.name, commit])?;
            }
            let target = ["--", &self.name, &format!("{commit}:refs/heads/{branch}")];
            self.git.run(&[&["push"], &options[..], &target].concat())
        };
        push().map(drop).with_context(|| format!("cannot push {branch}"))
    }
}
