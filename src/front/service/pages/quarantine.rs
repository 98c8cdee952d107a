//! Proposals to answer, the decisions on them, and the tests in quarantine.

use super::layout::{Content, Section};
use super::parts::{Pager, ago, badge, confirmation, empty, link, prose, table};
use super::visit::{View, Visit};
use crate::adapters::store::Proposal;
use crate::base::text::minute;
use crate::flows::quarantine::{OnTheWay, Overview};
use crate::front::service::answers::DASHBOARD;
use crate::front::service::http::Problem;
use crate::front::service::views::PAGE;
use crate::rules::policy::quarantine::Decision;
use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

const DECISIONS_A_PAGE: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The test whose proposal has just been answered, or opened again.
    changed: String,
    /// Among the decisions.
    offset: usize,
}

#[derive(Deserialize)]
pub struct Choice {
    test_id: String,
    approve: bool,
}

#[derive(Deserialize)]
pub struct Named {
    test_id: String,
}

pub async fn page(visit: Visit, Query(place): Query<Place>) -> Response {
    let draw = move |view: &View| {
        let quarantine = view.service.quarantine(view.store);
        let (overview, changed) = (quarantine.overview()?, view.store.proposal(&place.changed)?);
        Ok(Content::live(html! {
            h1 { "Quarantine" }
            p.quiet { "A quarantined test still runs, but does not fail the build. Each change to the list goes by pull request." }
            @if let Some(it) = &changed { (receipt(it)) }
            (proposals(view, &overview.proposals))
            (on_the_way(&overview.on_the_way))
            (entries(view, &overview))
            (decisions(view, &quarantine.decisions()?, place.offset))
        }))
    };
    visit.show(Section::Quarantine, draw).await
}

/// A list moves when a row is answered, so a click in it only leads here, where the test is named.
pub async fn confirm(visit: Visit, Query(Choice { test_id, approve }): Query<Choice>) -> Response {
    let draw = move |view: &View| {
        let proposal = match view.service.quarantine(view.store).pending(&test_id) {
            Ok(proposal) => proposal,
            Err(error) => return Ok(view.refusal(Section::Quarantine, &Problem::of(StatusCode::CONFLICT, &error))),
        };
        let days = view.service.settings.quarantine.days;
        let details = html! {
            h3 { (view.test(&proposal.test)) }
            p { (proposal.reason) }
            @if approve {
                p { "locmend opens a pull request. Once that is merged, the test cannot fail a build until " (days) @if days == 1 { " day" } @else { " days" } " from now." }
            } @else { p { "Its failures go on counting, and it is not proposed again for three weeks." } }
        };
        let (title, yes, value) = if approve {
            ("Quarantine this test?", "Yes, quarantine it", "true")
        } else {
            ("Reject this proposal?", "Yes, reject it", "false")
        };
        let (list, fields) = (view.to("/quarantine", &[]), [("test_id", proposal.test.as_str()), ("approve", value)]);
        Ok(Content::still(confirmation(title, &details, &list, &fields, yes, &list)))
    };
    visit.show(Section::Quarantine, draw).await
}

pub async fn decide(visit: Visit, Form(Choice { test_id, approve }): Form<Choice>) -> Response {
    let wanted = if approve { Decision::Approved } else { Decision::Rejected };
    let decided = visit.service.write(StatusCode::CONFLICT, move |service, store| {
        // A form that is sent twice has got what it asked for.
        let is_done = store.proposal(&test_id)?.is_some_and(|it| it.state == wanted);
        if is_done { Ok(test_id) } else { service.decide(store, &test_id, approve, DASHBOARD) }
    });
    go_on(&visit, decided.await)
}

pub async fn undo(visit: Visit, Form(Named { test_id }): Form<Named>) -> Response {
    let undone = visit.service.write(StatusCode::CONFLICT, move |service, store| {
        let is_done = service.quarantine(store).pending(&test_id).is_ok();
        if is_done { Ok(test_id) } else { service.undo_decision(store, &test_id).map(|()| test_id) }
    });
    go_on(&visit, undone.await)
}

fn go_on(visit: &Visit, changed: Result<String, Problem>) -> Response {
    match changed {
        Ok(test) => visit.go_to("/quarantine", &[("changed", &test)]),
        Err(problem) => visit.refuse(Section::Quarantine, &problem),
    }
}

