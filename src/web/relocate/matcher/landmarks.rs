//! The elements that plainly are on both pages, and where others stand among them.

use super::outline::{Index, Outline};
use super::vocabulary::{ByHash, Side, Vocabulary, real};
use std::ops::Range;

/// How many landmarks on each side of an element are asked, since the nearest may itself have moved.
const REACH: usize = 3;

/// One page's landmarks. A landmark bears a text, a handle or an address that each page has exactly once.
pub struct Landmarks {
    /// For each element and for the page's end, how many landmarks come before.
    before: Vec<usize>,
    /// For each landmark, its number on the other page.
    partners: Vec<usize>,
}

/// Where an element stands, in numbers of landmarks.
pub struct Standing {
    inside: Range<usize>,
    /// Those in the smallest container that holds more landmarks than the element does.
    group: Range<usize>,
}

impl Landmarks {
    pub fn of(outlines: &[Outline; 2], vocabulary: &Vocabulary) -> [Self; 2] {
        let [old, new] = outlines.each_ref().map(|outline| {
            let mut bearers = vec![None; vocabulary.size()];
            for (index, element) in outline.elements.iter().enumerate() {
                // A container's text starts with its content's, so only a leaf is known by its text.
                let wording = &element.wording[usize::from(element.end > index + 1)..];
                for phrase in element.handles.iter().chain(wording).chain(&element.address[..1]) {
                    if vocabulary.is_once_on_each_page(*phrase) {
                        bearers[phrase.index()] = Some(index);
                    }
                }
            }
            bearers
        });
        let mut taken = outlines.each_ref().map(|outline| vec![false; outline.elements.len()]);
        let mut pairs = Vec::new();
        for (old, new) in old.into_iter().zip(new).filter_map(|(old, new)| old.zip(new)) {
            if !taken[0][old] && !taken[1][new] {
                (taken[0][old], taken[1][new]) = (true, true);
                pairs.push((old, new));
            }
        }
        let [mut old, mut new] = taken.map(|taken| {
            let counts = taken.iter().scan(0, |count, taken| {
                *count += usize::from(*taken);
                Some(*count)
            });
            Self { before: std::iter::once(0).chain(counts).collect(), partners: vec![0; pairs.len()] }
        });
        for (old_index, new_index) in pairs {
            let (old_number, new_number) = (old.before[old_index], new.before[new_index]);
            (old.partners[old_number], new.partners[new_number]) = (new_number, old_number);
        }
        [old, new]
    }

    pub fn standings(&self, outline: &Outline) -> Vec<Standing> {
        let mut standings: Vec<Standing> = Vec::with_capacity(outline.elements.len());
        for (index, element) in outline.elements.iter().enumerate() {
            let inside = self.before[index]..self.before[element.end];
            let group = match element.parent.map(|parent| &standings[parent]) {
                Some(above) if above.inside == inside => above.group.clone(),
                Some(above) => above.inside.clone(),
                None => inside.clone(),
            };
            standings.push(Standing { inside, group });
        }
        standings
    }

    /// From 0 to 1: how nearly `there` has the landmarks before and after it that `here` has.
    pub fn same_slot(&self, here: &Standing, there: &Standing) -> f32 {
        let nearness =
            |(steps, gap): (usize, Option<usize>)| gap.map_or(0.0, |gap| 1.0 / real(1 + steps.max(gap)).sqrt());
        let earlier = self.partners[..here.inside.start].iter().rev().map(|it| there.inside.start.checked_sub(it + 1));
        let later = self.partners[here.inside.end..].iter().map(|it| it.checked_sub(there.inside.end));
        let both_first = here.inside.start == 0 && there.inside.start == 0;
        let both_last = here.inside.end == self.partners.len() && there.inside.end == self.partners.len();
        f32::midpoint(
            earlier.take(REACH).enumerate().map(nearness).fold(f32::from(both_first), f32::max),
            later.take(REACH).enumerate().map(nearness).fold(f32::from(both_last), f32::max),
        )
    }

    /// The share of the landmarks grouped with `here` that are grouped with `there`.
    pub fn same_group(&self, here: &Standing, there: &Standing) -> Option<f32> {
        let earlier = (here.group.start..here.inside.start).rev().take(REACH);
        self.share_within(earlier.chain((here.inside.end..here.group.end).take(REACH)), &there.group)
    }

    /// The share of the landmarks inside `here` that are inside `there`.
    pub fn same_content(&self, here: &Standing, there: &Standing) -> Option<f32> {
        self.share_within(here.inside.clone().step_by(1 + here.inside.len() / (2 * REACH)), &there.inside)
    }

    fn share_within(&self, numbers: impl Iterator<Item = usize>, range: &Range<usize>) -> Option<f32> {
        let (within, all) = numbers.fold((0, 0), |(within, all), number| {
            (within + usize::from(range.contains(&self.partners[number])), all + 1)
        });
        (all > 0).then(|| real(within) / real(all))
    }
}

/// For each old element inside a part that each page has once and unchanged, its place in the new copy.
pub fn unchanged(outlines: &[Outline; 2]) -> Vec<Option<Index>> {
    let [old, new] = outlines;
    let mut copies: ByHash<([usize; 2], Index)> = ByHash::default();
    copies.reserve(old.elements.len());
    for side in [Side::Old, Side::New] {
        for (index, element) in outlines[side as usize].elements.iter().enumerate() {
            let (counts, last) = copies.entry(element.fingerprint).or_default();
            counts[side as usize] += 1;
            *last = index;
        }
    }
    let mut places: Vec<Option<Index>> = Vec::with_capacity(old.elements.len());
    for (index, element) in old.elements.iter().enumerate() {
        let inherited = element.parent.and_then(|parent| Some(places[parent]? + index - parent));
        let own = || copies.get(&element.fingerprint).filter(|(counts, _)| *counts == [1, 1]).map(|(_, copy)| *copy);
        places.push(inherited.or_else(own).filter(|place| *place < new.elements.len()));
    }
    places
}
