//! Runs a failed test once more, to learn whether it is flaky.

use super::Courier;
use super::courier::Workspace;
use crate::adapters::checkout::git::{Git, is_commit};
use crate::base::test_id::TestId;
use crate::rules::policy::limits::Counted;
use crate::suite::report::Status;
use crate::suite::runner::{Application, Context, Purpose, Test};
use crate::suite::source::{Query, Suite};
use crate::web::locator::Locator;
use anyhow::{Context as _, Result, bail, ensure};
use tracing::info;

impl Courier<'_> {
    /// Says what came of it.
    pub(super) fn retry(
        &self,
        workspace: Workspace,
        run: i64,
        name: &str,
        has_longer_limit: bool,
    ) -> Result<&'static str> {
        let build = self.store.run(run)?.context("its run is no longer recorded")?.build;
        let checkout = workspace(&build)?;
        // A pass at another commit would prove nothing.
        if let Some(built) = &build.commit {
            let head = checkout.git.as_ref().and_then(Git::head);
            ensure!(head.is_some_and(|head| is_commit(built, &head)), "it needs a checkout of {built:.10}");
        }
        // Counted first, so that a run that crashes or hangs is within the limits too.
        for counted in [Counted::RetryOf(name), Counted::ActionOn(name)] {
            self.store.count_action(counted, jiff::Timestamp::now())?;
        }
        let id = TestId::parse(name);
        let query = Query { test: &id, test_file: None, error: "", locator: &Locator::new(Vec::new()) };
        let file = Suite::open(&checkout.root)?.locate(&query).test.map(|found| found.file);
        info!("Running {name} again.");
        crate::base::process::catch_interrupts()?;
        let _application = Application::start(&checkout.root, self.settings)?;
        let purpose = if has_longer_limit { Purpose::Patience } else { Purpose::Confirmation };
        let rerun = Context::new(&checkout.root, self.settings).run(&[Test { id: id.clone(), file }], purpose)?;
        Ok(match rerun.run.result_of(&id).map(|result| result.status) {
            // A test that has become too slow for good would pass so every time, and is not flaky.
            Some(Status::Passed | Status::Flaky) if has_longer_limit => "it passed, so it is slow rather than stuck",
            Some(Status::Passed | Status::Flaky) => {
                self.store.mark_recovered(run, name).map(|()| "it passed, so it is flaky")?
            }
            Some(Status::Failed) => "it failed again",
            _ => bail!("it did not run. {}", rerun.run.errors.join(" ")),
        })
    }
}
