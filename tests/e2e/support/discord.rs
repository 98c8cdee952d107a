//! A stand-in for a Discord webhook.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::http::{Response, Server, unknown_field};

const WEBHOOK_PATH: &str = "/api/webhooks/1/stand-in-discord-secret";

pub struct Discord {
    server: Server,
    fails_next: Arc<AtomicBool>,
}

impl Discord {
    /// Stricter than Discord: it refuses a message that could mention someone.
    pub fn start() -> Self {
        let fails_next = Arc::new(AtomicBool::new(false));
        let fails = fails_next.clone();
        let server = Server::start(move |request| {
            let body = request.json();
            let is_valid = (request.method.as_str(), request.url.path()) == ("POST", WEBHOOK_PATH)
                && request.is_json()
                && unknown_field(&body, &["content", "allowed_mentions"]).is_none()
                && body["content"].as_str().is_some_and(|text| (1..=2000).contains(&text.chars().count()))
                && body["allowed_mentions"] == json!({"parse": []});
            match (fails.swap(false, Ordering::Relaxed), is_valid) {
                (true, _) => Response::from_text(502, "Bad Gateway"),
                (_, true) => Response::from_text(204, ""),
                _ => Response::from_json(400, &json!({"code": 50035, "message": "Invalid Form Body"})),
            }
        });
        Self { server, fails_next }
    }

    pub fn webhook_url(&self) -> String {
        format!("{}{WEBHOOK_PATH}", self.server.url())
    }

    pub fn fail_next(&self) {
        self.fails_next.store(true, Ordering::Relaxed);
    }

    pub fn messages(&self) -> Vec<String> {
        let delivered = self.server.exchanges().into_iter().filter(|exchange| exchange.response.status == 204);
        delivered.map(|exchange| exchange.request.json()["content"].as_str().unwrap().to_owned()).collect()
    }
}
