//! Asking a model: the providers, the fallback, and the shape of a reply.

mod anthropic;
pub mod budget;
mod claude_program;
mod ollama;
mod openai;
pub mod prompt;

use crate::base::secrets::Redactor;
use crate::base::settings::{Price, Settings};
use crate::rules::usage::Usage;
use anyhow::{Result, bail, ensure};
use budget::Ledger;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::path::Path;
use std::pin::Pin;
use tracing::warn;

/// It takes the model's id. The error says what is missing.
type Connect = fn(&Settings, &str) -> Result<Box<dyn Provider>>;

/// Each with the name that `provider` takes.
const PROVIDERS: [(&str, Connect); 4] = [
    ("anthropic", anthropic::connect),
    ("openai", openai::connect),
    ("ollama", ollama::connect),
    ("claude", claude_program::connect),
];

/// An error means that the model is out of reach, or the budget spent.
pub type Asked<T = Answer> = Result<(Reply<T>, Usage)>;

type Pending<'a> = Pin<Box<dyn Future<Output = Asked<String>> + 'a>>;

trait Provider {
    fn ask<'a>(&'a self, question: &'a Question) -> Pending<'a>;

    /// It runs on the user's own machines, and costs nothing unless `prices` says so.
    fn is_self_hosted(&self) -> bool {
        false
    }
}

pub struct Question {
    /// One word, under which the cost is booked.
    pub purpose: &'static str,
    pub system: &'static str,
    pub prompt: String,
    /// Fixed for each purpose, since a service compiles each new one and limits how often.
    pub schema: Value,
}

pub enum Reply<T = Answer> {
    Answer(T),
    /// It ran into the limit on its length, and is never applied.
    CutOff,
    Unusable(String),
}

/// A rewritten file.
#[derive(Deserialize)]
pub struct Answer {
    pub fixable: bool,
    #[serde(default)]
    pub explanation: String,
    #[serde(default)]
    pub fixed_content: String,
    /// Where there was a choice.
    #[serde(default)]
    pub file: String,
}

struct ConnectedModel {
    provider: Box<dyn Provider>,
    model: String,
    price: Option<Price>,
}

pub struct Model {
    /// The first choice, then the fallback.
    choices: Vec<ConnectedModel>,
    pub ledger: Ledger,
}

impl Question {
    pub fn for_rewrite(purpose: &'static str, system: &'static str, prompt: String) -> Self {
        let schema = json!({
            "type": "object",
            "additionalProperties": false,
            "required": ["explanation", "fixable", "fixed_content"],
            "properties": {"explanation": {"type": "string"}, "fixable": {"type": "boolean"}, "fixed_content": {"type": "string"}},
        });
        Self { purpose, system, prompt, schema }
    }

    pub fn for_choice_of_file(purpose: &'static str, system: &'static str, prompt: String) -> Self {
        let mut question = Self::for_rewrite(purpose, system, prompt);
        question.schema["properties"]["file"] = json!({"type": "string"});
        question.schema["required"] = json!(["explanation", "file", "fixable", "fixed_content"]);
        question
    }

    fn messages(&self) -> Value {
        json!([{"role": "system", "content": self.system}, {"role": "user", "content": self.prompt}])
    }
}

/// `auto` is Anthropic if its key is set. Code goes to no other provider unless that is named.
pub fn provider_name(settings: &Settings) -> String {
    match settings.provider.to_lowercase().as_str() {
        "auto" => if anthropic::credential().is_some() { "anthropic" } else { "none" }.to_owned(),
        named => named.to_owned(),
    }
}

fn provider_named(name: &str) -> Result<Connect> {
    let Some((_, connect)) = PROVIDERS.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) else {
        bail!("there is no provider `{name}`; use auto, none, {}", PROVIDERS.map(|(name, _)| name).join(", "));
    };
    Ok(connect)
}

