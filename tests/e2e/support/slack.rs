//! A stand-in for Slack: one incoming webhook, and `chat.postMessage`.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::http::{Exchange, Request, Response, Server};

pub const BOT_TOKEN: &str = "stand-in-slack-token";
/// The only channel that exists. A leading `#` is optional.
pub const CHANNEL: &str = "#qa";

const WEBHOOK_PATH: &str = "/services/T0/B0/stand-in-webhook-secret";

pub struct Slack {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    delivered: Vec<Value>,
    retry_after_seconds: Option<u32>,
}

impl Slack {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let server = Server::start({
            let state = state.clone();
            move |request| state.lock().unwrap().answer(request)
        });
        Self { server, state }
    }

    pub fn webhook_url(&self) -> String {
        format!("{}{WEBHOOK_PATH}", self.server.url())
    }

    /// Stands for `https://slack.com/api`.
    pub fn api_url(&self) -> String {
        format!("{}/api", self.server.url())
    }

    /// Answers the next request with 429.
    pub fn rate_limit_next(&self, retry_after_seconds: u32) {
        self.state.lock().unwrap().retry_after_seconds = Some(retry_after_seconds);
    }

    /// The payloads that reached the channel, by either route.
    pub fn messages(&self) -> Vec<Value> {
        self.state.lock().unwrap().delivered.clone()
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        self.server.exchanges()
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Response {
        if let Some(seconds) = self.retry_after_seconds.take() {
            return Response::from_json(429, &json!({"ok": false, "error": "ratelimited"}))
                .with_header("retry-after", &seconds.to_string());
        }
        match (request.method.as_str(), request.url.path()) {
            ("POST", WEBHOOK_PATH) => match self.deliver(request) {
                Ok(()) => Response::from_text(200, "ok"),
                Err(code) => Response::from_text(400, code),
            },
            // The Web API reports its errors with status 200.
            ("POST", "/api/chat.postMessage") => Response::from_json(
                200,
                &match check_bot(request).and_then(|()| self.deliver(request)) {
                    Ok(()) => json!({"ok": true, "channel": "C0", "ts": "1700000000.000100"}),
                    Err(code) => json!({"ok": false, "error": code}),
                },
            ),
            (_, path) if path.starts_with("/api/") => {
                Response::from_json(200, &json!({"ok": false, "error": "unknown_method"}))
            }
            _ => Response::from_text(404, "no_service"),
        }
    }

    fn deliver(&mut self, request: &Request) -> Result<(), &'static str> {
        let message = request.json();
        if !request.is_json() || !message.is_object() {
            return Err("invalid_payload");
        }
        match message.get("blocks") {
            Some(blocks) if !are_valid_blocks(blocks) => return Err("invalid_blocks"),
            None if message["text"].as_str().is_none_or(str::is_empty) => return Err("no_text"),
            _ => {}
        }
        self.delivered.push(message);
        Ok(())
    }
}

fn check_bot(request: &Request) -> Result<(), &'static str> {
    if request.header("authorization").ok_or("not_authed")?.strip_prefix("Bearer ") != Some(BOT_TOKEN) {
        return Err("invalid_auth");
    }
    let channel = &request.json()["channel"];
    if channel == CHANNEL || channel == CHANNEL.trim_start_matches('#') { Ok(()) } else { Err("channel_not_found") }
}

fn are_valid_blocks(blocks: &Value) -> bool {
    blocks.as_array().is_some_and(|blocks| (1..=50).contains(&blocks.len()) && blocks.iter().all(is_valid_block))
}

fn is_valid_block(block: &Value) -> bool {
    let fits =
        |text: &Value, most| text["text"].as_str().is_some_and(|text| (1..=most).contains(&text.chars().count()));
    match block["type"].as_str() {
        Some("header") => block["text"]["type"] == "plain_text" && fits(&block["text"], 150),
        Some("section") => match block["fields"].as_array() {
            Some(fields) => fields.len() <= 10 && fields.iter().all(|field| fits(field, 2000)),
            None => fits(&block["text"], 3000),
        },
        Some("actions" | "context") => block["elements"].as_array().is_some_and(|all| (1..=25).contains(&all.len())),
        Some("divider") => true,
        _ => false,
    }
}
