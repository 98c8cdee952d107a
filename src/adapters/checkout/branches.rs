//! Which branch was built, and which is the default.

use super::git::Git;
use crate::base::settings::{Settings, variable};

pub struct Branches {
    /// Unknown for a detached checkout that no variable names.
    pub built: Option<String>,
    pub default: String,
}

impl Branches {
    /// `recorded` is the branch that triage saw, which a later job's checkout may not tell.
    pub fn of(git: Option<&Git>, settings: &Settings, recorded: Option<&str>) -> Self {
        let named = Some(settings.default_branch.clone()).filter(|name| !name.is_empty());
        let default =
            named.or_else(|| super::default_branch::find(git, &settings.remote)).unwrap_or_else(|| "main".to_owned());
        Self { built: git.and_then(Git::branch).or(recorded.map(str::to_owned)).or_else(named_by_ci), default }
    }

    /// For a build that names its own branch, which need not be the checkout's.
    pub fn with_built(self, branch: &str) -> Self {
        if branch == self.base() { self } else { Self { built: Some(branch.to_owned()), ..self } }
    }

    /// The branch that a pull request targets, and that a green run is kept under.
    pub fn base(&self) -> &str {
        self.built.as_ref().unwrap_or(&self.default)
    }

    pub fn for_baselines(&self) -> Vec<String> {
        vec![self.base().to_owned(), self.default.clone()]
    }
}

/// CI checks out a detached commit, and names the branch in a variable.
fn named_by_ci() -> Option<String> {
    let names = [
        "GITHUB_HEAD_REF",
        "GITHUB_REF_NAME",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
        "CI_COMMIT_REF_NAME",
        "CHANGE_BRANCH",
        "BRANCH_NAME",
        "GIT_BRANCH",
    ];
    Some(names.into_iter().find_map(variable)?.trim_start_matches("origin/").to_owned())
}
