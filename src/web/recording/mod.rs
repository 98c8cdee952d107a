//! What one test did in the browser: its steps, the pages that they saw, and the traffic.

mod action;
mod address;
pub mod green_run;
pub mod kept;
mod live;
pub mod screenshot;
pub mod shape;
pub mod test_data;
pub mod trace;
mod webdriver;

pub use action::{Action, Needs};
pub use address::{is_moved, route, site};

use crate::base::files::digest;
use crate::base::text::{clip, regex};
use crate::web::locator::Locator;
use crate::web::page::{Node, NodeId, Page};
use serde::{Deserialize, Serialize};
use shape::Shape;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use tracing::warn;

/// A longer body is not read.
pub const MAX_BODY_BYTES: u64 = 2 << 20;

/// By endpoint.
pub type Shapes = BTreeMap<String, Shape>;

#[derive(Default)]
pub struct Recording {
    pub steps: Vec<Step>,
    pub requests: Vec<Request>,
    pub moves: Vec<(f64, Move)>,
    pub page_errors: Vec<(f64, String)>,
    pub console_errors: Vec<String>,
    pub test_id_attribute: Option<String>,
    /// What was typed into password fields, and cookie and token values: to be redacted, never stored.
    pub secrets: BTreeSet<String>,
    pub is_playwright: bool,
    /// The bytes of text that it was read from.
    pub weight: u64,
}

/// A call that took no locator.
pub enum Move {
    Visit(String),
    /// `reload`, `goBack` or `goForward`.
    Navigate(&'static str),
    Press(String),
}

/// One call that took a locator.
pub struct Step {
    pub locator: Locator,
    pub action: Action,
    /// It waits for the element to be absent.
    pub expects_absence: bool,
    pub outcome: StepStatus,
    pub started: f64,
    /// Infinite if it never did.
    pub ended: f64,
    /// For how many milliseconds it looked for its element.
    pub waited: f64,
    /// What was typed or expected, under Playwright's names. It may hold a secret.
    pub parameters: serde_json::Value,
    /// The suite's stack frames, innermost first, where a probe saw them.
    pub caller: Vec<String>,
    pub sight: LazySight,
}

/// Built on first use, since a trace holds hundreds of pages.
pub struct LazySight {
    build: Box<dyn Fn() -> Option<Sight>>,
    kept: OnceCell<Option<Sight>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepStatus {
    Passed,
    Failed,
    /// A WebDriver lookup gave no element, which fails the test only if it needed one.
    Missed,
    /// The test ran out of time inside it, so its page is the one from before the wait.
    Unfinished,
}

/// A page, and the elements on it that a step hit.
#[derive(Debug, Clone)]
pub struct Sight {
    pub page: Rc<Page>,
    pub targets: Vec<NodeId>,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Empty when unknown.
    pub method: String,
    pub url: String,
    /// Negative when no answer came.
    pub status: i64,
    pub kind: RequestKind,
    pub redirect: Option<String>,
    pub started: f64,
    /// Infinite when no answer came.
    pub ended: f64,
    /// The browser's word for why there was no answer.
    pub failure: Option<String>,
    /// The test answered it itself.
    pub is_mocked: bool,
    /// Of a successful answer's JSON.
    pub shape: Option<Shape>,
    /// The start of an unsuccessful answer's body.
    pub complaint: String,
    /// A digest of what it sent, without the numbers and tokens that differ from run to run.
    pub payload: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RequestKind {
    Document,
    Data,
    Script,
    Asset,
}

pub struct Fault {
    pub kind: FaultKind,
    /// What happened, in words that stay the same from run to run.
    pub key: String,
    pub time: f64,
    pub url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    ServerError,
    PageError,
    Denied,
    BadRequest,
}

impl Request {
    pub fn new(url: String, status: i64, kind: RequestKind, started: f64) -> Self {
        let (method, complaint) = (String::new(), String::new());
        Self {
            method,
            url,
            status,
            kind,
            redirect: None,
            started,
            ended: started,
            failure: None,
            is_mocked: false,
            shape: None,
            complaint,
            payload: String::new(),
        }
    }

    pub fn take_body(&mut self, body: &[u8]) {
        let json = serde_json::from_slice(body).ok().filter(|it: &serde_json::Value| it.is_object() || it.is_array());
        self.shape = if (200..300).contains(&self.status) { json.as_ref().map(Shape::of) } else { None };
        if self.status >= 400 {
            self.complaint =
                clip(&crate::base::text::squash(&String::from_utf8_lossy(&body[..body.len().min(4000)])), 300);
        }
    }

