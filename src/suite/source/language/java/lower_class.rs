//! Lowers Java's files, classes and members.

use super::lower::Java;
use crate::base::text::regex;
use crate::suite::source::ir::{
    Annotation, Binding, Class, Expr, Field, Function, FunctionKind, Import, Literal, Module, New, Setting, Type,
    child_of_kind, children, fields, inside,
};
use tree_sitter::Node;

impl Java<'_, '_> {
    pub fn module(&self, root: Node) -> Module {
        let mut module = Module::default();
        for node in children(root) {
            let path =
                || children(node).into_iter().find(|it| it.kind().ends_with("identifier")).map(|it| self.0.of(it));
            match node.kind() {
                "package_declaration" => path().unwrap_or_default().clone_into(&mut module.package),
                "import_declaration" => {
                    let wildcard = if child_of_kind(node, "asterisk").is_some() { ".*" } else { "" };
                    let is_static = child_of_kind(node, "static").is_some();
                    module.imports.extend(path().map(|path| Import { path: format!("{path}{wildcard}"), is_static }));
                }
                _ => module.body.push(self.expr(node)),
            }
        }
        module
    }

    pub fn class(&self, node: Node) -> Class {
        let is_interface = node.kind() == "interface_declaration";
        let interfaces =
            ["super_interfaces", "extends_interfaces"].into_iter().filter_map(|it| child_of_kind(node, it));
        let parents = inside(node, "superclass").into_iter().chain(interfaces.flat_map(children).flat_map(children));
        let mut class = Class {
            name: self.0.field(node, "name").to_owned(),
            parents: parents.map(|parent| self.expr(parent)).collect(),
            annotations: self.annotations(node),
            is_abstract: is_interface || has_modifier(node, "abstract"),
            ..Class::default()
        };
        for component in inside(node, "parameters") {
            let (name, declared) = (self.0.field(component, "name").to_owned(), self.declared(component));
            class.fields.push(Field { name, declared, value: None, is_static: false });
        }
        self.members(inside(node, "body"), &mut class);
        class
    }

    pub fn anonymous_class(&self, body: Node) -> Class {
        let mut class = Class::default();
        self.members(children(body), &mut class);
        class
    }

    fn members(&self, members: Vec<Node>, class: &mut Class) {
        for node in members {
            match node.kind() {
                "field_declaration" | "constant_declaration" => {
                    let is_static = node.kind() == "constant_declaration" || has_modifier(node, "static");
                    class.fields.extend(fields(node, "declarator").into_iter().map(|declarator| {
                        let Binding { declared, value, .. } = self.variable(node, declarator);
                        let name = self.0.field(declarator, "name").to_owned();
                        let value = self.find_by(node).or(value).or_else(|| self.by_own_name(node, declarator));
                        Field { name, declared, value, is_static }
                    }));
                }
                "enum_constant" => class.fields.push(self.constant(node, &class.name)),
                "enum_body_declarations" => self.members(children(node), class),
                "method_declaration" => class.methods.push(self.method(node)),
                "constructor_declaration" => {
                    class.constructors.push(Function { kind: FunctionKind::Constructor, ..self.method(node) });
                }
                "block" => class.initializers.push(self.expr(node)),
                "static_initializer" => class.static_initializers.push(self.first(node)),
                _ => {
                    if let Expr::Class(nested) = self.expr(node) {
                        class.nested.push(*nested);
                    }
                }
            }
        }
    }

    fn constant(&self, node: Node, class: &str) -> Field {
        let name = self.0.field(node, "name").to_owned();
        let span = node.child_by_field_name("name").unwrap_or(node).into();
        let new = New {
            class: Expr::TypeName(class.to_owned()),
            arguments: self.arguments(node, Setting::Enum),
            body: node.child_by_field_name("body").map(|body| self.0.nested(|| self.anonymous_class(body))),
            constant: Some(Literal { value: name.clone(), span, setting: Setting::Other }),
            at: node.start_byte(),
        };
        Field { name, declared: None, value: Some(Expr::New(Box::new(new))), is_static: true }
    }

    fn method(&self, node: Node) -> Function {
        let body = node.child_by_field_name("body").map(|body| self.expr(body));
        Function {
            name: self.0.field(node, "name").to_owned(),
            kind: if has_modifier(node, "static") { FunctionKind::Static } else { FunctionKind::Plain },
            parameters: inside(node, "parameters").into_iter().map(|it| self.parameter(it)).collect(),
            returns: self.declared(node),
            body: body.or_else(|| Some(Expr::Return(Box::new(self.find_by(node)?)))),
            annotations: self.annotations(node),
            span: node.into(),
            assigns: false,
        }
    }

