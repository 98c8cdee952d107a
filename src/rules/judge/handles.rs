//! What an element's developers own, and change only on purpose: its test id, id, field name, link target and request.

use super::reading::{Reading, control_of, is_control};
use super::wording::Rewording;
use super::{forms, vetoes};
use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::recording::route;
use crate::web::relocate::generated::{counters, is_generated};
use crate::web::relocate::is_test_attribute;
use crate::web::relocate::matcher::kind::{ElementKind, Family};

/// An address that more differently worded links than this share is a placeholder for a script.
const MOST_LINKS_TO_A_TARGET: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handle {
    TestId,
    Id,
    FieldName,
    LinkTarget,
    Request,
}

impl std::fmt::Display for Handle {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::TestId => "test id",
            Self::Id => "id",
            Self::FieldName => "field name",
            Self::LinkTarget => "link target",
            Self::Request => "form, fields and target",
        })
    }
}

impl Handle {
    const ALL: [Self; 5] = [Self::TestId, Self::Id, Self::FieldName, Self::LinkTarget, Self::Request];

    pub fn on(self, element: Node) -> Option<String> {
        let attribute = |name: &str| element.attribute(name).filter(|value| !value.is_empty());
        let chosen = |value: &&str| !is_generated(value);
        match self {
            Self::TestId => {
                let is_test_id = |name: &str| name == element.page.test_id_attribute || is_test_attribute(name);
                let (_, value) = element.attributes().iter().find(|(name, _)| is_test_id(name))?;
                Some(value.as_str()).filter(chosen).map(str::to_owned)
            }
            Self::Id => attribute("id").filter(chosen).map(str::to_owned),
            Self::FieldName => {
                let name = ["name", "formcontrolname", "for"].into_iter().find_map(attribute).filter(chosen)?;
                // Radio buttons and submit buttons share a name, and differ in what they send under it.
                let is_choice = matches!(element.role(), Some("radio" | "checkbox" | "button"));
                Some(format!("{name}={}", attribute("value").filter(|_| is_choice).unwrap_or_default()))
            }
            Self::LinkTarget => {
                let name = if element.tag() == "iframe" { "src" } else { "href" };
                let address =
                    attribute(name).filter(|it| !regex!(r"(?i)^(?:#[!/0]?$|javascript:|about:)").is_match(it))?;
                // "Show" and "Delete" may have one address.
                let method = ["data-method", "data-turbo-method"].into_iter().find_map(attribute).unwrap_or_default();
                let own_host = regex!(r"^\w+://[^/]+").find(&element.page.url).map_or("", |host| host.as_str());
                let address = address.strip_prefix(own_host).unwrap_or(address);
                let is_here = !element.page.url.is_empty() && address == route(&element.page.url);
                // A release may escape more or less of the same address.
                let plain = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
                (!is_here).then(|| format!("{method} {plain}"))
            }
            Self::Request => forms::request_of(element),
        }
    }

    /// A caption inside a button is known by the button's, and a label by that of the field inside it.
    pub fn of(self, element: Node) -> Option<String> {
        let field = || element.descendants().take_while(|_| element.tag() == "label").find(|it| is_control(*it));
        let link = || link_around(element).filter(|_| self == Self::LinkTarget);
        self.on(element).or_else(|| self.on(control_of(element).or_else(field)?)).or_else(|| self.on(link()?))
    }

    /// Whether the value names this element on its page, and not a kind of element or a position.
    fn singles_out<'a>(self, reading: &Reading<'a>, element: Node<'a>, value: &str) -> bool {
        let pattern = |value: &str| regex!(r"\d+").replace_all(value, "0").into_owned();
        let is_numbered = self != Self::LinkTarget && value.contains(|c: char| c.is_ascii_digit());
        let is_like = |own: String| own == value || (is_numbered && pattern(&own) == pattern(value));
        let bearers = reading.page.elements().filter(|other| self.on(*other).is_some_and(is_like));
        let others = bearers.filter(|other| !other.contains(element) && !element.contains(*other));
        let wording = reading.wording(element);
        let strangers = others.filter(|other| wording.compare(&reading.wording(*other)) != Rewording::Same).count();
        strangers < if self == Self::LinkTarget { MOST_LINKS_TO_A_TARGET } else { 1 }
    }
}

/// The link that has nothing in it but this button or caption.
pub fn link_around(element: Node) -> Option<Node> {
    element.ancestors().take_while(|it| it.text() == element.text()).find(|it| it.tag() == "a")
}

