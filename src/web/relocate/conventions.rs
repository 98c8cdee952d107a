//! Locators written afresh for an element: test id, role and name, label, stable id, and then the rest.

use super::costs;
use super::generated::{is_generated, stable_part};
use super::matcher::kind::ElementKind;
use super::slots::{Form, texts};
use super::vocabulary::{is_state, is_test_attribute};
use super::{Replacement, Scene};
use crate::base::text::regex;
use crate::web::locator::{Link, Property, Strategy, Text, css};
use crate::web::page::Node;

const MAX_TEXT: usize = 60;
/// Above this lies only the frame of the page.
const FARTHEST_ANCESTOR: usize = 12;

/// Layout and utility classes say how it looks, not what it is.
pub fn is_presentational(class: &str) -> bool {
    regex!(r"^(?:[mp][trblxy]?|[wh]|flex|text|bg|border|d|gap|items|justify|align|font|rounded|float|pull|ng|fa|is|has)(?:-|$)|^(?:col|row|grid)(?:$|-(?:\d|(?:x*[sl]|sm|md|lg|auto|span|cols|rows|start|end|flow|form)\b))|[:/\[]|-(?:xs|sm|md|lg|xl)$|^(?:btn(?:-block|-link|-info|-light|-dark|-outline-\w+)?|clearfix|container|wrapper|(?:btn-)?(?:primary|secondary|default))$").is_match(class)
}

/// CSS for a class of which only this part outlasts a build.
pub fn with_class_part(name: &str) -> String {
    format!("[class*={}]", css::quote(name))
}

/// One-step CSS selectors for the element, each with a cost below 1.
pub fn css_names(element: Node) -> Vec<(String, f64)> {
    let tag = element.tag();
    let attributes = element
        .attributes()
        .iter()
        .filter(|(_, value)| !value.is_empty() && value.len() <= MAX_TEXT && !is_generated(value));
    let by_attribute = attributes.filter_map(|(name, value)| {
        let cost = match name.as_str() {
            "id" => return Some((format!("#{}", css::escape(value)), costs::CSS_ID)),
            name if is_test_attribute(name) => {
                return Some((format!("[{name}={}]", css::quote(value)), costs::CSS_TEST_ID));
            }
            "name" | "for" => costs::CSS_FIELD_NAME,
            "aria-label" | "role" => costs::CSS_ARIA,
            "href" | "title" | "alt" | "placeholder" | "type" => costs::CSS_OTHER_ATTRIBUTE,
            name if regex!("^data-[a-z-]+$").is_match(name) => costs::CSS_DATA,
            _ => return None,
        };
        Some((format!("{tag}[{name}={}]", css::quote(value)), cost))
    });
    let classes = element.classes().filter(|class| !is_generated(class) && !is_presentational(class));
    let by_class = classes.flat_map(|class| {
        [
            (format!(".{}", css::escape(class)), costs::CSS_CLASS),
            (format!("{tag}.{}", css::escape(class)), costs::CSS_TAG_AND_CLASS),
        ]
    });
    // A state alone is on many kinds of element.
    let state = element.classes().find(|class| is_state(class));
    let kinds = element.classes().filter(|class| !is_generated(class) && !is_presentational(class) && !is_state(class));
    let by_kind_in_state = kinds
        .filter_map(|kind| Some((format!(".{}.{}", css::escape(kind), css::escape(state?)), costs::CSS_TAG_AND_CLASS)));
    let by_stable_part =
        element.classes().filter_map(stable_part).map(|name| (with_class_part(name), costs::CSS_CLASS));
    let bare = (!matches!(tag, "div" | "span" | "html" | "body")).then(|| (tag.to_owned(), costs::CSS_TAG));
    by_attribute.chain(by_class).chain(by_kind_in_state).chain(by_stable_part).chain(bare).collect()
}

/// A control with no text, by the icon inside it.
fn by_icon(element: Node) -> Vec<String> {
    const MOST_PARTS: usize = 4;
    let parts = element.descendants().take(if element.text().is_empty() && ElementKind::of(element).is_interactive() {
        MOST_PARTS
    } else {
        0
    });
    let names = parts.flat_map(|part| {
        let is_naming = |name: &str| is_test_attribute(name) || matches!(name, "data-icon" | "href" | "src");
        let attributes = part
            .attributes()
            .iter()
            .filter(move |(name, value)| is_naming(name) && value.len() <= MAX_TEXT && !is_generated(value));
        let classes =
            part.classes().filter(|class| !is_generated(class)).map(|class| format!(".{}", css::escape(class)));
        attributes.map(|(name, value)| format!("[{name}={}]", css::quote(value))).chain(classes)
    });
    names.map(|name| format!("{}:has({name})", element.tag())).collect()
}

/// The texts of a row or a card run together into one that nobody would write.
fn is_holder(element: Node) -> bool {
    let mut worded = element.descendants().filter(|it| !it.own_text().is_empty());
    !ElementKind::of(element).is_interactive() && worded.nth(1).is_some()
}

