//! The built-in search. It proposes locators for the likeliest elements, and keeps what the judge makes of them.

pub mod hidden;

use crate::rules::judge::{Answer, Approval, Case, Judge, Proposer, Question, Reason, Refusal, Seen, Witness};
use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, Page};
use crate::web::recording::Action;
use crate::web::relocate::Scene;
use crate::web::relocate::choose::locators_for;
use crate::web::relocate::infer::{Hints, infer};
use crate::web::relocate::matcher::{Candidate, Ranking, Verdict};
use crate::web::relocate::remnant::remnant;
use crate::web::relocate::slots::marks;

/// How many members of a list are asked where they went.
const LIST_SAMPLE: usize = 20;
const MOST_OFFERS: usize = 3;
const MOST_LISTED: usize = 10;
/// How many locators are tried for an element before it counts as having none.
const MOST_TRIED: usize = 400;
/// A rival with a lower share of the leader's score is no candidate for a question.
const RIVAL_SHARE: f64 = 0.8;

pub struct Finding {
    /// For one element, best first.
    pub approved: Vec<Approval>,
    /// If nothing is approved: one for each plausible element, likeliest first.
    pub offers: Vec<Offer>,
    /// Why nothing is approved, should that be so.
    pub refusal: Refusal,
}

#[derive(Debug, Clone)]
pub struct Offer {
    pub links: Vec<Link>,
    pub question: Question,
}

impl Finding {
    pub fn without_page() -> Self {
        let detail = "No trace or saved page shows the failure, and without a page only a model can propose a fix.";
        Self { approved: Vec::new(), offers: Vec::new(), refusal: Reason::NoEvidence.because(detail) }
    }
}

/// The links that may have broken, likeliest first.
pub fn suspects(locator: &Locator, page: Option<&Page>, has_green_run: bool) -> Vec<usize> {
    let named = (0..locator.links.len())
        .rev()
        .filter(|link| !matches!(locator.links[*link], Link::Nth(_)) && !locator.links[*link].is_passage());
    let Some(page) = page else { return named.collect() };
    let first_empty = page.broken_link(&locator.links).unwrap_or(usize::MAX);
    // An earlier link may still match something, though no longer the right thing; only a green run can tell.
    named.filter(|link| *link <= first_empty).take(if has_green_run { usize::MAX } else { 1 }).collect()
}

/// `can_write` says whether the source could hold some links, which a question has to show.
pub fn find(judge: &Judge, most_approved: usize, can_write: &dyn Fn(&[Link]) -> bool) -> Finding {
    let Some(seen) = judge.seen() else { return Finding::without_page() };
    let (mut approved, mut offers, mut refusals) = (Vec::new(), Vec::<Offer>::new(), Vec::new());
    for subject in plausible(seen) {
        let (mut offer, mut refusal) = (None, None::<Refusal>);
        for links in proposals(seen, subject) {
            match judge.decide(&links, Proposer::Search) {
                Answer::Approved(approval) => approved.push(approval),
                Answer::Question(question) if offer.is_none() && can_write(&links) => {
                    // Another spelling may keep the text or the state, but it cannot prove the element.
                    let is_settled = question.doubt.reason != Reason::MeaningChanged;
                    offer = Some(Offer { links, question });
                    if is_settled && approved.is_empty() {
                        break;
                    }
                }
                Answer::Question(_) => {}
                Answer::Refused(new) => {
                    refusal = refusal.filter(|it| it.reason != Reason::NoSoundLocator).or(Some(new));
                }
            }
            if approved.len() == most_approved {
                break;
            }
        }
        if !approved.is_empty() {
            offers.clear();
            refusals = vec![(subject, None)];
            break;
        }
        let is_new = |new: &Offer| offers.iter().all(|it| it.question.element != new.question.element);
        offers.extend(offer.filter(|it| is_new(it) && offers.len() < MOST_OFFERS));
        refusals.push((subject, refusal));
    }
    if approved.is_empty()
        && offers.is_empty()
        && let Some(link) = seen.witness().and_then(Witness::foreseen_link)
        && let Answer::Approved(approval) = judge.decide(&[link], Proposer::Search)
    {
        approved.push(approval);
    }
    if approved.is_empty()
        && let Some(witness) = seen.witness()
        && let Some(opener) = hidden::section_opener(witness.members[0], seen.case.scene.page)
        && offers.iter().all(|offer| offer.question.element == Some(opener.id))
    {
        return Finding { approved, offers: Vec::new(), refusal: hidden::behind_opener(opener) };
    }
    let refusal = offers.first().map_or_else(|| why_not(seen, refusals.first()), |it| it.question.doubt.clone());
    Finding { approved, offers, refusal }
}

