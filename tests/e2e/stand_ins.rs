//! The stand-ins reject what the real services reject. A lenient one would let a broken client pass.

use std::collections::HashMap;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::claude::{API_KEY, Claude, Reply};
use crate::support::github::{Fault, GitHub};
use crate::support::http::Request;
use crate::support::process::{isolated, stdout_of};
use crate::support::slack::{BOT_TOKEN, CHANNEL, Slack};

#[test]
fn claude_rejects_invalid_bodies() {
    let claude = Claude::start(|_| Reply::Json(json!({})));
    let format = |schema| json!({"output_config": {"format": {"type": "json_schema", "schema": schema}}});
    let object = |field| json!({"type": "object", "additionalProperties": false, "properties": {"minimum": field}});
    let prefill = json!([{"role": "user", "content": "Fix it"}, {"role": "assistant", "content": "{"}]);
    for (change, status) in [
        (format(object(json!({"type": "string"}))), 200),
        (format(object(json!({"type": "string", "maxLength": 9}))), 400),
        (format(object(json!({"type": "object"}))), 400),
        (json!({"temperature": 1}), 400),
        (json!({"top_p": 1}), 400),
        (json!({"top_k": 1}), 400),
        (json!({"max_tokens": null}), 400),
        (json!({"thinking": {"type": "disabled"}}), 400),
        (json!({"messages": prefill}), 400),
        (json!({"model": "claude-3-opus"}), 404),
    ] {
        let response = message(&claude, &change).send();
        assert_eq!(response.status, status, "{change}: {response:?}");
        assert_eq!(response.json()["type"], if status == 200 { "message" } else { "error" });
    }
}

#[test]
fn claude_wants_one_credential_and_a_known_version() {
    let claude = Claude::start(|_| Reply::Json(json!({})));
    let status_with = |name, value| message(&claude, &json!({})).with_header(name, value).send().status;
    let bearer = format!("Bearer {API_KEY}");

    assert_eq!(status_with("x-api-key", "wrong"), 401);
    assert_eq!(status_with("authorization", &bearer), 401);
    assert_eq!(status_with("anthropic-version", "2020-01-01"), 400);
}

