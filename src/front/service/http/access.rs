//! Who may do what, and how often. Every request passes through here.

use super::sessions::Sessions;
use super::{Problem, Shared};
use crate::base::settings::variable;
use crate::front::service::{locked, pages};
use anyhow::{Result, ensure};
use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use subtle::ConstantTimeEq;
use tracing::warn;

pub const COOKIE: &str = "locmend_session";
const WRONG_SECRETS_A_MINUTE: u32 = 60;
const MAX_CLIENTS: usize = 50_000;
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Access {
    token: Option<String>,
    sessions: Option<Sessions>,
    webhook_secret: Option<String>,
    pub slack_secret: Option<String>,
    requests_per_minute: u32,
    /// Since when, and for each client its requests and its wrong secrets.
    minute: Mutex<(Instant, HashMap<IpAddr, [u32; 2]>)>,
}

/// In a time that tells nothing of either, not even of its length.
pub fn are_equal(given: &[u8], secret: &[u8]) -> bool {
    Sha256::digest(given).ct_eq(&Sha256::digest(secret)).into()
}

pub fn signature(secret: &str, message: &[u8]) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key may have any length");
    format!("{:x}", mac.chain_update(message).finalize().into_bytes())
}

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn cookies(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let all = header_text(headers, "cookie").unwrap_or_default().split(';');
    all.filter_map(|it| it.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

fn refusal(status: StatusCode, text: &str) -> Response {
    Problem(status, text.to_owned()).into_response()
}

fn is_browser(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|it| it.contains("text/html"))
}

/// A browser tells where a request comes from. Other clients do not, and carry no one's cookie either.
fn is_cross_site(headers: &HeaderMap) -> bool {
    let origin = header_text(headers, "origin").map(|origin| origin.split_once("://").map_or(origin, |(_, host)| host));
    match header_text(headers, "sec-fetch-site") {
        Some(site) => !matches!(site, "same-origin" | "none"),
        None => origin.is_some() && origin != header_text(headers, "host"),
    }
}

/// Any site can point a name of its own at 127.0.0.1, and would then count as the same origin.
fn names_loopback(headers: &HeaderMap) -> bool {
    let host = header_text(headers, "host").unwrap_or_default();
    crate::base::text::regex!(r"(?i)^(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?$").is_match(host)
}

/// A proxy on this machine may well name 127.0.0.1 as the host, for clients from anywhere.
fn is_proxied(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| {
        name.as_str().starts_with("x-forwarded-") || matches!(name.as_str(), "forwarded" | "via" | "x-real-ip")
    })
}

impl Access {
    pub fn from_environment(root: &Path, address: SocketAddr, requests_per_minute: u32) -> Result<Self> {
        let token = variable("LOCMEND_TOKEN");
        ensure!(
            address.ip().is_loopback() || token.is_some(),
            "others can reach {address}, so it needs a token: set LOCMEND_TOKEN to a long random text, or listen on 127.0.0.1"
        );
        if token.as_ref().is_some_and(|token| token.len() < 16) {
            warn!("LOCMEND_TOKEN is short enough to guess; use 16 characters or more");
        }
        let (webhook_secret, slack_secret) = (variable("WEBHOOK_SECRET"), variable("SLACK_SIGNING_SECRET"));
        Ok(Self {
            sessions: token.as_ref().map(|token| Sessions::open(root, token)).transpose()?,
            token,
            webhook_secret,
            slack_secret,
            requests_per_minute,
            minute: Mutex::new((Instant::now(), HashMap::new())),
        })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The header that lets an upload in, for a shell that has the variable which the service was started with.
    pub fn upload_header(&self) -> Option<&'static str> {
        let of_sender = self.webhook_secret.as_ref().map(|_| "X-Webhook-Secret: $WEBHOOK_SECRET");
        of_sender.or_else(|| self.token.as_ref().map(|_| "Authorization: Bearer $LOCMEND_TOKEN"))
    }

    /// A cookie's value, for whoever gives the token.
    pub fn sign_in(&self, given: &str) -> Result<Option<String>> {
        let is_right = self.token.as_ref().is_some_and(|token| are_equal(given.trim().as_bytes(), token.as_bytes()));
        self.sessions.as_ref().filter(|_| is_right).map(Sessions::start).transpose()
    }

    pub fn sign_out(&self, headers: &HeaderMap) -> Result<()> {
        self.sessions.iter().try_for_each(|sessions| cookies(headers).try_for_each(|cookie| sessions.end(cookie)))
    }

