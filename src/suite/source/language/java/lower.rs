//! Lowers Java's statements and expressions.

use crate::base::text::regex;
use crate::suite::source::ir::{
    Binding, Case, Expr, Function, FunctionKind, New, Setting, Source, children, fields, inside,
};
use tree_sitter::Node;

pub struct Java<'s, 't>(pub &'s Source<'t>);

impl Java<'_, '_> {
    pub fn expr(&self, node: Node) -> Expr {
        self.0.nested(|| self.value(node).unwrap_or_else(|| self.statement(node)))
    }

    fn value(&self, node: Node) -> Option<Expr> {
        let text = self.0.of(node);
        Some(match node.kind() {
            "string_literal" | "character_literal" => self.0.string(node),
            "decimal_integer_literal" => text.parse().map_or(Expr::Unknown, Expr::Number),
            "true" | "false" => Expr::Bool(text == "true"),
            "null_literal" => Expr::Null,
            "identifier" => Expr::Name(text.to_owned()),
            "this" => Expr::This,
            "super" => Expr::Super,
            "type_identifier" | "scoped_type_identifier" | "generic_type" => class_named(text),
            "parenthesized_expression" | "expression_statement" | "class_literal" => self.first(node),
            "field_access" => match (self.0.field(node, "object"), self.0.field(node, "field")) {
                (owner, role) if owner.ends_with("AriaRole") => Expr::literal(role.to_lowercase(), node.into()),
                (_, name) => self.field(node, "object").member(name),
            },
            "array_access" => Expr::Index(Box::new([self.field(node, "array"), self.field(node, "index")])),
            "array_initializer" => Expr::List(self.all(children(node))),
            "array_creation_expression" => self.field(node, "value"),
            "method_invocation" => {
                let name = node.child_by_field_name("name")?;
                let receiver = node.child_by_field_name("object").map(|object| self.expr(object));
                let mut arguments = self.arguments(node, Setting::Argument);
                // Selenide's conditions check a text, except where they pick from a collection.
                if let ("findBy" | "filterBy" | "find" | "filter", [Expr::Call(condition)]) =
                    (self.0.of(name), &mut arguments[..])
                    && regex!("^(?:exact|partial)?(?:[Oo]wn)?[Tt]ext(?:CaseSensitive)?$").is_match(&condition.name)
                {
                    "withText".clone_into(&mut condition.name);
                }
                Expr::call(receiver, self.0.of(name), arguments, name.start_byte())
            }
            "explicit_constructor_invocation" => {
                let arguments = self.arguments(node, Setting::Argument);
                Expr::call(Some(self.field(node, "constructor")), "", arguments, node.start_byte())
            }
            "object_creation_expression" => Expr::New(Box::new(New {
                class: self.field(node, "type"),
                arguments: self.arguments(node, Setting::Argument),
                body: crate::suite::source::ir::child_of_kind(node, "class_body")
                    .map(|body| self.anonymous_class(body)),
                constant: None,
                at: node.start_byte(),
            })),
            "lambda_expression" => self.lambda(node)?,
            "method_reference" => self.method_reference(node)?,
            "cast_expression" => Expr::Cast(self.declared(node)?, Box::new(self.field(node, "value"))),
            "binary_expression" => self.0.binary(node, &|operand| self.expr(operand)),
            "assignment_expression" => self.0.assignment(node, &|side| self.expr(side)),
            "update_expression" => Expr::Assign(Box::new([self.first(node), Expr::Unknown])),
            "unary_expression" if text.starts_with('!') => Expr::Not(Box::new(self.first(node))),
            _ => return None,
        })
    }

