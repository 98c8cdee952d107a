//! The current failures, by cause.

use super::commands::{first_build, send_a_trace};
use super::layout::{Content, Section};
use super::parts::{STANDING_HEADINGS, ago, badge, empty, figures, legend, link, prose, standing_row, table};
use super::visit::{View, Visit};
use crate::adapters::store::{Mishap, ServedHeal};
use crate::base::text::{count, percent};
use crate::flows::history::analysis::Failed;
use crate::front::service::mishaps::{QUEUE, WEBHOOK};
use crate::front::service::views::{CauseView, Failures, Filter, Queued, RunView};
use crate::rules::diagnosis::FailureKind;
use crate::rules::policy::limits::DAY;
use anyhow::Result;
use axum::response::Response;
use maud::{Markup, html};

const OPEN_TESTS: usize = 4;
const MISHAPS_ELSEWHERE: usize = 10;

pub async fn page(visit: Visit) -> Response {
    let draw = |view: &View| {
        let filter = Filter { branch: Some(view.branch.to_owned()), ..Filter::default() };
        let mut failures = view.service.failures(view.store, &filter)?;
        // A green workflow must not push a red one out of sight.
        failures.runs.sort_by_key(|it| it.causes.is_empty());
        Ok(Content::live(content(view, &failures, &mishaps_elsewhere(view)?)))
    };
    visit.show(Section::Failures, draw).await
}

/// Nobody would look under a branch whose build never arrived. A merged branch has no later build, so a day ends them.
fn mishaps_elsewhere(view: &View) -> Result<Vec<Mishap>> {
    let (since, mut found) = (jiff::Timestamp::now() - DAY, Vec::new());
    for (branch, last) in view.store.branches_with_mishaps()? {
        if branch != view.branch && last > since && found.len() < MISHAPS_ELSEWHERE {
            found.extend(view.store.current_mishaps(&branch)?.into_iter().filter(|it| it.at > since));
        }
    }
    found.truncate(MISHAPS_ELSEWHERE);
    Ok(found)
}

fn content(view: &View, failures: &Failures, elsewhere: &[Mishap]) -> Markup {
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
        (view.headline(&html! { "Failures on " (branch) }, "/", &[]))
        @if !runs.is_empty() { (figures(&tiles)) }
        @if !mishaps.is_empty() { h2 { "Builds that went wrong" } }
        @for it in mishaps { (mishap(it)) }
        @if runs.is_empty() { (first_build(view)) }
        @for it in runs { (run(view, it, mishaps)) }
        @if runs.iter().any(|it| !it.causes.is_empty()) { (legend()) }
        @if !queue.is_empty() {
            h2 { "In the queue" }
            article #queue { (table(["Build", "Tests", "State"], queue.iter().map(|it| queued(view, it)))) }
        }
        @if !elsewhere.is_empty() { h2 { "Builds that went wrong on other branches" } }
        @for it in elsewhere { (mishap(it)) }
    }
}

fn mishap(mishap: &Mishap) -> Markup {
    let what = match mishap.source.as_str() {
        "runner" => "failed outside any test",
        WEBHOOK => "came by a webhook that failed",
        QUEUE => "was taken out of the queue unhealed",
        _ => "has a report that cannot be read",
    };
    html! {
        article.mishap {
            .title {
                h3 { "Build " (mishap.tag) " " (what) }
                span.quiet { (mishap.workflow) " · " (mishap.branch) " · " (ago(mishap.at)) }
                span.badge.bad { "broken" }
            }
            .inside { pre { (mishap.error) } }
        }
    }
}