/// For a locator alone, with no test around it. `None` when it cannot be run on a saved page.
pub fn by_words<'a>(page: &'a Page, locator: &'a Locator) -> Option<Ranking<'a>> {
    let found = page.find_likely(&locator.links)?;
    let Some(link) = page.broken_link(&locator.links) else {
        let verdict = if found.len() == 1 { Verdict::Found } else { Verdict::Ambiguous };
        let still = |node| Candidate {
            node,
            score: 1.0,
            reasons: vec!["the locator still matches it".to_owned()],
            doubt: None,
        };
        return Some(Ranking { verdict, candidates: found.into_iter().take(MOST_LISTED).map(still).collect() });
    };
    let (scene, hints) =
        (Scene { page, locator, link, action: Action::UNKNOWN, is_playwright: true }, Hints::default());
    let mut ranking = infer(scene, &hints).ranking;
    let judge = Judge::new(Case { scene, green: None, hints, is_ambiguous: false, other_run: None, sent: None });
    let approved = find(&judge, 1, &|_| false).approved.first().and_then(Approval::element);
    match ranking.candidates.iter().position(|it| Some(it.node.id) == approved) {
        Some(place) => ranking.candidates[..=place].rotate_right(1),
        None if ranking.verdict == Verdict::Found => ranking.verdict = Verdict::Ambiguous,
        None => {}
    }
    Some(ranking)
}

/// The best links for an element that a model would be allowed to choose.
pub fn allowed_for<'a>(judge: &Judge<'a>, element: Node<'a>, can_write: &dyn Fn(&[Link]) -> bool) -> Option<Vec<Link>> {
    let seen = judge.seen()?;
    let mut proposals = subjects_for(seen, element).into_iter().flat_map(|subject| proposals(seen, subject));
    let settled = proposals.find_map(|links| match judge.decide(&links, Proposer::Model) {
        Answer::Approved(it) => (it.element() == Some(element.id) && can_write(&links)).then_some(Some(links)),
        Answer::Question(it) => {
            (it.element == Some(element.id) && it.doubt.reason != Reason::MeaningChanged).then_some(None)
        }
        Answer::Refused(_) => None,
    });
    settled.flatten()
}

/// What the broken link itself may have to match for the whole locator to hit `element`.
fn subjects_for<'a>(seen: &Seen<'a>, element: Node<'a>) -> Vec<Node<'a>> {
    let scene = &seen.case.scene;
    let later = &scene.locator.links[scene.link + 1..];
    if later.iter().all(|link| matches!(link, Link::Nth(_) | Link::HasText { .. })) {
        return vec![element];
    }
    let leads_to_it = |holder: &Node<'a>| holder.find(later).is_some_and(|found| found.contains(&element));
    let holders: Vec<Node> = scene.page.elements().filter(|it| it.contains(element)).collect();
    holders.into_iter().rev().filter(leads_to_it).take(MOST_OFFERS).collect()
}

