//! Reads a Playwright `trace.zip` into a recording.

mod snapshot;

use super::recording::{LazySight, Outcome, Recording, Request, RequestKind, Step};
use crate::locator::selector;
use crate::text::regex;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use snapshot::{History, Moment};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;

/// The format is private to Playwright, so a later one may mean something else.
const KNOWN_VERSIONS: RangeInclusive<u64> = 6..=10;
const MAX_UNPACKED_BYTES: u64 = 2 << 30;
const MAX_LINE_BYTES: u64 = 128 << 20;
const MAX_NESTING: usize = 1200;

/// `path` is the archive, or a folder with its files.
pub fn read(path: &Path) -> Result<Recording> {
    let mut reader =
        Reader { recording: Recording { is_playwright: true, ..Recording::default() }, ..Reader::default() };
    let read = if path.is_dir() { reader.add_folder(path) } else { reader.add_zip(path) };
    read.and_then(|()| reader.finish()).with_context(|| format!("cannot read the trace {}", path.display()))
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    unpacked_bytes: u64,
    has_events: bool,
}

impl Reader {
    fn add_zip(&mut self, path: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(std::fs::File::open(path)?))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            self.add_file(&name, entry)?;
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            self.add_file(&entry.file_name().to_string_lossy(), std::fs::File::open(entry.path())?)?;
        }
        // A trace holds no stack of a Java caller, so the probe keeps those of the calls that failed.
        let callers = std::fs::read_to_string(folder.join("callers.jsonl")).unwrap_or_default();
        let callers = callers.lines().filter_map(|line| serde_json::from_str::<(String, Vec<String>)>(line).ok());
        let callers: HashMap<_, _> = callers.map(|(sent, caller)| (selector::parse(&sent), caller)).collect();
        for step in self.recording.steps.iter_mut().filter(|step| step.outcome != Outcome::Passed) {
            step.caller = callers.get(&step.locator).cloned().unwrap_or_default();
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, content: impl Read) -> Result<()> {
        // `test.trace` holds the runner's steps, which repeat the browser's calls.
        if name == "test.trace" || name.contains('/') || !matches!(name.rsplit('.').next(), Some("trace" | "network")) {
            return Ok(());
        }
        let (mut events, mut lines, mut line) = (Events::default(), BufReader::new(content), Vec::new());
        while lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            self.unpacked_bytes += line.len() as u64;
            ensure!(self.unpacked_bytes <= MAX_UNPACKED_BYTES, "it unpacks to more than 2 GiB");
            // A killed run leaves its last line cut off.
            if let Some(event) = parse_line(&line) {
                events.add(event, &mut self.recording)?;
                self.has_events = true;
            }
            line.clear();
        }
        events.finish(&mut self.recording);
        Ok(())
    }

    fn finish(mut self) -> Result<Recording> {
        ensure!(self.has_events, "it holds no browser events");
        self.recording.steps.sort_by(|a, b| a.started.total_cmp(&b.started));
        self.recording.requests.sort_by(|a, b| a.started.total_cmp(&b.started));
        Ok(self.recording)
    }
}

/// Real pages nest deeper than the JSON parser's own limit, so that is lifted and the depth checked here.
fn parse_line(line: &[u8]) -> Option<Value> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for &byte in line {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth = Some(depth + 1).filter(|depth| *depth <= MAX_NESTING)?,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let mut parser = serde_json::Deserializer::from_slice(line);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser).ok()
}

/// One browser context's events.
#[derive(Default)]
struct Events {
    test_id_attribute: Option<String>,
    history: History,
    calls: HashMap<String, Call>,
}

struct Call {
    before: Value,
    outcome: Outcome,
    moments: HashMap<String, Moment>,
}

fn string<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

