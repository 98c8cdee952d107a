//! A failing test's recording without its secrets, and with only the pages that a heal looks at.

use super::test_data::shows;
use super::{Action, LazySight, Recording, Request, RequestKind, Sight, Step, StepStatus};
use crate::base::secrets::Redactor;
use crate::web::locator::Locator;
use crate::web::page::{NodeId, Page};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::rc::Rc;

pub const FILE_NAME: &str = "recording.json";
const MAX_PAGES: usize = 12;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    steps: Vec<KeptStep>,
    pages: Vec<Page>,
    requests: Vec<KeptRequest>,
    page_errors: Vec<(f64, String)>,
    is_playwright: bool,
}

#[derive(Serialize, Deserialize)]
struct KeptStep {
    locator: Locator,
    action: Action,
    expects_absence: bool,
    outcome: StepStatus,
    started: f64,
    /// JSON has no infinity.
    ended: Option<f64>,
    caller: Vec<String>,
    /// Only if a locator or the last page has it too.
    typed: Option<String>,
    /// The index of its page, and its targets there.
    sight: Option<(usize, Vec<NodeId>)>,
}

#[derive(Serialize, Deserialize)]
struct KeptRequest {
    method: String,
    url: String,
    status: i64,
    kind: RequestKind,
    redirect: Option<String>,
    started: f64,
}

impl Kept {
    pub fn of(recording: &Recording, redactor: &Redactor) -> Self {
        let steps = &recording.steps;
        let has_missed =
            |step: &Step| steps.iter().any(|it| it.outcome != StepStatus::Passed && it.locator == step.locator);
        let (mut pages, mut kept) = (Vec::<Rc<Page>>::new(), Vec::new());
        // From the end, where the failure is.
        for step in steps.iter().rev() {
            let is_wanted = kept.is_empty() || step.action.takes_no_element() || has_missed(step);
            let sight = (is_wanted && pages.len() < MAX_PAGES).then(|| step.glance()).flatten().map(
                |Sight { page, targets }| {
                    if pages.last() != Some(&page) {
                        pages.push(page);
                    }
                    (pages.len() - 1, targets)
                },
            );
            let links = step.locator.links.iter().map(|link| link.map_values(&mut |value| redactor.redact(value)));
            let is_seen = |text: &str| {
                pages.first().is_some_and(|last| shows(last, text))
                    || steps.iter().any(|it| it.locator.key().contains(text))
            };
            kept.push(KeptStep {
                locator: Locator::new(links.collect()),
                action: step.action.clone(),
                expects_absence: step.expects_absence,
                outcome: step.outcome,
                started: step.started,
                ended: Some(step.ended).filter(|it| it.is_finite()),
                caller: step.caller.clone(),
                typed: step.data().filter(|text| is_seen(text)).map(|text| redactor.redact(text)),
                sight,
            });
        }
        kept.reverse();
        let request = |it: &Request| KeptRequest {
            method: it.method.clone(),
            url: redactor.redact(&it.url),
            status: it.status,
            kind: it.kind,
            redirect: it.redirect.as_ref().map(|url| redactor.redact(url)),
            started: it.started,
        };
        Self {
            steps: kept,
            pages: pages.iter().map(|page| page.map_strings(|text| redactor.redact(text))).collect(),
            requests: recording.requests.iter().filter(|it| it.kind != RequestKind::Asset).map(request).collect(),
            page_errors: recording.page_errors.iter().map(|(time, text)| (*time, redactor.redact(text))).collect(),
            is_playwright: recording.is_playwright,
        }
    }

    pub(super) fn read(path: &Path) -> Result<Recording> {
        let kept: Self = serde_json::from_slice(&crate::base::files::read_up_to(path, MAX_BYTES)?)?;
        let mut sights = kept.steps.iter().filter_map(|step| step.sight.as_ref());
        let is_sound = sights.all(|(page, targets)| kept.pages.get(*page).is_some_and(|it| it.is_sound_with(targets)));
        ensure!(is_sound, "a page in {} is not a tree", path.display());
        let pages: Vec<Rc<Page>> = kept.pages.into_iter().map(Rc::new).collect();
        let step = |it: KeptStep| {
            let sight = it.sight.map(|(page, targets)| Sight { page: pages[page].clone(), targets });
            Step {
                expects_absence: it.expects_absence,
                started: it.started,
                ended: it.ended.unwrap_or(f64::INFINITY),
                caller: it.caller,
                parameters: serde_json::json!({"value": it.typed}),
                sight: LazySight::of(sight),
                ..Step::new(it.locator, it.action, it.outcome)
            }
        };
        let request = |KeptRequest { method, url, status, kind, redirect, started }| Request {
            method,
            redirect,
            ..Request::new(url, status, kind, started)
        };
        Ok(Recording {
            steps: kept.steps.into_iter().map(step).collect(),
            requests: kept.requests.into_iter().map(request).collect(),
            page_errors: kept.page_errors,
            is_playwright: kept.is_playwright,
            ..Recording::default()
        })
    }
}
