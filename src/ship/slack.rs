//! One Slack message a batch, through a webhook or a bot token.

use crate::http;
use crate::settings::{Settings, variable};
use crate::text::clip;
use anyhow::{Result, ensure};
use serde_json::json;
use std::time::Duration;

/// Does nothing when Slack is not set up. With a bot token, what needs review goes to the alert channel.
pub fn notify(settings: &Settings, text: &str, needs_review: bool) -> Result<()> {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let channel = [&settings.slack_alert_channel, &settings.slack_channel]
        .into_iter()
        .skip(usize::from(!needs_review))
        .find(|name| !name.is_empty());
    let client = http::client(Duration::from_secs(20))?;
    let request = match (variable("SLACK_BOT_TOKEN").zip(channel), variable("SLACK_WEBHOOK_URL")) {
        (Some((token, channel)), _) => {
            let url = format!("{}/chat.postMessage", settings.slack_api_url.trim_end_matches('/'));
            client.post(url).bearer_auth(token).json(&json!({"channel": channel, "text": text}))
        }
        (None, Some(webhook)) => client.post(webhook).json(&json!({"text": text})),
        (None, None) => return Ok(()),
    };
    let answer = http::block_on(http::send(request, |answer| answer.status == 429))??;
    // The Web API reports its errors with status 200.
    ensure!(
        answer.status.is_success() && answer.json()["ok"] != false,
        "Slack answered {}: {}",
        answer.status.as_u16(),
        clip(&answer.text, 200)
    );
    Ok(())
}
