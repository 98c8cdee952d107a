//! What the page says of an element that a test missed.

use super::traffic::HASTY_MS;
use super::{Diagnosis, FailureKind, Scene, veto};
use crate::base::text::regex;
use crate::rules::finding::{Finding, hidden};
use crate::rules::judge::{Reason, Refusal};
use crate::rules::lookups::meets_hidden_twin;
use crate::web::locator::Locator;
use crate::web::page::{Node, Page};
use crate::web::recording::green_run::Hit;
use crate::web::recording::{RequestKind, Step};

/// Once its data has come, a page needs no longer than this to show it.
const HASTY_WITH_DATA_MS: f64 = 500.0;

/// The step that found nothing. A count or a look that does not wait passes, and the assertion after it fails.
pub fn missing_step<'a>(scene: &Scene<'a>) -> Option<&'a Step> {
    let is_empty_look = |step: &&Step| {
        scene.symptom.locator.is_none()
            && step.action.only_looks()
            && !step.expects_absence
            && step.sight().is_some()
            && step.hits().is_empty()
    };
    scene
        .step
        .filter(|_| scene.symptom.missed().is_some())
        .or_else(|| scene.last_step().filter(is_empty_look).filter(|step| hit_before(scene, step).is_some()))
}

fn hit_before<'a>(scene: &Scene<'a>, step: &Step) -> Option<&'a Hit> {
    scene.lookups()?.hit_before(step)
}

/// The elements that the failing locator hit in the last green run.
fn before<'a>(scene: &Scene<'a>) -> Option<Vec<Node<'a>>> {
    Some(scene.green?.elements_of(hit_before(scene, missing_step(scene)?)?))
}

fn miss<'a>(scene: &Scene<'a>) -> Option<(&'a Locator, &'a Page)> {
    let step = missing_step(scene)?;
    Some((scene.symptom.missed().unwrap_or(&step.locator), &step.sight()?.page))
}

pub fn wrong_page(scene: &Scene) -> Option<Diagnosis> {
    let (_, page) = miss(scene)?;
    let names = format!("{} {}", scene.test_name, scene.error);
    let refusal = veto::wrong_page(scene.recording, page, before(scene).map(|old| old[0].page), &names)?;
    let diagnosis = FailureKind::Regression.because(&refusal.detail).suggesting(
        "Check why the application sends the test there. If its login has expired, renew the test's account or saved session.",
    );
    Some(Diagnosis { key: Some(refusal.detail), is_proven: true, ..diagnosis })
}

/// What the search and the judge make of the miss, as they would in a heal.
pub fn search(scene: &Scene) -> Option<Finding> {
    let is_twin = |page, locator| meets_hidden_twin(page, locator, before(scene).map(|old| old[0]));
    miss(scene).filter(|(locator, page)| veto::still_there(page, locator).is_none() || is_twin(page, locator))?;
    scene.lookups()?.search(missing_step(scene)?)
}

/// The step's own element is there, and a control would show it.
pub fn behind(scene: &Scene) -> Option<Diagnosis> {
    let step = scene.step.filter(|step| !step.expects_absence)?;
    let element = *step.sight()?.page.find_even_hidden(&step.locator.links)?.first()?;
    let told = if element.is_hidden() { hidden::behind(element) } else { None }?;
    Some(FailureKind::Regression.because(told).suggesting("If the move is meant, add that step to the test."))
}

/// The element is there under another description.
pub fn drift(scene: &Scene, finding: &Finding) -> Option<Diagnosis> {
    let ((_, page), old) = (miss(scene)?, before(scene));
    let Some(approval) = finding.approved.first() else {
        let is_changed = matches!(finding.refusal.reason, Reason::ElementHidden | Reason::MeaningChanged);
        return (is_changed && old.is_some()).then(|| FailureKind::Regression.because(&finding.refusal.detail));
    };
    let found = page.node(approval.element()?).summary();
    let Some(old) = old else {
        return Some(FailureKind::SelectorDrift.because(format!("One element fits the locator's words: {found}")));
    };
    let mut diagnosis = FailureKind::SelectorDrift.because("The element of the last green run is still on the page:");
    diagnosis.evidence.extend([format!("- {}", old[0].summary()), format!("+ {found}")]);
    Some(Diagnosis { has_successor: true, ..diagnosis })
}

fn loading_sign(page: &Page) -> Option<Node<'_>> {
    page.elements().filter(|it| !it.is_hidden()).find(|it| {
        it.attribute("aria-busy") == Some("true")
            || it.classes().any(|class| regex!("(?i)(?:^|[-_])(?:spinner|skeleton|loading|loader)$").is_match(class))
            || regex!(r"(?i)^\s*(?:loading|please wait)\b.{0,30}$").is_match(&it.own_text())
    })
}

/// The element came after the test had looked, or the page was plainly not done.
pub fn late(scene: &Scene) -> Option<Diagnosis> {
    let (step, page) = (scene.last_step()?, scene.page()?);
    if let Some((locator, _)) = miss(scene) {
        // A saved page does not show what a style sheet hides.
        let is_there = |it: &Refusal| it.reason == Reason::ElementLate && !scene.error.contains("resolved to");
        let refusal =
            veto::came_later(scene.recording?, step).or_else(|| veto::still_there(page, locator).filter(is_there));
        if let Some(refusal) = refusal {
            return Some(FailureKind::Timing.because(refusal.detail));
        }
    }
    let is_usual = scene.green.is_some_and(|green| green.pages.last().and_then(loading_sign).is_some());
    // With every answer in, a page that still shows it after a real wait is stuck rather than slow.
    let has_data = scene.recording?.requests.iter().any(|it| it.kind == RequestKind::Data);
    let is_hasty = step.ended - step.started < if has_data { HASTY_WITH_DATA_MS } else { HASTY_MS };
    if is_usual || !is_hasty {
        return None;
    }
    let sign = loading_sign(page)?;
    Some(FailureKind::Timing.because(format!("The page was still loading when the test gave up: {}", sign.as_code())))
}

/// Nothing is proven to have taken the element's place.
pub fn missing(scene: &Scene, finding: Option<&Finding>) -> Option<Diagnosis> {
    let (locator, page) = miss(scene)?;
    if let Some(refusal) = veto::still_there(page, locator) {
        let kind = if refusal.detail.starts_with(veto::MAY_BE_HIDDEN) {
            FailureKind::Unknown
        } else {
            FailureKind::Regression
        };
        return Some(kind.because(refusal.detail));
    }
    let refusal = &finding.filter(|it| before(scene).is_some() || !it.offers.is_empty())?.refusal;
    let first_line = refusal.detail.lines().next().unwrap_or_default();
    Some(if refusal.reason == Reason::ElementGone {
        FailureKind::Regression.because(first_line)
    } else {
        let diagnosis = FailureKind::Unknown.because(format!("Too little evidence. {first_line}")).suggesting(
                "Run `locmend heal --dry-run`, which has more evidence, and asks you about an element that it cannot prove.",
            );
        let has_offer = finding.is_some_and(|it| !it.offers.is_empty());
        Diagnosis { has_successor: has_offer && before(scene).is_some(), ..diagnosis }
    })
}
