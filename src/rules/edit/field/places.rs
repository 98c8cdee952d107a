//! The places where code names a field, and what each would become. Values in assertions and locators are none of them.

use super::{Following, Permit};
use crate::base::text::regex;
use crate::rules::edit::Edit;
use crate::rules::edit::tokens::{Parsed, above, is_string, nodes_under};
use crate::web::recording::shape::{Difference, FieldChange, Shape};
use std::ops::Range;
use tree_sitter::Node;

fn is_identifier(name: &str) -> bool {
    regex!(r"^[A-Za-z_$][\w$]*$").is_match(name)
}

fn unquoted(code: &str) -> &str {
    code.trim_matches(['"', '\''])
}

/// The same value in the other type.
fn converted(value: &str, to: &Shape, quote: &str) -> Option<String> {
    let bare = value.trim_matches(['"', '\'', '\\']);
    let is_number = regex!(r"^-?(?:0|[1-9]\d*)(?:\.\d+)?$").is_match(bare);
    match to {
        Shape::String if bare == value && (is_number || matches!(bare, "true" | "false")) => {
            Some(format!("{quote}{bare}{quote}"))
        }
        Shape::Number if bare != value && is_number => Some(bare.to_owned()),
        Shape::Boolean if bare != value && matches!(bare, "true" | "false") => Some(bare.to_owned()),
        _ => None,
    }
}

/// The call that has this node among its arguments, and the node's place there.
fn argument_of<'t>(node: Node<'t>, code: &'t Parsed) -> Option<(&'t str, usize)> {
    let list = node.parent().filter(|it| matches!(it.kind(), "arguments" | "argument_list"))?;
    Some((code.callee(list.parent()?)?, list.named_children(&mut list.walk()).position(|it| it == node)?))
}

/// The assertion whose expected value holds this node.
fn expecting<'t>(node: Node<'t>, code: &Parsed) -> Option<Node<'t>> {
    let asserts = regex!("^(?:to[A-Z]|assert|should|is[A-Z]|has[A-Z]|contains|equalTo)");
    let lists = above(node).filter(|it| matches!(it.kind(), "arguments" | "argument_list"));
    lists.filter_map(|list| list.parent()).find(|call| code.callee(*call).is_some_and(|name| asserts.is_match(name)))
}

/// Whether this literal or type is one of the object that the change is in.
pub(super) fn is_home_of(change: &FieldChange, object: Node, code: &Parsed) -> bool {
    if !matches!(object.kind(), "object" | "object_type" | "interface_body") {
        return false;
    }
    let members: Vec<Node> = object.named_children(&mut object.walk()).filter(|it| it.kind() != "comment").collect();
    let key = |member: &Node| {
        unquoted(code.code(member.child_by_field_name("key").or(member.child_by_field_name("name")).unwrap_or(*member)))
    };
    let known = members.iter().map(key).filter(|name| change.siblings.contains(*name)).count();
    let has_it = members.iter().any(|member| key(member) == change.name);
    match change.kind {
        Difference::Added(_) => {
            object.kind() == "object" && !has_it && known == members.len() && known * 2 > change.siblings.len()
        }
        _ => has_it && known * 2 > members.len(),
    }
}