fn receipt(Proposal { test, state, .. }: &Proposal) -> Markup {
    html! {
        p.notice.good role="status" {
            @match state {
                Decision::Approved => { "Approved: " (test) " goes into quarantine when its pull request is merged. You can undo this under Decisions." },
                Decision::Rejected => { "Rejected: " (test) " stays out of quarantine. You can undo this under Decisions." },
                Decision::Pending => { "Undone: " (test) " waits for an answer again." },
                Decision::Lapsed => { "The proposal for " (test) " has lapsed without an answer." },
            }
        }
    }
}

fn proposals(view: &View, proposals: &[Proposal]) -> Markup {
    let row = |it: &Proposal| {
        let to = |approve| view.to("/quarantine/confirm", &[("test_id", &it.test), ("approve", approve)]);
        let answers = html! {
            .line id={ "proposal-" (crate::base::files::digest(&[&it.test])) } {
                a.action.primary href=(to("true")) aria-label={ "Approve " (it.test) } { "Approve" }
                a.action href=(to("false")) aria-label={ "Reject " (it.test) } { "Reject" }
            }
        };
        [html! { (view.test(&it.test)) br; span.quiet { (it.reason) } }, ago(it.proposed_at), answers]
    };
    html! {
        h2 { "Waiting for an answer" }
        @if proposals.is_empty() {
            (empty("No proposal", &html! { "A test is proposed after 10 runs, 3 failures and a flakiness above 0.3." }))
        } @else { article #proposals { (table(["Test", "Proposed", "Your answer"], proposals.iter().take(PAGE).map(row))) } }
        @if proposals.len() > PAGE { p.quiet { (proposals.len() - PAGE) " more appear as these are answered." } }
    }
}

fn on_the_way(changes: &[OnTheWay]) -> Markup {
    let state = |note: &str| {
        html! {
            @if note.starts_with("http") { (link("Pull request", Some(note))) }
            @else if note.is_empty() { "Opening the pull request" }
            @else { "No pull request yet: " (prose(note)) }
        }
    };
    html! {
        @if !changes.is_empty() {
            h2 { "Not merged yet" }
            article #unmerged { (table(["Change", "State"], changes.iter().map(|it| [html! { (it.change) }, state(&it.note)]))) }
        }
    }
}

fn entries(view: &View, Overview { quarantined, expired, .. }: &Overview) -> Markup {
    let rows = quarantined.iter().map(|it| (it, "")).chain(expired.iter().map(|it| (it, "Ended ")));
    let rows = rows.map(|(entry, verb)| {
        let why = html! { (entry.reason) " " (link("Issue", entry.issue_url.as_deref())) };
        [view.test(&entry.test_id), why, html! { (verb) (minute(entry.ends_at())) }]
    });
    html! {
        h2 { "In quarantine" }
        @if quarantined.is_empty() && expired.is_empty() {
            (empty("No test is in quarantine", &html! { "Every failure counts." }))
        } @else { article #quarantined { (table(["Test", "Why", "Until"], rows)) } }
    }
}

fn decisions(view: &View, decided: &[Proposal], offset: usize) -> Markup {
    let pager = Pager { key: "offset", offset, size: DECISIONS_A_PAGE, total: decided.len() };
    let row = |it: &Proposal| {
        let undo = html! {
            form method="post" action=(view.to("/quarantine/undo", &[])) {
                button name="test_id" value=(it.test) aria-label={ "Undo the decision on " (it.test) } { "Undo" }
            }
        };
        let by = html! { (it.decided_by.as_deref().unwrap_or_default()) };
        [view.test(&it.test), badge(&it.state.to_string()), by, it.decided_at.map(ago).unwrap_or_default(), undo]
    };
    html! {
        @if !decided.is_empty() {
            h2 { "Decisions" }
            p.lead { "Those of the last three weeks. Undo opens the proposal again, and takes an approved test off the list by pull request." }
            article #decisions { (table(["Test", "Decision", "By", "When", "Undo"], pager.slice(decided).iter().map(row))) }
            (pager.links(view, "/quarantine", &[]))
        }
    }
}
