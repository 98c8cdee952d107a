//! With no green run to compare with: the one element that fits the locator's own words, its name and the action.

use super::costs;
use super::matcher::{Candidate, Ranking, Verdict};
use super::slots::{SlotKind, Source, marks, slots};
use super::variants::Maker;
use super::variants::Why;
use super::vocabulary::{
    coverage, distinctive, element_words, is_naming_attribute, is_rename, shown_words, swaps_a_word,
};
use super::{Replacement, Scene, conventions, review};
use crate::base::text::words;
use crate::web::locator::{Link, Property};
use crate::web::page::Node;

/// A rival has to need this much more change than the best guess.
const LEAD: f64 = 0.25;
const MAX_VARIANTS: usize = 300;
const SHORTLIST: usize = 10;
/// What orders the elements that only share some words. Together they stay under any real guess.
const OWN_WORDS: f64 = 0.2;
const NAMED_WORDS: f64 = 0.1;
const WORDS_AROUND: f64 = 0.1;
const LIKELY_KIND: f64 = 0.08;
/// A wrapper comes after the element that has the text itself.
const INHERITED_TEXT: f64 = 0.8;

#[derive(Default, Clone)]
pub struct Hints<'a> {
    /// The name that holds the locator in the source.
    pub variable: &'a str,
    /// The failing test's name.
    pub test: &'a str,
    /// The locators of the test's last green run, whose words are spelt right.
    pub green_locators: String,
    /// Whether another, working locator stands for an element.
    pub owned: Option<Owned<'a>>,
    /// An old value and the new one, from the application's history.
    pub rename: Option<(&'a str, &'a str)>,
}

pub type Owned<'a> = std::rc::Rc<dyn Fn(Node) -> bool + 'a>;

impl Hints<'_> {
    pub fn is_owned(&self, element: Node) -> bool {
        self.owned.as_ref().is_some_and(|is_owned| is_owned(element))
    }
}

pub struct Inference<'a> {
    /// The elements that fit, then those that only share some words.
    pub ranking: Ranking<'a>,
    /// The smallest change first.
    pub guesses: Vec<Guess<'a>>,
    /// A guess at another element needs hardly more change than the best one.
    pub is_contested: bool,
    /// Elements that have all of the locator's words, or of its variable's, among others.
    pub namesakes: Vec<Node<'a>>,
}

pub struct Guess<'a> {
    pub replacement: Replacement,
    pub found: Vec<Node<'a>>,
    why: &'static str,
}

pub fn infer<'a>(scene: Scene<'a>, hints: &Hints<'a>) -> Inference<'a> {
    let guesses = guesses(scene, hints);
    let is_contested = guesses.first().is_some_and(|best| {
        guesses.iter().any(|other| other.found != best.found && other.replacement.cost < best.replacement.cost + LEAD)
    });
    let verdict = match guesses.first() {
        None => Verdict::Gone,
        Some(best) if !is_contested && (best.found.len() == 1 || scene.wants_list()) => Verdict::Found,
        Some(_) => Verdict::Ambiguous,
    };
    let mut candidates: Vec<Candidate> = Vec::new();
    let fitting = guesses.iter().flat_map(|guess| guess.found.iter().map(|node| (*node, score_of(guess), guess.why)));
    for (node, score, why) in fitting.chain(look_alikes(&scene, hints)) {
        if candidates.len() < SHORTLIST && candidates.iter().all(|known| known.node != node) {
            candidates.push(Candidate { node, score, reasons: vec![why.to_owned()], doubt: None });
        }
    }
    let own_words = marks(&scene.locator.links).pop().map(|mark| distinctive(&mark.value)).unwrap_or_default();
    let having = |wanted: &[String]| -> Vec<Node> {
        let has_all = |node: &Node| !wanted.is_empty() && coverage(&element_words(*node), wanted) >= 1.0;
        candidates.iter().map(|it| it.node).filter(has_all).collect()
    };
    // A page object's field is named for what its element is, even where its selector is not.
    let mut named = having(&distinctive(hints.variable));
    if named.iter().any(|it| !it.contains(named[0]) && !named[0].contains(*it)) {
        named.clear();
    }
    let namesakes = [having(&own_words), named].concat();
    Inference { ranking: Ranking { verdict, candidates }, guesses, is_contested, namesakes }
}

/// For display: 1 for a single small change, and never as low as a look-alike.
fn score_of(guess: &Guess) -> f64 {
    (1.3 - 0.3 * guess.replacement.cost).clamp(0.5, 1.0)
}

