//! Anthropic's Messages API.

use super::{Provider, Reply, Usage, answer_schema, prompt, read_answer};
use crate::http::{self, Answer};
use crate::settings::{Settings, variable};
use crate::text::clip;
use anyhow::{Result, ensure};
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
}

pub fn connect(settings: &Settings) -> Result<Option<Box<dyn Provider>>> {
    // The service rejects a request that has both headers.
    let key = variable("ANTHROPIC_API_KEY").map(|key| ("x-api-key", key));
    let Some(credential) =
        key.or_else(|| Some(("authorization", format!("Bearer {}", variable("ANTHROPIC_AUTH_TOKEN")?))))
    else {
        return Ok(None);
    };
    Ok(Some(Box::new(Anthropic {
        client: http::client(Duration::from_mins(10))?,
        url: format!("{}/v1/messages", settings.model_url.trim_end_matches('/')),
        version: settings.anthropic_version.clone(),
        model: settings.model.clone(),
        credential,
    })))
}

impl Provider for Anthropic {
    fn ask(&self, prompt: String) -> super::Pending<'_> {
        let body = json!({
            "model": self.model,
            "max_tokens": MAX_TOKENS,
            "system": prompt::SYSTEM,
            "messages": [{"role": "user", "content": prompt}],
            "output_config": {"format": {"type": "json_schema", "schema": answer_schema()}},
        });
        let request = self
            .client
            .post(&self.url)
            .header(self.credential.0, &self.credential.1)
            .header("anthropic-version", &self.version);
        Box::pin(async move {
            let answer = http::send(request.json(&body), is_passing).await?;
            let message = answer.json();
            let cause = clip(message["error"]["message"].as_str().unwrap_or(&answer.text), 300);
            let request_id = answer.header("request-id").unwrap_or("unknown");
            ensure!(
                answer.status.is_success() && message.is_object(),
                "{} answered {}: {cause} (request {request_id})",
                self.model,
                answer.status.as_u16()
            );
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

fn reply(message: &Value) -> Reply {
    let blocks = message["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    match message["stop_reason"].as_str().unwrap_or("no reason") {
        "end_turn" => read_answer(&blocks.filter_map(|block| block["text"].as_str()).collect::<String>()),
        "max_tokens" | "model_context_window_exceeded" => Reply::CutOff,
        "refusal" => Reply::Unusable("the model refused the request".to_owned()),
        other => Reply::Unusable(format!("the model stopped with {}", clip(other, 40))),
    }
}

fn usage(usage: &Value) -> Usage {
    let count = |key: &str| usage[key].as_u64().unwrap_or(0);
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
    Usage {
        requests: 1,
        input_tokens: input.into_iter().fold(0, u64::saturating_add),
        output_tokens: count("output_tokens"),
    }
}
