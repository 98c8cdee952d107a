//! Whether the best candidate is the element, or only the nearest thing to it.

use super::evidence::Clue;
use super::kind::Family;
use super::lookalike::Change;
use super::outline::Index;
use super::vocabulary::Side;
use super::{Matcher, Scored, Verdict};

const MIN_SCORE: f32 = 0.45;
const MIN_LEAD: f32 = 0.08;
const SAME_KIND: f32 = 0.6;
/// How much less like the target in wording a wrapper or a part may be than the leader.
const WORDING_SLACK: f32 = 0.2;

/// Why the best candidate is not taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Weak,
    /// It is this other element of the old page.
    Another(Index),
    /// It is this wrapper or part of the target, which outlived it.
    Leftover(Index),
    OtherPart,
    Renamed,
    OtherRecord,
    OtherSection,
    AmongCopies,
    UnrelatedPart,
    Tied,
    /// This other element of the old page has as good a claim to it.
    Contested(Index),
}

impl Doubt {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Weak | Self::Another(_) | Self::Leftover(_) | Self::OtherPart | Self::OtherRecord => Verdict::Gone,
            Self::Renamed
            | Self::OtherSection
            | Self::AmongCopies
            | Self::UnrelatedPart
            | Self::Tied
            | Self::Contested(_) => Verdict::Ambiguous,
        }
    }
}

