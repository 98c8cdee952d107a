//! What the page says of an element that a test missed.

use super::traffic::HASTY_MS;
use super::{Diagnosis, Kind, Scene, veto};
use crate::heal::outcome::{Reason, Refusal};
use crate::locator::Locator;
use crate::page::recording::{Outcome, RequestKind, Step, only_looks};
use crate::page::{Node, Page};
use crate::relocate::choose::Goal;
use crate::relocate::infer::{Hints, infer};
use crate::relocate::matcher::{Matcher, Verdict};
use crate::relocate::{self, review};
use crate::text::{regex, words};

/// The step that found nothing. A count or a look that does not wait passes, and the assertion after it fails.
pub fn missing_step<'a>(scene: &Scene<'a>) -> Option<&'a Step> {
    let is_empty_look = |step: &&Step| {
        scene.symptom.locator.is_none()
            && only_looks(&step.action)
            && !step.expects_absence
            && step.sight().is_some()
            && step.hits().is_empty()
    };
    scene
        .step
        .filter(|_| scene.symptom.missed().is_some())
        .or_else(|| scene.last_step().filter(is_empty_look).filter(|step| hit_before(scene, step).is_some()))
}

fn hit_before<'a>(scene: &Scene<'a>, step: &Step) -> Option<Vec<Node<'a>>> {
    let green = scene.green?;
    let earlier =
        scene.recording?.steps.iter().filter(|it| it.outcome == Outcome::Passed && it.locator == step.locator);
    Some(green.elements_of(green.hit(&step.locator, earlier.filter(|it| it.started < step.started).count())?))
}

/// The elements that the failing locator hit in the last green run.
fn before<'a>(scene: &Scene<'a>) -> Option<Vec<Node<'a>>> {
    hit_before(scene, missing_step(scene)?)
}

fn miss<'a>(scene: &Scene<'a>) -> Option<(&'a Locator, &'a Page)> {
    let step = missing_step(scene)?;
    Some((scene.symptom.missed().unwrap_or(&step.locator), &step.sight()?.page))
}

pub fn wrong_page(scene: &Scene) -> Option<Diagnosis> {
    let (_, page) = miss(scene)?;
    let names = format!("{} {}", scene.test_name, scene.error);
    let refusal = veto::wrong_page(scene.recording, page, before(scene).map(|old| old[0].page), &names)?;
    let diagnosis = Kind::Regression.because(&refusal.detail).suggesting(
        "Check why the application sends the test there. If its login has expired, renew the test's account or saved session.",
    );
    Some(Diagnosis { key: Some(refusal.detail), is_proven: true, ..diagnosis })
}

/// The element is there under another description.
pub fn drift(scene: &Scene) -> Option<Diagnosis> {
    let (locator, page) = miss(scene).filter(|(locator, page)| veto::still_there(page, locator).is_none())?;
    let step = missing_step(scene)?;
    let link = page.broken_link(&locator.links).unwrap_or(locator.links.len().checked_sub(1)?);
    let is_playwright = scene.recording?.is_playwright;
    let place = relocate::Scene { page, locator, link, action: &step.action, is_playwright };
    let hints = Hints { variable: "", test: scene.test_name, owned: Vec::new(), rename: None };
    let guess =
        || Some(infer(place, &hints).ranking).filter(|it| it.verdict == Verdict::Found).map(|it| it.candidates[0].node);
    let Some(old) = before(scene) else {
        let found = guess().filter(|_| review::guarded_meaning(&place).is_none())?;
        return Some(Kind::SelectorDrift.because(format!("One element fits the locator's words: {}", found.summary())));
    };
    let matcher = Matcher::new(old[0].page, page);
    let ranking = matcher.rank(old[0]);
    let favourite = ranking.candidates.first().map(|it| it.node);
    let found = match ranking.verdict {
        Verdict::Found => favourite,
        _ if old.len() > 1 => old.iter().take(20).find_map(|member| matcher.counterpart(*member)),
        Verdict::Ambiguous => favourite.filter(|it| guess() == Some(*it)),
        Verdict::Gone => None,
    }?;
    // A rewording that keeps the sense has a replacement that passes the review.
    let says_otherwise = || found.text() != old[0].text() && Goal::exactly(place, vec![found]).best(1).is_empty();
    Some(if found.is_hidden() && !old[0].is_hidden() {
        Kind::Regression.because(format!("The element is on the page, but hidden: {}", found.summary()))
    } else if let Some(meaning) = review::guarded_meaning(&place).filter(|it| *it == "state" || says_otherwise()) {
        Kind::Regression.because(format!(
            "The element is there, but no longer has the {meaning} that the locator checks: {}",
            found.summary()
        ))
    } else {
        let mut diagnosis = Kind::SelectorDrift.because("The element of the last green run is still on the page:");
        diagnosis.evidence.extend([format!("- {}", old[0].summary()), format!("+ {}", found.summary())]);
        if scene.symptom.missed().is_some() {
            diagnosis
        } else {
            diagnosis.suggesting(format!(
                "Update {locator} by hand. The test reads it without waiting, so heal sees no miss to mend."
            ))
        }
    })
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
            return Some(Kind::Timing.because(refusal.detail));
        }
    }
    let is_usual = scene.green.is_some_and(|green| green.pages.last().and_then(loading_sign).is_some());
    // With every answer in, a page that still shows it after a real wait is stuck rather than slow.
    let has_data = scene.recording?.requests.iter().any(|it| it.kind == RequestKind::Data);
    let is_hasty = step.ended - step.started < if has_data { 500.0 } else { HASTY_MS };
    let sign = loading_sign(page).filter(|_| !is_usual && is_hasty)?;
    Some(Kind::Timing.because(format!("The page was still loading when the test gave up: {}", sign.summary())))
}

/// Nothing took the element's place.
pub fn missing(scene: &Scene) -> Option<Diagnosis> {
    let (locator, page) = miss(scene)?;
    if let Some(refusal) = veto::still_there(page, locator) {
        let kind = if refusal.detail.starts_with(veto::MAY_BE_HIDDEN) { Kind::Unknown } else { Kind::Regression };
        return Some(kind.because(refusal.detail));
    }
    let old = before(scene)?[0];
    let ranking = Matcher::new(old.page, page).rank(old);
    let said = words(old.text());
    let says_it_too = |it: &Node| words(it.text()).iter().any(|word| said.contains(word));
    let is_unsaid = only_looks(&missing_step(scene)?.action)
        && !said.is_empty()
        && !ranking.candidates.iter().take(3).any(|it| says_it_too(&it.node));
    Some(match ranking.verdict {
        _ if is_unsaid => Kind::Regression.because(format!("Nothing like it has the text of {}", old.summary())),
        Verdict::Gone => Kind::Regression.because(format!("Nothing on the page takes the place of {}", old.summary())),
        _ => Kind::Unknown
            .because(format!("Too little evidence. No one element clearly took the place of {}", old.summary()))
            .suggesting("Run `locmend heal --dry-run`, which also reads the source and the application's commits, and lists the nearest elements."),
    })
}