    pub fn take_payload(&mut self, body: &[u8]) {
        let query = self.url.split_once('?').map_or("", |(_, query)| query);
        let sent = format!("{query} {}", String::from_utf8_lossy(body)).replace('=', " ");
        let steady = regex!(r"[\w.+/-]*\d[\w.+/-]*|\w{24,}").replace_all(&sent, "0");
        // So short that it cannot give away a password.
        self.payload = digest(&[&*steady]).chars().take(4).collect();
    }

    /// What tells this request from any other, if it changes state.
    fn write(&self) -> Option<String> {
        let is_write =
            self.kind != RequestKind::Asset && matches!(self.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE");
        is_write.then(|| format!("{} {} {}", self.method, route(&self.url), self.payload))
    }

    /// "GET /api/orders/:id". GraphQL has one address, so there the fields that were asked for count too.
    pub fn endpoint(&self) -> String {
        let (path, mut asked) = (route(&self.url), String::new());
        if path.ends_with("graphql")
            && let Some(Shape::Object { fields, .. }) = self.shape.as_ref()
            && let Some(Shape::Object { fields, .. }) = fields.get("data")
        {
            asked = fields.keys().cloned().collect::<Vec<_>>().join(" ");
        }
        format!("{} {path} {asked}", self.method).trim().to_owned()
    }
}

/// Joins the shapes of each endpoint.
pub fn joined(shapes: impl IntoIterator<Item = (String, Shape)>) -> Shapes {
    shapes.into_iter().fold(Shapes::new(), |mut all, (endpoint, shape)| {
        let known = all.remove(&endpoint).unwrap_or(Shape::Unknown);
        all.insert(endpoint, known.join(shape));
        all
    })
}

impl LazySight {
    pub fn new(build: Box<dyn Fn() -> Option<Sight>>) -> Self {
        Self { build, kept: OnceCell::new() }
    }

    pub fn of(sight: Option<Sight>) -> Self {
        Self { build: Box::new(|| None), kept: sight.into() }
    }
}

impl Sight {
    /// The elements that a step hit. Waits and probes leave no marker, so their locator is run on their page.
    pub fn hits(&self, locator: &Locator) -> Vec<Node<'_>> {
        if self.targets.is_empty() {
            return self.page.find_likely(&locator.links).unwrap_or_default();
        }
        self.targets.iter().map(|id| self.page.node(*id)).collect()
    }
}

impl Step {
    /// Without the keys, such as Enter, that WebDriver sends as private-use characters.
    pub fn typed(&self) -> Option<&str> {
        let value = ["value", "text"].iter().find_map(|name| self.parameters[name].as_str())?;
        self.action.types().then(|| value.trim_matches(|c| ('\u{e000}'..='\u{f8ff}').contains(&c)))
    }

    pub fn new(locator: Locator, action: Action, outcome: StepStatus) -> Self {
        let (started, ended, waited, parameters, caller, expects_absence) = Default::default();
        let sight = LazySight::of(None);
        Self { locator, action, expects_absence, outcome, started, ended, waited, parameters, caller, sight }
    }

    pub fn sight(&self) -> Option<&Sight> {
        self.sight.kept.get_or_init(&self.sight.build).as_ref()
    }

    /// The sight without keeping it, for a walk over many steps.
    pub fn glance(&self) -> Option<Sight> {
        self.sight.kept.get().cloned().unwrap_or_else(&self.sight.build)
    }

    /// Selenium's errors name only the last link of a chain.
    pub fn is_of(&self, locator: &Locator) -> bool {
        self.locator.ends_with(locator)
    }

    /// Whether what is typed here is a password or the like.
    pub fn takes_secret(&self) -> bool {
        crate::base::secrets::is_secret_name(&self.locator.to_string())
            || self.glance().is_some_and(|sight| sight.hits(&self.locator).iter().any(|field| field.holds_secret()))
    }

    pub fn hits(&self) -> Vec<Node<'_>> {
        self.sight().map(|sight| sight.hits(&self.locator)).unwrap_or_default()
    }
}

impl Recording {
    /// A `trace.zip`, or the folder that a probe filled. A recording only adds, so a bad one is a warning.
    pub fn read(path: &Path) -> Option<Self> {
        Self::try_read(path).inspect_err(|error| warn!("{error:#}")).ok()
    }

