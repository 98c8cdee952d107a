//! The command line: arguments in, words out.

mod heal;
mod locate;
mod relocate;
mod run;
mod triage;

use crate::queue::Queue;
use crate::secrets::Redactor;
use crate::settings::{Settings, variable};
use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Pages and source files are walked recursively, to depths that are capped but large.
const STACK_BYTES: usize = 256 << 20;

#[derive(Parser)]
#[command(version, about, after_help = "Example:\n  locmend run -- mvn test\n  locmend heal --dry-run")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Triage(triage::Args),
    Heal(heal::Args),
    Locate(locate::Args),
    Relocate(relocate::Args),
}

/// The work could not be done, and may succeed later: status 1. Any other error is bad input: status 2.
#[derive(Debug)]
struct CouldNot(anyhow::Error);

impl std::fmt::Display for CouldNot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:#}", self.0)
    }
}

impl std::error::Error for CouldNot {}

#[derive(clap::Args)]
struct Place {
    /// The test suite's repository [default: the current directory]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// The folder of handoffs [default: queue/ in the repository]
    #[arg(long, value_name = "DIR")]
    queue: Option<PathBuf>,
}

impl Place {
    fn open(&self) -> Result<(PathBuf, Settings, Queue)> {
        let in_workspace = || {
            Some(PathBuf::from(variable("WORKSPACE_DIR")?).join(variable("GITHUB_REPO_AUTOMATION")?))
                .filter(|folder| folder.is_dir())
        };
        let given = self
            .repo
            .clone()
            .or_else(|| variable("FRAMEWORK_DIR").map(PathBuf::from))
            .or_else(in_workspace)
            .unwrap_or_else(|| ".".into());
        let root = given.canonicalize().with_context(|| format!("cannot open the repository {}", given.display()))?;
        ensure!(root.is_dir(), "the repository {} is not a folder", given.display());
        let settings = Settings::load(&root)?;
        let folder = self.queue.clone().unwrap_or_else(|| root.join(&settings.queue));
        Ok((root, settings, Queue { folder }))
    }
}

/// Runs the command given on the command line.
#[must_use]
pub fn main() -> ExitCode {
    let (command, done) = (Cli::parse().command, |()| ExitCode::SUCCESS);
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match &command {
        Command::Run(args) => run::run(args),
        Command::Triage(args) => triage::run(args).map(done),
        Command::Heal(args) => heal::run(args).map(done),
        Command::Locate(args) => locate::run(args).map(done),
        Command::Relocate(args) => relocate::run(args).map(done),
    });
    let crashed =
        || Err(CouldNot(anyhow::anyhow!("this is a bug in locmend; please report it with the lines above")).into());
    match worker.map_err(Into::into).and_then(|worker| worker.join().unwrap_or_else(|_| crashed())) {
        Ok(status) => status,
        Err(error) => {
            crate::progress::note(&format!("error: {}", in_words(&error)));
            ExitCode::from(if error.is::<CouldNot>() { 1 } else { 2 })
        }
    }
}

fn in_words(error: &anyhow::Error) -> String {
    Redactor::from_environment().redact(format!("{error:#}").trim_end())
}

/// Prints a command's result. A closed pipe, as under `head`, is no error.
fn print(text: &str) {
    _ = writeln!(std::io::stdout(), "{}", crate::text::without_controls(text));
}
