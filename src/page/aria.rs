//! Roles, accessible names and visibility, as far as the markup and the probes tell them.

use super::{MAX_DEPTH, Node, NodeId, Page};
use crate::text::{regex, squash};
use std::collections::HashMap;

const NAMED_BY_CONTENT: [&str; 17] = [
    "button",
    "cell",
    "checkbox",
    "columnheader",
    "gridcell",
    "heading",
    "link",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "row",
    "rowheader",
    "switch",
    "tab",
    "treeitem",
];
const INLINE: [&str; 19] = [
    "a", "abbr", "b", "bdi", "cite", "code", "em", "i", "img", "kbd", "label", "mark", "small", "span", "strong",
    "sub", "sup", "time", "u",
];

/// For each id, the elements that bear it and the labels that are for it, so that no name needs a search of the page.
#[derive(Debug, Clone, Default)]
pub(super) struct References {
    bearers: HashMap<String, Vec<NodeId>>,
    labels: HashMap<String, Vec<NodeId>>,
}

impl Page {
    fn references(&self) -> &References {
        self.references.get_or_init(|| {
            let mut references = References::default();
            for node in self.elements() {
                if let Some(id) = node.attribute("id") {
                    references.bearers.entry(id.to_owned()).or_default().push(node.id);
                }
                if let Some(id) = node.attribute("for").filter(|_| node.tag() == "label") {
                    references.labels.entry(id.to_owned()).or_default().push(node.id);
                }
            }
            references
        })
    }
}

