//! The command line: arguments in, words out.

mod accept;
mod actions;
mod analyze;
mod budget;
mod completions;
mod doctor;
mod heal;
mod import;
mod init;
mod locate;
mod merge;
mod outcomes;
mod quarantine;
mod relocate;
mod repair;
mod run;
mod scan;
mod serve;
mod stale;
mod thresholds;
mod triage;

use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::queue::Queue;
use crate::adapters::store::Store;
use crate::base::files::real_path;
use crate::base::logging::{self, Format, Level};
use crate::base::secrets::Redactor;
use crate::base::settings::{Settings, variable};
use crate::base::terminal::Lines;
use crate::flows::actions::Courier;
use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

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
    Accept(accept::Args),
    Stale(stale::Args),
    Repair(repair::Args),
    Serve(serve::Args),
    Analyze(analyze::Args),
    Scan(scan::Args),
    Quarantine(quarantine::Args),
    Actions(actions::Args),
    Thresholds(thresholds::Args),
    Outcomes(outcomes::Args),
    Budget(budget::Args),
    Import(import::Args),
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
    #[arg(long, global = true, value_name = "DIR")]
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

type Opened = (PathBuf, Settings, Queue);

/// What the commands on history work with.
struct Memory {
    root: PathBuf,
    settings: Settings,
    store: Store,
    branches: Branches,
    is_dry: bool,
}

impl Memory {
    fn courier(&self) -> Courier<'_> {
        let Self { root, settings, store, branches, is_dry } = self;
        Courier { root, settings, store, default_branch: &branches.default, is_dry: *is_dry }
    }
}

impl Repository {
    /// Makes no database where there is none.
    fn read_memory(&self) -> Result<Memory> {
        self.memory(Store::open_or_empty, false)
    }

    fn open_memory(&self, is_dry: bool) -> Result<Memory> {
        self.memory(if is_dry { Store::rehearsal } else { Store::open }, is_dry)
    }

    fn memory(&self, open: fn(&Path) -> Result<Store>, is_dry: bool) -> Result<Memory> {
        let root = self.root()?;
        let settings = Settings::load(&root)?;
        let branches = Branches::of(Git::discover(&root).as_ref(), &settings, None);
        Ok(Memory { store: open(&root)?, root, settings, branches, is_dry })
    }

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
        let root = real_path(&given).with_context(|| format!("cannot open the repository {}", given.display()))?;
        ensure!(root.is_dir(), "the repository {} is not a folder", given.display());
        Ok(root)
    }
}

impl Place {
    fn open(&self) -> Result<Opened> {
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
    logging::configure(log_format, log_level);
    let worker =
        std::thread::Builder::new().stack_size(crate::base::process::STACK_BYTES).spawn(move || match &command {
            Command::Init(args) => init::run(args).map(done),
            Command::Doctor(args) => doctor::run(args),
            Command::Run(args) => run::run(args),
            Command::Triage(args) => triage::run(args).map(done),
            Command::Merge(args) => merge::run(args).map(done),
            Command::Heal(args) => heal::run(args).map(done),
            Command::Accept(args) => accept::run(args).map(done),
            Command::Repair(args) => repair::run(args).map(done),
            Command::Serve(args) => serve::run(args).map(done),
            Command::Analyze(args) => analyze::run(args).map(done),
            Command::Scan(args) => scan::run(args).map(done),
            Command::Stale(args) => stale::run(args).map(done),
            Command::Quarantine(args) => quarantine::run(args).map(done),
            Command::Actions(args) => actions::run(args).map(done),
            Command::Thresholds(args) => thresholds::run(args).map(done),
            Command::Outcomes(args) => outcomes::run(args).map(done),
            Command::Budget(args) => budget::run(args).map(done),
            Command::Import(args) => import::run(args).map(done),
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
            tracing::error!("{}", in_words(&error));
            ExitCode::from(if error.is::<CouldNot>() { 1 } else { 2 })
        }
    }
}

fn in_words(error: &anyhow::Error) -> String {
    Redactor::from_environment().redact(format!("{error:#}").trim_end())
}

fn report<T: Into<Lines>>(is_json: bool, result: &impl serde::Serialize, in_words: impl FnOnce() -> T) -> Result<()> {
    print(if is_json { Lines::from(serde_json::to_string_pretty(result)?) } else { in_words().into() });
    Ok(())
}

/// Prints a command's result. A closed pipe, as under `head`, is no error.
fn print(text: impl Into<Lines>) {
    _ = writeln!(anstream::stdout(), "{}", Into::<Lines>::into(text));
}
