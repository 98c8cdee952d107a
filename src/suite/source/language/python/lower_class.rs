//! Lowers the functions and classes of Python.

use super::lower::Python;
use crate::base::text::regex;
use crate::suite::source::ir::{
    Annotation, Binding, Class, Expr, Field, Function, FunctionKind, New, Pattern, Setting, Type, children, inside,
};
use tree_sitter::Node;

/// A definition, and the expressions of its decorators.
fn undecorated(node: Node) -> (Node, Vec<Node>) {
    let Some(definition) = node.child_by_field_name("definition") else { return (node, Vec::new()) };
    let decorators = children(node).into_iter().filter(|child| child.kind() == "decorator");
    (definition, decorators.filter_map(|decorator| decorator.named_child(0)).collect())
}

fn set_own(name: &str) -> Expr {
    Expr::Assign(Box::new([Expr::This.member(name), Expr::Name(name.to_owned())]))
}

fn constructor(parameters: Vec<Binding>, body: Vec<Expr>) -> Function {
    Function { kind: FunctionKind::Constructor, parameters, body: Some(Expr::Block(body)), ..Function::default() }
}

impl Python<'_, '_> {
    pub fn definition(&self, node: Node) -> Expr {
        let (node, decorators) = undecorated(node);
        if node.kind() == "class_definition" {
            return Expr::Class(Box::new(self.class(node, &decorators)));
        }
        let function = self.function(node, &decorators, false);
        Expr::declare(self.source.field(node, "name"), Expr::Function(Box::new(function)))
    }

    /// By its last name, with the code of its arguments.
    fn annotation(&self, decorator: Node) -> Annotation {
        let name = self.source.of(decorator.child_by_field_name("function").unwrap_or(decorator));
        let text = Some(self.source.field(decorator, "arguments").to_owned());
        Annotation { name: name.rsplit('.').next().unwrap_or_default().to_owned(), text }
    }

    pub fn function(&self, node: Node, decorators: &[Node], is_method: bool) -> Function {
        let name = self.source.field(node, "name");
        let annotations: Vec<Annotation> = decorators.iter().map(|it| self.annotation(*it)).collect();
        let has = |ending: &str| annotations.iter().any(|it| it.name.ends_with(ending));
        let kind = match name {
            _ if !is_method => FunctionKind::Lambda,
            "__init__" => FunctionKind::Constructor,
            _ if has("property") => FunctionKind::Getter,
            _ => FunctionKind::Plain,
        };
        let mut written = inside(node, "parameters");
        written.retain(|parameter| !parameter.kind().ends_with("separator"));
        let own = (is_method && !has("staticmethod") && !written.is_empty()).then(|| written.remove(0));
        let mut parameters: Vec<Binding> = written.into_iter().map(|it| self.parameter(it)).collect();
        for mark in decorators.iter().filter(|it| self.annotation(**it).name == "parametrize") {
            self.give_rows(*mark, &mut parameters);
        }
        let outer_name = *self.own_name.borrow();
        let own_name = own.map(|own| self.source.of(own).split(':').next().unwrap_or_default().trim());
        self.own_name.replace(own_name.unwrap_or(if is_method { "" } else { outer_name }));
        let attributes = self.attributes.take();
        let body = node.child_by_field_name("body").map(|body| self.body(body, &parameters));
        self.attributes.replace(attributes);
        self.own_name.replace(outer_name);
        let returns = self.read_type(node, "return_type");
        Function {
            name: name.to_owned(),
            kind,
            parameters,
            returns,
            body,
            annotations,
            span: node.into(),
            assigns: false,
        }
    }

    fn body(&self, node: Node, parameters: &[Binding]) -> Expr {
        if node.kind() != "block" {
            return Expr::Return(Box::new(self.expr(node)));
        }
        let is_parameter =
            |name: &str| parameters.iter().any(|it| matches!(&it.pattern, Pattern::Name(own) if own == name));
        let locals = self.locals(node).into_iter().filter(|name| !is_parameter(name)).map(Binding::named);
        Expr::Block(std::iter::once(Expr::Declare(locals.collect())).chain(self.all(children(node))).collect())
    }

    fn parameter(&self, node: Node) -> Binding {
        let written = regex!(r"^\**\w*").find(self.source.of(node)).map_or("", |it| it.as_str());
        Binding {
            declared: self.read_type(node, "type"),
            value: node.child_by_field_name("value").map(|value| self.expr(value)),
            is_rest: written.starts_with('*') && !written.starts_with("**"),
            takes_named: written.starts_with("**"),
            ..Binding::named(written.trim_start_matches('*'))
        }
    }

    /// A parameter's default becomes any value of its column.
    fn give_rows(&self, mark: Node, parameters: &mut [Binding]) {
        let [names, rows, ref options @ ..] = inside(mark, "arguments")[..] else { return };
        if options.iter().any(|option| self.source.of(*option).starts_with("indirect")) {
            return;
        }
        let names: Vec<&str> = regex!(r"\w+").find_iter(self.source.of(names)).map(|name| name.as_str()).collect();
        for parameter in parameters {
            let Pattern::Name(own) = &parameter.pattern else { continue };
            let Some((column, _)) = (0..).zip(&names).find(|(_, name)| *name == own) else { continue };
            let row = Expr::Index(Box::new([self.expr(rows), Expr::Unknown]));
            parameter.value =
                Some(if names.len() == 1 { row } else { Expr::Index(Box::new([row, Expr::Number(column)])) });
        }
    }

