//! What the API and the dashboard both show.

use super::{Service, locked};
use crate::adapters::queue::Handoff;
use crate::adapters::store::{Mishap, Run, Store};
use crate::base::settings::Thresholds;
use crate::flows::history::analysis::{Cluster, RunAnalysis};
use crate::flows::history::scan::{Health, Scope, scan};
use anyhow::Result;
use serde::{Deserialize, Serialize};

const SHOWN_CAUSES: usize = 50;
const SHOWN_TESTS: usize = 20;
const SHOWN_HANDOFFS: usize = 20;
pub const PAGE: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub branch: Option<String>,
    pub scope: Scope,
    /// A part of a test's name.
    pub q: String,
    pub offset: usize,
}

#[derive(Serialize)]
pub struct Failures {
    pub branch: String,
    /// The last of each workflow.
    pub runs: Vec<RunView>,
    pub mishaps: Vec<Mishap>,
    pub queue: Vec<Queued>,
}

#[derive(Serialize)]
pub struct RunView {
    #[serde(flatten)]
    pub run: Run,
    pub total_causes: usize,
    pub causes: Vec<CauseView>,
}

#[derive(Serialize)]
pub struct CauseView {
    #[serde(flatten)]
    pub cluster: Cluster,
    pub total_tests: usize,
    /// `healing`, `queued`, `not queued`, or how far its attempt got.
    pub healing: String,
    pub refusal: Option<String>,
    pub pull_request: Option<String>,
    pub issue: Option<String>,
}

#[derive(Serialize)]
pub struct Queued {
    pub build_tag: String,
    pub tests: Vec<String>,
    pub is_healing: bool,
    /// What came of its last turn.
    pub note: Option<String>,
}

#[derive(Serialize)]
pub struct Tests {
    pub total: usize,
    pub tests: Vec<Health>,
}

#[derive(Serialize)]
pub struct Rules {
    pub thresholds: Thresholds,
    /// `settings` or `dashboard`.
    pub source: &'static str,
    pub switched_off: Vec<String>,
}

impl Service {
    pub(super) fn branch_of<'a>(&'a self, filter: &'a Filter) -> &'a str {
        filter.branch.as_deref().filter(|it| !it.is_empty()).unwrap_or(self.branches.base())
    }

    pub(super) fn failures(&self, store: &Store, filter: &Filter) -> Result<Failures> {
        let (branch, healing) = (self.branch_of(filter), locked(&self.healing).clone());
        let of_run = |run| {
            let RunAnalysis { run, clusters, .. } = RunAnalysis::of(store, run, &self.branches.default)?;
            let total_causes = clusters.len();
            let causes = clusters
                .into_iter()
                .take(SHOWN_CAUSES)
                .map(|cluster| self.with_status(store, &run, cluster, healing.as_deref()));
            Ok(RunView { causes: causes.collect::<Result<_>>()?, run, total_causes })
        };
        let handoffs = self.handoffs().into_iter().take(SHOWN_HANDOFFS);
        let read = handoffs.filter_map(|path| Some((Handoff::peek(&path)?, path)));
        let queue = read.map(|(handoff, path)| Queued {
            note: locked(&self.turns).get(&path).cloned(),
            is_healing: healing.as_ref() == Some(&handoff.build_tag),
            tests: handoff.automation_issues.into_iter().take(SHOWN_TESTS).map(|issue| issue.test_name).collect(),
            build_tag: handoff.build_tag,
        });
        let runs = store.last_runs_on(branch)?.into_iter().map(of_run).collect::<Result<_>>()?;
        Ok(Failures {
            branch: branch.to_owned(),
            runs,
            mishaps: store.current_mishaps(branch)?,
            queue: queue.collect(),
        })
    }

    fn with_status(&self, store: &Store, run: &Run, mut cluster: Cluster, healing: Option<&str>) -> Result<CauseView> {
        let (tag, total_tests) = (&run.build.tag, cluster.tests.len());
        cluster.tests.truncate(SHOWN_TESTS);
        let mut attempts = store.attempts_on(&cluster.tests[0].test)?.into_iter();
        let attempt = attempts
            .find(|it| it.base == run.build.branch)
            .filter(|it| cluster.cause.is_healable && (it.build_tag == *tag || it.awaits_merge()));
        let healing = match &attempt {
            _ if !cluster.cause.is_healable => "not queued",
            _ if healing == Some(tag) => "healing",
            _ if self.queue.path_of(tag).exists() => "queued",
            Some(attempt) => attempt.fate(),
            None => "not queued",
        };
        let issue = store.last_result(&format!("issue {}", cluster.cause.id))?;
        Ok(CauseView {
            total_tests,
            healing: healing.to_owned(),
            refusal: attempt.as_ref().map(|it| it.detail.clone()).filter(|it| !it.is_empty()),
            pull_request: attempt.and_then(|it| it.pull_request),
            issue: issue
                .and_then(|note| Some(note.split_whitespace().find(|word| word.starts_with("http"))?.to_owned())),
            cluster,
        })
    }

    pub(super) fn tests(&self, store: &Store, filter: &Filter) -> Result<Tests> {
        let mut tests = scan(store, self.branch_of(filter), &self.branches.default, filter.scope, 0)?;
        let part = filter.q.trim().to_lowercase();
        tests.retain(|health| part.is_empty() || health.test_id.to_lowercase().contains(&part));
        Ok(Tests { total: tests.len(), tests: tests.into_iter().skip(filter.offset).take(PAGE).collect() })
    }

    pub(super) fn rules(&self, store: &Store) -> Result<Rules> {
        let (source, thresholds) =
            store.thresholds()?.map_or(("settings", self.settings.thresholds.clone()), |it| ("dashboard", it));
        Ok(Rules { thresholds, source, switched_off: store.switched_off()? })
    }
}
