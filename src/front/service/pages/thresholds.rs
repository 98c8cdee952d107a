//! The thresholds, which decide what is queued.

use super::layout::{Content, Section};
use super::parts::Field;
use super::switches::{self, Mistake};
use super::visit::{View, Visit};
use crate::base::settings::Thresholds;
use crate::front::service::http::Answer;
use anyhow::Result;
use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

const WHOLE_NUMBER: &str = "Type a whole number, such as 0 or 3.";
const PERCENTAGE: &str = "Type a number from 0 to 100, such as 12.5.";

/// As they were typed, so that a mistake can be shown in its place. A box that is not ticked is not sent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    enabled: Option<String>,
    include_flaky: Option<String>,
    only_new: Option<String>,
    min_failed_tests: String,
    min_failure_percent: String,
    batches_per_hour: String,
    critical: String,
    excluded: String,
    /// What the form showed at first, in JSON.
    shown: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Place {
    done: String,
    switched: String,
}

fn whole_number(typed: &str) -> Option<u32> {
    typed.trim().parse().ok()
}

fn share(typed: &str) -> Option<f64> {
    let percent: f64 = typed.trim().trim_end_matches('%').trim_end().replace(',', ".").parse().ok()?;
    (0.0..=100.0).contains(&percent).then(|| percent.abs() / 100.0)
}

impl Fields {
    fn of(it: &Thresholds) -> Self {
        let tick = |is_on: bool| is_on.then(String::new);
        let fields = Self {
            enabled: tick(it.enabled),
            include_flaky: tick(it.include_flaky),
            only_new: tick(it.only_new),
            min_failed_tests: it.min_failed_tests.to_string(),
            min_failure_percent: ((it.min_failure_rate * 1e6).round() / 1e4).to_string(),
            batches_per_hour: it.batches_per_hour.to_string(),
            critical: it.critical.join("\n"),
            excluded: it.excluded.join("\n"),
            shown: String::new(),
        };
        // As they will be read back, so that rounding does not pass for an edit.
        Self { shown: json!(fields.read()).to_string(), ..fields }
    }

    fn read(&self) -> Option<Thresholds> {
        let lines = |text: &str| text.lines().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
        Some(Thresholds {
            enabled: self.enabled.is_some(),
            min_failed_tests: whole_number(&self.min_failed_tests)?,
            min_failure_rate: share(&self.min_failure_percent)?,
            include_flaky: self.include_flaky.is_some(),
            only_new: self.only_new.is_some(),
            critical: lines(&self.critical),
            excluded: lines(&self.excluded),
            batches_per_hour: whole_number(&self.batches_per_hour)?,
        })
    }
}

/// Takes only the values that were edited, since someone else may have saved others after the form was opened.
fn with_edits(current: &Thresholds, shown: &str, typed: &Thresholds) -> Result<Thresholds> {
    let (shown, mut merged) = (serde_json::from_str::<Value>(shown).unwrap_or_default(), json!(current));
    // Numbers are compared after the same trip through text.
    let typed: serde_json::Map<String, Value> = serde_json::from_str(&json!(typed).to_string())?;
    for (key, value) in typed.into_iter().filter(|(key, value)| shown.get(key) != Some(value)) {
        merged[key] = value;
    }
    Ok(serde_json::from_value(merged)?)
}

pub async fn page(visit: Visit, Query(place): Query<Place>) -> Response {
    let draw = move |view: &View| {
        let notice = html! {
            @match place.done.as_str() {
                "saved" => p.notice.good role="status" { "Saved. The thresholds apply from the next build on." },
                "reset" => p.notice.good role="status" { "The thresholds come from the settings again." },
                _ if place.switched.is_empty() => {},
                _ => (switches::receipt(view, &place.switched)?),
            }
        };
        content(view, &notice, None, None).map(Content::still)
    };
    visit.show(Section::Thresholds, draw).await
}

