//! Child processes that can reach no real account and do not outlive their test.

use std::ffi::OsStr;
use std::process::{Child, Command, Stdio};

/// Credentials, and settings that would change what locmend or git does.
const CLEARED_PREFIXES: &[&str] = &[
    "ANTHROPIC_",
    "AUTO_",
    "AUTOFIX_",
    "BUILD_",
    "CI_",
    "CLASSIFIER_",
    "CLAUDE",
    "CLICOLOR",
    "DISCORD_",
    "GH_",
    "GIT_",
    "GITEA_",
    "GITHUB_",
    "GITLAB_",
    "HEALING_",
    "JENKINS_",
    "JOB_NAME",
    "LOCMEND_",
    "LOG_LEVEL",
    "MAX_FIX_",
    "NO_COLOR",
    "OLLAMA_",
    "OPENAI_",
    "QUARANTINE_",
    "RATE_LIMIT_",
    "SLACK_",
    "TEST_REPORTER_",
    "TEST_RUNNER_",
    "WEBHOOK_",
];

/// A command that sees none of the developer's credentials, CI variables or git settings.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text == "CI" || CLEARED_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
            command.env_remove(&name);
        }
    }
    command
        .env_remove("PYTHONDONTWRITEBYTECODE")
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_TERMINAL_PROMPT", "0")
        .envs(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_NAME"), "locmend tests")))
        .env("EMAIL", "tests@example.invalid")
        .stdin(Stdio::null());
    command
}

/// Runs a command that must succeed, and returns its output without the final line break.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout.trim_end().to_owned()
}

/// A running server, killed when dropped.
pub struct Daemon(pub Child);

impl Daemon {
    pub fn stop(&mut self) {
        // Either call fails only if the process has already ended.
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_mins(5);
    while !condition() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
