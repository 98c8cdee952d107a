//! Requests to a forge: signing in, rate limits and pages.

use super::Platform;
use crate::base::http::{self, Answer};
use crate::base::text::clip;
use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// GitHub asks for this much between writes.
const WRITE_SPACING: Duration = Duration::from_secs(1);

pub struct Api {
    client: reqwest::Client,
    url: String,
    pub token: String,
    kind: Platform,
    last_write: Cell<Option<Instant>>,
}

/// The forge understood the request, and said no.
#[derive(Debug)]
pub struct Rejection {
    pub status: u16,
    pub message: String,
}

impl std::fmt::Display for Rejection {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Rejection {}

/// Whether the forge would refuse the same request again, however long one waited.
pub fn is_final(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|Rejection { status, message }| {
        matches!(status, 403 | 404 | 410) && !message.contains("rate limit")
    })
}

impl Api {
    pub fn new(url: String, token: String, kind: Platform) -> Result<Self> {
        Ok(Self { client: http::client(&url, Duration::from_mins(1))?, url, token, kind, last_write: Cell::new(None) })
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        Ok(self.call(&Method::GET, path, None)?.json())
    }

    pub fn write(&self, method: &Method, path: &str, body: &Value) -> Result<Value> {
        if self.kind == Platform::GitHub
            && let Some(last) = self.last_write.get()
        {
            std::thread::sleep(WRITE_SPACING.saturating_sub(last.elapsed()));
        }
        self.last_write.set(Some(Instant::now()));
        Ok(self.call(method, path, Some(body))?.json())
    }

    /// GitHub's. It answers an error with status 200 too.
    pub fn graphql(&self, query: &str, variables: &Value) -> Result<Value> {
        // An Enterprise Server has it beside the REST API.
        let path = if self.url.ends_with("/api/v3") { "/../graphql" } else { "/graphql" };
        let mut answer = self.write(&Method::POST, path, &json!({"query": query, "variables": variables}))?;
        let error = answer["errors"][0]["message"].as_str().map(|message| clip(message, 400));
        ensure!(answer["data"].is_object() && error.is_none(), "the forge answered: {}", error.unwrap_or_default());
        Ok(answer["data"].take())
    }

    /// `path` ends in a query. A forge may give smaller pages than were asked for, so only its link tells of more.
    pub fn list(&self, path: &str, max_pages: usize) -> Result<Vec<Value>> {
        let size = if self.kind == Platform::Gitea { "limit=50" } else { "per_page=100" };
        let mut items = Vec::new();
        for page in 1..=max_pages {
            let answer = self.call(&Method::GET, &format!("{path}&{size}&page={page}"), None)?;
            let listed = serde_json::from_str::<Vec<Value>>(&answer.text);
            items.extend(listed.context("the forge's answer is not a list; check `forge_api_url`")?);
            if !answer.header("link").is_some_and(|links| links.contains("rel=\"next\"")) {
                break;
            }
        }
        Ok(items)
    }

    fn call(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Answer> {
        let mut request = self.client.request(method.clone(), format!("{}{path}", self.url)).bearer_auth(&self.token);
        if self.kind == Platform::GitHub {
            request =
                request.header("accept", "application/vnd.github+json").header("x-github-api-version", "2022-11-28");
        }
        if let Some(body) = body {
            request = request.json(body);
        }
        // After a server error a POST may have taken effect, so only its caller may repeat it.
        let is_passing = |answer: &Answer| {
            answer.status == 429
                || (answer.status == 403 && answer.asked_wait().is_some())
                || (answer.status.is_server_error() && method != Method::POST)
        };
        let answer = http::block_on(http::send(request, is_passing))?.context("the forge is out of reach")?;
        if answer.status.is_success() {
            return Ok(answer);
        }
        let (json, status) = (answer.json(), answer.status.as_u16());
        let told = ["message", "errors", "error"].iter().filter_map(|key| json.get(key));
        let told: Vec<String> = told.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)).collect();
        let cause = clip(if told.is_empty() { answer.text } else { told.join(" ") }.trim(), 400);
        let route = path.split('?').next().unwrap_or(path);
        Err(Rejection { status, message: format!("the forge answered {status} to {method} {route}: {cause}") }.into())
    }
}
