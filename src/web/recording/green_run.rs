//! What a passing test showed: the element that each locator hit, and what the application did.

use crate::base::secrets::{MASK, Redactor};
use crate::web::locator::Locator;
use crate::web::page::{Node, NodeId, Page};
use crate::web::recording::Action;
use crate::web::recording::{Recording, RequestKind, Shapes, Step, StepStatus, route};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

const WAITS_MS: [u32; 7] = [250, 500, 1000, 2000, 4000, 8000, 16_000];
const MAX_HITS: usize = 200;
/// Each keeps a page of its own.
const MAX_HIDDEN: usize = 3;
const MAX_PAGE_ELEMENTS: usize = 50_000;
/// For all of one run's pages, which are held in memory together.
const MAX_PAGES_BYTES: usize = 96 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GreenRun {
    pub hits: Vec<Hit>,
    pub endpoints: BTreeSet<String>,
    /// Server errors and page errors that did not stop the test: the application's background noise.
    pub faults: BTreeSet<String>,
    pub pages: Vec<Page>,
    /// The routes that answered well.
    #[serde(default)]
    pub answered: BTreeSet<String>,
    /// Of the real answers.
    #[serde(default)]
    pub shapes: Shapes,
    #[serde(default)]
    pub absences: Vec<Absence>,
}

/// A locator that the test looked for and never found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Absence {
    /// Its key.
    pub locator: String,
    /// The run in which it last hit something, if only a hidden element, cut down to that hit.
    pub last_hit: Option<GreenRun>,
}

