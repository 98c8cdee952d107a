//! A selector in which each name that the page has lost gives way to one that ends in the same words.

use super::slots::{Form, SlotKind, Source, slots};
use super::{Replacement, Scene, costs};
use crate::base::text::words;
use crate::web::locator::Link;
use std::collections::BTreeSet;

/// For each lost name.
const MOST_NAMES: usize = 6;
/// Each is run on the page.
const MOST_SELECTORS: usize = 40;

/// A release that puts a prefix before its names breaks every step of a selector at once.
pub fn with_longer_names(scene: &Scene) -> Vec<Replacement> {
    let Link::Selector(strategy, selector) = scene.old_link() else { return Vec::new() };
    let mut selectors = vec![(selector.clone(), 0)];
    // From the end, so that the earlier spans stay true.
    for slot in slots(*strategy, selector).into_iter().rev() {
        let SlotKind::Value { source, value, form } = slot.kind else { continue };
        let Some(names) = longer_names(scene, &source, &value, form) else { continue };
        let changed = selectors.iter().flat_map(|(selector, added)| {
            let (before, after) = (&selector[..slot.span.start], &selector[slot.span.end..]);
            names.iter().map(move |(more, name)| (format!("{before}{name}{after}"), added + more))
        });
        selectors = changed.take(MOST_SELECTORS).collect();
    }
    let replacement = |(selector, added): (String, u32)| Replacement {
        links: vec![Link::Selector(*strategy, selector)],
        cost: costs::LONGER_NAMES + costs::TIE_BREAK * f64::from(added),
    };
    selectors.into_iter().filter(|(_, added)| *added > 0).map(replacement).collect()
}

/// As they would be written, each with the number of words that it adds, fewest first. `None` if the name is not lost.
fn longer_names(scene: &Scene, source: &Source, old: &str, form: Form) -> Option<Vec<(u32, String)>> {
    let on_page: BTreeSet<String> = scene.page.elements().flat_map(|element| source.values_on(element)).collect();
    if source.is_text() || on_page.contains(old) {
        return None;
    }
    let ending = words(old);
    let longer = on_page.iter().filter_map(|name| {
        let added = words(name).strip_suffix(&ending[..]).map(<[String]>::len).filter(|added| *added > 0)?;
        Some((u32::try_from(added).ok()?, form.write(name)?))
    });
    Some(longer.collect::<BTreeSet<_>>().into_iter().take(MOST_NAMES).collect())
}
