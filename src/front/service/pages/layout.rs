//! The frame around every page.

use crate::front::service::Service;
use crate::front::service::http::{Answer, Problem};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{DOCTYPE, Markup, html};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Failures,
    Heals,
    Tests,
    Quarantine,
    Thresholds,
    Spend,
}

const SECTIONS: [(Section, &str, &str); 6] = [
    (Section::Failures, "/", "Failures"),
    (Section::Heals, "/heals", "Heals"),
    (Section::Tests, "/tests", "Tests"),
    (Section::Quarantine, "/quarantine", "Quarantine"),
    (Section::Thresholds, "/thresholds", "Thresholds"),
    (Section::Spend, "/spend", "Spend"),
];

pub fn document(title: &str, body: &Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · locmend" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/style.css";
                script type="module" src="/assets/live.js" {}
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

pub fn logo() -> Markup {
    html! { a.logo href="/" { img src="/assets/icon.svg" alt="" width="24" height="24"; "locmend" } }
}

impl Section {
    /// A problem is shown as a page too.
    pub fn show(self, service: &Service, content: Answer<Markup>) -> Response {
        let (_, path, title) = SECTIONS[self as usize];
        let is_live = content.is_ok() && matches!(self, Self::Failures | Self::Heals | Self::Quarantine);
        let (status, content) = content.map_or_else(
            |Problem(status, text)| (status, html! { h1 { "That did not work" } p.notice.bad role="alert" { (text) } a href=(path) { "Back to " (title) } }),
            |content| (StatusCode::OK, content),
        );
        let body = html! {
            a.skip href="#main" { "Skip to the content" }
            header.bar {
                (logo())
                nav aria-label="Sections" {
                    @for (section, path, name) in SECTIONS { a href=(path) aria-current=[(section == self).then_some("page")] { (name) } }
                }
                span #live role="status" {}
                @if service.access.has_token() { form method="post" action="/logout" { button { "Sign out" } } }
            }
            main #main tabindex="-1" data-live[is_live] { (content) }
        };
        (status, document(title, &body)).into_response()
    }

    /// After a form, the browser goes on to `place`, so that a reload does not send it again.
    pub fn go_on<T>(self, service: &Service, done: Answer<T>, place: &str) -> Response {
        done.map_or_else(|problem| self.show(service, Err(problem)), |_| Redirect::to(place).into_response())
    }
}
