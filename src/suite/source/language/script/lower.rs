//! Lowers the statements and expressions of TypeScript and JavaScript.

use crate::suite::source::ir::{
    Binding, Case, Expr, FunctionKind, New, Setting, Source, Span, children, fields, inside, unquote,
};
use tree_sitter::Node;

pub struct Script<'s, 't>(pub &'s Source<'t>);

impl Script<'_, '_> {
    pub fn expr(&self, node: Node) -> Expr {
        self.0.nested(|| self.value(node).unwrap_or_else(|| self.statement(node)))
    }

    fn value(&self, node: Node) -> Option<Expr> {
        let text = self.0.of(node);
        Some(match node.kind() {
            "string" => self.0.string(node),
            "template_string" => self.template(node),
            "regex" => Expr::literal(self.0.field(node, "pattern"), node.into()),
            "number" => text.parse().map_or(Expr::Unknown, Expr::Number),
            "true" | "false" => Expr::Bool(text == "true"),
            "null" | "undefined" => Expr::Null,
            "identifier" | "shorthand_property_identifier" => Expr::Name(text.to_owned()),
            "this" => Expr::This,
            "super" => Expr::Super,
            "parenthesized_expression"
            | "expression_statement"
            | "await_expression"
            | "non_null_expression"
            | "satisfies_expression"
            | "else_clause"
            | "computed_property_name" => self.first(node),
            "as_expression" => match children(node).get(1) {
                Some(written) => Expr::Cast(self.read_type(*written), Box::new(self.first(node))),
                None => self.first(node),
            },
            "type_assertion" => self.expr(*children(node).last()?),
            "member_expression" => self.field(node, "object").member(self.0.field(node, "property")),
            "subscript_expression" => Expr::Index(Box::new([self.field(node, "object"), self.field(node, "index")])),
            "array" => Expr::List(self.all(children(node))),
            "object" => Expr::Object(children(node).into_iter().map(|entry| self.entry(entry)).collect()),
            "spread_element" => Expr::Spread(Box::new(self.first(node))),
            "call_expression" => self.call(node)?,
            "new_expression" => Expr::New(Box::new(New {
                class: self.field(node, "constructor"),
                arguments: self.arguments(node),
                body: None,
                constant: None,
                at: node.start_byte(),
            })),
            "arrow_function" => Expr::Function(Box::new(self.function(node, FunctionKind::Lambda))),
            "function_expression" => Expr::Function(Box::new(self.function(node, FunctionKind::Plain))),
            "class" | "class_declaration" | "abstract_class_declaration" => Expr::Class(Box::new(self.class(node))),
            "binary_expression" => self.0.binary(node, &|operand| self.expr(operand)),
            "assignment_expression" | "augmented_assignment_expression" => {
                self.0.assignment(node, &|side| self.expr(side))
            }
            "update_expression" => Expr::Assign(Box::new([self.first(node), Expr::Unknown])),
            "unary_expression" if text.starts_with('!') => Expr::Not(Box::new(self.first(node))),
            "unary_expression" if text.starts_with("typeof") => {
                Expr::call(Some(Expr::Name("Object".to_owned())), "typeof", vec![self.first(node)], node.start_byte())
            }
            _ => return None,
        })
    }

