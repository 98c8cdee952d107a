//! Commits on a branch that is never checked out. git2 builds them; the `git` program filters and pushes.

use crate::process::Program;
use crate::settings::variable;
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use git2::{FileMode, Oid, Repository, Signature, build::TreeUpdateBuilder};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_mins(5);

pub struct Git {
    root: PathBuf,
    /// The git directory of this work tree.
    pub folder: PathBuf,
    /// From the top of the work tree to the root, which may be a subfolder.
    prefix: String,
}

pub struct Commit {
    pub file: String,
    pub content: Vec<u8>,
    pub message: String,
}

/// One file's new blob on top of a commit.
struct Change<'a> {
    parent: &'a str,
    /// From the top of the work tree.
    path: String,
    blob: String,
    is_executable: bool,
    message: &'a str,
}

fn git(root: &Path, arguments: &[&str]) -> Program {
    // Without optional locks, `git status` leaves the index as it is.
    Program::new("git", root)
        .args(arguments)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_LITERAL_PATHSPECS", "1")
}

fn output(program: Program) -> Result<String> {
    let finished = program.run(TIME_LIMIT)?;
    ensure!(finished.succeeded, "git said: {}", finished.tail(8));
    Ok(finished.stdout.trim_end().to_owned())
}

impl Git {
    pub fn discover(root: &Path) -> Option<Self> {
        let places = output(git(root, &["rev-parse", "--absolute-git-dir", "--show-prefix"])).ok()?;
        let (folder, prefix) = places.split_once('\n').unwrap_or((&places, ""));
        Some(Self { root: root.to_owned(), folder: folder.into(), prefix: prefix.to_owned() })
    }

    fn ask(&self, arguments: &[&str]) -> Option<String> {
        output(git(&self.root, arguments)).ok().filter(|answer| !answer.is_empty())
    }