/// What a page hands to a component: its attributes, and the text for its slots.
fn input_of(host: Node<'_>) -> (Vec<&(String, String)>, Vec<String>) {
    let attributes = host
        .attributes()
        .iter()
        .filter(|(name, value)| !matches!(name.as_str(), "class" | "style") && !is_generated(value));
    let slotted = std::iter::once(host).chain(host.descendants()).filter(|it| it.shadow_host() == host.shadow_host());
    (attributes.collect(), slotted.map(Node::own_text).filter(|text| !text.is_empty()).collect())
}

/// A handle that both elements have, and that singles each of them out.
pub fn kept<'a>(readings: [&Reading<'a>; 2], old: Node<'a>, new: Node<'a>) -> Option<Handle> {
    // Every instance of a component has the same handles inside, so there they count only in the same instance.
    if let Some((before, now)) = old.shadow_host().zip(new.shadow_host()) {
        let is_same_input = before.tag() == now.tag() && input_of(before) == input_of(now);
        if !is_same_input && kept(readings, before, now).is_none() {
            return None;
        }
    }
    // A script may tell two buttons of one form apart by their names.
    let counts = |handle: &Handle| *handle != Handle::Request || !vetoes::has_other_name(old, new);
    Handle::ALL.into_iter().filter(counts).find(|handle| {
        let value = handle.of(old).filter(|value| handle.of(new).as_ref() == Some(value));
        value.is_some_and(|it| handle.singles_out(readings[0], old, &it) && handle.singles_out(readings[1], new, &it))
    })
}

/// Whether a kept handle is the element's alone, so that it needs no row or section to tell it from its twins.
pub fn is_its_alone(handle: Handle, element: Node) -> bool {
    let value = handle.of(element);
    let is_apart = |other: &Node| !other.contains(element) && !element.contains(*other);
    // A number in an address names a record, and one in an id may only count. A fragment names no page.
    let is_own = |value: &String| {
        if handle == Handle::LinkTarget {
            !value.trim_start().starts_with('#')
        } else {
            counters(value).next().is_none()
        }
    };
    value.iter().all(is_own) && !element.page.elements().filter(is_apart).any(|other| handle.on(other) == value)
}

/// Whether both hold a link to a place that nothing outside them links to, as a row does to its record.
pub fn link_to_one_record(old: Node, new: Node) -> bool {
    let own_targets = |holder: Node| -> Vec<String> {
        let outside: Vec<String> = holder
            .page
            .elements()
            .filter(|it| !holder.contains(*it))
            .filter_map(|it| Handle::LinkTarget.on(it))
            .collect();
        let targets = holder.descendants().filter_map(|it| Handle::LinkTarget.on(it));
        targets.filter(|it| !outside.contains(it)).collect()
    };
    let is_record = |it: Node| matches!(it.role(), Some("row" | "listitem" | "article"));
    is_record(old) && own_targets(old).first().is_some_and(|target| own_targets(new).contains(target))
}

/// Whether the value counts or places the element, as `field_2` and `primary-action` do, so that any other may bear it next.
pub fn names_a_slot(handle: Handle, element: Node) -> bool {
    let is_place = |word: &String| regex!(r"^(?:\d{1,2}|primary|secondary|tertiary)$").is_match(word);
    let is_of_place = |value: String| words(&value).iter().any(is_place);
    !matches!(handle, Handle::LinkTarget | Handle::Request) && handle.of(element).is_some_and(is_of_place)
}

/// A handle that tells what the element does, and that has another value now.
pub fn redirected(old: Node, new: Node) -> Option<Handle> {
    let differs = |handle: &Handle| handle.of(old).zip(handle.of(new)).is_some_and(|(old, new)| old != new);
    [Handle::LinkTarget, Handle::FieldName].into_iter().find(differs)
}

/// An identifier's words without those that only repeat what kind of element it is.
pub fn own_words(identifier: &str, element: Node) -> Vec<String> {
    let kinds: &[&str] = match ElementKind::of(element).family {
        Family::Control => &["button", "btn", "link", "lnk", "cta"],
        Family::Field => &["input", "field", "fld", "txt", "textbox", "select", "dropdown"],
        Family::Toggle => &["checkbox", "chk", "radio", "input"],
        _ => &[],
    };
    words(identifier).into_iter().filter(|word| !kinds.contains(&word.as_str()) && word != element.tag()).collect()
}
