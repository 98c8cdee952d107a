//! What the requests, their bodies and the page's errors say.

use super::{Diagnosis, FailureKind, Scene};
use crate::base::text::{bare_error, regex};
use crate::web::locator::symptom::Sign;
use crate::web::recording::shape::{Difference, FieldChange, Shape};
use crate::web::recording::site;
use crate::web::recording::{Fault, FaultKind, Recording, Request, RequestKind};

/// A test that gives up on an answer sooner than Playwright's own five seconds is hasty. After that the server may hang.
pub const HASTY_MS: f64 = 4500.0;
const LISTED_CHANGES: usize = 12;
/// A page sends what an action sets off within this time.
const REACTION_MS: f64 = 1000.0;

pub struct Traffic<'a> {
    pub scene: &'a Scene<'a>,
    pub recording: &'a Recording,
}

fn described(request: &Request) -> String {
    let answer = request.failure.clone().unwrap_or_else(|| request.status.to_string());
    format!("{} {} → {answer} {}", request.method, request.url, request.complaint).trim().to_owned()
}

impl<'a> Traffic<'a> {
    /// The real ones that could bear on the failure.
    fn requests(&self) -> impl DoubleEndedIterator<Item = &'a Request> + Clone + use<'a> {
        // A trace ends with its test, and a capture goes on into the tear-down.
        let until = if self.recording.is_playwright { f64::INFINITY } else { self.scene.gave_up_at() };
        self.recording
            .requests
            .iter()
            .filter(move |it| it.kind != RequestKind::Asset && !it.is_mocked && it.started <= until)
    }

    fn is_ours(&self, url: &str) -> bool {
        let first =
            self.recording.requests.iter().find(|it| it.kind == RequestKind::Document).map(|it| it.url.as_str());
        let here = self.scene.page().map(|page| page.url.as_str()).filter(|url| url.starts_with("http"));
        let mut homes = first.into_iter().chain(here).peekable();
        homes.peek().is_none() || homes.any(|home| site(home) == site(url))
    }

    /// Whether the last green run had a good answer from there.
    fn was_answered(&self, request: &Request) -> bool {
        self.scene.green.is_some_and(|green| green.had_answer(&request.url))
    }

    /// A script's error, and without a green run any other, counts only since the page was loaded.
    fn new_faults(&self) -> impl Iterator<Item = Fault> {
        let loaded = self.requests().rfind(|it| it.kind == RequestKind::Document).map_or(0.0, |it| it.started);
        self.recording.faults().filter(move |fault| {
            let is_real = fault.url.is_empty() || self.request_of(fault).is_some();
            let green = self.scene.green;
            let is_in_time = fault.time >= loaded || (green.is_some() && fault.kind != FaultKind::PageError);
            is_real && is_in_time && green.is_none_or(|green| !green.faults.contains(&fault.key))
        })
    }

