//! Small changes to a link that keep its author's strategy, with values taken from the page.

use super::costs;
use super::generated::{is_generated, stable_part, without_hash};
use super::slots::{Form, Slot, SlotKind, Source, slots};
use super::vocabulary::{coverage, distinctive, is_rename, is_respelling, is_rewording, is_state};
use super::{Replacement, Scene, conventions};
use crate::base::text::{regex, words};
use crate::web::locator::{Link, Property, Relation, Role, Strategy, Text};
use crate::web::page::{Node, text_matches};
use std::collections::HashSet;
use std::ops::Range;

/// How many parts of one selector may be exchanged, and how many ways to do that are followed.
const MOST_LOST: usize = 4;
const MOST_OPEN: usize = 150;
/// A class with less of the old words is another class.
const CLASS_WORDS_KEPT: f64 = 0.5;
/// Beyond this distance, two values have only chance letters in common.
const FAR: f64 = 0.6;
/// A value that more elements have names a kind, and not an element.
const FEW_BEARERS: usize = 3;
/// A longer text is content, and no name.
const LONGEST_TEXT: usize = 120;
const SHORT_TEXT: usize = 3;

const KINDRED_TAGS: [&[&str]; 4] = [
    &["h1", "h2", "h3", "h4", "h5", "h6", "summary", "legend"],
    &["a", "button", "input"],
    &["ul", "ol", "nav", "div", "section", "article", "aside", "main", "header", "footer", "form", "dialog"],
    &["input", "textarea", "select"],
];
const KINDRED_ROLES: [&[&str]; 4] = [
    &["link", "button", "menuitem", "tab"],
    &["textbox", "searchbox", "combobox", "spinbutton"],
    &["checkbox", "switch"],
    &["alert", "status", "alertdialog", "dialog"],
];

pub struct Variant {
    pub link: Link,
    pub cost: f64,
    /// Why it still means the same element, if that can be said with no baseline.
    pub why: Option<Why>,
}

/// How a changed locator can still mean the same element.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Why {
    /// The page gained a wrapper.
    Wrapper(&'static str),
    Other(&'static str),
}

impl Why {
    pub fn told(self) -> &'static str {
        match self {
            Self::Wrapper(words) | Self::Other(words) => words,
        }
    }
}

impl From<Variant> for Replacement {
    fn from(variant: Variant) -> Self {
        Self { links: vec![variant.link], cost: variant.cost }
    }
}

pub struct Maker<'a> {
    pub scene: Scene<'a>,
    /// The elements whose tags, names and values may be used.
    pub pool: &'a [Node<'a>],
    /// The name that holds the locator in the source.
    pub variable: &'a str,
    /// Only changes that keep the locator's meaning.
    pub only_faithful: bool,
}

fn are_kindred(families: &[&[&str]], a: &str, b: &str) -> bool {
    families.iter().any(|family| family.contains(&a) && family.contains(&b))
}

fn distance(old: &str, new: &str) -> f64 {
    1.0 - strsim::normalized_damerau_levenshtein(&words(old).join(" "), &words(new).join(" "))
}

