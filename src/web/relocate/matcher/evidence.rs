//! How alike an old and a new element are, clue by clue.

use super::Matcher;
use super::outline::{Element, Index};
use super::vocabulary::{Phrase, real};

/// A clue that only one of the two has counts this much against them.
const ONE_SIDED: f32 = 0.3;
/// What is left of a score when only one of the two is hidden or in a frame, or they are in different rows.
const OTHER_REALM: f32 = 0.75;
const ANCESTORS_COMPARED: usize = 8;
/// From here on a reason says "same", and from the next "similar".
const SAME: f32 = 0.99;
const SIMILAR: f32 = 0.5;
/// Most containers are a `div`, so their tag says less than their names.
const TAG_WEIGHT: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clue {
    Wording,
    Handle,
    Address,
    Classes,
    Attributes,
    Kind,
    Content,
    Slot,
    Group,
    Neighbours,
    Ancestors,
    Position,
}

/// Each clue's weight when its value is rare, and its name in reasons.
const CLUES: [(Clue, f32, &str); 12] = [
    (Clue::Wording, 3.0, "text"),
    (Clue::Handle, 3.0, "id or name"),
    (Clue::Address, 1.5, "address"),
    (Clue::Classes, 1.0, "classes"),
    (Clue::Attributes, 0.5, "attributes"),
    (Clue::Kind, 1.0, "kind of element"),
    (Clue::Content, 1.0, "content"),
    (Clue::Slot, 1.0, "place on the page"),
    (Clue::Group, 0.7, "group"),
    (Clue::Neighbours, 0.7, "neighbouring text"),
    (Clue::Ancestors, 1.0, "ancestors"),
    (Clue::Position, 0.2, "place among its siblings"),
];

#[derive(Debug, Clone, Copy, Default)]
pub struct Agreement {
    /// From 0 to 1.
    pub likeness: f32,
    /// From 0, when neither element has the clue, to 1, when it is rare.
    pub strength: f32,
    /// Both have the clue.
    pub is_compared: bool,
}

impl Agreement {
    fn of(likeness: f32) -> Self {
        Self { likeness, strength: 1.0, is_compared: true }
    }
}

#[derive(Debug, Clone)]
pub struct Evidence {
    /// In the order of `Clue`.
    agreements: [Agreement; CLUES.len()],
    pub is_same_realm: bool,
}

impl std::ops::Index<Clue> for Evidence {
    type Output = Agreement;

    fn index(&self, clue: Clue) -> &Agreement {
        &self.agreements[clue as usize]
    }
}

impl Evidence {
    pub fn score(&self) -> f32 {
        let (mut agreed, mut total) = (0.0, 0.0);
        for (clue, weight, _) in CLUES {
            let agreement = self[clue];
            agreed += weight * agreement.strength * agreement.likeness;
            total += weight * agreement.strength;
        }
        agreed / total * if self.is_same_realm { 1.0 } else { OTHER_REALM }
    }

    pub fn without_place(mut self) -> Self {
        for clue in [Clue::Slot, Clue::Group, Clue::Neighbours] {
            self.agreements[clue as usize] = Agreement::default();
        }
        self
    }

    /// What agrees, then what differs among the clues that name an element.
    pub fn reasons(&self) -> Vec<String> {
        let compared = || CLUES.into_iter().filter(|(clue, ..)| self[*clue].is_compared);
        let agreeing = compared().filter_map(|(clue, _, name)| match self[clue].likeness {
            // Handles are compared by their words, so the id itself may have changed.
            SAME.. if !matches!(clue, Clue::Handle) => Some(format!("same {name}")),
            SIMILAR.. => Some(format!("similar {name}")),
            _ => None,
        });
        let names = compared().filter(|(clue, ..)| matches!(clue, Clue::Wording | Clue::Handle | Clue::Address));
        let differing = names.filter(|(clue, ..)| self[*clue].likeness < SIMILAR);
        agreeing.chain(differing.map(|(_, _, name)| format!("different {name}"))).collect()
    }
}

