//! A page as a list of elements, each reduced to what could identify it.

use super::address::{self, Address};
use super::kind::{ElementKind, Family};
use super::vocabulary::{Phrase, SEED, Side, Topic, User, Vocabulary, mix, mix_letter};
use crate::web::page::{Node, Page};
use crate::web::relocate::generated::{is_generated, steady_pieces, without_hash};
use crate::web::relocate::is_test_attribute;
use std::ops::Range;

/// A container is known by how its text starts.
const MAX_TEXT_BYTES: usize = 160;
const MAX_VALUE_BYTES: usize = 300;

/// An element's place in its outline, in document order.
pub type Index = usize;

pub struct Element<'a> {
    pub node: Node<'a>,
    pub kind: ElementKind<'a>,
    /// Across frames too.
    pub parent: Option<Index>,
    /// One past its last descendant.
    pub end: Index,
    pub position: usize,
    pub is_hidden: bool,
    pub is_framed: bool,
    /// What people read: its text, its label, and its title or placeholder.
    pub wording: [Phrase; 3],
    /// What developers call it: its test id, its id and its name.
    pub handles: [Phrase; 3],
    /// Where it leads: a path, a query, and the numbers in either, which may be ids of test data.
    pub address: [Phrase; 3],
    pub classes: Phrase,
    /// The address and the classes of the picture in a control that has no text.
    pub icon: [Phrase; 2],
    pub attributes: Phrase,
    /// The nearest texts before and after it.
    pub neighbours: [Phrase; 2],
    /// Its share of the page's text, in bytes.
    pub text_span: Range<usize>,
    /// Equal for elements that are the same through and through.
    pub fingerprint: u64,
}

impl Element<'_> {
    pub fn text(&self) -> Phrase {
        self.wording[0]
    }
}

pub struct Outline<'a> {
    pub elements: Vec<Element<'a>>,
}

impl<'a> Outline<'a> {
    pub fn new(page: &'a Page, side: Side, vocabulary: &mut Vocabulary) -> Self {
        let mut reader = Reader {
            user: (side, 0),
            vocabulary,
            own_host: address::own_host(page),
            elements: Vec::with_capacity(page.elements().count()),
            text: String::new(),
            runs: Vec::new(),
            scratch: String::new(),
        };
        reader.read(page.root());
        reader.add_following_texts();
        Self { elements: reader.elements }
    }

    pub fn index_of(&self, node: Node<'a>) -> Option<Index> {
        let index = self.elements.binary_search_by_key(&node.id, |element| element.node.id).ok()?;
        (self.elements[index].node == node).then_some(index)
    }

    /// True of itself too.
    pub fn contains(&self, outer: Index, inner: Index) -> bool {
        (outer..self.elements[outer].end).contains(&inner)
    }

    pub fn are_nested(&self, a: Index, b: Index) -> bool {
        self.contains(a, b) || self.contains(b, a)
    }

    pub fn common_ancestor(&self, a: Index, b: Index) -> Option<Index> {
        self.ancestors(a).find(|above| self.contains(*above, b))
    }

    /// Nearest first.
    pub fn ancestors(&self, index: Index) -> impl Iterator<Item = Index> {
        std::iter::successors(self.elements[index].parent, |above| self.elements[*above].parent)
    }
}

impl<'a> std::ops::Index<Index> for Outline<'a> {
    type Output = Element<'a>;

    fn index(&self, index: Index) -> &Element<'a> {
        &self.elements[index]
    }
}