#[test]
fn claude_gives_scripted_replies_in_the_real_shapes() {
    let mut replies = [
        Reply::RateLimited { retry_after_seconds: 2 },
        Reply::Overloaded,
        Reply::Refusal,
        Reply::CutOff(json!({})),
        Reply::Json(json!({"locator": "#pay"})),
    ]
    .into_iter();
    let claude = Claude::start(move |_| replies.next().unwrap());
    let ask = || message(&claude, &json!({"system": [{"type": "text", "text": "Be brief"}]})).send();

    assert_eq!(ask().headers["retry-after"], "2");
    assert_eq!(ask().json()["error"]["type"], "overloaded_error");
    assert_eq!(ask().json()["stop_reason"], "refusal");
    assert_eq!(ask().json()["stop_reason"], "max_tokens");
    let content = &ask().json()["content"];
    assert_eq!(content[0]["type"], "thinking");
    assert_eq!(content[1]["text"], r##"{"locator":"#pay"}"##);
    assert_eq!(claude.prompts(), ["Be brief\nFix it"; 5]);
}

#[test]
fn github_wants_a_token_and_a_user_agent() {
    let (github, _repository) = github_with_topic_branch();
    let env = HashMap::from(github.env());
    let anonymous = Request::new("GET", &format!("{}/repos/{}/pulls", env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"]));
    let named = anonymous.clone().with_header("user-agent", "test");

    anonymous.send();
    named.clone().send();
    named.clone().with_header("authorization", "Bearer wrong").send();
    named.with_header("authorization", &format!("Bearer {}", env["GITHUB_TOKEN"])).send();

    let statuses: Vec<_> = github.exchanges().iter().map(|exchange| exchange.response.status).collect();
    assert_eq!(statuses, [403, 401, 401, 200]);
}

#[test]
fn github_rejects_invalid_and_duplicate_pull_requests() {
    let (github, _repository) = github_with_topic_branch();
    for change in [
        json!({"head": "never-pushed"}),
        json!({"head": "main"}),
        json!({"labels": ["qa"]}),
        json!({"title": "x".repeat(257)}),
        json!({"body": "x".repeat(65_537)}),
    ] {
        assert_eq!(pull(&github, &change).send().status, 422, "{change}");
    }
    assert_eq!(pull(&github, &json!({"body": "é".repeat(65_536)})).send().status, 201);

    let duplicate = pull(&github, &json!({})).send().json();
    assert_eq!(duplicate["errors"][0]["message"], "A pull request already exists for example:topic.");
    assert_eq!(github.pulls().len(), 1);
}

#[test]
fn github_keeps_edits_labels_and_reviewers() {
    let (github, _repository) = github_with_topic_branch();
    let status = |method, path, body| github.request(method, path).with_json(&body).send().status;
    pull(&github, &json!({})).send();

    assert_eq!(status("PATCH", "/pulls/1", json!({"body": "New"})), 200);
    assert_eq!(status("PATCH", "/pulls/1", json!({"draft": true})), 422);
    assert_eq!(status("PATCH", "/issues/2", json!({"body": "New"})), 404);
    assert_eq!(status("POST", "/issues/1/labels", json!({"labels": ["qa"]})), 200);
    assert_eq!(status("POST", "/labels", json!({"name": "qa"})), 422);
    assert_eq!(status("POST", "/pulls/1/requested_reviewers", json!({"reviewers": ["qa-lead"]})), 201);

    let listed = github.request("GET", "/pulls?head=example:topic").send().json();
    assert_eq!(listed[0]["body"], "New");
    assert_eq!(listed[0]["labels"], json!([{"name": "qa"}]));
    assert_eq!(listed[0]["requested_reviewers"], json!([{"login": "qa-lead"}]));
}

#[test]
fn github_pages_issues_with_pull_requests_mixed_in() {
    let (github, _repository) = github_with_topic_branch();
    github.request("POST", "/issues").with_json(&json!({"title": "Needs review"})).send();
    pull(&github, &json!({})).send();

    let first = github.request("GET", "/issues?per_page=1").send();
    assert!(first.json()[0]["pull_request"].is_object());
    assert!(first.headers["link"].ends_with(r#"/issues?per_page=1&page=2>; rel="next""#));

    let last = github.request("GET", "/issues?per_page=1&page=2").send();
    assert_eq!(last.json(), json!(github.issues()));
    assert!(!last.headers.contains_key("link"));
}

#[test]
fn github_gives_each_scripted_fault_once() {
    let (github, _repository) = github_with_topic_branch();
    github.fail_next("POST", Fault::RateLimited { status: 403, retry_after_seconds: 1 });
    github.fail_next("POST", Fault::ServerError);
    github.fail_next("POST", Fault::ServerErrorAfterWrite);
    assert_eq!(github.request("GET", "/pulls").send().status, 200);

    let outcomes = [(); 4].map(|()| (pull(&github, &json!({})).send().status, github.pulls().len()));
    assert_eq!(outcomes, [(403, 0), (500, 0), (500, 1), (422, 1)]);
}

#[test]
fn slack_webhook_answers_in_plain_text() {
    let slack = Slack::start();
    let post = |body| Request::new("POST", &slack.webhook_url()).with_json(&body).send();
    let long_section = json!({"type": "section", "text": {"type": "mrkdwn", "text": "x".repeat(3001)}});

    assert_eq!(post(json!({})).body, "no_text");
    assert_eq!(post(json!({"blocks": [long_section]})).body, "invalid_blocks");
    slack.rate_limit_next(1);
    assert_eq!(post(json!({"text": "Fixed"})).status, 429);
    assert_eq!(post(json!({"text": "Fixed"})).body, "ok");
    assert_eq!(slack.messages(), [json!({"text": "Fixed"})]);
}

#[test]
fn slack_api_reports_errors_with_status_200() {
    let slack = Slack::start();
    let post = |token, channel| {
        Request::new("POST", &format!("{}/chat.postMessage", slack.api_url()))
            .with_header("authorization", &format!("Bearer {token}"))
            .with_json(&json!({"channel": channel, "text": "Fixed"}))
            .send()
            .json()
    };

    assert_eq!(post("wrong", CHANNEL)["error"], "invalid_auth");
    assert_eq!(post(BOT_TOKEN, "#nowhere")["error"], "channel_not_found");
    assert_eq!(post(BOT_TOKEN, CHANNEL)["ok"], true);
    assert!(slack.exchanges().iter().all(|exchange| exchange.response.status == 200));
    assert_eq!(slack.messages().len(), 1);
}

/// A valid Messages request with some fields changed.
fn message(claude: &Claude, change: &Value) -> Request {
    let env = HashMap::from(claude.env());
    let valid =
        json!({"model": "claude-opus-5-6", "max_tokens": 8192, "messages": [{"role": "user", "content": "Fix it"}]});
    Request::new("POST", &format!("{}/v1/messages", env["ANTHROPIC_BASE_URL"]))
        .with_header("x-api-key", env["ANTHROPIC_API_KEY"])
        .with_header("anthropic-version", "2026-10-21")
        .with_json(&changed(valid, change))
}

/// A valid request to open a pull request with some fields changed.
fn pull(github: &GitHub, change: &Value) -> Request {
    let valid = json!({"title": "Heal locators", "head": "topic", "base": "main"});
    github.request("POST", "/pulls").with_json(&changed(valid, change))
}

fn changed(mut object: Value, change: &Value) -> Value {
    object.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
    object
}

fn github_with_topic_branch() -> (GitHub, TempDir) {
    let repository = TempDir::new().unwrap();
    for arguments in [
        "init --initial-branch main",
        "config user.name tests",
        "config user.email tests@example.invalid",
        "commit --allow-empty --message First",
        "switch --create topic",
        "commit --allow-empty --message Second",
    ] {
        stdout_of(isolated("git").current_dir(&repository).args(arguments.split(' ')));
    }
    (GitHub::start(&repository.path().join(".git")), repository)
}
