//! What surrounds a locator's literal: the call that takes it, its name, its class and its declaration.

use crate::base::text::{camel_case, regex};
use crate::web::locator::code::is_lookup;
use std::ops::Range;
use tree_sitter::Node;

const DECLARATIONS: [&str; 10] = [
    "function_definition",
    "field_declaration",
    "method_declaration",
    "constructor_declaration",
    "constant_declaration",
    "method_definition",
    "public_field_definition",
    "function_declaration",
    "lexical_declaration",
    "expression_statement",
];

fn upwards(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}

/// The framework's call, from its name on, if the literal is its name, its argument or one of its options.
pub fn lookup_call(literal: Node, text: &str) -> Option<Range<usize>> {
    if let Some(pair) = strategy_and_value(literal, text) {
        return Some(pair);
    }
    for node in upwards(literal).skip(1) {
        let (receiver, name) = match node.kind() {
            "element_value_pair" => {
                return Some(node.byte_range())
                    .filter(|_| node.parent().is_some_and(|list| list.named_child_count() == 1));
            }
            "method_invocation" => (node.child_by_field_name("object")?, node.child_by_field_name("name")?),
            "call_expression" => {
                let function = node.child_by_field_name("function")?;
                (function.child_by_field_name("object")?, function.child_by_field_name("property")?)
            }
            "call" => {
                let function = node.child_by_field_name("function")?;
                (function.child_by_field_name("object")?, function.child_by_field_name("attribute")?)
            }
            "attribute" if node.child_by_field_name("attribute") == Some(literal) => continue,
            "arguments" | "argument_list" | "keyword_argument" | "pair" | "object" => continue,
            "member_expression" if node.child_by_field_name("property") == Some(literal) => continue,
            _ => return None,
        };
        match (&text[receiver.byte_range()], camel_case(&text[name.byte_range()]).as_str()) {
            ("By" | "org.openqa.selenium.By", _) => return Some(node.byte_range()),
            // A project's own helper may have the framework's name and other parameters.
            ("this" | "self" | "cls" | "super" | "super()" | "cy" | "screen", _) => return None,
            (_, method) if is_lookup(method) || method == "filter" => return Some(name.start_byte()..node.end_byte()),
            (_, method) if method.starts_with("set") || method == "compile" => {}
            _ => return None,
        }
    }
    None
}

/// Python's `By.ID, "pay"` in a tuple or a call, from its value or from the name of that call.
fn strategy_and_value(literal: Node, text: &str) -> Option<Range<usize>> {
    let call = upwards(literal).nth(2).filter(|call| call.kind() == "call" && literal.kind() == "identifier");
    let value = match call.and_then(|call| call.child_by_field_name("arguments")) {
        Some(arguments) if literal.end_byte() <= arguments.start_byte() => arguments.named_child(1)?,
        _ => literal,
    };
    let strategy = value.prev_named_sibling().filter(|it| it.kind() == "attribute")?;
    let is_pair = matches!(value.parent()?.kind(), "tuple" | "list" | "expression_list" | "argument_list");
    (is_pair && text[strategy.byte_range()].starts_with("By.")).then(|| strategy.start_byte()..value.end_byte())
}

/// The field, variable, key or method that the locator is given to.
pub fn name(literal: Node, text: &str) -> Option<String> {
    let named =
        upwards(literal).skip(1).take_while(|node| !node.kind().contains("class")).find_map(|node| {
            match node.kind() {
                "assignment_expression" | "assignment" => node.child_by_field_name("left"),
                "required_parameter" => node.child_by_field_name("pattern"),
                "pair" => {
                    node.child_by_field_name("key").filter(|key| !matches!(&text[key.byte_range()], "name" | "hasText"))
                }
                "field_declaration" => node.child_by_field_name("declarator")?.child_by_field_name("name"),
                kind if kind == "variable_declarator" || DECLARATIONS.contains(&kind) => {
                    node.child_by_field_name("name")
                }
                _ => None,
            }
        })?;
    text[named.byte_range()].rsplit('.').next().map(str::to_owned)
}

/// The class around it, or else the file's first.
pub fn class(literal: Node, text: &str) -> Option<String> {
    let around = upwards(literal)
        .filter(|node| node.kind().ends_with("class_declaration") || node.kind() == "class_definition")
        .find_map(|node| node.child_by_field_name("name"));
    let first = || Some(regex!(r"\bclass +([A-Z]\w*)").captures(text)?[1].to_owned());
    around.map(|name| text[name.byte_range()].to_owned()).or_else(first)
}

/// The widest declaration around the literal that is no longer than `limit`.
pub fn declaration(literal: Node, limit: usize) -> Option<Range<usize>> {
    let declarations = upwards(literal).filter(|node| DECLARATIONS.contains(&node.kind()));
    declarations.map(|node| node.byte_range()).take_while(|range| range.len() <= limit).last()
}

pub fn count_errors(root: Node) -> usize {
    let (mut pending, mut errors) = (vec![root], 0);
    while let Some(node) = pending.pop() {
        errors += usize::from(node.is_error() || node.is_missing());
        pending.extend(node.children(&mut node.walk()).filter(Node::has_error));
    }
    errors
}