impl<'a> Node<'a> {
    pub fn role(self) -> Option<&'a str> {
        if let Some(role) = self.attribute("role").and_then(|roles| roles.split_whitespace().next()) {
            return Some(role);
        }
        let is_labelled = || ["aria-label", "aria-labelledby"].iter().any(|name| self.attribute(name).is_some());
        let in_section =
            || self.ancestors().any(|above| matches!(above.tag(), "article" | "aside" | "main" | "nav" | "section"));
        Some(match self.tag() {
            "a" | "area" if self.attribute("href").is_some() => "link",
            "input" => return self.input_role(),
            "select" if self.attribute("multiple").is_some() => "listbox",
            "select" => "combobox",
            "textarea" => "textbox",
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
            "img" if self.attribute("alt") == Some("") => "presentation",
            "img" | "svg" => "img",
            "ul" | "ol" | "menu" => "list",
            "li" => "listitem",
            "nav" => "navigation",
            "aside" => "complementary",
            "header" if !in_section() => "banner",
            "footer" if !in_section() => "contentinfo",
            "form" if is_labelled() => "form",
            "section" if is_labelled() => "region",
            "fieldset" | "details" | "optgroup" => "group",
            "tr" => "row",
            "td" => "cell",
            "th" if self.attribute("scope") == Some("row") => "rowheader",
            "th" => "columnheader",
            "thead" | "tbody" | "tfoot" => "rowgroup",
            "p" => "paragraph",
            "hr" => "separator",
            "output" => "status",
            "progress" => "progressbar",
            tag @ ("button" | "main" | "table" | "dialog" | "article" | "option" | "figure" | "search" | "caption"
            | "code" | "strong") => tag,
            _ => return None,
        })
    }

    fn input_role(self) -> Option<&'static str> {
        Some(match &*self.attribute("type").unwrap_or_default().to_lowercase() {
            "hidden" => return None,
            "button" | "submit" | "reset" | "image" | "file" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "number" => "spinbutton",
            _ if self.attribute("list").is_some() => "combobox",
            "search" => "searchbox",
            _ => "textbox",
        })
    }

    /// The accessible name.
    pub fn name(self) -> &'a str {
        self.entry().name.get_or_init(|| {
            let from_content =
                self.tag() == "summary" || self.role().is_some_and(|role| NAMED_BY_CONTENT.contains(&role));
            let labelled_by = self.labelled_by().join(" ");
            squash(&if labelled_by.trim().is_empty() { self.spoken(from_content, 0) } else { labelled_by })
        })
    }

    /// What `getByLabel` compares.
    pub fn labels(self) -> Vec<String> {
        let aria_label = self.attribute("aria-label").filter(|label| !label.trim().is_empty());
        match (self.labelled_by(), aria_label) {
            (texts, _) if !texts.is_empty() => texts,
            (_, Some(label)) => vec![squash(label)],
            _ => self.label_elements().map(|label| label.text().to_owned()).collect(),
        }
    }

    fn labelled_by(self) -> Vec<String> {
        let ids = self.attribute("aria-labelledby").unwrap_or_default().split_whitespace();
        let found = ids.filter_map(|id| self.in_same_document(self.page.references().bearers.get(id)).next());
        found.map(|label| squash(&label.spoken(true, 1))).collect()
    }

    fn in_same_document(self, ids: Option<&'a Vec<NodeId>>) -> impl Iterator<Item = Self> {
        let nodes = ids.into_iter().flatten().map(move |id| self.page.node(*id));
        nodes.filter(move |other| other.document() == self.document())
    }

    fn label_elements(self) -> impl Iterator<Item = Self> {
        let labelable =
            matches!(self.tag(), "input" | "select" | "textarea" | "button" | "meter" | "output" | "progress");
        let id = self.attribute("id").filter(|_| labelable);
        let by_id = id.into_iter().flat_map(move |id| self.in_same_document(self.page.references().labels.get(id)));
        by_id.chain(
            self.ancestors()
                .filter(move |above| labelable && above.tag() == "label" && above.attribute("for").is_none()),
        )
    }

    fn spoken(self, from_content: bool, depth: usize) -> String {
        let filled = |name: &str| self.attribute(name).filter(|value| !value.trim().is_empty()).map(str::to_owned);
        let child = |tag: &str| self.children().find(|child| child.tag() == tag).map(|child| child.text().to_owned());
        let labels = || {
            let texts: Vec<String> =
                self.label_elements().filter(|_| depth == 0).map(|label| label.spoken(true, 1)).collect();
            Some(texts.join(" ")).filter(|text| !text.trim().is_empty())
        };
        let native = || match (self.tag(), self.attribute("type")) {
            ("input", Some("submit")) => filled("value").or_else(|| Some("Submit".to_owned())),
            ("input", Some("button" | "reset")) => filled("value"),
            ("img" | "area", _) | ("input", Some("image")) => filled("alt"),
            ("fieldset", _) => child("legend"),
            ("table", _) => child("caption"),
            ("svg", _) => child("title"),
            _ => labels(),
        };
        let is_field = matches!(self.tag(), "input" | "select" | "textarea");
        let content = || {
            Some(self.spoken_content(depth)).filter(|text| !text.trim().is_empty() || (depth > 0 && !text.is_empty()))
        };
        filled("aria-label")
            .or_else(native)
            .or_else(|| (from_content && !is_field && depth < MAX_DEPTH).then(content)?)
            .or_else(|| filled("title"))
            .or_else(|| filled("placeholder").filter(|_| depth == 0))
            .unwrap_or_default()
    }

    fn spoken_content(self, depth: usize) -> String {
        let parts = self.child_nodes().filter(|child| !child.hides() && child.attribute("aria-hidden") != Some("true"));
        let texts = parts.map(|child| match child.characters() {
            Some(text) => text.to_owned(),
            None if INLINE.contains(&child.tag()) => child.spoken(true, depth + 1),
            None => format!(" {} ", child.spoken(true, depth + 1)),
        });
        texts.collect()
    }

    fn hides(self) -> bool {
        let hiding_style = || regex!(r"(?i)(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)");
        self.entry().is_hidden_by_style
            || matches!(self.tag(), "head" | "script" | "style" | "template" | "noscript")
            || (self.tag() == "dialog" && self.attribute("open").is_none())
            || (self.tag() == "input" && self.attribute("type") == Some("hidden"))
            || self.attribute("hidden").is_some()
            || self.attribute("style").is_some_and(|style| hiding_style().is_match(style))
    }

    /// Hidden by its markup or an ancestor's. False does not prove that it shows.
    pub fn is_hidden(self) -> bool {
        let folded = |node: Self| {
            node.tag() != "summary"
                && node.parent().is_some_and(|it| it.tag() == "details" && it.attribute("open").is_none())
        };
        *self.entry().hidden.get_or_init(|| {
            let mut line = std::iter::once(self).chain(self.ancestors());
            let known = |node: Self| node.entry().hidden.get().copied();
            line.find_map(|node| known(node).or_else(|| (node.hides() || folded(node)).then_some(true)))
                .unwrap_or(false)
        })
    }

    pub(super) fn is_hidden_from_roles(self) -> bool {
        self.is_hidden()
            || std::iter::once(self).chain(self.ancestors()).any(|node| node.attribute("aria-hidden") == Some("true"))
    }

    pub fn is_disabled(self) -> bool {
        self.attribute("disabled").is_some() || self.attribute("aria-disabled") == Some("true")
    }
}
