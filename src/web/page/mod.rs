//! A saved page, with its frames and open shadow roots, and locators run on it.

mod aria;
mod css;
mod doubt;
mod html;
mod query;
mod references;
pub mod sketch;
pub(super) mod style;
pub(super) mod text;
mod xpath;

use crate::base::secrets::is_secret_name;
use crate::base::text::{clip, squash, ticked};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell};
use std::fmt::Write;
use style::{Computed, Rendering, Styling};

pub use text::text_matches;

/// Browsers flatten a document that nests deeper than 512; frames add to that.
pub(super) const MAX_DEPTH: usize = 2048;
pub(super) const MAX_NODES: usize = 1_000_000;
/// A shorter value of an attribute such as `data-token` is a name rather than a secret.
const SHORTEST_TOKEN: usize = 16;

/// A node's place in document order.
pub type NodeId = usize;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Page {
    /// Empty when unknown.
    pub url: String,
    pub test_id_attribute: String,
    pub(super) entries: Vec<Entry>,
    #[serde(default)]
    pub(super) styling: Styling,
    /// While it is being built: the style sheets that it spells out, each with the node that holds it.
    #[serde(skip)]
    pub(super) written_sheets: Vec<(NodeId, String)>,
    /// What its fields hold. It only tells whether a picture may be kept, and is never stored or shown.
    #[serde(skip)]
    pub(super) field_values: Vec<(NodeId, String)>,
    #[serde(skip)]
    references: OnceCell<references::References>,
    #[serde(skip)]
    renderings: OnceCell<Vec<Rendering>>,
    #[serde(skip)]
    doubts: doubt::Doubts,
    /// The steps that the running search may still take.
    #[serde(skip)]
    effort_left: Cell<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    content: Content,
    parent: Option<NodeId>,
    /// One past its last descendant.
    pub(super) end: NodeId,
    /// All that pages stored by release 0.1 know of styles.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_hidden_by_style: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    computed: Option<Box<Computed>>,
    #[serde(skip)]
    text: OnceCell<String>,
    /// Whole, and without glyphs if it has any.
    #[serde(skip)]
    name: OnceCell<(String, Option<Box<str>>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    /// The page's own, or a frame's as the child of its `iframe`.
    Document,
    ShadowRoot,
    Element(String, Vec<(String, String)>),
    Text(String),
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub page: &'a Page,
    pub id: NodeId,
}

impl Entry {
    fn new(content: Content, parent: Option<NodeId>, end: NodeId) -> Self {
        Self {
            content,
            parent,
            end,
            is_hidden_by_style: false,
            text: OnceCell::new(),
            name: OnceCell::new(),
            computed: None,
        }
    }
}

impl Page {
    fn new(url: String, test_id_attribute: String, entries: Vec<Entry>) -> Self {
        Self {
            url,
            test_id_attribute,
            entries,
            styling: Styling::Partial,
            written_sheets: Vec::new(),
            field_values: Vec::new(),
            references: OnceCell::new(),
            renderings: OnceCell::new(),
            doubts: doubt::Doubts::default(),
            effort_left: Cell::new(0),
        }
    }

    pub(super) fn empty(url: &str) -> Self {
        let mut page = Self::new(url.to_owned(), "data-testid".to_owned(), Vec::new());
        page.open(Content::Document, None);
        page
    }

    /// Appends a node; `close` it once its children are in. What people typed and what scripts hold is left out.
    pub(super) fn open(&mut self, mut content: Content, parent: Option<NodeId>) -> NodeId {
        let parent_tag = parent.map_or("", |parent| self.node(parent).tag());
        match &mut content {
            Content::Text(css) if parent_tag == "style" => {
                self.written_sheets.extend(parent.map(|style| (style, std::mem::take(css))));
            }
            Content::Text(text) if matches!(parent_tag, "script" | "noscript") => text.clear(),
            Content::Element(tag, attributes) => {
                let holds_secret = tag == "meta" || is_secret_field(tag, attributes);
                let value = if holds_secret { attributes.iter().find(|(name, _)| name == "value") } else { None };
                self.field_values.extend(value.map(|(_, value)| (self.entries.len(), value.clone())));
                attributes.retain(|(name, value)| match name.as_str() {
                    "value" | "content" => !holds_secret,
                    "class" | "href" | "style" => true,
                    _ => value.len() < SHORTEST_TOKEN || !is_secret_name(name),
                });
            }
            _ => {}
        }
        let id = self.entries.len();
        self.entries.push(Entry::new(content, parent, id + 1));
        id
    }

    pub(super) fn close(&mut self, id: NodeId) {
        self.entries[id].end = self.entries.len();
    }

    pub(super) fn computed_mut(&mut self, id: NodeId) -> &mut Computed {
        self.entries[id].computed.get_or_insert_default()
    }

    /// Notes that a field holds something other than its markup says.
    pub(super) fn edit(&mut self, field: NodeId, value: &str) {
        self.computed_mut(field).is_edited = true;
        self.field_values.push((field, value.to_owned()));
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { page: self, id }
    }

    /// Every element in document order, those in frames and shadow roots too.
    pub fn elements(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|id| self.node(id)).filter(|node| node.is_element())
    }

    /// Its title and its first main heading.
    pub fn headline(&self) -> Vec<&str> {
        let first = |tag: &str| self.elements().find(|element| element.tag() == tag).map(Node::text);
        ["title", "h1"].into_iter().filter_map(first).collect()
    }

    /// Whether a page read from storage is a tree that holds these nodes.
    pub fn is_sound_with(&self, nodes: &[NodeId]) -> bool {
        let (size, mut open) = (self.entries.len(), Vec::<NodeId>::new());
        let nests = |(id, entry): (usize, &Entry)| {
            while open.pop_if(|above| self.entries[*above].end <= id).is_some() {}
            let parent = open.last().copied();
            let is_inside = parent.map_or(id == 0 && entry.end == size, |parent| entry.end <= self.entries[parent].end);
            open.push(id);
            entry.parent == parent && id < entry.end && is_inside && open.len() <= MAX_DEPTH + 2
        };
        size > 0 && nodes.iter().all(|node| *node < size) && self.entries.iter().enumerate().all(nests)
    }

    /// Roughly the bytes that it takes in memory.
    pub fn weight(&self) -> usize {
        let of_string = |text: &String| size_of::<String>() + text.len().next_multiple_of(32);
        let strings = self.entries.iter().map(|entry| match &entry.content {
            Content::Text(text) => of_string(text),
            Content::Element(tag, attributes) => {
                of_string(tag)
                    + attributes.iter().map(|(name, value)| of_string(name) + of_string(value)).sum::<usize>()
            }
            _ => 0,
        });
        let computed = self.entries.iter().filter(|entry| entry.computed.is_some()).count() * size_of::<Computed>();
        self.entries.len() * size_of::<Entry>() + computed + strings.sum::<usize>()
    }

    /// The same page with its address, texts and attribute values passed through `change`.
    pub fn map_strings(&self, change: impl Fn(&str) -> String) -> Self {
        let entries = self.entries.iter().map(|entry| {
            let content = match &entry.content {
                Content::Text(text) => Content::Text(change(text)),
                Content::Element(tag, attributes) => Content::Element(
                    tag.clone(),
                    attributes.iter().map(|(name, value)| (name.clone(), change(value))).collect(),
                ),
                other => other.clone(),
            };
            let computed = entry.computed.as_ref().map(|computed| Box::new(computed.map_strings(&change)));
            Entry {
                is_hidden_by_style: entry.is_hidden_by_style,
                computed,
                ..Entry::new(content, entry.parent, entry.end)
            }
        });
        Self {
            styling: self.styling,
            ..Self::new(change(&self.url), self.test_id_attribute.clone(), entries.collect())
        }
    }
}