    fn read_type(&self, node: Node, field: &str) -> Option<Type> {
        let written = regex!(r#"^["']?(?:(?:Optional|(?:Async)?(?:Generator|Iterator))\[)?([Ll]ist\[)?["']?(\w+)"#);
        let found = written.captures(self.source.field(node, field))?;
        Some(Type { name: found[2].to_owned(), is_list: found.get(1).is_some() })
    }

    fn class(&self, node: Node, decorators: &[Node]) -> Class {
        let parents = inside(node, "superclasses").into_iter().filter(|it| it.kind() != "keyword_argument");
        let mut class = Class {
            name: self.source.field(node, "name").to_owned(),
            // Without the type that a generic class is given.
            parents: self.all(parents.map(|parent| parent.child_by_field_name("value").unwrap_or(parent))),
            annotations: decorators.iter().map(|it| self.annotation(*it)).collect(),
            ..Class::default()
        };
        let (outer, mut columns) = (self.attributes.take(), Vec::new());
        for member in inside(node, "body") {
            let is_wrapped = member.kind() == "expression_statement";
            let (member, decorators) = undecorated(member.named_child(0).filter(|_| is_wrapped).unwrap_or(member));
            match member.kind() {
                "class_definition" => class.nested.push(self.source.nested(|| self.class(member, &decorators))),
                "function_definition" => match self.function(member, &decorators, true) {
                    made if made.kind == FunctionKind::Constructor => class.constructors = vec![made],
                    made if made.annotations.iter().any(|it| matches!(&*it.name, "setter" | "overload")) => {}
                    made => class.methods.push(made),
                },
                "assignment" => {
                    let (name, declared) = (self.source.field(member, "left"), self.read_type(member, "type"));
                    let value = || member.child_by_field_name("right").map(|value| self.expr(value));
                    if declared.as_ref().is_some_and(|it| it.name != "ClassVar") {
                        columns.push(Binding { value: value(), ..Binding::named(name) });
                    }
                    class.fields.retain(|field| field.name != name);
                    let (value, is_static) = (value(), member.child_by_field_name("right").is_some());
                    class.fields.push(Field { name: name.to_owned(), declared, value, is_static });
                    self.attributes.borrow_mut().push(name);
                }
                _ => {}
            }
        }
        self.attributes.replace(outer);
        let bases = self.source.field(node, "superclasses");
        let is_record = regex!(r"\b(?:NamedTuple|BaseModel)\b").is_match(bases)
            || class.annotations.iter().any(|it| matches!(&*it.name, "dataclass" | "define" | "frozen"));
        if bases.contains("Enum") {
            make_enum(&mut class, regex!(r"\b(?:str|StrEnum)\b").is_match(bases));
        } else if is_record && class.constructors.is_empty() && !columns.is_empty() {
            make_record(&mut class, columns);
        }
        class
    }
}

/// The constructor that a dataclass is given. What it does not know goes to its parent's.
fn make_record(class: &mut Class, mut columns: Vec<Binding>) {
    let others = Expr::Named(String::new(), Box::new(Expr::Name("**".to_owned())));
    let mut body = vec![Expr::call(Some(Expr::Super), "", vec![others], 0)];
    body.extend(
        columns.iter().filter_map(|it| if let Pattern::Name(name) = &it.pattern { Some(set_own(name)) } else { None }),
    );
    if class.methods.iter().any(|method| method.name == "__post_init__") {
        body.push(Expr::call(Some(Expr::This), "__post_init__", Vec::new(), 0));
    }
    columns.push(Binding { takes_named: true, ..Binding::named("**") });
    class.constructors.push(constructor(columns, body));
}

/// A member stands as its value, unless it has methods of its own to be called on.
fn make_enum(class: &mut Class, is_text: bool) {
    let is_plain = is_text || (class.methods.is_empty() && class.constructors.is_empty());
    for field in &mut class.fields {
        let Some(value) = field.value.take().map(|value| value.set_in(Setting::Enum)) else { continue };
        let new = |value| New { class: Expr::This, arguments: vec![value], body: None, constant: None, at: 0 };
        field.value = Some(if is_plain { value } else { Expr::New(Box::new(new(value))) });
    }
    let mut body = vec![set_own("value")];
    if let Some(own) = class.constructors.pop() {
        let value = Expr::Name("value".to_owned());
        let given = if own.parameters.len() > 1 { Expr::Spread(Box::new(value)) } else { value };
        body.push(Expr::call(Some(Expr::This), "__init__", vec![given], own.span.start));
        class.methods.push(own);
    }
    class.constructors.push(constructor(vec![Binding::named("value")], body));
}
