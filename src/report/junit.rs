//! JUnit XML, as Surefire, Gradle, Playwright and WebdriverIO write it.

use super::{Format, Status, TestResult, TestRun};
use crate::test_id::TestId;
use crate::text::{regex, strip_ansi};
use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::collections::HashSet;

pub const FORMAT: Format = Format { recognises: |head| head.starts_with('<') && head.contains("<testsuite"), read };

#[derive(Default)]
struct Case {
    name: String,
    class: String,
    status: Option<Status>,
    kind: String,
    message: String,
    body: String,
    output: String,
}

fn read(content: &str) -> Result<TestRun> {
    let content = strip_ansi(content);
    let mut reader = Reader::from_str(&content);
    reader.config_mut().expand_empty_elements = true;
    let results = read_cases(&mut reader).with_context(|| {
        let read_so_far = usize::try_from(reader.buffer_position()).unwrap_or(usize::MAX);
        format!("at line {}", content.bytes().take(read_so_far).filter(|byte| *byte == b'\n').count() + 1)
    })?;
    Ok(TestRun { results, errors: Vec::new() })
}

fn read_cases(reader: &mut Reader<&[u8]>) -> Result<Vec<TestResult>> {
    let (mut results, mut cases, mut project) = (Vec::new(), Vec::<Case>::new(), String::new());
    let mut open: Vec<String> = Vec::new();
    loop {
        let text = match reader.read_event()? {
            Event::Start(tag) => {
                let name = tag.local_name().as_ref().to_owned();
                match (name.as_str(), cases.last_mut()) {
                    ("testsuite", _) => project = attribute(&tag, "hostname")?,
                    ("testcase", _) => cases.push(Case {
                        name: attribute(&tag, "name")?,
                        class: attribute(&tag, "classname")?,
                        status: stated_status(&attribute(&tag, "status")?),
                        ..Case::default()
                    }),
                    (_, Some(case)) if open.last().is_some_and(|parent| parent == "testcase") => {
                        case.add_verdict(&name, &tag)?;
                    }
                    _ => {}
                }
                open.push(name);
                continue;
            }
            Event::End(_) => {
                if open.pop().is_some_and(|name| name == "testsuite") || open.is_empty() {
                    results.extend(
                        blame_skipped_tests(std::mem::take(&mut cases)).into_iter().map(|case| case.result(&project)),
                    );
                }
                continue;
            }
            Event::Text(text) => text.xml10_content().into_owned(),
            Event::CData(text) => text.xml10_content().into_owned(),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", &*entity);
                quick_xml::escape::unescape(&written).map_or_else(|_| written.clone(), Into::into)
            }
            Event::Eof => break,
            _ => continue,
        };
        let inside = open.iter().skip_while(|name| *name != "testcase").nth(1);
        match (inside.map(String::as_str), cases.last_mut()) {
            (Some("system-out" | "system-err"), Some(case)) => case.output.push_str(&text),
            (Some("failure" | "error" | "flakyFailure" | "flakyError"), Some(case)) => case.body.push_str(&text),
            _ => {}
        }
    }
    ensure!(open.is_empty(), "it ends inside <{}>, so the run that wrote it was cut short", open.join("> <"));
    Ok(results)
}

