//! Messages to Slack, through a webhook or a bot token, to Discord and by e-mail.

use crate::base::http;
use crate::base::settings::{Settings, variable};
use crate::base::text::clip;
use crate::rules::policy::actions::Channel;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::time::Duration;

/// Under Discord's 2,000, which is the lower limit of the two.
const MAX_CHARACTERS: usize = 1900;
/// Each takes two of Slack's fifty blocks.
const MAX_BUTTON_ROWS: usize = 20;
pub const APPROVE: &str = "locmend-approve";
pub const REJECT: &str = "locmend-reject";

#[derive(Default)]
pub struct Message {
    pub lines: Vec<String>,
    /// With a bot token, it goes to the alert channel.
    pub is_alert: bool,
    /// The tests whose quarantine may be approved from Slack.
    pub proposals: Vec<String>,
}

impl Message {
    fn text(&self) -> String {
        let (mut text, mut left_out) = (String::new(), 0);
        for line in self.lines.iter().map(|line| clip(line, 600)) {
            if text.chars().count() + line.chars().count() < MAX_CHARACTERS {
                text.extend([line.as_str(), "\n"]);
            } else {
                left_out += 1;
            }
        }
        if left_out == 0 {
            text.trim_end().to_owned()
        } else {
            format!("{text}And {left_out} more: see `locmend actions`.")
        }
    }

    fn for_slack(&self) -> Value {
        let plain = |text: &str| json!({"type": "plain_text", "text": text});
        let section = |text: &str| json!({"type": "section", "text": plain(text)});
        let text = self.text();
        let mut body = json!({"text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")});
        let rows = self.proposals.iter().filter(|test| test.len() <= 2000).take(MAX_BUTTON_ROWS).flat_map(|test| {
            let button = |label, id, style| json!({"type": "button", "text": plain(label), "action_id": id, "value": test, "style": style});
            let buttons = [button("Approve", APPROVE, "primary"), button("Reject", REJECT, "danger")];
            [section(&format!("Quarantine {test}?")), json!({"type": "actions", "elements": buttons})]
        });
        if !self.proposals.is_empty() {
            body["blocks"] = std::iter::once(section(&text)).chain(rows).collect();
        }
        body
    }

    fn for_discord(&self) -> Value {
        // `](` would make a link of a test's name, under any words.
        json!({"content": self.text().replace("](", "] (").chars().take(2000).collect::<String>(), "allowed_mentions": {"parse": []}})
    }
}

/// The token and the channel.
fn slack_bot(settings: &Settings, is_alert: bool) -> Option<(String, &String)> {
    let channels = [&settings.slack_alert_channel, &settings.slack_channel];
    variable("SLACK_BOT_TOKEN").zip(channels.into_iter().skip(usize::from(!is_alert)).find(|name| !name.is_empty()))
}

impl Channel {
    pub fn set_up(settings: &Settings, is_alert: bool) -> Vec<Self> {
        let slack = slack_bot(settings, is_alert).is_some() || variable("SLACK_WEBHOOK_URL").is_some();
        let discord = variable("DISCORD_WEBHOOK_URL").is_some();
        let all = [(slack, Self::Slack), (discord, Self::Discord), (!settings.email.to.is_empty(), Self::Email)];
        all.into_iter().filter_map(|(is_set_up, channel)| is_set_up.then_some(channel)).collect()
    }

    pub fn send(self, settings: &Settings, message: &Message) -> Result<()> {
        let post = |url: String| http::client(&url, Duration::from_secs(20)).map(|client| client.post(url));
        let to_webhook = |name: &str| post(variable(name).unwrap_or_default());
        let request = match (self, slack_bot(settings, message.is_alert)) {
            (Self::Slack, Some((token, channel))) => {
                let mut body = message.for_slack();
                body["channel"] = channel.as_str().into();
                let url = format!("{}/chat.postMessage", settings.slack_api_url.trim_end_matches('/'));
                post(url)?.bearer_auth(token).json(&body)
            }
            (Self::Slack, None) => to_webhook("SLACK_WEBHOOK_URL")?.json(&message.for_slack()),
            (Self::Email, _) => return super::email::send(&settings.email, &message.text()),
            (Self::Discord, _) => to_webhook("DISCORD_WEBHOOK_URL")?.json(&message.for_discord()),
        };
        let answer = http::block_on(http::send(request, |answer| answer.status == 429))??;
        // Slack's Web API reports its errors with status 200.
        let is_delivered = answer.status.is_success() && answer.json()["ok"] != false;
        ensure!(is_delivered, "{self:?} answered {}: {}", answer.status.as_u16(), clip(&answer.text, 200));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_fits_discord_and_mentions_nobody() {
        let message =
            Message { lines: vec!["<!channel> @everyone [a](http://b)".repeat(3); 100], ..Message::default() };
        let (slack, discord) = (message.for_slack(), message.for_discord());
        assert!(!slack["text"].as_str().unwrap().contains('<'));
        let content = discord["content"].as_str().unwrap();
        assert!(
            content.chars().count() <= 2000 && content.ends_with("see `locmend actions`.") && !content.contains("](")
        );
        assert_eq!(discord["allowed_mentions"], json!({"parse": []}));
    }
}
