//! Lowers the modules, classes and functions of TypeScript and JavaScript.
//!
//! Imports and exports become plain variables of the module.

use super::lower::Script;
use crate::suite::source::ir::{
    Binding, COMMON_EXPORTS, Class, Expr, Field, Function, FunctionKind, Module, Pattern, Setting, Type, child_of_kind,
    children, inside, unquote,
};
use tree_sitter::Node;

impl Script<'_, '_> {
    pub fn module(&self, root: Node) -> Module {
        let mut module = Module::default();
        for node in children(root) {
            match node.kind() {
                "import_statement" => self.import(node, &mut module),
                "export_statement" => self.export(node, &mut module),
                _ => module.body.push(self.common_export(node).unwrap_or_else(|| self.expr(node))),
            }
        }
        module
    }

    fn import(&self, node: Node, module: &mut Module) {
        let Some(from) = unquote(self.0.field(node, "source")) else { return };
        let whole = || Expr::Import(from.clone());
        for part in child_of_kind(node, "import_clause").into_iter().flat_map(children) {
            match part.kind() {
                "identifier" => module.body.push(Expr::declare(self.0.of(part), whole().member("default"))),
                "namespace_import" => {
                    module.body.extend(part.named_child(0).map(|name| Expr::declare(self.0.of(name), whole())));
                }
                _ => module.body.extend(self.renames(part).map(|(name, to)| Expr::declare(to, whole().member(name)))),
            }
        }
    }

    fn export(&self, node: Node, module: &mut Module) {
        let from = unquote(self.0.field(node, "source"));
        if let Some(declaration) = node.child_by_field_name("declaration") {
            module.body.push(self.expr(declaration));
            if child_of_kind(node, "default").is_some() {
                module.body.push(Expr::declare("default", Expr::Name(self.0.field(declaration, "name").to_owned())));
            }
        } else if let Some(clause) = child_of_kind(node, "export_clause") {
            for (name, to) in self.renames(clause) {
                match &from {
                    Some(from) => module.body.push(Expr::declare(to, Expr::Import(from.clone()).member(name))),
                    None if name != to => module.body.push(Expr::declare(to, Expr::Name(name.to_owned()))),
                    None => {}
                }
            }
        } else if let Some(from) = from {
            match child_of_kind(node, "namespace_export").and_then(|all| all.named_child(0)) {
                Some(name) => module.body.push(Expr::declare(self.0.of(name), Expr::Import(from))),
                None => module.reexports.push(from),
            }
        } else if let Some(value) = children(node).last() {
            module.body.push(Expr::declare("default", self.expr(*value)));
        }
    }

    fn renames(&self, list: Node) -> impl Iterator<Item = (&str, &str)> {
        children(list).into_iter().map(|specifier| {
            match (self.0.field(specifier, "name"), self.0.field(specifier, "alias")) {
                (name, "") => (name, name),
                renamed => renamed,
            }
        })
    }

    fn common_export(&self, statement: Node) -> Option<Expr> {
        let assignment = statement.named_child(0).filter(|it| it.kind() == "assignment_expression")?;
        let target = self.0.field(assignment, "left");
        let name = if target == COMMON_EXPORTS {
            target
        } else {
            target.trim_start_matches("module.").strip_prefix("exports.")?
        };
        Some(match self.field(assignment, "right") {
            Expr::Name(same) if same == name => Expr::Unknown,
            value => Expr::declare(name, value),
        })
    }

    /// An enum or a namespace, as an object.
    pub fn namespace(&self, node: Node) -> Expr {
        let entry = |member: Node| (self.key(member, "name"), self.field(member, "value").set_in(Setting::Enum));
        let members = inside(node, "body").into_iter().map(|it| it.child_by_field_name("declaration").unwrap_or(it));
        let entries = members.flat_map(|member| match member.kind() {
            "lexical_declaration" => children(member).into_iter().map(entry).collect(),
            "function_declaration" => {
                vec![(self.key(member, "name"), Expr::Function(Box::new(self.function(member, FunctionKind::Plain))))]
            }
            _ => vec![entry(member)],
        });
        Expr::Object(entries.collect())
    }

