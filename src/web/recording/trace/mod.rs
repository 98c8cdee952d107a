//! Reads a Playwright `trace.zip` into a recording.

mod history;
mod network;
mod snapshot;

use crate::base::secrets;
use crate::base::text::{clip, regex};
use crate::web::locator::selector;
use crate::web::page::style::{Library, Viewport};
use crate::web::recording::Action;
use crate::web::recording::{LazySight, Move, Recording, Step, StepStatus};
use anyhow::{Context, Result, bail, ensure};
use history::History;
use network::Bodies;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use snapshot::Moment;
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

/// The format is private to Playwright, so a later one may mean something else.
const KNOWN_VERSIONS: RangeInclusive<u64> = 6..=10;
const FIRST_VERSION_WITH_POPOVERS: u64 = 8;
const MAX_UNPACKED_BYTES: u64 = 2 << 30;
const MAX_LINE_BYTES: u64 = 64 << 20;
/// Calls with a locator, requests and page errors together.
const MAX_EVENTS: usize = 200_000;
/// A longer one is a file or a script, which no reproduction spells out.
const MAX_PARAMETER_BYTES: usize = 2000;
/// What it takes to write a call down again.
const PARAMETERS: [&str; 8] =
    ["value", "text", "key", "options", "isNot", "expectedText", "expectedNumber", "expressionArg"];
const MAX_CONSOLE_ERRORS: usize = 20;
const MAX_ADDRESS: usize = 2000;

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
    bodies: Bodies,
    unpacked_bytes: u64,
    has_events: bool,
}

impl Reader {
    fn add_zip(&mut self, path: &Path) -> Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(std::fs::File::open(path)?))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            ensure!(entry.size() <= MAX_UNPACKED_BYTES || !holds_events(&name), "it unpacks to more than 2 GiB");
            self.add_file(&name, entry)?;
        }
        std::mem::take(&mut self.bodies).read(&mut self.recording, |name, read| {
            _ = archive.by_name(&format!("resources/{name}")).map(|mut body| read(&mut body));
        });
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            if entry.path().is_file() {
                self.add_file(&entry.file_name().to_string_lossy(), std::fs::File::open(entry.path())?)?;
            }
        }
        std::mem::take(&mut self.bodies).read(&mut self.recording, |name, read| {
            _ = std::fs::File::open(folder.join("resources").join(name)).map(|mut body| read(&mut body));
        });
        // A trace holds no stack of a Java or Python caller, so the probe keeps those of the calls that failed.
        let callers = std::fs::read_to_string(folder.join("callers.jsonl")).unwrap_or_default();
        let callers = callers.lines().filter_map(|line| serde_json::from_str::<(String, Vec<String>)>(line).ok());
        let callers: HashMap<_, _> = callers.map(|(sent, caller)| (selector::parse(&sent), caller)).collect();
        for step in self.recording.steps.iter_mut().filter(|step| step.outcome != StepStatus::Passed) {
            step.caller = callers.get(&step.locator).cloned().unwrap_or_default();
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, content: impl Read) -> Result<()> {
        if !holds_events(name) {
            return Ok(());
        }
        let (mut events, mut lines, mut line) = (Events::default(), BufReader::new(content), Vec::new());
        while lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
            self.unpacked_bytes += line.len() as u64;
            ensure!(self.unpacked_bytes <= MAX_UNPACKED_BYTES, "it unpacks to more than 2 GiB");
            ensure!((line.len() as u64) < MAX_LINE_BYTES, "a line of {name} is longer than 64 MiB");
            self.has_events |= events.add_line(&line, &mut self.recording, &mut self.bodies)?;
            let Recording { steps, requests, page_errors, moves, .. } = &self.recording;
            let kept = events.calls.len() + steps.len() + requests.len() + page_errors.len() + moves.len();
            ensure!(kept <= MAX_EVENTS, "it holds more than {MAX_EVENTS} calls, requests and errors");
            line.clear();
        }
        events.finish(&mut self.recording, &self.bodies.library);
        Ok(())
    }

    fn finish(mut self) -> Result<Recording> {
        ensure!(self.has_events, "it holds no browser events");
        self.recording.weight += self.unpacked_bytes;
        self.recording.steps.sort_by(|a, b| a.started.total_cmp(&b.started));
        self.recording.requests.sort_by(|a, b| a.started.total_cmp(&b.started));
        Ok(self.recording)
    }
}