impl Matcher<'_> {
    /// Every clue but the ancestors, which cost too much to compare with a whole page.
    pub(super) fn glance(&self, old: Index, new: Index) -> Evidence {
        let (a, b) = (&self.outlines[0][old], &self.outlines[1][new]);
        let (here, there) = (&self.standings[0][old], &self.standings[1][new]);
        let [forth, back] = &self.landmarks;
        let both_ways = |forth: Option<f32>, back: Option<f32>| match (forth, back) {
            (None, None) => Agreement::default(),
            _ => Agreement::of(f32::midpoint(forth.unwrap_or_default(), back.unwrap_or_default())),
        };
        let is_container = a.end > old + 2 && b.end > new + 2;
        let neighbour = |at: usize| match (a.neighbours[at], b.neighbours[at]) {
            (Phrase::NONE, Phrase::NONE) => 1.0,
            (old, new) => self.vocabulary.likeness(old, new),
        };
        let agreements = [
            self.compare(&a.wording, &b.wording),
            self.compare(&a.handles, &b.handles),
            self.compare(&a.address, &b.address),
            self.compare(&[a.classes, a.icon[0], a.icon[1]], &[b.classes, b.icon[0], b.icon[1]]),
            self.compare(&[a.attributes], &[b.attributes]),
            Agreement::of(a.kind.likeness(b.kind)),
            if is_container {
                both_ways(forth.same_content(here, there), back.same_content(there, here))
            } else {
                Agreement::default()
            },
            Agreement::of(forth.same_slot(here, there)),
            both_ways(forth.same_group(here, there), back.same_group(there, here)),
            Agreement::of(f32::midpoint(neighbour(0), neighbour(1))),
            Agreement::default(),
            Agreement::of(f32::from(a.position == b.position)),
        ];
        Evidence { agreements, is_same_realm: a.is_hidden == b.is_hidden && a.is_framed == b.is_framed }
    }

    pub(super) fn evidence(&self, old: Index, new: Index) -> Evidence {
        let mut evidence = self.glance(old, new);
        evidence.agreements[Clue::Ancestors as usize] = Agreement::of(self.compare_ancestors(old, new));
        evidence.is_same_realm &= !self.is_in_another_record(old, new);
        evidence
    }

    /// Each phrase meets the one most like it, so a text may become a label, and a phrase that was only added costs nothing.
    #[inline]
    fn compare<const N: usize>(&self, old: &[Phrase; N], new: &[Phrase; N]) -> Agreement {
        let rarest = |phrases: &[Phrase; N]| {
            phrases.iter().filter(|it| it.is_some()).map(|it| self.vocabulary.rarity(*it)).fold(0.0, f32::max)
        };
        let (old_rarest, new_rarest) = (rarest(old), rarest(new));
        let strength = old_rarest.max(new_rarest);
        if old_rarest == 0.0 || new_rarest == 0.0 {
            return Agreement { likeness: 0.0, strength: ONE_SIDED * strength, is_compared: false };
        }
        Agreement { likeness: if old == new { 1.0 } else { self.likeness(old, new) }, strength, is_compared: true }
    }

    fn likeness<const N: usize>(&self, old: &[Phrase; N], new: &[Phrase; N]) -> f32 {
        let mut best = [[0.0_f32; N]; 2];
        for (i, a) in old.iter().enumerate().filter(|(_, phrase)| phrase.is_some()) {
            for (j, b) in new.iter().enumerate().filter(|(_, phrase)| phrase.is_some()) {
                let likeness = self.vocabulary.likeness(*a, *b);
                (best[0][i], best[1][j]) = (best[0][i].max(likeness), best[1][j].max(likeness));
            }
        }
        let mean = |best: [f32; N], phrases: &[Phrase; N]| {
            let rarities = phrases.iter().map(|phrase| self.vocabulary.rarity(*phrase));
            rarities.clone().zip(best).map(|(rarity, best)| rarity * best).sum::<f32>() / rarities.sum::<f32>()
        };
        mean(best[0], old).max(mean(best[1], new))
    }

    /// The two lines of ancestors are aligned in order, so that a wrapper may come or go; near ones count more.
    fn compare_ancestors(&self, old: Index, new: Index) -> f32 {
        let line = |side: usize, index: Index| -> Vec<&Element> {
            let outline = &self.outlines[side];
            outline.ancestors(index).take(ANCESTORS_COMPARED).map(|above| &outline[above]).collect()
        };
        let (old_line, new_line) = (line(0, old), line(1, new));
        let weight = |height: usize| 1.0 / real(height + 3);
        let mut best = [0.0_f32; ANCESTORS_COMPARED + 1];
        for (i, a) in old_line.iter().enumerate() {
            let previous = best;
            for (j, b) in new_line.iter().enumerate() {
                let paired = previous[j] + (weight(i) + weight(j)) * self.compare_containers(a, b);
                best[j + 1] = paired.max(previous[j + 1]).max(best[j]);
            }
        }
        let total: f32 = (0..old_line.len()).chain(0..new_line.len()).map(weight).sum();
        if total > 0.0 { best[new_line.len()] / total } else { 1.0 }
    }

    fn compare_containers(&self, a: &Element, b: &Element) -> f32 {
        let marks = [
            self.compare(&a.handles, &b.handles),
            self.compare(&[a.wording[1]], &[b.wording[1]]),
            self.compare(&[a.classes], &[b.classes]),
        ];
        let (mut agreed, mut total) = (TAG_WEIGHT * f32::from(a.kind.tag == b.kind.tag), TAG_WEIGHT);
        for mark in marks.iter().filter(|mark| mark.is_compared) {
            (agreed, total) = (agreed + mark.strength * mark.likeness, total + mark.strength);
        }
        agreed / total
    }
}
