//! What heal has done, and how well.

use super::layout::Section;
use super::parts::{ago, badge, empty, figures, link, pager, test_link};
use crate::adapters::store::{Attempt, Change};
use crate::base::text::{count, duration, percent};
use crate::flows::history::outcomes::Figures;
use crate::front::service::http::Shared;
use crate::front::service::views::{Filter, PAGE};
use crate::front::summary::html::marked;
use axum::extract::Query;
use axum::response::Response;
use maud::{Markup, html};

const LISTED_STUBBORN: usize = 10;

pub async fn page(service: Shared, Query(filter): Query<Filter>) -> Response {
    Section::Heals.show(&service, service.read(move |_, store| Ok(content(&store.attempts()?, &filter))).await)
}

fn content(attempts: &[Attempt], filter: &Filter) -> Markup {
    let (it, or_dash) = (Figures::of(attempts), |text: Option<String>| text.unwrap_or_else(|| "–".to_owned()));
    let tiles = [
        ("good", or_dash(it.success_rate.map(percent)), "Fixed"),
        ("", or_dash(it.first_try_rate.map(percent)), "At the first try"),
        ("", format!("{} of {}", it.merged, it.fixed), "Merged"),
        ("", format!("{} of {}", it.stayed_green, it.stayed_green + it.failed_again), "Stayed green"),
        ("", or_dash(it.seconds_to_fix.map(duration)), "Median time to fix"),
    ];
    html! {
        h1 { "Heals" }
        @if attempts.is_empty() {
            (empty("Nothing has been healed yet", &html! { "When a build fails on a stale locator, the fix or the refusal appears here with its evidence." }))
        } @else {
            (figures(&tiles))
            @if !it.stubborn.is_empty() {
                h2 { "Tests that keep defeating it" }
                article { ul.rows { @for test in it.stubborn.iter().take(LISTED_STUBBORN) {
                    li { (test_link(&test.test_id, None)) span.number { (test.defeats) " times" } (badge(&test.last_status)) }
                } } }
            }
            h2 { "Attempts" }
            @for it in attempts.iter().skip(filter.offset).take(PAGE) { (attempt(it)) }
            (pager(filter, attempts.len()))
        }
    }
}

pub fn attempt(attempt: &Attempt) -> Markup {
    html! {
        article id={ "attempt-" (crate::base::files::digest(&[&attempt.handoff, &attempt.test])) } {
            .title {
                h3 { (attempt.test) }
                span.quiet { "Build " (attempt.build_tag) " · " (ago(attempt.at)) @if attempt.tries > 0 { " · " (count(attempt.tries as usize, "try")) } }
                (link("Pull request", attempt.pull_request.as_deref()))
                (badge(attempt.fate()))
            }
            @for it in &attempt.changes { (change(it)) }
            @if !attempt.detail.is_empty() { .inside { pre { (attempt.detail) } } }
        }
    }
}

fn change(change: &Change) -> Markup {
    let (old, new) = marked(&change.old, &change.new);
    html! {
        table.diff aria-label="The change" {
            tr.removed { th { (change.line) } td.sign { "−" } td { (old) } }
            tr.added { th { (change.line) } td.sign { "+" } td { (new) } }
        }
        p.inside { code { (change.file) } " " (badge(&change.grade)) " " span.quiet { (change.evidence) } }
    }
}
