//! What several pages are made of.

use crate::base::text::{clip, duration, minute};
use crate::front::service::views::{Filter, PAGE};
use crate::rules::policy::standing::{Class, Standing};
use jiff::Timestamp;
use maud::{Markup, html};
use std::fmt::Write;

const STRIP_RUNS: usize = 30;
const STRIP_STEP: usize = 7;

pub fn empty(title: &str, text: &Markup) -> Markup {
    html! { section.empty { h2 { (title) } p { (text) } } }
}

/// Each with its tone, its value and its label.
pub fn figures(figures: &[(&str, String, &str)]) -> Markup {
    html! { dl.figures { @for (tone, value, label) in figures { div class=(tone) { dt { (label) } dd { (value) } } } } }
}

pub fn badge(word: &str) -> Markup {
    let tone = match word.to_lowercase().as_str() {
        "passing" | "fixed" | "merged" | "stayed green" | "matched" | "accepted" | "approved" => "good",
        "new" | "queued" | "healing" | "in review" | "selector-drift" | "inferred" => "fair",
        "persistent" | "regression" | "failed again" | "server-error" | "page-error" => "bad",
        "not queued" | "unknown" | "environment" | "rejected" | "lapsed" => "",
        _ => "doubtful",
    };
    html! { span class={ "badge " (tone) } { (word.to_lowercase().replace('-', " ")) } }
}

/// An address from a forge or a file is a link only if it is a web address.
pub fn link(label: &str, url: Option<&str>) -> Markup {
    html! { @if let Some(url) = url.filter(|url| url.starts_with("https://") || url.starts_with("http://")) { a href=(url) rel="noreferrer" { (label) } } }
}

pub fn ago(time: Timestamp) -> Markup {
    let seconds = Timestamp::now().duration_since(time).as_secs();
    let words = match seconds {
        ..-60 => format!("in {}", duration(-seconds)),
        -60..120 => "just now".to_owned(),
        _ => format!("{} ago", duration(seconds)),
    };
    html! { time datetime=(time) title=(minute(time)) { (words) } }
}

pub fn test_link(test: &str, branch: Option<&str>) -> Markup {
    let query = serde_urlencoded::to_string([("id", Some(test)), ("branch", branch)]).unwrap_or_default();
    html! { a.name href={ "/test?" (query) } { (clip(test, 300)) } }
}

/// One stroke a run, newest last. A failure is also taller than a pass, for those who cannot tell the colours apart.
pub fn strip(standing: &Standing) -> Markup {
    let recent = &standing.recent[standing.recent.len().saturating_sub(STRIP_RUNS)..];
    let strokes = |letter: char, height: u32| {
        let places =
            recent.char_indices().filter(|(_, own)| *own == letter).map(|(at, _)| at + STRIP_RUNS - recent.len());
        places.fold(String::new(), |mut path, place| {
            _ = write!(path, "M{} 18v-{height}", place * STRIP_STEP + 3);
            path
        })
    };
    let label = format!("{} of the last {} runs failed", recent.matches(['F', 'o']).count(), recent.len());
    html! {
        svg.strip role="img" aria-label=(label) width=(STRIP_RUNS * STRIP_STEP) height="18" {
            title { (label) }
            @for (class, letter, height) in [("passed", '.', 9), ("retried", 'r', 14), ("failed", 'F', 18), ("outage", 'o', 18)] {
                @if recent.contains(letter) { path class=(class) d=(strokes(letter, height)) {} }
            }
        }
    }
}

/// The last ten runs against the ten before.
fn trend(standing: &Standing) -> (&'static str, &'static str) {
    let failures = |skipped| {
        standing.recent.chars().rev().filter(|it| *it != 'o').skip(skipped).take(10).filter(|it| *it != '.').count()
    };
    match (failures(0), failures(10)) {
        _ if standing.runs < 20 => ("", ""),
        (now, before) if now > before + 1 => ("bad", "↑ worse"),
        (now, before) if before > now + 1 => ("good", "↓ better"),
        _ => ("", "steady"),
    }
}

pub fn standing(standing: &Standing) -> Markup {
    let (tone, trend) = trend(standing);
    html! {
        (strip(standing))
        span.number title="Flakiness: the share of the last 20 runs whose status changed" { span.unseen { "flakiness " } (format!("{:.2}", standing.flakiness_score)) }
        span class={ "number " (tone) } { (trend) }
        (badge(&standing.class.as_ref().map_or_else(|| "passing".to_owned(), Class::to_string)))
    }
}

/// Bars, oldest first: each with its tone, its share of the full height, and what it stands for.
pub fn chart(label: &str, bars: &[(&str, f64, String)], ends: [&str; 2]) -> Markup {
    let slots = bars.len().max(30);
    html! {
        svg.chart role="img" aria-label=(label) viewBox={ "0 0 " (slots * 10) " 100" } preserveAspectRatio="none" {
            @for (place, (tone, share, words)) in (slots - bars.len()..).zip(bars) {
                @let height = (share * 100.0).clamp(1.5, 100.0);
                rect class=(tone) x=(place * 10 + 1) y=(format!("{:.1}", 100.0 - height)) width="8" height=(format!("{height:.1}")) { title { (words) } }
            }
        }
        p.scale { span { (ends[0]) } span { (ends[1]) } }
    }
}

pub fn pager(filter: &Filter, total: usize) -> Markup {
    let at =
        |offset| format!("?{}", serde_urlencoded::to_string(Filter { offset, ..filter.clone() }).unwrap_or_default());
    let next = filter.offset.saturating_add(PAGE);
    html! {
        @if total > PAGE {
            nav.tools aria-label="Pages" {
                span.quiet { (filter.offset.min(total - 1) + 1) " to " (next.min(total)) " of " (total) }
                @if filter.offset > 0 { a href=(at(filter.offset.saturating_sub(PAGE))) { "Previous" } }
                @if next < total { a href=(at(next)) { "Next" } }
            }
        }
    }
}
