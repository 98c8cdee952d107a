//! Lowers the expressions of Python.

use crate::suite::source::ir::{Binding, Expr, Pattern, Setting, Source, Span, children, fields};
use crate::web::locator::python::{self, Part};
use std::cell::RefCell;
use tree_sitter::Node;

pub struct Python<'s, 't> {
    pub source: &'s Source<'t>,
    /// What the method under way calls its object.
    pub own_name: RefCell<&'t str>,
    /// In a class's body, its attributes so far, which bare names find.
    pub attributes: RefCell<Vec<&'t str>>,
    /// The modules that `import a.b` has brought.
    pub dotted_imports: RefCell<Vec<&'t str>>,
}

impl<'s, 't> Python<'s, 't> {
    pub fn new(source: &'s Source<'t>) -> Self {
        Self { source, own_name: "".into(), attributes: RefCell::default(), dotted_imports: RefCell::default() }
    }

    pub fn expr(&self, node: Node) -> Expr {
        self.source.nested(|| self.value(node).unwrap_or_else(|| self.statement(node)))
    }

    fn value(&self, node: Node) -> Option<Expr> {
        let (text, parts) = (self.source.of(node), children(node));
        Some(match node.kind() {
            "string" => self.string(node, &[node]),
            "concatenated_string" => self.string(node, &parts),
            "integer" => text.parse().map_or(Expr::Unknown, Expr::Number),
            "true" | "false" => Expr::Bool(text == "True"),
            "none" => Expr::Null,
            "identifier" if text == *self.own_name.borrow() => Expr::This,
            "identifier" if self.attributes.borrow().contains(&text) => Expr::This.member(text),
            "identifier" => Expr::Name(text.to_owned()),
            "parenthesized_expression" | "await" => self.first(node),
            "attribute" if self.dotted_imports.borrow().contains(&text) => Expr::Import(text.to_owned()),
            "attribute" => self.field(node, "object").member(self.source.field(node, "attribute")),
            "subscript" => Expr::Index(Box::new([self.field(node, "value"), self.field(node, "subscript")])),
            "list" | "tuple" | "set" | "expression_list" => Expr::List(self.all(parts)),
            "dictionary" => Expr::Object(parts.into_iter().map(|entry| self.entry(entry)).collect()),
            "list_splat" => Expr::Spread(Box::new(self.first(node))),
            "dictionary_splat" => Expr::Named(String::new(), Box::new(self.first(node))),
            "keyword_argument" => {
                let value = self.field(node, "value").set_in(Setting::Argument);
                Expr::Named(self.source.field(node, "name").to_owned(), Box::new(value))
            }
            "call" => self.call(node)?,
            "lambda" => Expr::Function(Box::new(self.function(node, &[], false))),
            "binary_operator" if self.source.field(node, "operator") == "%" => Expr::call(
                Some(self.field(node, "left")),
                "formatted",
                vec![self.field(node, "right")],
                node.end_byte(),
            ),
            "binary_operator" => self.source.binary(node, &|operand| self.expr(operand)),
            "boolean_operator" => {
                let sides = Box::new([self.field(node, "left"), self.field(node, "right")]);
                if self.source.field(node, "operator") == "and" { Expr::And(sides) } else { Expr::Or(sides) }
            }
            "not_operator" => Expr::Not(Box::new(self.first(node))),
            "comparison_operator" => self.comparison(node, &parts)?,
            "conditional_expression" => {
                let [then, condition, otherwise] = parts[..] else { return None };
                Expr::If(Box::new([condition, then, otherwise].map(|part| self.expr(part))))
            }
            "named_expression" => Expr::Assign(Box::new([self.field(node, "name"), self.field(node, "value")])),
            "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
                self.comprehension(node)
            }
            "yield" => Expr::Yield(Box::new(self.first(node))),
            _ => return None,
        })
    }

    /// `pieces` stand side by side, and make one string.
    fn string(&self, whole: Node, pieces: &[Node]) -> Expr {
        let (span, mut operands) = (Span::from(whole), Vec::new());
        for piece in pieces {
            let Some(parts) = python::string_parts(self.source.of(*piece)) else { return Expr::Unknown };
            let mut holes = children(*piece).into_iter().filter(|child| child.kind() == "interpolation");
            for part in parts {
                match (part, operands.last_mut()) {
                    (Part::Text(text), Some(Expr::Text(before))) => before.value += &text,
                    (Part::Text(text), _) => operands.push(Expr::literal(text, span)),
                    (Part::Code(_), _) => operands.push(holes.next().map_or(Expr::Unknown, |hole| self.hole(hole))),
                }
            }
        }
        if operands.len() == 1 { operands.remove(0) } else { Expr::Join(span, operands) }
    }

    /// A conversion or a format makes another text of the value.
    fn hole(&self, node: Node) -> Expr {
        let value = self.field(node, "expression");
        // As a block, so that a literal in it is not taken for the text around it.
        if children(node).len() == 1 { Expr::Block(vec![value]) } else { Expr::Effects(vec![value]) }
    }

    fn call(&self, node: Node) -> Option<Expr> {
        let (callee, list) = (node.child_by_field_name("function")?, node.child_by_field_name("arguments")?);
        let given = if list.kind() == "argument_list" { children(list) } else { vec![list] };
        let mut arguments: Vec<Expr> = given.into_iter().map(|it| self.expr(it).set_in(Setting::Argument)).collect();
        let at = callee.end_byte().saturating_sub(1);
        if callee.kind() != "attribute" {
            return Some(match self.expr(callee) {
                Expr::Name(name) if name == "super" => Expr::Super,
                Expr::Name(name) => Expr::call(None, &name, arguments, at),
                // `cls(…)` makes an object, and is no constructor that calls another.
                Expr::This => Expr::call(Some(Expr::This.member("__class__")), "", arguments, at),
                callee => Expr::call(Some(callee), "", arguments, at),
            });
        }
        let (mut receiver, name) = (self.field(callee, "object"), self.source.field(callee, "attribute"));
        // `Base.__init__(self, page)`
        if name == "__init__" && matches!(arguments.first(), Some(Expr::This)) && !matches!(receiver, Expr::Super) {
            receiver = Expr::Super;
            arguments.remove(0);
        }
        Some(Expr::call(Some(receiver), if name == "__init__" { "" } else { name }, arguments, at))
    }

    fn comparison(&self, node: Node, operands: &[Node]) -> Option<Expr> {
        let [left, right] = operands else { return None };
        let equal = || Expr::Equal(Box::new([self.expr(*left), self.expr(*right)]));
        match self.source.field(node, "operators") {
            "==" | "is" => Some(equal()),
            "!=" | "is not" => Some(Expr::Not(Box::new(equal()))),
            _ => None,
        }
    }

    /// A loop that fills a list.
    fn comprehension(&self, node: Node) -> Expr {
        let (list, parts) = (|| Expr::Name("[]".to_owned()), children(node));
        let add = Expr::call(Some(list()), "append", vec![self.field(node, "body")], node.start_byte());
        let filling = parts.into_iter().skip(1).rev().take(16).fold(add, |inner, clause| match clause.kind() {
            "for_in_clause" => self.each(clause, inner),
            _ => Expr::If(Box::new([self.first(clause), inner, Expr::Unknown])),
        });
        Expr::Block(vec![Expr::declare("[]", Expr::List(Vec::new())), filling, list()])
    }

    pub fn each(&self, node: Node, body: Expr) -> Expr {
        let item = node.child_by_field_name("left").map(|left| self.target(left)).unwrap_or_default();
        let source = fields(node, "right").first().map(|right| self.expr(*right));
        Expr::Each(Box::new(Binding { value: source, ..item }), Box::new(body))
    }

    /// A name, or names that take a sequence apart.
    pub fn target(&self, node: Node) -> Binding {
        self.source.nested(|| match node.kind() {
            "pattern_list" | "tuple_pattern" | "list_pattern" => Binding {
                pattern: Pattern::Items(children(node).into_iter().map(|item| self.target(item)).collect()),
                ..Binding::default()
            },
            _ => Binding::named(self.source.of(node)),
        })
    }

    fn entry(&self, node: Node) -> (Expr, Expr) {
        match node.kind() {
            "pair" => (self.field(node, "key"), self.field(node, "value")),
            _ => (Expr::Unknown, Expr::Spread(Box::new(self.first(node)))),
        }
    }

    pub fn field(&self, node: Node, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Expr::Unknown, |child| self.expr(child))
    }

    pub fn first(&self, node: Node) -> Expr {
        children(node).first().map_or(Expr::Unknown, |child| self.expr(*child))
    }

    pub fn all<'n>(&self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }
}
