//! Anthropic's Messages API.

use super::{Pending, Provider, Question, Reply, Usage, body_of, stopped_with};
use crate::base::http::{self, Answer};
use crate::base::settings::{Settings, variable};
use anyhow::{Context, Result};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use std::time::Duration;

/// Thinking counts against it. Above about 21,000 a request would have to stream.
const MAX_TOKENS: u32 = 16_000;

struct Anthropic {
    client: reqwest::Client,
    url: String,
    version: String,
    model: String,
    credential: (&'static str, String),
    custom_headers: HeaderMap,
}

/// The header's name and its value. The service rejects a request that has both headers.
pub fn credential() -> Option<(&'static str, String)> {
    let key = variable("ANTHROPIC_API_KEY").map(|key| ("x-api-key", key));
    key.or_else(|| Some(("authorization", format!("Bearer {}", variable("ANTHROPIC_AUTH_TOKEN")?))))
}

pub fn connect(settings: &Settings, model: &str) -> Result<Box<dyn Provider>> {
    Ok(Box::new(Anthropic {
        credential: credential()
            .context("the provider anthropic needs ANTHROPIC_API_KEY; set it, or use `--provider none`")?,
        client: http::client(&settings.model_url, Duration::from_mins(10))?,
        url: format!("{}/v1/messages", settings.model_url.trim_end_matches('/')),
        version: settings.anthropic_version.clone(),
        model: model.to_owned(),
        custom_headers: custom_headers(&variable("ANTHROPIC_CUSTOM_HEADERS").unwrap_or_default())?,
    }))
}

/// A `Name: value` on each line. An error gives only the line's number, since a value may be a gateway's key.
fn custom_headers(text: &str) -> Result<HeaderMap> {
    let header = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((name.trim().parse::<HeaderName>().ok()?, value.trim().parse::<HeaderValue>().ok()?))
    };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let fault = |number: usize| format!("line {number} of ANTHROPIC_CUSTOM_HEADERS is not `Name: value`");
    lines.map(|(number, line)| header(line).with_context(|| fault(number))).collect()
}

impl Provider for Anthropic {
    fn ask<'a>(&'a self, question: &'a Question) -> Pending<'a> {
        let body = json!({
            "model": self.model,
            "max_tokens": MAX_TOKENS,
            "system": question.system,
            "messages": [{"role": "user", "content": question.prompt}],
            "output_config": {"format": {"type": "json_schema", "schema": question.schema}},
        });
        let request = self
            .client
            .post(&self.url)
            .header(self.credential.0, &self.credential.1)
            .header("anthropic-version", &self.version)
            .headers(self.custom_headers.clone());
        Box::pin(async move {
            let message = body_of(&http::ask(request.json(&body), is_passing).await?, &self.model)?;
            Ok((reply(&message), usage(&message["usage"])))
        })
    }
}

fn is_passing(answer: &Answer) -> bool {
    let is_spent = answer.json()["error"]["details"]["error_code"]
        .as_str()
        .is_some_and(|code| code.ends_with("spend_limit_reached"));
    match answer.header("x-should-retry") {
        Some(advice) => advice == "true",
        None => matches!(answer.status.as_u16(), 408 | 409 | 429 | 500..) && !is_spent,
    }
}

fn reply(message: &Value) -> Reply<String> {
    let blocks = message["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    match message["stop_reason"].as_str().unwrap_or("no reason") {
        "end_turn" => Reply::Answer(blocks.filter_map(|block| block["text"].as_str()).collect()),
        "max_tokens" | "model_context_window_exceeded" => Reply::CutOff,
        "refusal" => Reply::Unusable("the model refused the request".to_owned()),
        other => stopped_with(other),
    }
}

pub fn usage(usage: &Value) -> Usage {
    let count = |key: &str| usage[key].as_u64().unwrap_or(0);
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    Usage::of_call(input.into_iter().fold(0, u64::saturating_add), count("output_tokens"))
}