    pub fn try_read(path: &Path) -> anyhow::Result<Self> {
        match [webdriver::FILE_NAME, kept::FILE_NAME].map(|name| Some(path.join(name)).filter(|it| it.is_file())) {
            [Some(commands), _] => webdriver::read(&commands),
            [_, Some(kept)] => kept::Kept::read(&kept),
            _ => trace::read(path),
        }
    }

    /// Of the mocked answers, or of the real ones.
    pub fn shapes(&self, are_mocked: bool) -> Shapes {
        let wanted = self.requests.iter().filter(|request| request.is_mocked == are_mocked);
        joined(wanted.filter_map(|request| Some((request.endpoint(), request.shape.clone()?))))
    }

    /// The last time that this locator was tried in vain.
    pub fn miss_of(&self, locator: &Locator) -> Option<&Step> {
        self.steps.iter().rfind(|step| step.outcome != StepStatus::Passed && step.is_of(locator))
    }

    /// Failed requests for documents, data and scripts, and uncaught errors.
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        let requests = self.requests.iter().filter_map(|request| {
            let kind = match (request.status, request.kind) {
                (_, RequestKind::Asset) => return None,
                (500.., _) => FaultKind::ServerError,
                (401 | 403, _) => FaultKind::Denied,
                (400.., _) => FaultKind::BadRequest,
                _ => return None,
            };
            let key = format!("{} {} answered {}", request.method, route(&request.url), request.status);
            Some(Fault { kind, key: key.trim_start().to_owned(), time: request.started, url: request.url.clone() })
        });
        // The first is another site's script, of which the browser tells no more; the second is no error at all.
        let is_noise =
            |message: &str| regex!(r"^(?:Uncaught )?(?:Script error\.?$|ResizeObserver loop)").is_match(message);
        let mut redactor = crate::base::secrets::Redactor::default();
        if !self.page_errors.is_empty() {
            redactor = crate::base::secrets::Redactor::from_environment();
            redactor.learn(&self.secrets);
        }
        let thrown = self.page_errors.iter().filter(move |(_, message)| !is_noise(message));
        requests.chain(thrown.map(move |(time, message)| {
            // Masked first, since a secret that has lost its digits would no longer be recognised.
            let message = redactor.redact(message.lines().next().unwrap_or_default());
            let steady = regex!(r"https?://\S+|\d{3,}").replace_all(&message, "…");
            Fault {
                kind: FaultKind::PageError,
                key: format!("the page threw: {}", clip(&steady, 200)),
                time: *time,
                url: String::new(),
            }
        }))
    }

    /// From this step until the next one that acts.
    fn time_after(&self, step: &Step) -> std::ops::Range<f64> {
        let next_action = self.steps.iter().find(|next| next.started > step.started && !next.action.only_looks());
        let end = if step.action.only_looks() {
            step.started
        } else {
            next_action.map_or(f64::INFINITY, |next| next.started)
        };
        step.started..end
    }

    pub fn endpoints_after(&self, step: &Step) -> BTreeSet<String> {
        self.endpoints_within(self.time_after(step))
    }

    /// The state-changing requests to the application that this step set off.
    /// One that also goes out at other times, as tracking does, says nothing of the element.
    pub fn writes_after(&self, step: &Step) -> BTreeSet<String> {
        let own: Vec<_> =
            self.steps.iter().filter(|it| it.locator == step.locator).map(|it| self.time_after(it)).collect();
        let (time, home) = (self.time_after(step), self.requests.iter().find(|it| it.kind == RequestKind::Document));
        let ours = self.requests.iter().filter(|it| home.is_none_or(|home| site(&home.url) == site(&it.url)));
        let elsewhere = ours.clone().filter(|it| !own.iter().any(|time| time.contains(&it.started)));
        let elsewhere: BTreeSet<String> = elsewhere.filter_map(Request::write).collect();
        ours.filter(|it| time.contains(&it.started))
            .filter_map(Request::write)
            .filter(|it| !elsewhere.contains(it))
            .collect()
    }

    pub fn endpoints(&self) -> BTreeSet<String> {
        self.endpoints_within(f64::NEG_INFINITY..f64::INFINITY)
    }

    fn endpoints_within(&self, time: std::ops::Range<f64>) -> BTreeSet<String> {
        let calls =
            self.requests.iter().filter(|request| matches!(request.kind, RequestKind::Document | RequestKind::Data));
        calls.filter(|request| time.contains(&request.started)).map(|request| route(&request.url)).collect()
    }
}
