//! A running `locmend serve`, whose every answer is held to its own `openapi.json`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::http::{Request, Response};
use super::process::{Daemon, wait_until};
use super::project::Project;

pub const SECRET: &str = "stand-in-webhook-secret";
pub const DESCRIPTION: &str = include_str!("../../../src/front/service/http/openapi.json");

pub struct Service {
    pub daemon: Daemon,
    pub url: String,
}

impl Project {
    /// On a free port. Its log is added to `serve.log` beside the repository.
    pub fn serving(&self) -> Command {
        let log = std::fs::File::options().create(true).append(true).open(self.beside("serve.log")).unwrap();
        let mut command = self.locmend(&["serve", "--listen", "127.0.0.1:0"]);
        command
            .env("LOCMEND_SERVE_CLONE_DIR", "../clones")
            .env("WEBHOOK_SECRET", SECRET)
            .stdout(Stdio::piped())
            .stderr(log);
        command
    }
}

impl Service {
    pub fn start(command: &mut Command) -> Self {
        let (mut daemon, mut line) = (Daemon(command.spawn().unwrap()), String::new());
        BufReader::new(daemon.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { daemon, url: line.trim().strip_prefix("Listening on ").expect("it listens").to_owned() }
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        Request::new(method, &format!("{}{path}", self.url))
    }

    pub fn webhook(&self, body: &Value) -> Request {
        self.request("POST", "/webhook").with_header("x-webhook-secret", SECRET).with_json(body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let response = described(self.request("GET", path));
        assert_eq!(response.status, 200, "{response:?}");
        response.json()
    }

    /// The job that an accepted request became, once it has ended.
    #[track_caller]
    pub fn job_of(&self, request: Request) -> Value {
        let accepted = described(request);
        assert_eq!(accepted.status, 202, "{accepted:?}");
        let path = format!("/api/jobs/{}", accepted.json()["jobId"].as_str().unwrap());
        wait_until(|| !self.get(&path)["endedAt"].is_null());
        self.get(&path)
    }
}

/// Sends the request. The description must list the answer's status, and each key of its body with the right type.
#[track_caller]
pub fn described(request: Request) -> Response {
    let (description, method): (Value, _) = (DESCRIPTION.parse().unwrap(), request.method.to_lowercase());
    let path = request.url.path().to_owned();
    let with_id = format!("{}/{{id}}", path.rsplit_once('/').unwrap().0);
    let operation = &description["paths"].get(&path).unwrap_or(&description["paths"][&with_id])[&method];
    let response = request.send();
    let answer = operation["responses"]
        .get(response.status.to_string())
        .unwrap_or_else(|| panic!("{method} {path}: {response:?}"));
    let schema = answer.get("$ref").map_or(answer, |_| &description["components"]["responses"]["Problem"]);
    if let Some(schema) = schema["content"].get("application/json") {
        let whole =
            json!({"allOf": [closed(&schema["schema"], &description)], "components": description["components"]});
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:answer", whole).unwrap();
        let compiled = compiler.compile("urn:answer", &mut schemas).unwrap();
        schemas
            .validate(&response.json(), compiled)
            .unwrap_or_else(|error| panic!("{method} {path}: {error:#}\n{}", response.body));
    }
    response
}

/// The schema with its references written out, and no room for a key that it does not name.
fn closed(schema: &Value, description: &Value) -> Value {
    fn written_out(schema: &Value, description: &Value) -> Value {
        let mut schema =
            schema["$ref"].as_str().map_or(schema, |name| description.pointer(&name[1..]).unwrap()).clone();
        for part in schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten() {
            *part = written_out(part, description);
        }
        for (_, inner) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
            *inner = closed(inner, description);
        }
        if let Some(items) = schema.get_mut("items") {
            *items = closed(items, description);
        }
        schema
    }
    let mut schema = written_out(schema, description);
    if schema.get("properties").or(schema.get("allOf")).is_some() {
        schema["unevaluatedProperties"] = false.into();
    }
    schema
}
