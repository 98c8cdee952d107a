//! An element's text, and how Playwright compares texts.

use super::{Content, Node};
use crate::base::text::{regex, squash};
use crate::web::locator::Text;
use regex::{Captures, Regex, RegexBuilder};

/// On one line, and without soft hyphens and spaces of no width.
pub(in crate::web) fn normalized(text: &str) -> String {
    const UNSEEN: [char; 2] = ['\u{ad}', '\u{200b}'];
    if !text.is_ascii() && text.contains(UNSEEN) { squash(&text.replace(UNSEEN, "")) } else { squash(text) }
}

type Test = Box<dyn Fn(&str) -> bool>;

/// For a text on one line. `None` for a pattern that only a browser's engine reads.
pub fn text_matches(text: &Text) -> Option<Test> {
    match text {
        Text::Exact(wanted) => value_matches(&Text::Exact(normalized(wanted))),
        Text::Contains(wanted) => value_matches(&Text::Contains(normalized(wanted))),
        Text::Pattern { .. } => value_matches(text),
    }
}

/// For an attribute's value, in which every space counts.
pub(super) fn value_matches(text: &Text) -> Option<Test> {
    Some(match text.clone() {
        Text::Exact(wanted) => Box::new(move |own| own == wanted),
        Text::Contains(wanted) => {
            let wanted = wanted.to_lowercase();
            Box::new(move |own| own.to_lowercase().contains(&wanted))
        }
        Text::Pattern { source, flags } => {
            let pattern = script_pattern(&source, &flags)?;
            Box::new(move |own| pattern.is_match(own))
        }
    })
}

/// For an element's text. A pattern is tried on it as written, line breaks and all.
pub(super) fn content_matches(text: &Text) -> Option<impl Fn(Node) -> bool + use<>> {
    let (fits, is_pattern) = (text_matches(text)?, matches!(text, Text::Pattern { .. }));
    Some(move |node: Node| !node.is_unread() && if is_pattern { fits(&node.raw_text()) } else { fits(node.text()) })
}

/// JavaScript's digits and words are ASCII.
fn script_pattern(source: &str, flags: &str) -> Option<Regex> {
    let source = regex!(r"(?s)\\.").replace_all(source, |escape: &Captures| match &escape[0] {
        r"\d" => "[0-9]".to_owned(),
        r"\D" => "[^0-9]".to_owned(),
        r"\w" => "[0-9A-Za-z_]".to_owned(),
        r"\W" => "[^0-9A-Za-z_]".to_owned(),
        r"\b" => r"(?-u:\b)".to_owned(),
        other => other.to_owned(),
    });
    let mut builder = RegexBuilder::new(&source);
    builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
    builder.dot_matches_new_line(flags.contains('s')).build().ok()
}

impl<'a> Node<'a> {
    /// The text below it on one line, as Playwright matches it: a button input's is its value.
    pub fn text(self) -> &'a str {
        self.entry().text.get_or_init(|| normalized(&self.raw_text()))
    }

    /// The text of its own text nodes.
    pub fn own_text(self) -> String {
        normalized(&self.child_nodes().filter_map(Self::characters).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn raw_text(self) -> String {
        let mut text = String::new();
        self.push_text(&mut text);
        text
    }

    fn push_text(self, text: &mut String) {
        if let Some(value) = self.button_value().or(self.characters()) {
            text.push_str(value);
        } else if !matches!(self.tag(), "head" | "iframe" | "frame") {
            let mut shadow_root = None;
            for child in self.child_nodes() {
                match child.entry().content {
                    Content::ShadowRoot => shadow_root = Some(child),
                    _ => child.push_text(text),
                }
            }
            if let Some(root) = shadow_root {
                root.push_text(text);
            }
        }
    }

    fn button_value(self) -> Option<&'a str> {
        matches!(&*self.input_type(), "submit" | "button" | "reset").then(|| self.attribute("value"))?
    }

    /// No search by text finds it.
    fn is_unread(self) -> bool {
        matches!(self.tag(), "head" | "script" | "style" | "noscript")
            || self.parent().is_some_and(|above| above.tag() == "head")
    }

    /// Whether it fits, and no element or shadow root directly in it does.
    pub(super) fn is_innermost(self, fits: impl Fn(Self) -> bool) -> bool {
        fits(self) && !self.child_nodes().any(|it| it.characters().is_none() && !it.is_document() && fits(it))
    }

    /// Whether the text between two of its child elements is this one, as `:text-is` asks.
    pub(super) fn has_run_of_text(self, wanted: &str) -> bool {
        let mut runs = vec![self.button_value().unwrap_or_default().to_owned()];
        for child in self.child_nodes() {
            match (child.characters(), runs.last_mut()) {
                (Some(characters), Some(run)) => run.push_str(characters),
                _ => runs.push(String::new()),
            }
        }
        runs.retain(|run| !run.is_empty());
        let wanted = normalized(wanted);
        !self.is_unread() && ((runs.is_empty() && wanted.is_empty()) || runs.iter().any(|it| normalized(it) == wanted))
    }
}
