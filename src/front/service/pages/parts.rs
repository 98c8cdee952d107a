//! What several pages are made of.

use super::visit::View;
use crate::base::text::{duration, minute, spans};
use crate::front::summary::html::marked;
use crate::rules::policy::standing::{Class, Standing};
use jiff::Timestamp;
use maud::{Markup, html};
use std::fmt::Write;

const STRIP_RUNS: usize = 30;
const STRIP_STEP: usize = 7;
pub const STANDING_HEADINGS: [&str; 5] = ["Test", "Last 30 runs", "Flakiness", "Trend", "Status"];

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
        "new failure" | "dry run done" | "queued" | "healing" | "in review" | "selector-drift" | "inferred" => "fair",
        "keeps failing" | "regression" | "failed again" | "server-error" | "page-error" => "bad",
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

/// An error, which is written to follow a colon, as a sentence of its own.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end().trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// One of locmend's own sentences, which has its code between backticks.
pub fn prose(text: &str) -> Markup {
    html! { @for (part, is_code) in spans(text) { @if is_code { code { (part) } } @else { (part) } } }
}

/// On a phone each row is a block, and its cells show their headings themselves.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [Markup; N]>) -> Markup {
    html! {
        table.list {
            thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
            tbody { @for row in rows { tr { @for (heading, cell) in headings.iter().zip(row) { td data-heading=(heading) { (cell) } } } } }
        }
    }
}

pub fn diff(line: usize, old: &str, new: &str) -> Markup {
    let (old, new) = marked(old, new);
    html! {
        table.diff aria-label="The change" {
            tr.removed { th scope="row" { (line) } td.sign { "−" } td { (old) } }
            tr.added { th scope="row" { (line) } td.sign { "+" } td { (new) } }
        }
    }
}

/// A page that asks before `fields` are sent to `action`.
pub fn confirmation(
    title: &str,
    details: &Markup,
    action: &str,
    fields: &[(&str, &str)],
    yes: &str,
    back: &str,
) -> Markup {
    html! {
        h1 { (title) }
        article.confirmation { form.inside method="post" action=(action) {
            (details)
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
            .tools { button.button { (yes) } a.action href=(back) { "Cancel" } }
        } }
    }
}

/// One stroke a run, newest last. A failure is also taller than a pass, for those who cannot tell the colours apart.
fn strip(standing: &Standing) -> Markup {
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
        _ if standing.runs < 20 => ("", "–"),
        (now, before) if now > before + 1 => ("bad", "↑ worse"),
        (now, before) if before > now + 1 => ("good", "↓ better"),
        _ => ("", "steady"),
    }
}

/// The cells under `STANDING_HEADINGS`.
pub fn standing_row(first: Markup, standing: &Standing) -> [Markup; 5] {
    let (tone, trend) = trend(standing);
    [
        first,
        strip(standing),
        html! { span.number { (format!("{:.2}", standing.flakiness_score)) } },
        html! { span class={ "number " (tone) } { (trend) } },
        badge(match standing.class {
            None => "passing",
            Some(Class::New) => "new failure",
            Some(Class::Recurring) => "failing again",
            Some(Class::Persistent) => "keeps failing",
            Some(Class::Flaky) => "flaky",
        }),
    ]
}

/// Explains the cells of `standing_row`.
pub fn legend() -> Markup {
    let strokes = [
        ("passed", 9, "passed"),
        ("retried", 14, "passed on a retry"),
        ("failed", 18, "failed"),
        ("outage", 18, "failed in an outage"),
    ];
    html! {
        p.legend {
            "One stroke is one run, with the latest on the right: "
            @for (class, height, words) in strokes {
                span { svg.strip aria-hidden="true" width="7" height="18" { path class=(class) d={ "M3 18v-" (height) } {} } " " (words) } " "
            }
            br;
            "Flakiness goes from 0 to 1, and is how often the result changed in the last 20 runs. The trend compares the last ten runs with the ten before."
        }
    }
}

/// A list that is shown a page at a time. `key` is its offset's name in the address.
pub struct Pager {
    pub key: &'static str,
    pub offset: usize,
    pub size: usize,
    pub total: usize,
}

impl Pager {
    /// An offset past the end gives the last page, as a list may have shrunk since its link was made.
    fn range(&self) -> std::ops::Range<usize> {
        let start =
            if self.offset < self.total { self.offset } else { self.total.saturating_sub(1) / self.size * self.size };
        start..self.total.min(start + self.size)
    }

    pub fn slice<'a, T>(&self, items: &'a [T]) -> &'a [T] {
        items.get(self.range()).unwrap_or_default()
    }

    pub fn links(&self, view: &View, path: &str, pairs: &[(&str, &str)]) -> Markup {
        let to = |offset: usize| view.to(path, &[pairs, &[(self.key, offset.to_string().as_str())]].concat());
        let shown = self.range();
        html! {
            @if shown.len() < self.total {
                nav.tools aria-label="Pages" {
                    span.quiet { (shown.start + 1) " to " (shown.end) " of " (self.total) }
                    @if shown.start > 0 { a href=(to(shown.start.saturating_sub(self.size))) { "Previous" } }
                    @if shown.end < self.total { a href=(to(shown.end)) { "Next" } }
                }
            }
        }
    }
}

/// A field of a form, with a hint or what is wrong right under it.
pub struct Field<'a> {
    pub name: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
    pub value: &'a str,
    pub error: Option<&'a str>,
}

impl Field<'_> {
    /// It is always a text field, since a browser's number field drops what it cannot read.
    pub fn input(&self, keyboard: &str) -> Markup {
        let Self { name, value, error, .. } = self;
        self.around(&html! {
            input id=(name) name=(name) value=(value) inputmode=(keyboard) aria-describedby={ (name) "-note" } aria-invalid=[error.map(|_| "true")];
        })
    }

    pub fn lines(&self) -> Markup {
        let Self { name, value, .. } = self;
        self.around(&html! {
            textarea id=(name) name=(name) rows="3" aria-describedby={ (name) "-note" } placeholder="One on each line: part of a name, or a pattern with *" { (value) }
        })
    }

    fn around(&self, control: &Markup) -> Markup {
        html! {
            .field {
                label for=(self.name) { (self.label) }
                (control)
                small id={ (self.name) "-note" } class=(if self.error.is_some() { "error" } else { "quiet" }) { (self.error.unwrap_or(self.hint)) }
            }
        }
    }
}
