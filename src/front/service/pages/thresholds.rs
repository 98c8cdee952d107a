//! What is queued: the thresholds, and the switch for each test.

use super::layout::Section;
use super::parts::test_link;
use crate::base::settings::Thresholds;
use crate::front::service::http::Shared;
use crate::front::service::http::api::{self, Switch};
use crate::front::service::views::Rules;
use axum::extract::RawQuery;
use axum::response::Response;
use axum::{Form, Json};
use maud::{Markup, html};
use serde::Deserialize;

const SAVED: &str = "/thresholds?saved";

/// A box that is not ticked is not sent.
#[derive(Deserialize)]
pub struct Fields {
    enabled: Option<String>,
    include_flaky: Option<String>,
    only_new: Option<String>,
    min_failed_tests: u32,
    min_failure_percent: f64,
    batches_per_hour: u32,
    critical: String,
    excluded: String,
}

pub async fn page(service: Shared, RawQuery(query): RawQuery) -> Response {
    let content =
        service.read(move |service, store| Ok(content(&service.rules(store)?, query.as_deref() == Some("saved"))));
    Section::Thresholds.show(&service, content.await)
}

pub async fn save(service: Shared, Form(fields): Form<Fields>) -> Response {
    let lines = |text: &str| text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
    let thresholds = Thresholds {
        enabled: fields.enabled.is_some(),
        min_failed_tests: fields.min_failed_tests,
        min_failure_rate: fields.min_failure_percent / 100.0,
        include_flaky: fields.include_flaky.is_some(),
        only_new: fields.only_new.is_some(),
        critical: lines(&fields.critical),
        excluded: lines(&fields.excluded),
        batches_per_hour: fields.batches_per_hour,
    };
    Section::Thresholds.go_on(&service, api::set_thresholds(service.clone(), Json(thresholds)).await, SAVED)
}

pub async fn reset(service: Shared) -> Response {
    Section::Thresholds.go_on(&service, api::reset_thresholds(service.clone()).await, SAVED)
}

pub async fn switch(service: Shared, Form(switch): Form<Switch>) -> Response {
    Section::Thresholds.go_on(&service, api::switch(service.clone(), Json(switch)).await, SAVED)
}

pub fn switch_form(test: &str, is_healed: bool) -> Markup {
    html! {
        form method="post" action="/thresholds/switch" {
            input type="hidden" name="test_id" value=(test);
            button name="heal" value=(!is_healed) { "Turn healing " @if is_healed { "off" } @else { "on" } }
        }
    }
}

fn content(rules: &Rules, is_saved: bool) -> Markup {
    let it = &rules.thresholds;
    let check = |name: &str, label: &str, is_on: bool| html! { label.check { input type="checkbox" name=(name) checked[is_on]; (label) } };
    let number = |name: &str, label: &str, value: f64, most: Option<u32>| {
        html! {
            label { (label) input type="number" name=(name) value=(value) min="0" max=[most] step=[most.map(|_| "any")] required; }
        }
    };
    let patterns = |name: &str, label: &str, lines: &[String]| {
        html! {
            label { (label) textarea name=(name) rows="3" placeholder="One to a line: part of a name, or a glob" { (lines.join("\n")) } }
        }
    };
    html! {
        h1 { "Thresholds" }
        p.quiet { "They decide which stale locators are queued, from the next build on. These come from the " (rules.source) "." }
        @if is_saved { p.notice.good role="status" { "Saved." } }
        h2 { "For every build" }
        article { form.inside method="post" action="/thresholds" {
            .fields {
                (check("enabled", "Queue stale locators", it.enabled))
                (check("include_flaky", "Of flaky tests too", it.include_flaky))
                (check("only_new", "Only for new failures", it.only_new))
            }
            .fields {
                (number("min_failed_tests", "Least failed tests", it.min_failed_tests.into(), None))
                (number("min_failure_percent", "Least failure rate, in percent", (it.min_failure_rate * 1e6).round() / 1e4, Some(100)))
                (number("batches_per_hour", "Batches an hour (0 for no limit)", it.batches_per_hour.into(), None))
            }
            .fields {
                (patterns("critical", "Critical tests, which pass the rate and the class rules", &it.critical))
                (patterns("excluded", "Excluded tests, which are never queued", &it.excluded))
            }
            .tools {
                button.button { "Save" }
                @if rules.source == "dashboard" { button formaction="/thresholds/reset" formnovalidate { "Use the settings again" } }
            }
        } }
        h2 { "Tests with healing off" }
        article {
            ul.rows { @for test in &rules.switched_off { li { (test_link(test, None)) (switch_form(test, false)) } } }
            form.line.inside method="post" action="/thresholds/switch" {
                input name="test_id" aria-label="A test's name" placeholder="A test's name" size="40" required;
                button name="heal" value="false" { "Turn healing off" }
            }
        }
    }
}
