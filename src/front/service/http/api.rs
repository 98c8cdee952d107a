//! The JSON API. `openapi.json` describes it.

use super::{Answer, Shared};
use crate::adapters::model::budget::Status;
use crate::base::settings::Thresholds;
use crate::flows::history::analysis::{RunAnalysis, TestAnalysis};
use crate::flows::history::outcomes::Figures;
use crate::flows::quarantine::Overview;
use crate::front::service::answers::DASHBOARD;
use crate::front::service::views::{Failures, Filter, PAGE, Rules, Tests};
use anyhow::Context;
use axum::Json;
use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

pub const DESCRIPTION: &str = include_str!("openapi.json");

#[derive(Deserialize)]
pub struct Named {
    pub id: String,
    pub branch: Option<String>,
}

#[derive(Deserialize)]
pub struct Decision {
    pub test_id: String,
    pub approve: bool,
    pub by: Option<String>,
}

#[derive(Deserialize)]
pub struct Switch {
    pub test_id: String,
    pub heal: bool,
}

pub async fn description() -> Response {
    ([(header::CONTENT_TYPE, "application/json")], DESCRIPTION).into_response()
}

pub async fn status(service: Shared) -> Answer<Json<Value>> {
    let status = service.read(|service, store| {
        let (pending, healing) = (store.pending_jobs()?, crate::front::service::locked(&service.healing).clone());
        let last_run = store.latest_runs(1)?.pop().map(|run| run.at).max(store.last_job_end()?);
        Ok(json!({
            "status": if pending > 0 || healing.is_some() { "running" } else { "idle" },
            "lastRun": last_run,
            "pendingJobs": pending,
            "llmProvider": crate::adapters::model::provider_name(&service.settings),
            "queuedBuilds": service.handoffs().len(),
            "healing": healing,
        }))
    });
    status.await.map(Json)
}

pub async fn job(service: Shared, Path(id): Path<String>) -> Answer<Json<Value>> {
    let job = service.look_up(StatusCode::NOT_FOUND, move |_, store| {
        let mut job = json!(store.job(id.parse().unwrap_or_default())?.context("there is no such job")?);
        job["jobId"] = id.into();
        Ok(job)
    });
    job.await.map(Json)
}

pub async fn failures(service: Shared, Query(filter): Query<Filter>) -> Answer<Json<Failures>> {
    service.read(move |service, store| service.failures(store, &filter)).await.map(Json)
}

pub async fn runs(service: Shared, Query(filter): Query<Filter>) -> Answer<Json<Value>> {
    let runs = service.read(move |_, store| {
        let runs = store
            .latest_runs(u32::MAX)?
            .into_iter()
            .filter(|run| filter.branch.as_ref().is_none_or(|it| *it == run.build.branch));
        Ok(json!({"runs": runs.skip(filter.offset).take(PAGE).collect::<Vec<_>>()}))
    });
    runs.await.map(Json)
}

pub async fn run(service: Shared, Path(tag): Path<String>) -> Answer<Json<RunAnalysis>> {
    let analysis = service.look_up(StatusCode::NOT_FOUND, move |service, store| {
        let run = store.runs_tagged(&tag)?.into_iter().next().context("no such run is recorded")?;
        RunAnalysis::of(store, run, &service.branches.default)
    });
    analysis.await.map(Json)
}

pub async fn tests(service: Shared, Query(filter): Query<Filter>) -> Answer<Json<Tests>> {
    service.read(move |service, store| service.tests(store, &filter)).await.map(Json)
}

pub async fn test(service: Shared, Query(named): Query<Named>) -> Answer<Json<TestAnalysis>> {
    let analysis = service.look_up(StatusCode::NOT_FOUND, move |service, store| {
        TestAnalysis::of(
            store,
            &named.id,
            named.branch.as_deref().unwrap_or(service.branches.base()),
            &service.branches.default,
        )
    });
    analysis.await.map(Json)
}

pub async fn heals(service: Shared, Query(filter): Query<Filter>) -> Answer<Json<Value>> {
    let heals = service.read(move |_, store| {
        let attempts = store.attempts()?;
        Ok(json!({"figures": Figures::of(&attempts), "attempts": attempts.iter().skip(filter.offset).take(PAGE).collect::<Vec<_>>()}))
    });
    heals.await.map(Json)
}

pub async fn quarantine(service: Shared) -> Answer<Json<Overview>> {
    service.read(|service, store| service.quarantine(store).overview()).await.map(Json)
}

pub async fn decide(service: Shared, Json(decision): Json<Decision>) -> Answer<Json<Value>> {
    let Decision { test_id, approve, by } = decision;
    let by = crate::base::text::clip(by.as_deref().filter(|it| !it.trim().is_empty()).unwrap_or(DASHBOARD), 100);
    let test = service
        .write(StatusCode::CONFLICT, move |service, store| service.decide(store, &test_id, approve, &by))
        .await?;
    Ok(Json(json!({"test_id": test, "state": if approve { "approved" } else { "rejected" }})))
}

pub async fn thresholds(service: Shared) -> Answer<Json<Rules>> {
    service.read(crate::front::service::Service::rules).await.map(Json)
}

pub async fn set_thresholds(service: Shared, Json(thresholds): Json<Thresholds>) -> Answer<Json<Rules>> {
    let rules = service.write(StatusCode::BAD_REQUEST, move |service, store| {
        thresholds.check()?;
        store.set_thresholds(Some(&thresholds)).and_then(|()| service.rules(store))
    });
    rules.await.map(Json)
}

pub async fn reset_thresholds(service: Shared) -> Answer<Json<Rules>> {
    let rules = service.write(StatusCode::INTERNAL_SERVER_ERROR, |service, store| {
        store.set_thresholds(None).and_then(|()| service.rules(store))
    });
    rules.await.map(Json)
}

pub async fn switch(service: Shared, Json(switch): Json<Switch>) -> Answer<Json<Rules>> {
    let rules = service.write(StatusCode::NOT_FOUND, move |service, store| {
        crate::flows::history::switch(store, &switch.test_id, switch.heal).and_then(|()| service.rules(store))
    });
    rules.await.map(Json)
}

pub async fn budget(service: Shared) -> Answer<Json<Status>> {
    service.read(|service, store| Status::with_calls(store, &service.settings.budget)).await.map(Json)
}
