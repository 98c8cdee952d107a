//! What part an element plays, whatever its tag.

use crate::page::Node;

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
pub struct Kind<'a> {
    pub tag: &'a str,
    pub role: Option<&'a str>,
    pub family: Family,
}

impl<'a> Kind<'a> {
    pub fn of(node: Node<'a>) -> Self {
        let (tag, role) = (node.tag(), node.role());
        let family = match (role.unwrap_or_default(), tag) {
            ("checkbox" | "radio" | "switch", _) => Family::Toggle,
            ("textbox" | "searchbox" | "combobox" | "listbox" | "spinbutton" | "slider", _) => Family::Field,
            ("link" | "button" | "tab" | "menuitem" | "option" | "treeitem", _) | (_, "a" | "summary") => {
                Family::Control
            }
            ("heading", _) | (_, "legend" | "caption") => Family::Heading,
            ("img", _) | (_, "img" | "picture" | "canvas" | "video") => Family::Picture,
            _ if node.attribute("contenteditable").is_some_and(|value| value != "false") => Family::Field,
            ("" | "paragraph" | "strong" | "code" | "presentation" | "none", _)
                if !matches!(tag, "form" | "iframe" | "frame" | "label") =>
            {
                Family::Plain
            }
            _ => Family::Structure,
        };
        Self { tag, role, family }
    }

    pub fn is_interactive(self) -> bool {
        matches!(self.family, Family::Control | Family::Field | Family::Toggle)
    }

    pub fn likeness(self, other: Self) -> f32 {
        match (self.family == other.family, self.tag == other.tag, self.role == other.role) {
            (true, true, true) => 1.0,
            (true, true, false) => 0.8,
            (true, false, true) if self.role.is_some() => 0.8,
            (true, ..) if self.family != Family::Structure => 0.6,
            (false, true, _) if self.tag != "input" => 0.6,
            _ if self.is_interactive() == other.is_interactive() => 0.3,
            _ => 0.0,
        }
    }
}