impl Following<'_> {
    pub(super) fn permits_in(&self, code: &Parsed) -> Vec<Permit> {
        let permit = |(range, new, is_sure): (Range<usize>, String, bool)| Permit {
            edit: Edit { range: range.start - code.shift..range.end - code.shift, code: new },
            is_sure,
        };
        let mut permits = Vec::new();
        for node in nodes_under(code.tree.root_node()).filter(Node::is_named) {
            let mut found: Vec<_> =
                self.changes.iter().filter_map(|change| self.following(change, node, code)).collect();
            found.extend(self.in_embedded_json(node, code).map(|new| (node.byte_range(), new, true)));
            if !found.is_empty() && self.is_in_scope(node, code) {
                permits.extend(found.into_iter().map(permit));
            }
        }
        permits
    }

    fn is_in_scope(&self, node: Node, code: &Parsed) -> bool {
        let is_test = |it: &Node| match it.kind() {
            "call_expression" => regex!(r"^(?:test|it)(?:\.only)?\s*\(").is_match(code.code(*it)),
            "method_declaration" => {
                it.child(0).is_some_and(|modifiers| regex!(r"@\w*Test\b").is_match(code.code(modifiers)))
            }
            _ => false,
        };
        let is_failing =
            |own: &str| self.tests.iter().any(|test| test.is_empty() || test.contains(own) || own.contains(test));
        above(node).find(is_test).is_none_or(|test| is_failing(code.code(test)))
    }

    /// The range, its new code, and whether it is sure.
    fn following(&self, change: &FieldChange, node: Node, code: &Parsed) -> Option<(Range<usize>, String, bool)> {
        let (text, is_data) = (code.code(node), || self.is_mock && expecting(node, code).is_none());
        match &change.kind {
            Difference::Renamed(new) => {
                let (new, is_sure) = if node.kind() == "string_literal" {
                    self.java_name(change, new, node, code)
                } else {
                    self.script_name(change, new, node, code)
                }?;
                Some((node.byte_range(), new, is_sure))
            }
            Difference::Retyped(_, to) if node.kind() == "pair" => {
                let (key, value) = (node.child_by_field_name("key")?, node.child_by_field_name("value")?);
                let is_it =
                    unquoted(code.code(key)) == change.name && is_data() && is_home_of(change, node.parent()?, code);
                if !is_it {
                    return None;
                }
                let new = converted(code.code(value), to, if code.shift == 1 { "\"" } else { "'" })?;
                Some((value.byte_range(), new, true))
            }
            Difference::Retyped(from @ (Shape::Number | Shape::String), Shape::Number | Shape::String)
                if !self.is_mock =>
            {
                let is_it = node.kind() == "member_expression"
                    && code.code(node.child_by_field_name("property")?) == change.name;
                // Where the type itself is checked, a conversion would leave nothing to check.
                if !is_it {
                    return None;
                }
                let statement =
                    above(node).find(|it| it.kind().ends_with("statement") || it.kind().ends_with("declaration"))?;
                let checks_type = regex!(r"typeof|instanceof|InstanceOf|\.any\(|Number\.is|Truthy|Defined")
                    .is_match(code.code(statement));
                let conversion = if *from == Shape::Number { "Number" } else { "String" };
                (!checks_type).then(|| (node.byte_range(), format!("{conversion}({text})"), false))
            }
            Difference::Added(shape) if is_home_of(change, node, code) && is_data() => {
                let first = node.named_children(&mut node.walk()).find(|it| it.kind() != "comment")?;
                let lead = &code.text[node.start_byte() + 1..first.start_byte()];
                let gap = if lead.contains('\n') && lead.trim().is_empty() { lead } else { " " };
                let is_bare = code.shift == 0 && is_identifier(&change.name);
                let name = if is_bare { change.name.clone() } else { format!("\"{}\"", change.name) };
                Some((
                    first.start_byte()..first.start_byte(),
                    format!("{name}: {},{gap}", written(&shape.placeholder(), code.shift == 0)),
                    true,
                ))
            }
            _ => None,
        }
    }

    fn script_name(&self, change: &FieldChange, new: &str, node: Node, code: &Parsed) -> Option<(String, bool)> {
        let (text, parent) = (code.code(node), node.parent()?);
        if unquoted(text) != change.name {
            return None;
        }
        let key = if is_string(node) {
            text.replace(&change.name, new)
        } else if is_identifier(new) {
            new.to_owned()
        } else {
            format!("'{new}'")
        };
        let is = |field: &str| parent.child_by_field_name(field) == Some(node);
        let carries = |value: Node| self.carries(value, code, &self.carriers);
        let checks_data =
            |call: Node| nodes_under(call).take_while(|it| it.start_byte() < node.start_byte()).skip(2).any(carries);
        let in_literal = |object: Node| match expecting(node, code) {
            Some(assertion) if !self.is_mock => Some(checks_data(assertion)),
            None if self.is_mock => Some(is_home_of(change, object, code)),
            _ => None,
        };
        let in_pattern = || {
            let source = above(node)
                .find_map(|it| it.child_by_field_name("value").filter(|_| it.kind() == "variable_declarator"));
            source.is_some_and(carries) || self.carriers.contains(text)
        };
        Some(match (node.kind(), parent.kind()) {
            ("property_identifier", "member_expression") if is_identifier(new) => {
                (key, carries(parent.child_by_field_name("object")?))
            }
            ("string", "subscript_expression") if is("index") => (key, carries(parent.child_by_field_name("object")?)),
            ("string", "arguments") if argument_of(node, code) == Some(("toHaveProperty", 0)) => {
                (key, checks_data(parent.parent()?))
            }
            (_, "pair") if is("key") => (key, in_literal(parent.parent()?)?),
            ("shorthand_property_identifier", _) => (format!("{key}: {text}"), in_literal(parent)?),
            (_, "pair_pattern") if is("key") => (key, in_pattern()),
            ("shorthand_property_identifier_pattern", _) => (format!("{key}: {text}"), in_pattern()),
            (_, "property_signature") if is("name") => (key, is_home_of(change, parent.parent()?, code)),
            _ => return None,
        })
    }

    /// Java names a field by a string: alone, or as a step of a path.
    fn java_name(&self, change: &FieldChange, new: &str, node: Node, code: &Parsed) -> Option<(String, bool)> {
        let text = code.code(node);
        let step = regex!(r"[\w@$-]+").find_iter(text).find(|step| step.as_str() == change.name)?;
        let is_path = regex!(r#"^"[\w@$./\[\]*-]+"$"#).is_match(text);
        let is_a_name = match argument_of(node, code) {
            Some(("put" | "add" | "addProperty" | "entry" | "set", 0)) => self.is_mock,
            Some(("of", place)) => self.is_mock && place % 2 == 0 && code.code(above(node).nth(1)?).contains("Map.of"),
            Some((method, 0)) => {
                let reads = regex!(
                    r"^(?:get(?:AsJson\w*|JSON\w+|String|Int|Long|Double|Float|Boolean|List|Map)?|opt[A-Z]\w*|path|at|has|read|body|findValue)$"
                );
                reads.is_match(method)
            }
            _ => {
                above(node).nth(1).is_some_and(|it| regex!("^@(?:JsonProperty|SerializedName)").is_match(code.code(it)))
            }
        };
        (is_path && is_a_name).then(|| (format!("{}{new}{}", &text[..step.start()], &text[step.end()..]), true))
    }

    /// A mock's body that is written as a string.
    fn in_embedded_json(&self, node: Node, code: &Parsed) -> Option<String> {
        if !self.is_mock || !is_string(node) || code.shift != 0 {
            return None;
        }
        let old = code.code(node);
        let member = regex!(r#"(\\?")([\w@$:-]+)\\?"(\s*:\s*)(-?[\d.]+|true|false|\\?"[\w.-]*\\?")?"#);
        let keys: Vec<&str> = member.captures_iter(old).filter_map(|found| Some(found.get(2)?.as_str())).collect();
        let is_here = |change: &&FieldChange| {
            change.siblings.iter().filter(|it| keys.contains(&it.as_str())).count() * 2 > change.siblings.len()
        };
        let new = member.replace_all(old, |found: &regex::Captures| {
            let (quote, mut name, colon) = (&found[1], found[2].to_owned(), &found[3]);
            let (mut value, mut added) = (found.get(4).map_or("", |it| it.as_str()).to_owned(), Vec::new());
            for change in self.changes.iter().filter(is_here) {
                let is_first_sibling = || keys.iter().find(|key| change.siblings.contains(**key)) == Some(&&found[2]);
                match &change.kind {
                    Difference::Renamed(new) if change.name == found[2] => name.clone_from(new),
                    Difference::Retyped(_, to) if change.name == found[2] => {
                        value = converted(&value, to, quote).unwrap_or(value);
                    }
                    Difference::Added(shape) if is_first_sibling() && !keys.contains(&change.name.as_str()) => {
                        added.push(format!("\"{}\"{colon}{}, ", change.name, shape.placeholder()).replace('"', quote));
                    }
                    _ => {}
                }
            }
            format!("{}{quote}{name}{quote}{colon}{value}", added.concat())
        });
        (new != old && expecting(node, code).is_none()).then(|| new.into_owned())
    }
}

/// A placeholder as JSON, or as a script writes it.
fn written(value: &serde_json::Value, is_script: bool) -> String {
    let json = value.to_string().replace("\":", "\": ").replace(",\"", ", \"");
    if !is_script {
        return json;
    }
    regex!(r#""([A-Za-z_$][\w$]*)":"#)
        .replace_all(&json, "$1:")
        .replace('"', "'")
        .replace("{}", "\0")
        .replace('{', "{ ")
        .replace('}', " }")
        .replace('\0', "{}")
}
