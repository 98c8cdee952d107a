//! Tells an element from a copy of it in another row, section or menu.

use super::Matcher;
use super::evidence::Clue;
use super::kind::Family;
use super::lookalike::Change;
use super::outline::{Index, Outline};
use super::vocabulary::{Phrase, Side};

/// How many elements on each side of the target are asked where they went.
const COMPANIONS: usize = 2;
/// How far into a section its heading may stand, in elements.
const HEADING_REACH: usize = 8;

impl Matcher<'_> {
    /// Whether the target was one of several twins, and the pick's row or card does not say what the target's did.
    pub(super) fn is_in_another_record(&self, target: Index, pick: Index) -> bool {
        let [old, new] = &self.outlines;
        let names = |index: Index| {
            (old[index].kind.tag, old[index].wording, old[index].handles, old[index].address, old[index].classes)
        };
        let twins = (0..old.elements.len()).filter(|it| {
            names(*it) == names(target) && old[*it].is_hidden == old[target].is_hidden && !old.are_nested(*it, target)
        });
        let nearest =
            twins.max_by_key(|twin| (old.common_ancestor(target, *twin), std::cmp::Reverse(twin.abs_diff(target))));
        let Some(twin) = nearest else { return false };
        let record =
            |of: Index, without: Index| old.ancestors(of).take_while(|above| !old.contains(*above, without)).last();
        let (Some(own), Some(other)) = (record(target, twin), record(twin, target)) else { return false };
        if old[own].text() == old[other].text() {
            return false;
        }
        !new.ancestors(pick).any(|above| {
            let (to_own, to_other) = (self.glance(own, above), self.glance(other, above));
            [Clue::Wording, Clue::Handle, Clue::Content].into_iter().any(|clue| {
                let needed = if clue == Clue::Handle { 0.99 } else { 0.7 };
                to_own[clue].likeness >= needed && to_own[clue].likeness > to_other[clue].likeness
            })
        })
    }

    /// Whether only its wording speaks for the pick, and its form, dialog or section goes by another name.
    pub(super) fn is_in_another_section(&self, target: Index, pick: Index) -> bool {
        let changes = self.changes(target, pick);
        let (before, now) = (sections(&self.outlines[0], target), sections(&self.outlines[1], pick));
        let (Some(old), Some(new)) = (before.first(), now.first()) else { return false };
        let agree = |old: &(Index, Phrase), new: &(Index, Phrase)| {
            self.vocabulary.extends(old.1, new.1)
                || self.vocabulary.likeness(old.1, new.1) >= 0.6
                || self.changes(old.0, new.0).handle == Change::Kept
                || self.glance(old.0, new.0)[Clue::Content].likeness >= 0.75
        };
        let is_still_within = now.iter().any(|new| agree(old, new));
        let has_only_left_a_part = before.iter().any(|old| agree(old, new));
        changes.handle != Change::Kept && changes.address != Change::Kept && !is_still_within && !has_only_left_a_part
    }

    /// Whether the target's neighbours went to one place while the pick stands among copies of them in another,
    /// as when a link left the header and the footer still repeats it.
    pub(super) fn is_among_copies(&self, target: Index, pick: Index) -> bool {
        let [old, new] = &self.outlines;
        let is_named = |it: &Index| old[*it].end == it + 1 && old[*it].text().is_some() && !old.are_nested(*it, target);
        let earlier = (0..target).rev().filter(is_named).take(COMPANIONS);
        let later = (old[target].end..old.elements.len()).filter(is_named).take(COMPANIONS);
        let (mut with_pick, mut elsewhere) = (0, 0);
        for companion in earlier.chain(later).filter(|it| self.vocabulary.has_multiplied(old[*it].text())) {
            // A lone copy of the target passes for a landmark, so the companion's place must not be asked.
            let mut copies: Vec<(Index, f32)> = (self.ranked(Side::Old, companion).iter())
                .filter(|it| new[it.index].text() == old[companion].text() && self.is_unclaimed(it.index, companion))
                .map(|it| (it.index, self.evidence(companion, it.index).without_place().score()))
                .collect();
            copies.sort_by(|a, b| b.1.total_cmp(&a.1));
            let Some(&(best, _)) = copies.first() else { continue };
            let others = copies.iter().map(|(copy, _)| *copy).filter(|copy| !new.are_nested(*copy, best));
            // Of two ancestors, the later one in the document is the nearer.
            let Some(nearest) = others.map(|copy| new.common_ancestor(pick, copy)).max() else { continue };
            elsewhere += usize::from(nearest > new.common_ancestor(pick, best));
            with_pick += usize::from(nearest < new.common_ancestor(pick, best));
        }
        elsewhere > with_pick
    }

    fn is_unclaimed(&self, copy: Index, original: Index) -> bool {
        self.ranked(Side::New, copy).first().is_some_and(|claim| self.outlines[0].are_nested(claim.index, original))
    }

    /// Whether the pick shares nothing of the target's surroundings, and no handle vouches for the move.
    pub(super) fn is_among_strangers(&self, target: Index, pick: Index) -> bool {
        let evidence = self.evidence(target, pick);
        self.changes(target, pick).handle != Change::Kept
            && [Clue::Group, Clue::Neighbours, Clue::Ancestors].iter().all(|clue| evidence[*clue].likeness < 0.5)
    }
}

/// The named parts of the page that hold an element, nearest first.
fn sections(outline: &Outline, index: Index) -> Vec<(Index, Phrase)> {
    let named = |above: Index| {
        let section = &outline[above];
        let is_section = matches!(section.kind.tag, "form" | "fieldset" | "section" | "article" | "dialog")
            || matches!(section.kind.role, Some("dialog" | "alertdialog" | "region" | "group" | "form" | "tabpanel"));
        let heading = || {
            let mut start = (above..index).take(HEADING_REACH);
            start
                .find(|it| outline[*it].kind.family == Family::Heading && !outline.contains(*it, index))
                .map(|it| outline[it].text())
        };
        let name = is_section.then(|| Some(section.wording[1]).filter(|label| label.is_some()).or_else(heading))??;
        Some((above, name))
    };
    outline.ancestors(index).filter_map(named).take(HEADING_REACH).collect()
}
