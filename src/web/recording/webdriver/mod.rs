//! Reads the commands that the Selenium and WebdriverIO probes write down into a recording.

mod look;

use crate::base::secrets;
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Property, Strategy, Text, symptom};
use crate::web::page::Page;
use crate::web::recording::Action;
use crate::web::recording::{LazySight, Move, Recording, Request, RequestKind, Sight, Step, StepStatus, route};
use anyhow::{Context, Result, ensure};
use look::Look;
use serde::Deserialize;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::rc::Rc;

pub const FILE_NAME: &str = "webdriver.jsonl";
const MAX_BYTES: u64 = 2 << 30;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Command {
    /// The last part of its address in the WebDriver protocol.
    #[serde(rename = "command")]
    name: String,
    /// The element or shadow root that it was sent to.
    on: String,
    request: String,
    response: String,
    /// Before it, and after it if the page may have changed meanwhile.
    looks: Vec<String>,
    caller: Vec<String>,
}

#[derive(Default)]
struct Reader {
    recording: Recording,
    pages: HashMap<String, Rc<Page>>,
    /// For each element and shadow root, the links that lead to it and the step that found it.
    found: HashMap<String, (Vec<Link>, usize)>,
    /// The lookups since the last action. Waits repeat them, and each counts once, with its last outcome.
    repeated: HashMap<Locator, usize>,
    /// The address that the test has just asked for.
    asked: Option<String>,
    /// By address and start, since an open one is told at every look.
    calls: HashMap<(String, u64), Request>,
    time: f64,
}

pub fn read(path: &Path) -> Result<Recording> {
    read_commands(path).with_context(|| format!("cannot read the capture {}", path.display()))
}

fn read_commands(path: &Path) -> Result<Recording> {
    let file = std::fs::File::open(path)?;
    ensure!(file.metadata()?.len() <= MAX_BYTES, "it is larger than 2 GiB");
    let mut reader = Reader::default();
    // Its pages are built at once.
    reader.recording.weight = 4 * file.metadata()?.len();
    for line in BufReader::new(file).split(b'\n') {
        // A killed run leaves its last line cut off.
        if let Ok(command) = serde_json::from_slice(&line?) {
            reader.add(command);
        }
    }
    Ok(reader.finish())
}

/// The page of one look, and the traffic and errors that it tells of.
pub(super) fn read_look(description: &str) -> (Recording, Option<Sight>) {
    let mut reader = Reader::default();
    let sight = serde_json::from_str(description).ok().and_then(|look| reader.add_look(look));
    (reader.finish(), sight)
}

impl Reader {
    fn finish(self) -> Recording {
        let mut recording = self.recording;
        // The browser's own timings tell of the same requests, without their bodies.
        let called: HashSet<&String> = self.calls.keys().map(|(url, _)| url).collect();
        recording.requests.retain(|request| request.kind != RequestKind::Data || !called.contains(&request.url));
        recording.requests.extend(self.calls.into_values());
        recording.requests.sort_by(|a, b| a.started.total_cmp(&b.started));
        recording
    }

    fn add(&mut self, command: Command) {
        let request: Value = serde_json::from_str(&command.request).unwrap_or_default();
        let text = |key: &str| request[key].as_str().unwrap_or_default().to_owned();
        let subject = self.found.get(&command.on).cloned();
        match command.name.as_str() {
            "element" | "elements" => {
                let Some(link) = sent_link(&text("using"), &text("value")) else { return };
                let scope = subject.map(|(links, _)| links).unwrap_or_default();
                self.add_lookup(Locator::new([scope, vec![link]].concat()), command);
            }
            "shadow" => self.found.extend(references(&command.response).into_iter().zip(subject)),
            name => {
                self.repeated.clear();
                self.asked = (name == "url").then(|| text("url"));
                // Just after the last look, which is the latest time known.
                self.recording.moves.extend(self.asked.clone().map(|url| (self.time + 0.001, Move::Visit(url))));
                let Some(step) = subject.map(|(_, step)| &mut self.recording.steps[step]) else { return };
                let action = match step.hits().first() {
                    _ if name == "click" => "click",
                    Some(element) if element.attribute("type") == Some("file") => "setInputFiles",
                    Some(element) if element.role() == Some("textbox") => "fill",
                    _ => "press",
                };
                step.action = Action::named(action);
                step.parameters = serde_json::json!({"value": text("text")});
                if name == "value" && step.takes_secret() {
                    self.recording.secrets.insert(text("text"));
                }
            }
        }
    }

