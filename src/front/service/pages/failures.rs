//! The current failures, by cause.

use super::layout::Section;
use super::parts::{ago, badge, empty, figures, link, standing, test_link};
use crate::adapters::store::Mishap;
use crate::base::text::{count, percent};
use crate::front::service::http::Shared;
use crate::front::service::views::{CauseView, Failures, Filter, Queued, RunView};
use axum::extract::Query;
use axum::response::Response;
use maud::{Markup, html};

const OPEN_TESTS: usize = 4;
const LISTED_BRANCHES: usize = 8;

pub async fn page(service: Shared, Query(filter): Query<Filter>) -> Response {
    let content = service.read(move |service, store| {
        let mut branches: Vec<String> = store.last_runs()?.into_iter().map(|run| run.build.branch).collect();
        let mut seen = std::collections::HashSet::new();
        branches.retain(|branch| seen.insert(branch.clone()));
        Ok(content(&service.failures(store, &filter)?, &branches))
    });
    Section::Failures.show(&service, content.await)
}

fn content(failures: &Failures, branches: &[String]) -> Markup {
    let Failures { branch, runs, mishaps, queue } = failures;
    let sum = |part: fn(&RunView) -> u32| runs.iter().map(part).sum::<u32>();
    let (failed, tests) = (sum(|it| it.run.failed), sum(|it| it.run.tests()));
    let is_whole = mishaps.is_empty() && runs.iter().all(|it| it.run.tests() > 0);
    let tone = if failed > 0 {
        "bad"
    } else if is_whole {
        "good"
    } else {
        ""
    };
    let tiles = [
        (tone, failed.to_string(), "Failing tests"),
        ("", runs.iter().map(|it| it.total_causes).sum::<usize>().to_string(), "Causes"),
        (
            "",
            if is_whole { percent(f64::from(tests - failed) / f64::from(tests.max(1))) } else { "–".into() },
            "Pass rate",
        ),
        ("", queue.len().to_string(), "Builds in the queue"),
    ];
    html! {
        .headline {
            h1 { "Failures on " (branch) }
            @if branches.iter().any(|other| other != branch) {
                nav.tools #branches aria-label="Branches" {
                    @for other in branches.iter().filter(|other| *other != branch).take(LISTED_BRANCHES) {
                        a href={ "/?" (serde_urlencoded::to_string([("branch", other)]).unwrap_or_default()) } { (other) }
                    }
                }
            }
        }
        @for it in mishaps { (mishap(it)) }
        @if runs.is_empty() {
            (empty("No run is recorded yet", &html! {
                "Put a report in the folder of " code { "--reports" } ", upload one to " code { "/api/reports" } ", or run "
                code { "locmend run" } " in this repository. It appears here within seconds."
            }))
        } @else { (figures(&tiles)) }
        @for view in runs { (run(view, mishaps)) }
        @if !queue.is_empty() {
            h2 { "In the queue" }
            article { ul.rows { @for handoff in queue { (queued(handoff)) } } }
        }
    }
}

fn mishap(mishap: &Mishap) -> Markup {
    let what = if mishap.source == "runner" { "failed outside any test" } else { "has a report that cannot be read" };
    html! {
        article {
            .title {
                h3 { "Build " (mishap.tag) " " (what) }
                span.quiet { (mishap.workflow) " · " (ago(mishap.at)) }
                span.badge.bad { "broken" }
            }
            .inside { pre { (mishap.error) } }
        }
    }
}

fn run(view: &RunView, mishaps: &[Mishap]) -> Markup {
    let (run, build) = (&view.run, &view.run.build);
    html! {
        h2 { "Build " (build.tag) " " span.quiet { (build.workflow) " · " (build.branch) " · " (ago(build.started_at)) } }
        @if run.is_outage { p.notice.doubtful { "Nearly everything failed, so this run does not count towards flakiness." } }
        @if run.tests() == 0 {
            p.notice.doubtful { "No test ran: every one was skipped." }
        } @else if view.causes.is_empty() {
            @let passed = html! { (count(run.tests() as usize, "test")) " passed." };
            @if mishaps.iter().any(|it| it.workflow == build.workflow) { p.quiet { (passed) } } @else { (empty("All green", &passed)) }
        }
        @for it in &view.causes { (cause(it, view)) }
        @if view.total_causes > view.causes.len() {
            p.quiet { (view.total_causes - view.causes.len()) " smaller causes are left out; " code { "locmend analyze" } " lists them." }
        }
    }
}

fn cause(view: &CauseView, of: &RunView) -> Markup {
    let (cause, tests) = (&view.cluster.cause, &view.cluster.tests);
    let id = crate::base::files::digest(&[&of.run.build.workflow, &cause.id]);
    let (first, rest) = tests.split_at(tests.len().min(OPEN_TESTS));
    let rows = |tests: &[crate::flows::history::analysis::Failed]| {
        html! {
            ul.rows { @for failed in tests { li { (test_link(&failed.test, Some(&of.run.build.branch))) (standing(&failed.standing)) } } }
        }
    };
    let evidence: Vec<&str> = cause
        .evidence
        .iter()
        .chain(&cause.failing_request)
        .map(String::as_str)
        .filter(|it| it.trim_end_matches(':') != cause.summary)
        .collect();
    html! {
        article id={ "cause-" (id) } {
            .title {
                h3 { (cause.summary) }
                (link("Pull request", view.pull_request.as_deref())) (link("Issue", view.issue.as_deref()))
                (badge(&cause.diagnosis.to_string()))
                @if cause.is_healable { (badge(&view.healing)) }
            }
            .inside {
                @if !evidence.is_empty() { pre { (evidence.join("\n")) } }
                @if cause.is_models_opinion { p { "A model says: " (cause.reason) } }
                @if view.pull_request.is_none() && !matches!(&*view.healing, "queued" | "healing" | "fixed") { p.quiet { (cause.suggestion) } }
                details id={ "error-" (id) } {
                    summary { "The error" @if cause.script.is_some() { ", and steps to reproduce" } @if view.refusal.is_some() { ", and why heal left it" } }
                    .inside { @for text in [Some(&cause.error), cause.script.as_ref(), view.refusal.as_ref()].into_iter().flatten() { pre { (text) } } }
                }
            }
            (rows(first))
            @if !rest.is_empty() {
                details.inside id={ "tests-" (id) } {
                    summary { (count(view.total_tests - first.len(), "more test")) }
                    (rows(rest))
                    @if view.total_tests > tests.len() { p.quiet { code { "locmend analyze" } " lists the rest." } }
                }
            }
        }
    }
}

fn queued(handoff: &Queued) -> Markup {
    let tests = crate::base::text::clip(&handoff.tests.join(", "), 200);
    html! {
        li {
            span.name { "Build " (handoff.build_tag) " " span.quiet { (tests) } @if let Some(note) = &handoff.note { pre { (note) } } }
            (badge(if handoff.is_healing { "healing" } else { "queued" }))
        }
    }
}
