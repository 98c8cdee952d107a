//! What part an element plays, whatever its tag.

use crate::web::page::Node;

/// Of one family, with the same tag or the same role.
const CLOSE: f32 = 0.8;
/// They share a family or a tag, which is enough to play the same part.
const RELATED: f32 = 0.6;
/// Both are controls, or neither is.
const DISTANT: f32 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Something to press.
    Control,
    /// Something to fill or choose from.
    Field,
    Toggle,
    Heading,
    Picture,
    /// A table, a list, a form, a frame or one of their parts.
    Structure,
    Plain,
}

#[derive(Clone, Copy)]
pub struct ElementKind<'a> {
    pub tag: &'a str,
    pub role: Option<&'a str>,
    pub family: Family,
}

impl Family {
    /// Either may be empty.
    pub fn of(role: &str, tag: &str) -> Self {
        match (role, tag) {
            ("checkbox" | "radio" | "switch" | "menuitemcheckbox" | "menuitemradio", _) => Self::Toggle,
            ("textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton" | "slider", _) => Self::Field,
            ("link" | "button" | "tab" | "menuitem" | "option" | "treeitem", _) | (_, "a" | "summary") => Self::Control,
            ("heading", _) | (_, "legend" | "caption") => Self::Heading,
            ("img", _) | (_, "img" | "picture" | "canvas" | "video") => Self::Picture,
            ("" | "paragraph" | "strong" | "code" | "presentation" | "none", _)
                if !matches!(tag, "form" | "iframe" | "frame" | "label") =>
            {
                Self::Plain
            }
            _ => Self::Structure,
        }
    }
}

impl<'a> ElementKind<'a> {
    pub fn of(node: Node<'a>) -> Self {
        let (tag, role) = (node.tag(), node.role());
        let is_editable = node.attribute("contenteditable").is_some_and(|value| value != "false");
        let family = match Family::of(role.unwrap_or_default(), tag) {
            Family::Plain | Family::Structure if is_editable => Family::Field,
            family => family,
        };
        Self { tag, role, family }
    }

    pub fn is_interactive(self) -> bool {
        matches!(self.family, Family::Control | Family::Field | Family::Toggle)
    }

    pub fn likeness(self, other: Self) -> f32 {
        match (self.family == other.family, self.tag == other.tag, self.role == other.role) {
            (true, true, true) => 1.0,
            (true, true, false) => CLOSE,
            (true, false, true) if self.role.is_some() => CLOSE,
            (true, ..) if self.family != Family::Structure => RELATED,
            (false, true, _) if self.tag != "input" => RELATED,
            _ if self.is_interactive() == other.is_interactive() => DISTANT,
            _ => 0.0,
        }
    }
}