    pub fn head(&self) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "HEAD"])
    }

    pub fn branch(&self) -> Option<String> {
        self.ask(&["symbolic-ref", "--short", "HEAD"])
    }

    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let remote_head = self.ask(&["symbolic-ref", "--short", &format!("refs/remotes/{remote}/HEAD")]);
        let local = || {
            self.ask(&[
                "for-each-ref",
                "--count=1",
                "--format=%(refname:short)",
                "refs/heads/main",
                "refs/heads/master",
            ])
        };
        remote_head.and_then(|name| Some(name.split_once('/')?.1.to_owned())).or_else(local)
    }

    pub fn remote_url(&self, remote: &str) -> Option<String> {
        self.ask(&["config", "--get", &format!("remote.{remote}.url")])
    }

    /// Whether the file is tracked and as the last commit has it.
    pub fn is_committed(&self, file: &str) -> bool {
        output(git(&self.root, &["status", "--porcelain", "--ignored", "--untracked-files", "--", file]))
            .is_ok_and(|changes| changes.is_empty())
    }

    pub fn is_tracked(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.ask(&["ls-files", "--", &path.to_string_lossy()]).is_some())
    }

    /// Builds the commits on top of `HEAD` and names the last as `branch`. The index is not touched.
    pub fn commit(&self, branch: &str, commits: &[Commit]) -> Result<Vec<String>> {
        let repository = Repository::open(&self.folder).ok();
        let (mut parent, mut ids) = (self.head().context("there is no commit to build on")?, Vec::new());
        for commit in commits {
            // Only the program applies `autocrlf` and filters such as LFS.
            let hash = git(&self.root, &["hash-object", "-w", "--stdin", &format!("--path={}", commit.file)]);
            let blob = output(hash.input(&commit.content))?;
            let is_executable =
                self.ask(&["ls-tree", "HEAD", "--", &commit.file]).is_some_and(|entry| entry.starts_with("100755"));
            let change = Change {
                parent: &parent,
                path: format!("{}{}", self.prefix, commit.file),
                blob,
                is_executable,
                message: &commit.message,
            };
            parent = match &repository {
                Some(repository) => self.commit_in_memory(repository, &change)?,
                None => self.commit_by_program(&change)?,
            };
            ids.push(parent.clone());
        }
        output(git(&self.root, &["branch", "--no-track", "--", branch, &parent]))
            .with_context(|| format!("cannot create the branch {branch}"))?;
        Ok(ids)
    }

    fn commit_in_memory(&self, repository: &Repository, change: &Change) -> Result<String> {
        let parent = repository.find_commit(change.parent.parse()?)?;
        let mode = if change.is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
        let tree = TreeUpdateBuilder::new()
            .upsert(&change.path, change.blob.parse::<Oid>()?, mode)
            .create_updated(repository, &parent.tree()?)?;
        let (name, email) = self.identity();
        let signature = Signature::now(&name, &email)?;
        Ok(repository
            .commit(None, &signature, &signature, change.message, &repository.find_tree(tree)?, &[&parent])?
            .to_string())
    }

    /// For what git2 cannot open, such as SHA-256 and reftable repositories.
    fn commit_by_program(&self, change: &Change) -> Result<String> {
        let (scratch, (name, email)) = (tempfile::tempdir()?, self.identity());
        let identity = ["-c", &format!("user.name={name}"), "-c", &format!("user.email={email}")];
        let run = |arguments: &[&str]| {
            output(git(&self.root, &identity).args(arguments).env("GIT_INDEX_FILE", scratch.path().join("index")))
        };
        let mode = if change.is_executable { "100755" } else { "100644" };
        run(&["read-tree", change.parent])?;
        run(&["update-index", "--cacheinfo", mode, &change.blob, &change.path])?;
        run(&["commit-tree", &run(&["write-tree"])?, "-p", change.parent, "-m", change.message])
    }

    fn identity(&self) -> (String, String) {
        let identity = self.ask(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
        let known = identity.split_once(" <").and_then(|(name, rest)| Some((name, rest.split_once('>')?.0)));
        let (name, email) = known.unwrap_or(("locmend", "locmend@localhost"));
        (name.to_owned(), email.to_owned())
    }

    /// `credential` is an origin and the token for it, which goes through the environment and never into a file.
    pub fn push(&self, remote: &str, branch: &str, credential: Option<(&str, &str)>) -> Result<()> {
        let reference = format!("refs/heads/{branch}");
        let mut push =
            git(&self.root, &["push", "--porcelain", "--no-verify", "--", remote, &format!("{reference}:{reference}")]);
        if let Some((origin, token)) = credential {
            let header = format!("Authorization: Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{token}")));
            let first: usize = variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
            // The empty value drops the header that a CI checkout has set, which would be sent as well.
            for (index, value) in (first..).zip(["", &header]) {
                push = push
                    .env(&format!("GIT_CONFIG_KEY_{index}"), format!("http.{origin}/.extraheader"))
                    .env(&format!("GIT_CONFIG_VALUE_{index}"), value);
            }
            push = push.env("GIT_CONFIG_COUNT", (first + 2).to_string());
        }
        output(push).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_in_a_subfolder_gets_its_commit_whatever_the_object_format() {
        for format in ["sha1", "sha256"] {
            let folder = tempfile::tempdir().unwrap();
            let run = |arguments: &[&str]| {
                output(
                    git(folder.path(), &["-c", "user.name=t", "-c", "user.email=t@t", "-c", "commit.gpgsign=false"])
                        .args(arguments),
                )
                .unwrap()
            };
            crate::files::write_atomically(&folder.path().join("e2e/a.ts"), b"old").unwrap();
            run(&["init", &format!("--object-format={format}")]);
            run(&["add", "."]);
            run(&["commit", "-m", "Add"]);
            let commit = Commit { file: "a.ts".into(), content: b"new".into(), message: "Fix".into() };
            Git::discover(&folder.path().join("e2e")).unwrap().commit("fix", &[commit]).unwrap();
            assert_eq!(
                (run(&["show", "fix:e2e/a.ts"]), run(&["status", "--porcelain"])),
                ("new".into(), String::new())
            );
        }
    }
}
