//! What the words in locators and pages mean: which carry identity, which state, and which nothing.

use super::is_field;
use crate::base::text::{regex, words};
use crate::web::page::Node;

/// They tell the kind of element, not which one.
const GENERIC: &[&str] = &[
    "a",
    "an",
    "the",
    "to",
    "of",
    "for",
    "my",
    "your",
    "id",
    "js",
    "qa",
    "ui",
    "el",
    "elem",
    "element",
    "test",
    "data",
    "btn",
    "button",
    "cta",
    "link",
    "lnk",
    "input",
    "inp",
    "field",
    "fld",
    "txt",
    "text",
    "textbox",
    "box",
    "label",
    "lbl",
    "dropdown",
    "container",
    "wrapper",
    "locator",
    "selector",
    "get",
    "click",
    "enter",
    "fill",
    "v",
];
/// Added to a name, they make it another element's.
const MODIFIERS: &[&str] = &[
    "all",
    "none",
    "not",
    "no",
    "un",
    "sub",
    "later",
    "draft",
    "other",
    "another",
    "confirm",
    "confirmation",
    "repeat",
    "again",
    "retype",
    "old",
    "previous",
    "prev",
    "next",
    "more",
    "cancel",
    "undo",
    "error",
    "help",
    "hint",
    "icon",
    "tooltip",
    "forgot",
    "reset",
    "clear",
    "toggle",
];
/// What people append to break a locator on purpose.
const FILLER: &[&str] =
    &["wrong", "broken", "invalid", "bad", "fake", "typo", "old", "stale", "missing", "changed", "xyz", "abc", "foo"];
const STATES: &[&str] = &[
    "active",
    "inactive",
    "selected",
    "checked",
    "unchecked",
    "current",
    "disabled",
    "enabled",
    "readonly",
    "required",
    "optional",
    "locked",
    "unlocked",
    "open",
    "opened",
    "closed",
    "expanded",
    "collapsed",
    "focused",
    "pressed",
    "valid",
    "invalid",
    "success",
    "error",
    "warning",
    "danger",
    "failed",
    "passed",
    "pending",
    "done",
    "complete",
    "completed",
    "loading",
    "loaded",
    "online",
    "offline",
    "read",
    "unread",
    "paid",
    "unpaid",
    "sorted",
    "asc",
    "desc",
    "ascending",
    "descending",
    "highlighted",
    "approved",
    "rejected",
    "published",
];
/// Any two shorter words are a slip apart.
const SHORTEST_WORD: usize = 3;
/// A longer text is content, and no name.
const LONGEST_CAPTION: usize = 60;
/// From this length on, one other letter seldom makes another real word.
const LONG_WORD: usize = 7;

/// The words that tell which element is meant.
pub fn distinctive(text: &str) -> Vec<String> {
    let all = words(text);
    // A last letter is no article: `plan-a`.
    let is_telling = |(index, word): &(usize, &String)| {
        !GENERIC.contains(&word.as_str()) || (word.len() == 1 && index + 1 == all.len())
    };
    let telling: Vec<String> = all.iter().enumerate().filter(is_telling).map(|(_, word)| word.clone()).collect();
    if telling.is_empty() { all } else { telling }
}

pub fn is_state(word: &str) -> bool {
    STATES.contains(&word)
}

/// The same word but for a slip of the hand, or one the start of the other: `ship` and `shipping`.
fn is_same_word(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if a == b || short.len() < SHORTEST_WORD || a.contains(char::is_numeric) || b.contains(char::is_numeric) {
        return a == b;
    }
    let is_inflected =
        long.strip_prefix(short).is_some_and(|rest| regex!("^.?(?:s|es|ed|ing|er|ion|ation)$").is_match(rest));
    // One letter for another makes a different short word, as in `mug` and `rug`.
    let may_be_slip = short.len() >= 4 || a.len() != b.len() || strsim::levenshtein(a, b) == 2;
    is_inflected || (may_be_slip && strsim::osa_distance(a, b) == 1)
}

fn has_word(words: &[String], word: &str) -> bool {
    let joined = words.windows(2).map(<[String]>::concat);
    words.iter().cloned().chain(joined).any(|own| is_same_word(&own, word))
}

fn missing_from<'a>(known: &[String], wanted: &'a [String]) -> Vec<&'a String> {
    // With a lone letter, a pair is one slip away from its other half: `plan-a` and `plan`.
    let is_known = |pair: &[String]| {
        known.contains(&pair.concat()) || (pair.iter().all(|word| word.len() > 1) && has_word(known, &pair.concat()))
    };
    let in_pair = |index: usize| {
        wanted.windows(2).enumerate().any(|(at, pair)| (at == index || at + 1 == index) && is_known(pair))
    };
    wanted
        .iter()
        .enumerate()
        .filter(|(index, word)| !has_word(known, word) && !in_pair(*index))
        .map(|(_, word)| word)
        .collect()
}

/// The share of `wanted` that is among `known`.
pub fn coverage(known: &[String], wanted: &[String]) -> f64 {
    let number = |count: usize| f64::from(u16::try_from(count).unwrap_or(u16::MAX));
    number(wanted.len() - missing_from(known, wanted).len()) / number(wanted.len().max(1))
}

/// Equal but for case, punctuation, spacing or a slip of the hand.
pub fn is_respelling(old: &str, new: &str) -> bool {
    let (old, new) = (words(old), words(new));
    !old.is_empty()
        && (old.concat() == new.concat()
            || (old.len() == new.len() && old.iter().zip(&new).all(|(a, b)| is_same_word(a, b))))
}