/// `test.trace` holds the runner's steps, which repeat the browser's calls.
fn holds_events(name: &str) -> bool {
    name != "test.trace" && !name.contains('/') && matches!(name.rsplit('.').next(), Some("trace" | "network"))
}

/// One browser context's events.
#[derive(Default)]
struct Events {
    test_id_attribute: Option<String>,
    version: u64,
    history: History,
    calls: HashMap<String, Call>,
    /// The latest call with a locator, whose element takes what the keyboard types.
    focus: String,
}

struct Call {
    selector: String,
    action: Action,
    is_assertion: bool,
    is_negated: bool,
    expects_absence: bool,
    started: f64,
    ended: f64,
    parameters: Value,
    typed: Vec<String>,
    outcome: StepStatus,
    moments: Vec<(String, Moment)>,
}

/// Snapshots are most of a trace, so their HTML is not parsed until a page is wanted.
#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, rename = "messageType")]
    message_type: String,
    #[serde(borrow)]
    snapshot: Option<FrameSnapshot<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameSnapshot<'a> {
    #[serde(borrow)]
    html: Option<&'a RawValue>,
    frame_id: Option<String>,
    frame_url: Option<String>,
    call_id: Option<String>,
    phase: Option<String>,
    snapshot_name: Option<String>,
    is_main_frame: Option<bool>,
    viewport: Option<Viewport>,
    /// The linked style sheets that scripts have changed.
    #[serde(default)]
    resource_overrides: Vec<Value>,
}

fn string<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

impl Events {
    /// Whether the line is an event. A killed run leaves its last one cut off.
    fn add_line(&mut self, line: &[u8], recording: &mut Recording, bodies: &mut Bodies) -> Result<bool> {
        let Ok(Line { kind, message_type, snapshot }) = serde_json::from_slice(line) else { return Ok(false) };
        match (kind.as_str(), snapshot) {
            ("frame-snapshot", Some(snapshot)) => {
                for changed in &snapshot.resource_overrides {
                    bodies.library.borrow_mut().distrust(string(changed, "/url"));
                }
                self.add_snapshot(snapshot)?;
            }
            ("log" | "screencast-frame", _) => {}
            ("console", _) if recording.console_errors.len() >= MAX_CONSOLE_ERRORS || message_type != "error" => {}
            _ => self.add(&serde_json::from_slice(line).unwrap_or_default(), recording, bodies)?,
        }
        Ok(true)
    }