/// The ways to name the element in one link, each with a cost from 0 for the best.
fn names(scene: &Scene, element: Node) -> Vec<(Link, f64)> {
    let short = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty() && text.len() <= MAX_TEXT);
    let both = |text: Option<String>, cost: f64| {
        text.into_iter()
            .flat_map(move |text| [(Text::new(&text, false), cost), (Text::new(text, true), cost + costs::TIE_BREAK)])
    };
    let mut names: Vec<(Link, f64)> =
        css_names(element).into_iter().map(|(name, cost)| (Link::css(name), costs::BY_CSS + cost)).collect();
    // An author who went by its words meant what it shows, and not its style or where it leads just now.
    let by_words = !texts(std::slice::from_ref(scene.old_link())).is_empty();
    let icon_cost = if by_words { costs::BY_WHAT_IT_SHOWS } else { costs::BY_ICON };
    names.extend(by_icon(element).into_iter().map(|name| (Link::css(name), icon_cost)));
    let text_cost = match () {
        () if by_words => costs::BY_WHAT_IT_SHOWS,
        // WebDriver's recording does not tell whether the test read the text.
        () if scene.only_looks() && !ElementKind::of(element).is_interactive() => costs::BY_TEXT_THAT_MAY_BE_READ,
        () => costs::BY_TAG_AND_TEXT,
    };
    // An element found by its text could never fail a check of that text.
    let text = if scene.action.takes_text() || is_holder(element) { None } else { short(element.text()) };
    if !scene.is_playwright {
        let id = element.attribute("id").filter(|id| !is_generated(id));
        names.extend(id.map(|id| (Link::Selector(Strategy::Id, id.to_owned()), costs::BY_ID)));
        let quoted = text.and_then(|text| Form::XPathString('\'').write(&text));
        names.extend(
            quoted.map(|text| (Link::guess(&format!(".//{}[normalize-space()={text}]", element.tag())), text_cost)),
        );
        return names;
    }
    let test_id = element.attribute(&scene.page.test_id_attribute).filter(|id| !is_generated(id));
    names.extend(test_id.map(|id| (Link::GetBy(Property::TestId, Text::Exact(id.to_owned())), costs::BY_TEST_ID)));
    if let Some(role) = element.role() {
        let name = short(element.name()).filter(|name| text.is_some() || name != element.text());
        names.extend(both(name, costs::BY_ROLE).map(|(name, cost)| (Link::role(role, Some(name)), cost)));
    }
    let attribute = |name: &str| element.attribute(name).and_then(short);
    let properties = [
        (Property::Label, element.labels().first().and_then(|label| short(label)), costs::BY_LABEL),
        (Property::Placeholder, attribute("placeholder"), costs::BY_HINT),
        (Property::AltText, attribute("alt"), costs::BY_HINT),
        (Property::Text, text.clone(), costs::BY_TEXT),
    ];
    for (property, value, cost) in properties {
        names.extend(both(value, cost).map(|(text, cost)| (Link::GetBy(property, text), cost)));
    }
    names.extend(
        text.map(|text| {
            (Link::css(format!("{}:has-text({})", element.tag(), css::quote(&text))), costs::BY_TAG_AND_TEXT)
        }),
    );
    names
}

/// A row that became a card is still known by the words that the author chose.
pub fn by_old_words(scene: &Scene, element: Node) -> Vec<Replacement> {
    let [words] = &texts(std::slice::from_ref(scene.old_link()))[..] else { return Vec::new() };
    if !scene.is_playwright || scene.has_pattern() || !is_holder(element) {
        return Vec::new();
    }
    let by_role = element.role().map(|role| (Link::role(role, None), costs::BY_ROLE));
    let by_css = css_names(element).into_iter().map(|(name, cost)| (Link::css(name), costs::BY_CSS + cost));
    let filter = Link::HasText { text: Text::new(words, false), negated: false };
    by_role
        .into_iter()
        .chain(by_css)
        .map(|(link, cost)| Replacement { links: vec![link, filter.clone()], cost })
        .collect()
}

pub fn fresh(scene: &Scene, element: Node) -> Vec<Replacement> {
    names(scene, element).into_iter().map(|(link, cost)| Replacement { links: vec![link], cost }).collect()
}

/// Each of `inner` inside an ancestor that can be named.
pub fn scoped(scene: &Scene, element: Node, inner: &[Replacement]) -> Vec<Replacement> {
    let mut scoped = Vec::new();
    for (ancestor, height) in element.ancestors().take(FARTHEST_ANCESTOR).zip(0..) {
        let is_by_text = |link: &Link| {
            link.value().is_some_and(|value| value.contains(ancestor.text()) && !ancestor.text().is_empty())
        };
        for (scope, cost) in names(scene, ancestor).into_iter().filter(|(link, _)| !is_by_text(link)) {
            for Replacement { links, cost: inner_cost } in inner {
                let joined = scope.as_css().zip(links[0].as_css()).filter(|(_, inner)| !inner.contains(','));
                let first = joined.map_or_else(
                    || vec![scope.clone(), links[0].clone()],
                    |(scope, inner)| vec![Link::css(format!("{scope} {inner}"))],
                );
                scoped.push(Replacement {
                    links: [&first, &links[1..]].concat(),
                    cost: inner_cost + cost + costs::TIE_BREAK * f64::from(height),
                });
            }
        }
    }
    scoped
}
