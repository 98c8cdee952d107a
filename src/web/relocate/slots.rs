//! The places in a selector's text that can be changed one at a time.

use crate::base::text::regex;
use crate::web::locator::css::{self, Combinator, Compound, Simple};
use crate::web::locator::{Link, Property, Strategy};
use crate::web::page::Node;
use std::ops::Range;

/// A longer value is content, and no name.
const LONGEST_VALUE: usize = 120;

pub struct Slot {
    pub span: Range<usize>,
    pub kind: SlotKind,
    /// Its step has another part that tells the element apart.
    pub is_qualified: bool,
    /// It belongs to the step that names the element itself.
    pub is_last: bool,
    /// It names something inside its step's element.
    pub is_held: bool,
    /// What to cut to be rid of it.
    pub removal: Option<Range<usize>>,
}

pub enum SlotKind {
    Tag(String),
    Value {
        source: Source,
        value: String,
        form: Form,
    },
    /// A direct-child step, and the text that lets wrappers come between.
    Child(&'static str),
    /// An empty place before a CSS step, where an ancestor can be named.
    Before,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Class,
    Attribute(String),
    Text,
}

#[derive(Clone, Copy)]
pub enum Form {
    Bare,
    Identifier,
    CssString(char),
    XPathString(char),
}

/// An id, a class, an attribute's value or a text that a link goes by.
#[derive(Clone, PartialEq, Eq)]
pub struct Mark {
    pub source: Source,
    pub value: String,
    /// It belongs to the step that names the element itself.
    pub is_last: bool,
}

impl Mark {
    /// Whether it is words for people.
    pub fn is_text(&self) -> bool {
        self.source.is_text()
    }
}

pub fn marks(links: &[Link]) -> Vec<Mark> {
    let own = |source, value: &str| vec![Mark { source, value: value.to_owned(), is_last: true }];
    let of_link = |link: &Link| match link {
        Link::Selector(strategy, selector) => {
            let values = slots(*strategy, selector).into_iter().filter_map(|slot| match slot.kind {
                SlotKind::Value { source, value, .. } => Some(Mark { source, value, is_last: slot.is_last }),
                _ => None,
            });
            values.collect()
        }
        Link::GetBy(Property::TestId, id) => own(Source::Attribute("data-testid".to_owned()), id.value()),
        Link::GetBy(_, text) | Link::HasText { text, .. } => own(Source::Text, text.value()),
        Link::Role(role) => role.name.iter().flat_map(|name| own(Source::Text, name.value())).collect(),
        Link::Nested(_, inner) => marks(&inner.links),
        _ => Vec::new(),
    };
    links.iter().flat_map(of_link).filter(|mark| !mark.value.is_empty()).collect()
}

/// The words for people that the links go by.
pub fn texts(links: &[Link]) -> Vec<String> {
    marks(links).into_iter().filter(Mark::is_text).map(|mark| mark.value).collect()
}

/// The tag that a selector asks of the element itself.
pub fn last_tag(link: &Link) -> Option<String> {
    let Link::Selector(strategy, selector) = link else { return None };
    slots(*strategy, selector).into_iter().rev().find_map(|slot| match slot.kind {
        SlotKind::Tag(tag) if slot.is_last && !slot.is_held && tag != "*" => Some(tag),
        _ => None,
    })
}

impl Source {
    pub fn is_text(&self) -> bool {
        match self {
            Self::Attribute(name) => matches!(name.as_str(), "title" | "alt" | "aria-label" | "placeholder" | "value"),
            source => *source == Self::Text,
        }
    }

