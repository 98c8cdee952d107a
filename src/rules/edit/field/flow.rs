//! Which names in a script carry the data: a real answer's body, or a mock's. It goes by names, and knows no scopes.

use super::Following;
use super::places::is_home_of;
use crate::base::text::regex;
use crate::rules::edit::tokens::{Parsed, nodes_under};
use std::collections::BTreeSet;
use tree_sitter::Node;

/// From a helper to a variable, to its items, to their parts.
const MAX_HOPS: usize = 4;

impl Following<'_> {
    pub(super) fn find_carriers(&self, files: &[Parsed]) -> BTreeSet<String> {
        let mut carriers = BTreeSet::new();
        for _ in 0..MAX_HOPS {
            for code in files {
                let receivers =
                    nodes_under(code.tree.root_node()).filter_map(|node| self.receiver(node, code, &carriers));
                let is_name = |it: &Node| {
                    regex!("^(?:identifier|property_identifier|shorthand_property_identifier_pattern)$")
                        .is_match(it.kind())
                };
                let names: Vec<String> =
                    receivers.flat_map(nodes_under).filter(is_name).map(|it| code.code(it).to_owned()).collect();
                carriers.extend(names);
            }
        }
        carriers
    }

    /// The name or the pattern to which this node passes the data on.
    fn receiver<'t>(&self, node: Node<'t>, code: &Parsed, carriers: &BTreeSet<String>) -> Option<Node<'t>> {
        let field = |name: &str| node.child_by_field_name(name);
        let if_carried = |value: Node, receiver| self.carries(value, code, carriers).then_some(receiver)?;
        match node.kind() {
            "variable_declarator" => if_carried(field("value")?, field("name")),
            "assignment_expression" => {
                if_carried(field("right")?, field("left").filter(|it| it.kind() == "identifier"))
            }
            "for_in_statement" => if_carried(field("right")?, field("left")),
            "arrow_function" => {
                let call = node.parent()?.parent().filter(|it| it.kind() == "call_expression")?;
                let parameter =
                    field("parameter").or_else(|| field("parameters")?.named_child(0)?.child_by_field_name("pattern"));
                if_carried(call.child_by_field_name("function")?, parameter)
            }
            "function_declaration" | "method_definition" => {
                let mut returns = nodes_under(node).filter(|it| it.kind() == "return_statement");
                returns.find_map(|it| if_carried(it.named_child(0)?, field("name")))
            }
            "import_statement" if self.is_mock && code.code(field("source")?).contains(".json") => node.named_child(0),
            _ => None,
        }
    }

    pub(super) fn carries(&self, value: Node, code: &Parsed, carriers: &BTreeSet<String>) -> bool {
        let inner = |node: &Node<'_>| -> Option<usize> {
            let found = ["object", "function", "body"].iter().find_map(|name| node.child_by_field_name(name));
            let wraps =
                regex!("^(?:await|parenthesized|non_null|as|satisfies)_expression$|^array$").is_match(node.kind());
            let found = found.or_else(|| if wraps { node.named_child(0) } else { None })?;
            node.children(&mut node.walk()).position(|child| child == found)
        };
        let mut chain = std::iter::successors(Some(value), |node| node.children(&mut node.walk()).nth(inner(node)?));
        chain.any(|node| match (node.kind(), code.callee(node)) {
            ("identifier", _) => carriers.contains(code.code(node)),
            ("object", _) => {
                self.is_mock
                    && nodes_under(node).any(|it| self.changes.iter().any(|change| is_home_of(change, it, code)))
            }
            (_, Some("json")) => !self.is_mock,
            (_, Some("parse" | "require")) => self.is_mock == code.code(node).contains(".json"),
            (_, Some(name)) => carriers.contains(name),
            _ => false,
        })
    }
}
