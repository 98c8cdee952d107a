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
    pub prefix: String,
}

pub struct Commit {
    pub file: String,
    pub content: Vec<u8>,
    pub message: String,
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

    /// The branch that is being built. CI checks out a detached commit and names the branch in a variable.
    pub fn branch(&self) -> Option<String> {
        let names =
            ["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "CHANGE_BRANCH", "BRANCH_NAME", "GIT_BRANCH"];
        let named = || names.into_iter().find_map(variable).map(|name| name.trim_start_matches("origin/").to_owned());
        self.ask(&["symbolic-ref", "--short", "HEAD"]).or_else(named)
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

    /// Builds the commits on top of `HEAD` and names the last as `branch`. The index is not touched.
    pub fn commit(&self, branch: &str, commits: &[Commit]) -> Result<Vec<String>> {
        let repository =
            Repository::open(&self.folder).context("cannot open the git repository; `--apply` works without it")?;
        let mut parent = repository.head()?.peel_to_commit()?;
        let signature = self.identity()?;
        let mut ids = Vec::new();
        for commit in commits {
            // Only the program applies `autocrlf` and filters such as LFS.
            let blob = output(
                git(&self.root, &["hash-object", "-w", "--stdin", &format!("--path={}", commit.file)])
                    .input(&commit.content),
            )?;
            let (path, base) = (format!("{}{}", self.prefix, commit.file), parent.tree()?);
            let is_executable = base.get_path(Path::new(&path))?.filemode() == i32::from(FileMode::BlobExecutable);
            let mode = if is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
            let tree = TreeUpdateBuilder::new()
                .upsert(&path, blob.parse::<Oid>()?, mode)
                .create_updated(&repository, &base)?;
            let id = repository.commit(
                None,
                &signature,
                &signature,
                &commit.message,
                &repository.find_tree(tree)?,
                &[&parent],
            )?;
            parent = repository.find_commit(id)?;
            ids.push(id.to_string());
        }
        repository.branch(branch, &parent, false).with_context(|| format!("cannot create the branch {branch}"))?;
        Ok(ids)
    }

    fn identity(&self) -> Result<Signature<'static>> {
        let identity = self.ask(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
        let known = identity.split_once(" <").and_then(|(name, rest)| Some((name, rest.split_once('>')?.0)));
        let (name, email) = known.unwrap_or(("locmend", "locmend@localhost"));
        Ok(Signature::now(name, email)?)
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