impl Maker<'_> {
    /// Cheapest first.
    pub fn variants(&self, link: &Link) -> Vec<Variant> {
        let mut variants = match link {
            Link::Selector(strategy, selector) => {
                slots(*strategy, selector).iter().flat_map(|slot| self.of_slot(*strategy, selector, slot)).collect()
            }
            Link::GetBy(property, text) => {
                self.pool.iter().flat_map(|element| self.of_property(*property, text, *element)).collect()
            }
            Link::Role(role) => self.pool.iter().flat_map(|element| self.of_role(role, *element)).collect(),
            Link::HasText { text, negated: false } => {
                let texts =
                    self.pool.iter().filter(|element| !element.own_text().is_empty()).map(|element| element.text());
                texts.flat_map(|new| retext(text, new, |text| Link::HasText { text, negated: false })).collect()
            }
            Link::Nested(Relation::Has, held) if !self.only_faithful => {
                let within = |at: usize| {
                    let changed = move |link| Link::Nested(Relation::Has, held.splice(at..at + 1, &[link]));
                    self.variants(&held.links[at]).into_iter().map(move |it| Variant { link: changed(it.link), ..it })
                };
                (0..held.links.len()).flat_map(within).collect()
            }
            _ => Vec::new(),
        };
        variants.retain(|variant| variant.link != *link && (variant.why.is_some() || !self.only_faithful));
        variants.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut seen = HashSet::new();
        variants.retain(|variant| seen.insert(variant.link.clone()));
        variants
    }

    /// The selector with every tag and name that the pool lacks exchanged, as when a panel became a card.
    pub fn with_all_lost_replaced(&self, link: &Link) -> Vec<Replacement> {
        let is_lost = |slot: &Slot| match &slot.kind {
            SlotKind::Tag(tag) => tag != "*" && self.pool.iter().all(|it| it.tag() != tag),
            SlotKind::Value { source, value, .. } if !source.is_text() => {
                self.pool.iter().all(|it| source.values_on(*it).iter().all(|own| !own.contains(value)))
            }
            _ => false,
        };
        let (mut open, mut done) = (vec![Replacement { links: vec![link.clone()], cost: 0.0 }], Vec::new());
        for changes in 0..=MOST_LOST {
            let mut next = Vec::new();
            for so_far in open {
                let [Link::Selector(strategy, selector)] = &so_far.links[..] else { continue };
                let Some(slot) = slots(*strategy, selector).into_iter().find(is_lost) else {
                    done.extend((changes > 1).then_some(so_far));
                    continue;
                };
                let variants = self.of_slot(*strategy, selector, &slot).into_iter();
                next.extend(variants.map(|it| Replacement { links: vec![it.link], cost: so_far.cost + it.cost }));
            }
            next.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let mut seen = HashSet::new();
            open = next.into_iter().filter(|it| seen.insert(it.links.clone())).take(MOST_OPEN).collect();
        }
        done
    }

    fn of_slot(&self, strategy: Strategy, selector: &str, slot: &Slot) -> Vec<Variant> {
        let changed = |span: &Range<usize>, text: &str, cost, why| Variant {
            link: Link::Selector(strategy, format!("{}{text}{}", &selector[..span.start], &selector[span.end..])),
            cost,
            why,
        };
        let mut variants = Vec::new();
        match &slot.kind {
            SlotKind::Child(loosened) => {
                variants.push(changed(
                    &slot.span,
                    loosened,
                    costs::ONE_CHANGE,
                    Some(Why::Wrapper("a wrapper came between")),
                ));
            }
            SlotKind::Before if self.only_faithful => {}
            SlotKind::Before => {
                let names = self.pool.iter().flat_map(|element| conventions::css_names(*element));
                variants
                    .extend(names.map(|(name, cost)| {
                        changed(&slot.span, &format!("{name} "), costs::ADD_ANCESTOR + cost, None)
                    }));
            }
            SlotKind::Tag(old) => {
                for tag in self.pool.iter().map(|element| element.tag()).collect::<std::collections::BTreeSet<_>>() {
                    let cost = if are_kindred(&KINDRED_TAGS, old, tag) { costs::ONE_CHANGE } else { costs::OTHER_KIND };
                    variants.push(changed(
                        &slot.span,
                        tag,
                        cost,
                        slot.is_qualified.then_some(Why::Other("only its tag changed")),
                    ));
                }
                if slot.is_qualified
                    && slot.is_last
                    && !slot.is_held
                    && strategy == Strategy::Css
                    && let Some(step) = slot.removal.as_ref()
                {
                    let moved = format!("{}{} {old}", &selector[..step.start], &selector[step.end..]);
                    variants.push(Variant {
                        link: Link::css(moved),
                        cost: costs::NAME_ON_WRAPPER,
                        why: Some(Why::Wrapper("its name moved to a wrapper")),
                    });
                }
                variants.extend(slot.removal.iter().map(|removal| changed(removal, "", costs::DROP_TAG, None)));
            }
            SlotKind::Value { source, value, form } => {
                let is_class = *source == Source::Class || *source == Source::Attribute("class".to_owned());
                let (from, old) =
                    if is_class { (&Source::Class, without_hash(value)) } else { (source, value.as_str()) };
                for element in self.pool {
                    for (new, cost, why) in self.new_values(from, old, *element) {
                        let is_part = is_class && element.classes().all(|own| own != new);
                        let written = if is_class {
                            class_in(strategy, selector, slot, &new, is_part)
                        } else {
                            value_in(selector, slot, *form, &new).map(|it| (slot.span.clone(), it))
                        };
                        variants.extend(written.map(|(span, text)| changed(&span, &text, cost, why)));
                        let whole = one_class_in(selector, slot, &new).filter(|_| !is_part && !self.only_faithful);
                        variants
                            .extend(whole.map(|(span, text)| changed(&span, &text, cost + costs::PLUS_EXACT, None)));
                    }
                }
                if let Some(removal) = &slot.removal {
                    let rest = words(&format!("{} {}", &selector[..removal.start], &selector[removal.end..]));
                    // A state often moves from an item to its link.
                    if *source == Source::Class && strategy == Strategy::Css && !slot.is_last && is_state(value) {
                        let moved = format!("{}{}.{value}", &selector[..removal.start], &selector[removal.end..]);
                        variants.push(Variant { link: Link::css(moved), cost: costs::ONE_CHANGE, why: None });
                    }
                    let is_redundant =
                        slot.is_qualified && *source == Source::Class && coverage(&rest, &words(value)) >= 1.0;
                    variants.push(changed(
                        removal,
                        "",
                        if is_redundant { costs::DROP_REDUNDANT_CLASS } else { costs::DROP_VALUE },
                        is_redundant.then_some(Why::Other("it lost a class that added nothing")),
                    ));
                }
            }
        }
        variants
    }

    fn new_values(&self, source: &Source, old: &str, element: Node) -> Vec<(String, f64, Option<Why>)> {
        let is_prose = source.is_text();
        let is_address =
            matches!(source, Source::Attribute(name) if matches!(name.as_str(), "href" | "src" | "action"));
        let steady =
            |new: String| stable_part(&new).filter(|_| *source == Source::Class).map_or(new.clone(), str::to_owned);
        let values = source.values_on(element).into_iter().map(steady).filter(|new| is_prose || !is_generated(new));
        let judged = values.map(|new| {
            let why = match (is_prose, is_address) {
                (true, _) => same_text(old, &new),
                (_, true) => is_respelling(old, &new).then_some(Why::Other("nearly the same spelling")),
                // Classes are shared, so the element's other words do not vouch for one.
                _ if *source == Source::Class && coverage(&words(&new), &distinctive(old)) < CLASS_WORDS_KEPT => None,
                _ => is_rename(old, &new, element, self.variable).then_some(Why::Other("it has the locator's words")),
            };
            let is_shared = || {
                self.scene
                    .page
                    .elements()
                    .filter(|other| source.values_on(*other).contains(&new))
                    .nth(FEW_BEARERS)
                    .is_some()
            };
            let is_far = why.is_none() && !self.only_faithful && distance(old, &new) > FAR;
            let says_nothing =
                is_far && (is_shared() || (*source == Source::Class && conventions::is_presentational(&new)));
            let keeps_words = distinctive(old).iter().all(|word| words(&new).concat().contains(word.as_str()));
            let cost = costs::ONE_CHANGE
                + distance(old, &new)
                + if says_nothing {
                    costs::PLUS_MEANINGLESS
                } else if keeps_words {
                    0.0
                } else {
                    costs::PLUS_LOST_WORDS
                };
            (new, cost, why)
        });
        judged.collect()
    }

    fn of_property(&self, property: Property, text: &Text, element: Node) -> Vec<Variant> {
        let source = match property {
            Property::TestId => {
                let source = Source::Attribute(self.scene.page.test_id_attribute.clone());
                let values = self.new_values(&source, text.value(), element).into_iter();
                return values
                    .map(|(new, cost, why)| Variant { link: Link::GetBy(property, Text::Exact(new)), cost, why })
                    .collect();
            }
            Property::Label => {
                return element
                    .labels()
                    .iter()
                    .flat_map(|new| retext(text, new, |text| Link::GetBy(property, text)))
                    .collect();
            }
            Property::Text => Source::Text,
            Property::Placeholder => Source::Attribute("placeholder".to_owned()),
            Property::AltText => Source::Attribute("alt".to_owned()),
            Property::Title => Source::Attribute("title".to_owned()),
        };
        source.values_on(element).iter().flat_map(|new| retext(text, new, |text| Link::GetBy(property, text))).collect()
    }

    fn of_role(&self, old: &Role, element: Node) -> Vec<Variant> {
        let reads_as_before = |text: &str| old.name.as_ref().is_some_and(|name| is_respelling(name.value(), text));
        let Some(role) = element.role() else {
            // A heading that became a summary or plain text.
            let name = old.name.clone().filter(|_| old.role == "heading" && reads_as_before(&element.own_text()));
            return name
                .map(|name| Variant {
                    link: Link::GetBy(Property::Text, name),
                    cost: costs::OTHER_KIND,
                    why: Some(Why::Other("the same text, no longer a heading")),
                })
                .into_iter()
                .collect();
        };
        let is_kindred = role == old.role || are_kindred(&KINDRED_ROLES, &old.role, role);
        if self.only_faithful && !is_kindred {
            return Vec::new();
        }
        let level = if role == "heading" { element.tag().strip_prefix('h') } else { None };
        let options = old
            .options
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), if key == "level" { level? } else { value }.to_owned())));
        let link = |name| Link::Role(Role { role: role.to_owned(), name, options: options.clone().collect() });
        let Some(name) = &old.name else {
            return vec![Variant { link: link(None), cost: costs::OTHER_UNNAMED_ROLE, why: None }];
        };
        let mut variants = retext(name, element.name(), |name| link(Some(name)));
        for variant in &mut variants {
            variant.cost += if role == old.role { 0.0 } else { costs::PLUS_OTHER_ROLE };
            variant.why =
                variant
                    .why
                    .or(reads_as_before(element.text())
                        .then_some(Why::Other("the same text, under a new accessible name")));
        }
        if text_matches(name).is_some_and(|fits| fits(element.name())) {
            let is_same = matches!(name, Text::Pattern { .. }) || same_text(name.value(), element.name()).is_some();
            variants.push(Variant {
                link: link(Some(name.clone())),
                cost: costs::ONE_CHANGE,
                why: is_same.then_some(Why::Other("the same name, with another role")),
            });
        }
        variants
    }
}