    pub fn values_on(&self, element: Node) -> Vec<String> {
        let values: Vec<&str> = match self {
            Self::Class => element.classes().collect(),
            Self::Attribute(name) => element.attribute(name).into_iter().collect(),
            Self::Text => vec![element.text()],
        };
        values
            .into_iter()
            .filter(|value| !value.is_empty() && value.len() <= LONGEST_VALUE)
            .map(str::to_owned)
            .collect()
    }
}

impl Form {
    pub fn write(self, value: &str) -> Option<String> {
        match self {
            Self::Bare => Some(value.to_owned()),
            Self::Identifier => Some(css::escape(value)),
            Self::CssString(quote) => Some(css::quote_with(value, quote)),
            // XPath 1.0 has no escapes.
            Self::XPathString(quote) => [quote, '"', '\'']
                .into_iter()
                .find(|quote| !value.contains(*quote))
                .map(|quote| format!("{quote}{value}{quote}")),
        }
    }
}

pub fn slots(strategy: Strategy, selector: &str) -> Vec<Slot> {
    let source = match strategy {
        Strategy::Css | Strategy::TagName => return by_text_slots(selector).unwrap_or_else(|| css_slots(selector)),
        Strategy::XPath => return xpath_slots(selector),
        Strategy::Id | Strategy::Name => Source::Attribute(strategy.by_method().to_owned()),
        Strategy::ClassName => Source::Class,
        Strategy::LinkText | Strategy::PartialLinkText => Source::Text,
    };
    let kind = SlotKind::Value { source, value: selector.to_owned(), form: Form::Bare };
    vec![Slot { span: 0..selector.len(), kind, is_qualified: false, is_last: true, is_held: false, removal: None }]
}

/// WebdriverIO allows one step before the text, and takes none as a link.
fn by_text_slots(selector: &str) -> Option<Vec<Slot>> {
    let by = crate::web::locator::wdio::by_text(selector)?;
    let slot = |span, kind| Slot { span, kind, is_qualified: true, is_last: true, is_held: false, removal: None };
    let step = css_slots(by.css).into_iter().filter(|it| !matches!(it.kind, SlotKind::Before));
    let link = (by.css.is_empty() && !by.is_accessible_name).then(|| slot(0..0, SlotKind::Tag("a".to_owned())));
    let text = SlotKind::Value { source: Source::Text, value: selector[by.text.clone()].to_owned(), form: Form::Bare };
    Some(step.map(|it| slot(it.span, it.kind)).chain(link).chain([slot(by.text, text)]).collect())
}

fn css_slots(selector: &str) -> Vec<Slot> {
    list_slots(&css::parse(selector).unwrap_or_default(), selector)
}

fn list_slots(list: &css::SelectorList, selector: &str) -> Vec<Slot> {
    let mut slots = Vec::new();
    for compounds in list {
        for (index, compound) in compounds.iter().enumerate() {
            let (whole, next) = (compound.span(), compounds.get(index + 1));
            let plain = |span, kind| Slot {
                span,
                kind,
                is_qualified: false,
                is_last: next.is_none(),
                is_held: false,
                removal: None,
            };
            match (compound.combinator, index.checked_sub(1)) {
                (Combinator::Child, Some(before)) => {
                    slots.push(plain(compounds[before].span().end..whole.start, SlotKind::Child(" ")));
                }
                (Combinator::Descendant, _) => slots.push(plain(whole.start..whole.start, SlotKind::Before)),
                _ => {}
            }
            for (part, span) in &compound.parts {
                if let Simple::Group(name, held) = part
                    && name == "has"
                {
                    // What an element holds says which one it is, so it may be respelt but not dropped.
                    let held = list_slots(held, selector).into_iter().filter(|it| !matches!(it.kind, SlotKind::Before));
                    slots.extend(held.map(|it| Slot { removal: None, is_last: next.is_none(), is_held: true, ..it }));
                }
                let Some((inner, kind)) = css_part(part, span, selector) else { continue };
                let removal = if compound.parts.len() > 1 {
                    Some(span.clone())
                } else {
                    next.map(|next| whole.start..next.span().start)
                };
                slots.push(Slot { is_qualified: is_qualified_without(compound, part), removal, ..plain(inner, kind) });
            }
        }
    }
    slots
}

fn is_qualified_without(compound: &Compound, part: &Simple) -> bool {
    let tells_apart = |other: &Simple| match other {
        Simple::Tag(_) | Simple::Group(..) => false,
        Simple::Pseudo(name, _) => name.contains("text"),
        _ => true,
    };
    compound.parts.iter().any(|(other, _)| other != part && tells_apart(other))
}

fn css_part(part: &Simple, span: &Range<usize>, selector: &str) -> Option<(Range<usize>, SlotKind)> {
    let named = |source, value: &String| {
        (span.start + 1..span.end, SlotKind::Value { source, value: value.clone(), form: Form::Identifier })
    };
    let quoted = |source, value: &String| {
        let written = regex!(r#"(?s)[=(]\s*(".*"|'.*'|[^\s\])]+)"#).captures(&selector[span.clone()])?.get(1)?;
        let form =
            written.as_str().chars().next().filter(|c| "\"'".contains(*c)).map_or(Form::Identifier, Form::CssString);
        Some((
            span.start + written.start()..span.start + written.end(),
            SlotKind::Value { source, value: value.clone(), form },
        ))
    };
    match part {
        Simple::Tag(tag) => Some((span.clone(), SlotKind::Tag(tag.clone()))),
        Simple::Id(id) => Some(named(Source::Attribute("id".to_owned()), id)),
        Simple::Class(class) => Some(named(Source::Class, class)),
        Simple::Attribute { name, operator, value, .. } if name == "class" && operator != "=" => {
            quoted(Source::Class, value)
        }
        Simple::Attribute { name, value, .. } => quoted(Source::Attribute(name.clone()), value),
        Simple::Pseudo(name, text) if name.contains("text") || name == "contains" => quoted(Source::Text, text),
        _ => None,
    }
}

fn xpath_slots(path: &str) -> Vec<Slot> {
    let tokens = regex!(
        r#"(contains\(\s*)?(?:@([\w-]+)|text\(\)|\.|normalize-space\((?:\.|text\(\))?\))\)?\s*[=,]\s*("[^"]*"|'[^']*')|"[^"]*"|'[^']*'|(//|/|::)([a-zA-Z][\w-]*|\*)(\(|:|\[\d+\]|\[)?|concat\([^@]*@class[^'"]*['"] ['"]\s*\)\s*,\s*['"] ([\w-]+) ['"]"#
    );
    let mut slots: Vec<Slot> = Vec::new();
    let mut position = 0;
    while let Some(token) = tokens.captures_at(path, position) {
        let slot =
            |span, kind, is_qualified| Slot { span, kind, is_qualified, is_last: true, is_held: false, removal: None };
        position = token.get(5).or(token.get(0)).map_or(path.len(), |part| part.end());
        if let Some(class) = token.get(7) {
            let kind = SlotKind::Value { source: Source::Class, value: class.as_str().to_owned(), form: Form::Bare };
            slots.push(slot(class.range(), kind, false));
        } else if let Some(string) = token.get(3) {
            let source = match token.get(2).map(|name| name.as_str()) {
                Some("class") if token.get(1).is_some() => Source::Class,
                Some(name) => Source::Attribute(name.to_owned()),
                None => Source::Text,
            };
            let form = Form::XPathString(if string.as_str().starts_with('"') { '"' } else { '\'' });
            let value = path[string.start() + 1..string.end() - 1].to_owned();
            slots.push(slot(string.range(), SlotKind::Value { source, value, form }, false));
        } else if let (Some(step), Some(tag), after) =
            (token.get(4), token.get(5), token.get(6).map_or("", |it| it.as_str()))
        {
            if matches!(after, "(" | ":") {
                continue;
            }
            for earlier in &mut slots {
                earlier.is_last = false;
            }
            match step.as_str() {
                "/" if step.start() > 0 => slots.push(slot(step.range(), SlotKind::Child("//"), false)),
                "::" if path[..step.start()].ends_with("sibling") => {
                    slots.push(slot(step.range(), SlotKind::Child("::*//"), false));
                }
                _ => {}
            }
            slots.push(slot(tag.range(), SlotKind::Tag(tag.as_str().to_lowercase()), after == "["));
        }
    }
    slots
}