    fn request_of(&self, fault: &Fault) -> Option<&'a Request> {
        self.requests().find(|it| it.url == fault.url && it.started.total_cmp(&fault.time).is_eq())
    }

    fn since(&self) -> &'static str {
        if self.scene.green.is_some() { ", which did not happen in the last green run" } else { "" }
    }

    /// Something between the test and the application is down, or someone else's service is.
    pub fn outage(&self) -> Option<Diagnosis> {
        let is_all_down = self.requests().all(|it| it.status <= 0 || (502..=504).contains(&it.status));
        let request = self.requests().find(|it| {
            let is_cut_off = it.failure.as_ref().is_some_and(|it| {
                regex!("CONNECTION_REFUSED|NAME_NOT|DISCONNECTED|UNREACHABLE|CERT|PROXY|ECONNREFUSED|ENOTFOUND")
                    .is_match(it)
            });
            match (self.is_ours(&it.url), it.status) {
                (true, 502..=504) => is_all_down || it.kind == RequestKind::Document,
                (true, 429) => true,
                (true, _) => is_cut_off && (self.was_answered(it) || it.kind == RequestKind::Document),
                (false, status) => (is_cut_off || status >= 500) && self.was_answered(it) && !self.has_successor(),
            }
        })?;
        let answer = request.failure.clone().unwrap_or_else(|| request.status.to_string());
        let host =
            regex!("://(?:[^/]*@)?([^/?#]+)").captures(&request.url).map(|it| it[1].to_owned()).unwrap_or_default();
        let diagnosis = FailureKind::Environment.because(format!("{host} was out of reach ({answer})."));
        Some(Diagnosis { key: Some(format!("{host} {answer}")), request: Some(described(request)), ..diagnosis })
    }

    fn has_successor(&self) -> bool {
        super::element::search(self.scene)
            .is_some_and(|finding| !finding.approved.is_empty() || !finding.offers.is_empty())
    }

    pub fn failed_request(&self) -> Option<Diagnosis> {
        let (fault, request) = self.new_faults().find_map(|fault| {
            let request = self.request_of(&fault).filter(|it| self.is_ours(&it.url))?;
            let is_telling = fault.kind == FaultKind::ServerError
                || request.kind == RequestKind::Document
                || self.was_answered(request);
            is_telling.then_some((fault, request))
        })?;
        let diagnosis = FailureKind::Regression.because(format!("{}{}.", fault.key, self.since()));
        Some(Diagnosis { key: Some(fault.key), is_proven: true, request: Some(described(request)), ..diagnosis })
    }

    pub fn crash(&self) -> Option<Diagnosis> {
        let fault = self.new_faults().find(|fault| fault.kind == FaultKind::PageError)?;
        let mut diagnosis =
            FailureKind::Regression.because(format!("Before the failure, {}{}.", fault.key, self.since()));
        if let Some(endpoint) =
            self.recording.shapes(true).into_keys().find(|it| !self.scene.contracts.contains_key(it))
        {
            diagnosis.evidence.push(format!(
                "{endpoint} is mocked, and no recorded test calls the real one, so the mock was not checked."
            ));
        }
        Some(Diagnosis { key: Some(fault.key), is_proven: true, ..diagnosis })
    }

    /// A mock against the real endpoint, or a real answer against the last green run's.
    pub fn changed_shape(&self) -> Option<Diagnosis> {
        let (real, mocked) = (self.recording.shapes(false), self.recording.shapes(true));
        let drifted = real.iter().filter_map(|(endpoint, now)| {
            Some((FailureKind::ContractDrift, endpoint, self.scene.green?.shapes.get(endpoint)?, now))
        });
        let stale = mocked.iter().filter_map(|(endpoint, mock)| {
            Some((FailureKind::StaleMock, endpoint, mock, self.scene.contracts.get(endpoint)?))
        });
        drifted.chain(stale).find_map(|(kind, endpoint, old, new)| {
            let (changes, key) = (old.changes_to(new), format!("{kind} {endpoint}"));
            if new.is_complaint() && !old.is_complaint() && kind == FailureKind::ContractDrift {
                let request = self.requests().find(|it| it.endpoint() == *endpoint).map(described);
                let diagnosis = FailureKind::Regression
                    .because(format!("{endpoint} answered with success, but with an error or nothing for a body."));
                return Some(Diagnosis {
                    key: Some(format!("complaint {endpoint}")),
                    is_proven: true,
                    request,
                    ..diagnosis
                });
            }
            let is_felt =
                !new.is_complaint() && !self.scene.mended.contains(&key) && self.is_felt(kind, endpoint, &changes);
            let mut diagnosis = is_felt.then(|| match kind {
                FailureKind::StaleMock => {
                    kind.because(format!("The mock of {endpoint} does not have the shape of the real answer:"))
                }
                _ => kind.because(format!("{endpoint} answers in another shape than in the last green run:")),
            })?;
            let (breaking, harmless): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.breaks());
            diagnosis
                .evidence
                .extend(breaking.into_iter().chain(harmless).take(LISTED_CHANGES).map(ToString::to_string));
            Some(Diagnosis { key: Some(key), is_proven: true, changes, ..diagnosis })
        })
    }

    /// Whether the failure bears the marks of these changes. A page may well have followed them, and be wrong for another reason.
    fn is_felt(&self, kind: FailureKind, endpoint: &str, changes: &[FieldChange]) -> bool {
        let thrown: Vec<String> =
            self.new_faults().filter(|it| it.kind == FaultKind::PageError).map(|it| it.key).collect();
        let error = bare_error(self.scene.error);
        let error = error.split("\tat ").next().unwrap_or_default();
        let hole = regex!(r"undefined|NaN|\[object Object\]|Invalid Date|\bnull\b");
        let was_there =
            self.scene.green.is_some_and(|green| green.pages.iter().any(|page| hole.is_match(page.root().text())));
        let shows_hole = hole.is_match(error)
            || regex!(r#"NullPointerException|\] not found|is not a function|is not iterable|Received(?: string)?: +"(?:\$?0(?:\.00)?)?"\n"#).is_match(error)
            || thrown.iter().any(|it| hole.is_match(it) || regex!("is not (?:a function|iterable)").is_match(it))
            || (!was_there && self.scene.page().is_some_and(|page| hole.is_match(page.root().text())));
        let names = |name: &str| {
            ["'", "\""].iter().any(|quote| format!("{error} {thrown:?}").contains(&format!("{quote}{name}{quote}")))
        };
        // A list that is read from a lost field renders nothing, and throws nothing if the page has a default.
        let is_blank = super::element::missing_step(self.scene).is_some()
            && !holds_translations(endpoint)
            && !self.has_successor();
        changes.iter().any(|change| match &change.kind {
            // The page has begun to need a field that the mock lacks, or else a mock that was always partial is beside the point.
            Difference::Added(_) if kind == FailureKind::StaleMock => shows_hole && lacks_what_is_read(change, &thrown),
            Difference::Added(_) => false,
            Difference::Retyped(..) => shows_hole || is_blank || differs_only_in_type(error) || names(&change.name),
            Difference::Renamed(_) | Difference::Removed(_) => {
                shows_hole
                    || is_blank
                    || (self.scene.symptom.kind != Sign::WrongValue
                        && self.scene.symptom.missed().is_none()
                        && names(&change.name))
            }
        })
    }

    /// A request that the last green run had its answer to, and that was still open when the test gave up.
    pub fn late_answer(&self) -> Option<Diagnosis> {
        let until = self.scene.gave_up_at();
        let loaded = self
            .requests()
            .rfind(|it| it.kind == RequestKind::Document && it.started <= until)
            .map_or(0.0, |it| it.started);
        let request = self.requests().rfind(|it| {
            let is_awaited = if self.scene.green.is_some() { self.was_answered(it) } else { self.is_ours(&it.url) };
            // One that began late in a long wait is a poll, and not what the test waited for.
            let began_in_time = self.scene.last_step().is_none_or(|step| it.started <= step.started + REACTION_MS);
            it.kind == RequestKind::Data
                && (loaded..=until).contains(&it.started)
                && it.ended > until
                && is_awaited
                && began_in_time
        })?;
        let (endpoint, waited) = (request.endpoint(), until - request.started);
        let is_hasty = waited < HASTY_MS && until.is_finite();
        let diagnosis = if request.ended.is_finite() {
            FailureKind::Timing
                .because(format!("{endpoint} answered {:.0} ms after the test had looked.", request.ended - until))
        } else if is_hasty {
            FailureKind::Timing
                .because(format!("The test gave up while {endpoint} was under way, after {waited:.0} ms."))
        } else if self.scene.passed_on_retry {
            FailureKind::Timing.because(format!("{endpoint} did not answer in time, and the test passed on a retry."))
        } else {
            FailureKind::Unknown.because(format!("{endpoint} never answered, so the server is slow or it hangs.")).suggesting(
                "Call it by hand, or run the test with longer time-outs. If it does answer, the test needs a longer wait.",
            )
        };
        Some(Diagnosis { key: Some(format!("{} {endpoint}", diagnosis.kind)), ..diagnosis })
    }
}

