//! Proposals to answer, and the tests in quarantine.

use super::layout::Section;
use super::parts::{ago, empty, link, test_link};
use crate::adapters::store::Proposal;
use crate::flows::quarantine::Overview;
use crate::front::service::http::Shared;
use crate::front::service::http::api::{self, Decision};
use crate::front::service::views::PAGE;
use axum::response::Response;
use axum::{Form, Json};
use maud::{Markup, html};

pub async fn page(service: Shared) -> Response {
    let content = service.read(|service, store| Ok(content(&service.quarantine(store).overview()?)));
    Section::Quarantine.show(&service, content.await)
}

pub async fn decide(service: Shared, Form(decision): Form<Decision>) -> Response {
    Section::Quarantine.go_on(&service, api::decide(service.clone(), Json(decision)).await, "/quarantine")
}

fn content(overview: &Overview) -> Markup {
    let Overview { quarantined, expired, proposals, on_the_way } = overview;
    html! {
        h1 { "Quarantine" }
        p.quiet { "A quarantined test still runs, but does not fail the build. Each change goes by pull request." }
        h2 { "Waiting for an answer" }
        @if proposals.is_empty() {
            (empty("No proposal", &html! { "A test is proposed after 10 runs, 3 failures and a flakiness above 0.3." }))
        } @else { article { ul.rows { @for it in proposals.iter().take(PAGE) { (proposal(it)) } } } }
        @if proposals.len() > PAGE { p.quiet { (proposals.len() - PAGE) " more appear as these are answered." } }
        @if !on_the_way.is_empty() {
            h2 { "Decided, and not merged yet" }
            article { ul.rows { @for it in on_the_way { li {
                span.name { (it.change) }
                @if it.note.starts_with("http") { (link("Pull request", Some(&it.note))) }
                @else if it.note.is_empty() { span.quiet { "Opening the pull request" } }
                @else { span.quiet { (it.note) } }
            } } } }
        }
        h2 { "In quarantine" }
        @if quarantined.is_empty() && expired.is_empty() {
            (empty("No test is in quarantine", &html! { "Every failure counts." }))
        } @else {
            article { ul.rows { @for (entry, verb) in quarantined.iter().map(|it| (it, "Ends ")).chain(expired.iter().map(|it| (it, "Ended "))) { li {
                span.name { (entry.test_id) br; span.quiet { (entry.reason) } }
                (link("Issue", entry.issue_url.as_deref()))
                span.quiet { (verb) (ago(entry.ends_at())) }
            } } } }
        }
    }
}

fn proposal(proposal: &Proposal) -> Markup {
    html! {
        li id={ "proposal-" (crate::base::files::digest(&[&proposal.test])) } {
            span.name { (test_link(&proposal.test, None)) br; span.quiet { (proposal.reason) " Proposed " (ago(proposal.proposed_at)) "." } }
            form.line method="post" action="/quarantine" {
                input type="hidden" name="test_id" value=(proposal.test);
                button.button name="approve" value="true" aria-label={ "Approve " (proposal.test) } { "Approve" }
                button name="approve" value="false" aria-label={ "Reject " (proposal.test) } { "Reject" }
            }
        }
    }
}
