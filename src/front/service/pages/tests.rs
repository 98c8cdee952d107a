//! The health of all tests, and the search among them.

use super::chart::{Bar, chart};
use super::layout::{Content, Section};
use super::parts::{Pager, STANDING_HEADINGS, empty, legend, standing_row, table};
use super::visit::{View, Visit};
use crate::adapters::store::Run;
use crate::base::text::{count, percent};
use crate::flows::history::scan::{Health, Scope, scan};
use crate::front::service::views::PAGE;
use anyhow::Result;
use axum::extract::Query;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use std::collections::HashSet;

const CHARTED_RUNS: usize = 60;
const CHARTED_WORKFLOWS: usize = 4;
const SCOPES: [(Scope, &str, &str); 3] =
    [(Scope::All, "", "All"), (Scope::Failing, "failing", "Failing"), (Scope::Flaky, "flaky", "Flaky")];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    scope: Option<Scope>,
    q: String,
    offset: usize,
}

pub async fn page(visit: Visit, Query(search): Query<Search>) -> Response {
    visit.show(Section::Tests, move |view| content(view, &search).map(Content::still)).await
}

fn content(view: &View, search: &Search) -> Result<Markup> {
    let (scope, query) = (search.scope.unwrap_or(Scope::All), search.q.trim());
    let part = query.to_lowercase();
    let fits = |name: &String| name.to_lowercase().contains(&part);
    let mut runs = view.store.latest_runs(u32::MAX)?;
    runs.retain(|run| run.build.branch == view.branch);
    let mut found = scan(view.store, view.branch, &view.service.branches.default, scope, 0)?;
    found.retain(|health| fits(&health.test_id));
    // A test that has been deleted, or that runs on another branch, can still be searched for.
    let mut others = Vec::new();
    if scope == Scope::All && !query.is_empty() {
        let listed: HashSet<&String> = found.iter().map(|health| &health.test_id).collect();
        others
            .extend(view.store.test_names()?.into_iter().map(|it| it.1).filter(|it| fits(it) && !listed.contains(it)));
    }
    let here = [("scope", SCOPES.iter().find(|it| it.0 == scope).map_or("", |it| it.1)), ("q", query)];
    let pager = Pager { key: "offset", offset: search.offset, size: PAGE, total: found.len() };
    Ok(html! {
        (view.headline(&html! { "Tests on " (view.branch) }, "/tests", &here))
        @if query.is_empty() { (charts(&runs)) }
        (search_form(view, scope, query))
        @if !found.is_empty() {
            p.lead { (count(found.len(), "test")) @if !query.is_empty() { " with “" (query) "” in the name" } ", the flakiest first." }
            article #found { (listing(view, pager.slice(&found))) }
            (pager.links(view, "/tests", &here))
            (legend())
        } @else if others.is_empty() { (nothing(view, scope, query, runs.is_empty())) }
        @if !others.is_empty() {
            h2 { "Not run on " (view.branch) " lately" }
            article #others { (table(["Test"], others.iter().take(PAGE).map(|it| [view.test(it)]))) }
            @if others.len() > PAGE { p.quiet { (others.len() - PAGE) " more fit. Type more of the name to see them." } }
        }
    })
}

/// The form has no scope, so that a search always covers all tests.
fn search_form(view: &View, scope: Scope, query: &str) -> Markup {
    html! {
        .tools {
            form.line role="search" action="/tests" {
                @if let Some(branch) = &view.visit.branch { input type="hidden" name="branch" value=(branch); }
                input type="search" name="q" value=(query) size="32" placeholder="Part of a test's name" aria-label="Part of a test's name";
                button { "Search" }
            }
            nav.tabs aria-label="Which tests" {
                @for (own, value, name) in SCOPES {
                    a href=(view.to("/tests", &[("scope", value), ("q", query)])) aria-current=[(own == scope).then_some("true")] { (name) }
                }
            }
        }
    }
}

/// Workflows run different tests and number their builds each by itself, so each has its own chart.
fn charts(runs: &[Run]) -> Markup {
    let mut seen = HashSet::new();
    let workflows = runs.iter().map(|run| &run.build.workflow).filter(|it| seen.insert(*it)).take(CHARTED_WORKFLOWS);
    let runs_of = |workflow: &String| {
        runs.iter().filter(|run| run.build.workflow == *workflow).take(CHARTED_RUNS).collect::<Vec<_>>()
    };
    html! { .charts { @for workflow in workflows { section { (pass_rates(&runs_of(workflow))) } } } }
}

fn pass_rates(runs: &[&Run]) -> Markup {
    let bar = |run: &Run| Bar {
        tone: match run {
            Run { failed: 0, .. } => "good",
            Run { is_outage: true, .. } => "bad",
            _ => "doubtful",
        },
        share: run.pass_rate(),
        name: format!("Build {}", run.build.tag),
        value: format!("{} passed", percent(run.pass_rate())),
    };
    let bars: Vec<Bar> = runs.iter().rev().copied().map(bar).collect();
    html! {
        @if let Some(last) = runs.first() {
            h2 { "Pass rate " span.quiet { (last.build.workflow) " · " (percent(last.pass_rate())) " in build " (last.build.tag) } }
            article.inside { (chart("The pass rate of the latest runs", &bars, &[0.0, 0.5, 1.0].map(percent))) }
        }
    }
}

fn listing(view: &View, found: &[Health]) -> Markup {
    let has_workflows = found.iter().any(|it| it.workflow != found[0].workflow);
    let name =
        |it: &Health| html! { (view.test(&it.test_id)) @if has_workflows { span.quiet { " · " (it.workflow) } } };
    table(STANDING_HEADINGS, found.iter().map(|it| standing_row(name(it), &it.standing)))
}

fn nothing(view: &View, scope: Scope, query: &str, has_no_runs: bool) -> Markup {
    let all = |query| html! { a href=(view.to("/tests", &[("q", query)])) { "Show all tests" } };
    match scope {
        _ if has_no_runs => {
            empty("No build is recorded yet", &html! { a href=(view.to("/", &[])) { "See how to send one" } })
        }
        Scope::All => empty(&format!("No test has “{query}” in its name"), &all("")),
        Scope::Flaky if query.is_empty() => empty("No test is flaky", &all("")),
        Scope::Failing if query.is_empty() => empty("No test is failing", &all("")),
        _ => empty(&format!("None of these tests has “{query}” in its name"), &all(query)),
    }
}