impl Absence {
    pub fn is_sound(&self) -> bool {
        self.last_hit.iter().all(GreenRun::is_sound)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Hit {
    /// Its key.
    pub locator: String,
    #[serde(default)]
    pub action: Action,
    /// An index into the run's pages.
    pub page: usize,
    pub targets: Vec<NodeId>,
    pub endpoints_after: BTreeSet<String>,
    /// The state-changing requests that this step alone set off.
    #[serde(default)]
    pub writes: BTreeSet<String>,
    /// How long the element took to come, rounded up so that like runs are stored alike.
    #[serde(default)]
    pub waited_ms: u32,
    /// What the step typed, if a locator or a page of the run has it too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
}

impl GreenRun {
    pub fn from_recording(recording: &Recording, redactor: &mut Redactor) -> Self {
        redactor.learn(&recording.secrets);
        let redact_all =
            |texts: BTreeSet<String>| texts.iter().map(|text| redactor.redact(text)).collect::<BTreeSet<_>>();
        let faults = recording.faults().map(|fault| fault.key).collect();
        let answered =
            recording.requests.iter().filter(|it| it.kind != RequestKind::Asset && (200..400).contains(&it.status));
        let mut run = Self {
            endpoints: redact_all(recording.endpoints()),
            faults: redact_all(faults),
            answered: redact_all(answered.map(|request| route(&request.url)).collect()),
            shapes: recording
                .shapes(false)
                .into_iter()
                .map(|(endpoint, shape)| (redactor.redact(&endpoint), shape))
                .collect(),
            ..Self::default()
        };
        let (mut last_seen, mut weight) = (None, 0);
        for step in recording
            .steps
            .iter()
            .filter(|step| step.outcome == StepStatus::Passed && !step.expects_absence)
            .take(MAX_HITS)
        {
            let Some(sight) = step.glance().filter(|sight| sight.page.elements().nth(MAX_PAGE_ELEMENTS).is_none())
            else {
                continue;
            };
            let targets: Vec<NodeId> = sight.hits(&step.locator).iter().map(|node| node.id).collect();
            if targets.is_empty() {
                continue;
            }
            if last_seen.replace(sight.page.clone()).is_none_or(|last| last != sight.page) {
                weight += sight.page.weight();
                if weight > MAX_PAGES_BYTES {
                    break;
                }
                run.pages.push(sight.page.map_strings(|text| redactor.redact(text)));
            }
            run.hits.push(Hit {
                locator: redactor.redact(&step.locator.key()),
                action: step.action.clone(),
                page: run.pages.len() - 1,
                targets,
                endpoints_after: redact_all(recording.endpoints_after(step)),
                writes: redact_all(recording.writes_after(step)),
                waited_ms: WAITS_MS.into_iter().find(|it| f64::from(*it) >= step.waited).unwrap_or(u32::MAX),
                typed: step.data().map(|text| redactor.redact(text)),
            });
        }
        run.forget_unseen_typing();
        let in_vain = recording.steps.iter().filter(|step| step.expects_absence || step.outcome == StepStatus::Missed);
        let mut absent = redact_all(in_vain.take(MAX_HITS).map(|step| step.locator.key()).collect());
        absent.retain(|locator| run.hits.iter().all(|hit| hit.locator != *locator));
        let mut room = MAX_HIDDEN;
        let checks = recording.steps.iter().rev().filter(|step| step.expects_absence);
        let checks: HashMap<String, &Step> = checks.map(|it| (redactor.redact(&it.locator.key()), it)).collect();
        for locator in absent {
            let check = checks.get(&locator).filter(|_| room > 0);
            let last_hit = check.and_then(|step| Self::of_hidden(step, &locator, redactor));
            room -= usize::from(last_hit.is_some());
            run.absences.push(Absence { locator, last_hit });
        }
        run
    }

    /// A check of absence also passes on an element that is there, but hidden.
    fn of_hidden(step: &Step, key: &str, redactor: &Redactor) -> Option<Self> {
        let sight = step.glance().filter(|sight| sight.page.elements().nth(MAX_PAGE_ELEMENTS).is_none())?;
        let [element] = sight.hits(&step.locator)[..] else { return None };
        let (locator, action, targets) = (key.to_owned(), step.action.clone(), vec![element.id]);
        element.is_hidden().then(|| Self {
            hits: vec![Hit { locator, action, targets, ..Hit::default() }],
            pages: vec![sight.page.map_strings(|text| redactor.redact(text))],
            ..Self::default()
        })
    }

    pub fn only_hit_of(&self, key: &str) -> Option<Self> {
        let hit = self.hits.iter().find(|hit| hit.locator == key)?;
        Some(Self {
            hits: vec![Hit { page: 0, ..hit.clone() }],
            pages: vec![self.page_of(hit).clone()],
            ..Self::default()
        })
    }

    pub fn is_sound(&self) -> bool {
        self.absences.iter().all(Absence::is_sound)
            && self.hits.iter().all(|hit| {
                !hit.targets.is_empty() && self.pages.get(hit.page).is_some_and(|page| page.is_sound_with(&hit.targets))
            })
    }

    /// The locator's hit after `earlier_uses` of it in the same test, or its last.
    pub fn hit(&self, locator: &Locator, earlier_uses: usize) -> Option<&Hit> {
        let locator = locator.key();
        self.hits.iter().filter(|hit| hit.locator == locator).take(earlier_uses + 1).last()
    }

    /// Which use of the locator follows the lookups that `before` ends with. `counted` stands unless another fits better:
    /// it is too low where an earlier place with the same locator has been mended.
    pub fn use_after(&self, locator: &Locator, before: &[String], counted: usize) -> usize {
        let key = locator.key();
        let shared = |at: usize| {
            self.hits[..at].iter().rev().zip(before.iter().rev()).take_while(|(hit, own)| hit.locator == **own).count()
        };
        let uses = (0..self.hits.len()).filter(|at| self.hits[*at].locator == key).map(shared).enumerate();
        let best = uses.skip(counted).min_by_key(|(_, shared)| std::cmp::Reverse(*shared));
        best.map_or(counted, |(number, _)| number)
    }

    /// Every locator that the test used, in one text.
    pub fn locators(&self) -> String {
        self.hits.iter().map(|hit| hit.locator.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Those that hit something, and those that were checked for absence.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.hits.iter().map(|hit| &*hit.locator).chain(self.absences.iter().map(|absence| &*absence.locator))
    }

    pub fn had_answer(&self, url: &str) -> bool {
        // An earlier release's baseline knows only what was called.
        (if self.answered.is_empty() { &self.endpoints } else { &self.answered }).contains(&route(url))
    }

    pub fn page_of(&self, hit: &Hit) -> &Page {
        &self.pages[hit.page]
    }

    /// A stored page has its secrets masked, so a page that is compared with it needs the same. `None` if it has none.
    pub fn masked_like(&self, hit: &Hit, page: &Page, redactor: &Redactor) -> Option<Page> {
        let shows_mask = |element: Node| {
            element.own_text().contains(MASK)
                || element.attributes().iter().any(|(name, value)| name != "value" && value.contains(MASK))
        };
        self.page_of(hit).elements().any(shows_mask).then(|| page.map_strings(|text| redactor.redact(text)))
    }

    pub fn route_of(&self, hit: &Hit) -> String {
        route(&self.page_of(hit).url)
    }

    pub fn elements_of(&self, hit: &Hit) -> Vec<Node<'_>> {
        hit.targets.iter().map(|id| self.page_of(hit).node(*id)).collect()
    }
}
