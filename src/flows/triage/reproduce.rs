//! `--reproduce`: runs again, with capture, the failures that their text cannot settle.

use crate::base::settings::Settings;
use crate::base::text::count;
use crate::rules::observation::is_unsettled;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Application, Context, Purpose, Rerun, Test};
use crate::suite::source::{Query, Suite};
use crate::web::locator::Locator;
use crate::web::locator::symptom::Symptom;
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::path::Path;
use tracing::info;

const MAX_TESTS: usize = 20;

/// Puts what the re-run showed into `run`. The recordings last as long as the returned value.
pub fn reproduce(run: &mut TestRun, root: &Path, settings: &Settings) -> Result<Option<Rerun>> {
    let mut locators = HashSet::new();
    let is_wanted = |result: &&mut TestResult| {
        let symptom = Symptom::read(&result.error);
        // One test stands for all that fail on its locator; heal runs the others as related tests.
        is_unsettled(&symptom)
            && settings.may_rerun(&result.id.to_string())
            && symptom.locator.is_none_or(|locator| locators.insert(locator))
    };
    let unseen = run.results.iter_mut().filter(|result| result.status == Status::Failed && result.trace.is_none());
    let wanted: Vec<&mut TestResult> = unseen.filter(is_wanted).take(MAX_TESTS).collect();
    if wanted.is_empty() {
        return Ok(None);
    }
    let (suite, no_locator) = (Suite::open(root)?, Locator::new(Vec::new()));
    let in_source = |result: &&mut TestResult| {
        let query = Query { test: &result.id, test_file: None, error: &result.error, locator: &no_locator };
        Test { id: result.id.clone(), file: suite.locate(&query).test.map(|found| found.file) }
    };
    let tests: Vec<Test> = wanted.iter().map(in_source).collect();
    info!("Running {} again, with capture.", count(tests.len(), "test"));
    let _application = Application::start(root, settings)?;
    let rerun = Context::new(root, settings).run(&tests, Purpose::Reproduction)?;
    if let Some(error) = rerun.run.errors.first() {
        bail!("the tests could not run: {error}");
    }
    for result in wanted {
        match rerun.run.result_of(&result.id) {
            Some(again) if again.status == Status::Failed && again.trace.is_some() => {
                *result = again.clone().known_as(&result.id);
            }
            Some(again) if matches!(again.status, Status::Passed | Status::Flaky) => result.status = Status::Flaky,
            _ => {}
        }
    }
    Ok(Some(rerun))
}