    fn statement(&self, node: Node) -> Expr {
        match node.kind() {
            "block" | "constructor_body" | "try_statement" | "try_with_resources_statement" | "finally_clause" => {
                Expr::Block(self.all(children(node)))
            }
            "catch_clause" => Expr::Catch(Box::new(self.field(node, "body"))),
            "local_variable_declaration" => {
                Expr::Declare(fields(node, "declarator").into_iter().map(|it| self.variable(node, it)).collect())
            }
            "resource" => Expr::Declare(vec![self.variable(node, node)]),
            "if_statement" | "ternary_expression" => {
                Expr::If(Box::new(["condition", "consequence", "alternative"].map(|part| self.field(node, part))))
            }
            "switch_expression" => {
                let cases = inside(node, "body").into_iter().map(|case| self.case(case)).collect();
                Expr::Switch(Box::new(self.field(node, "condition")), cases)
            }
            "enhanced_for_statement" => {
                Expr::Each(Box::new(self.variable(node, node)), Box::new(self.field(node, "body")))
            }
            "for_statement" | "while_statement" | "do_statement" => {
                // The update comes first, so that the counter is unknown in the body.
                let mut parts = self.all(["init", "update", "condition"].iter().flat_map(|part| fields(node, part)));
                parts.push(Expr::repeat(vec![self.field(node, "body")]));
                Expr::Block(parts)
            }
            "return_statement" => Expr::Return(Box::new(self.first(node))),
            "throw_statement" => Expr::Throw(Box::new(self.first(node))),
            "yield_statement" => Expr::Break(Box::new(self.first(node))),
            "break_statement" | "continue_statement" => Expr::Break(Box::default()),
            "class_declaration" | "record_declaration" | "enum_declaration" | "interface_declaration" => {
                Expr::Class(Box::new(self.class(node)))
            }
            _ => Expr::Effects(self.all(children(node))),
        }
    }

    fn case(&self, node: Node) -> Case {
        let (labels, body): (Vec<_>, Vec<_>) = children(node).into_iter().partition(|it| it.kind() == "switch_label");
        let body = Expr::Block(self.all(body));
        Case {
            labels: self.all(labels.into_iter().flat_map(children)),
            body: if node.kind() == "switch_rule" { Expr::Break(Box::new(body)) } else { body },
        }
    }

    fn lambda(&self, node: Node) -> Option<Expr> {
        let list = node.child_by_field_name("parameters")?;
        let parameters = if list.kind() == "identifier" { vec![list] } else { children(list) };
        let body = node.child_by_field_name("body")?;
        let body = if body.kind() == "block" { self.expr(body) } else { Expr::Return(Box::new(self.expr(body))) };
        Some(lambda(parameters.into_iter().map(|it| self.parameter(it)).collect(), body, node))
    }

    /// `Row::open` and `this::open` both become a call that passes its arguments on.
    fn method_reference(&self, node: Node) -> Option<Expr> {
        let (_, name) = self.0.of(node).rsplit_once("::")?;
        let (arguments, at) = (vec![Expr::Spread(Box::new(Expr::Name("::".to_owned())))], node.start_byte());
        let body = match name.trim() {
            "new" => Expr::New(Box::new(New { class: self.first(node), arguments, body: None, constant: None, at })),
            name => Expr::call(Some(self.first(node)), name, arguments, at),
        };
        Some(lambda(vec![Binding { is_rest: true, ..Binding::named("::") }], Expr::Return(Box::new(body)), node))
    }

    pub fn variable(&self, declaration: Node, declarator: Node) -> Binding {
        Binding {
            declared: self.declared(declaration),
            value: declarator.child_by_field_name("value").map(|value| self.expr(value)),
            ..Binding::named(self.0.field(declarator, "name"))
        }
    }

    pub fn arguments(&self, call: Node, setting: Setting) -> Vec<Expr> {
        inside(call, "arguments").into_iter().map(|argument| self.expr(argument).set_in(setting)).collect()
    }

    pub fn field(&self, node: Node, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Unknown, |child| self.expr(child))
    }

    pub fn first(&self, node: Node) -> Expr {
        children(node).first().map_or(Expr::Unknown, |child| self.expr(*child))
    }

    fn all<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }
}

fn lambda(parameters: Vec<Binding>, body: Expr, node: Node) -> Expr {
    let (kind, span) = (FunctionKind::Lambda, node.into());
    Expr::Function(Box::new(Function { kind, parameters, body: Some(body), span, ..Function::default() }))
}

/// A class by its name as written, dots included.
fn class_named(text: &str) -> Expr {
    Expr::TypeName(text.split('<').next().unwrap_or(text).trim().to_owned())
}
