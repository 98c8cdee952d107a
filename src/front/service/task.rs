//! What a request may ask for. Nothing in it is ever a command, a path or an address.

use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::base::text::{bare_error, clip, regex};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_FAILURES: usize = 5000;

/// As it waits in the store.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    Trigger {
        trigger: Trigger,
        run: Option<String>,
        test: Option<String>,
    },
    Notice(Notice),
    /// `file` is a name of locmend's own choosing, in the folder of uploads.
    Upload {
        file: String,
        origin: Origin,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    PostRun,
    Scheduled,
    Threshold,
    Manual,
}

/// What a sender says of its build.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    /// `check` refuses a missing one, with words that a sender can act on.
    #[serde(default)]
    pub build: String,
    pub workflow: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Notice {
    pub origin: Origin,
    /// Each test's name and its error, redacted.
    pub failures: Vec<(String, String)>,
    pub tests: Option<u32>,
}

impl Origin {
    pub fn check(&self) -> Result<()> {
        let is_name = |name: &String| !name.trim().is_empty() && name.len() <= 200 && !name.contains(char::is_control);
        ensure!(!self.build.is_empty(), "the build has no name; add one, as in ?build=88");
        ensure!(
            is_name(&self.build) && self.workflow.iter().all(is_name),
            "a build's or a workflow's name is 1 to 200 characters"
        );
        let is_branch = |name: &String| {
            is_name(name) && git2::Reference::is_valid_name(&format!("refs/heads/{name}")) && !name.starts_with('-')
        };
        ensure!(self.branch.iter().all(is_branch), "`branch` is not the name of a branch");
        ensure!(
            self.commit.iter().all(|it| regex!("^[0-9a-fA-F]{7,64}$").is_match(it)),
            "`commit` is not a commit's hexadecimal id"
        );
        Ok(())
    }
}

/// CI systems send a run's id as a number too.
fn text_of(object: &Value, key: &str) -> Result<Option<String>> {
    match &object[key] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => anyhow::bail!("`{key}` must be a string"),
    }
}

impl Task {
    /// A trigger, or a failure notice. Other keys, `reportUrl` among them, are ignored.
    pub fn of_webhook(body: &[u8], redactor: &Redactor) -> Result<Self> {
        let json: Value = serde_json::from_slice(body).context("the body is not JSON")?;
        if json.get("failures").is_some_and(|it| it.is_array() || json["trigger"].is_null()) {
            return Notice::of(&json, redactor).map(Self::Notice);
        }
        let trigger = Trigger::deserialize(&json["trigger"]).ok();
        let trigger =
            trigger.context("give a `trigger` of post_run, scheduled, threshold or manual, or a list of `failures`")?;
        let [run, test] = [text_of(&json, "runId")?, text_of(&json, "testId")?];
        ensure!(run.iter().chain(&test).all(|name| name.len() <= 2000), "`runId` or `testId` is too long");
        Ok(Self::Trigger { trigger, run, test: test.map(|test| redactor.redact(&test)) })
    }
}

impl Notice {
    fn of(json: &Value, redactor: &Redactor) -> Result<Self> {
        let (run, workflow) =
            (text_of(json, "runId")?.context("a failure notice needs its `runId`")?, text_of(json, "workflow")?);
        // Workflows count their runs each by itself, and share the queue.
        let build = workflow.as_ref().map_or(run.clone(), |workflow| format!("{workflow}-{run}"));
        let origin = Origin { build, workflow, branch: text_of(json, "branch")?, commit: text_of(json, "commit")? };
        origin.check()?;
        let listed = json["failures"].as_array().filter(|all| all.len() <= MAX_FAILURES);
        let failures = listed
            .with_context(|| format!("`failures` must be a list of at most {MAX_FAILURES}"))?
            .iter()
            .map(|failure| {
                let name = text_of(failure, "testName")?.context("each failure needs its `testName`")?;
                let name = named_in(&clip(&name, 1000), text_of(failure, "testFile")?.as_deref().unwrap_or_default());
                let [message, stack] =
                    [text_of(failure, "error")?, text_of(failure, "stackTrace")?].map(Option::unwrap_or_default);
                let error = bare_error(&crate::suite::report::error_text(&message, &stack));
                Ok((redactor.redact(&name.to_string()), clip(&redactor.redact_log(&error), 16_000)))
            });
        let total = ["total", "totalTests"].iter().find_map(|key| json["summary"][key].as_u64()?.try_into().ok());
        Ok(Self { origin, failures: failures.collect::<Result<_>>()?, tests: total })
    }
}

/// The file only helps to tell namesakes apart. It is never opened by this name.
fn named_in(name: &str, file: &str) -> TestId {
    let stem = file.rsplit(['/', '\\']).next().and_then(|name| name.strip_suffix(".java"));
    let is_script = regex!(r"^[\w@./\\ -]+\.(?:[cm]?[jt]sx?|feature)$").is_match(file) && !file.contains("..");
    match (TestId::parse_loosely(name), stem) {
        (TestId::Method { class, method }, Some(stem)) if class.is_empty() => TestId::method(stem, &method),
        (TestId::Titled { project, file: own, titles }, _) if own.is_empty() && is_script => {
            let titles = titles.iter().flat_map(|title| title.split(" > ")).map(str::to_owned).collect();
            TestId::Titled { project, file: file.replace('\\', "/"), titles }
        }
        (TestId::Method { .. }, _) if regex!(r"^[\w/\\-]+\.py$").is_match(file) => {
            TestId::parse(&format!("{file}::{name}"))
        }
        (TestId::Method { .. }, _) if is_script => TestId::parse(&format!("{file} › {name}")),
        (test, _) => test,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_notice_names_its_tests_as_reports_do() {
        let cases = [
            ("cart > adds a mug", "tests/cart.spec.ts", "tests/cart.spec.ts › cart › adds a mug"),
            ("pays", "cart.spec.ts", "cart.spec.ts › pays"),
            ("pays", "src/test/java/CartTest.java", "CartTest.pays"),
            ("adds it", "../../etc/a.ts", "adds it"),
        ];
        for (name, file, expected) in cases {
            assert_eq!(named_in(name, file).to_string(), expected);
        }
    }

    #[test]
    fn what_could_become_an_option_or_a_path_is_refused() {
        let error =
            |body: Value| Task::of_webhook(body.to_string().as_bytes(), &Redactor::default()).unwrap_err().to_string();
        assert!(error(json!({"runId": 1, "failures": [], "branch": "--upload-pack=x"})).contains("`branch`"));
        assert!(error(json!({"runId": 1, "failures": [], "branch": "../x"})).contains("`branch`"));
        assert!(error(json!({"runId": 1, "failures": [], "commit": "HEAD~1"})).contains("`commit`"));
        assert!(error(json!({"runId": 1, "failures": [7]})).contains("`testName`"));
        assert!(error(json!({"trigger": "manual", "runId": {}})).contains("`runId`"));
        assert!(error(json!([])).contains("`trigger`"));
    }
}
