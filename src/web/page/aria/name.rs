//! Accessible names and descriptions.

use super::role::is_presentational;
use crate::web::page::style::Display;
use crate::web::page::text::normalized;
use crate::web::page::{Node, NodeId};
use std::collections::HashSet;

/// Stands in a name for what was typed into a field, which no page keeps.
pub const UNKNOWN_VALUE: char = '\u{fffc}';
/// Below this many elements and references, the plain text is taken.
const MAX_DEPTH: usize = 100;

/// Which hidden parts a name leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    All,
    /// Those that would stay hidden if the element itself were shown.
    ByThemselves,
    None,
}

/// How the element that is being read was reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// It is the one to be named.
    Itself,
    Content,
    /// From `aria-labelledby`, which is not followed twice.
    Reference,
    /// A label, a legend, a caption or a description.
    Label,
}

#[derive(Clone, Copy)]
struct Way {
    route: Route,
    hidden: Hidden,
    depth: usize,
}

/// Each element speaks once in a name, so a field does not repeat itself in the label around it.
#[derive(Default)]
struct Reader {
    heard: HashSet<NodeId>,
}

impl<'a> Node<'a> {
    /// The accessible name, without the glyphs of icon fonts. A hidden element has the one that it would have if shown.
    pub fn name(self) -> &'a str {
        let (whole, words) = self.names();
        words.as_deref().unwrap_or(whole)
    }

    /// What `getByRole` compares.
    pub(in crate::web::page) fn whole_name(self) -> &'a str {
        &self.names().0
    }

    fn names(self) -> &'a (String, Option<Box<str>>) {
        self.entry().name.get_or_init(|| {
            let whole = self.name_without(if self.is_hidden_from_roles() { Hidden::ByThemselves } else { Hidden::All });
            let is_glyph = |c: char| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
            let words = whole.contains(is_glyph).then(|| normalized(&whole.replace(is_glyph, "")).into());
            (whole, words)
        })
    }

    pub(in crate::web::page) fn name_without(self, hidden: Hidden) -> String {
        if self.role().is_some_and(is_never_named) {
            return String::new();
        }
        normalized(&Reader::default().read(self, Way { route: Route::Itself, hidden, depth: 0 }))
    }

    pub(in crate::web::page) fn description(self, hidden: Hidden) -> String {
        let way = Way { route: Route::Itself, hidden, depth: 0 };
        normalized(&if self.has("aria-describedby") {
            Reader::default().read_all(self.referred("aria-describedby"), Route::Label, way)
        } else {
            self.attribute("aria-description").or(self.attribute("title")).unwrap_or_default().to_owned()
        })
    }

    /// What `getByLabel` compares.
    pub fn labels(self) -> Vec<String> {
        self.raw_labels().iter().map(|label| normalized(label)).collect()
    }

    pub(in crate::web::page) fn raw_labels(self) -> Vec<String> {
        let referred: Vec<String> = self.referred("aria-labelledby").map(Self::raw_text).collect();
        match self.filled("aria-label") {
            _ if !referred.is_empty() => referred,
            Some(label) => vec![label],
            None => self.label_elements().map(Self::raw_text).collect(),
        }
    }

    fn filled(self, attribute: &str) -> Option<String> {
        self.attribute(attribute).filter(|value| !value.trim().is_empty()).map(str::to_owned)
    }

    fn field_value(self) -> String {
        if self.computed().is_some_and(|it| it.is_edited) && self.page.takes_other_reading() {
            UNKNOWN_VALUE.to_string()
        } else if self.tag() == "input" {
            self.attribute("value").unwrap_or_default().to_owned()
        } else {
            self.raw_text()
        }
    }
}

impl Way {
    fn leaves_out(self, node: Node) -> bool {
        match self.hidden {
            Hidden::All => node.is_hidden_from_roles(),
            Hidden::ByThemselves => self.route != Route::Itself && node.hides_itself(),
            Hidden::None => false,
        }
    }

    fn down(self) -> Self {
        let route = if self.route == Route::Itself { Route::Content } else { self.route };
        Self { route, depth: self.depth + 1, ..self }
    }
}

