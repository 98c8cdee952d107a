//! `GET /metrics`, in Prometheus's text format. Counters come from the store, so they outlast a restart.

use super::{Answer, Shared};
use crate::adapters::model::budget::Status;
use crate::adapters::store::Store;
use crate::front::service::Service;
use anyhow::Result;
use axum::http::header;
use axum::response::IntoResponse;
use std::fmt::Write;

/// The series' name, its counter in the store, its label, and its help.
const COUNTERS: [(&str, &str, &str, &str); 6] = [
    ("runs_total", "runs", "", "Test runs recorded."),
    ("jobs_total", "jobs", "result", "Accepted jobs that have ended."),
    ("heal_attempts_total", "heals", "status", "Tests that heal fixed or refused."),
    ("actions_total", "actions", "kind", "Actions delivered."),
    ("model_calls_total", "model_calls", "model", "Calls to a model."),
    ("model_cost_usd_total", "model_dollars", "model", "What they cost, in US dollars."),
];

#[derive(Default)]
struct Text(String);

impl Text {
    fn family(&mut self, name: &str, kind: &str, help: &str) -> &mut Self {
        _ = writeln!(self.0, "# HELP locmend_{name} {help}\n# TYPE locmend_{name} {kind}");
        self
    }

    /// A series with nothing counted yet is there as a zero, so that a dashboard has something to draw.
    fn samples(&mut self, name: &str, label: &str, samples: &[(String, f64)]) -> &mut Self {
        if samples.is_empty() {
            _ = writeln!(self.0, "locmend_{name} 0");
        }
        for (value, number) in samples {
            let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            let labels = if label.is_empty() { String::new() } else { format!("{{{label}=\"{value}\"}}") };
            _ = writeln!(self.0, "locmend_{name}{labels} {number}");
        }
        self
    }

    fn gauge(&mut self, name: &str, help: &str, number: usize) {
        let number = f64::from(u32::try_from(number).unwrap_or(u32::MAX));
        self.family(name, "gauge", help).samples(name, "", &[(String::new(), number)]);
    }
}

fn text_of(service: &Service, store: &Store) -> Result<String> {
    let mut text = Text::default();
    for (name, counter, label, help) in COUNTERS {
        text.family(name, "counter", help).samples(name, label, &store.counter(counter)?);
    }
    text.family("duration_seconds", "summary", "How long triage and heals took.")
        .samples("duration_seconds_sum", "step", &store.counter("seconds")?)
        .samples("duration_seconds_count", "step", &store.counter("timed")?);
    if let Ok(overview) = service.quarantine(store).overview() {
        text.gauge("quarantined_tests", "Tests in quarantine.", overview.quarantined.len());
        text.gauge("quarantine_proposals", "Proposals that wait for an answer.", overview.proposals.len());
    }
    text.gauge("pending_jobs", "Accepted jobs that have not ended.", store.pending_jobs()? as usize);
    text.gauge("queued_handoffs", "Builds that wait to be healed.", service.handoffs().len());
    text.gauge("waiting_actions", "Actions in the outbox.", store.waiting_actions()?.len());
    let Status { daily, monthly, .. } = Status::of(store, &service.settings.budget, jiff::Timestamp::now())?;
    let left = [("day".to_owned(), daily.remaining_usd), ("month".to_owned(), monthly.remaining_usd)];
    text.family("budget_remaining_usd", "gauge", "What is left of the budget.").samples(
        "budget_remaining_usd",
        "period",
        &left,
    );
    let rates: Vec<_> = store
        .last_runs_on(&service.branches.default)?
        .into_iter()
        .map(|run| (run.build.workflow.clone(), run.pass_rate()))
        .collect();
    if !rates.is_empty() {
        text.family("pass_rate", "gauge", "Of the default branch's last run.").samples("pass_rate", "workflow", &rates);
    }
    Ok(text.0)
}

pub async fn metrics(service: Shared) -> Answer {
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], service.read(text_of).await?)
        .into_response())
}