    fn statement(&self, node: Node) -> Expr {
        match node.kind() {
            "statement_block" | "try_statement" | "finally_clause" => {
                let mut statements = children(node);
                // Function declarations are hoisted.
                statements.sort_by_key(|statement| statement.kind() != "function_declaration");
                Expr::Block(self.all(statements))
            }
            "catch_clause" => Expr::Catch(Box::new(self.field(node, "body"))),
            "lexical_declaration" | "variable_declaration" => {
                Expr::Declare(children(node).into_iter().map(|declarator| self.binding(declarator)).collect())
            }
            "function_declaration" => {
                let function = self.function(node, FunctionKind::Plain);
                Expr::declare(self.0.field(node, "name"), Expr::Function(Box::new(function)))
            }
            "enum_declaration" | "internal_module" => Expr::declare(self.0.field(node, "name"), self.namespace(node)),
            "if_statement" | "ternary_expression" => {
                Expr::If(Box::new(["condition", "consequence", "alternative"].map(|part| self.field(node, part))))
            }
            "switch_statement" => {
                let case = |case| Case {
                    labels: self.all(fields(case, "value")),
                    body: Expr::Block(self.all(fields(case, "body"))),
                };
                Expr::Switch(Box::new(self.field(node, "value")), inside(node, "body").into_iter().map(case).collect())
            }
            "for_in_statement" => {
                let mut items = self.field(node, "right");
                if self.0.field(node, "operator") == "in" {
                    items = Expr::call(Some(Expr::Name("Object".to_owned())), "keys", vec![items], node.start_byte());
                }
                let item = node.child_by_field_name("left").map(|left| self.binding(left)).unwrap_or_default();
                Expr::Each(Box::new(Binding { value: Some(items), ..item }), Box::new(self.field(node, "body")))
            }
            "for_statement" | "while_statement" | "do_statement" => {
                // The increment comes first, so that the counter is unknown in the body.
                let head = ["initializer", "increment", "condition"].into_iter().flat_map(|part| fields(node, part));
                let mut parts = self.all(head);
                parts.push(Expr::repeat(vec![self.field(node, "body")]));
                Expr::Block(parts)
            }
            "return_statement" => Expr::Return(Box::new(self.first(node))),
            "throw_statement" => Expr::Throw(Box::new(self.first(node))),
            "break_statement" | "continue_statement" => Expr::Break(Box::default()),
            "interface_declaration" | "type_alias_declaration" | "ambient_declaration" => Expr::Unknown,
            _ => Expr::Effects(self.all(children(node))),
        }
    }

    fn template(&self, node: Node) -> Expr {
        let fragment = |start: usize, end: usize| {
            let value = self.0.text.get(start..end).and_then(|raw| unquote(&format!("`{raw}`")));
            value.map_or(Expr::Unknown, |value| Expr::literal(value, Span::from(node)))
        };
        let (mut parts, mut start) = (Vec::new(), node.start_byte() + 1);
        for hole in children(node).into_iter().filter(|child| child.kind() == "template_substitution") {
            parts.extend([fragment(start, hole.start_byte()), self.first(hole)]);
            start = hole.end_byte();
        }
        let last = fragment(start, node.end_byte().saturating_sub(1));
        if parts.is_empty() {
            return last;
        }
        parts.push(last);
        Expr::Join(node.into(), parts)
    }

    fn call(&self, node: Node) -> Option<Expr> {
        let mut callee = node.child_by_field_name("function")?;
        // The grammar reads `await f<T>(x)` as `(await f)<T>(x)`.
        if callee.kind() == "await_expression" {
            callee = callee.named_child(0)?;
        }
        let (name, arguments, at) = (self.0.of(callee), self.arguments(node), callee.end_byte().saturating_sub(1));
        Some(match (callee.kind(), arguments.first().and_then(Expr::text)) {
            (_, Some(module)) if matches!(name, "require" | "import") => Expr::Import(module.to_owned()),
            ("identifier", _) => Expr::call(None, name, arguments, at),
            ("member_expression", _) => {
                Expr::call(Some(self.field(callee, "object")), self.0.field(callee, "property"), arguments, at)
            }
            _ => Expr::call(Some(self.expr(callee)), "", arguments, at),
        })
    }

    fn entry(&self, node: Node) -> (Expr, Expr) {
        match node.kind() {
            "pair" => (self.key(node, "key"), self.field(node, "value")),
            "method_definition" => (self.key(node, "name"), Expr::Function(Box::new(self.method(node)))),
            "shorthand_property_identifier" => (Expr::literal(self.0.of(node), node.into()), self.expr(node)),
            _ => (Expr::Unknown, self.expr(node)),
        }
    }

    pub fn key(&self, node: Node, field: &str) -> Expr {
        let key = node.child_by_field_name(field).unwrap_or(node);
        if key.kind().ends_with("identifier") { Expr::literal(self.0.of(key), key.into()) } else { self.expr(key) }
    }

    fn arguments(&self, call: Node) -> Vec<Expr> {
        match call.child_by_field_name("arguments") {
            Some(tagged) if tagged.kind() == "template_string" => vec![self.template(tagged)],
            _ => inside(call, "arguments").into_iter().map(|it| self.expr(it).set_in(Setting::Argument)).collect(),
        }
    }

    pub fn field(&self, node: Node, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Unknown, |child| self.expr(child))
    }

    fn first(&self, node: Node) -> Expr {
        children(node).first().map_or(Expr::Unknown, |child| self.expr(*child))
    }

    fn all<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }
}
