//! JUnit XML: verdicts, hooks and retries. Each writer names its tests in its own way, which `names` knows.

mod java;
mod names;
mod pytest;
mod scenarios;

pub use java::without_serenitys_copies;

use super::reading::Reading;
use super::retries::{self, Entry};
use super::xml::{self, Element, Layout, Slice};
use super::{Format, Reader, Skip, Status, TestResult, TestRun, first_line, hooks};
use crate::base::text::regex;
use anyhow::Result;
use std::collections::{HashMap, HashSet};
use std::io::BufRead;

pub const FORMAT: Format = Format {
    name: "JUnit",
    recognises: |file| matches!(file.root, "testsuite" | "testsuites"),
    read: Reader::Stream(read),
};

struct Case<'a> {
    element: &'a Element,
    name: &'a str,
    class: &'a str,
    status: Status,
    message: &'a str,
    error: String,
    attachments: Vec<&'a str>,
}

const LAYOUT: Layout = Layout { groups: &["testsuite", "testsuites"], items: &["testcase", "error", "failure"] };

fn read(text: &mut dyn BufRead, reading: &mut Reading) -> Result<TestRun> {
    let (mut run, mut namer) = (TestRun::default(), names::Namer::default());
    xml::read_groups(text, &LAYOUT, &mut |suite, slice| {
        let mut cases: Vec<Case> = suite.all("testcase").map(Case::new).collect();
        cases.retain(|case| pytest::load_error(case).map(|error| run.errors.push(error)).is_none());
        if slice == Slice::First || !cases.is_empty() {
            let mut entries = namer.entries(suite, &cases, reading);
            blame_skipped_tests(&cases, &mut entries);
            reading.hold(entries.iter().map(|entry| &entry.result))?;
            run.absorb(TestRun::of(retries::fold(entries)));
        }
        run.errors.extend(suite.all("error").chain(suite.all("failure")).map(|error| error_of(error, "")));
        Ok(())
    })?;
    Ok(run)
}

/// Surefire reports TestNG's failing set-up method as a failed test, and skips the real ones with its message.
fn blame_skipped_tests(cases: &[Case], entries: &mut [Entry]) {
    let (mut causes, mut blames) = (HashMap::<&str, usize>::new(), Vec::new());
    let ran = entries.iter().filter(|entry| entry.result.status != Status::Skipped).map(|entry| &entry.result.id);
    let ran: HashSet<_> = ran.collect();
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| !case.message.is_empty()) {
        let (result, cause) = (&entries[index].result, causes.get(case.message).copied());
        if case.status == Status::Failed {
            if result.clues.is_hook || cause.is_none_or(|cause| !entries[cause].result.clues.is_hook) {
                causes.insert(case.message, index);
            }
        } else if case.status == Status::Skipped {
            // A retried attempt is skipped with a message too, and a trimmed stack does not show what is a hook.
            let is_own_hook = |cause: usize| entries[cause].result.clues.is_hook && cases[cause].class == case.class;
            let is_cause = |cause: &usize| is_own_hook(*cause) || !ran.contains(&result.id);
            blames.extend(cause.filter(is_cause).map(|cause| (index, cause)));
        }
    }
    for (index, cause) in blames {
        let hook = entries[cause].result.clone();
        entries[index].result.bear(&hook);
        // The rows after it may have run, and are no retries of it.
        entries[index].row = index.to_string();
    }
}

