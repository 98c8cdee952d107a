//! Slack's Approve and Reject buttons.

use super::access::{are_equal, header_text, signature};
use super::{Answer, Problem, Shared};
use crate::adapters::chat::{APPROVE, REJECT};
use crate::rules::policy::actions::Action;
use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

const OLDEST_SECONDS: u64 = 300;

#[derive(Deserialize)]
struct Form {
    payload: String,
}

fn is_signed(secret: &str, headers: &HeaderMap, body: &[u8]) -> bool {
    let [time, signed] =
        ["x-slack-request-timestamp", "x-slack-signature"].map(|name| header_text(headers, name).unwrap_or_default());
    let expected = format!("v0={}", signature(secret, &[b"v0:", time.as_bytes(), b":", body].concat()));
    time.parse().is_ok_and(|time: i64| time.abs_diff(Timestamp::now().as_second()) <= OLDEST_SECONDS)
        && are_equal(signed.as_bytes(), expected.as_bytes())
}

/// The payload's `response_url` is not called, since no request chooses an address. The answer goes to the channel.
pub async fn actions(service: Shared, headers: HeaderMap, body: Bytes) -> Answer<Json<Value>> {
    let refused = |status, text: &str| Problem(status, text.to_owned());
    if !service.access.slack_secret.as_ref().is_some_and(|secret| is_signed(secret, &headers, &body)) {
        return Err(refused(
            StatusCode::UNAUTHORIZED,
            "the signature is missing, wrong or old, or SLACK_SIGNING_SECRET is not set",
        ));
    }
    let form = serde_urlencoded::from_bytes::<Form>(&body).ok();
    let payload: Value = form.and_then(|form| serde_json::from_str(&form.payload).ok()).unwrap_or_default();
    let text = |pointer: &str| payload.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    let (user, button, test) = (text("/user/id"), text("/actions/0/action_id"), text("/actions/0/value"));
    if ![APPROVE, REJECT].contains(&button.as_str()) || user.is_empty() {
        return Err(refused(StatusCode::BAD_REQUEST, "this is no press of one of locmend's buttons"));
    }
    // The signature shows only that Slack sent it.
    if !service.settings.quarantine.approvers.contains(&user) {
        return Err(refused(StatusCode::FORBIDDEN, "this user is not among `quarantine.approvers`"));
    }
    let name = Some(text("/user/username"))
        .filter(|name| !name.is_empty())
        .map_or(user.clone(), |name| format!("{name} ({user})"));
    let decided = service.write(StatusCode::CONFLICT, move |service, store| {
        let test = service.decide(store, &test, button == APPROVE, &name)?;
        let text =
            format!("{name} {} the quarantine of {test}.", if button == APPROVE { "approved" } else { "rejected" });
        store.post(&text, &Action::message(text.clone()), None, Timestamp::now()).map(|()| text)
    });
    Ok(Json(json!({"text": decided.await?})))
}
