//! The health of all tests, and the past of one.

use super::heals::attempt;
use super::layout::Section;
use super::parts::{ago, badge, chart, empty, pager, standing, test_link};
use super::thresholds::switch_form;
use crate::adapters::store::Run;
use crate::base::text::percent;
use crate::flows::history::analysis::{Past, TestAnalysis};
use crate::flows::history::scan::Scope;
use crate::front::service::http::Shared;
use crate::front::service::http::api::Named;
use crate::front::service::views::{Filter, Tests};
use crate::rules::policy::standing::Mark;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};

const CHARTED_RUNS: usize = 60;
const LISTED_RESULTS: usize = 20;

pub async fn list(service: Shared, Query(filter): Query<Filter>) -> Response {
    let content = service.read(move |service, store| {
        let mut runs = store.latest_runs(1000)?;
        runs.retain(|run| run.build.branch == service.branch_of(&filter));
        runs.truncate(CHARTED_RUNS);
        Ok(html! { h1 { "Tests on " (service.branch_of(&filter)) } (pass_rates(&runs)) (listing(&service.tests(store, &filter)?, &filter, runs.is_empty())) })
    });
    Section::Tests.show(&service, content.await)
}

fn pass_rates(runs: &[Run]) -> Markup {
    let bar = |run: &Run| {
        let tone = if run.failed == 0 {
            "good"
        } else if run.is_outage {
            "bad"
        } else {
            "doubtful"
        };
        (tone, run.pass_rate(), format!("Build {}: {} passed", run.build.tag, percent(run.pass_rate())))
    };
    html! {
        @if let Some(last) = runs.first() {
            h2 { "Pass rate " span.quiet { (percent(last.pass_rate())) " in build " (last.build.tag) } }
            article.inside { (chart("The pass rate of the latest runs", &runs.iter().rev().map(bar).collect::<Vec<_>>(), ["Earlier", "Latest"])) }
        }
    }
}

fn listing(found: &Tests, filter: &Filter, has_no_runs: bool) -> Markup {
    let scopes = [(Scope::Flaky, "flaky", "Flaky"), (Scope::Failing, "failing", "Failing"), (Scope::All, "all", "All")];
    let has_workflows = found.tests.iter().any(|it| it.workflow != found.tests[0].workflow);
    html! {
        form.tools role="search" {
            @if let Some(branch) = &filter.branch { input type="hidden" name="branch" value=(branch); }
            select name="scope" aria-label="Which tests" {
                @for (scope, value, name) in scopes { option value=(value) selected[scope == filter.scope] { (name) } }
            }
            input type="search" name="q" value=(filter.q) placeholder="Part of a name" aria-label="Part of a name";
            button { "Show" }
        }
        @if found.total > 0 {
            article { ul.rows { @for it in &found.tests {
                li { (test_link(&it.test_id, filter.branch.as_deref())) @if has_workflows { span.quiet { (it.workflow) } } (standing(&it.standing)) }
            } } }
            (pager(filter, found.total))
        } @else if has_no_runs {
            (empty("No run is recorded yet", &html! { "Each test gets its strip here, one stroke a run, from the first triaged build on." }))
        } @else {
            (empty(if filter.scope == Scope::Flaky && filter.q.is_empty() { "No flaky test" } else { "No test fits" }, &html! { a href="/tests?scope=all" { "Show all tests" } }))
        }
    }
}

pub async fn one(service: Shared, Query(named): Query<Named>) -> Response {
    let content = service.look_up(StatusCode::NOT_FOUND, move |service, store| {
        let branch = named.branch.as_deref().unwrap_or(service.branches.base());
        let TestAnalysis { test_id, workflows, heal_attempts } = TestAnalysis::of(store, &named.id, branch, &service.branches.default)?;
        let is_healed = !store.switched_off()?.contains(&test_id);
        Ok(html! {
            .headline { h1 { (test_id) } (switch_form(&test_id, is_healed)) }
            @if !is_healed { p.notice.doubtful { "Healing is off for this test." } }
            @if workflows.is_empty() { (empty("No recent run", &html! { "It has not run on " (branch) " lately." })) }
            @for it in &workflows { (past(it)) }
            @if !heal_attempts.is_empty() { h2 { "Heals" } @for it in heal_attempts.iter().take(LISTED_RESULTS) { (attempt(it)) } }
        })
    });
    Section::Tests.show(&service, content.await)
}

fn past(past: &Past) -> Markup {
    html! {
        h2 { "Runs " span.quiet { (past.workflow) } }
        article {
            ul.rows { li { span.name { (past.standing.failures) " of " (past.standing.runs) " failed" } (standing(&past.standing)) } }
            @if let Some(cause) = &past.last_cause {
                .inside { p { (badge(&cause.diagnosis.to_string())) " Last failure: " (cause.summary) } pre { (cause.error) } p.quiet { (cause.suggestion) } }
            }
            ul.rows { @for result in past.results.iter().take(LISTED_RESULTS) {
                @let (tone, word) = match result.status {
                    Mark::Passed => ("good", "passed"),
                    _ if result.is_outage => ("", "outage"),
                    Mark::PassedOnRetry => ("doubtful", "on a retry"),
                    Mark::Failed => ("bad", "failed"),
                };
                li { span.name { "Build " (result.run_id) " " span.quiet { (result.branch) " · " (ago(result.started_at)) } } span class={ "badge " (tone) } { (word) } }
            } }
        }
    }
}