fn is_secret_field(tag: &str, attributes: &[(String, String)]) -> bool {
    let value = |wanted: &str| attributes.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value);
    match &*value("type").to_lowercase() {
        "password" | "hidden" => true,
        "submit" | "button" | "reset" | "checkbox" | "radio" => false,
        // "Show password" turns the field into a plain one.
        _ => {
            matches!(tag, "input" | "textarea")
                && (["name", "id", "autocomplete"].into_iter().map(value).any(is_secret_name)
                    || matches!(value("autocomplete"), "one-time-code" | "cc-number" | "cc-csc"))
        }
    }
}

impl PartialEq for Page {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&Entry, &Entry)| {
            (a.end, a.is_hidden_by_style, &a.content, &a.computed)
                == (b.end, b.is_hidden_by_style, &b.content, &b.computed)
        };
        self.url == other.url
            && self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(same)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.page, other.page)
    }
}

impl Eq for Node<'_> {}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.summary())
    }
}

impl<'a> Node<'a> {
    pub(super) fn entry(self) -> &'a Entry {
        &self.page.entries[self.id]
    }

    pub fn is_element(self) -> bool {
        matches!(self.entry().content, Content::Element(..))
    }

    fn is_document(self) -> bool {
        matches!(self.entry().content, Content::Document)
    }

    /// In lower case; empty for what is not an element.
    pub fn tag(self) -> &'a str {
        if let Content::Element(tag, _) = &self.entry().content { tag } else { "" }
    }

    pub fn attributes(self) -> &'a [(String, String)] {
        if let Content::Element(_, attributes) = &self.entry().content { attributes } else { &[] }
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn has(self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").unwrap_or_default().split_whitespace()
    }

    /// Whether it is a field for a password, a token or the like.
    pub fn holds_secret(self) -> bool {
        is_secret_field(self.tag(), self.attributes())
    }

    /// A text node's characters.
    pub fn characters(self) -> Option<&'a str> {
        if let Content::Text(text) = &self.entry().content { Some(text) } else { None }
    }

    fn parent_node(self) -> Option<Self> {
        self.entry().parent.map(|id| self.page.node(id))
    }

    /// The element above, across a shadow root but not across a frame.
    pub fn parent(self) -> Option<Self> {
        let above = self.parent_node().filter(|above| !above.is_document())?;
        if above.is_element() { Some(above) } else { above.parent() }
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The document of the page or of the frame that holds it.
    pub fn document(self) -> Self {
        std::iter::successors(Some(self), |node| node.parent_node()).find(|node| node.is_document()).unwrap_or(self)
    }

    /// Texts, elements, a shadow root or a frame's document.
    pub fn child_nodes(self) -> impl Iterator<Item = Self> {
        let within = move |id: NodeId| (id < self.entry().end).then(|| self.page.node(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.entry().end))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.child_nodes().filter(|child| child.is_element())
    }

    /// Its parent's elements, itself among them.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        self.parent_node().into_iter().flat_map(Self::children)
    }

    fn later_siblings(self) -> impl Iterator<Item = Self> {
        let end = self.parent_node().map_or(0, |parent| parent.entry().end);
        let next = move |node: &Self| (node.entry().end < end).then(|| self.page.node(node.entry().end));
        std::iter::successors(next(&self), next).filter(|node| node.is_element())
    }

    /// The elements below, through shadow roots but not into frames.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let within = move |id: NodeId| (id < self.entry().end).then(|| self.page.node(id));
        let next = move |node: &Self| within(if node.is_document() { node.entry().end } else { node.id + 1 });
        std::iter::successors(within(self.id + 1), next).filter(|node| node.is_element())
    }

    /// True of itself too, and across frames.
    pub fn contains(self, other: Self) -> bool {
        (self.id..self.entry().end).contains(&other.id)
    }

    /// Its path with every step indexed. A frame or a shadow root adds no step.
    pub fn xpath(self) -> String {
        let mut path: Vec<Self> =
            std::iter::successors(Some(self), |node| node.parent_node()).filter(|node| node.is_element()).collect();
        path.reverse();
        path.into_iter().fold(String::new(), |mut xpath, node| {
            let index = node.siblings().filter(|sibling| sibling.id <= node.id && sibling.tag() == node.tag()).count();
            _ = write!(xpath, "/{}[{index}]", node.tag());
            xpath
        })
    }

    /// One line of HTML for people and models: the opening tag and the start of the text.
    pub fn summary(self) -> String {
        let telling = self
            .attributes()
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "style" | "d" | "srcset") && !name.starts_with("on"));
        let tag = telling.take(10).fold(format!("<{}", self.tag()), |mut tag, (name, value)| {
            _ = write!(tag, " {name}=\"{}\"", clip(&squash(value), 70));
            tag
        });
        format!("{tag}>{}", if self.tag() == "input" { String::new() } else { clip(self.text(), 70) })
    }

    /// The same inside a sentence.
    pub fn as_code(self) -> String {
        ticked(self.summary())
    }
}

#[cfg(test)]
mod tests;
