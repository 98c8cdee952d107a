//! Tells an element that changed from another one that took its place.

use super::Matcher;
use super::evidence::{Clue, Evidence};
use super::kind::Family;
use super::outline::{Element, Index, Outline};
use super::vocabulary::Phrase;
use crate::base::text::words;

const ALIKE: f32 = 0.6;
const REWORDED: f32 = 0.3;
const IN_PLACE: f32 = 0.75;

/// What became of one of an element's names: its wording, its handles or its address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// A word gave way to another, as from "Cancel order" to "Cancel subscription".
    Replaced,
    /// One of the two has no such name.
    Unknown,
    /// Words were only added or dropped.
    Extended,
    Kept,
}

pub struct Changes {
    pub wording: Change,
    pub handle: Change,
    pub address: Change,
}

impl Matcher<'_> {
    pub(super) fn changes(&self, target: Index, pick: Index) -> Changes {
        let (old, new) = (&self.outlines[0][target], &self.outlines[1][pick]);
        let address = match self.worst_change(&old.address[..2], &new.address[..2]) {
            Change::Kept if self.change(&old.address[2..], &new.address[2..]) == Change::Replaced => Change::Extended,
            change => change,
        };
        // What the target shared with others, as radio buttons do a name and fields a placeholder, does not vouch for it.
        let own = |phrase: Phrase| if self.vocabulary.was_shared(phrase) { Phrase::NONE } else { phrase };
        let wording = match self.change(&old.wording[..2], &new.wording[..2]) {
            Change::Replaced => self.change(&[old.wording[0], old.wording[1], own(old.wording[2])], &new.wording),
            _ => self.change(&old.wording, &new.wording),
        };
        let handle = match self.change(&old.handles, &new.handles) {
            Change::Kept => self.change(&old.handles.map(own), &new.handles).max(Change::Extended),
            change => change,
        };
        Changes { wording, handle, address }
    }

    /// For parts that all have to agree, each with its like.
    fn worst_change(&self, old: &[Phrase], new: &[Phrase]) -> Change {
        let changes = old.iter().zip(new).map(|(old, new)| self.change(&[*old], &[*new]));
        changes.filter(|change| *change != Change::Unknown).min().unwrap_or(Change::Unknown)
    }

    /// For alternatives, of which one is enough.
    fn change(&self, old: &[Phrase], new: &[Phrase]) -> Change {
        let pairs = old.iter().flat_map(|old| new.iter().map(move |new| (*old, *new)));
        let changes = pairs.filter(|(old, new)| old.is_some() && new.is_some()).map(|(old, new)| match () {
            () if old == new => Change::Kept,
            () if self.vocabulary.extends(old, new) => Change::Extended,
            () => Change::Replaced,
        });
        changes.max().unwrap_or(Change::Unknown)
    }

    /// Whether the pick can do what the target did: a label is not its field, nor a list item its link.
    pub(super) fn plays_the_part(&self, target: Index, pick: Index, evidence: &Evidence) -> bool {
        let (old, new) = (self.outlines[0][target].kind, self.outlines[1][pick].kind);
        let changes = self.changes(target, pick);
        let says_the_same = evidence[Clue::Wording].likeness >= ALIKE;
        match (old.is_interactive(), new.is_interactive()) {
            _ if old.family == new.family && old.family != Family::Structure => true,
            (true, true) => changes.handle == Change::Kept || changes.wording == Change::Kept,
            (true, false) => {
                // Where the tag is the same, only a `role` attribute went.
                let is_marked_alike = changes.handle == Change::Kept
                    || evidence[Clue::Classes].likeness >= ALIKE
                    || (old.tag == new.tag && changes.wording == Change::Kept);
                says_the_same && is_marked_alike && new.tag != "label"
            }
            (false, _) => old.likeness(new) >= ALIKE || says_the_same || evidence[Clue::Content].likeness >= ALIKE,
        }
    }

    /// Whether something of the pick's own, and not only its place, says that it is the target.
    pub(super) fn bears_its_name(&self, target: Index, pick: Index, evidence: &Evidence) -> bool {
        use Change::{Extended, Kept, Replaced, Unknown};
        let Changes { wording, handle, address } = self.changes(target, pick);
        let is_in_place = evidence[Clue::Slot].likeness >= IN_PLACE;
        let holds_the_same =
            evidence[Clue::Content].likeness >= IN_PLACE && !self.outlines[0][target].kind.is_interactive();
        match (wording, handle, address) {
            (Kept, _, _) | (_, Kept, _) => true,
            _ if holds_the_same => true,
            (Replaced, Replaced, _) => false,
            (Extended, Extended, _) | (Extended | Unknown, _, Kept) => true,
            (Unknown, Unknown, Extended) if self.has_the_same_lone_path(target, pick) => true,
            _ if !is_in_place => false,
            (_, _, Kept)
            | (Extended, _, Extended | Unknown)
            | (Unknown, Extended, Unknown)
            | (Unknown, Extended | Unknown, Extended) => true,
            _ => self.has_other_marks(target, pick, evidence),
        }
    }

    /// What may still speak for a pick that stands in the target's place without any of its names.
    fn has_other_marks(&self, target: Index, pick: Index, evidence: &Evidence) -> bool {
        let (old, new) = (&self.outlines[0][target], &self.outlines[1][pick]);
        let Changes { wording, handle, address } = self.changes(target, pick);
        let classes = self.change(&[old.classes], &[new.classes]);
        let has_its_classes =
            classes >= Change::Extended && self.vocabulary.likeness(old.classes, new.classes) >= ALIKE;
        let icon = self.worst_change(&old.icon, &new.icon);
        let is_uncontradicted = ![wording, handle, address, icon].contains(&Change::Replaced);
        match old.kind.family {
            Family::Control => {
                (is_uncontradicted && (has_its_classes || icon == Change::Kept))
                    || class_recalls_wording(old, new)
                    || self.submits_the_same_form(target, pick)
            }
            Family::Field | Family::Toggle => {
                // The text before a field is often its label in all but markup.
                let has_its_caption = old.neighbours == new.neighbours && wording != Change::Replaced;
                let has_its_own_class = is_uncontradicted
                    && old.classes == new.classes
                    && self.vocabulary.is_once_on_each_page(old.classes);
                old.kind.role == new.kind.role
                    && (has_its_caption || has_its_own_class || evidence[Clue::Wording].likeness >= ALIKE)
            }
            Family::Picture if wording == Change::Unknown => new.kind.family == Family::Picture,
            // Nothing is done to a text, so a rewording in the same place passes, unless `success` became `error`.
            _ => {
                let both_are_silent = evidence[Clue::Wording].strength == 0.0;
                let is_reworded = evidence[Clue::Wording].likeness >= REWORDED && classes != Change::Replaced;
                let is_marked_alike = classes == Change::Kept || (has_its_classes && wording != Change::Replaced);
                both_are_silent || is_marked_alike || handle == Change::Extended || is_reworded
            }
        }
    }

    fn has_the_same_lone_path(&self, target: Index, pick: Index) -> bool {
        let path = self.outlines[0][target].address[0];
        path == self.outlines[1][pick].address[0] && self.vocabulary.is_once_on_each_page(path)
    }

    fn submits_the_same_form(&self, target: Index, pick: Index) -> bool {
        let forms = form_submitted_by(&self.outlines[0], target).zip(form_submitted_by(&self.outlines[1], pick));
        forms.is_some_and(|(old, new)| {
            self.changes(old, new).address != Change::Replaced
                && self.glance(old, new)[Clue::Content].likeness >= IN_PLACE
        })
    }
}

/// Whether both keep a class that names what the old wording said and the new does not, as `checkout-btn` would.
fn class_recalls_wording(old: &Element, new: &Element) -> bool {
    let said = |element: &Element| words(&format!("{} {}", element.node.text(), element.node.name()));
    let (before, now) = (said(old), said(new));
    let kept = old.node.classes().filter(|class| new.node.classes().any(|other| other == *class));
    kept.flat_map(words).any(|word| word.len() > 2 && before.contains(&word) && !now.contains(&word))
}

/// The form that has fields, and this as its only way to send them.
fn form_submitted_by(outline: &Outline, button: Index) -> Option<Index> {
    let submits = |element: &Element| {
        matches!(
            (element.kind.tag, element.node.attribute("type")),
            ("button", None) | ("button" | "input", Some("submit"))
        )
    };
    let form = outline.ancestors(button).find(|above| outline[*above].kind.tag == "form")?;
    let parts = form..outline[form].end;
    let has_field = parts.clone().any(|part| outline[part].kind.family == Family::Field && !outline[part].is_hidden);
    (has_field && parts.filter(|part| submits(&outline[*part])).eq([button])).then_some(form)
}
