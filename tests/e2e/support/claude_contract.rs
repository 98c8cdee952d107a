//! What the Messages API rejects, and how it says so.

use serde_json::{Value, json};

use super::http::{Request, Response, unknown_field};

pub const REQUEST_ID: &str = "req_stand_in";

const VERSIONS: &[&str] = &["2026-10-21", "2023-06-01"];
const MODELS: &[&str] = &[
    "claude-opus-5-6",
    "claude-opus-5-5",
    "claude-opus-5",
    "claude-opus-4-8",
    "claude-opus-4-7",
    "claude-opus-4-6",
    "claude-sonnet-5-6",
    "claude-sonnet-5-5",
    "claude-sonnet-5",
    "claude-sonnet-4-6",
    "claude-haiku-5-5",
    "claude-haiku-4-5",
];
/// `temperature`, `top_p` and `top_k` are absent on purpose: any value of theirs is rejected.
const FIELDS: &[&str] = &[
    "model",
    "max_tokens",
    "messages",
    "system",
    "output_config",
    "stream",
    "stop_sequences",
    "thinking",
    "tools",
    "tool_choice",
    "cache_control",
    "metadata",
    "service_tier",
    "speed",
    "inference_geo",
    "container",
    "diagnostics",
];
const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max"];
const UNSUPPORTED_KEYWORDS: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "maxItems",
    "oneOf",
];

pub fn check(request: &Request, api_key: &str) -> Result<(), Response> {
    if request.method != "POST" || request.url.path() != "/v1/messages" {
        return Err(error(404, "not_found_error", "Not found"));
    }
    let bearer = request.header("authorization").map(|value| value.strip_prefix("Bearer "));
    match (request.header("x-api-key"), bearer) {
        (Some(key), None) | (None, Some(Some(key))) if key == api_key => {}
        _ => {
            return Err(error(401, "authentication_error", "Send exactly one valid credential"));
        }
    }
    let body = request.json();
    check_headers(request)
        .and_then(|()| check_body(&body))
        .map_err(|message| error(400, "invalid_request_error", &message))?;
    if !is_one_of(&body["model"], MODELS) {
        return Err(error(404, "not_found_error", &format!("model: {}", body["model"])));
    }
    Ok(())
}

pub fn error(status: u16, kind: &str, message: &str) -> Response {
    let body = json!({"type": "error", "error": {"type": kind, "message": message}, "request_id": REQUEST_ID});
    Response::from_json(status, &body)
}

fn check_headers(request: &Request) -> Result<(), String> {
    let version = request.header("anthropic-version").unwrap_or_default();
    require(VERSIONS.contains(&version), "anthropic-version: a known version is required")?;
    require(request.is_json(), "content-type: must be application/json")
}

fn check_body(body: &Value) -> Result<(), String> {
    only_fields(body, FIELDS)?;
    require(body["model"].is_string(), "model: Field required")?;
    let max_tokens = body["max_tokens"].as_u64().unwrap_or(0);
    require((1..=128_000).contains(&max_tokens), "max_tokens: must be from 1 to 128000")?;
    require(body["stream"] != true, "stream: the stand-in does not stream")?;
    if let Some(thinking) = body.get("thinking") {
        require(
            thinking["type"] == "adaptive" && thinking.get("budget_tokens").is_none(),
            "thinking: only adaptive thinking is supported for this model",
        )?;
    }
    require(
        !is_one_of(&body["tool_choice"]["type"], &["any", "tool"]),
        "tool_choice: forced tool use is not supported for this model",
    )?;
    body.get("system").map_or(Ok(()), check_content)?;
    body.get("output_config").map_or(Ok(()), check_output_config)?;
    check_messages(&body["messages"])
}

fn check_messages(messages: &Value) -> Result<(), String> {
    let turns = messages.as_array().ok_or("messages: Field required")?;
    for turn in turns {
        only_fields(turn, &["role", "content"])?;
        require(is_one_of(&turn["role"], &["user", "assistant"]), "role: must be user or assistant")?;
        check_content(&turn["content"])?;
    }
    require(
        turns.last().is_some_and(|turn| turn["role"] == "user"),
        "messages: prefill is not supported, so the last turn must be the user's",
    )
}

fn check_content(content: &Value) -> Result<(), String> {
    let has_text = |text: &Value| text.as_str().is_some_and(|text| !text.trim().is_empty());
    let Some(blocks) = content.as_array().filter(|blocks| !blocks.is_empty()) else {
        return require(has_text(content), "content: must be non-empty");
    };
    blocks.iter().try_for_each(|block| {
        only_fields(block, &["type", "text", "cache_control"])?;
        require(block["type"] == "text" && has_text(&block["text"]), "content: text blocks must be non-empty")
    })
}

fn check_output_config(config: &Value) -> Result<(), String> {
    only_fields(config, &["effort", "format"])?;
    require(config.get("effort").is_none_or(|effort| is_one_of(effort, EFFORTS)), "effort: unknown level")?;
    let Some(format) = config.get("format") else {
        return Ok(());
    };
    only_fields(format, &["type", "schema"])?;
    require(format["type"] == "json_schema", "format.type: must be json_schema")?;
    check_schema(&format["schema"])
}

fn check_schema(schema: &Value) -> Result<(), String> {
    require(schema.is_object(), "schema: must be an object")?;
    if let Some(keyword) = UNSUPPORTED_KEYWORDS.iter().find(|keyword| schema.get(keyword).is_some()) {
        return Err(format!("schema: {keyword} is not supported"));
    }
    require(schema["minItems"].as_u64().unwrap_or(0) <= 1, "schema: minItems must be 0 or 1")?;
    require(schema["$ref"] != "#", "schema: recursion is not supported")?;
    if schema["type"] == "object" || schema.get("properties").is_some() {
        require(schema["additionalProperties"] == false, "schema: additionalProperties must be false")?;
    }
    let named = ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object());
    let listed = ["anyOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    named
        .flat_map(serde_json::Map::values)
        .chain(listed.flatten())
        .chain(schema.get("items"))
        .try_for_each(check_schema)
}

fn only_fields(object: &Value, known: &[&str]) -> Result<(), String> {
    require(object.is_object(), "Input should be a JSON object")?;
    unknown_field(object, known).map_or(Ok(()), |field| Err(format!("{field}: Extra inputs are not permitted")))
}

fn is_one_of(value: &Value, choices: &[&str]) -> bool {
    value.as_str().is_some_and(|text| choices.contains(&text))
}

fn require(holds: bool, message: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.to_owned()) }
}
