//! `locmend quarantine`

use super::{CouldNot, Memory, Repository};
use crate::adapters::checkout::git::Git;
use crate::base::secrets::Redactor;
use crate::base::settings::MAX_QUARANTINE_DAYS;
use crate::base::text::minute;
use crate::flows::actions::State;
use crate::flows::history::find_test;
use crate::flows::quarantine::{Overview, Quarantine};
use crate::flows::ship::Destination;
use crate::rules::policy::quarantine::Decision;
use crate::rules::policy::quarantine_entry::{Change, Entry};
use anyhow::{Context, Result, anyhow};
use clap::builder::NonEmptyStringValueParser;
use jiff::Timestamp;
use serde_json::json;
use tracing::{info, warn};

/// Keep flaky tests from failing the build, for a limited time
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend quarantine list\n  locmend quarantine approve CartTest.pays")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Change the file in the working tree, and open no pull request
    #[arg(long, global = true)]
    apply: bool,
    /// Show the change, and make none
    #[arg(long, global = true, conflicts_with = "apply")]
    dry_run: bool,
    /// Who decides [default: git's user]
    #[arg(long, global = true, value_name = "NAME")]
    by: Option<String>,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the quarantined tests, and the proposals that wait
    #[command(after_help = "Example:\n  locmend quarantine list --json")]
    List,
    /// Quarantine a test without a proposal
    #[command(after_help = "Example:\n  locmend quarantine add CartTest.pays --reason 'The sandbox times out'")]
    Add {
        #[command(flatten)]
        test: Test,
        #[arg(long, value_name = "TEXT", default_value = "Quarantined by hand.")]
        reason: String,
        /// At most 14 [default: 7]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_QUARANTINE_DAYS)))]
        days: Option<u32>,
        /// The issue that tracks its repair
        #[arg(long, value_name = "URL")]
        issue_url: Option<String>,
    },
    /// Release a test
    #[command(after_help = "Example:\n  locmend quarantine remove CartTest.pays")]
    Remove(Test),
    /// Drop the entries whose time is up, and let old proposals lapse
    #[command(after_help = "Example:\n  locmend quarantine expire")]
    Expire,
    /// Accept a proposal
    #[command(after_help = "Example:\n  locmend quarantine approve CartTest.pays")]
    Approve(Test),
    /// Decline a proposal
    #[command(after_help = "Example:\n  locmend quarantine reject CartTest.pays")]
    Reject(Test),
}

#[derive(clap::Args)]
struct Test {
    /// The test's name, or the end of it
    #[arg(value_name = "TEST", value_parser = NonEmptyStringValueParser::new())]
    name: String,
}

pub fn run(args: &Args) -> Result<()> {
    let is_list = matches!(args.command, Command::List);
    let memory = if is_list { args.repository.read_memory() } else { args.repository.open_memory(args.dry_run) }?;
    let Memory { root, settings, store, .. } = &memory;
    let quarantine = Quarantine { root, settings, store, now: Timestamp::now() };
    if is_list {
        let overview = quarantine.overview()?;
        return super::report(args.json, &overview, || in_words(&overview));
    }
    let git = Git::discover(root);
    let by = args.by.clone().or_else(|| Some(git.as_ref()?.identity().0)).unwrap_or_else(|| "locmend".to_owned());
    let lack = git.context("this is no git repository").and_then(|git| Destination::of(&git, settings)).err();
    let is_local = args.apply || lack.is_some();
    let (change, words) = store.atomically(|| {
        let (change, words) = decide(&args.command, &quarantine, &by)?;
        match &change {
            Some(change) if is_local && !args.dry_run => {
                store.withdraw(&change.subject())?;
                change.apply(root, settings, quarantine.now)?;
            }
            Some(change) => quarantine.post(change)?,
            None => {}
        }
        Ok((change, words))
    })?;
    let (ending, pull_request) = match &change {
        _ if args.dry_run => (" This was a dry run, so nothing was changed.".to_owned(), None),
        None => (String::new(), None),
        Some(_) if is_local => {
            if !args.apply
                && let Some(lack) = lack
            {
                info!("No pull request is opened, since {lack:#}.");
            }
            (format!(" {} is changed; commit it.", settings.quarantine.file), None)
        }
        Some(change) => {
            publish(&memory, change).map(|it| (format!(" {it}"), Some(it).filter(|it| it.starts_with("http"))))?
        }
    };
    let shown = json!({"change": change, "pull_request": pull_request, "message": format!("{words}.{ending}")});
    super::report(args.json, &shown, || format!("{words}.{ending}"))
}

