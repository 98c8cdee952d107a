//! The fixes that heal will not try until a person accepts them.

use super::layout::{Content, Section};
use super::parts::{confirmation, diff, prose, sentence};
use super::visit::{View, Visit};
use crate::adapters::store::{Doubt, ServedHeal};
use crate::flows::ship::Asked;
use crate::flows::worker::Questions;
use crate::front::service::answers::candidate_key;
use crate::front::service::http::Problem;
use crate::front::summary::html::marked;
use crate::rules::precedent::Fingerprint;
use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use std::collections::HashSet;

#[derive(Deserialize)]
pub struct Choice {
    id: String,
    /// Without one, the answer is taken back.
    candidate: Option<String>,
}

fn doubt_of<'a>(question: &Asked, heals: &'a [ServedHeal]) -> Option<&'a Doubt> {
    heals.iter().flat_map(|heal| &heal.questions).find(|doubt| doubt.id == question.id)
}

pub fn list(view: &View, heals: &[ServedHeal]) -> Markup {
    let kept = match Questions::read(&view.service.root) {
        Ok(kept) => kept,
        Err(error) => return html! { p.notice.bad { (sentence(&format!("{error:#}"))) } },
    };
    let mut seen = HashSet::new();
    let open: Vec<&Asked> = kept.open().filter(|it| seen.insert(&it.id)).collect();
    html! {
        @if !open.is_empty() {
            h2 #questions { "Questions" }
            p.lead { "locmend found a likely fix, but cannot prove that it is the same element. It tries none until you accept one." }
        }
        @for it in open { (question(view, it, doubt_of(it, heals), &kept)) }
    }
}

fn question(view: &View, question: &Asked, doubt: Option<&Doubt>, kept: &Questions) -> Markup {
    let answer = kept.answers.iter().find(|answer| question.candidates.contains(&answer.fix));
    html! {
        article.question id={ "question-" (question.id) } {
            .title {
                h3 { code { (question.file) ":" (question.line) } }
                span.quiet { "Question " (question.id) }
                @if answer.is_some() { span.badge.good { "answered" } } @else { span.badge.doubtful { "waits for you" } }
            }
            @if let Some(doubt) = doubt {
                .inside {
                    p { (prose(&doubt.why)) }
                    @for test in &doubt.tests { p { span.quiet { "Test: " } (view.test(test)) } }
                    @if let Some(it) = &doubt.element_before { p.quiet { "The element before:" } pre { (it) } }
                }
            }
            @for (fix, number) in question.candidates.iter().zip(1..) {
                .inside.candidate {
                    .headline {
                        h4 { "Candidate " (number) }
                        @if let Some(answer) = answer.filter(|it| it.fix == *fix) {
                            form.line method="post" action=(view.to("/heals/answer", &[])) {
                                input type="hidden" name="id" value=(question.id);
                                span { "Accepted by " (answer.by) }
                                button { "Undo" }
                            }
                        } @else {
                            @let to = view.to("/heals/answer", &[("id", &question.id), ("candidate", &candidate_key(fix))]);
                            a.action href=(to) { "Accept candidate " (number) }
                        }
                    }
                    (candidate(question, fix, doubt))
                }
            }
        }
    }
}

fn candidate(question: &Asked, fix: &Fingerprint, doubt: Option<&Doubt>) -> Markup {
    let element = doubt.and_then(|it| it.elements.iter().find(|(code, _)| *code == fix.new));
    let before = doubt.and_then(|it| it.element_before.as_deref()).unwrap_or_default();
    html! {
        (diff(question.line, &question.old, &fix.new))
        @if let Some((_, element)) = element { p.quiet { "It finds this element:" } pre { (marked(before, element).1) } }
    }
}

pub async fn confirm(visit: Visit, Query(choice): Query<Choice>) -> Response {
    let draw = move |view: &View| {
        let (kept, heals) = (Questions::read(&view.service.root)?, view.store.served_heals()?);
        let key = choice.candidate.unwrap_or_default();
        let found = kept
            .open()
            .filter(|it| it.id == choice.id)
            .find_map(|question| Some((question, question.candidates.iter().find(|fix| candidate_key(fix) == key)?)));
        let Some((question, fix)) = found else {
            return Ok(
                view.refusal(Section::Heals, &Problem(StatusCode::NOT_FOUND, "this question is no longer open".into()))
            );
        };
        let details = html! {
            p { code { (question.file) ":" (question.line) } }
            (candidate(question, fix, doubt_of(question, &heals)))
            p {
                "The service runs the tests with this locator against your application. "
                @if view.service.settings.auto_push { "If they pass, it commits the fix for review." }
                @else { "It changes no file, because " code { "auto_push" } " is off." }
            }
        };
        let (action, fields) = (view.to("/heals/answer", &[]), [("id", question.id.as_str()), ("candidate", &key)]);
        Ok(Content::still(confirmation(
            "Accept this fix?",
            &details,
            &action,
            &fields,
            "Yes, accept it",
            &view.to("/heals", &[]),
        )))
    };
    visit.show(Section::Heals, draw).await
}

pub async fn answer(visit: Visit, Form(Choice { id, candidate }): Form<Choice>) -> Response {
    let done = if candidate.is_some() { "accepted" } else { "withdrawn" };
    match visit.service.write(StatusCode::CONFLICT, move |service, _| service.answer(&id, candidate.as_deref())).await {
        Ok(()) => visit.go_to("/heals", &[("done", done)]),
        Err(problem) => visit.refuse(Section::Heals, &problem),
    }
}