    fn has_session(&self, headers: &HeaderMap) -> bool {
        self.sessions.as_ref().is_some_and(|sessions| cookies(headers).any(|cookie| sessions.holds(cookie)))
    }

    /// Counts a request, or a wrong secret. Whether the client is still within both limits.
    fn count(&self, client: IpAddr, is_wrong_secret: bool) -> bool {
        let mut minute = locked(&self.minute);
        if minute.0.elapsed() >= Duration::from_mins(1) || minute.1.len() > MAX_CLIENTS {
            *minute = (Instant::now(), HashMap::new());
        }
        let counts = minute.1.entry(client).or_default();
        counts[usize::from(is_wrong_secret)] = counts[usize::from(is_wrong_secret)].saturating_add(1);
        counts[0] <= self.requests_per_minute && counts[1] < WRONG_SECRETS_A_MINUTE
    }

    fn objection(&self, request: &Request) -> Option<Response> {
        let (headers, path) = (request.headers(), request.uri().path());
        let holds = |given: Option<&str>, secret: &Option<String>| {
            given.zip(secret.as_ref()).is_some_and(|(a, b)| are_equal(a.as_bytes(), b.as_bytes()))
        };
        let has_token =
            holds(header_text(headers, "authorization").and_then(|it| it.strip_prefix("Bearer ")), &self.token);
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        let is_sender = holds(header_text(headers, "x-webhook-secret"), &self.webhook_secret);
        match path {
            "/webhook" | "/api/reports" => {
                let is_let_in = has_token || is_sender;
                let why = if self.webhook_secret.is_some() {
                    "X-Webhook-Secret is missing or wrong"
                } else {
                    "the service has no WEBHOOK_SECRET"
                };
                (!is_let_in).then(|| refusal(StatusCode::UNAUTHORIZED, why))
            }
            // Its signature covers the body, so its handler checks that.
            "/slack/actions" => None,
            _ if has_token || (is_sender && path.starts_with("/api/jobs/")) => None,
            _ if !is_read && is_cross_site(headers) => {
                Some(refusal(StatusCode::FORBIDDEN, "another site may not change anything here"))
            }
            _ if self.token.is_none() => (!names_loopback(headers) || is_proxied(headers)).then(|| {
                refusal(
                    StatusCode::FORBIDDEN,
                    "behind a proxy, or under any name but localhost, the service needs LOCMEND_TOKEN",
                )
            }),
            _ if path == "/login" || path.starts_with("/assets/") || self.has_session(headers) => None,
            _ if is_browser(headers) => Some(pages::login::detour(request)),
            _ => Some(refusal(StatusCode::UNAUTHORIZED, "send LOCMEND_TOKEN as `Authorization: Bearer …`")),
        }
    }
}

pub async fn guard(
    service: Shared,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (access, path) = (&service.access, request.uri().path());
    let limit = Duration::from_mins(if path == "/api/reports" { 15 } else { 1 });
    let is_a_guess =
        path == "/login" || ["authorization", "x-webhook-secret"].iter().any(|it| request.headers().contains_key(*it));
    let wants_page = is_browser(request.headers()) && !super::is_api(path);
    let branch = pages::visit::branch_in(request.uri());
    let mut response = if !access.count(client.ip(), false) {
        ([(header::RETRY_AFTER, "60")], refusal(StatusCode::TOO_MANY_REQUESTS, "too many requests; wait a minute"))
            .into_response()
    } else if let Some(objection) = access.objection(&request) {
        objection
    } else {
        let answered = tokio::time::timeout(limit, next.run(request)).await;
        answered.unwrap_or_else(|_| refusal(StatusCode::REQUEST_TIMEOUT, "the request took too long"))
    };
    if is_a_guess && matches!(response.status(), StatusCode::UNAUTHORIZED) {
        access.count(client.ip(), true);
    }
    let is_plain = header_text(response.headers(), "content-type").is_some_and(|it| it.starts_with("text/plain"));
    if response.status().is_client_error() && is_plain {
        response = as_problem(response).await;
    }
    if wants_page {
        response = pages::problems::as_page(&service, branch.as_deref(), response).await;
    }
    // A heal's report has a policy of its own.
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The framework tells of a body or a query that it cannot read in plain text, and under several statuses.
async fn as_problem(response: Response) -> Response {
    let status =
        if matches!(response.status().as_u16(), 415 | 422) { StatusCode::BAD_REQUEST } else { response.status() };
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    refusal(status, &String::from_utf8_lossy(&text))
}
