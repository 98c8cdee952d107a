//! Questions to the `git` program, which knows every layout of a repository.

use crate::base::files::real_path;
use crate::base::process::Program;
use crate::base::settings::variable;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_mins(5);

#[derive(Clone)]
pub struct Git {
    pub(super) root: PathBuf,
    /// The git directory of this work tree.
    pub folder: PathBuf,
    /// From the top of the work tree to the root, which may be a subfolder.
    pub(super) prefix: String,
    /// Given to every command, since in a partial clone any may fetch.
    pub(super) variables: Vec<(String, String)>,
}

pub(super) fn bytes(program: Program) -> Result<Vec<u8>> {
    let mut running = program.start()?;
    let finished = running.wait(TIME_LIMIT)?;
    ensure!(!finished.timed_out, "git did not end within {} s", TIME_LIMIT.as_secs());
    ensure!(finished.succeeded, "git said: {}", finished.tail(8));
    running.whole_stdout()
}

pub(super) fn output(program: Program) -> Result<String> {
    Ok(String::from_utf8_lossy(&bytes(program)?).trim_end().to_owned())
}

impl Git {
    fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), folder: PathBuf::new(), prefix: String::new(), variables: Vec::new() }
    }

    /// Git refuses another user's repository, as containers often have it. That is not the same as no repository.
    pub fn check_ownership(root: &Path) -> Result<()> {
        match Self::at(root).run(&["rev-parse"]) {
            Err(error) if error.to_string().contains("safe.directory") => Err(error),
            _ => Ok(()),
        }
    }

    pub fn discover(root: &Path) -> Option<Self> {
        let git = Self::at(root);
        let places = git.ask(&["rev-parse", "--absolute-git-dir", "--show-prefix"])?;
        let (folder, prefix) = places.split_once('\n').unwrap_or((&places, ""));
        Some(Self { folder: folder.into(), prefix: prefix.to_owned(), ..git })
    }

    pub(super) fn program(&self, arguments: &[&str]) -> Program {
        // Without optional locks, `git status` leaves the index as it is.
        let program = Program::new("git", &self.root)
            .args(arguments)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_LITERAL_PATHSPECS", "1")
            // Outside the terminal's process group, a question from ssh would hang until the time limit.
            .env("SSH_ASKPASS", variable("SSH_ASKPASS").unwrap_or_else(|| "false".to_owned()))
            .env("SSH_ASKPASS_REQUIRE", "force");
        self.variables.iter().fold(program, |program, (name, value)| program.env(name, value))
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        output(self.program(arguments))
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Option<String> {
        self.run(arguments).ok().filter(|answer| !answer.is_empty())
    }

    pub fn head(&self) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "HEAD"])
    }

    pub fn branch(&self) -> Option<String> {
        self.ask(&["symbolic-ref", "--short", "HEAD"])
    }

    pub fn user_name(&self) -> Option<String> {
        variable("GIT_AUTHOR_NAME").or_else(|| self.ask(&["config", "--get", "user.name"]))
    }

    pub fn remote_url(&self, remote: &str) -> Option<String> {
        self.ask(&["config", "--get", &format!("remote.{remote}.url")])
    }

    /// Whether the file is as the last commit has it. The bytes are compared too, since `status` passes over files
    /// that are ignored, assumed unchanged or in a submodule.
    pub fn is_committed(&self, file: &str) -> bool {
        self.run(&["status", "--porcelain", "--", file]).is_ok_and(|changes| changes.is_empty())
            && self.has_committed_bytes(file)
    }

    pub(super) fn has_committed_bytes(&self, file: &str) -> bool {
        let holds = |blob: String| {
            let gives = |option| self.ask(&["hash-object", option, "--", file]).is_some_and(|id| id == blob);
            gives("--no-filters") || gives("--filters")
        };
        self.ask(&["rev-parse", "--verify", &format!("HEAD:./{file}")]).is_some_and(holds)
    }

    /// The same repository, from the top of its work tree.
    pub(super) fn at_top(&self) -> (Self, PathBuf) {
        let top = self.root.ancestors().nth(self.prefix.matches('/').count()).unwrap_or(&self.root).to_owned();
        (Self { root: top.clone(), prefix: String::new(), ..self.clone() }, top)
    }

    /// The files at or under this path that any repository tracks: a shared queue may lie in another than the suite's.
    pub fn tracked(path: &Path) -> Vec<PathBuf> {
        let Ok(path) = real_path(path) else { return Vec::new() };
        let git = Self::at(path.ancestors().find(|it| it.is_dir()).unwrap_or(&path));
        let listed = path.to_str().and_then(|path| git.ask(&["ls-files", "-z", "--", path])).unwrap_or_default();
        listed.split_terminator('\0').filter_map(|file| real_path(git.root.join(file)).ok()).collect()
    }
}

/// Whether `id`, which may be shortened, is that of this commit.
pub fn is_commit(id: &str, full: &str) -> bool {
    !id.is_empty() && full.starts_with(&id.to_ascii_lowercase())
}