/// What a person reads on the element.
pub fn shown_words(element: Node) -> Vec<String> {
    let text = Some(element.text()).filter(|text| text.len() <= LONGEST_CAPTION && !is_field(element));
    let shown = text.filter(|text| !text.is_empty()).unwrap_or(element.name());
    words(shown)
}

/// Every word that the element is known by.
pub fn element_words(element: Node) -> Vec<String> {
    let naming = element
        .attributes()
        .iter()
        .filter(|(name, _)| is_naming_attribute(name) || matches!(name.as_str(), "placeholder" | "title" | "alt"));
    naming.flat_map(|(_, value)| words(value)).chain(words(element.name())).chain(shown_words(element)).collect()
}

pub fn is_naming_attribute(name: &str) -> bool {
    matches!(name, "id" | "name") || is_test_attribute(name)
}

pub fn is_test_attribute(name: &str) -> bool {
    regex!(r"^(?:data-)?(?:test|qa|cy|e2e|automation|auto)(?:-?(?:id|subj|selector))?$").is_match(name)
}

/// Whether `new`, an id or a name on `element`, may be what `old` was renamed to. `variable` holds the locator.
pub fn is_rename(old: &str, new: &str, element: Node, variable: &str) -> bool {
    if is_respelling(old, new) {
        return true;
    }
    if drops_its_kind(old, new, element) {
        return false;
    }
    let (wanted, offered, named) = (distinctive(old), distinctive(new), distinctive(variable));
    let known = [words(new), element_words(element)].concat();
    let lost = missing_from(&known, &wanted);
    let is_filler = |word: &&String| {
        FILLER.contains(&word.as_str()) || (word.len() > 1 && !word.contains(['a', 'e', 'i', 'o', 'u', 'y']))
    };
    let name_vouches = !named.is_empty()
        && missing_from(&known, &named).is_empty()
        && !offered.iter().any(|word| word.contains(char::is_numeric));
    let shown = shown_words(element);
    let reads_as_old = missing_from(&shown, &wanted).is_empty();
    // "Cancel subscription" is not `cancel` renamed, but a field `card` may well be labelled "Card number".
    let is_foreign = |word: &&String| {
        !has_word(&named, word)
            && (MODIFIERS.contains(&word.as_str())
                || is_state(word)
                || (reads_as_old && !is_field(element) && shown.contains(word)))
    };
    let is_linked = coverage(&offered, &wanted) > 0.0
        || [&wanted, &named].iter().any(|it| !it.is_empty() && distinctive(&shown.join(" ")) == **it);
    !wanted.is_empty()
        && is_linked
        && (lost.is_empty() || (lost.iter().all(is_filler) && name_vouches))
        && !missing_from(&words(old), &offered).iter().any(is_foreign)
}

/// `join-button` named a control, and the form or panel that shares its first word is none.
fn drops_its_kind(old: &str, new: &str, element: Node) -> bool {
    let names_control = |name: &str| {
        let is_kind =
            |word: &String| regex!("^(?:btn|button|cta|link|lnk|inp|input|field|fld|textbox)$").is_match(word);
        words(name).iter().any(is_kind)
    };
    let is_control = |node: Node| {
        is_field(node)
            || matches!(node.tag(), "a" | "button" | "summary")
            || node.attribute("onclick").or(node.attribute("tabindex")).is_some()
            || matches!(node.role(), Some("button" | "link" | "tab" | "menuitem" | "checkbox" | "switch"))
    };
    let is_container =
        element.children().nth(1).is_some() || element.descendants().any(is_control) || element.tag() == "form";
    names_control(old) && !names_control(new) && !is_control(element) && is_container
}

/// Whether a label that grew or shrank by a word or two is still the same one.
pub fn is_rewording(old: &str, new: &str) -> bool {
    let (old, new) = (distinctive(old), distinctive(new));
    let (lost, added) = (missing_from(&new, &old), missing_from(&old, &new));
    let changes_sense =
        |word: &&String| MODIFIERS.contains(&word.as_str()) || is_state(word) || word.contains(char::is_numeric);
    let lost_filler = lost.iter().all(|word| FILLER.contains(&word.as_str())) && lost.len() < old.len();
    !old.is_empty() && lost_filler && added.len() * 2 < new.len() && !added.iter().any(changes_sense)
}

/// Whether a word that differs by one letter is another word rather than a typo: `shirt` and `skirt`.
/// `context` has the words of the locator's name and of the test's, which would not share a typo.
pub fn swaps_a_word(old: &str, new: &str, context: &[String]) -> bool {
    let spelt = |text| words(text).into_iter().filter(|word| word.len() >= SHORTEST_WORD).collect::<Vec<_>>();
    let (old, new) = (spelt(old), spelt(new));
    let pairs = old
        .iter()
        .filter(|word| !new.contains(word))
        .flat_map(|was| new.iter().filter(|word| !old.contains(word)).map(move |is| (was, is)));
    pairs
        .filter(|(was, is)| strsim::osa_distance(was, is) == 1 && was.trim_end_matches('s') != is.trim_end_matches('s'))
        .any(|(was, is)| {
            let is_substituted = was.len() == is.len() && strsim::levenshtein(was, is) == 1;
            let could_be_a_word = was.len() < LONG_WORD && (is_substituted || was.chars().next() != is.chars().next());
            !context.contains(is) && (context.contains(was) || could_be_a_word)
        })
}