impl<'a> Case<'a> {
    fn new(element: &'a Element) -> Self {
        let output = || element.children.iter().filter(|child| child.name.starts_with("system-"));
        let attachments = output().flat_map(|output| regex!(r"\[\[ATTACHMENT\|(.*?)\]\]").captures_iter(&output.text));
        let attachments: Vec<&str> = attachments.filter_map(|found| Some(found.get(1)?.as_str())).collect();
        let verdicts = element.children.iter().filter_map(|child| Some((verdict(&child.name)?, child)));
        let weightiest = verdicts.rev().max_by_key(|(status, _)| *status);
        let stated = [element.attribute("status"), element.attribute("result")].into_iter();
        let stated = stated.filter(|word| !matches!(*word, "" | "run" | "completed")).map(Status::named);
        let status = match (weightiest, stated.filter(|status| *status != Status::Passed).max()) {
            (Some((status, _)), stated) => status.max(stated.unwrap_or(status)),
            (None, Some(stated)) => stated,
            _ if ["ignored", "disabled", "skipped"].iter().any(|it| element.attribute(it) == "true") => Status::Skipped,
            // Playwright writes a known failure and a flaky test as plain passes.
            _ if property(element, "fail").is_some() => Status::ExpectedToFail,
            _ if attachments.iter().any(|path| regex!(r"-retry\d+[/\\]|error-context\.md$").is_match(path)) => {
                Status::Flaky
            }
            _ => Status::Passed,
        };
        let verdict = weightiest.map(|(_, verdict)| verdict);
        Self {
            element,
            name: element.attribute("name"),
            class: element.class(),
            status,
            message: verdict.map_or("", |verdict| verdict.attribute("message")),
            error: verdict.map(|verdict| error_of(verdict, element.text_of("system-err"))).unwrap_or_default(),
            attachments,
        }
    }

    fn entry(&self, id: crate::base::test_id::TestId, source: &'static str, is_unique: bool) -> Entry {
        let mut result = TestResult::new(id, self.status, &self.error);
        result.trace = self.attachments.iter().rfind(|path| path.ends_with("trace.zip")).map(Into::into);
        result.clues.sources = vec![source];
        result.clues.is_hook = self.status == Status::Failed && hooks::is_testng_hook(&self.error);
        if self.status == Status::Failed {
            result.clues.failed_rows = vec![crate::base::test_id::row_of(self.name).unwrap_or_default().to_owned()];
        } else if ["skip", "fixme"].iter().any(|mark| property(self.element, mark).is_some()) {
            result.clues.skip = Skip::OnPurpose;
        }
        // Surefire numbers each of TestNG's invocations, retries too.
        let numbered = self.name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
        let row = numbered.filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(self.name, |(name, _)| name);
        Entry { result, row: row.to_owned(), is_unique }
    }
}

fn verdict(tag: &str) -> Option<Status> {
    match tag {
        "failure" | "error" | "rerunFailure" | "rerunError" => Some(Status::Failed),
        "flakyFailure" | "flakyError" => Some(Status::Flaky),
        "skipped" | "ignored" | "disabled" | "pending" | "notrun" | "aborted" => Some(Status::Skipped),
        _ => None,
    }
}

fn property<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let property = element.child("properties")?.children.iter().find(|it| it.attribute("name") == name)?;
    Some(property.attribute("value"))
}

fn error_of(verdict: &Element, standard_error: &str) -> String {
    let (message, body) = (verdict.attribute("message"), [verdict.text.trim(), verdict.text_of("stackTrace")].concat());
    // WebdriverIO writes the stack to standard error.
    let is_stack = regex!(r"^[\w ]*[Ee]rror\b|^\w+:").is_match(standard_error)
        && standard_error.contains("\n    at ")
        && standard_error.contains(first_line(message));
    let body = if body.is_empty() && is_stack { standard_error } else { &body };
    match verdict.attribute("type") {
        // TestNG leaves line breaks in `message`, which XML reads as spaces.
        kind if kind.contains('.') && body.starts_with(&format!("{kind}: ")) => body.to_owned(),
        _ if !body.is_empty() && body.contains(first_line(message)) => {
            regex!(r"(?ms)^\s*attachment #\d+: .*?^\s*─{20,}\s*$").replace_all(body, "").into_owned()
        }
        "" | "FAILURE" => format!("{message}\n{body}").trim().to_owned(),
        kind => format!("{kind}: {message}\n{body}"),
    }
}
