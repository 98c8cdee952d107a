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
/// How much of its text a row or a section has to keep to be the same one.
const SAME_TEXT: f32 = 0.75;
const MIN_SURROUNDINGS: f32 = 0.4;
const MIN_SURROUNDINGS_IF_REWORDED: f32 = 0.5;
/// Equal, but for rounding.
const SAME_HANDLE: f32 = 0.99;
/// More than half of their words agree.
const ALIKE: f32 = 0.6;

/// The row or card of an element that has twins, and that of the nearest twin.
#[derive(Clone, Copy)]
pub struct Records {
    own: Index,
    twin: Index,
}

impl Matcher<'_> {
    /// Whether the target was one of several twins, and the pick's row or card does not say what the target's did.
    pub(super) fn is_in_another_record(&self, target: Index, pick: Index) -> bool {
        let [old, new] = &self.outlines;
        let mut handles = old[target].handles.iter().filter(|it| self.vocabulary.is_once_on_each_page(**it));
        if handles.any(|handle| new[pick].handles.contains(handle)) {
            return false;
        }
        let Some(Records { own, twin }) = *self.records[target].get_or_init(|| records(old, target)) else {
            return false;
        };
        !new.ancestors(pick).any(|above| {
            let (to_own, to_twin) = (self.glance(own, above), self.glance(twin, above));
            [(Clue::Wording, SAME_TEXT), (Clue::Handle, SAME_HANDLE), (Clue::Content, SAME_TEXT)]
                .into_iter()
                .any(|(clue, needed)| to_own[clue].likeness >= needed && to_own[clue].likeness > to_twin[clue].likeness)
        })
    }

    /// Whether only its wording speaks for the pick, and its form, dialog or section goes by another name.
    pub(super) fn is_in_another_section(&self, target: Index, pick: Index) -> bool {
        let changes = self.changes(target, pick);
        let (before, now) = (sections(&self.outlines[0], target), sections(&self.outlines[1], pick));
        let (Some(old), Some(new)) = (before.first(), now.first()) else { return false };
        let agree = |old: &(Index, Phrase), new: &(Index, Phrase)| {
            self.vocabulary.extends(old.1, new.1)
                || self.vocabulary.likeness(old.1, new.1) >= ALIKE
                || self.changes(old.0, new.0).handle == Change::Kept
                || self.glance(old.0, new.0)[Clue::Wording].likeness >= SAME_TEXT
        };
        let is_still_within = now.iter().any(|new| agree(old, new));
        let has_only_left_a_part = before.iter().any(|old| agree(old, new));
        changes.handle != Change::Kept && changes.address != Change::Kept && !is_still_within && !has_only_left_a_part
    }

    /// Whether the target's neighbours went to one place while the pick stands among copies of them in another,
    /// as when a link left the header and the footer still repeats it.
    pub(super) fn is_among_copies(&self, target: Index, pick: Index) -> bool {
        let [old, new] = &self.outlines;
        let beside_pick = companions(new, pick, 2 * COMPANIONS);
        let (mut originals, mut copies) = (0, 0);
        for companion in companions(old, target, COMPANIONS) {
            let text = old[companion].text();
            let mut namesakes = beside_pick.iter().filter(|it| new[**it].text() == text).peekable();
            if namesakes.peek().is_none() {
                continue;
            }
            let best = self.vocabulary.has_multiplied(text).then(|| self.best_namesake(companion)).flatten();
            if best.is_none_or(|best| namesakes.any(|it| new.are_nested(*it, best))) {
                originals += 1;
            } else {
                copies += 1;
            }
        }
        copies > originals
    }

    /// A lone copy of the target passes for a landmark, so the place of each namesake is not asked.
    fn best_namesake(&self, old: Index) -> Option<Index> {
        let ranked = self.ranked(Side::Old, old).iter().map(|it| it.index);
        let namesakes = ranked.filter(|it| self.outlines[1][*it].text() == self.outlines[0][old].text());
        let scored = namesakes.map(|it| (it, self.evidence(old, it).without_place().score()));
        scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(index, _)| index)
    }

    /// Whether the pick keeps too little of the target's surroundings, and no handle vouches for the move.
    pub(super) fn is_in_unrelated_part(&self, target: Index, pick: Index) -> bool {
        let (evidence, changes) = (self.evidence(target, pick), self.changes(target, pick));
        let kept = [Clue::Group, Clue::Neighbours, Clue::Ancestors].map(|clue| evidence[clue].likeness);
        let needed = if changes.wording == Change::Kept { MIN_SURROUNDINGS } else { MIN_SURROUNDINGS_IF_REWORDED };
        changes.handle != Change::Kept && kept.iter().sum::<f32>() / 3.0 < needed
    }
}

fn records(outline: &Outline, index: Index) -> Option<Records> {
    let element = &outline[index];
    let is_twin = |other: &Index| {
        let it = &outline[*other];
        it.text() == element.text()
            && (it.text().is_some()
                || (it.wording, it.classes, it.icon) == (element.wording, element.classes, element.icon))
            && (it.kind.tag, it.is_hidden) == (element.kind.tag, element.is_hidden)
            && !outline.contains(*other, index)
    };
    let nearest = [(0..index).rfind(is_twin), (element.end..outline.elements.len()).find(is_twin)];
    // Of two ancestors, the later one in the document is the nearer.
    let twin = nearest.into_iter().flatten().max_by_key(|twin| outline.common_ancestor(index, *twin))?;
    let line =
        |of: Index, without: Index| outline.ancestors(of).take_while(move |above| !outline.contains(*above, without));
    let tag = |above: Index| outline[above].kind.tag;
    let is_built_alike = line(index, twin).map(tag).eq(line(twin, index).map(tag));
    let (own, twin) = (line(index, twin).last()?, line(twin, index).last()?);
    (is_built_alike && outline[own].text() != outline[twin].text()).then_some(Records { own, twin })
}

/// The nearest elements with a text of their own, up to `count` on each side.
fn companions(outline: &Outline, index: Index, count: usize) -> Vec<Index> {
    let is_named = |it: &Index| outline[*it].end == it + 1 && outline[*it].text().is_some();
    let earlier = (0..index).rev().filter(is_named).take(count);
    earlier.chain((outline[index].end..outline.elements.len()).filter(is_named).take(count)).collect()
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
