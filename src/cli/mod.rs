//! The command line: arguments in, words out.

mod completions;
mod doctor;
mod heal;
mod init;
mod locate;
mod merge;
mod relocate;
mod run;
mod triage;

use crate::progress::{self, Format, Level};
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
#[command(version, about, after_help = "Example:\n  locmend init\n  locmend run -- mvn test\n  locmend heal --dry-run")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How progress and warnings are written to standard error
    #[arg(long, global = true, help_heading = "Logging", value_name = "FORMAT", ignore_case = true)]
    #[arg(env = "LOCMEND_LOG_FORMAT", default_value = "text")]
    log_format: Format,
    #[arg(help = "How much is written there [default: LOG_LEVEL, or info]")]
    #[arg(long, global = true, help_heading = "Logging", value_name = "LEVEL", ignore_case = true)]
    #[arg(env = "LOCMEND_LOG_LEVEL")]
    log_level: Option<Level>,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Run(run::Args),
    Triage(triage::Args),
    Merge(merge::Args),
    Heal(heal::Args),
    Locate(locate::Args),
    Relocate(relocate::Args),
    Completions(completions::Args),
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

#[derive(Clone, Default, clap::Args)]
struct Repository {
    /// The test suite's repository [default: the current directory]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
struct Place {
    #[command(flatten)]
    repository: Repository,
    /// The folder of handoffs [default: queue/ in the repository]
    #[arg(long, value_name = "DIR")]
    queue: Option<PathBuf>,
}

impl Repository {
    fn root(&self) -> Result<PathBuf> {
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
        Ok(root)
    }
}

impl Place {
    fn open(&self) -> Result<(PathBuf, Settings, Queue)> {
        let root = self.repository.root()?;
        let settings = Settings::load(&root)?;
        let folder = self.queue.clone().unwrap_or_else(|| root.join(&settings.queue));
        Ok((root, settings, Queue { folder }))
    }
}

/// Runs the command given on the command line.
#[must_use]
pub fn main() -> ExitCode {
    let (Cli { command, log_format, log_level }, done) = (Cli::parse(), |()| ExitCode::SUCCESS);
    progress::configure(log_format, log_level);
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match &command {
        Command::Init(args) => init::run(args).map(done),
        Command::Doctor(args) => doctor::run(args),
        Command::Run(args) => run::run(args),
        Command::Triage(args) => triage::run(args).map(done),
        Command::Merge(args) => merge::run(args).map(done),
        Command::Heal(args) => heal::run(args).map(done),
        Command::Locate(args) => locate::run(args).map(done),
        Command::Relocate(args) => relocate::run(args).map(done),
        Command::Completions(args) => {
            completions::run(args);
            Ok(ExitCode::SUCCESS)
        }
    });
    let crashed =
        || Err(CouldNot(anyhow::anyhow!("this is a bug in locmend; please report it with the lines above")).into());
    match worker.map_err(Into::into).and_then(|worker| worker.join().unwrap_or_else(|_| crashed())) {
        Ok(status) => status,
        Err(error) => {
            progress::error(&in_words(&error));
            ExitCode::from(if error.is::<CouldNot>() { 1 } else { 2 })
        }
    }
}

fn in_words(error: &anyhow::Error) -> String {
    Redactor::from_environment().redact(format!("{error:#}").trim_end())
}

/// Prints a command's result. A closed pipe, as under `head`, is no error.
fn print(text: &str) {
    _ = writeln!(anstream::stdout(), "{}", crate::terminal::shown(text));
}