struct Reader<'a, 'v> {
    /// The element being read.
    user: User,
    vocabulary: &'v mut Vocabulary,
    own_host: &'a str,
    elements: Vec<Element<'a>>,
    text: String,
    /// Where each text node starts in `text`, and its phrase.
    runs: Vec<(usize, Phrase)>,
    scratch: String,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, root: Node<'a>) {
        // A stack of its own, since a page may nest deeper than a thread's stack allows.
        let mut open = vec![(root.child_nodes(), None, false)];
        while let Some((children, holder, is_element)) = open.last_mut() {
            let (holder, is_element) = (*holder, *is_element);
            self.user.1 = holder.unwrap_or_default();
            let Some(node) = children.next() else {
                open.pop();
                if is_element && let Some(index) = holder {
                    self.close(index);
                }
                continue;
            };
            match (node.characters(), node.tag()) {
                (Some(text), _) => self.add_text(text),
                (_, "head" | "script" | "style" | "noscript" | "template") => {}
                (_, "") => open.push((node.child_nodes(), holder, false)),
                _ => open.push((node.child_nodes(), Some(self.open(node, holder)), true)),
            }
        }
    }

    fn add_text(&mut self, text: &str) {
        let text = text.trim();
        if !text.is_empty() {
            let phrase = self.vocabulary.add(self.user, Topic::Wording, start_of(text, MAX_TEXT_BYTES));
            self.runs.push((self.text.len(), phrase));
            self.text.push_str(text);
            self.text.push(' ');
        }
    }

    fn open(&mut self, node: Node<'a>, parent: Option<Index>) -> Index {
        let index = self.elements.len();
        self.user.1 = index;
        let above = parent.map(|parent| &self.elements[parent]);
        let mut element = Element {
            node,
            kind: ElementKind::of(node),
            parent,
            end: index + 1,
            position: 0,
            is_hidden: node.is_hidden() || above.is_some_and(|above| above.is_hidden),
            is_framed: above.is_some_and(|above| above.is_framed || matches!(above.kind.tag, "iframe" | "frame")),
            wording: Default::default(),
            handles: Default::default(),
            address: Default::default(),
            classes: Phrase::NONE,
            icon: Default::default(),
            attributes: Phrase::NONE,
            neighbours: [self.runs.last().map_or(Phrase::NONE, |run| run.1), Phrase::NONE],
            text_span: self.text.len()..self.text.len(),
            fingerprint: 0,
        };
        self.add_attributes(&mut element);
        let is_labelable = matches!(element.kind.family, Family::Field | Family::Toggle);
        if !element.wording[1].is_some() && (is_labelable || node.attribute("aria-labelledby").is_some()) {
            element.wording[1] = self.add(Topic::Wording, &node.labels().join(" "));
        }
        self.elements.push(element);
        index
    }

    fn add(&mut self, topic: Topic, text: &str) -> Phrase {
        self.vocabulary.add(self.user, topic, start_of(text, MAX_VALUE_BYTES))
    }

    fn add_parts<'p>(&mut self, topic: Topic, parts: impl Iterator<Item = &'p str>) -> Phrase {
        self.scratch.clear();
        self.scratch.extend(parts.flat_map(|part| [part, " "]));
        self.vocabulary.add(self.user, topic, &self.scratch)
    }

    fn add_attributes(&mut self, element: &mut Element<'a>) {
        let (node, family) = (element.node, element.kind.family);
        let mut others = Vec::new();
        for (name, value) in node.attributes() {
            let value = start_of(value, MAX_VALUE_BYTES);
            let parts = steady_pieces(value);
            match name.as_str() {
                "class" => {
                    let classes = value.split_ascii_whitespace().map(without_hash);
                    element.classes = self.add_parts(Topic::Markup, classes.flat_map(steady_pieces));
                }
                "id" if is_generated(value) => {}
                "id" => element.handles[1] = self.add_parts(Topic::Handle, parts),
                "name" | "formcontrolname" => element.handles[2] = self.add_parts(Topic::Handle, parts),
                "href" | "xlink:href" | "src" | "action" | "formaction" => element.address = self.add_address(value),
                "aria-label" | "alt" => element.wording[1] = self.add(Topic::Wording, value),
                "title" | "placeholder" => element.wording[2] = self.add(Topic::Wording, value),
                "value" if node.tag() == "input" && family == Family::Control => self.add_text(value),
                "value" if family == Family::Toggle => element.wording[2] = self.add(Topic::Wording, value),
                "value" if family == Family::Field => {}
                name if name == node.page.test_id_attribute || is_test_attribute(name) => {
                    element.handles[0] = self.add_parts(Topic::Handle, parts);
                }
                name if is_passing(name) => {}
                name if value.is_empty() => others.push(name),
                _ => others.extend(parts),
            }
        }
        element.attributes = self.add_parts(Topic::Markup, others.into_iter());
    }

    fn add_address(&mut self, url: &str) -> [Phrase; 3] {
        let Address { host, path, rest } = Address::parse(url);
        let is_local = host == self.own_host || host == "localhost" || host.ends_with(|c: char| c.is_ascii_digit());
        let is_number = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
        let place = self.add_parts(Topic::Address, {
            let site = if is_local { "" } else { host.rsplit_once('.').map_or(host, |(name, _)| name) };
            steady_pieces(site).chain(steady_pieces(path)).filter(|part| !is_number(part))
        });
        let is_home = !place.is_some() && (!host.is_empty() || path == "/");
        [
            if is_home { self.add(Topic::Address, "/") } else { place },
            self.add_parts(Topic::Address, steady_pieces(rest).filter(|part| !is_number(part))),
            self.add_parts(Topic::Address, steady_pieces(path).chain(steady_pieces(rest)).filter(is_number)),
        ]
    }

    fn close(&mut self, index: Index) {
        let (end, span) = (self.elements.len(), self.elements[index].text_span.start..self.text.len());
        let mut fingerprint = self.elements[index].kind.tag.chars().fold(SEED, mix_letter);
        let (mut child, mut position) = (index + 1, 0);
        let (mut text, mut label) = (None, Phrase::NONE);
        while let Some(part) = self.elements.get_mut(child) {
            part.position = position;
            fingerprint = mix(fingerprint, part.fingerprint);
            if part.text_span == span {
                text = Some(part.text());
                // An icon's label names the link around it.
                label = if label.is_some() { label } else { part.wording[1] };
            }
            (child, position) = (part.end, position + 1);
        }
        // A wrapper repeats its content's text without making it any more common.
        let only_run = self.runs.last().filter(|run| run.0 == span.start).map(|run| run.1);
        let text = text.or(only_run).unwrap_or_else(|| {
            self.vocabulary.add(self.user, Topic::Wording, start_of(&self.text[span.clone()], MAX_TEXT_BYTES))
        });
        let is_icon_only = span.is_empty() && self.elements[index].kind.family == Family::Control;
        let icon = if is_icon_only { icon_among(&self.elements[index + 1..]) } else { Default::default() };
        let element = &mut self.elements[index];
        element.icon = icon;
        (element.end, element.text_span, element.wording[0]) = (end, span, text);
        if !element.wording[1].is_some() && element.kind.family == Family::Control {
            element.wording[1] = label;
        }
        let marks = [element.classes, element.attributes];
        let phrases = element.wording.iter().chain(&element.handles).chain(&element.address).chain(&marks);
        element.fingerprint = phrases.fold(fingerprint, |hash, phrase| mix(hash, phrase.index() as u64));
    }

    fn add_following_texts(&mut self) {
        for element in &mut self.elements {
            let next = self.runs.partition_point(|run| run.0 < element.text_span.end);
            element.neighbours[1] = self.runs.get(next).map_or(Phrase::NONE, |run| run.1);
        }
    }
}

fn icon_among(parts: &[Element]) -> [Phrase; 2] {
    let address = parts.iter().flat_map(|part| &part.address[..2]).copied().find(|it| it.is_some());
    let classes = parts.iter().map(|part| part.classes).find(|it| it.is_some());
    [address.unwrap_or_default(), classes.unwrap_or_default()]
}

fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// State, looks, references to ids, and the marks of a framework's build.
fn is_passing(name: &str) -> bool {
    matches!(name, "style" | "role" | "tabindex" | "hidden" | "disabled" | "checked" | "selected" | "open" | "srcset")
        || matches!(name, "d" | "width" | "height" | "xmlns" | "viewbox" | "data-state")
        || ["aria-", "data-v-", "data-react", "_ng"].iter().any(|prefix| name.starts_with(prefix))
}