    pub fn parameter(&self, node: Node) -> Binding {
        match (node.kind(), child_of_kind(node, "variable_declarator")) {
            ("identifier", _) => Binding::named(self.0.of(node)),
            (_, Some(declarator)) => {
                let written = children(node).into_iter().find(|child| child.kind() != "modifiers");
                let declared = written.map(|it| Type { is_list: true, ..read_type(self.0.of(it)) });
                Binding { declared, is_rest: true, ..Binding::named(self.0.field(declarator, "name")) }
            }
            _ => self.variable(node, node),
        }
    }

    pub fn declared(&self, node: Node) -> Option<Type> {
        node.child_by_field_name("type").map(|written| read_type(self.0.of(written)))
    }

    fn annotations(&self, node: Node) -> Vec<Annotation> {
        let lower = |annotation| {
            let value =
                inside(annotation, "arguments").first().map(|it| it.child_by_field_name("value").unwrap_or(*it));
            let text = value.and_then(|value| match self.expr(value) {
                Expr::Join(_, parts) => parts.iter().map(Expr::text).collect(),
                other => other.text().map(str::to_owned),
            });
            Annotation { name: self.annotation_name(annotation).to_owned(), text }
        };
        annotation_nodes(node).map(lower).collect()
    }

    fn annotation_name(&self, annotation: Node) -> &str {
        self.0.field(annotation, "name").rsplit('.').next().unwrap_or_default()
    }

    /// `@FindBy` and its relatives, as the calls that they stand for.
    fn find_by(&self, member: Node) -> Option<Expr> {
        let is_lookup = |it: &Node| regex!("Find(?:Bys?|All)$").is_match(self.annotation_name(*it));
        annotation_nodes(member).find(is_lookup).map(|annotation| self.lookup(annotation, "css"))
    }

    /// `PageFactory` looks for a field with no annotation by its name, as an id and then as a name.
    fn by_own_name(&self, field: Node, declarator: Node) -> Option<Expr> {
        let (kind, name) = (self.declared(field)?, declarator.child_by_field_name("name")?);
        let word = self.0.of(name);
        let is_element = matches!(kind.name.as_str(), "WebElement" | "WebElementFacade") && !kind.is_list;
        let is_assigned = || {
            let mut assignments = regex!(r"(\w+)\s*=[^=]").captures_iter(field.parent().map_or("", |it| self.0.of(it)));
            assignments.any(|found| found[1] == *word)
        };
        let by = |strategy| {
            let value = Expr::Text(Literal { value: word.to_owned(), span: name.into(), setting: Setting::Other });
            Expr::call(Some(Expr::Name("By".to_owned())), strategy, vec![value], name.start_byte())
        };
        (is_element && !is_assigned())
            .then(|| Expr::call(Some(Expr::Unknown), "findElement", vec![by("id"), by("name")], name.start_byte()))
    }

    fn lookup(&self, node: Node, strategy: &str) -> Expr {
        let parts = match node.kind() {
            "annotation" => inside(node, "arguments"),
            "element_value_array_initializer" => children(node),
            _ => {
                let value = self.expr(node).set_in(Setting::Argument);
                return Expr::call(Some(Expr::Name("By".to_owned())), strategy, vec![value], node.start_byte());
            }
        };
        let key = |part: &Node| self.0.field(*part, "key");
        let how = parts.iter().find(|part| key(part) == "how").map(|how| self.0.field(*how, "value"));
        let lookups = parts.iter().filter(|part| key(part) != "how").map(|part| {
            let strategy = match (key(part), how.and_then(|how| how.rsplit('.').next())) {
                ("using", Some("ID" | "ID_OR_NAME") | None) => "id",
                ("using", Some("NAME")) => "name",
                ("using", Some("CLASS_NAME")) => "className",
                ("using" | "value" | "", _) => "css",
                (key, _) => key,
            };
            self.0.nested(|| self.lookup(part.child_by_field_name("value").unwrap_or(*part), strategy))
        });
        Expr::call(Some(Expr::Unknown), "findElement", lookups.collect(), node.start_byte())
    }
}

fn annotation_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    child_of_kind(node, "modifiers").into_iter().flat_map(children).filter(|it| it.kind().ends_with("annotation"))
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    child_of_kind(node, "modifiers").is_some_and(|modifiers| child_of_kind(modifiers, modifier).is_some())
}

fn read_type(written: &str) -> Type {
    let (outer, inner) = written.split_once('<').unwrap_or((written, ""));
    let item = || inner.trim_start_matches("? extends ").split(['<', '>']).next().unwrap_or_default();
    let (name, is_list) = match outer.trim() {
        "List" | "ArrayList" | "Set" | "Collection" | "Iterable" | "Stream" => (item(), true),
        "Optional" | "Supplier" | "Provider" | "ThreadLocal" => (item(), false),
        other => (other.trim_end_matches("[]"), other.ends_with("[]")),
    };
    Type { name: name.trim().to_owned(), is_list }
}
