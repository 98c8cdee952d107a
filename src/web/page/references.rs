//! What refers to what within one document or shadow root: ids, labels and slots.

use super::{Content, Node, NodeId, Page};
use std::collections::{HashMap, HashSet};

/// Worked out once, so that no name needs a search of the page.
#[derive(Debug, Clone, Default)]
pub(super) struct References {
    /// For each node, the document or shadow root that it is in.
    trees: Vec<NodeId>,
    /// For each tree, the first element that bears each id.
    bearers: HashMap<NodeId, HashMap<String, NodeId>>,
    labels_by_control: HashMap<NodeId, Vec<NodeId>>,
    roots_by_host: HashMap<NodeId, NodeId>,
    slots_by_node: HashMap<NodeId, NodeId>,
    nodes_by_slot: HashMap<NodeId, Vec<NodeId>>,
}

impl References {
    fn of(page: &Page) -> Self {
        let (mut all, mut slots) = (Self::default(), HashMap::new());
        for (id, entry) in page.entries.iter().enumerate() {
            let is_root = matches!(entry.content, Content::Document | Content::ShadowRoot);
            let (node, tree) = (page.node(id), entry.parent.filter(|_| !is_root).map_or(id, |above| all.trees[above]));
            all.trees.push(tree);
            if let (Content::ShadowRoot, Some(host)) = (&entry.content, entry.parent) {
                all.roots_by_host.insert(host, id);
            }
            if let Some(name) = node.attribute("id") {
                all.bearers.entry(tree).or_default().entry(name.to_owned()).or_insert(id);
            }
            if node.tag() == "slot" {
                slots.entry((tree, node.attribute("name").unwrap_or_default())).or_insert(id);
            }
        }
        for (host, root) in &all.roots_by_host {
            for child in page.node(*host).child_nodes().filter(|child| child.id != *root) {
                if let Some(slot) = slots.get(&(*root, child.attribute("slot").unwrap_or_default())) {
                    all.slots_by_node.insert(child.id, *slot);
                    all.nodes_by_slot.entry(*slot).or_default().push(child.id);
                }
            }
        }
        for label in page.elements().filter(|it| it.tag() == "label") {
            let tree = all.trees[label.id];
            let control = match label.attribute("for") {
                Some(name) => all.bearer(tree, name).map(|id| page.node(id)).filter(|it| it.is_labelable()),
                None => label.descendants().find(|it| it.is_labelable() && all.trees[it.id] == tree),
            };
            if let Some(control) = control {
                all.labels_by_control.entry(control.id).or_default().push(label.id);
            }
        }
        all
    }

    fn bearer(&self, tree: NodeId, id: &str) -> Option<NodeId> {
        self.bearers.get(&tree)?.get(id).copied()
    }
}

impl<'a> Node<'a> {
    fn references(self) -> &'a References {
        self.page.references.get_or_init(|| References::of(self.page))
    }

    /// The document or the shadow root that it is in.
    pub(super) fn tree(self) -> Self {
        self.page.node(self.references().trees[self.id])
    }

    /// The web component whose shadow root holds it.
    pub fn shadow_host(self) -> Option<Self> {
        if self.tree().is_document() { None } else { self.tree().parent_node() }
    }

    /// The elements whose ids an attribute lists.
    pub(super) fn referred(self, attribute: &str) -> impl Iterator<Item = Self> + use<'a> {
        let (ids, mut seen) = (self.attribute(attribute).unwrap_or_default().split_whitespace(), HashSet::new());
        let found = ids.filter_map(move |id| self.references().bearer(self.tree().id, id));
        found.filter(move |id| seen.insert(*id)).map(move |id| self.page.node(id))
    }

    fn is_labelable(self) -> bool {
        matches!(self.tag(), "button" | "input" | "meter" | "output" | "progress" | "select" | "textarea")
            && self.input_type() != "hidden"
    }

    pub(super) fn label_elements(self) -> impl Iterator<Item = Self> {
        self.references().labels_by_control.get(&self.id).into_iter().flatten().map(move |id| self.page.node(*id))
    }

    pub(super) fn shadow_root(self) -> Option<Self> {
        self.references().roots_by_host.get(&self.id).map(|id| self.page.node(*id))
    }

    /// Where its parent's shadow root shows it.
    pub(super) fn slot(self) -> Option<Self> {
        self.references().slots_by_node.get(&self.id).map(|id| self.page.node(*id))
    }

    pub(super) fn is_filled_slot(self) -> bool {
        self.references().nodes_by_slot.contains_key(&self.id)
    }

    /// What is drawn inside it: a host shows its shadow root, and a slot what it was given.
    pub(super) fn shown_children(self) -> Vec<Self> {
        match self.references().nodes_by_slot.get(&self.id) {
            Some(given) => given.iter().map(|id| self.page.node(*id)).collect(),
            None => self.shadow_root().unwrap_or(self).child_nodes().collect(),
        }
    }
}