    fn add_lookup(&mut self, locator: Locator, command: Command) {
        let (elements, is_list) = (references(&command.response), command.name == "elements");
        // Any other error, such as a stale parent, says nothing about the locator.
        if regex!(r#""error": ?""#).is_match(&command.response) && !command.response.contains("no such element") {
            return;
        }
        let looks: Vec<Look> = command.looks.iter().filter_map(|answer| Look::parse(answer)).collect();
        let first_look = looks.first().map_or(self.time, |look| look.time);
        let mut sight = looks.into_iter().fold(None, |earlier, look| self.add_look(look).or(earlier));
        let matches = sight.as_ref().map_or(0, |sight| sight.targets.len()).max(elements.len());
        if let Some(sight) = &mut sight {
            sight.targets.truncate(elements.len().min(if is_list { usize::MAX } else { 1 }));
        }

        let steps = &mut self.recording.steps;
        let index = *self.repeated.entry(locator.clone()).or_insert(steps.len());
        for (position, element) in (0..).zip(&elements) {
            let links = locator.links.iter().cloned().chain((matches > 1).then_some(Link::Nth(position)));
            if sight.is_some() || !self.found.contains_key(element) {
                self.found.insert(element.clone(), (links.collect(), index));
            }
        }
        let outcome = if elements.is_empty() { StepStatus::Missed } else { StepStatus::Passed };
        if sight.is_none() && steps.get(index).is_some_and(|step| step.outcome == outcome) {
            return;
        }
        let is_hidden = |sight: &Sight| sight.targets.iter().any(|id| sight.page.node(*id).is_hidden());
        // In Playwright's words. What a test meant to do with an element that it never got is not known.
        let action = match outcome {
            _ if is_list => "querySelectorAll",
            StepStatus::Missed => "",
            _ if sight.as_ref().is_some_and(is_hidden) => "querySelector",
            _ => "waitForSelector",
        };
        let step = Step {
            ended: self.time,
            waited: self.time - steps.get(index).map_or(first_look, |earlier| earlier.ended - earlier.waited),
            started: self.time,
            caller: command.caller,
            sight: LazySight::of(sight),
            ..Step::new(locator, Action::named(action), outcome)
        };
        match steps.get_mut(index) {
            Some(earlier) => *earlier = step,
            None => steps.push(step),
        }
    }

    fn add_look(&mut self, mut look: Look) -> Option<Sight> {
        if let Some(page) = look.take_page() {
            self.pages.insert(look.page.clone(), Rc::new(page));
        }
        let recording = &mut self.recording;
        if let Some(asked) = self.asked.take().filter(|asked| look.is_top && route(asked) != route(&look.url)) {
            let (method, redirect) = ("GET".to_owned(), Some(look.url.clone()));
            recording.requests.push(Request {
                method,
                redirect,
                ..Request::new(asked, 302, RequestKind::Document, self.time)
            });
        }
        self.time = look.time;
        for (started, initiator, url, status) in look.loads {
            let kind = match initiator.as_str() {
                "navigation" | "iframe" => RequestKind::Document,
                "fetch" | "xmlhttprequest" => RequestKind::Data,
                "script" => RequestKind::Script,
                _ => RequestKind::Asset,
            };
            recording.requests.push(Request::new(url, status, kind, started));
        }
        for look::Call { url, started, ended, status, body } in look.calls {
            let failure = (ended.is_some() && status <= 0).then(|| "no answer".to_owned());
            let mut request = Request {
                ended: ended.unwrap_or(f64::INFINITY),
                failure,
                ..Request::new(url.clone(), status, RequestKind::Data, started)
            };
            request.take_body(body.as_bytes());
            self.calls.insert((url, started.to_bits()), request);
        }
        recording.page_errors.extend(look.errors);
        let cookies = look.cookies.split("; ").filter_map(|cookie| cookie.split_once('='));
        recording.secrets.extend(cookies.filter_map(|(name, value)| secrets::cookie(name, value)).map(str::to_owned));
        let page = self.pages.get(&look.page).filter(|page| look.targets.iter().all(|id| *id < page.entries.len()))?;
        Some(Sight { page: page.clone(), targets: look.targets })
    }
}

/// The ids of the elements or the shadow root in an answer.
fn references(response: &str) -> Vec<String> {
    let ids = regex!(r#""(?:element|shadow)-6066-11e4-[\w-]+": ?"([^"]+)""#).captures_iter(response);
    ids.map(|id| id[1].to_owned()).collect()
}

/// The link as the source has it, as far as the wire tells.
fn sent_link(using: &str, value: &str) -> Option<Link> {
    if using == "wdio" {
        return Some(Link::guess(value));
    }
    let selenide_text = regex!(
        r#"(?s)^\.//\*/text\(\)\[(contains\()?normalize-space\(translate\(string\(\.\), '[^']*', ' *'\)\)(?: =|,) ["'](.*)["']\)?\]/parent::\*$"#
    );
    Some(match (Strategy::named(using)?, selenide_text.captures(value)) {
        (_, Some(text)) => Link::GetBy(Property::Text, Text::new(&text[2], text.get(1).is_none())),
        (Strategy::Css, _) => symptom::sent_selector(value),
        (strategy, _) => Link::Selector(strategy, value.to_owned()),
    })
}

#[cfg(test)]
mod tests;
