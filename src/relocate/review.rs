//! What a reviewer would object to in a new locator, whoever proposed it.

use super::Scene;
use super::slots::{SlotKind, Source, slots};
use super::vocabulary::{coverage, is_state, keeps_numbers, looks_generated, says_the_same};
use crate::locator::{Link, Locator, Property, Relation, Strategy, Text};
use crate::text::{regex, words};

/// `scene` adds what the page and the action tell; without it, only the two locators are compared.
pub fn objection(old: &[Link], new: &[Link], scene: Option<&Scene>) -> Option<&'static str> {
    let spelt = |links: &[Link]| Locator::new(links.to_vec()).to_string();
    let (old_code, new_code) = (spelt(old), spelt(new));
    let grows = |pattern: &regex::Regex| pattern.find_iter(&new_code).count() > pattern.find_iter(&old_code).count();
    let (old_marks, new_marks) = (marks(old), marks(new));
    let is_new_and_generated = |(source, value): &(Source, String)| {
        *source != Source::Text && looks_generated(value) && !old_code.contains(value)
    };
    Some(if old == new {
        "it is the old locator"
    } else if grows(regex!(r"\b(?:first|last|nth|eq)\(|nth[-=]|:(?:first|last)\b|\[\d+\]|position\(\)")) {
        "it picks an element by its position"
    } else if grows(regex!(r"(?:^|['=(])/?(?:html|body)\b ?[/>\[]")) {
        "it is a path from the top of the page"
    } else if new_marks.iter().any(is_new_and_generated) {
        "it uses a generated id or class"
    } else if alternatives(new) > alternatives(old)
        || (new_marks.is_empty() && !old_marks.is_empty())
        || grows(regex!(r"\[[\w-]+[*^$]="))
    {
        "it is looser than the old locator"
    } else if checked_states(old, scene).iter().any(|state| !words(&new_code).contains(state)) {
        "it drops a state that the old locator checks"
    } else if changes_checked_text(old, new, scene) {
        "it changes the meaning of a text that the test checks"
    } else {
        return None;
    })
}

/// What the old locator checks besides finding its element, which a new one has to keep.
pub fn guarded_meaning(scene: &Scene) -> Option<&'static str> {
    let old = std::slice::from_ref(scene.old_link());
    let state = (!checked_states(old, Some(scene)).is_empty()).then_some("state");
    state.or_else(|| changes_checked_text(old, &[], Some(scene)).then_some("text"))
}

/// The ids, classes, attribute values and texts that the links go by.
fn marks(links: &[Link]) -> Vec<(Source, String)> {
    let of_link = |link: &Link| match link {
        Link::Selector(strategy, selector) => {
            let values = slots(*strategy, selector).into_iter().filter_map(|slot| match slot.kind {
                SlotKind::Value { source, value, .. } => Some((source, value)),
                _ => None,
            });
            values.collect()
        }
        Link::GetBy(Property::TestId, id) => vec![(Source::Attribute("data-testid".to_owned()), id.value().to_owned())],
        Link::GetBy(_, text) | Link::HasText { text, .. } => vec![(Source::Text, text.value().to_owned())],
        Link::Role(role) => role.name.iter().map(|name| (Source::Text, name.value().to_owned())).collect(),
        Link::Nested(_, inner) => marks(&inner.links),
        _ => Vec::new(),
    };
    links.iter().flat_map(of_link).filter(|(_, value)| !value.is_empty()).collect()
}

/// Comma lists, unions, `or` and patterns each let a locator match more.
fn alternatives(links: &[Link]) -> usize {
    let of_link = |link: &Link| match link {
        Link::Selector(Strategy::Css, selector) => {
            crate::locator::css::parse(selector).map_or(0, |list| list.len() - 1) + selector.matches(":is(").count()
        }
        Link::Selector(Strategy::XPath, path) => regex!(r"\|| or ").find_iter(path).count(),
        Link::Nested(relation, inner) => usize::from(*relation == Relation::Or) + alternatives(&inner.links),
        Link::GetBy(_, text)
        | Link::HasText { text, .. }
        | Link::Role(crate::locator::Role { name: Some(text), .. }) => match text {
            Text::Pattern { source, .. } => 1 + source.matches(['|', '*']).count(),
            _ => 0,
        },
        _ => 0,
    };
    links.iter().map(of_link).sum()
}

