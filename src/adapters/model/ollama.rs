//! Ollama's own API, since its OpenAI-compatible one cannot widen the context.

use super::{Pending, Provider, Question, Reply, Usage, body_of, stopped_with};
use crate::base::http;
use crate::base::settings::Settings;
use anyhow::{Result, ensure};
use serde_json::json;
use std::time::Duration;

/// Its default of 4,096 would cut the prompt short without a word.
const CONTEXT_TOKENS: u32 = 16_384;
const MAX_TOKENS: u32 = 8_000;

struct Ollama {
    client: reqwest::Client,
    url: String,
    model: String,
}

pub fn connect(settings: &Settings, model: &str) -> Result<Box<dyn Provider>> {
    ensure!(!model.starts_with("claude-"), "Ollama has no model {model}; name one from `ollama list` in the settings");
    // OLLAMA_HOST is often a bare host.
    let origin = match settings.ollama_url.trim_end_matches('/') {
        url if url.contains("://") => url.to_owned(),
        host if host.contains(':') => format!("http://{host}"),
        host => format!("http://{host}:11434"),
    };
    let (client, url) = (http::client(&origin, Duration::from_mins(10))?, format!("{origin}/api/chat"));
    Ok(Box::new(Ollama { client, url, model: model.to_owned() }))
}

impl Provider for Ollama {
    fn ask<'a>(&'a self, question: &'a Question) -> Pending<'a> {
        let request = self.client.post(&self.url).json(&json!({
            "model": self.model,
            "messages": question.messages(),
            "stream": false,
            "truncate": false,
            "format": question.schema,
            "options": {"num_ctx": CONTEXT_TOKENS, "num_predict": MAX_TOKENS},
        }));
        Box::pin(async move {
            let body = body_of(&http::ask(request, |answer| answer.status == 503).await?, &self.model)?;
            let reply = match body["done_reason"].as_str().unwrap_or("no reason") {
                "stop" => Reply::Answer(body["message"]["content"].as_str().unwrap_or_default().to_owned()),
                "length" => Reply::CutOff,
                other => stopped_with(other),
            };
            let count = |key: &str| body[key].as_u64().unwrap_or(0);
            Ok((reply, Usage::of_call(count("prompt_eval_count"), count("eval_count"))))
        })
    }

    fn is_self_hosted(&self) -> bool {
        true
    }
}
