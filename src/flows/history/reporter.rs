//! Imports runs from a test-reporter service.

use crate::adapters::store::{Build, Store};
use crate::base::http;
use crate::base::secrets::Redactor;
use crate::base::settings::{Settings, variable};
use crate::base::test_id::TestId;
use crate::base::text::{clip, regex};
use crate::rules::cause::cluster;
use crate::rules::classification::classify;
use crate::suite::report::{Status, TestResult, TestRun};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::time::Duration;
use tracing::warn;

/// The most that the service gives.
const PAGE: usize = 100;

pub struct Reporter {
    client: reqwest::Client,
    url: String,
}

#[derive(Default, Serialize)]
pub struct Tally {
    pub imported: usize,
    pub known: usize,
    /// The service lists them, and cannot give them.
    pub unreadable: usize,
}

/// A fault of one answer, and not of the service as a whole.
#[derive(Debug)]
struct Unreadable(String);

impl std::fmt::Display for Unreadable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    runs: Vec<Listed>,
    #[serde(default)]
    has_more: bool,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    branch: Option<String>,
    commit_sha: Option<String>,
    started_at: Timestamp,
}

#[derive(Deserialize)]
struct Detail {
    run: Header,
    results: Vec<ReportedTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReportedTest {
    test_id: String,
    status: String,
    retries: Option<u32>,
    error_message: Option<String>,
    error_stack: Option<String>,
    error: Option<serde_json::Value>,
}

impl ReportedTest {
    fn result(&self) -> TestResult {
        let status = match Status::named(&self.status) {
            Status::Passed if self.retries.is_some_and(|retries| retries > 0) => Status::Flaky,
            status => status,
        };
        let part = |flat: &Option<String>, key: &str| {
            flat.clone().or_else(|| Some(self.error.as_ref()?[key].as_str()?.to_owned())).unwrap_or_default()
        };
        let error =
            crate::suite::report::error_text(&part(&self.error_message, "message"), &part(&self.error_stack, "stack"));
        TestResult::new(TestId::parse_loosely(&self.test_id), status, &error)
    }
}

impl Reporter {
    pub fn of(settings: &Settings) -> Result<Self> {
        let url = settings.history.reporter_url.trim_end_matches('/');
        ensure!(!url.is_empty(), "there is no test-reporter service; set TEST_REPORTER_URL or `history.reporter_url`");
        reqwest::Url::parse(url).context("`history.reporter_url` (TEST_REPORTER_URL) is not an address")?;
        Ok(Self { client: http::client(url, Duration::from_mins(2))?, url: url.trim_end_matches("/api").to_owned() })
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        let request = self.client.get(format!("{}/api/{path}", self.url));
        let request = variable("TEST_REPORTER_TOKEN").iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let answer =
            http::block_on(http::ask(request, |answer| answer.status == 429 || answer.status.is_server_error()))?;
        let answer = answer.context("the test-reporter is out of reach")?;
        let status = answer.status.as_u16();
        let refusal = || format!("the test-reporter answered {status} to /api/{path}: {}", clip(&answer.text, 200));
        ensure!(!matches!(status, 401 | 403 | 429 | 502..=504), refusal());
        ensure!(answer.status.is_success(), Unreadable(refusal()));
        serde_json::from_str(&answer.text)
            .with_context(|| Unreadable(format!("the answer to /api/{path} is not a test-reporter's")))
    }

    /// One run's results, and its build. The service knows no workflows, and may not know the branch.
    pub fn run(&self, id: &str, workflow: &str, default_branch: &str) -> Result<(Build, TestRun)> {
        ensure!(
            regex!(r"^[\w-]+$").is_match(id),
            Unreadable(format!("{:?} is not the id of a test-reporter's run", clip(id, 60)))
        );
        let Detail { run, results } = self.get(&format!("runs/{id}"))?;
        let branch = run.branch.filter(|branch| !branch.is_empty()).unwrap_or_else(|| default_branch.to_owned());
        let (tag, workflow, started_at) = (id.to_owned(), workflow.to_owned(), run.started_at);
        let build =
            Build { tag, workflow, branch, app_commit: run.commit_sha.clone(), commit: run.commit_sha, started_at };
        Ok((build, TestRun::of(results.iter().map(ReportedTest::result).collect()).merged()))
    }

    /// Records the latest `limit` runs that are not known yet. Each is kept as it comes, so a cut-off import resumes.
    pub fn import(&self, store: &Store, settings: &Settings, default_branch: &str, limit: usize) -> Result<Tally> {
        let (mut seen, mut tally, redactor) = (HashSet::new(), Tally::default(), Redactor::from_environment());
        let mut offset = 0;
        while seen.len() < limit {
            let (Page { runs, has_more }, before) =
                (self.get(&format!("runs?limit={PAGE}&offset={offset}"))?, seen.len());
            offset += runs.len();
            for listed in runs.iter().filter(|it| seen.insert(it.id.clone())).take(limit - before) {
                if !store.runs_tagged(&listed.id)?.is_empty() {
                    tally.known += 1;
                    continue;
                }
                let (build, run) = match self.run(&listed.id, &super::workflow(settings), default_branch) {
                    Err(error) if error.is::<Unreadable>() => {
                        warn!("a run is left out: {}", redactor.redact_log(&format!("{error:#}")));
                        tally.unreadable += 1;
                        continue;
                    }
                    fetched => fetched?,
                };
                let (causes, places) = cluster(&classify(&run.results, settings.heal_ambiguous, |_| None), &redactor);
                let entries = super::entries(&run, places.iter().map(|at| causes[*at].id.as_str()), &redactor);
                store.record_with_causes(&build, &entries, &causes, build.started_at.min(Timestamp::now()))?;
                tally.imported += 1;
            }
            // A service that ignores the offset would never end.
            if !has_more || seen.len() == before {
                break;
            }
        }
        store.forget_old_runs(settings.history.max_runs, default_branch)?;
        Ok(tally)
    }
}
