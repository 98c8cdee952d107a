//! The Chat Completions API of the provider `openai`, which llama.cpp and most gateways speak too.

use super::{Pending, Provider, Question, Reply, Usage, body_of, stopped_with};
use crate::base::http::{self, Answer};
use crate::base::settings::{Settings, variable};
use anyhow::{Context, Result, ensure};
use reqwest::Url;
use serde_json::{Value, json};
use std::time::Duration;

const MAX_TOKENS: u32 = 16_000;

struct OpenAi {
    client: reqwest::Client,
    url: String,
    model: String,
    key: Option<String>,
    token_field: String,
    is_on_loopback: bool,
}

pub fn connect(settings: &Settings, model: &str) -> Result<Box<dyn Provider>> {
    let address = Url::parse(&settings.openai_url).context("`openai_url` (OPENAI_BASE_URL) is not an address")?;
    let (host, key) = (address.host_str().unwrap_or_default(), variable("OPENAI_API_KEY"));
    if host == "api.openai.com" {
        ensure!(key.is_some(), "the provider openai needs OPENAI_API_KEY, or another server in `openai_url`");
        ensure!(!model.starts_with("claude"), "OpenAI has no model {model}; name one of its own in the settings");
    }
    Ok(Box::new(OpenAi {
        client: http::client(&settings.openai_url, Duration::from_mins(10))?,
        url: format!("{}/chat/completions", settings.openai_url.trim_end_matches('/')),
        model: model.to_owned(),
        key,
        token_field: settings.openai_token_field.clone(),
        is_on_loopback: http::is_loopback(&settings.openai_url),
    }))
}

impl Provider for OpenAi {
    fn ask<'a>(&'a self, question: &'a Question) -> Pending<'a> {
        let schema = json!({"name": question.purpose, "strict": true, "schema": question.schema});
        let body = json!({
            "model": self.model,
            "messages": question.messages(),
            &self.token_field: MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        });
        let request =
            self.key.iter().fold(self.client.post(&self.url).json(&body), reqwest::RequestBuilder::bearer_auth);
        Box::pin(async move {
            let body = body_of(&http::ask(request, is_passing).await?, &self.model)?;
            let count = |key: &str| body["usage"][key].as_u64().unwrap_or(0);
            Ok((reply(&body["choices"][0]), Usage::of_call(count("prompt_tokens"), count("completion_tokens"))))
        })
    }

    /// With a key it may be a local gateway to a paid service.
    fn is_self_hosted(&self) -> bool {
        self.is_on_loopback && self.key.is_none()
    }
}

fn is_passing(answer: &Answer) -> bool {
    matches!(answer.status.as_u16(), 408 | 409 | 429 | 500..) && answer.json()["error"]["code"] != "insufficient_quota"
}

fn reply(choice: &Value) -> Reply<String> {
    match (choice["finish_reason"].as_str().unwrap_or("no reason"), choice["message"]["content"].as_str()) {
        ("length", _) => Reply::CutOff,
        ("stop", Some(text)) => Reply::Answer(text.to_owned()),
        ("stop", None) => Reply::Unusable("the model refused the request".to_owned()),
        (other, _) => stopped_with(other),
    }
}