impl Reader {
    /// A label that is hidden as a whole still names its element.
    fn read_all<'a>(&mut self, labels: impl Iterator<Item = Node<'a>>, route: Route, from: Way) -> String {
        let texts = labels.map(|label| {
            let way = Way { route, ..from.down() };
            self.read(label, if way.leaves_out(label) { Way { hidden: Hidden::None, ..way } } else { way })
        });
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn read(&mut self, node: Node, way: Way) -> String {
        if self.heard.contains(&node.id) || way.leaves_out(node) {
            return String::new();
        }
        if way.depth > MAX_DEPTH {
            return node.text().to_owned();
        }
        if way.route != Route::Reference {
            let referred = self.read_all(node.referred("aria-labelledby"), Route::Reference, way);
            if !referred.is_empty() {
                return referred;
            }
        }
        self.heard.insert(node.id);
        let role = node.role().unwrap_or_default();
        let has_meaning = !is_presentational(role);
        let is_embedded = way.route != Route::Itself && !node.referred("aria-labelledby").any(|it| it == node);
        let value = if is_embedded { self.value(node, role, way) } else { None };
        value
            .or_else(|| node.filled("aria-label"))
            .or_else(|| has_meaning.then(|| self.native(node, way))?)
            .or_else(|| self.content(node, role, way))
            .or_else(|| if has_meaning { node.filled("title") } else { None })
            .unwrap_or_default()
    }

    /// A control inside another element's name gives its value.
    fn value(&mut self, node: Node, role: &str, way: Way) -> Option<String> {
        Some(match role {
            "combobox" | "listbox" if node.tag() != "input" => {
                let is_chosen =
                    |it: &Node| it.role() == Some("option") && it.attribute("aria-selected") == Some("true");
                let chosen = if node.tag() == "select" {
                    node.selected_options()
                } else {
                    node.descendants().filter(is_chosen).collect()
                };
                chosen.into_iter().map(|option| self.read(option, way.down())).collect::<Vec<_>>().join(" ")
            }
            "textbox" | "searchbox" | "combobox" | "listbox" => node.field_value(),
            "meter" | "progressbar" | "scrollbar" | "slider" | "spinbutton" => {
                let mut values = ["aria-valuetext", "aria-valuenow", "value"].into_iter();
                values.find_map(|name| node.attribute(name)).unwrap_or_default().to_owned()
            }
            "menu" => String::new(),
            _ => return None,
        })
    }

    /// The name that HTML gives this kind of element, if it settles it.
    fn native(&mut self, node: Node, way: Way) -> Option<String> {
        let kind = node.input_type();
        let first = |names: &[&str], otherwise: &str| {
            Some(names.iter().find_map(|name| node.filled(name)).unwrap_or_else(|| otherwise.to_owned()))
        };
        let mut child = |tag: &str, route| {
            let child = node.children().find(|child| child.tag() == tag)?;
            Some(self.read_all(std::iter::once(child), route, way))
        };
        match (node.tag(), &*kind) {
            (_, "submit") => first(&["value"], "Submit"),
            (_, "reset") => first(&["value"], "Reset"),
            (_, "button") => first(&["value", "title"], ""),
            ("fieldset", _) => child("legend", Route::Label).or_else(|| first(&["title"], "")),
            ("figure", _) => child("figcaption", Route::Label).or_else(|| first(&["title"], "")),
            ("table", _) => child("caption", Route::Label).or_else(|| node.filled("summary")),
            ("img" | "area", _) => first(&["alt", "title"], ""),
            ("option" | "optgroup", _) => node.filled("label"),
            _ if node.label_elements().next().is_some() => {
                Some(self.read_all(node.label_elements(), Route::Label, way))
            }
            (_, "file") => Some("Choose File".to_owned()),
            (_, "image") => first(&["alt", "title"], "Submit"),
            ("textarea", _) | (_, "text" | "password" | "number" | "search" | "tel" | "email" | "url") => {
                first(&["title", "placeholder"], "")
            }
            ("input" | "select" | "meter" | "output" | "progress", _) => first(&["title"], ""),
            ("head", _) => None,
            // A drawing's title.
            _ => child("title", Route::Reference),
        }
    }

    fn content(&mut self, node: Node, role: &str, way: Way) -> Option<String> {
        let speaks = match way.route {
            _ if is_named_by_content(role) || node.tag() == "summary" => true,
            Route::Itself => false,
            Route::Content => lends_content(role),
            Route::Reference | Route::Label => true,
        };
        let [before, after] = speaks.then(|| node.generated())?;
        let mut text = before.to_owned();
        for child in node.shown_children().into_iter().chain(node.referred("aria-owns")) {
            if let Some(characters) = child.characters() {
                text += if way.hidden == Hidden::All && !child.is_rendered() { "" } else { characters };
            } else if child.is_element() {
                let gap = if child.display() == Display::Inline && child.tag() != "br" { "" } else { " " };
                text.extend([gap, &self.read(child, way.down()), gap]);
            }
        }
        text += after;
        Some(text).filter(|text| !if way.route == Route::Itself { text.trim() } else { text }.is_empty())
    }
}

fn is_named_by_content(role: &str) -> bool {
    let is_part = matches!(role, "cell" | "columnheader" | "gridcell" | "heading" | "row" | "rowheader" | "tooltip");
    let is_choice = matches!(role, "checkbox" | "option" | "radio" | "switch" | "tab" | "treeitem");
    is_part || is_choice || matches!(role, "button" | "link") || role.starts_with("menuitem")
}

/// Whether its content counts in the name of an element around it.
fn lends_content(role: &str) -> bool {
    (is_never_named(role) && role != "generic")
        || matches!(role, "" | "contentinfo" | "list" | "listitem" | "none" | "region" | "rowgroup" | "table")
}

fn is_never_named(role: &str) -> bool {
    let is_phrase = matches!(role, "code" | "deletion" | "emphasis" | "insertion" | "mark" | "strong" | "time");
    is_phrase
        || matches!(role, "subscript" | "superscript")
        || matches!(role, "caption" | "definition" | "generic" | "paragraph" | "presentation" | "term")
}
