//! Whether the best candidate is the element, or only the nearest thing to it.

use super::evidence::Clue;
use super::kind::Family;
use super::outline::Index;
use super::vocabulary::Side;
use super::{Matcher, Scored, Verdict};

const MIN_SCORE: f32 = 0.45;
const MIN_LEAD: f32 = 0.08;

/// Why the best candidate is not taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Weak,
    Another(Index),
    Replaced,
    Tied,
    Contested(Index),
}

impl Doubt {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Weak | Self::Another(_) | Self::Replaced => Verdict::Gone,
            Self::Tied | Self::Contested(_) => Verdict::Ambiguous,
        }
    }
}

impl Matcher<'_> {
    /// Of an element, its wrappers and its parts, which share most clues, the one that plays the target's part.
    pub(super) fn exact(&self, target: Index, ranked: &[Scored]) -> Option<Scored> {
        let (old, new) = (&self.outlines[0][target], &self.outlines[1]);
        let best = *ranked.first()?;
        let plays_part = |it: &Scored| {
            let kind = new[it.index].kind;
            old.kind.family != Family::Plain && old.kind.likeness(kind) >= 0.6
        };
        let is_close = |it: &&Scored| {
            new.are_nested(best.index, it.index)
                && self.glance(target, it.index)[Clue::Wording].likeness + 0.2
                    >= self.glance(target, best.index)[Clue::Wording].likeness
        };
        Some(ranked.iter().filter(is_close).copied().find(plays_part).unwrap_or(best))
    }

    pub(super) fn doubt(&self, target: Index, pick: Scored, ranked: &[Scored]) -> Option<Doubt> {
        let [old, new] = &self.outlines;
        if pick.score < MIN_SCORE {
            return Some(Doubt::Weak);
        }
        let is_unchanged = self.unchanged[target] == Some(pick.index);
        let claims = self.ranked(Side::New, pick.index);
        for claim in claims.iter().filter(|claim| !is_unchanged && !old.are_nested(claim.index, target)) {
            if claim.score > pick.score {
                return Some(Doubt::Another(claim.index));
            }
            if claim.score > pick.score - MIN_LEAD && !self.belongs_elsewhere(Side::Old, *claim, pick.index) {
                return Some(Doubt::Contested(claim.index));
            }
        }
        if self.is_replaced(target, pick.index) {
            return Some(Doubt::Replaced);
        }
        let mut rivals =
            ranked.iter().filter(|it| it.score > pick.score - MIN_LEAD && !new.are_nested(it.index, pick.index));
        (!is_unchanged && rivals.any(|rival| !self.belongs_elsewhere(Side::New, *rival, target))).then_some(Doubt::Tied)
    }

    /// Whether a rival for `partner` has a clearly better match of its own.
    fn belongs_elsewhere(&self, side: Side, rival: Scored, partner: Index) -> bool {
        let other = &self.outlines[side.other() as usize];
        let matches = self.ranked(side, rival.index);
        matches
            .first()
            .is_some_and(|best| !other.are_nested(best.index, partner) && best.score > rival.score + MIN_LEAD / 2.0)
    }

    fn is_replaced(&self, target: Index, pick: Index) -> bool {
        let evidence = self.glance(target, pick);
        let names = [Clue::Wording, Clue::Handle, Clue::Address].map(|clue| evidence[clue]);
        names.iter().any(|it| it.is_compared) && names.iter().all(|it| it.likeness < 0.6)
    }

    /// The old element, apart from the target's wrappers and parts, that a new one clearly is.
    pub(super) fn owner(&self, target: Index, candidate: Index) -> Option<Index> {
        let claims = self.ranked(Side::New, candidate);
        let best = claims.first().filter(|best| !self.outlines[0].are_nested(best.index, target))?;
        (best.score > self.evidence(target, candidate).score() && self.place_of(best.index) == Some(candidate))
            .then_some(best.index)
    }
}