fn value_in(selector: &str, slot: &Slot, form: Form, new: &str) -> Option<String> {
    let is_unquoted = matches!(form, Form::Identifier) && selector[..slot.span.start].ends_with('=');
    let needs_quotes = is_unquoted && crate::web::locator::css::escape(new) != new;
    if needs_quotes { Form::CssString('"') } else { form }.write(new)
}

/// What to replace, and with what, for the slot to name one class or a part of one, and never the whole attribute.
fn class_in(
    strategy: Strategy,
    selector: &str,
    slot: &Slot,
    class: &str,
    is_part: bool,
) -> Option<(Range<usize>, String)> {
    let SlotKind::Value { source, form, .. } = &slot.kind else { return None };
    let (lead, span) = (&selector[..slot.span.start], slot.span.clone());
    let is_whole = *source != Source::Class;
    let named = || {
        if is_part {
            conventions::with_class_part(class)
        } else {
            format!(".{}", crate::web::locator::css::escape(class))
        }
    };
    match strategy {
        Strategy::XPath if is_whole => {
            let start = regex!(r"@class\s*=\s*$").find(lead)?.start();
            Some((start..span.end, format!("contains(@class, {})", form.write(class)?)))
        }
        Strategy::ClassName if is_part => None,
        Strategy::Css if is_whole => Some((lead.rfind('[')?..span.end + selector[span.end..].find(']')? + 1, named())),
        Strategy::Css if lead.ends_with('.') => Some((span.start - 1..span.end, named())),
        _ => Some((span, value_in(selector, slot, *form, class)?)),
    }
}

