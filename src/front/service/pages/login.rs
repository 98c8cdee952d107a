//! Trades the token for a cookie, so that a browser need not send it each time.

use super::layout::{document, logo};
use crate::front::service::http::access::{COOKIE, header_text};
use crate::front::service::http::sessions::SESSION_SECONDS;
use crate::front::service::http::{Answer, Problem, Shared};
use axum::Form;
use axum::http::{HeaderMap, StatusCode, header::SET_COOKIE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Fields {
    token: String,
}

fn form(was_wrong: bool) -> Html<String> {
    let body = html! {
        main.narrow {
            (logo())
            h1 { "Sign in" }
            @if was_wrong { p.notice.bad role="alert" { "That is not the token." } }
            form.fields.tools method="post" action="/login" {
                label { "The service's LOCMEND_TOKEN" input type="password" name="token" autocomplete="current-password" required autofocus; }
                button.button { "Sign in" }
            }
        }
    };
    document("Sign in", &body)
}

pub async fn page(service: Shared) -> Response {
    if service.access.has_token() { form(false).into_response() } else { Redirect::to("/").into_response() }
}

pub async fn sign_in(service: Shared, headers: HeaderMap, Form(fields): Form<Fields>) -> Answer {
    let Some(session) = service.access.sign_in(&fields.token).map_err(|error| ours(&error))? else {
        return Ok((StatusCode::UNAUTHORIZED, form(true)).into_response());
    };
    let secure =
        if header_text(&headers, "origin").is_some_and(|it| it.starts_with("https:")) { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}={session}; Path=/; Max-Age={SESSION_SECONDS}; HttpOnly; SameSite=Lax{secure}");
    Ok(([(SET_COOKIE, cookie)], Redirect::to("/")).into_response())
}

pub async fn sign_out(service: Shared, headers: HeaderMap) -> Answer {
    service.access.sign_out(&headers).map_err(|error| ours(&error))?;
    Ok(([(SET_COOKIE, format!("{COOKIE}=; Path=/; Max-Age=0"))], Redirect::to("/login")).into_response())
}

fn ours(error: &anyhow::Error) -> Problem {
    Problem::of(StatusCode::INTERNAL_SERVER_ERROR, error)
}
