//! The other providers, the fallback, the cache, the budget and the classifier.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::builds::json_of;
use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, rewriting, text};
use crate::support::http::{Response, Server, unknown_field};
use crate::support::project::Project;

const FIX: [&str; 1] = ["locator('#pay-button') inferred"];

fn stale() -> Project {
    let project = Project::scripted();
    project.rename("1", &["pay"]);
    project
}

fn heal(project: &Project, variables: &[(&str, &str)]) -> Healed {
    let healed = Healed::from(project.locmend(&["heal", "--dry-run"]).envs(variables.iter().copied()));
    assert_eq!(healed.fixes(), FIX);
    healed
}

fn answer(prompt: &str) -> Value {
    rewriting(prompt, "'#pay'", "'#pay-button'")
}

fn openai() -> Server {
    Server::start(|request| {
        let body = request.json();
        let format = &body["response_format"];
        let is_valid = request.url.path() == "/v1/chat/completions"
            && request.header("authorization") == Some("Bearer stand-in-openai-key")
            && unknown_field(&body, &["model", "messages", "max_completion_tokens", "response_format"]).is_none()
            && json!([body["model"], format["type"], format["json_schema"]["strict"]])
                == json!(["own", "json_schema", true])
            && format["json_schema"]["schema"]["additionalProperties"] == false;
        if !is_valid {
            return Response::from_json(
                400,
                &json!({"error": {"message": "Invalid request", "type": "invalid_request_error"}}),
            );
        }
        let message = json!({"content": answer(text(&body["messages"][1]["content"])).to_string()});
        let usage = json!({"prompt_tokens": 1_000_000, "completion_tokens": 0});
        Response::from_json(200, &json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}))
    })
}

#[test]
fn the_fallback_answers_when_the_first_is_down_and_an_unpriced_model_counts_as_the_dearest() {
    let (project, server) = (stale(), openai());
    let url = format!("{}/v1", server.url());
    let variables = [("OPENAI_BASE_URL", url.as_str()), ("OPENAI_API_KEY", "stand-in-openai-key")];
    heal(&project, &variables);
    assert!(server.exchanges().is_empty(), "a key alone must not send code anywhere");

    let down = Server::start(|_| Response::from_text(401, "no"));
    let first = [("ANTHROPIC_BASE_URL", down.url()), ("ANTHROPIC_API_KEY", "stand-in-key")];
    let healed = heal(
        &project,
        &[variables, first, [("LOCMEND_FALLBACK_PROVIDER", "openai"), ("LOCMEND_FALLBACK_MODEL", "own")]].concat(),
    );
    assert!(
        healed.log.contains("asking own instead")
            && text(&healed.json["fixes"][0]["evidence"]).contains("The model says")
    );
    assert_eq!(
        json!([healed.json["cost_usd"], project.ask(&["budget", "status"])["daily"]["spent_usd"]]),
        json!([null, 15.0])
    );
    assert!(healed.log.contains("`prices` does not list own"));
    let fallback = [("LOCMEND_FALLBACK_PROVIDER", "openai"), ("LOCMEND_FALLBACK_MODEL", "own")];
    let keyless = heal(&stale(), &[&variables[..], &fallback, &[("LOCMEND_PROVIDER", "anthropic")]].concat());
    assert!(keyless.log.contains("only own is asked") && keyless.json["fixes"][0].is_object());
}

#[test]
fn ollama_gets_a_wide_context_and_needs_no_budget() {
    let ollama = Server::start(|request| {
        let body = request.json();
        let is_valid = request.url.path() == "/api/chat"
            && unknown_field(&body, &["model", "messages", "stream", "truncate", "format", "options"]).is_none()
            && json!([body["stream"], body["truncate"], body["format"]["type"]]) == json!([false, false, "object"])
            && body["options"]["num_ctx"].as_u64() > Some(8192);
        let message = json!({"content": answer(text(&body["messages"][1]["content"])).to_string()});
        let reply = json!({"message": message, "done_reason": "stop", "prompt_eval_count": 900, "eval_count": 80});
        if is_valid {
            Response::from_json(200, &reply)
        } else {
            Response::from_json(400, &json!({"error": "bad request"}))
        }
    });
    let host = ollama.url().trim_start_matches("http://");
    let variables = [
        ("LOCMEND_PROVIDER", "ollama"),
        ("LOCMEND_MODEL", "own"),
        ("OLLAMA_HOST", host),
        ("LOCMEND_BUDGET_DAILY_USD", "0"),
    ];
    let healed = heal(&stale(), &variables);
    assert_eq!(json!([healed.json["model_usage"]["output_tokens"], healed.json["cost_usd"]]), json!([80, 0.0]));
}

