//! The frame around every page.

use super::visit::address;
use crate::front::service::Service;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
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
                script type="module" src="/assets/forms.js" {}
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

pub fn logo(branch: Option<&str>) -> Markup {
    html! { a.logo href=(address("/", branch, &[])) { img src="/assets/icon.svg" alt="" width="24" height="24"; "locmend" } }
}

impl Section {
    pub fn path(self) -> &'static str {
        SECTIONS[self as usize].1
    }

    pub fn title(self) -> &'static str {
        SECTIONS[self as usize].2
    }
}

/// What goes inside the frame.
pub struct Content {
    markup: Markup,
    status: StatusCode,
    /// It updates by itself.
    is_live: bool,
}

impl Content {
    pub fn live(markup: Markup) -> Self {
        Self { markup, status: StatusCode::OK, is_live: true }
    }

    pub fn still(markup: Markup) -> Self {
        Self { is_live: false, ..Self::live(markup) }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

pub fn frame(service: &Service, section: Option<Section>, branch: Option<&str>, content: &Content) -> Response {
    let body = html! {
        a.skip href="#main" { "Skip to the content" }
        header.bar {
            (logo(branch))
            nav aria-label="Sections" {
                @for (own, path, name) in SECTIONS {
                    a href=(address(path, branch, &[])) aria-current=[(Some(own) == section).then_some("page")] { (name) }
                }
            }
            span #live aria-live="polite" {}
            @if service.access.has_token() { form method="post" action="/logout" { button { "Sign out" } } }
        }
        main #main tabindex="-1" data-live[content.is_live] { (content.markup) }
    };
    (content.status, document(section.map_or("Problem", Section::title), &body)).into_response()
}
