//! What models have cost.

use super::chart::{Bar, chart, round_up};
use super::layout::{Content, Section};
use super::parts::{ago, empty, table};
use super::visit::{View, Visit};
use crate::adapters::model::budget::{Allowance, Status};
use crate::adapters::model::provider_name;
use axum::response::Response;
use maud::{Markup, html};

/// The chart's scale ends at no fewer dollars than this.
const LOWEST_TOP: f64 = 0.02;

pub async fn page(visit: Visit) -> Response {
    let draw = |View { service, store, .. }: &View| {
        let status = Status::with_calls(store, &service.settings.budget)?;
        Ok(Content::still(content(&status, &provider_name(&service.settings))))
    };
    visit.show(Section::Spend, draw).await
}

fn allowance(label: &str, it: &Allowance) -> Markup {
    html! {
        div class=[(it.remaining_usd <= 0.0).then_some("bad")] {
            dt { (label) ", resets " (ago(it.resets_at)) }
            dd { (format!("${:.2}", it.spent_usd)) small.quiet { (format!(" of ${:.2}", it.limit_usd)) } }
            dd { meter aria-label=(label) value=(it.spent_usd) max=(it.limit_usd) high=(it.limit_usd * 0.8) optimum="0" {} }
        }
    }
}

fn content(status: &Status, provider: &str) -> Markup {
    let Status { daily, monthly, is_spent, calls } = status;
    let days = (0..31)
        .map(|day| monthly.since + crate::rules::policy::limits::DAY * day)
        .take_while(|day| *day <= daily.since);
    let days = days.map(|day| day.strftime("%F").to_string());
    let totals: Vec<(f64, String)> =
        days.map(|day| (calls.iter().filter(|it| it.day == day).map(|it| it.dollars).sum(), day)).collect();
    let top = round_up(totals.iter().map(|(dollars, _)| *dollars).fold(LOWEST_TOP, f64::max));
    let bar = |(dollars, name): (f64, String)| Bar {
        tone: "",
        share: dollars / top,
        name,
        value: format!("${:.3}", dollars.abs()),
    };
    let bars: Vec<Bar> = totals.into_iter().map(bar).collect();
    let scale = [0.0, top / 2.0, top].map(|dollars| format!("${dollars:.*}", if top < 0.1 { 3 } else { 2 }));
    html! {
        h1 { "Spend" }
        p.quiet { "What calls to a model have cost, estimated from their tokens and the " code { "prices" } " setting. Days are in UTC. Provider: " (provider) "." }
        @if *is_spent { p.notice.doubtful { "The budget is spent, so locmend goes on without a paid model." } }
        dl.figures { (allowance("Today", daily)) (allowance("This month", monthly)) }
        @if calls.is_empty() {
            (empty("No call this month", &html! { "locmend heals from the evidence alone where it can, and that costs nothing." }))
        } @else {
            h2 { "By day" }
            article.inside { (chart("The cost of each day of this month", &bars, &scale)) }
            article { (table(["Day", "Model", "Purpose", "Calls", "Tokens in", "Tokens out", "Cost"], calls.iter().map(|it| [
                html! { (it.day) }, html! { (it.model) }, html! { (it.purpose) }, html! { (it.calls) },
                html! { (it.input_tokens) }, html! { (it.output_tokens) }, html! { (format!("${:.3}", it.dollars)) },
            ]))) }
        }
    }
}
