//! What a saved page cannot tell. A locator is run on two readings of it, and has a result only if they agree.

use super::{Node, Page};
use crate::web::locator::{Link, Property, Text};
use std::cell::{Cell, OnceCell};

#[derive(Debug, Clone, Default)]
pub(super) struct Doubts {
    is_other_reading: bool,
    /// Most pages raise none, and need no second reading.
    are_raised: Cell<bool>,
    other_reading: OnceCell<Box<Page>>,
}

impl Page {
    /// Asked at each point of doubt: whether to take the less likely answer.
    pub(super) fn takes_other_reading(&self) -> bool {
        self.doubts.are_raised.set(true);
        self.doubts.is_other_reading
    }

    /// The elements that the links match, or `None` when a saved page cannot tell.
    pub fn find(&self, links: &[Link]) -> Option<Vec<Node<'_>>> {
        self.root().find(links)
    }

    /// The same where the test is known to need an element: one that only may be hidden, as in a menu that opens under
    /// the pointer, counts as shown.
    pub fn find_likely(&self, links: &[Link]) -> Option<Vec<Node<'_>>> {
        let likely = self.root().run(links)?;
        let Some(other) = self.other_reading(links).filter(|_| !likely.is_empty()) else { return Some(likely) };
        let found = other.root().run(links)?;
        let has = |nodes: &[Node], id| nodes.binary_search_by_key(&id, |node| node.id).is_ok();
        let is_unseen = |node: Node| node.is_hidden_from_roles() || !node.is_visible();
        let agree = found.iter().all(|node| has(&likely, node.id))
            && likely.iter().all(|node| has(&found, node.id) || is_unseen(other.node(node.id)));
        agree.then_some(likely)
    }

    fn other_reading(&self, links: &[Link]) -> Option<&Self> {
        let make = || {
            let mut other = self.map_strings(str::to_owned);
            other.doubts.is_other_reading = true;
            Box::new(other)
        };
        (self.doubts.are_raised.get() && links.iter().any(may_be_doubted))
            .then(|| &**self.doubts.other_reading.get_or_init(make))
    }
}

impl Node<'_> {
    pub fn find(self, links: &[Link]) -> Option<Vec<Self>> {
        let likely = self.run(links)?;
        let Some(other) = self.page.other_reading(links) else { return Some(likely) };
        let found = other.node(self.id).run(links)?;
        found.iter().map(|node| node.id).eq(likely.iter().map(|node| node.id)).then_some(likely)
    }
}

fn may_be_doubted(link: &Link) -> bool {
    match link {
        Link::Role(_) | Link::Opaque(_) | Link::GetBy(Property::Text, Text::Exact(_)) => true,
        Link::Selector(_, selector) => selector.contains(":visible"),
        Link::Nested(_, inner) => inner.links.iter().any(may_be_doubted),
        _ => false,
    }
}
