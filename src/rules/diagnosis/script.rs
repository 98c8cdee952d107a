//! The steps to reproduce a failure, as a Playwright test that needs none of the suite's code.

use super::Scene;
use crate::base::secrets::{MASK, Redactor, mask_personal};
use crate::base::text::{clip, regex};
use crate::web::locator::Locator;
use crate::web::locator::write::Style;
use crate::web::recording::{Move, Recording, RequestKind, Step, StepStatus};
use serde_json::Value;
use std::fmt::Write;

const MAX_LINES: usize = 60;

struct Writer<'a> {
    origin: &'a str,
    redactor: &'a Redactor,
    style: Style,
    /// What was typed and may not be told. Each is read from the environment.
    secrets: Vec<String>,
}

/// `None` if the recording does not show where the test began.
pub fn script(scene: &Scene, redactor: &Redactor) -> Option<String> {
    let recording = scene.recording?;
    let first = recording.requests.iter().find(|it| matches!(it.kind, RequestKind::Document | RequestKind::Data))?;
    let origin = regex!(r"^https?://[^/]+").find(&first.url)?.as_str();
    let mut writer = Writer { origin, redactor, style: Style::script(), secrets: Vec::new() };
    let lines = writer.lines(scene, recording);
    if lines.is_empty() || lines.len() > MAX_LINES {
        return None;
    }
    let mut text = "import { expect, test } from '@playwright/test';\n\n".to_owned();
    _ = writeln!(
        text,
        "test.use({{ baseURL: process.env.BASE_URL ?? {}, actionTimeout: 10_000 }});",
        writer.style.string(origin)
    );
    if let Some(attribute) = recording.test_id_attribute.as_ref().filter(|it| *it != "data-testid") {
        _ = writeln!(text, "test.use({{ testIdAttribute: {} }});", writer.style.string(attribute));
    }
    for endpoint in recording.shapes(true).keys() {
        _ = writeln!(text, "// The test mocked {}; this calls the real one.", crate::base::text::squash(endpoint));
    }
    _ = write!(text, "\ntest('reproduces the failure', async ({{ page }}) => {{\n  {}\n}});", lines.join("\n  "));
    Some(writer.masked(&text))
}