fn checked_states(links: &[Link], scene: Option<&Scene>) -> Vec<String> {
    let mut states = Vec::new();
    for link in links {
        match link {
            Link::Role(role) => {
                states.extend(role.options.iter().map(|(key, _)| key.clone()).filter(|key| is_state(key)));
            }
            Link::Selector(strategy, selector) => {
                let flags =
                    regex!(r"[:\[@](?:aria-|data-)?([a-z]+)").captures_iter(selector).map(|flag| flag[1].to_owned());
                states.extend(flags.filter(|flag| is_state(flag)));
                for slot in slots(*strategy, selector) {
                    let SlotKind::Value { source, value, .. } = &slot.kind else { continue };
                    let is_class = *source == Source::Class || *source == Source::Attribute("class".to_owned());
                    if is_class
                        || matches!(source, Source::Attribute(name) if name.ends_with("state") || name.ends_with("status"))
                    {
                        states.extend(words(value).pop().filter(|word| is_state(word)));
                    }
                    // A class that other elements still have was not renamed: this element has lost it.
                    let others = words(&selector.replacen(value, "", 1));
                    let is_asserted = *source == Source::Class
                        && slot.is_qualified
                        && slot.is_last
                        && coverage(&others, &words(value)) < 1.0;
                    states.extend(
                        scene
                            .filter(|scene| is_asserted && is_lost_class(scene, *strategy, selector, &slot, value))
                            .into_iter()
                            .flat_map(|_| words(value)),
                    );
                }
            }
            _ => {}
        }
    }
    states
}

fn is_lost_class(scene: &Scene, strategy: Strategy, selector: &str, slot: &super::slots::Slot, class: &str) -> bool {
    let Some(removal) = slot.removal.as_ref().filter(|_| scene.only_looks()) else { return false };
    let without = Link::Selector(strategy, format!("{}{}", &selector[..removal.start], &selector[removal.end..]));
    let has_class = |element: crate::page::Node| element.classes().any(|own| own == class);
    let found = scene.reached_with(&[without]);
    found.len() == 1
        && !has_class(found[0])
        && scene.page.elements().any(|other| other.tag() == found[0].tag() && has_class(other))
}

/// To look for a text and find it is itself a check of that text, and so is any number in a name.
fn changes_checked_text(old: &[Link], new: &[Link], scene: Option<&Scene>) -> bool {
    let texts = |links: &[Link]| {
        marks(links)
            .into_iter()
            .filter(|(source, _)| *source == Source::Text)
            .map(|(_, text)| text)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (old_text, new_text) = (texts(old), texts(new));
    let is_message = |link: &Link| match link {
        Link::Role(role) => !matches!(
            role.role.as_str(),
            "button" | "link" | "textbox" | "checkbox" | "combobox" | "tab" | "menuitem" | "img"
        ),
        Link::GetBy(property, _) => *property == Property::Text,
        Link::Selector(Strategy::LinkText | Strategy::PartialLinkText, _) => false,
        Link::Selector(_, selector) => {
            !regex!(r"^\*?=|(?:^|[/ >])(?:a|button|input|label)[\[:.#*=]").is_match(selector)
        }
        _ => true,
    };
    // An action that is not known may be a check.
    let is_checked = scene.is_none_or(|scene| {
        let is_last = scene.locator.links[scene.link + 1..].iter().all(|link| link.value().is_none());
        is_last && (scene.only_looks() || scene.action.is_empty())
    });
    let has_pattern = alternatives(old) > 0;
    let loses_number = !has_pattern && !keeps_numbers(&old_text, &new_text);
    loses_number
        || (is_checked && !old_text.is_empty() && old.iter().any(is_message) && !says_the_same(&old_text, &new_text))
}
