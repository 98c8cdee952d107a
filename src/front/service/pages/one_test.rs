//! The past of one test.

use super::commands::send_a_trace;
use super::heals::attempt;
use super::layout::{Content, Section};
use super::parts::{Pager, STANDING_HEADINGS, ago, badge, empty, legend, prose, standing_row, table};
use super::problems::problem;
use super::switches;
use super::visit::{View, Visit};
use crate::base::files::digest;
use crate::base::text::{clip, minute};
use crate::flows::history::analysis::{Past, PastResult, TestAnalysis};
use crate::flows::history::find_test;
use crate::rules::policy::standing::Mark;
use anyhow::Result;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

const RUNS_A_PAGE: usize = 20;
const LISTED_ATTEMPTS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Place {
    id: String,
    /// The one whose runs are being paged through.
    workflow: String,
    offset: usize,
    /// Healing has just been turned on or off for it.
    switched: Option<String>,
}

pub async fn page(visit: Visit, Query(place): Query<Place>) -> Response {
    visit.show(Section::Tests, move |view| content(view, &place)).await
}

fn content(view: &View, place: &Place) -> Result<Content> {
    let known = view.store.test_names()?;
    let name = if known.iter().any(|(_, name)| *name == place.id) { &place.id } else { place.id.trim() };
    let Ok(Some((_, test))) = find_test(name, &known, |(_, name)| name) else {
        let text = format!("No recorded run has a test named exactly “{}”.", clip(name, 300));
        let search = html! { a href=(view.to("/tests", &[("q", name)])) { "Search the tests for it" } };
        return Ok(problem(StatusCode::NOT_FOUND, "Unknown test", &text, &search));
    };
    let TestAnalysis { workflows, heal_attempts, .. } =
        TestAnalysis::with_results(view.store, test, view.branch, &view.service.branches.default, usize::MAX)?;
    let (labels, switch) = (&view.labels, view.labels.switch_of(test));
    let quarantine = html! { a href=(view.to("/quarantine", &[])) { "See the quarantine" } };
    Ok(Content::still(html! {
        (view.headline(&html! { (test) }, "/test", &[("id", test)]))
        @if let Some(end) = labels.quarantine_end(test) {
            p.notice.doubtful { "This test is in quarantine until " (minute(end)) ", so it does not fail the build. " (quarantine) }
        } @else if labels.is_approved(test) {
            p.notice.doubtful { "This test goes into quarantine when its pull request is merged. " (quarantine) }
        }
        .notice.line.(if switch.is_some() { "doubtful" } else { "plain" }) role=[place.switched.as_ref().map(|_| "status")] {
            span { @if switch.is_some() { "Healing is off for this test." } @else { "Healing is on for this test." } }
            (switches::button(view, switch.unwrap_or(test), switch.is_some(), Some(test)))
        }
        @if workflows.is_empty() { (empty("No recent run", &html! { "It has not run on " (view.branch) " lately." })) }
        @for it in &workflows { (past(view, test, it, if it.workflow == place.workflow { place.offset } else { 0 })) }
        @if !heal_attempts.is_empty() { h2 { "Heals" } }
        @for it in heal_attempts.iter().take(LISTED_ATTEMPTS) { (attempt(view, it)) }
    }))
}

fn past(view: &View, test: &str, past: &Past, offset: usize) -> Markup {
    let pager = Pager { key: "offset", offset, size: RUNS_A_PAGE, total: past.results.len() };
    let failed = html! { (past.standing.failures) " of the last " (past.standing.runs) };
    let mut headings = STANDING_HEADINGS;
    headings[0] = "Failed";
    html! {
        h2 { "Runs on " (view.branch) " " span.quiet { "Workflow: " (past.workflow) } }
        article {
            (table(headings, [standing_row(failed, &past.standing)]))
            @if let Some(cause) = &past.last_cause {
                .inside {
                    p { (badge(&cause.diagnosis.to_string())) " Last failure: " (cause.summary) }
                    pre { (cause.error) }
                    p.quiet { (prose(&cause.suggestion)) }
                    @if cause.has_trace == Some(false) { (send_a_trace(view, &digest(&[&past.workflow]), &past.workflow)) }
                }
            }
        }
        article.runs { (table(["Build", "Branch", "Started", "Result"], pager.slice(&past.results).iter().map(result))) }
        (pager.links(view, "/test", &[("id", test), ("workflow", &past.workflow)]))
        (legend())
    }
}

fn result(result: &PastResult) -> [Markup; 4] {
    let (tone, word) = match result.status {
        Mark::Passed => ("good", "passed"),
        _ if result.is_outage => ("", "failed in an outage"),
        Mark::PassedOnRetry => ("doubtful", "passed on a retry"),
        Mark::Failed => ("bad", "failed"),
    };
    [
        html! { (result.run_id) },
        html! { (result.branch) },
        ago(result.started_at),
        html! { span class={ "badge " (tone) } { (word) } },
    ]
}
