//! Commits that are never checked out. git2 builds them, and the `git` program filters and signs.

use super::git::{Git, bytes, output};
use crate::base::files::digest;
use anyhow::{Context, Result, ensure};
use git2::{FileMode, Oid, Repository, Signature, build::TreeUpdateBuilder};

/// A digest of the commit's parent and tree. Amending or rebasing keeps the message, and so breaks the seal.
const SEAL: &str = "Locmend-Seal: ";

/// A file as a commit has it.
pub struct Version {
    /// From the root.
    pub file: String,
    /// As they would be checked out.
    pub bytes: Vec<u8>,
    mode: FileMode,
    /// The blob is not these bytes, as under LFS or `working-tree-encoding`.
    is_filtered: bool,
}

pub struct Commit<'a> {
    /// Each with its new content.
    pub files: Vec<(&'a Version, Vec<u8>)>,
    pub message: String,
}

impl Version {
    /// Of a file that a commit is to add.
    pub fn absent(file: &str) -> Self {
        Self { file: file.to_owned(), bytes: Vec::new(), mode: FileMode::Blob, is_filtered: false }
    }
}

fn seal(parent: &str, tree: &str) -> String {
    format!("{SEAL}{}", digest(&[parent, tree]))
}

impl Git {
    /// `None` if the commit has no regular file there.
    pub fn version(&self, commit: &str, file: &str) -> Result<Option<Version>> {
        let entry = self.run(&["ls-tree", commit, "--", file])?;
        let (mode, blob) = match entry.split_whitespace().collect::<Vec<_>>()[..] {
            ["100644", _, blob, ..] => (FileMode::Blob, blob),
            ["100755", _, blob, ..] => (FileMode::BlobExecutable, blob),
            _ => return Ok(None),
        };
        let stored = bytes(self.program(&["cat-file", "blob", blob]))?;
        let checked_out = bytes(self.program(&["cat-file", "--filters", &format!("{commit}:{}{file}", self.prefix)]))?;
        // Line endings are best left as they are stored: converting them back may not give the same.
        let without_returns = |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
        let is_filtered = without_returns(&stored) != without_returns(&checked_out);
        let bytes = if is_filtered { checked_out } else { stored };
        Ok(Some(Version { file: file.to_owned(), bytes, mode, is_filtered }))
    }

    /// Builds the commits on top of `parent`, and gives their ids. No ref and no index is touched.
    pub fn commit(&self, parent: &str, commits: &[Commit]) -> Result<Vec<String>> {
        let must_sign = self.ask(&["config", "--type=bool", "commit.gpgsign"]).is_some_and(|value| value == "true");
        let (repository, identity) = (Repository::open(&self.folder).ok().filter(|_| !must_sign), self.identity());
        let mut ids: Vec<String> = Vec::new();
        for commit in commits {
            let mut blobs = Vec::new();
            for (Version { file, is_filtered, mode, .. }, content) in &commit.files {
                let filters = if *is_filtered { format!("--path={file}") } else { "--no-filters".to_owned() };
                let id = output(self.program(&["hash-object", "-w", "--stdin", &filters]).input(content))?;
                blobs.push(Blob { path: format!("{}{file}", self.prefix), id, mode: *mode });
            }
            let parent = ids.last().map_or(parent, String::as_str);
            let change = Change { parent, blobs, commit, identity: &identity };
            let in_memory = repository.as_ref().and_then(|repository| change.commit_in_memory(repository).ok());
            let id = in_memory.map_or_else(|| change.commit_by_program(self, must_sign), Ok)?;
            ids.push(id);
        }
        Ok(ids)
    }

    /// What follows `label` in a line of the commit's message.
    pub fn trailer(&self, commit: &str, label: &str) -> Option<String> {
        let text = self.ask(&["cat-file", "commit", commit])?;
        text.lines().find_map(|line| line.strip_prefix(label)).map(str::to_owned)
    }

    /// Whether locmend made this commit, and nobody has rewritten it.
    pub fn is_ours(&self, commit: &str) -> bool {
        let text = self.ask(&["cat-file", "commit", commit]).unwrap_or_default();
        let field = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
        text.lines().any(|line| line == seal(field("parent "), field("tree ")))
    }

    /// An interrupted batch may have made the branch already. One that holds a person's work is not moved.
    pub fn set_branch(&self, branch: &str, commit: &str) -> Result<()> {
        let existing = self.ask(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]);
        ensure!(
            existing.is_none_or(|tip| self.is_ours(&tip)),
            "the branch {branch} exists and holds someone's work; rename it, then run again"
        );
        let created = self.run(&["branch", "--force", "--no-track", "--", branch, commit]);
        created.map(drop).with_context(|| format!("cannot create the branch {branch}"))
    }

    /// The name and the address that commits bear.
    pub fn identity(&self) -> (String, String) {
        let identity = self.ask(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
        let known = identity.split_once(" <").and_then(|(name, rest)| Some((name, rest.split_once('>')?.0)));
        let (name, email) = known.unwrap_or(("locmend", "locmend@localhost"));
        (name.to_owned(), email.to_owned())
    }
}

struct Blob {
    /// From the top of the work tree.
    path: String,
    id: String,
    mode: FileMode,
}

/// New blobs on top of a commit.
struct Change<'a> {
    parent: &'a str,
    blobs: Vec<Blob>,
    commit: &'a Commit<'a>,
    identity: &'a (String, String),
}

impl Change<'_> {
    fn message(&self, tree: &str) -> String {
        format!("{}\n{}\n", self.commit.message, seal(self.parent, tree))
    }

    fn commit_in_memory(&self, repository: &Repository) -> Result<String> {
        let parent = repository.find_commit(self.parent.parse()?)?;
        let mut builder = TreeUpdateBuilder::new();
        for Blob { path, id, mode } in &self.blobs {
            builder.upsert(path, id.parse::<Oid>()?, *mode);
        }
        let tree = builder.create_updated(repository, &parent.tree()?)?;
        let (author, message) = (Signature::now(&self.identity.0, &self.identity.1)?, self.message(&tree.to_string()));
        Ok(repository.commit(None, &author, &author, &message, &repository.find_tree(tree)?, &[&parent])?.to_string())
    }

    /// For signing, and for what git2 cannot open: SHA-256 and reftable repositories, and partial clones.
    fn commit_by_program(&self, git: &Git, must_sign: bool) -> Result<String> {
        let (scratch, (name, email)) = (crate::base::files::private_folder()?, self.identity);
        let (name, email) = (format!("user.name={name}"), format!("user.email={email}"));
        let options = ["-c", &name, "-c", &email, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"];
        let run = |arguments: &[&str]| {
            output(git.program(&options).args(arguments).env("GIT_INDEX_FILE", scratch.path().join("index")))
        };
        run(&["read-tree", self.parent])?;
        for Blob { path, id, mode } in &self.blobs {
            run(&["update-index", "--add", "--cacheinfo", &format!("{:o}", u32::from(*mode)), id, path])?;
        }
        let tree = run(&["write-tree", "--missing-ok"])?;
        let signing = if must_sign { "--gpg-sign" } else { "--no-gpg-sign" };
        run(&["commit-tree", signing, &tree, "-p", self.parent, "-m", &self.message(&tree)])
    }
}
