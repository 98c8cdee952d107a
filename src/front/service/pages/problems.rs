//! What a browser is shown when a request fails: a page with a way back, and never JSON.

use super::layout::{Content, Section, frame};
use super::parts::{prose, sentence};
use super::visit::{View, Visit, address};
use crate::base::text::clip;
use crate::front::service::Service;
use crate::front::service::http::Problem;
use crate::front::service::http::access::header_text;
use axum::http::{StatusCode, header};
use axum::response::Response;
use maud::{Markup, html};

pub fn problem(status: StatusCode, title: &str, text: &str, way_back: &Markup) -> Content {
    Content::still(html! { h1 { (title) } p.notice.bad role="alert" { (prose(text)) } (way_back) }).with_status(status)
}

fn back_to(section: Section, branch: Option<&str>) -> Markup {
    html! { a href=(address(section.path(), branch, &[])) { "Back to " (section.title()) } }
}

pub fn unknown_branch(section: Section, branch: &str, known: &[String]) -> Content {
    let text =
        format!("No build of the branch “{}” is recorded. Check the spelling, or choose below.", clip(branch, 200));
    let choices = html! {
        nav.tools aria-label="Branches" { @for it in known { a href=(address(section.path(), Some(it), &[])) { (it) } } }
    };
    problem(StatusCode::NOT_FOUND, "Unknown branch", &text, &choices)
}

fn refusal(section: Section, branch: Option<&str>, Problem(status, text): &Problem) -> Content {
    problem(*status, "That did not work", &sentence(text), &back_to(section, branch))
}

impl Visit {
    pub fn refuse(&self, section: Section, problem: &Problem) -> Response {
        self.answer(section, &refusal(section, self.branch.as_deref(), problem))
    }
}

impl View<'_> {
    pub fn refusal(&self, section: Section, problem: &Problem) -> Content {
        refusal(section, self.visit.branch.as_deref(), problem)
    }
}

/// For errors that no page has dealt with: the router's, the guard's, and those of a query that cannot be read.
pub async fn as_page(service: &Service, branch: Option<&str>, response: Response) -> Response {
    let status = response.status();
    let is_page = header_text(response.headers(), "content-type").is_some_and(|it| it.starts_with("text/html"));
    if is_page || status.as_u16() < 400 {
        return response;
    }
    let (parts, body) = response.into_parts();
    let body = axum::body::to_bytes(body, 1 << 16).await.unwrap_or_default();
    let json: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
    let told = sentence(json["error"].as_str().unwrap_or("the service could not answer"));
    let (title, text) = match status {
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => {
            ("Page not found", "There is no page at this address.".to_owned())
        }
        StatusCode::BAD_REQUEST => {
            let detail = sentence(told.split_once(": ").map_or(&told, |(_, detail)| detail));
            ("That did not work", format!("The address or the form has a missing or wrong value. {detail}"))
        }
        _ => ("That did not work", told),
    };
    let mut page = frame(service, None, branch, &problem(status, title, &text, &back_to(Section::Failures, branch)));
    for name in [header::RETRY_AFTER, header::ALLOW] {
        page.headers_mut().extend(parts.headers.get(&name).cloned().map(|value| (name, value)));
    }
    page
}