impl Writer<'_> {
    fn lines(&mut self, scene: &Scene, recording: &Recording) -> Vec<String> {
        let until = scene.last_step().map_or(f64::INFINITY, |step| step.started);
        let mut timed: Vec<(f64, String)> = Vec::new();
        for (time, action) in recording.moves.iter().filter(|(time, _)| *time <= until) {
            timed.push((*time, self.of_move(action)));
        }
        let is_the_failure = |step: &Step| scene.step.is_some_and(|failed| std::ptr::eq(failed, step));
        for step in recording.steps.iter().filter(|step| step.started <= until) {
            if is_the_failure(step) || (step.outcome == StepStatus::Passed && !step.action.only_looks()) {
                timed.extend(self.of_step(step).map(|line| (step.started, line)));
            }
        }
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut lines: Vec<String> = timed.into_iter().map(|(_, line)| line).collect();
        if scene.step.is_none_or(|step| step.outcome == StepStatus::Passed) {
            lines.extend(self.check(scene, recording));
        }
        lines
    }

    /// A plain assertion leaves no step. In its place comes what the last green run saw, or the request that failed.
    fn check(&self, scene: &Scene, recording: &Recording) -> Option<String> {
        let as_before = || {
            let (step, green) = (scene.last_step()?, scene.green?);
            let hit =
                green.hit(&step.locator, recording.steps.iter().filter(|it| it.locator == step.locator).count() - 1)?;
            Some(match green.elements_of(hit)[..] {
                [one] if !one.text().is_empty() => {
                    format!(
                        "await expect({}).toContainText({});",
                        self.locator(&step.locator),
                        self.expected(&one.text().chars().take(200).collect::<String>())
                    )
                }
                ref several => format!("await expect({}).toHaveCount({});", self.locator(&step.locator), several.len()),
            })
        };
        let last_call = || {
            let mut calls = recording
                .requests
                .iter()
                .filter(|it| it.kind == RequestKind::Data && matches!(&*it.method, "GET" | ""));
            let call = calls.clone().find(|it| it.status >= 400).or_else(|| calls.next_back())?;
            let error = clip(&crate::base::text::squash(&crate::base::text::excerpt(scene.error)), 200);
            Some(format!(
                "const response = await page.request.get({});\n  await expect(response).toBeOK();\n  console.log(await response.text()); // {}",
                self.address(&call.url),
                self.redactor.redact_log(&error)
            ))
        };
        as_before().or_else(last_call)
    }

    fn masked(&self, text: &str) -> String {
        mask_personal(&self.redactor.redact(text))
    }

    /// A text with a mask in it would never be found, so it becomes a pattern that takes anything there.
    fn expected(&self, text: &str) -> String {
        let masked = self.masked(text);
        if !masked.contains(MASK) {
            return self.style.string(text);
        }
        let parts: Vec<_> = masked.split(MASK).map(|part| regex::escape(part).replace(' ', r"\s+")).collect();
        format!("new RegExp({})", self.style.string(&parts.join(".+")))
    }

    fn address(&self, url: &str) -> String {
        self.style.string(url.strip_prefix(self.origin).filter(|path| path.starts_with('/')).unwrap_or(url))
    }

    fn locator(&self, locator: &Locator) -> String {
        format!("page.{}", self.style.chain(&locator.links))
    }

    fn typed(&mut self, text: &str) -> String {
        if !self.masked(text).contains(MASK) && !self.secrets.iter().any(|known| known == text) {
            return self.style.string(text);
        }
        self.secret(text)
    }

    fn secret(&mut self, text: &str) -> String {
        let known = self.secrets.iter().position(|known| known == text);
        self.secrets.extend(known.is_none().then(|| text.to_owned()));
        format!("process.env.SECRET_{}!", known.map_or(self.secrets.len(), |at| at + 1))
    }

    fn of_move(&mut self, action: &Move) -> String {
        match action {
            Move::Visit(url) => format!("await page.goto({});", self.address(url)),
            Move::Navigate(method) => format!("await page.{method}();"),
            Move::Press(key) => format!("await page.keyboard.press({});", self.typed(key)),
        }
    }

    fn of_step(&mut self, step: &Step) -> Option<String> {
        let (target, text) =
            (self.locator(&step.locator), |key: &str| step.parameters[key].as_str().unwrap_or_default());
        let call = match step.action.name() {
            action @ ("click" | "dblclick" | "check" | "uncheck" | "hover" | "tap" | "focus" | "blur") => {
                format!("{action}()")
            }
            action @ ("fill" | "type" | "press") => {
                let (method, typed) =
                    (action.replace("type", "pressSequentially"), [text("value"), text("text"), text("key")].concat());
                let is_secret = action != "press" && step.takes_secret();
                format!("{method}({})", if is_secret { self.secret(&typed) } else { self.typed(&typed) })
            }
            "selectOption" => {
                let option = &step.parameters["options"][0];
                let value = ["valueOrLabel", "value", "label"].iter().find_map(|key| option[key].as_str())?;
                format!("selectOption({})", self.typed(value))
            }
            action if step.outcome == StepStatus::Passed && !step.action.is_assertion() => {
                return (!step.action.only_looks())
                    .then(|| format!("// The test also did {action} on {}", crate::base::text::squash(&target)));
            }
            _ => return Some(format!("await expect({target}).{};", self.matcher(step))),
        };
        Some(format!("await {target}.{call};"))
    }

    fn matcher(&self, step: &Step) -> String {
        let expected = |it: &Value| match (it["string"].as_str(), it["regexSource"].as_str()) {
            (None, Some(source)) => format!(
                "new RegExp({}, {})",
                self.style.string(source),
                self.style.string(it["regexFlags"].as_str().unwrap_or_default())
            ),
            (text, _) => self.expected(text.unwrap_or_default()),
        };
        let (parameters, not) = (&step.parameters, if step.parameters["isNot"] == true { "not." } else { "" });
        let texts: Vec<String> = parameters["expectedText"].as_array().into_iter().flatten().map(expected).collect();
        let text_matcher =
            if parameters["expectedText"][0]["matchSubstring"] == true { "toContainText" } else { "toHaveText" };
        let (name, arguments) = match step.action.name() {
            "to.have.text" => (text_matcher, texts.concat()),
            "to.have.text.array" => ("toHaveText", format!("[{}]", texts.join(", "))),
            "to.contain.text.array" => ("toContainText", format!("[{}]", texts.join(", "))),
            "to.have.value" => ("toHaveValue", texts.concat()),
            "to.have.class" => ("toHaveClass", texts.concat()),
            "to.have.count" => ("toHaveCount", parameters["expectedNumber"].to_string()),
            "to.have.attribute.value" => (
                "toHaveAttribute",
                format!(
                    "{}, {}",
                    self.style.string(parameters["expressionArg"].as_str().unwrap_or_default()),
                    texts.concat()
                ),
            ),
            "to.be.hidden" => ("toBeHidden", String::new()),
            "to.be.enabled" => ("toBeEnabled", String::new()),
            "to.be.disabled" => ("toBeDisabled", String::new()),
            "to.be.checked" => ("toBeChecked", String::new()),
            "to.be.focused" => ("toBeFocused", String::new()),
            "to.be.empty" => ("toBeEmpty", String::new()),
            _ if step.expects_absence && not.is_empty() => ("toBeHidden", String::new()),
            _ => ("toBeVisible", String::new()),
        };
        format!("{not}{name}({arguments})")
    }
}