#[test]
fn a_stand_in_for_the_claude_program_runs_with_no_tools_and_no_forge_token() {
    let project = stale();
    let (program, source) = (project.beside("stand-in"), project.read("pages/shop.page.ts"));
    let structured = answer(&format!("<source>\n{source}</source>"));
    let result =
        json!({"type": "result", "subtype": "success", "structured_output": structured, "usage": {"input_tokens": 5}});
    std::fs::write(project.beside("stand-in.result"), format!("{{\"type\":\"system\"}}\n{result}\n")).unwrap();
    let script = r#"#!/bin/sh
        [ "$1" = --version ] && exec echo "$STAND_IN_VERSION (stand-in)"
        { printf '%s\n' "$@"; cat; echo "token=$GITEA_TOKEN files=$(ls -A)."; } > "$0.seen"
        cat "$0.result""#;
    std::fs::write(&program, script).unwrap();
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    let with_version = |version| {
        let named = [("LOCMEND_PROVIDER", "claude"), ("CLAUDE_CLI_PATH", program.to_str().unwrap())];
        heal(&project, &[named, [("STAND_IN_VERSION", version), ("GITEA_TOKEN", "stand-in-token")]].concat())
    };

    assert!(
        with_version("2.0.999").log.contains("must be 2.1.248 or later") && !project.beside("stand-in.seen").exists()
    );
    assert_eq!(with_version("2.1.358").json["model_usage"]["requests"], 1);
    let seen = project.read(project.beside("stand-in.seen"));
    for part in ["\n--tools=\n", "--strict-mcp-config", "\"client_composed\":true", "token= files=."] {
        assert!(seen.contains(part), "{part} is not in {seen}");
    }
}

#[test]
fn an_answer_is_paid_for_once_and_a_spent_budget_leaves_the_evidence() {
    let (project, claude) = (stale(), Claude::start(|prompt| Reply::Json(answer(prompt))));
    let costs = [(); 2].map(|()| heal(&project, &claude.env()).json["cost_usd"].take());
    assert_eq!((json!(costs), claude.prompts().len()), (json!([0.0108, 0.0]), 1));

    let spent = [("LOCMEND_BUDGET_CACHE_HOURS", "0"), ("LOCMEND_BUDGET_MONTHLY_USD", "0.01")];
    assert!(heal(&project, &[claude.env(), spent].concat()).log.contains("the monthly budget of $0.01 is spent"));
    let status = json_of(project.locmend(&["budget", "status"]).envs(spent));
    assert_eq!(
        json!([claude.prompts().len(), status["is_spent"], status["daily"]["remaining_usd"]]),
        json!([1, true, 9.9892])
    );
}

#[test]
fn a_classifier_sees_only_what_no_rule_knows_and_cannot_queue_it() {
    let claude = Claude::start(|_| {
        let opinion = |number| {
            json!({"number": number, "classification": "AUTOMATION_ISSUE", "category": "ELEMENT_NOT_FOUND",
                   "likely_cause": "The seed data is gone.", "suggested_fix": "Seed it again."})
        };
        Reply::Json(json!({"failures": (0..=11).map(opinion).collect::<Value>()}))
    });
    let project = Project::scripted();
    let errors: Vec<String> = ('a'..='l').map(|letter| format!("Oddity: {letter}")).collect();
    let mut tests: Vec<(&str, &str)> = errors.iter().map(|error| (&error[8..], error.as_str())).collect();
    tests.push(("down", "net::ERR_CONNECTION_REFUSED"));
    for (tag, tests) in [(1, &tests[..]), (2, &tests[3..])] {
        let triaged =
            json_of(project.build(tag, tests).envs(claude.env()).env("LOCMEND_CLASSIFIER_MODEL", "claude-haiku-5-5"));
        let (row, cause) = (&triaged["failures"][0], &triaged["causes"][0]);
        assert_eq!(
            json!([
                triaged["handoff"],
                row["classification"],
                row["confidence"],
                row["root_cause_category"],
                cause["suggestion"]
            ]),
            json!([null, "AUTOMATION_ISSUE", "LOW", "OTHER", "Seed it again."])
        );
    }
    assert!(claude.prompts().len() == 2 && !claude.prompts().concat().contains("ERR_CONNECTION"));
}