/// Some writers give the verdict in an attribute. A word that is not known is no pass.
fn stated_status(word: &str) -> Option<Status> {
    match word.to_lowercase().as_str() {
        "" | "run" | "passed" => None,
        "failed" | "error" => Some(Status::Failed),
        _ => Some(Status::Skipped),
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String> {
    let Some(attribute) = tag.try_get_attribute(name)? else { return Ok(String::new()) };
    Ok(attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned())
}

/// TestNG reports a failing set-up method as a failed test, and skips the real ones with its message.
fn blame_skipped_tests(mut cases: Vec<Case>) -> Vec<Case> {
    let mut hooks = HashSet::new();
    for index in 0..cases.len() {
        let skipped = &cases[index];
        if skipped.status != Some(Status::Skipped) || skipped.message.is_empty() {
            continue;
        }
        let is_retried = cases[index + 1..]
            .iter()
            .any(|later| later.name == skipped.name && later.class == skipped.class && later.status != skipped.status);
        let is_cause = |hook: &Case| {
            hook.status == Some(Status::Failed) && hook.message == skipped.message && hook.name != skipped.name
        };
        let hook = hooks
            .iter()
            .copied()
            .find(|hook: &usize| is_cause(&cases[*hook]))
            .or_else(|| cases[..index].iter().rposition(is_cause));
        if let Some(hook) = hook.filter(|_| !is_retried) {
            hooks.insert(hook);
            let (kind, body) = (cases[hook].kind.clone(), cases[hook].body.clone());
            cases[index] = Case { status: Some(Status::Failed), kind, body, ..std::mem::take(&mut cases[index]) };
        }
    }
    cases.into_iter().enumerate().filter(|(index, _)| !hooks.contains(index)).map(|(_, case)| case).collect()
}

impl Case {
    fn add_verdict(&mut self, name: &str, tag: &BytesStart) -> Result<()> {
        let status = match name {
            "failure" | "error" => Status::Failed,
            "flakyFailure" | "flakyError" => Status::Flaky,
            "skipped" | "ignored" | "disabled" | "pending" => Status::Skipped,
            _ => return Ok(()),
        };
        if self.status <= Some(status) && self.message.is_empty() || self.status < Some(status) {
            (self.status, self.kind, self.message) =
                (Some(status), attribute(tag, "type")?, attribute(tag, "message")?);
        }
        Ok(())
    }

    fn id(&self, project: &str) -> TestId {
        if regex!(r"\.[cm]?[jt]sx?$").is_match(&self.class) {
            let titles = self.name.split(" › ").map(str::to_owned).collect();
            return TestId::Titled { project: project.to_owned(), file: self.class.replace('\\', "/"), titles };
        }
        if regex!(r"^[\w$]+(?:[(\[{].*)?$").is_match(&self.name) && regex!(r"^[\w.$]+$").is_match(&self.class) {
            return TestId::method(&self.class, &self.name);
        }
        // A display name hides the method, but the test's own frame gives it.
        let frames = regex!(r"\bat ([\w.$]+)\.(\w+)\(\w+\.java").captures_iter(&self.body);
        match frames.filter(|frame| frame[1] == self.class).last() {
            Some(frame) => TestId::method(&self.class, &frame[2]),
            None => {
                TestId::Titled { project: self.class.clone(), file: String::new(), titles: vec![self.name.clone()] }
            }
        }
    }

    fn result(self, project: &str) -> TestResult {
        let attachments =
            regex!(r"\[\[ATTACHMENT\|(.*?)\]\]").captures_iter(&self.output).map(|found| found[1].to_owned());
        let attachments: Vec<String> = attachments.collect();
        // Playwright writes a flaky test as a plain pass; only its attachments show the retry.
        let was_retried = attachments.iter().any(|path| regex!(r"-retry\d+[/\\]").is_match(path));
        let status = self.status.unwrap_or(if was_retried { Status::Flaky } else { Status::Passed });
        let id = self.id(project);
        let body_tells_all =
            self.body.contains(self.message.lines().next().unwrap_or_default()) && !self.body.trim().is_empty();
        let error = match (body_tells_all, self.kind.as_str()) {
            (true, _) => {
                regex!(r"(?ms)^\s*attachment #\d+: .*?^\s*─{20,}\s*$").replace_all(&self.body, "").into_owned()
            }
            (false, "" | "FAILURE") => format!("{}\n{}", self.message, self.body),
            (false, kind) => format!("{kind}: {}\n{}", self.message, self.body),
        };
        let trace = attachments.into_iter().rfind(|path| path.ends_with("trace.zip")).map(Into::into);
        TestResult { trace, ..TestResult::new(id, status, &error) }
    }
}