    pub fn class(&self, node: Node) -> Class {
        let extends = child_of_kind(node, "class_heritage").and_then(|it| child_of_kind(it, "extends_clause"));
        let mut class = Class {
            name: self.0.field(node, "name").to_owned(),
            parents: extends.map(|clause| self.field(clause, "value")).into_iter().collect(),
            ..Class::default()
        };
        for member in inside(node, "body") {
            match (member.kind(), self.0.field(member, "name")) {
                ("method_definition", "constructor") => class.constructors.push(self.constructor(member)),
                ("method_definition", _) if child_of_kind(member, "set").is_none() => {
                    class.methods.push(self.method(member));
                }
                ("public_field_definition", name) => {
                    let Binding { declared, value, .. } = self.binding(member);
                    let is_static = child_of_kind(member, "static").is_some();
                    class.fields.push(Field { name: name.to_owned(), declared, value, is_static });
                }
                _ => {}
            }
        }
        class
    }

    /// A parameter with a modifier is also a field, which is set once `super(…)` has returned.
    fn constructor(&self, node: Node) -> Function {
        let mut constructor = self.function(node, FunctionKind::Constructor);
        let is_field = |it: &Node| {
            ["accessibility_modifier", "readonly", "override_modifier"]
                .iter()
                .any(|kind| child_of_kind(*it, kind).is_some())
        };
        let assignments = inside(node, "parameters").into_iter().filter(is_field).map(|parameter| {
            let name = self.0.field(parameter, "pattern");
            Expr::Assign(Box::new([Expr::This.member(name), Expr::Name(name.to_owned())]))
        });
        if let Some(Expr::Block(body)) = &mut constructor.body {
            let is_super = |it: &Expr| matches!(it, Expr::Call(call) if matches!(call.receiver, Some(Expr::Super)));
            let at = body.iter().position(is_super).map_or(0, |at| at + 1);
            body.splice(at..at, assignments);
        }
        constructor
    }

    pub fn method(&self, node: Node) -> Function {
        self.function(
            node,
            if child_of_kind(node, "get").is_some() { FunctionKind::Getter } else { FunctionKind::Plain },
        )
    }

    pub fn function(&self, node: Node, kind: FunctionKind) -> Function {
        let parameters = inside(node, "parameters").into_iter().chain(node.child_by_field_name("parameter"));
        let parameters = parameters.filter(|parameter| self.0.field(*parameter, "pattern") != "this");
        let assignments = self.0.assignments.get();
        let body = node.child_by_field_name("body").map(|body| match body.kind() {
            "statement_block" => self.expr(body),
            _ => Expr::Return(Box::new(self.expr(body))),
        });
        Function {
            name: self.0.field(node, "name").to_owned(),
            kind,
            parameters: parameters.map(|parameter| self.binding(parameter)).collect(),
            returns: node.child_by_field_name("return_type").map(|written| self.read_type(written)),
            body,
            annotations: Vec::new(),
            span: node.into(),
            assigns: self.0.assignments.get() > assignments,
        }
    }

    /// A variable, a parameter or a part of a destructuring pattern.
    pub fn binding(&self, node: Node) -> Binding {
        let child = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
        let pattern = |pattern| Binding { pattern, ..Binding::default() };
        self.0.nested(|| match (node.kind(), child(&["pattern", "name", "left"])) {
            ("object_pattern", _) => {
                pattern(Pattern::Fields(children(node).into_iter().map(|it| self.picked(it)).collect()))
            }
            ("array_pattern", _) => {
                pattern(Pattern::Items(children(node).into_iter().map(|it| self.binding(it)).collect()))
            }
            ("rest_pattern", _) => Binding { is_rest: true, ..Binding::named(self.0.of(node).trim_start_matches('.')) },
            (_, Some(target)) => Binding {
                declared: child(&["type"]).map(|written| self.read_type(written)),
                value: child(&["value", "right"]).map(|value| self.expr(value)),
                ..self.binding(target)
            },
            (_, None) => Binding::named(self.0.of(node)),
        })
    }

    fn picked(&self, node: Node) -> (String, Binding) {
        match (node.kind(), node.child_by_field_name("value")) {
            ("pair_pattern", Some(target)) => (self.0.field(node, "key").to_owned(), self.binding(target)),
            _ => (self.0.of(node.child_by_field_name("left").unwrap_or(node)).to_owned(), self.binding(node)),
        }
    }

    pub fn read_type(&self, node: Node) -> Type {
        let written = self.0.of(node).trim_start_matches([':', ' ']).trim_start_matches("Promise<");
        let item = written.trim_start_matches("Array<");
        let name = item.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)).next().unwrap_or_default();
        Type { name: name.to_owned(), is_list: item.len() < written.len() || item[name.len()..].starts_with("[]") }
    }
}
