//! Remembers every run and every heal, and reads them back for people and for the rules.

pub mod analysis;
pub mod outcomes;
pub mod reporter;
pub mod scan;
#[cfg(test)]
mod simulation;

use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::store::{Build, Entry, Run, Store};
use crate::base::secrets::Redactor;
use crate::base::settings::{Settings, variable};
use crate::base::test_id::TestId;
use crate::base::text::{bare_error, clip};
use crate::rules::policy::limits::{ActionLog, Counted, HOUR};
use crate::rules::policy::standing::Mark;
use crate::rules::policy::thresholds::Gatekeeper;
use crate::suite::report::{Status, TestRun};
use anyhow::{Result, bail};
use jiff::Timestamp;
use std::path::Path;
use tracing::warn;

/// The build that this checkout and this CI job stand for.
pub fn build_here(tag: &str, root: &Path, settings: &Settings, started_at: Timestamp) -> Build {
    let git = Git::discover(root);
    let application = Some(&settings.app_repo).filter(|it| !it.is_empty()).map(|it| Git::discover(&root.join(it)));
    let commit = git.as_ref().and_then(Git::head);
    Build {
        tag: tag.to_owned(),
        workflow: workflow(settings),
        branch: Branches::of(git.as_ref(), settings, None).base().to_owned(),
        app_commit: application.map_or_else(|| commit.clone(), |git| git?.head()),
        commit,
        started_at,
    }
}

pub fn workflow(settings: &Settings) -> String {
    // A multibranch job's name ends in its branch.
    let of_jenkins = || {
        let name = variable("JOB_NAME")?;
        Some(name.rsplit_once('/').filter(|_| variable("BRANCH_NAME").is_some()).map_or(&*name, |it| it.0).to_owned())
    };
    let named = Some(settings.history.workflow.clone()).filter(|name| !name.is_empty());
    named.or_else(|| variable("GITHUB_WORKFLOW")).or_else(of_jenkins).unwrap_or_else(|| "default".to_owned())
}

/// `causes` has one id for each test that failed or passed on a retry, in their order.
pub fn entries<'a>(run: &TestRun, mut causes: impl Iterator<Item = &'a str>, redactor: &Redactor) -> Vec<Entry> {
    let entries = run.results.iter().filter_map(|result| {
        let (mark, cause) = match result.status {
            Status::Skipped | Status::ExpectedToFail => return None,
            Status::Passed => (Mark::Passed, ""),
            Status::Flaky => (Mark::PassedOnRetry, causes.next()?),
            Status::Failed => (Mark::Failed, causes.next()?),
        };
        Some(Entry { test: redactor.redact(&result.id.to_string()), mark, cause: cause.to_owned() })
    });
    entries.collect()
}

/// Its tests' results do not show that a run failed outside them, or had none.
pub fn record_mishap(open: impl FnOnce() -> Result<Store>, build: &Build, run: &TestRun, redactor: &Redactor) {
    let error = match &run.errors[..] {
        [] if run.results.is_empty() => "The report holds no test.".to_owned(),
        [] => return,
        errors => clip(&redactor.redact_log(&bare_error(&errors.join("\n"))), 1500),
    };
    let noted = open().and_then(|store| store.note_mishap(build, "runner", &error));
    noted.unwrap_or_else(|error| warn!("the run's own error is not recorded: {error:#}"));
}

/// Without a recorded run, only the thresholds that need no history hold anything back.
pub fn gatekeeper(settings: &Settings, recorded: Option<(&Store, &Run)>) -> Result<Gatekeeper> {
    let thresholds = settings.thresholds.clone();
    let Some((store, run)) = recorded else {
        return Ok(Gatekeeper { thresholds, switched_off: Vec::new(), failed: u32::MAX, tests: 0, recent_batches: 0 });
    };
    let batches = store.since(Counted::BatchOf(&run.build.workflow), Timestamp::now() - HOUR)?;
    Ok(Gatekeeper {
        thresholds: store.thresholds()?.unwrap_or(thresholds),
        switched_off: store.switched_off()?.iter().map(|test| TestId::parse(test)).collect(),
        failed: run.failed,
        tests: run.tests(),
        recent_batches: batches.iter().filter(|time| **time != run.at).count(),
    })
}

/// Turns healing on or off for one test.
pub fn switch(store: &Store, name: &str, is_healed: bool) -> Result<()> {
    let known =
        if is_healed { store.switched_off()? } else { store.test_names()?.into_iter().map(|it| it.1).collect() };
    match find_test(name, &known, |name| name)? {
        Some(test) => store.switch(test, is_healed),
        None if is_healed => bail!("healing is not off for {name}; `locmend thresholds` lists where it is"),
        None => bail!("no run of {name} is recorded; `thresholds.excluded` takes any name"),
    }
}

/// The item of that very name, or else the only one that it is short for.
pub fn find_test<'a, T>(name: &str, items: &'a [T], name_of: impl Fn(&T) -> &String) -> Result<Option<&'a T>> {
    if let Some(exact) = items.iter().find(|item| name_of(item) == name) {
        return Ok(Some(exact));
    }
    let wanted = TestId::parse_loosely(name);
    let fits =
        |item: &&T| name_of(item).contains(wanted.short_name()) && wanted.names(&TestId::parse_loosely(name_of(item)));
    match items.iter().filter(fits).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        ref several => {
            let names: Vec<&str> = several.iter().take(10).map(|item| name_of(item).as_str()).collect();
            bail!("{name} names {} tests; give one in full:\n{}", several.len(), names.join("\n"))
        }
    }
}

#[cfg(test)]
mod tests;
