//! What models have cost.

use super::layout::Section;
use super::parts::{ago, chart, empty};
use crate::adapters::model::budget::{Allowance, Status};
use crate::base::text::count;
use crate::front::service::http::Shared;
use axum::response::Response;
use maud::{Markup, html};

pub async fn page(service: Shared) -> Response {
    let content = service.read(|service, store| {
        Ok(content(
            &Status::with_calls(store, &service.settings.budget)?,
            &crate::adapters::model::provider_name(&service.settings),
        ))
    });
    Section::Spend.show(&service, content.await)
}

fn allowance(label: &str, it: &Allowance) -> Markup {
    html! {
        div class=[(it.remaining_usd <= 0.0).then_some("bad")] {
            dt { (label) ", anew " (ago(it.resets_at)) }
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
    let most = totals.iter().map(|(dollars, _)| *dollars).fold(f64::MIN_POSITIVE, f64::max);
    let bars: Vec<_> =
        totals.iter().map(|(dollars, day)| ("", dollars / most, format!("{day}: ${:.3}", dollars.abs()))).collect();
    html! {
        h1 { "Spend" }
        p.quiet { "Estimated from tokens and " code { "prices" } ", by UTC's days. The provider is " (provider) "." }
        @if *is_spent { p.notice.doubtful { "The budget is spent, so locmend goes on without a paid model." } }
        dl.figures { (allowance("Today", daily)) (allowance("This month", monthly)) }
        @if calls.is_empty() {
            (empty("No call this month", &html! { "locmend heals from the evidence alone where it can, and that costs nothing." }))
        } @else {
            h2 { "By day" }
            article.inside { (chart("The cost of each day of this month", &bars, ["This month", "Today"])) }
            article { ul.rows { @for it in calls { li {
                span.name { (it.day) " " span.quiet { (it.model) " · " (it.purpose) } }
                span.number { (count(it.calls as usize, "call")) }
                span.number { (it.input_tokens) " in, " (it.output_tokens) " out" }
                span.number { (format!("${:.3}", it.dollars)) }
            } } } }
        }
    }
}
