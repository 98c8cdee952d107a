//! Whether a page shows another tab, step or record in the same markup, so that the same words are another element.

use super::context::Spot;
use super::handles::own_words;
use super::reading::Leaf;
use super::renaming::is_restyled;
use super::wording::plain;
use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::relocate::generated::{is_generated, without_hash};
use crate::web::relocate::{is_presentational, is_test_attribute};

/// How many texts before an element, and after it, have to be there still when it has a sibling's name.
const COMPANY: [usize; 2] = [12, 2];
/// Among how many times as many texts they may now stand.
const MOST_GROWTH: usize = 2;

fn is_chosen(element: Node) -> bool {
    element.attribute("aria-selected") == Some("true")
        || element.attribute("aria-current").is_some_and(|value| value != "false")
        || element.classes().any(|class| regex!("(?i)(?:^|[-_])(?:active|selected|current)$").is_match(class))
}

/// The words of what is chosen before the element, and of everything else there that could be.
fn choices(spot: Spot) -> [Vec<String>; 2] {
    let is_before = |it: &Node| it.id < spot.element.id && !it.contains(spot.element) && !it.is_hidden();
    // The element may be one of the choices itself.
    let is_apart = |it: &Node| {
        it.parent().is_none_or(|group| {
            !group
                .children()
                .any(|peer| peer.tag() == it.tag() && peer.role() == it.role() && peer.contains(spot.element))
        })
    };
    let chosen: Vec<Node> =
        spot.reading.page.elements().filter(|it| is_chosen(*it)).filter(is_before).filter(is_apart).collect();
    let others = chosen.iter().flat_map(|it| {
        // A link's peers lie in the items beside its own.
        let item = it.parent().filter(|parent| parent.children().count() == 1).unwrap_or(*it);
        item.siblings().filter(move |other| *other != item)
    });
    [chosen.iter().map(|it| plain(it.text())).collect(), others.map(|it| plain(it.text())).collect()]
}

/// Whether both pages offer the same two choices, and have not chosen the same one.
pub fn is_switched(old: Spot, new: Spot) -> bool {
    let ([was, was_not], [is, is_not]) = (choices(old), choices(new));
    let has_lost = |chosen: &[String], other_chosen: &[String], other_rest: &[String]| {
        chosen.iter().any(|words| !other_chosen.contains(words) && other_rest.contains(words))
    };
    has_lost(&was, &is, &is_not) && has_lost(&is, &was, &was_not)
}

/// Whether two names have a part in common and a part that was exchanged, as `login-password` and `signup-password` do.
pub fn are_siblings(old: &str, new: &str, element: Node) -> bool {
    words(old).iter().any(|word| words(new).contains(word))
        && !is_within(old, new, element)
        && !is_within(new, old, element)
}

/// Whether the other name has every word that tells something, as `header-button-save` has of `btn-save`.
fn is_within(name: &str, other: &str, element: Node) -> bool {
    let other = words(other);
    own_words(name, element).iter().all(|word| {
        other.contains(word) || (word.len() > 2 && !word.contains(char::is_numeric) && other.concat().contains(word))
    })
}

/// Developers name the like parts of two forms, tabs or records in this way.
fn has_siblings_name(old: Node, new: Node) -> bool {
    let is_exchanged = |(name, value): &(String, String)| {
        let is_own = match name.as_str() {
            "id" | "name" => !is_generated(value),
            name => is_test_attribute(name) || name.starts_with("data-"),
        };
        is_own && new.attribute(name).is_some_and(|now| are_siblings(value, now, old))
    };
    let only_on = |one: Node, other: Node| -> Vec<String> {
        let own = one.classes().filter(|class| other.classes().all(|it| it != *class) && !is_presentational(class));
        own.map(|class| without_hash(class).to_owned()).collect()
    };
    // Where several of its classes changed, it was restyled.
    let is_class_exchanged =
        matches!((&only_on(old, new)[..], &only_on(new, old)[..]), ([was], [is]) if are_siblings(was, is, old));
    (is_class_exchanged && !is_restyled(old.page, new.page)) || old.attributes().iter().any(is_exchanged)
}

/// The texts on each side that `counts` and that say where the element stands, nearest first.
fn company<'r, 'a>(spot: Spot<'r, 'a>, factor: usize, counts: &dyn Fn(&Leaf) -> bool) -> [Vec<&'r str>; 2] {
    let own: Vec<String> = spot.reading.wording(spot.element).all().map(plain).collect();
    // The page behind a dialog is no part of it.
    let dialog = spot.dialog();
    let words = |leaf: &'r Leaf<'a>| {
        let tells = leaf.words.contains(char::is_alphabetic) && !leaf.is_stamp() && !own.contains(&leaf.words);
        (leaf.is_shown && tells && dialog.is_none_or(|it| it.contains(leaf.node)) && counts(leaf))
            .then_some(leaf.words.as_str())
    };
    let before = spot.reading.before(spot.element).iter().rev().filter_map(words);
    let after = spot.reading.after(spot.element).iter().filter_map(words);
    [before.take(COMPANY[0] * factor).collect(), after.take(COMPANY[1] * factor).collect()]
}

/// The options that the lists before the element show.
fn selections(spot: Spot) -> Vec<String> {
    let earlier = spot.reading.page.elements().take_while(|it| it.id < spot.element.id);
    earlier.filter(|it| it.tag() == "option" && it.attribute("selected").is_some()).map(|it| plain(it.text())).collect()
}

/// A name that became its sibling's is a rename only where nothing around the element changed with it.
pub fn may_be_sibling(old: Spot, new: Spot) -> bool {
    let is_kept = |(before, now): (Vec<&str>, Vec<&str>)| {
        let mut now = now.into_iter();
        before.into_iter().all(|words| now.any(|it| it == words))
    };
    let keeps = |counts: fn(&Leaf) -> bool| {
        let before = company(old, 1, &|leaf| counts(leaf) && !old.reading.is_stock_label(leaf));
        std::iter::zip(before, company(new, MOST_GROWTH, &counts)).all(is_kept)
    };
    // A new design adds and drops buttons everywhere, so there the headings and labels have to do.
    let keeps_company =
        || keeps(|_| true) || (is_restyled(old.element.page, new.element.page) && keeps(|leaf| !leaf.is_of_control));
    has_siblings_name(old.element, new.element) && !(keeps_company() && selections(old) == selections(new))
}