impl Events {
    fn add(&mut self, mut event: Value, recording: &mut Recording) -> Result<()> {
        match string(&event, "/type") {
            "context-options" => {
                if let Some(version) = event["version"].as_u64().filter(|version| !KNOWN_VERSIONS.contains(version)) {
                    bail!("its format, version {version}, is not one that this release reads (6 to 10)");
                }
                self.test_id_attribute = event["testIdAttributeName"].as_str().map(str::to_owned);
            }
            "before" if !string(&event, "/params/selector").is_empty() => {
                let id = string(&event, "/callId").to_owned();
                self.calls.insert(id, Call { before: event, outcome: Outcome::Unfinished, moments: HashMap::new() });
            }
            "after" => {
                if let Some(call) = self.calls.get_mut(string(&event, "/callId")) {
                    call.outcome = outcome(&call.before, &event);
                }
            }
            "frame-snapshot" => self.add_snapshot(&mut event["snapshot"]),
            "resource-snapshot" => add_request(&event["snapshot"], recording),
            "event" if event["method"] == "pageError" => {
                let message = event.pointer("/params/error/error/message").unwrap_or(&event["params"]["error"]);
                let message = message.as_str().map_or_else(|| message.to_string(), str::to_owned);
                recording.page_errors.push((event["time"].as_f64().unwrap_or_default(), message));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_snapshot(&mut self, snapshot: &mut Value) {
        let html = snapshot.get_mut("html").map(Value::take).unwrap_or_default();
        let frame = string(snapshot, "/frameId");
        let Some(tree) = self.history.add(frame, html) else { return };
        let Some(call) = self.calls.get_mut(string(snapshot, "/callId")) else { return };
        let phase = snapshot["phase"].as_str().or_else(|| string(snapshot, "/snapshotName").split('@').next());
        let moment = call.moments.entry(phase.unwrap_or_default().replace("input", "action")).or_default();
        if snapshot["isMainFrame"] == true {
            string(snapshot, "/frameUrl").clone_into(&mut moment.url);
            moment.main = Some(tree);
        } else {
            moment.frames.insert(frame.to_owned(), tree);
        }
    }

    fn finish(self, recording: &mut Recording) {
        for (id, Call { before, outcome, mut moments }) in self.calls {
            let selector = string(&before, "/params/selector");
            let action = Some(string(&before, "/params/expression"))
                .filter(|it| it.starts_with("to."))
                .unwrap_or(string(&before, "/method"));
            let named = regex!(r"internal:testid=\[([\w-]+)=").captures(selector).map(|found| found[1].to_owned());
            let attribute =
                named.or_else(|| self.test_id_attribute.clone()).unwrap_or_else(|| "data-testid".to_owned());
            // An action's target is marked as it acts, and may be gone afterwards; a miss is best seen last.
            let phases =
                if outcome == Outcome::Passed { ["action", "after", "before"] } else { ["after", "action", "before"] };
            let moment = phases.iter().find_map(|phase| moments.remove(*phase).filter(|moment| moment.main.is_some()));
            let sight: LazySight = LazySight::new(Box::new(move || moment?.sight(&id, &attribute)));
            let hides = matches!(action, "to.be.hidden" | "to.be.detached")
                || matches!(string(&before, "/params/state"), "hidden" | "detached");
            let step = Step {
                locator: selector::parse(selector),
                action: action.to_owned(),
                expects_absence: hides != (before["params"]["isNot"] == true)
                    || before["params"]["expectedNumber"] == 0,
                outcome,
                started: before["startTime"].as_f64().unwrap_or_default(),
                caller: Vec::new(),
                sight,
            };
            let typed = ["/params/value", "/params/text"].map(|pointer| string(&before, pointer)).concat();
            if !typed.is_empty() && step.takes_secret() {
                recording.secrets.push(typed);
            }
            recording.steps.push(step);
        }
    }
}

fn outcome(before: &Value, after: &Value) -> Outcome {
    // Up to format 7 a failed assertion has no error, only its result.
    let unmet = before["method"] == "expect" && after["result"]["matches"] == (before["params"]["isNot"] == true);
    if string(after, "/error/message").contains("has been closed")
        || string(after, "/error/message").contains("Test ended")
    {
        Outcome::Unfinished
    } else if unmet || after.get("error").is_some_and(|error| !error.is_null()) {
        Outcome::Failed
    } else {
        Outcome::Passed
    }
}

fn add_request(entry: &Value, recording: &mut Recording) {
    let pairs = |pointer: &str| entry.pointer(pointer).and_then(Value::as_array).map(Vec::as_slice).unwrap_or_default();
    let header = |name: &str| {
        let found = pairs("/request/headers").iter().find(|header| string(header, "/name").eq_ignore_ascii_case(name));
        found.map(|header| string(header, "/value"))
    };
    let cookies =
        pairs("/request/cookies").iter().chain(pairs("/response/cookies")).map(|cookie| string(cookie, "/value"));
    let tokens = header("authorization").and_then(|value| value.split_whitespace().last());
    recording.learn_cookies(cookies);
    recording.secrets.extend(tokens.map(str::to_owned));
    // Older formats lack the resource type; the browser's own header tells the same.
    let kind = match entry["_resourceType"].as_str().or_else(|| header("sec-fetch-dest")) {
        Some("document" | "iframe") => RequestKind::Document,
        Some("xhr" | "fetch" | "empty") | None => RequestKind::Data,
        Some("script") => RequestKind::Script,
        Some(_) => RequestKind::Asset,
    };
    recording.requests.push(Request {
        method: string(entry, "/request/method").to_owned(),
        url: string(entry, "/request/url").to_owned(),
        status: entry["response"]["status"].as_i64().unwrap_or(-1),
        kind,
        redirect: Some(string(entry, "/response/redirectURL").to_owned()).filter(|url| !url.is_empty()),
        started: entry["_monotonicTime"].as_f64().unwrap_or_default(),
    });
}

#[cfg(test)]
pub fn sample(name: &str) -> Recording {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/traces/trace-{name}.zip"))).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locator::Locator;

    #[test]
    fn every_format_version_gives_the_page_at_the_miss() {
        for name in ["fail-pw1.40", "fail-pw1.48", "fail-pw1.55", "fail-pw1.60", "fail-01"] {
            let recording = sample(name);
            let step = recording.miss_of(&Locator::parse("getByTestId('add-to-cart')")).unwrap();
            let page = &step.sight().unwrap().page;
            assert_eq!((step.outcome, step.action.as_str()), (Outcome::Failed, "click"), "{name}");
            assert_eq!(page.find(&Locator::parse("getByTestId('add-item')").links).unwrap()[0].text(), "Add to cart");
        }
    }

    #[test]
    fn a_passing_step_knows_its_element_in_a_frame_or_a_shadow_root() {
        for (name, element) in [("pass-16", r#"<input id="card">"#), ("pass-18", r#"<button class="star">Rate 5"#)] {
            let recording = sample(name);
            let step = &recording.steps[0];
            let sight = step.sight().unwrap();
            assert_eq!(sight.page.node(sight.targets[0]).summary(), element);
            assert_eq!(sight.page.find(&step.locator.links).unwrap(), [sight.page.node(sight.targets[0])]);
        }
    }

    #[test]
    fn a_call_that_outlived_its_test_is_unfinished() {
        assert_eq!(sample("fail-test-timeout-spa").steps.last().unwrap().outcome, Outcome::Unfinished);
    }

    #[test]
    fn an_action_knows_the_endpoints_that_it_called() {
        let recording = sample("wrong-heal-10");
        assert_eq!(Vec::from_iter(recording.endpoints_after(&recording.steps[0])), ["/api/subscription/cancel"]);
        assert!(recording.secrets.contains(&"COOKIE-SECRET-1".to_owned()));
    }

    #[test]
    fn a_file_that_is_no_trace_is_named_in_the_error() {
        let error = read(Path::new(file!())).err().unwrap();
        assert!(error.to_string().contains(file!()));
    }
}