pub async fn save(visit: Visit, Form(fields): Form<Fields>) -> Response {
    let Some(typed) = fields.read() else { return again(&visit, Some(fields), None).await };
    let saved = visit.service.write(StatusCode::BAD_REQUEST, move |service, store| {
        store.atomically(|| {
            let thresholds = with_edits(&service.rules(store)?.thresholds, &fields.shown, &typed)?;
            thresholds.check().and_then(|()| store.set_thresholds(Some(&thresholds)))
        })
    });
    go_on(&visit, saved.await, "saved")
}

pub async fn reset(visit: Visit) -> Response {
    let reset = visit.service.write(StatusCode::INTERNAL_SERVER_ERROR, |_, store| store.set_thresholds(None));
    go_on(&visit, reset.await, "reset")
}

fn go_on(visit: &Visit, result: Answer<()>, done: &str) -> Response {
    match result {
        Ok(()) => visit.go_to("/thresholds", &[("done", done)]),
        Err(problem) => visit.refuse(Section::Thresholds, &problem),
    }
}

pub async fn with_mistake(visit: &Visit, mistake: Mistake) -> Response {
    again(visit, None, Some(mistake)).await
}

async fn again(visit: &Visit, typed: Option<Fields>, mistake: Option<Mistake>) -> Response {
    let draw = move |view: &View| {
        let notice = html! { p.notice.bad role="alert" { "Nothing was saved. Correct what is marked below." } };
        Ok(Content::still(content(view, &notice, typed, mistake.as_ref())?).with_status(StatusCode::BAD_REQUEST))
    };
    visit.show(Section::Thresholds, draw).await
}

fn content(view: &View, notice: &Markup, typed: Option<Fields>, mistake: Option<&Mistake>) -> Result<Markup> {
    let rules = view.service.rules(view.store)?;
    let is_own = rules.source == "dashboard";
    Ok(html! {
        h1 { "Thresholds" }
        p.quiet {
            "They decide which failures on stale locators are queued for healing, on every branch. "
            @if is_own { "These were saved here, and take the place of the settings." } @else { "These come from the settings." }
        }
        (notice)
        h2 { "For every build" }
        article { form.inside #thresholds data-draft method="post" action=(view.to("/thresholds", &[])) {
            (form(&typed.unwrap_or_else(|| Fields::of(&rules.thresholds))))
            .tools {
                button.button { "Save" }
                @if is_own { button formaction=(view.to("/thresholds/reset", &[])) { "Use the settings again" } }
            }
        } }
        (switches::section(view, &rules.switched_off, mistake))
    })
}

fn form(it: &Fields) -> Markup {
    let check = |name: &str, label: &str, tick: &Option<String>| {
        html! { label.check { input type="checkbox" name=(name) checked[tick.is_some()]; (label) } }
    };
    let number = |name, label, hint, value: &str| {
        Field { name, label, hint, value, error: whole_number(value).is_none().then_some(WHOLE_NUMBER) }
            .input("numeric")
    };
    let rate = Field {
        name: "min_failure_percent",
        label: "Lowest failure rate, in percent",
        hint: "A build with a lower rate is not healed.",
        value: &it.min_failure_percent,
        error: share(&it.min_failure_percent).is_none().then_some(PERCENTAGE),
    };
    let patterns = |name, label, hint, value: &str| Field { name, label, hint, value, error: None }.lines();
    html! {
        input type="hidden" name="shown" value=(it.shown);
        .fields {
            (check("enabled", "Heal stale locators", &it.enabled))
            (check("include_flaky", "Heal flaky tests too", &it.include_flaky))
            (check("only_new", "Heal only new failures", &it.only_new))
        }
        .fields {
            (number("min_failed_tests", "Fewest failed tests", "A build with fewer failures is not healed.", &it.min_failed_tests))
            (rate.input("decimal"))
            (number("batches_per_hour", "Most builds an hour", "For each workflow. 0 means no limit.", &it.batches_per_hour))
        }
        .fields {
            (patterns("critical", "Critical tests", "Healed whatever the failure rate, and even if flaky or not new.", &it.critical))
            (patterns("excluded", "Excluded tests", "Never healed, even if they are critical.", &it.excluded))
        }
    }
}
