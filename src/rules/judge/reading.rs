//! A page as the run of its texts, which is how a person tells one part of it from another.

use super::wording::{Rewording, Wording, is_ligature, plain};
use crate::web::page::{Node, NodeId, Page};
use crate::web::relocate::matcher::kind::ElementKind;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// One piece of text, or the label of something that shows none.
pub struct Leaf<'a> {
    /// The text node, or the labelled element.
    pub node: Node<'a>,
    pub words: String,
    pub is_shown: bool,
    /// It is part of a button, a link or a field, rather than of the prose around them.
    pub is_of_control: bool,
}

impl Leaf<'_> {
    /// A label for screen readers. A release adds and rewords those without moving anything.
    pub fn is_unseen(&self) -> bool {
        self.node.attribute("aria-label").is_some()
    }

    /// An entry is stamped with the second at which the test made it.
    pub fn is_stamp(&self) -> bool {
        crate::base::text::regex!(r"\d:\d\d:\d\d").is_match(&self.words)
    }

    /// Text on the page, and no attribute.
    pub fn is_written(&self) -> bool {
        !self.node.is_element()
    }
}

pub struct Reading<'a> {
    pub page: &'a Page,
    leaves: OnceCell<Vec<Leaf<'a>>>,
    labels: OnceCell<HashMap<String, usize>>,
    wordings: RefCell<HashMap<NodeId, Rc<Wording>>>,
}

pub fn is_control(element: Node) -> bool {
    ElementKind::of(element).is_interactive()
}

/// The control that an element is, or is part of.
pub fn control_of(element: Node) -> Option<Node> {
    // A drawing's stroke lies this deep in its button.
    const DEEPEST_PART: usize = 4;
    std::iter::once(element).chain(element.ancestors().take(DEEPEST_PART)).find(|it| is_control(*it))
}

/// Its ancestors, nearest first, and then the frame that holds them and that frame's.
pub fn holders(element: Node) -> impl Iterator<Item = Node> {
    fn above(node: Node) -> Option<Node> {
        let is_frame = |it: &Node| matches!(it.tag(), "iframe" | "frame") && *it != node && it.contains(node);
        let is_framed = || node.document() != node.page.root();
        node.parent().or_else(|| is_framed().then(|| node.page.elements().filter(is_frame).last())?)
    }
    std::iter::successors(above(element), |node| above(*node))
}

impl<'a> Reading<'a> {
    pub fn new(page: &'a Page) -> Self {
        Self { page, leaves: OnceCell::new(), labels: OnceCell::new(), wordings: RefCell::default() }
    }

    pub fn wording(&self, element: Node) -> Rc<Wording> {
        self.wordings.borrow_mut().entry(element.id).or_insert_with(|| Wording::of(element).into()).clone()
    }

    /// In document order.
    pub fn leaves(&self) -> &[Leaf<'a>] {
        self.leaves.get_or_init(|| {
            let mut leaves: Vec<Leaf> = self.page.elements().flat_map(leaves_of).collect();
            leaves.sort_by_key(|leaf| leaf.node.id);
            leaves
        })
    }

    pub fn before(&self, element: Node) -> &[Leaf<'a>] {
        &self.leaves()[..self.leaves().partition_point(|leaf| leaf.node.id < element.id)]
    }

    pub fn within(&self, element: Node) -> &[Leaf<'a>] {
        let from = &self.leaves()[self.before(element).len()..];
        &from[..from.partition_point(|leaf| element.contains(leaf.node))]
    }

    pub fn after(&self, element: Node) -> &[Leaf<'a>] {
        &self.leaves()[self.before(element).len() + self.within(element).len()..]
    }

    /// What shows in `holder` besides the element and its own label.
    pub fn beside(&self, element: Node, holder: Node) -> Vec<&Leaf<'a>> {
        // A button may borrow its hidden label from the text beside it, which is still the text beside it.
        let is_borrowed =
            |words: &&str| element.role() == Some("button") && element.attribute("aria-label") == Some(words);
        let own: Vec<String> = self.wording(element).all().filter(|it| !is_borrowed(it)).map(plain).collect();
        let is_other = |leaf: &&Leaf| !element.contains(leaf.node) && !own.contains(&leaf.words);
        self.within(holder).iter().filter(|leaf| leaf.is_shown || element.is_hidden()).filter(is_other).collect()
    }

    pub fn holds(&self, holder: Node, words: &str) -> bool {
        self.within(holder).iter().any(|leaf| leaf.words == words)
    }

    /// A label such as "Copy" or "avatar" that other elements have too, and that so says nothing of where it stands.
    pub fn is_stock_label(&self, leaf: &Leaf) -> bool {
        let count_labels = || {
            let mut counts = HashMap::new();
            for label in self.leaves().iter().filter(|it| !it.is_written()) {
                *counts.entry(label.words.clone()).or_default() += 1;
            }
            counts
        };
        !leaf.is_written() && self.labels.get_or_init(count_labels).get(&leaf.words).is_some_and(|count| *count > 1)
    }

    pub fn shows(&self, words: &str) -> bool {
        self.leaves().iter().any(|leaf| leaf.is_shown && leaf.words == words)
    }

    /// The other elements in `scope` that a person could not tell from this one if they saw it alone.
    pub fn twins(&self, element: Node<'a>, scope: Node<'a>) -> Vec<Node<'a>> {
        let (wording, icon) = (self.wording(element), super::looks::Icon::of(element));
        let is_alike = |other: &Node<'a>| match wording.compare(&self.wording(*other)) {
            Rewording::Wordless => {
                wording.is_empty()
                    && self.wording(*other).is_empty()
                    && other.attribute("type") == element.attribute("type")
                    && super::looks::Icon::of(*other) == icon
            }
            rewording => rewording == Rewording::Same,
        };
        let is_apart = |other: &Node| !other.contains(element) && !element.contains(*other) && scope.contains(*other);
        let is_of_kind = |other: &Node| other.tag() == element.tag() && other.is_hidden() == element.is_hidden();
        self.page.elements().filter(is_of_kind).filter(is_apart).filter(is_alike).collect()
    }
}

fn leaves_of(element: Node) -> Vec<Leaf> {
    let is_unread = matches!(element.tag(), "title" | "option" | "textarea") || is_ligature(element);
    let texts = element.child_nodes().filter(|_| !is_unread).filter_map(|node| Some((node, node.characters()?)));
    let is_button = element.tag() == "input" && element.role() == Some("button");
    let names = ["aria-label", "alt", "placeholder", if is_button { "value" } else { "" }];
    let label =
        names.iter().find_map(|name| element.attribute(name)).filter(|_| is_button || element.text().is_empty());
    let worded = texts.chain(label.map(|label| (element, label))).map(|(node, text)| (node, plain(text)));
    let leaf = |(node, words)| Leaf {
        node,
        words,
        is_shown: !element.is_hidden(),
        is_of_control: control_of(element).is_some(),
    };
    worded.filter(|(_, words)| !words.is_empty()).map(leaf).collect()
}