/// The changes that keep the locator's meaning and make it match something suitable, smallest first.
fn guesses<'a>(scene: Scene<'a>, hints: &Hints<'a>) -> Vec<Guess<'a>> {
    let old = scene.old_link();
    let pool: Vec<Node> = scene.page.elements().collect();
    let maker = Maker { scene, pool: &pool, variable: hints.variable, only_faithful: true };
    let mut ideas: Vec<(Replacement, &'static str)> = Vec::new();
    if let Some((was, is)) = hints.rename {
        let links = vec![old.map_values(&mut |value| value.replace(was, is))];
        ideas.push((Replacement { links, cost: 0.0 }, "a commit of the application renamed it"));
    }
    for first in maker.variants(old).into_iter().take(MAX_VARIANTS) {
        let why = first.why.map_or("", Why::told);
        // Wrappers often come at several levels at once, or along with a rename.
        if matches!(first.why, Some(Why::Wrapper(_))) && scene.found_with(std::slice::from_ref(&first.link)).is_empty()
        {
            let second_steps = maker.variants(&first.link).into_iter().take(MAX_VARIANTS / 4);
            ideas.extend(
                second_steps
                    .map(|second| (Replacement { cost: first.cost + second.cost, links: vec![second.link] }, why)),
            );
        }
        ideas.push((first.into(), why));
    }
    ideas.extend(by_other_attribute(&scene).into_iter().map(|it| (it, "the same name, in another attribute")));
    ideas.extend(super::longer::with_longer_names(&scene).into_iter().map(|it| (it, "its names, with words added")));
    ideas.extend(only_frame(&scene).into_iter().map(|it| (it, "the page's only frame")));
    ideas.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
    let sound = ideas
        .into_iter()
        .filter(|(idea, _)| review::objection(std::slice::from_ref(old), &idea.links, Some(&scene)).is_none());
    let context = words(&format!("{} {} {}", hints.variable, hints.test, hints.green_locators));
    let swaps = |idea: &Replacement| {
        idea.cost > 0.0
            && idea
                .links
                .iter()
                .filter_map(Link::value)
                .any(|new| swaps_a_word(old.value().unwrap_or_default(), new, &context))
    };
    let tried = sound.filter(|(idea, _)| !swaps(idea)).map(|(replacement, why)| Guess {
        found: scene.found_with(&replacement.links),
        replacement,
        why,
    });
    tried.filter(|guess| guess.found.iter().any(|node| scene.suits(*node) && !hints.is_owned(*node))).collect()
}

/// The one value that a link goes by, if that is all that it says.
struct OnlyValue {
    attribute: String,
    value: String,
    tag: Option<String>,
}

fn only_value(link: &Link) -> Option<OnlyValue> {
    match link {
        Link::Selector(strategy, selector) => {
            let (mut values, mut tags) = (Vec::new(), Vec::new());
            for slot in slots(*strategy, selector) {
                match slot.kind {
                    SlotKind::Value { source: Source::Attribute(name), value, .. }
                        if slot.is_last && name != "type" && name != "role" =>
                    {
                        values.push((name, value));
                    }
                    SlotKind::Tag(tag) if slot.is_last && !slot.is_held => tags.push(tag),
                    SlotKind::Before if slot.is_last => {}
                    _ => return None,
                }
            }
            let (attribute, value) = values.pop().filter(|_| values.is_empty())?;
            Some(OnlyValue { attribute, value, tag: tags.pop().filter(|tag| tag != "*") })
        }
        Link::GetBy(property, text) => {
            let attribute = match property {
                Property::Text => return None,
                Property::TestId => "data-testid",
                Property::Label => "aria-label",
                Property::Placeholder => "placeholder",
                Property::AltText => "alt",
                Property::Title => "title",
            };
            Some(OnlyValue { attribute: attribute.to_owned(), value: text.value().to_owned(), tag: None })
        }
        _ => None,
    }
}

/// An id that became a test id, a title that became the text, a placeholder that became a label.
fn by_other_attribute(scene: &Scene) -> Vec<Replacement> {
    let Some(OnlyValue { attribute, value, tag }) = only_value(scene.old_link()) else { return Vec::new() };
    // Words for people tell the kind of element too: the alt text "Shop" was never on `<div id="shop">`.
    let is_of_its_kind = |element: &Node| match attribute.as_str() {
        "alt" => element.role() == Some("img"),
        "placeholder" => super::is_field(*element),
        "title" | "aria-label" | "value" => element.role().is_some(),
        _ => true,
    };
    // A check that only looks would pass on any element, so there `#search` is not a button that reads "Search".
    let may_go_by_label = !is_naming_attribute(&attribute) || tag.is_some() || !scene.only_looks();
    let is_named_so = |element: &Node| {
        let identifiers =
            element.attributes().iter().filter(|(name, _)| is_naming_attribute(name)).map(|(_, own)| own.as_str());
        let is_another =
            |own: &str| coverage(&words(own), &distinctive(&value)) > 0.0 && !is_rename(&value, own, *element, "");
        let is_control =
            element.role().is_some_and(|role| !matches!(role, "heading" | "cell" | "row" | "columnheader"));
        let mut names = identifiers.clone().chain((is_control && may_go_by_label).then(|| element.name()));
        names.any(|own| !own.is_empty() && words(own) == words(&value)) && !identifiers.into_iter().any(is_another)
    };
    let is_link_or_button = |one: &str, other: &str| [one, other].iter().all(|tag| matches!(*tag, "a" | "button"));
    let scopes = if scene.link == 0 { vec![scene.page.root()] } else { scene.reached_with(&[]) };
    let elements = scopes
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|element| tag.as_ref().is_none_or(|tag| tag == element.tag() || is_link_or_button(tag, element.tag())));
    let fresh = elements.filter(is_of_its_kind).filter(is_named_so).take(5).flat_map(|element| {
        let own =
            conventions::fresh(scene, element).into_iter().filter(move |it| scene.reached_with(&it.links) == [element]);
        own.map(|it| Replacement { cost: costs::OTHER_ATTRIBUTE + it.cost / 100.0, ..it })
    });
    fresh.collect()
}

