//! Runs XPath 1.0 on a page. As in a browser, it enters neither frames nor shadow roots.

use super::{Content, Node};
use std::cmp::Ordering;
use xpath_eval::{EvaluationContext, ExpandedName, NodeKind, Value};

/// The evaluator recurses on brackets, so a deeper expression could overflow the stack.
const MAX_BRACKETS: usize = 200;
const MAX_LENGTH: usize = 8192;

pub fn select<'a>(scope: Node<'a>, path: &str) -> Option<Vec<Node<'a>>> {
    if path.len() > MAX_LENGTH || path.matches(['(', '[']).count() > MAX_BRACKETS {
        return None;
    }
    // Playwright keeps a chained path inside its parent.
    let relative = if path.starts_with('/') && scope.is_element() { format!(".{path}") } else { path.to_owned() };
    let context = EvaluationContext::new(Item { node: scope, attribute: None });
    let Value::NodeSet(items) = xpath_eval::evaluate(&xpath_eval::parse(&relative).ok()?, &context).ok()? else {
        return None;
    };
    Some(
        items
            .into_iter()
            .filter(|item| item.attribute.is_none() && item.node.is_element())
            .map(|item| item.node)
            .collect(),
    )
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Item<'a> {
    node: Node<'a>,
    attribute: Option<usize>,
}

impl<'a> Item<'a> {
    fn local_name(self) -> &'a str {
        self.attribute.map_or(self.node.tag(), |index| &self.node.attributes()[index].0)
    }
}

impl<'a> xpath_eval::Node<'a> for Item<'a> {
    fn kind(self) -> NodeKind {
        match self.node.entry().content {
            _ if self.attribute.is_some() => NodeKind::Attribute,
            Content::Document | Content::ShadowRoot => NodeKind::Root,
            Content::Element(..) => NodeKind::Element,
            Content::Text(_) => NodeKind::Text,
        }
    }

    fn parent(self) -> Option<Self> {
        let node = match self.kind() {
            NodeKind::Root => return None,
            NodeKind::Attribute => self.node,
            _ => self.node.parent_node()?,
        };
        node.page.spend(1).then_some(Self { node, attribute: None })
    }

    fn children(self) -> impl Iterator<Item = Self> + 'a {
        let items = self.node.child_nodes().take_while(|node| node.page.spend(1));
        let items = items.map(|node| Self { node, attribute: None });
        items.filter(move |child| self.attribute.is_none() && child.kind() != NodeKind::Root)
    }

    fn attributes(self) -> impl Iterator<Item = Self> + 'a {
        let count = if self.attribute.is_none() { self.node.attributes().len() } else { 0 };
        (0..count).map(move |index| Self { node: self.node, attribute: Some(index) })
    }

    fn namespaces(self) -> impl Iterator<Item = Self> + 'a {
        std::iter::empty()
    }

    fn expanded_name(self) -> Option<ExpandedName> {
        Some(self.local_name())
            .filter(|name| !name.is_empty())
            .map(|name| ExpandedName { namespace_uri: None, local_name: name.to_owned() })
    }

    fn has_expanded_name(self, _namespace: Option<&str>, name: &str) -> bool {
        self.local_name().eq_ignore_ascii_case(name)
    }

    fn string_value(self) -> String {
        match (self.attribute, self.node.characters()) {
            (Some(index), _) => self.node.attributes()[index].1.clone(),
            (None, Some(text)) => text.to_owned(),
            (None, None) => self.children().map(Self::string_value).collect(),
        }
    }

    fn document_order(self, other: Self) -> Ordering {
        (self.node.id, self.attribute).cmp(&(other.node.id, other.attribute))
    }

    fn is_id_attribute(self) -> bool {
        self.attribute.is_some() && self.local_name() == "id"
    }
}