impl Matcher<'_> {
    pub fn explain(&self, doubt: Doubt) -> String {
        let old = |index: Index| self.outlines[0][index].node.summary();
        match doubt {
            Doubt::Weak => "too little agrees".to_owned(),
            Doubt::Another(other) => format!("it already stood on the old page, as {}", old(other)),
            Doubt::Leftover(other) => format!("it is what remains of {}", old(other)),
            Doubt::OtherPart => "it is another kind of element".to_owned(),
            Doubt::Renamed => "it keeps none of the old names, so it may only fill the place".to_owned(),
            Doubt::OtherRecord => "it is in another row or card".to_owned(),
            Doubt::OtherSection => "it is in a section of another name".to_owned(),
            Doubt::AmongCopies => "it is in a copy of the group that held the element".to_owned(),
            Doubt::UnrelatedPart => "it is in an unrelated part of the page".to_owned(),
            Doubt::Tied => "another candidate fits as well".to_owned(),
            Doubt::Contested(other) => format!("it could as well be {}", old(other)),
        }
    }

    /// The best candidate, and what speaks against it.
    pub(super) fn decide(&self, target: Index) -> Option<(Scored, Option<Doubt>)> {
        // Inside a part that did not change at all, even twins are told apart by their order.
        let copy =
            self.outlines[0][target].parent.and_then(|parent| self.unchanged[parent]).and(self.unchanged[target]);
        let copy = copy.map(|index| Scored { index, score: self.evidence(target, index).score() });
        let is_beaten = |copy: &Scored| {
            let needed = copy.score + MIN_LEAD;
            needed <= 1.0 && self.ranked(Side::Old, target).first().is_some_and(|best| best.score >= needed)
        };
        if let Some(copy) = copy.filter(|copy| !is_beaten(copy)) {
            return Some((copy, self.doubt_of_company(target, copy.index)));
        }
        let ranked = self.ranked(Side::Old, target);
        let best = *ranked.first()?;
        let mut leaders = ranked.iter().take_while(|it| it.score > best.score - MIN_LEAD);
        let leader = leaders.find(|it| self.doubt_of_identity(target, it.index).is_none()).unwrap_or(&best);
        let pick = self.exact(target, *leader, ranked);
        let doubt = (pick.score < MIN_SCORE)
            .then_some(Doubt::Weak)
            .or_else(|| self.doubt_from_old_page(target, pick))
            .or_else(|| self.doubt_of_identity(target, pick.index))
            .or_else(|| self.doubt_of_company(target, pick.index))
            .or_else(|| self.is_tied(target, pick, ranked).then_some(Doubt::Tied));
        Some((pick, doubt))
    }

    pub(super) fn doubt_about(&self, target: Index, index: Index) -> Option<Doubt> {
        if self.place_of(target) == Some(index) {
            return None;
        }
        let pick = Scored { index, score: self.evidence(target, index).score() };
        (self.doubt_of_identity(target, index).filter(|doubt| *doubt == Doubt::OtherPart))
            .or_else(|| self.doubt_from_old_page(target, pick))
            .or_else(|| self.doubt_of_place(target, index))
    }

    pub(super) fn doubt_of_place(&self, target: Index, index: Index) -> Option<Doubt> {
        let is_weak = || self.evidence(target, index).score() < MIN_SCORE;
        self.doubt_of_company(target, index).or_else(|| is_weak().then_some(Doubt::Weak))
    }

    /// Of an element, its wrappers and its parts, which share most clues, the one that is of the target's kind.
    fn exact(&self, target: Index, leader: Scored, ranked: &[Scored]) -> Scored {
        let family = self.outlines[0][target].kind.family;
        let wording = |it: &Scored| self.glance(target, it.index)[Clue::Wording].likeness;
        let is_exact = |it: &Scored| {
            family != Family::Plain
                && self.fits(target, it.index) >= SAME_KIND
                && self.outlines[1].are_nested(leader.index, it.index)
                && wording(it) >= wording(&leader) - WORDING_SLACK
        };
        std::iter::once(&leader).chain(ranked).copied().find(is_exact).unwrap_or(leader)
    }

    /// The match has to be mutual.
    fn doubt_from_old_page(&self, target: Index, pick: Scored) -> Option<Doubt> {
        let [old, new] = &self.outlines;
        // A span may dissolve into its parent, which then says the same.
        let has_dissolved = self.changes(target, pick.index).wording == Change::Kept
            && (!old[target].kind.is_interactive() || new[pick.index].kind.is_interactive());
        let claims = self.ranked(Side::New, pick.index).iter().filter(|claim| claim.index != target);
        // An ARIA item is its own label, so the words that labelled a native control are no rival for it.
        let label = old.ancestors(target).find(|above| old[*above].kind.tag == "label");
        let label = label
            .filter(|_| old[target].kind.is_interactive() && old[target].kind.family == new[pick.index].kind.family);
        let is_caption =
            |it: Index| label.is_some_and(|label| old.contains(label, it)) && !old[it].kind.is_interactive();
        let claims = claims.filter(|claim| !is_caption(claim.index));
        claims.take_while(|claim| claim.score > pick.score - MIN_LEAD).find_map(|claim| {
            let is_stronger = claim.score > pick.score;
            if old.are_nested(claim.index, target) {
                let fits_better = self.fits(claim.index, pick.index) >= self.fits(target, pick.index);
                let wants_it =
                    || self.ranked(Side::Old, claim.index).first().is_some_and(|best| best.index == pick.index);
                (is_stronger && fits_better && !has_dissolved && wants_it()).then_some(Doubt::Leftover(claim.index))
            } else if is_stronger {
                Some(Doubt::Another(claim.index))
            } else {
                let is_serious =
                    self.could_be(claim.index, pick.index) && !self.belongs_elsewhere(Side::Old, *claim, pick.index);
                is_serious.then_some(Doubt::Contested(claim.index))
            }
        })
    }

    fn could_be(&self, old: Index, new: Index) -> bool {
        self.evidence(old, new).is_same_realm && self.doubt_of_identity(old, new).is_none()
    }

    fn fits(&self, old: Index, new: Index) -> f32 {
        self.outlines[0][old].kind.likeness(self.outlines[1][new].kind)
    }

    fn doubt_of_identity(&self, target: Index, pick: Index) -> Option<Doubt> {
        let evidence = self.glance(target, pick);
        if self.plays_the_part(target, pick, &evidence) {
            (!self.bears_its_name(target, pick, &evidence)).then_some(Doubt::Renamed)
        } else {
            Some(Doubt::OtherPart)
        }
    }

    fn doubt_of_company(&self, target: Index, pick: Index) -> Option<Doubt> {
        if self.is_in_another_record(target, pick) {
            Some(Doubt::OtherRecord)
        } else if self.is_in_another_section(target, pick) {
            Some(Doubt::OtherSection)
        } else if self.is_in_unrelated_part(target, pick) {
            Some(Doubt::UnrelatedPart)
        } else {
            self.is_among_copies(target, pick).then_some(Doubt::AmongCopies)
        }
    }

    fn is_tied(&self, target: Index, pick: Scored, ranked: &[Scored]) -> bool {
        let close = ranked.iter().take_while(|rival| rival.score > pick.score - MIN_LEAD);
        close
            .filter(|rival| !self.outlines[1].are_nested(rival.index, pick.index))
            .any(|rival| self.could_be(target, rival.index) && !self.belongs_elsewhere(Side::New, *rival, target))
    }

    /// Whether a rival for `partner` has a clearly better match of its own.
    fn belongs_elsewhere(&self, side: Side, rival: Scored, partner: Index) -> bool {
        let other = &self.outlines[side.other() as usize];
        let matches = self.ranked(side, rival.index);
        matches
            .first()
            .is_some_and(|best| !other.are_nested(best.index, partner) && best.score > rival.score + MIN_LEAD / 2.0)
    }

    /// The old element, apart from the target's wrappers and parts, that a new one clearly is.
    pub(super) fn owner(&self, target: Index, candidate: Index) -> Option<Index> {
        let claims = self.ranked(Side::New, candidate);
        let best = claims.first().filter(|best| !self.outlines[0].are_nested(best.index, target))?;
        (best.score > self.evidence(target, candidate).score() && self.place_of(best.index) == Some(candidate))
            .then_some(best.index)
    }
}
