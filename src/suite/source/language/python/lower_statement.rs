//! Lowers the statements and modules of Python. Imports become plain variables.

use super::lower::Python;
use crate::suite::source::ir::{Binding, Case, Expr, Module, child_of_kind, children, fields, inside};
use tree_sitter::Node;

/// What a target that takes a sequence apart is first given.
const WHOLE: &str = "()";
const MAX_BRANCHES: usize = 100;

impl Python<'_, '_> {
    pub fn module(&self, root: Node) -> Module {
        let (mut module, mut pending) = (Module::default(), vec![root]);
        while let Some(node) = pending.pop() {
            match node.kind() {
                // Names under a condition are the module's too. Of two, the first is likelier to be the usual one.
                "if_statement" | "try_statement" | "elif_clause" | "else_clause" | "except_clause" => {
                    pending.extend(children(node));
                }
                "module" | "block" | "expression_statement" => pending.extend(children(node).into_iter().rev()),
                "assignment" if self.source.field(node, "left").contains(['.', '[']) => {
                    module.body.push(self.expr(node));
                }
                "assignment" => module.body.extend(self.variable(node).map(|binding| Expr::Declare(vec![binding]))),
                "import_from_statement" if child_of_kind(node, "wildcard_import").is_some() => {
                    module.reexports.push(self.source.field(node, "module_name").to_owned());
                }
                kind if kind.starts_with("import") || kind.ends_with("definition") => module.body.push(self.expr(node)),
                _ => {}
            }
        }
        module
    }

    fn variable(&self, assignment: Node) -> Option<Binding> {
        let value = Some(self.expr(assignment.child_by_field_name("right")?));
        Some(Binding { value, ..self.target(assignment.child_by_field_name("left")?) })
    }

    pub fn statement(&self, node: Node) -> Expr {
        let parts = children(node);
        match node.kind() {
            "expression_statement" if parts.len() == 1 => self.first(node),
            "block" | "try_statement" | "finally_clause" | "else_clause" | "with_statement" | "with_clause" => {
                Expr::Block(self.all(parts))
            }
            "except_clause" => Expr::Catch(Box::new(parts.last().map_or(Expr::Unknown, |body| self.expr(*body)))),
            "assignment" if node.child_by_field_name("right").is_none() => Expr::Unknown,
            "assignment" => self.assignment(node),
            "augmented_assignment" => self.source.assignment(node, &|side| self.expr(side)),
            "with_item" => self.first(node),
            "as_pattern" => {
                let name = Expr::Name(self.source.field(node, "alias").to_owned());
                Expr::Assign(Box::new([name, self.first(node)]))
            }
            "if_statement" => {
                let branches = std::iter::once(node).chain(fields(node, "alternative").into_iter().take(MAX_BRANCHES));
                branches.collect::<Vec<_>>().into_iter().rev().fold(Expr::Unknown, |rest, it| match it.kind() {
                    "else_clause" => self.expr(it),
                    _ => Expr::If(Box::new([self.field(it, "condition"), self.field(it, "consequence"), rest])),
                })
            }
            "match_statement" => {
                let cases = inside(node, "body").into_iter().map(|case| self.case(case));
                Expr::Switch(Box::new(self.field(node, "subject")), cases.collect())
            }
            "for_statement" => self.each(node, self.field(node, "body")),
            "while_statement" => Expr::repeat(vec![self.field(node, "condition"), self.field(node, "body")]),
            "return_statement" => Expr::Return(Box::new(self.first(node))),
            "raise_statement" => Expr::Throw(Box::new(self.first(node))),
            "break_statement" | "continue_statement" => Expr::Break(Box::default()),
            "import_statement" | "import_from_statement" => self.import(node),
            "function_definition" | "class_definition" | "decorated_definition" => self.definition(node),
            _ => Expr::Effects(self.all(parts)),
        }
    }

    fn assignment(&self, node: Node) -> Expr {
        let value = self.field(node, "right");
        let Some(left) = node.child_by_field_name("left").filter(|left| left.kind().contains("pattern")) else {
            return Expr::Assign(Box::new([self.field(node, "left"), value]));
        };
        let part = |(index, target)| {
            let item = Expr::Index(Box::new([Expr::Name(WHOLE.to_owned()), Expr::Number(index)]));
            Expr::Assign(Box::new([self.expr(target), item]))
        };
        Expr::Block(std::iter::once(Expr::declare(WHOLE, value)).chain((0..).zip(children(left)).map(part)).collect())
    }

    /// Only a text is compared; any other pattern may fit.
    fn case(&self, node: Node) -> Case {
        let pattern = child_of_kind(node, "case_pattern").filter(|it| self.source.of(*it) != "_");
        let body = Expr::Block(vec![self.field(node, "consequence"), Expr::Break(Box::default())]);
        Case { labels: pattern.map(|it| self.first(it)).into_iter().collect(), body }
    }

    fn import(&self, node: Node) -> Expr {
        let package = self.source.field(node, "module_name");
        let binding = |name: Node| {
            let (own, alias) = match name.kind() {
                "aliased_import" => (self.source.field(name, "name"), self.source.field(name, "alias")),
                _ => (self.source.of(name), self.source.of(name)),
            };
            self.dotted_imports.borrow_mut().extend(alias.contains('.').then_some(alias));
            let what = if package.is_empty() { own.to_owned() } else { format!("{package}:{own}") };
            Binding { value: Some(Expr::Import(what)), ..Binding::named(alias) }
        };
        Expr::Declare(fields(node, "name").into_iter().map(binding).collect())
    }

    /// A function's variables are the whole function's, wherever it sets them.
    pub fn locals(&self, body: Node) -> Vec<&str> {
        let (mut names, mut outer, mut pending) = (Vec::new(), Vec::new(), vec![body]);
        while let Some(node) = pending.pop() {
            let named = |node| children(node).into_iter().map(|name| self.source.of(name));
            match (node.kind(), node.child_by_field_name("left")) {
                ("function_definition" | "class_definition" | "lambda", _) => continue,
                ("global_statement" | "nonlocal_statement", _) => outer.extend(named(node)),
                ("assignment", Some(left)) if left.kind().contains("pattern") => names.extend(named(left)),
                ("assignment", Some(left)) if left.kind() == "identifier" => names.push(self.source.of(left)),
                ("named_expression", _) => names.push(self.source.field(node, "name")),
                ("as_pattern_target", _) => names.push(self.source.of(node)),
                _ => {}
            }
            pending.extend(children(node));
        }
        names.retain(|name| !outer.contains(name));
        names.sort_unstable();
        names.dedup();
        names
    }
}
