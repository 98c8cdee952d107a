//! What heal has done, and how well.

use super::layout::{Content, Section};
use super::parts::{Pager, ago, badge, diff, empty, figures, link, prose, table};
use super::questions;
use super::visit::{View, Visit};
use crate::adapters::store::{Attempt, Change, ServedHeal};
use crate::base::files::digest;
use crate::base::text::{count, duration, percent};
use crate::flows::history::outcomes::Figures;
use crate::front::service::views::PAGE;
use anyhow::Context;
use axum::extract::Query;
use axum::http::{StatusCode, header::CONTENT_SECURITY_POLICY};
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;

const LISTED_STUBBORN: usize = 10;
const BUILDS_A_PAGE: usize = 10;
/// The report has its styles and pictures inside it, and its own policy keeps it from loading anything.
const REPORT_POLICY: &str =
    "script-src 'none'; object-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Place {
    /// Among the attempts.
    offset: usize,
    /// Among the service's heals.
    builds: usize,
    done: String,
}

#[derive(Deserialize)]
pub struct Named {
    id: String,
}

pub async fn page(visit: Visit, Query(place): Query<Place>) -> Response {
    let draw = move |view: &View| {
        let (attempts, heals) = (view.store.attempts()?, view.store.served_heals()?);
        let builds = Pager { key: "builds", offset: place.builds, size: BUILDS_A_PAGE, total: heals.len() };
        Ok(Content::live(html! {
            h1 { "Heals" }
            p.quiet { "What locmend did about stale locators, on every branch." }
            @match place.done.as_str() {
                "accepted" => p.notice.good role="status" { "Accepted. Every heal of this locator now tries your answer, and the result appears below." },
                "withdrawn" => p.notice.good role="status" { "Your answer is taken back. A fix that was committed meanwhile stays on its branch." },
                _ => {},
            }
            @if !attempts.is_empty() { (totals(&Figures::of(&attempts))) }
            (questions::list(view, &heals))
            @if attempts.is_empty() && heals.is_empty() {
                (empty("Nothing has been healed yet", &html! { "When a build fails on a stale locator, the fix or the refusal appears here with its evidence." }))
            }
            @if !heals.is_empty() { h2 { "The service's heals, build by build" } }
            @for it in builds.slice(&heals) { (served(view, it)) }
            (builds.links(view, "/heals", &[]))
            @if !attempts.is_empty() { (by_test(view, &attempts, place.offset)) }
        }))
    };
    visit.show(Section::Heals, draw).await
}

pub async fn report(visit: Visit, Query(Named { id }): Query<Named>) -> Response {
    let read = visit.service.look_up(StatusCode::NOT_FOUND, move |service, store| {
        // The file's name comes from the store, and never from the request.
        let bytes = store.served_heal(&id)?.and_then(|heal| std::fs::read(service.report_of(&heal.id())).ok());
        bytes.context("this report is no longer kept")
    });
    match read.await {
        Ok(bytes) => ([(CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(bytes)).into_response(),
        Err(problem) => visit.refuse(Section::Heals, &problem),
    }
}

fn totals(it: &Figures) -> Markup {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "–".to_owned());
    figures(&[
        ("good", or_dash(it.success_rate.map(percent)), "Tests fixed"),
        ("", or_dash(it.first_try_rate.map(percent)), "Fixed at the first try"),
        ("", format!("{} of {}", it.merged, it.fixed), "Merged"),
        ("", format!("{} of {}", it.stayed_green, it.stayed_green + it.failed_again), "Stayed green"),
        ("", or_dash(it.seconds_to_fix.map(duration)), "Median time to fix"),
    ])
}

fn served(view: &View, heal: &ServedHeal) -> Markup {
    let (tone, word) = match heal {
        ServedHeal { error: Some(_), .. } => ("bad", "failed"),
        ServedHeal { is_dry: true, .. } => ("fair", "dry run"),
        _ if heal.healed == heal.queued => ("good", "healed"),
        _ if heal.healed > 0 => ("doubtful", "partly healed"),
        _ => ("doubtful", "needs review"),
    };
    html! {
        article.heal id={ "heal-" (heal.id()) } {
            .title {
                h3 { "Build " (heal.build_tag) " " span.quiet { (heal.base) " · " (ago(heal.at)) } }
                @if heal.has_report { a href=(view.to("/heals/report", &[("id", &heal.id())])) { "Report" } }
                (link("Pull request", heal.pull_request.as_deref())) (link("Issue", heal.issue.as_deref()))
                span class={ "badge " (tone) } { (word) }
            }
            .inside {
                @if heal.queued > 0 {
                    p {
                        "Healed " (heal.healed) " of " (count(heal.queued, "test")) ". "
                        @if heal.is_dry { "Nothing was changed, because " code { "auto_push" } " is off." }
                        @if let Some(branch) = &heal.branch {
                            "The fixes are on the branch " code { (branch) }
                            @if heal.pull_request.is_none() && heal.error.is_none() { ", in the service's clone. No pull request was opened" } "."
                        }
                    }
                }
                @if let Some(error) = &heal.error { p { "This heal failed. The build stays in the queue, and is tried again." } pre { (error) } }
            }
            @for it in &heal.changes { (change(it)) }
            @if !heal.refusals.is_empty() {
                (table(["Test that was not healed", "Why", "Kind"], heal.refusals.iter().map(|it| {
                    [view.test(&it.test), html! { (prose(&it.detail)) br; span.quiet { (prose(&it.next_step)) } }, badge(&it.reason)]
                })))
            }
        }
    }
}

fn by_test(view: &View, attempts: &[Attempt], offset: usize) -> Markup {
    let (stubborn, pager) =
        (Figures::of(attempts).stubborn, Pager { key: "offset", offset, size: PAGE, total: attempts.len() });
    html! {
        @if !stubborn.is_empty() {
            h2 { "Tests that locmend keeps failing to heal" }
            article { (table(["Test", "Attempts", "Last result"], stubborn.iter().take(LISTED_STUBBORN).map(|it| {
                [view.test(&it.test_id), html! { (it.defeats) }, badge(&it.last_status)]
            }))) }
        }
        h2 { "Attempts, test by test" }
        p.lead { "These include heals that were run by command in this repository. Dry runs are left out, here and in the figures." }
        @for it in pager.slice(attempts) { (attempt(view, it)) }
        (pager.links(view, "/heals", &[]))
    }
}

pub fn attempt(view: &View, attempt: &Attempt) -> Markup {
    html! {
        article id={ "attempt-" (digest(&[&attempt.handoff, &attempt.test])) } {
            .title {
                h3 { (view.test(&attempt.test)) }
                span.quiet {
                    "Build " (attempt.build_tag) " · " (attempt.base) " · " (ago(attempt.at))
                    @if attempt.tries > 0 { " · " (count(attempt.tries as usize, "try")) }
                }
                (link("Pull request", attempt.pull_request.as_deref()))
                (badge(attempt.fate()))
            }
            @for it in &attempt.changes { (change(it)) }
            @if !attempt.detail.is_empty() { .inside { pre { (attempt.detail) } } }
        }
    }
}

fn change(change: &Change) -> Markup {
    html! {
        p.inside { code { (change.file) } " " (badge(&change.grade)) " " span.quiet { (prose(&change.evidence)) } }
        (diff(change.line, &change.old, &change.new))
    }
}
