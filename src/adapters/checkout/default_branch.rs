//! The repository's default branch, which a CI job's checkout does not tell by itself.

use super::git::Git;
use crate::base::settings::variable;
use std::time::Duration;

const REMOTE_LIMIT: Duration = Duration::from_secs(15);

pub fn find(git: Option<&Git>, remote: &str) -> Option<String> {
    let Some(git) = git else { return named_by_ci() };
    let noted = git.ask(&["symbolic-ref", "--short", &format!("refs/remotes/{remote}/HEAD")]);
    let of_ci = || named_by_ci().filter(|_| is_the_jobs_repository(git, remote));
    // On a branch, a person is waiting, and a clone has noted the answer.
    let of_remote = || git.branch().is_none().then(|| named_by_remote(git, remote)).flatten();
    let usual = || {
        let exists = |name: &&str| {
            let references = [format!("refs/heads/{name}"), format!("refs/remotes/{remote}/{name}")];
            git.ask(&["for-each-ref", &references[0], &references[1]]).is_some()
        };
        ["main", "master"].into_iter().find(exists).map(str::to_owned)
    };
    noted.and_then(|name| Some(name.split_once('/')?.1.to_owned())).or_else(of_ci).or_else(of_remote).or_else(usual)
}

fn named_by_ci() -> Option<String> {
    let of_actions = || {
        let event: serde_json::Value =
            serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()?;
        Some(event["repository"]["default_branch"].as_str()?.to_owned())
    };
    let of_jenkins =
        || variable("BRANCH_NAME").filter(|_| variable("BRANCH_IS_PRIMARY").is_some_and(|it| it == "true"));
    let named = ["CI_DEFAULT_BRANCH", "BUILDKITE_PIPELINE_DEFAULT_BRANCH"].into_iter().find_map(variable);
    named.or_else(of_actions).or_else(of_jenkins)
}

/// A job may check out its tests from another repository.
fn is_the_jobs_repository(git: &Git, remote: &str) -> bool {
    let own = ["GITHUB_REPOSITORY", "CI_PROJECT_PATH"].into_iter().find_map(variable);
    let url = git.remote_url(remote).filter(|url| url.contains("://") || url.contains('@'));
    own.zip(url).is_none_or(|(own, url)| url.to_lowercase().trim_end_matches(".git").ends_with(&own.to_lowercase()))
}

fn named_by_remote(git: &Git, remote: &str) -> Option<String> {
    git.remote_url(remote)?;
    let listed = git.program(&["ls-remote", "--symref", "--", remote, "HEAD"]).run(REMOTE_LIMIT).ok()?.stdout;
    Some(listed.lines().next()?.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD")?.to_owned())
}