impl ConnectedModel {
    fn of(connect: Connect, model: &str, settings: &Settings) -> Result<Self> {
        let provider = connect(settings, model)?;
        let free = provider.is_self_hosted().then_some(Price { input: 0.0, output: 0.0 });
        Ok(Self { provider, model: model.to_owned(), price: settings.prices.get(model).copied().or(free) })
    }
}

impl Model {
    /// `None` if there is no provider.
    pub fn connect(root: &Path, settings: &Settings, model: &str) -> Result<Option<Self>> {
        let name = provider_name(settings);
        if name == "none" {
            return Ok(None);
        }
        let first = ConnectedModel::of(provider_named(&name)?, model, settings);
        let choices = if settings.fallback_provider.is_empty() {
            vec![first?]
        } else {
            ensure!(!settings.fallback_model.is_empty(), "`fallback_provider` needs a `fallback_model`");
            match (
                first,
                ConnectedModel::of(provider_named(&settings.fallback_provider)?, &settings.fallback_model, settings),
            ) {
                (Ok(first), Ok(fallback)) => vec![first, fallback],
                (Ok(only), Err(error)) | (Err(error), Ok(only)) => {
                    static TOLD: std::sync::Once = std::sync::Once::new();
                    TOLD.call_once(|| warn!("only {} is asked, since {error:#}", only.model));
                    vec![only]
                }
                (Err(error), Err(_)) => return Err(error),
            }
        };
        Ok(Some(Self { choices, ledger: Ledger::new(root, settings) }))
    }

    /// Sends the questions together. The answers keep their order. One that holds a secret is not cached.
    pub fn ask_all<T: DeserializeOwned>(&self, questions: &[Question], redactor: &Redactor) -> Result<Vec<Asked<T>>> {
        crate::base::http::block_on(futures_util::future::join_all(
            questions.iter().map(|question| self.ask(question, redactor)),
        ))
    }

    async fn ask<T: DeserializeOwned>(&self, question: &Question, redactor: &Redactor) -> Asked<T> {
        let signature = question.signature(&self.choices[0].model);
        if let Some(answer @ Reply::Answer(_)) = self.ledger.recall(&signature).map(|text| read_answer(&text)) {
            return Ok((answer, Usage::default()));
        }
        let mut outcome = self.ledger.pay_for(&self.choices[0], question).await;
        if let (Err(error), Some(fallback)) = (&outcome, self.choices.get(1)) {
            let cause = redactor.redact(&format!("{error:#}"));
            warn!("asking {} instead, since {cause}", fallback.model);
            outcome = self.ledger.pay_for(fallback, question).await;
        }
        let (reply, usage) = outcome?;
        let reply = match reply {
            Reply::Answer(text) => {
                let answer = read_answer(&text);
                if matches!(answer, Reply::Answer(_)) && redactor.redact(&text) == text {
                    self.ledger.remember(&signature, &text);
                }
                answer
            }
            Reply::CutOff => Reply::CutOff,
            Reply::Unusable(cause) => Reply::Unusable(cause),
        };
        Ok((reply, usage))
    }
}

/// Gateways may ignore the schema, so the reply is checked here too.
fn read_answer<T: DeserializeOwned>(text: &str) -> Reply<T> {
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end)).unwrap_or(text);
    serde_json::from_str(object).map_or_else(
        |error| Reply::Unusable(format!("the reply is not the JSON that was asked for: {error}")),
        Reply::Answer,
    )
}

/// The body of a successful answer.
fn body_of(answer: &crate::base::http::Answer, model: &str) -> Result<Value> {
    let body = answer.json();
    let told = body["error"]["message"].as_str().or(body["error"].as_str()).unwrap_or(&answer.text);
    let request = answer.header("request-id").map(|id| format!(" (request {id})")).unwrap_or_default();
    let (status, cause) = (answer.status.as_u16(), crate::base::text::clip(told, 300));
    ensure!(answer.status.is_success() && body.is_object(), "{model} answered {status}: {cause}{request}");
    Ok(body)
}

fn stopped_with(reason: &str) -> Reply<String> {
    Reply::Unusable(format!("the model stopped with {}", crate::base::text::clip(reason, 40)))
}