fn decide(command: &Command, quarantine: &Quarantine, by: &str) -> Result<(Option<Change>, String)> {
    let change = match command {
        Command::Add { test: Test { name }, reason, days, issue_url } => {
            let known = quarantine.store.test_names()?;
            let found = find_test(name, &known, |(_, name)| name)?.map(|(_, name)| name);
            if found.is_none() {
                warn!("no run of {name} is recorded, so its spelling is not checked");
            }
            let (days, reason) =
                (days.unwrap_or(quarantine.settings.quarantine.days), Redactor::from_environment().redact(reason));
            // History knows a method, and a row must not be widened to it.
            let row = crate::base::test_id::TestId::row_in(name).map(|row| format!("[{row}]")).unwrap_or_default();
            let test = found.map_or_else(|| name.clone(), |found| format!("{found}{row}"));
            let entry = Entry { issue_url: issue_url.clone(), ..quarantine.entry(&test, &reason, days, by)? };
            quarantine.conclude(&entry.test_id, Decision::Approved, by)?;
            Change::Add { entry: entry.into() }
        }
        Command::Remove(Test { name }) => {
            let listed = quarantine.listed()?;
            let test = find_test(name, &listed, |test| test)?.with_context(|| {
                format!("{name} is not in this checkout's quarantine; see `locmend quarantine list`")
            })?;
            quarantine.conclude(test, Decision::Rejected, by)?;
            Change::Remove { test: test.clone() }
        }
        Command::Approve(Test { name }) => quarantine.approve(name, by)?,
        Command::Reject(Test { name }) => {
            return Ok((None, format!("Rejected the proposal for {}", quarantine.reject(name, by)?)));
        }
        Command::Expire if !quarantine.keep_up()?.is_empty() => Change::Expire,
        Command::Expire | Command::List => return Ok((None, "No quarantine has ended".to_owned())),
    };
    let words = change.to_string();
    Ok((Some(change), words))
}

fn publish(memory: &Memory, change: &Change) -> Result<String> {
    let reports = memory.courier().deliver(false).map_err(CouldNot)?;
    match reports.into_iter().find(|report| report.what == change.to_string()) {
        Some(report) if report.state == State::Done => Ok(report.note),
        report => {
            let cause = report.map(|report| format!(": {}", report.note)).unwrap_or_default();
            Err(CouldNot(anyhow!("the change waits for `locmend actions deliver`{cause}")).into())
        }
    }
}

fn in_words(overview: &Overview) -> String {
    let entry =
        |label: &str, it: &Entry| format!("{label} {}  {}\n        {}", minute(it.ends_at()), it.test_id, it.reason);
    let mut lines: Vec<String> = overview.quarantined.iter().map(|it| entry("Until", it)).collect();
    if lines.is_empty() {
        lines.push("No test is in quarantine.".to_owned());
    }
    lines.extend(overview.expired.iter().map(|it| entry("Ended", it)));
    lines.extend(
        overview
            .proposals
            .iter()
            .map(|it| format!("Proposed {}  {}\n        {}", minute(it.proposed_at), it.test, it.reason)),
    );
    lines.extend(overview.on_the_way.iter().map(|it| format!("Not merged yet: {}. {}", it.change, it.note)));
    lines.join("\n")
}