/// The elements that the broken link itself may have meant, likeliest first.
fn plausible<'a>(seen: &Seen<'a>) -> Vec<Node<'a>> {
    let leaders = |ranking: &Ranking<'a>| -> Vec<Node<'a>> {
        let least = ranking.candidates.first().map_or(0.0, |best| best.score * RIVAL_SHARE);
        let wanted = match ranking.verdict {
            Verdict::Found => 1,
            Verdict::Ambiguous => MOST_OFFERS + 1,
            Verdict::Gone => 0,
        };
        ranking.candidates.iter().take(wanted).filter(|it| it.score >= least).map(|it| it.node).collect()
    };
    let scene = &seen.case.scene;
    let mut subjects: Vec<Node> = match seen.witness() {
        Some(witness) => {
            let (pages, whole) = (&witness.pages, witness.members[0]);
            let own = pages.successor(witness.subject).map(|(it, _)| it);
            let proven = pages.successor(whole).map(|(it, _)| it);
            let member = witness.members.iter().take(LIST_SAMPLE).find_map(|old| pages.matcher.counterpart(*old));
            let member = member.or_else(|| witness.like_member());
            let below = proven.or(member).into_iter().chain(leaders(&witness.ranking()));
            let ranked = leaders(&pages.matcher.rank(witness.subject));
            let layers = own.into_iter().flat_map(|it| witness.layers_of(it));
            let holders = below.flat_map(|it| subjects_for(seen, it));
            let unranked = pages.namesake(witness.subject).into_iter().chain(pages.only_link_like(witness.subject));
            layers.chain(own).chain(ranked).chain(holders).chain(unranked).collect()
        }
        None if seen.case.is_ambiguous => scene.reached_with(std::slice::from_ref(scene.old_link())),
        None => {
            let inference = seen.inference();
            let guessed = inference
                .guesses
                .iter()
                .flat_map(|it| scene.reached_with(&it.replacement.links).into_iter().take(MOST_OFFERS));
            let namesakes = inference.namesakes.iter().flat_map(|it| subjects_for(seen, *it));
            guessed.chain(remnant(*scene).filter(|_| inference.guesses.is_empty())).chain(namesakes).collect()
        }
    };
    let mut known = Vec::new();
    subjects.retain(|it| {
        !known.contains(it) && {
            known.push(*it);
            true
        }
    });
    subjects.truncate(MOST_OFFERS * 2);
    subjects
}

/// Links that match `subject`: the guesses that keep the locator's meaning, and then whatever else names it.
fn proposals<'a>(seen: &Seen<'a>, subject: Node<'a>) -> impl Iterator<Item = Vec<Link>> {
    let (scene, hints) = (seen.case.scene, &seen.case.hints);
    let renamed = hints.rename.map(|(was, is)| vec![scene.old_link().map_values(&mut |value| value.replace(was, is))]);
    let guesses = seen.witness().is_none().then(|| &seen.inference().guesses).into_iter().flatten();
    let has_names = marks(std::slice::from_ref(scene.old_link())).iter().all(|mark| !mark.is_text());
    let by_rule = seen.witness().filter(|_| has_names).map(|witness| vec![witness.renamed_link()]);
    let own = renamed.into_iter().chain(by_rule).chain(guesses.map(|guess| guess.replacement.links.clone()));
    let own = own.filter(move |links| scene.reached_with(links).contains(&subject));
    own.chain(std::iter::once(()).flat_map(move |()| locators_for(scene, subject))).take(MOST_TRIED)
}

/// `first` is the likeliest element, with what the judge held against it.
fn why_not(seen: &Seen, first: Option<&(Node, Option<Refusal>)>) -> Refusal {
    let scene = &seen.case.scene;
    let (sought, best) = match seen.witness() {
        Some(witness) => (witness.members[0].as_code(), witness.ranking().candidates.first().map(|it| it.node)),
        None => {
            (crate::base::text::ticked(scene.locator), seen.inference().ranking.candidates.first().map(|it| it.node))
        }
    };
    let gone = |nearest: String| {
        Reason::ElementGone.because(format!("Nothing on the page takes the place of {sought}.{nearest}"))
    };
    let is_proven = |element: Node| {
        seen.witness().is_some_and(|it| it.pages.successor(it.subject).is_some_and(|(it, _)| it == element))
    };
    match first {
        Some((_, Some(Refusal { reason: Reason::WrongElement, detail }))) => {
            gone(format!("\nThe nearest locator is not taken: {detail}."))
        }
        Some((element, Some(Refusal { reason: Reason::ElementHidden, .. }))) => hidden::refusal(*element),
        Some((element, None)) if !seen.case.is_ambiguous => unwritable(*element, ""),
        Some((element, Some(fault))) if is_proven(*element) => unwritable(*element, &fault.detail),
        Some(_) if seen.case.is_ambiguous => Reason::Ambiguous
            .because("The locator matches several elements, and nothing tells the one that it meant from the others."),
        _ => gone(best.map(|it| format!("\nNearest, but not it:\n{}", it.summary())).unwrap_or_default()),
    }
}

fn unwritable(element: Node, fault: &str) -> Refusal {
    let why = if fault.is_empty() { String::new() } else { format!("\nOf the nearest one, {fault}.") };
    Reason::NoSoundLocator
        .because(format!("No sound locator can be written in this place for {}.{why}", element.as_code()))
}

#[cfg(test)]
mod tests;
