//! Which variables, headers, fields and keys hold a secret, by their names.

use crate::base::text::regex;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

/// A shorter cookie is a setting rather than a session, unless its name says otherwise.
const SHORTEST_COOKIE: usize = 12;

/// Variables that locmend itself signs in with. The tests that it starts do not inherit them.
pub fn is_our_credential(name: &str) -> bool {
    regex!("(?i-u)^(?:ANTHROPIC_|CLAUDE|OPENAI_|SLACK_|DISCORD_WEBHOOK_URL$|LOCMEND_SMTP_PASSWORD$|(?:GITHUB|GH|GITEA|GITLAB|LOCMEND|TEST_REPORTER)_TOKEN$)").is_match(name)
}

pub fn is_secret_name(name: &str) -> bool {
    regex!(
        r"(?i-u)pass(?:w|phrase|code)|secret|token|(?:api|private|access)[ _-]?key|credential|webhook|authorization|[cx]srf|sess(?:ion)?[_-]?id|pwd\b|(?:\b|_)(?:pw|pass|pin(?:[_-]?code)?|t?otp|cv[vc]|jwt)\b|(?:\b|_)(?:auth|pat|cookie|session|sid)$"
    )
    .is_match(name)
}

/// The value of a secret variable, or the password in any other's address.
pub fn secret_of_variable<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let is_key = name.ends_with("_KEY") && value.len() >= 16;
    if (is_key || is_secret_name(name)) && !matches!(name, "PWD" | "OLDPWD" | "DESKTOP_SESSION" | "XDG_SESSION_ID") {
        return Some(value);
    }
    let (login, _) = value.split_once("://")?.1.split('/').next()?.rsplit_once('@')?;
    Some(login.split_once(':')?.1)
}

/// The secrets in a browser call's options or a recorded request: under secret keys, and in lists of names and values.
pub fn values_in(json: &Value) -> Vec<String> {
    let mut values = Vec::new();
    collect("", json, &mut values);
    values
}

fn collect(key: &str, json: &Value, values: &mut Vec<String>) {
    match json {
        Value::String(text) if is_secret_name(key) => {
            values.extend(credentials(text));
            values.push(text.clone());
        }
        // A request's body, or an entry of local storage.
        Value::String(text) if text.starts_with('{') => {
            collect("", &serde_json::from_str(text).unwrap_or_default(), values);
        }
        Value::Array(items) => items.iter().for_each(|item| collect(key, item, values)),
        Value::Object(fields) => match (json["name"].as_str(), json["value"].as_str()) {
            (Some(name), Some(value)) if key == "cookies" => values.extend(cookie(name, value).map(str::to_owned)),
            // Its parts are listed as cookies.
            (Some(name), Some(_)) if key == "headers" && name.to_lowercase().ends_with("cookie") => {}
            (Some(name), Some(_)) => collect(name, &json["value"], values),
            _ => fields.iter().for_each(|(key, value)| collect(key, value, values)),
        },
        _ => {}
    }
}

/// An address to return to is no secret, and masking it would hide which page a test is on.
pub fn cookie<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let is_address = regex!(r#"(?i-u)^"?(?:https?(?::|%3A)|(?:/|%2F)[a-z]+(?:$|[/?%"-]))"#).is_match(value);
    (is_secret_name(name) || (value.len() >= SHORTEST_COOKIE && !is_address)).then_some(value)
}

/// The token of `Bearer …`, and the password inside `Basic …`.
fn credentials(header: &str) -> Vec<String> {
    let Some((scheme, token)) = header.split_once(' ') else { return Vec::new() };
    let login = BASE64_STANDARD.decode(token).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let password = login.and_then(|login| Some(login.split_once(':')?.1.to_owned()));
    let is_scheme = ["basic", "bearer", "token", "apikey"].contains(&scheme.to_lowercase().as_str());
    if is_scheme { password.into_iter().chain([token.to_owned()]).collect() } else { Vec::new() }
}