fn only_frame(scene: &Scene) -> Vec<Replacement> {
    let frames: Vec<Node> =
        scene.page.elements().filter(|element| matches!(element.tag(), "iframe" | "frame")).collect();
    match (frames.as_slice(), scene.locator.links.get(scene.link + 1)) {
        ([frame], Some(Link::EnterFrame)) => conventions::css_names(*frame)
            .into_iter()
            .map(|(name, cost)| Replacement { links: vec![Link::css(name)], cost: costs::ONLY_FRAME + cost })
            .collect(),
        _ => Vec::new(),
    }
}

/// For a shortlist: suitable elements by how many of the locator's words they have.
fn look_alikes<'a>(scene: &Scene<'a>, hints: &Hints) -> Vec<(Node<'a>, f64, &'static str)> {
    let own_words = distinctive(scene.locator.links.iter().rev().find_map(Link::value).unwrap_or_default());
    let (link_words, named) = (distinctive(scene.old_link().value().unwrap_or_default()), distinctive(hints.variable));
    let kind = if let Link::Role(role) = scene.old_link() { Some(role.role.as_str()) } else { None };
    let is_stroke = |element: &Node| element.ancestors().any(|above| above.tag() == "svg");
    let scored =
        scene.page.elements().filter(|element| scene.suits(*element) && !is_stroke(element)).filter_map(|element| {
            // A drawing is known by the ids of its strokes.
            let drawn = element.descendants().take(if element.tag() == "svg" { 50 } else { 0 }).flat_map(element_words);
            let known = [element_words(element), element.classes().flat_map(words).chain(drawn).collect()].concat();
            let around: Vec<String> = element
                .ancestors()
                .take(4)
                .flat_map(|above| {
                    above.attributes().iter().flat_map(|(_, value)| words(value)).chain(words(above.tag()))
                })
                .collect();
            let is_control = super::is_field(element)
                || element.tag() == "summary"
                || matches!(element.role(), Some("button" | "link" | "checkbox" | "tab" | "menuitem"));
            let is_likely = (kind.is_some() && element.role() == kind) || (is_control && !scene.only_looks());
            let is_own_text = !element.own_text().is_empty() || shown_words(element).is_empty() || is_control;
            let score = OWN_WORDS * coverage(&known, &own_words)
                + NAMED_WORDS * coverage(&known, &named)
                + WORDS_AROUND * coverage(&around, &link_words)
                + if is_likely { LIKELY_KIND } else { 0.0 };
            (score > 0.0).then_some((
                element,
                if is_own_text { score } else { score * INHERITED_TEXT },
                "it may suit the action, or shares some words",
            ))
        });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored
}
