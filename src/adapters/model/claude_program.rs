//! The `claude` program as a provider: no tools, no settings, an empty folder, and none of the forge's tokens.

use super::{Pending, Provider, Question, Reply, Usage, anthropic};
use crate::base::process::Program;
use crate::base::settings::Settings;
use crate::base::text::{clip, regex};
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::time::Duration;

/// Earlier releases ignore `client_composed`, and would read any file that a page's text mentions with `@`.
const OLDEST_VERSION: [u32; 3] = [2, 1, 248];

struct ClaudeProgram {
    program: String,
    model: String,
}

#[expect(clippy::unnecessary_wraps, reason = "every provider connects alike")]
pub fn connect(settings: &Settings, model: &str) -> Result<Box<dyn Provider>> {
    Ok(Box::new(ClaudeProgram { program: settings.claude_program.clone(), model: model.to_owned() }))
}

impl Provider for ClaudeProgram {
    fn ask<'a>(&'a self, question: &'a Question) -> Pending<'a> {
        Box::pin(async move { self.run(question) })
    }
}

impl ClaudeProgram {
    fn run(&self, question: &Question) -> Result<(Reply<String>, Usage)> {
        let folder = crate::base::files::private_folder()?;
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let its_own: Vec<String> = names.filter(|name| regex!("^(?:ANTHROPIC_|CLAUDE)").is_match(name)).collect();
        let program = || Program::new(&self.program, folder.path()).without_credentials(&its_own);

        let told = program().args(["--version"]).run(Duration::from_mins(1))?.stdout;
        let version: Vec<u32> = regex!(r"\d+").find_iter(&told).take(3).flat_map(|it| it.as_str().parse()).collect();
        ensure!(
            version[..] >= OLDEST_VERSION[..],
            "`{}` must be 2.1.248 or later, and says {:?}",
            self.program,
            clip(told.trim(), 60)
        );

        let message = json!({"role": "user", "content": question.prompt});
        let input = json!({"type": "user", "message": message, "parent_tool_use_id": null, "client_composed": true});
        let finished = program()
            // It skips hooks and plugins, but the stored login too.
            .args(anthropic::credential().map(|_| "--bare"))
            .args(["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"])
            .args(["--tools=", "--strict-mcp-config", "--setting-sources=", "--no-session-persistence"])
            .args(["--model", &self.model, "--system-prompt", question.system])
            .args(["--json-schema", &question.schema.to_string()])
            .input(format!("{input}\n").as_bytes())
            .run(Duration::from_mins(10))?;
        let mut events = finished.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let result = events.rfind(|event| event["type"] == "result");
        let result =
            result.with_context(|| format!("`{}` gave no result: {}", self.program, clip(&finished.tail(3), 300)))?;
        let cause = result.get("errors").unwrap_or(&result["result"]).to_string();
        ensure!(
            result["subtype"] == "success" && result["is_error"] != true,
            "`{}` failed: {}",
            self.program,
            clip(&cause, 300)
        );
        let text = match &result["structured_output"] {
            Value::Null => result["result"].as_str().unwrap_or_default().to_owned(),
            structured => structured.to_string(),
        };
        Ok((Reply::Answer(text), anthropic::usage(&result["usage"])))
    }
}