    fn add(&mut self, event: &Value, recording: &mut Recording, bodies: &mut Bodies) -> Result<()> {
        match string(event, "/type") {
            "context-options" => {
                if let Some(version) = event["version"].as_u64().filter(|version| !KNOWN_VERSIONS.contains(version)) {
                    let is_old = version < *KNOWN_VERSIONS.start();
                    let remedy = if is_old { "move to Playwright 1.40 or later" } else { "update locmend" };
                    bail!("its format, version {version}, is not one that this release reads (6 to 10); {remedy}");
                }
                self.version = event["version"].as_u64().unwrap_or_default();
                self.test_id_attribute = event["testIdAttributeName"].as_str().map(str::to_owned);
                recording.test_id_attribute = self.test_id_attribute.clone().or(recording.test_id_attribute.take());
                recording.secrets.extend(secrets::values_in(&event["options"]));
            }
            "before" => {
                recording.secrets.extend(secrets::values_in(&event["params"]));
                if !string(event, "/params/selector").is_empty() {
                    string(event, "/callId").clone_into(&mut self.focus);
                    self.calls.insert(self.focus.clone(), Call::new(event));
                }
                recording.moves.extend(event["startTime"].as_f64().zip(move_of(event)));
                let typed = ["/params/value", "/params/text"].map(|pointer| string(event, pointer)).concat();
                if !typed.is_empty()
                    && let Some(call) = self.calls.get_mut(&self.focus)
                {
                    call.typed.push(typed);
                }
            }
            "after" => {
                if let Some(call) = self.calls.get_mut(string(event, "/callId")) {
                    (call.outcome, call.ended) =
                        (call.outcome_of(event), event["endTime"].as_f64().unwrap_or(f64::INFINITY));
                }
            }
            "resource-snapshot" => bodies.add_request(&event["snapshot"], recording),
            // The browser's own line on a failed request says less than the request does.
            "console" if !string(event, "/text").starts_with("Failed to load resource") => {
                recording.console_errors.push(clip(&crate::base::text::squash(string(event, "/text")), 300));
            }
            "event" if event["method"] == "pageError" => {
                let message = event.pointer("/params/error/error/message").unwrap_or(&event["params"]["error"]);
                let message = message.as_str().map_or_else(|| message.to_string(), str::to_owned);
                recording.page_errors.push((event["time"].as_f64().unwrap_or_default(), clip(&message, 1000)));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_snapshot(&mut self, snapshot: FrameSnapshot) -> Result<()> {
        let frame = snapshot.frame_id.unwrap_or_default();
        let added = self.history.add(&frame, snapshot.html.map_or("", RawValue::get));
        let id = added.context("cannot set its pages aside in a temporary file")?;
        let Some(call) = snapshot.call_id.and_then(|call| self.calls.get_mut(&call)) else { return Ok(()) };
        let name = snapshot.phase.or(snapshot.snapshot_name).unwrap_or_default();
        let phase = name.split('@').next().unwrap_or_default().replace("input", "action");
        let place = call.moments.iter().position(|(own, _)| *own == phase).unwrap_or_else(|| {
            call.moments.push((phase, Moment::default()));
            call.moments.len() - 1
        });
        let moment = &mut call.moments[place].1;
        moment.viewports.extend(snapshot.viewport.map(|size| (id, size)));
        moment.marks_popovers = self.version >= FIRST_VERSION_WITH_POPOVERS;
        if snapshot.is_main_frame == Some(true) {
            (moment.url, moment.main) = (clip(&snapshot.frame_url.unwrap_or_default(), MAX_ADDRESS), Some(id));
        } else {
            moment.frames.push((frame, id));
        }
        Ok(())
    }

    fn finish(self, recording: &mut Recording, library: &Rc<RefCell<Library>>) {
        let history = Rc::new(RefCell::new(self.history));
        for (
            id,
            Call { selector, action, expects_absence, started, ended, parameters, typed, outcome, mut moments, .. },
        ) in self.calls
        {
            let named = test_id_attribute_in(&selector);
            let attribute =
                named.or_else(|| self.test_id_attribute.clone()).unwrap_or_else(|| "data-testid".to_owned());
            // An action's target is marked as it acts, and may be gone afterwards; a miss is best seen last.
            let phases = if outcome == StepStatus::Passed {
                ["action", "after", "before"]
            } else {
                ["after", "action", "before"]
            };
            let place_of = |phase: &&str| moments.iter().position(|(own, it)| own == phase && it.main.is_some());
            let moment = phases.iter().find_map(place_of).map(|place| moments.swap_remove(place).1);
            let (history, library) = (history.clone(), library.clone());
            let sight = LazySight::new(Box::new(move || {
                moment.as_ref()?.sight(&mut history.borrow_mut(), &mut library.borrow_mut(), &id, &attribute)
            }));
            let locator = selector::parse(&selector);
            let step = Step {
                locator,
                action,
                expects_absence,
                outcome,
                started,
                ended,
                waited: ended - started,
                parameters,
                caller: Vec::new(),
                sight,
            };
            if !typed.is_empty() && step.takes_secret() {
                recording.secrets.extend(typed);
            }
            recording.steps.push(step);
        }
    }
}

pub(super) fn test_id_attribute_in(selector: &str) -> Option<String> {
    regex!(r"internal:testid=\[([\w-]+)=").captures(selector).map(|found| found[1].to_owned())
}

/// What a call does, and whether it waits for its element to be absent.
pub(super) fn action_of(call: &Value) -> (Action, bool) {
    let Call { action, expects_absence, .. } = Call::new(call);
    (action, expects_absence)
}

fn move_of(before: &Value) -> Option<Move> {
    match string(before, "/method") {
        "goto" => Some(Move::Visit(clip(string(before, "/params/url"), MAX_ADDRESS))),
        // A single character may be part of a password.
        "keyboardPress" => {
            Some(clip(string(before, "/params/key"), 40)).filter(|key| key.chars().count() > 1).map(Move::Press)
        }
        method => ["reload", "goBack", "goForward"].into_iter().find(|known| *known == method).map(Move::Navigate),
    }
}

impl Call {
    fn new(before: &Value) -> Self {
        let (method, is_negated) = (string(before, "/method"), before["params"]["isNot"] == true);
        let action = Some(string(before, "/params/expression")).filter(|it| it.starts_with("to.")).unwrap_or(method);
        let hides = matches!(action, "to.be.hidden" | "to.be.detached")
            || matches!(string(before, "/params/state"), "hidden" | "detached");
        // `not.toBeDisabled()` and its like need their element.
        let shows = matches!(action, "to.be.visible" | "to.be.attached" | "to.be.in.viewport");
        let is_zero = before["params"]["expectedNumber"] == 0 && action == "to.have.count";
        let kept = |key: &&'static str| {
            Some((*key, before["params"].get(key).filter(|it| it.to_string().len() < MAX_PARAMETER_BYTES)?.clone()))
        };
        Self {
            selector: string(before, "/params/selector").to_owned(),
            action: Action::named(action),
            is_assertion: method == "expect",
            is_negated,
            expects_absence: if is_negated { shows } else { hides || is_zero },
            started: before["startTime"].as_f64().unwrap_or_default(),
            ended: f64::INFINITY,
            parameters: PARAMETERS.iter().filter_map(kept).collect(),
            typed: Vec::new(),
            outcome: StepStatus::Unfinished,
            moments: Vec::new(),
        }
    }

    fn outcome_of(&self, after: &Value) -> StepStatus {
        // Up to format 7 a failed assertion has no error, only its result.
        let unmet = self.is_assertion && after["result"]["matches"] == self.is_negated;
        let message = string(after, "/error/message");
        if message.contains("has been closed") || message.contains("Test ended") {
            StepStatus::Unfinished
        } else if unmet || after.get("error").is_some_and(|error| !error.is_null()) {
            StepStatus::Failed
        } else {
            StepStatus::Passed
        }
    }
}

#[cfg(test)]
pub fn sample(name: &str) -> Recording {
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/traces/trace-{name}.zip"))).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::locator::Locator;

    #[test]
    fn every_format_version_gives_the_page_at_the_miss() {
        for name in ["fail-pw1.40", "fail-pw1.48", "fail-pw1.55", "fail-pw1.60", "fail-01"] {
            let recording = sample(name);
            let step = recording.miss_of(&Locator::parse("getByTestId('add-to-cart')")).unwrap();
            let page = &step.sight().unwrap().page;
            assert_eq!((step.outcome, step.action.name()), (StepStatus::Failed, "click"), "{name}");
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
        assert_eq!(sample("fail-test-timeout-spa").steps.last().unwrap().outcome, StepStatus::Unfinished);
    }

    #[test]
    fn an_action_knows_the_endpoints_that_it_called() {
        let recording = sample("wrong-heal-10");
        assert_eq!(Vec::from_iter(recording.endpoints_after(&recording.steps[0])), ["/api/subscription/cancel"]);
        assert!(recording.secrets.contains("COOKIE-SECRET-1"));
    }

    #[test]
    fn a_file_that_is_no_trace_is_named_in_the_error() {
        let error = read(Path::new(file!())).err().unwrap();
        assert!(error.to_string().contains(file!()));
    }
}
