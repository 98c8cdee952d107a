//! The one place that decides whether a new locator may be written. It reads no file and runs nothing.
//!
//! Approval needs evidence that holds in any language. Word lists and scores may rank and veto, but never approve.

mod answer;
mod columns;
mod context;
mod expected;
mod forms;
mod green;
mod handles;
mod looks;
mod naming;
mod next_step;
mod reading;
mod records;
mod refusal;
mod renaming;
mod sameness;
mod successor;
mod typo;
mod unaided;
mod vetoes;
mod view;
mod wording;

pub use answer::{Answer, Approval, Question};
pub use green::{Green, Sent, Witness};
pub use refusal::{Reason, Refusal};
pub use successor::Pages;
pub use vetoes::may_be_tracking;
pub use wording::Wording;

use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, Page};
use crate::web::relocate::infer::Hints;
use crate::web::relocate::{Scene, review};
use answer::{Doubt, Ground};
use std::ops::Range;
use unaided::Unaided;

/// How many elements a model may choose from.
const SHORTLIST: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proposer {
    Search,
    Model,
    Person,
}

/// Everything that is known of one broken link.
pub struct Case<'a> {
    pub scene: Scene<'a>,
    pub green: Option<Green<'a>>,
    pub hints: Hints<'a>,
    /// The locator matched several elements rather than none.
    pub is_ambiguous: bool,
    /// The same page in another run of the same build.
    pub other_run: Option<&'a Page>,
    /// What a trial showed.
    pub sent: Option<&'a Sent>,
}

pub struct Judge<'a> {
    locator: &'a Locator,
    replaced: Range<usize>,
    seen: Option<Seen<'a>>,
}

/// A case with a page, and the evidence that has been drawn from it.
pub struct Seen<'a> {
    pub case: Case<'a>,
    witness: Option<Witness<'a>>,
    unaided: Unaided<'a>,
}

/// What some links hit, and whether that is what the test meant.
struct Weighed<'a> {
    element: Option<Node<'a>>,
    proof: Result<Ground, Doubt>,
}

impl<'a> Judge<'a> {
    pub fn new(case: Case<'a>) -> Self {
        let (scene, witness) = (case.scene, case.green.map(|green| Witness::new(case.scene, green)));
        let seen = Seen { witness, unaided: Unaided::new(scene), case };
        Self { locator: scene.locator, replaced: scene.link..scene.link + 1, seen: Some(seen) }
    }

    /// For a failure of which no page could be had.
    pub fn without_page(locator: &'a Locator, replaced: Range<usize>) -> Self {
        Self { locator, replaced, seen: None }
    }

    pub fn seen(&self) -> Option<&Seen<'a>> {
        self.seen.as_ref()
    }

    pub fn replaced(&self) -> Range<usize> {
        self.replaced.clone()
    }

    /// Whether `links` may take the broken ones' place. When in doubt, it gives the lower answer.
    pub fn decide(&self, links: &[Link], proposer: Proposer) -> Answer {
        let (old, case) = (&self.locator.links[self.replaced()], self.seen.as_ref().map(|seen| &seen.case));
        if let Some(fault) = review::objection(old, links, case.map(|case| &case.scene)) {
            return Doubt::unsound(fault).answer(None, false);
        }
        let Weighed { element, proof } = match &self.seen {
            Some(seen) => seen.weigh(links),
            None => Weighed { element: None, proof: Err(Doubt::Unproven("no page shows what it hits")) },
        };
        let is_listed = self.seen.as_ref().zip(element).is_none_or(|(seen, it)| seen.is_shortlisted(it));
        let ground = match (expected::uphold(old, links, case, element, proof), proposer) {
            (
                Err(Doubt::Unproven(_) | Doubt::Against(_) | Doubt::Tied | Doubt::Checked(_)) | Ok(_),
                Proposer::Person,
            ) => Ground::Person,
            (Ok(ground), _) => ground,
            (Err(Doubt::Unproven(_)), Proposer::Model) if self.seen.is_none() => Ground::ModelAlone,
            (Err(Doubt::Unproven(_)), Proposer::Model) if is_listed => Ground::Model,
            (Err(doubt), _) => {
                let can_be_tried = |seen: &Seen<'a>| element.is_some_and(|it| seen.can_try(it));
                return doubt
                    .answer(element, matches!(doubt, Doubt::Unproven(_)) && self.seen.iter().any(can_be_tried));
            }
        };
        let element = element.map(|it| it.id);
        Answer::Approved(Approval { replaced: self.replaced(), links: links.to_vec(), ground, element })
    }
}

impl<'a> Seen<'a> {
    fn weigh(&self, links: &[Link]) -> Weighed<'a> {
        let Case { scene, hints, other_run, .. } = &self.case;
        let Some(found) = scene.run_with(links) else {
            return Weighed {
                element: None,
                proof: Err(Doubt::unsound("it cannot be checked against the saved page")),
            };
        };
        let is_list = scene.wants_list() || self.witness.as_ref().is_some_and(Witness::is_of_list);
        if let Some(fault) = review::objection_on_page(scene, links, is_list, *other_run) {
            return Weighed { element: None, proof: Err(Doubt::unsound(fault)) };
        }
        let Weighed { element, proof } = match &self.witness {
            Some(witness) => witness.weigh(&self.case, links, &found),
            None => self.unaided.weigh(&self.case, links, &found),
        };
        let is_unfit = found.first().is_some_and(|_| !found.iter().any(|it| scene.suits(*it)));
        let proof = match (proof, element) {
            (Err(doubt @ (Doubt::Another(_) | Doubt::Unsound(_))), _) => Err(doubt),
            (_, Some(it)) if is_unfit && it.is_hidden() => Err(Doubt::Hidden),
            _ if is_unfit => Err(Doubt::Another("it does not suit the action".to_owned())),
            (Err(_), Some(it)) if hints.is_owned(it) => {
                Err(Doubt::Another("another locator, which still works, stands for it".to_owned()))
            }
            (proof, _) => proof,
        };
        Weighed { element, proof }
    }

    pub fn witness(&self) -> Option<&Witness<'a>> {
        self.witness.as_ref()
    }

    pub fn inference(&self) -> &crate::web::relocate::infer::Inference<'a> {
        self.unaided.inference(&self.case.hints)
    }

    /// The elements that the whole locator may have meant, likeliest first.
    pub fn shortlist(&self) -> Vec<Node<'a>> {
        let ranked = match &self.witness {
            Some(witness) => witness.candidates(),
            None => self.inference().ranking.candidates.iter().map(|it| it.node).collect(),
        };
        ranked.into_iter().take(SHORTLIST).collect()
    }

    fn is_shortlisted(&self, element: Node<'a>) -> bool {
        self.shortlist().contains(&element)
    }

    fn can_try(&self, element: Node<'a>) -> bool {
        self.case.sent.is_none() && self.witness.as_ref().is_some_and(|witness| witness.can_try(element))
    }
}
