//! Says where an element of an old page is on a new one, by matching the two pages as wholes.

mod address;
mod company;
mod evidence;
pub mod kind;
mod landmarks;
mod lookalike;
mod outline;
#[cfg(test)]
mod tests;
mod verdict;
mod vocabulary;

use crate::web::page::{Node, Page};
use landmarks::{Landmarks, Standing};
use outline::{Index, Outline};
use std::cell::OnceCell;
pub use verdict::Doubt;
use vocabulary::{Side, Vocabulary};

const MAX_CANDIDATES: usize = 10;
/// How many elements get a full comparison after a glance at all of them.
const SHORTLIST: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Found,
    Ambiguous,
    Gone,
}

#[derive(Debug)]
pub struct Ranking<'a> {
    pub verdict: Verdict,
    /// Best first, whatever the verdict.
    pub candidates: Vec<Candidate<'a>>,
}

#[derive(Debug)]
pub struct Candidate<'a> {
    pub node: Node<'a>,
    /// From 0 to 1.
    pub score: f64,
    pub reasons: Vec<String>,
    /// What keeps the best candidate from being taken.
    pub doubt: Option<String>,
}

impl Candidate<'_> {
    pub fn explanation(&self) -> Vec<String> {
        self.reasons.iter().cloned().chain(self.doubt.iter().map(|doubt| format!("but {doubt}"))).collect()
    }
}

/// Two pages, read once for any number of questions. Each pair of values is the old page's, then the new page's.
pub struct Matcher<'a> {
    vocabulary: Vocabulary,
    outlines: [Outline<'a>; 2],
    landmarks: [Landmarks; 2],
    standings: [Vec<Standing>; 2],
    unchanged: Vec<Option<Index>>,
    records: Vec<OnceCell<Option<company::Records>>>,
    rankings: [Vec<OnceCell<Vec<Scored>>>; 2],
}

#[derive(Debug, Clone, Copy)]
struct Scored {
    index: Index,
    score: f32,
}

impl<'a> Matcher<'a> {
    pub fn new(old: &'a Page, new: &'a Page) -> Self {
        let mut vocabulary = Vocabulary::new();
        let outlines = [Outline::new(old, Side::Old, &mut vocabulary), Outline::new(new, Side::New, &mut vocabulary)];
        vocabulary.weigh();
        let landmarks = Landmarks::of(&outlines, &vocabulary);
        let standings = [0, 1].map(|side| landmarks[side].standings(&outlines[side]));
        let unchanged = landmarks::unchanged(&outlines);
        let rankings = outlines.each_ref().map(|outline| vec![OnceCell::new(); outline.elements.len()]);
        let records = vec![OnceCell::new(); unchanged.len()];
        Self { vocabulary, outlines, landmarks, standings, unchanged, records, rankings }
    }

    /// Where `target`, an element of the old page, went.
    pub fn rank(&self, target: Node<'a>) -> Ranking<'a> {
        let gone = || Ranking { verdict: Verdict::Gone, candidates: Vec::new() };
        let Some(target) = self.outlines[0].index_of(target) else { return gone() };
        let Some((pick, doubt)) = self.decide(target) else { return gone() };
        let others = self.ranked(Side::Old, target).iter().filter(|other| other.index != pick.index);
        let candidate = |it: &Scored| Candidate {
            node: self.outlines[1][it.index].node,
            // A wrapper that outscored the pick did so on the pick's clues.
            score: it.score.min(pick.score).into(),
            reasons: self.evidence(target, it.index).reasons(),
            doubt: None,
        };
        let mut candidates: Vec<_> = std::iter::once(&pick).chain(others).take(MAX_CANDIDATES).map(candidate).collect();
        candidates[0].doubt = doubt.map(|doubt| self.explain(doubt));
        Ranking { verdict: doubt.map_or(Verdict::Found, Doubt::verdict), candidates }
    }

    /// The old element that this new element clearly is, if that is neither the target nor a wrapper or part of it.
    pub fn other_identity(&self, target: Node<'a>, candidate: Node<'a>) -> Option<Node<'a>> {
        let [old, new] = &self.outlines;
        self.owner(old.index_of(target)?, new.index_of(candidate)?).map(|owner| old[owner].node)
    }

    /// What the two pages hold against this new element being the target, apart from its own names.
    pub fn objection(&self, target: Node<'a>, candidate: Node<'a>) -> Option<Doubt> {
        let [old, new] = &self.outlines;
        old.index_of(target)
            .zip(new.index_of(candidate))
            .map_or(Some(Doubt::OtherPart), |(old, new)| self.doubt_about(old, new))
    }

    /// The same, without any rival's claim.
    pub fn objection_to_place(&self, target: Node<'a>, candidate: Node<'a>) -> Option<Doubt> {
        let [old, new] = &self.outlines;
        self.doubt_of_place(old.index_of(target)?, new.index_of(candidate)?)
    }

    /// The other old element to which an objection would give the new one.
    pub fn claimant(&self, doubt: Doubt) -> Option<Node<'a>> {
        let (Doubt::Contested(rival) | Doubt::Another(rival)) = doubt else { return None };
        Some(self.outlines[0][rival].node)
    }

    /// The other old element that has as good a claim to the new one, if that is all that speaks against it.
    pub fn rival_for(&self, target: Node<'a>, candidate: Node<'a>) -> Option<Node<'a>> {
        self.claimant(self.objection(target, candidate).filter(|doubt| matches!(doubt, Doubt::Contested(_)))?)
    }

    /// Where an old element confidently is on the new page.
    pub fn counterpart(&self, old: Node<'a>) -> Option<Node<'a>> {
        self.place_of(self.outlines[0].index_of(old)?).map(|place| self.outlines[1][place].node)
    }

    fn place_of(&self, old: Index) -> Option<Index> {
        self.decide(old).filter(|(_, doubt)| doubt.is_none()).map(|(pick, _)| pick.index)
    }

    /// The elements of the other page that are most like this one, best first.
    fn ranked(&self, side: Side, index: Index) -> &[Scored] {
        self.rankings[side as usize][index].get_or_init(|| {
            let pair = |other: Index| if side == Side::Old { (index, other) } else { (other, index) };
            let best_first = |a: &Scored, b: &Scored| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index));
            let glance = |other: Index| {
                let (old, new) = pair(other);
                Scored { index: other, score: self.glance(old, new).score() }
            };
            let mut scored: Vec<Scored> =
                (0..self.outlines[side.other() as usize].elements.len()).map(glance).collect();
            if scored.len() > SHORTLIST {
                scored.select_nth_unstable_by(SHORTLIST, best_first);
                scored = scored[..SHORTLIST].to_vec();
            }
            for other in &mut scored {
                let (old, new) = pair(other.index);
                other.score = self.evidence(old, new).score();
            }
            scored.sort_by(best_first);
            scored
        })
    }
}