/// `Expected: 12`, `Received: "12"`, or two prints of a structure that differ only in such quotes.
fn differs_only_in_type(error: &str) -> bool {
    let values =
        |pattern: &regex::Regex| pattern.captures_iter(error).map(|it| it[1].replace('"', "")).collect::<Vec<_>>();
    let expected = values(regex!(r"(?m)^\s*(?:Expected:|- {2,})\s*(.+)$"));
    let java =
        regex!(r"expected:? ?(?:[\w.]+@\w+)?[<\[](.*?)[>\]] but (?:was|found):? ?(?:[\w.]+@\w+)?[<\[](.*?)[>\]]")
            .captures(error);
    (!expected.is_empty() && expected == values(regex!(r"(?m)^\s*(?:Received:|\+ {2,})\s*(.+)$")))
        || java.is_some_and(|it| it[1].replace('"', "") == it[2].replace('"', ""))
        || error.contains("ClassCastException")
}

/// Such a file ships with the code that reads it, and a lost key shows as the key, not as a missing element.
fn holds_translations(endpoint: &str) -> bool {
    regex!(r"(?i)/(?:locales?|i18n|l10n|lang(?:uages?|s)?|translations?)/.*\.json$").is_match(endpoint)
}

/// Whether a field that the mock lacks can be behind what the page threw, if it threw.
fn lacks_what_is_read(change: &FieldChange, thrown: &[String]) -> bool {
    let Difference::Added(shape) = &change.kind else { return false };
    let read = thrown.iter().find_map(|it| regex!(r"\(reading '([\w$]+)'\)").captures(it));
    match (read, shape) {
        (Some(read), Shape::Object { fields, .. }) => fields.contains_key(&read[1]),
        (Some(read), Shape::List(_)) => {
            regex!("^(?:length|map|forEach|filter|join|find|some|slice|reduce|includes|0)$").is_match(&read[1])
        }
        (Some(read), Shape::String | Shape::Number) => {
            regex!("^(?:to[A-Z]|trim|split|length|slice|replace)").is_match(&read[1])
        }
        (Some(_), _) => false,
        (None, _) => thrown.iter().all(|it| it.contains(&change.name)),
    }
}