/// XPath's way to ask for `card` and not for `card-deck` too.
fn one_class_in(selector: &str, slot: &Slot, class: &str) -> Option<(Range<usize>, String)> {
    let SlotKind::Value { form: Form::XPathString(quote), .. } = slot.kind else { return None };
    let start = regex!(r"@class\s*,\s*$").find(&selector[..slot.span.start])?.start();
    let text = format!("concat(' ', @class, ' '), ' {class} '").replace('\'', &quote.to_string());
    Some((start..slot.span.end, text))
}

fn same_text(old: &str, new: &str) -> Option<Why> {
    if is_respelling(old, new) {
        Some(Why::Other("nearly the same spelling"))
    } else {
        is_rewording(old, new).then_some(Why::Other("nearly the same words"))
    }
}

/// The new text as loosely as the old one was matched, then exactly.
fn retext(old: &Text, new: &str, link: impl Fn(Text) -> Link) -> Vec<Variant> {
    if new.is_empty() || new.len() > LONGEST_TEXT {
        return Vec::new();
    }
    let (cost, why) = (
        costs::ONE_CHANGE + distance(old.value(), new),
        same_text(old.value(), new).filter(|_| !matches!(old, Text::Pattern { .. })),
    );
    // A very short substring would soon match something else.
    let is_exact = matches!(old, Text::Exact(_)) || new.chars().count() <= SHORT_TEXT;
    vec![
        Variant { link: link(Text::new(new, is_exact)), cost, why },
        Variant { link: link(Text::new(new, true)), cost: cost + costs::PLUS_EXACT, why },
    ]
}
