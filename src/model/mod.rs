//! Asking a model for a rewritten file.

mod anthropic;
pub mod prompt;

use crate::settings::Settings;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::pin::Pin;

/// It gives `None` when the provider has no key.
type Connect = fn(&Settings) -> Result<Option<Box<dyn Provider>>>;

/// Each with the name that `provider` takes, and the variable that holds its key.
const PROVIDERS: [(&str, &str, Connect); 1] = [("anthropic", "ANTHROPIC_API_KEY", anthropic::connect)];

type Pending<'a> = Pin<Box<dyn Future<Output = Result<(Reply, Usage)>> + 'a>>;

pub trait Provider {
    /// An error means that the model is out of reach.
    fn ask(&self, prompt: String) -> Pending<'_>;
}

pub enum Reply {
    Answer(Answer),
    /// It ran into the limit on its length, and is never applied.
    CutOff,
    Unusable(String),
}

#[derive(Deserialize)]
pub struct Answer {
    pub fixable: bool,
    #[serde(default)]
    pub explanation: String,
    #[serde(default)]
    pub fixed_content: String,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

/// `auto` takes the first provider that has a key, or none.
pub fn connect(settings: &Settings) -> Result<Option<Box<dyn Provider>>> {
    let wanted = settings.provider.to_lowercase();
    for (name, key, connect) in PROVIDERS.into_iter().filter(|(name, ..)| wanted == "auto" || wanted == *name) {
        match connect(settings)? {
            None if wanted == name => bail!("the provider {name} needs {key}; set it, or use `--provider none`"),
            None => {}
            provider => return Ok(provider),
        }
    }
    if !matches!(wanted.as_str(), "auto" | "none") {
        bail!("there is no provider `{wanted}`; use auto, none or {}", PROVIDERS.map(|(name, ..)| name).join(", "));
    }
    Ok(None)
}

/// Sends the requests together. The answers keep their order.
pub fn ask_all(provider: &dyn Provider, prompts: Vec<String>) -> Result<Vec<Result<(Reply, Usage)>>> {
    crate::http::block_on(futures_util::future::join_all(prompts.into_iter().map(|prompt| provider.ask(prompt))))
}

/// One fixed schema, since the service compiles each new one and limits how often.
fn answer_schema() -> serde_json::Value {
    serde_json::json!({
        "type": "object",
        "additionalProperties": false,
        "required": ["explanation", "fixable", "fixed_content"],
        "properties": {"explanation": {"type": "string"}, "fixable": {"type": "boolean"}, "fixed_content": {"type": "string"}},
    })
}

/// Gateways may ignore the schema, so the reply is checked here too.
fn read_answer(text: &str) -> Reply {
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end)).unwrap_or(text);
    serde_json::from_str(object).map_or_else(
        |error| Reply::Unusable(format!("the reply is not the JSON that was asked for: {error}")),
        Reply::Answer,
    )
}
