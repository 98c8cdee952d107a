//! A stand-in for Anthropic's Messages API, whose replies a test scripts.

use serde_json::{Value, json};

use super::claude_contract::{self, error};
use super::http::{Exchange, Response, Server};

pub const API_KEY: &str = "stand-in-anthropic-key";

pub enum Reply {
    /// This value as a text block, after a thinking block.
    Json(Value),
    /// This value as a text block, stopped by `max_tokens`. It still parses, so only the stop
    /// reason tells a client not to use it.
    CutOff(Value),
    Refusal,
    RateLimited {
        retry_after_seconds: u32,
    },
    Overloaded,
}

pub struct Claude {
    server: Server,
}

impl Claude {
    /// `reply` gets the text of each valid request: its system prompt, then its messages.
    pub fn start(mut reply: impl FnMut(&str) -> Reply + Send + 'static) -> Self {
        let server = Server::start(move |request| {
            let body = request.json();
            claude_contract::check(request, API_KEY)
                .map_or_else(|rejection| rejection, |()| respond(&body, reply(&prompt_text(&body))))
                .with_header("request-id", claude_contract::REQUEST_ID)
        });
        Self { server }
    }

    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// The variables that point a client here.
    pub fn env(&self) -> [(&'static str, &str); 2] {
        [("ANTHROPIC_BASE_URL", self.url()), ("ANTHROPIC_API_KEY", API_KEY)]
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.server.exchanges()
    }

    /// The text of every request, rejected ones included.
    pub fn prompts(&self) -> Vec<String> {
        self.exchanges().iter().map(|exchange| prompt_text(&exchange.request.json())).collect()
    }
}

fn prompt_text(body: &Value) -> String {
    let turns = body["messages"].as_array().into_iter().flatten().map(|turn| &turn["content"]);
    std::iter::once(&body["system"])
        .chain(turns)
        .flat_map(|content| match content {
            Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
            other => Vec::from_iter(other.as_str()),
        })
        .collect::<Vec<_>>()
        .join("\n")
}

fn respond(request: &Value, reply: Reply) -> Response {
    let blocks = |answer: Value| {
        json!([
            {"type": "thinking", "thinking": "", "signature": "c3RhbmQtaW4="},
            {"type": "text", "text": answer.to_string()},
        ])
    };
    let (content, stop_reason, stop_details) = match reply {
        Reply::Json(answer) => (blocks(answer), "end_turn", Value::Null),
        Reply::CutOff(answer) => (blocks(answer), "max_tokens", Value::Null),
        Reply::Refusal => (
            json!([]),
            "refusal",
            json!({"type": "refusal", "category": null, "explanation": "The request was declined."}),
        ),
        Reply::RateLimited { retry_after_seconds } => {
            return error(429, "rate_limit_error", "This request would exceed your rate limit.")
                .with_header("retry-after", &retry_after_seconds.to_string());
        }
        Reply::Overloaded => return error(529, "overloaded_error", "Overloaded"),
    };
    Response::from_json(
        200,
        &json!({
            "id": "msg_stand_in",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": null,
            "stop_details": stop_details,
            "usage": {
                "input_tokens": 1200,
                "output_tokens": 300,
                "cache_creation_input_tokens": null,
                "cache_read_input_tokens": null,
            },
        }),
    )
}
