//! Trades the token for a cookie, so that a browser need not send it each time.

use super::layout::{document, logo};
use super::visit::address;
use crate::front::service::http::access::{COOKIE, header_text};
use crate::front::service::http::sessions::SESSION_SECONDS;
use crate::front::service::http::{Answer, Problem, Shared};
use axum::Form;
use axum::extract::{Query, Request};
use axum::http::{HeaderMap, Method, StatusCode, header::SET_COOKIE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Fields {
    token: String,
}

#[derive(Deserialize)]
pub struct Onward {
    next: Option<String>,
}

impl Onward {
    /// Only a page of this service. A browser reads `//host` and `/\host` as another site.
    fn path(&self) -> &str {
        let is_own = |path: &&str| {
            path.starts_with('/')
                && !path.starts_with("//")
                && !path.starts_with("/log")
                && path.bytes().all(|it| it.is_ascii_graphic() && it != b'\\')
        };
        self.next.as_deref().filter(is_own).unwrap_or("/")
    }
}

/// Sends a browser to the sign-in page, which returns to the page asked for, or to the one that a form was on.
pub fn detour(request: &Request) -> Response {
    let referrer = || header_text(request.headers(), "referer")?.parse::<axum::http::Uri>().ok();
    let asked = if request.method() == Method::GET { Some(request.uri().clone()) } else { referrer() };
    let next = asked.as_ref().and_then(|uri| uri.path_and_query()).map(axum::http::uri::PathAndQuery::as_str);
    Redirect::to(&address("/login", None, &[("next", next.filter(|it| *it != "/").unwrap_or_default())]))
        .into_response()
}

fn form(onward: &Onward, was_wrong: bool) -> Html<String> {
    let body = html! {
        main.narrow {
            (logo(None))
            h1 { "Sign in" }
            form.fields.tools method="post" action=(address("/login", None, &[("next", onward.path())])) {
                .field {
                    label for="token" { "The service's LOCMEND_TOKEN" }
                    input #token type="password" name="token" autocomplete="current-password" required autofocus
                        aria-describedby="token-note" aria-invalid=[was_wrong.then_some("true")];
                    @if was_wrong { small.error #token-note role="alert" { "That is not the token." } }
                    @else { small.quiet #token-note { "Whoever started the service has it." } }
                }
                button.button { "Sign in" }
            }
        }
    };
    document("Sign in", &body)
}

pub async fn page(service: Shared, Query(onward): Query<Onward>) -> Response {
    if service.access.has_token() {
        form(&onward, false).into_response()
    } else {
        Redirect::to(onward.path()).into_response()
    }
}

pub async fn sign_in(
    service: Shared,
    headers: HeaderMap,
    Query(onward): Query<Onward>,
    Form(fields): Form<Fields>,
) -> Answer {
    let Some(session) = service.access.sign_in(&fields.token).map_err(|error| ours(&error))? else {
        return Ok((StatusCode::UNAUTHORIZED, form(&onward, true)).into_response());
    };
    let secure =
        if header_text(&headers, "origin").is_some_and(|it| it.starts_with("https:")) { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}={session}; Path=/; Max-Age={SESSION_SECONDS}; HttpOnly; SameSite=Lax{secure}");
    Ok(([(SET_COOKIE, cookie)], Redirect::to(onward.path())).into_response())
}

pub async fn sign_out(service: Shared, headers: HeaderMap) -> Answer {
    service.access.sign_out(&headers).map_err(|error| ours(&error))?;
    Ok(([(SET_COOKIE, format!("{COOKIE}=; Path=/; Max-Age=0"))], Redirect::to("/login")).into_response())
}

fn ours(error: &anyhow::Error) -> Problem {
    Problem::of(StatusCode::INTERNAL_SERVER_ERROR, error)
}