fn run(view: &View, of: &RunView, mishaps: &[Mishap]) -> Markup {
    let (run, build) = (&of.run, &of.run.build);
    html! {
        h2 { "Build " (build.tag) " " span.quiet { (build.workflow) " · " (build.branch) " · " (ago(build.started_at)) } }
        @if run.is_outage { p.notice.doubtful { "Nearly everything failed, so this run does not count towards flakiness." } }
        @if run.tests() == 0 {
            p.notice.doubtful { "No test ran: every one was skipped." }
        } @else if of.causes.is_empty() {
            @let passed = html! { (count(run.tests() as usize, "test")) " passed." };
            @if mishaps.iter().any(|it| it.workflow == build.workflow) { p.quiet { (passed) } } @else { (empty("All green", &passed)) }
        }
        @for it in &of.causes { (cause(view, it, of)) }
        @if of.total_causes > of.causes.len() {
            p.quiet { (of.total_causes - of.causes.len()) " smaller causes are left out; " code { "locmend analyze" } " lists them." }
        }
    }
}

fn cause(view: &View, shown: &CauseView, of: &RunView) -> Markup {
    let (cause, tests) = (&shown.cluster.cause, &shown.cluster.tests);
    let id = crate::base::files::digest(&[&of.run.build.workflow, &cause.id]);
    let (first, rest) = tests.split_at(tests.len().min(OPEN_TESTS));
    let rows = |tests: &[Failed]| {
        table(STANDING_HEADINGS, tests.iter().map(|it| standing_row(view.test(&it.test), &it.standing)))
    };
    let is_in_hand = shown.pull_request.is_some() || matches!(&*shown.healing, "queued" | "healing" | "fixed");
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
                (link("Pull request", shown.pull_request.as_deref())) (link("Issue", shown.issue.as_deref()))
                (badge(&cause.diagnosis.to_string()))
                @if cause.is_healable { (progress(view, &shown.healing, &of.run.build.tag)) }
            }
            .inside {
                @if !evidence.is_empty() { pre { (evidence.join("\n")) } }
                @if cause.is_models_opinion { p { "A model says: " (cause.reason) } }
                @if !(is_in_hand && matches!(cause.diagnosis, FailureKind::SelectorDrift | FailureKind::Unknown)) { p.quiet { (prose(&cause.suggestion)) } }
                details id={ "error-" (id) } {
                    summary { "The error" @if cause.script.is_some() { ", and steps to reproduce" } @if shown.refusal.is_some() { ", and why heal left it" } }
                    .inside { @for text in [Some(&cause.error), cause.script.as_ref(), shown.refusal.as_ref()].into_iter().flatten() { pre { (text) } } }
                }
                @if cause.has_trace == Some(false) { (send_a_trace(view, &id, &of.run.build.workflow)) }
            }
            (rows(first))
            @if !rest.is_empty() {
                details.inside id={ "tests-" (id) } {
                    summary { (count(shown.total_tests - first.len(), "more test")) }
                    (rows(rest))
                    @if shown.total_tests > tests.len() { p.quiet { code { "locmend analyze" } " lists the rest." } }
                }
            }
        }
    }
}

/// A dry run leaves its build in the queue, where it would seem to wait still.
fn progress(view: &View, state: &str, tag: &str) -> Markup {
    let was_tried = |heal: ServedHeal| heal.is_dry && heal.error.is_none();
    let id = || ServedHeal { base: view.branch.to_owned(), build_tag: tag.to_owned(), ..ServedHeal::default() }.id();
    let is_done = state == "queued"
        && !view.service.settings.auto_push
        && view.store.served_heal(&id()).ok().flatten().is_some_and(was_tried);
    badge(if is_done { "dry run done" } else { state })
}

fn queued(view: &View, handoff: &Queued) -> [Markup; 3] {
    let tests = html! {
        @for test in handoff.tests.iter().take(OPEN_TESTS) { div { (view.test(test)) } }
        @if handoff.tests.len() > OPEN_TESTS { .quiet { "and more" } }
        @if let Some(note) = &handoff.note { pre { (note) } a href=(view.to("/heals", &[])) { "See it under Heals" } }
    };
    [
        html! { (handoff.build_tag) },
        tests,
        progress(view, if handoff.is_healing { "healing" } else { "queued" }, &handoff.build_tag),
    ]
}
