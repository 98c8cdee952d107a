//! One small language that every language and JSON are lowered to.
//!
//! It keeps what decides which strings a test builds and where they go. The rest becomes `Effects`.

pub mod data;

use crate::web::locator::code::{self, Variables};
use std::cell::Cell;
use tree_sitter::Node;

/// Deeper code is left out, which bounds every recursion over the result.
const MAX_DEPTH: usize = 300;
/// The variable that holds what is assigned to `module.exports`.
pub const COMMON_EXPORTS: &str = "module.exports";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
pub struct Module {
    pub body: Vec<Expr>,
    pub package: String,
    pub imports: Vec<Import>,
    /// The modules named by `export * from`, or by `import *`.
    pub reexports: Vec<String>,
}

pub struct Import {
    /// Ends in `.*` for a wildcard.
    pub path: String,
    pub is_static: bool,
}

#[derive(Default)]
pub enum Expr {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(Literal),
    /// A template, or a chain of `+`.
    Join(Span, Vec<Expr>),
    Name(String),
    /// A name where only a class can stand.
    TypeName(String),
    This,
    Super,
    Member(Box<Expr>, String),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    New(Box<New>),
    Function(Box<Function>),
    Class(Box<Class>),
    /// Keys and values. A `Spread` value has no key.
    Object(Vec<(Expr, Expr)>),
    List(Vec<Expr>),
    Spread(Box<Expr>),
    /// An argument that is given by name. Without a name, it is a map of such.
    Named(String, Box<Expr>),
    Import(String),
    Declare(Vec<Binding>),
    Assign(Box<[Expr; 2]>),
    Block(Vec<Expr>),
    /// The condition and both branches.
    If(Box<[Expr; 3]>),
    Switch(Box<Expr>, Vec<Case>),
    /// A loop; the binding's value is what it goes over.
    Each(Box<Binding>, Box<Expr>),
    Catch(Box<Expr>),
    Return(Box<Expr>),
    /// Gives the function's result, and goes on.
    Yield(Box<Expr>),
    Throw(Box<Expr>),
    /// `break`, `continue`, or `yield` with its value.
    Break(Box<Expr>),
    Not(Box<Expr>),
    Equal(Box<[Expr; 2]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Cast(Type, Box<Expr>),
    /// Operands that are run for what they do; the result is unknown.
    Effects(Vec<Expr>),
}

#[derive(Clone)]
pub struct Literal {
    pub value: String,
    pub span: Span,
    pub setting: Setting,
}

/// Where a literal stands, which hints at whether it is a label or test data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Argument,
    Enum,
    Other,
}

pub struct Call {
    pub receiver: Option<Expr>,
    /// Empty when the receiver itself is called, as in `super(…)`.
    pub name: String,
    pub arguments: Vec<Expr>,
    pub at: usize,
}

pub struct New {
    pub class: Expr,
    pub arguments: Vec<Expr>,
    pub body: Option<Class>,
    /// The name, if this makes an enum constant.
    pub constant: Option<Literal>,
    pub at: usize,
}

pub struct Case {
    /// Empty for the default.
    pub labels: Vec<Expr>,
    pub body: Expr,
}

#[derive(Default)]
pub struct Binding {
    pub pattern: Pattern,
    pub declared: Option<Type>,
    /// A variable's first value, or a parameter's default.
    pub value: Option<Expr>,
    pub is_rest: bool,
    /// It gets the named arguments that no other parameter takes.
    pub takes_named: bool,
}

pub enum Pattern {
    Name(String),
    Fields(Vec<(String, Binding)>),
    Items(Vec<Binding>),
}

#[derive(Clone)]
pub struct Type {
    /// The class, or the class of the items.
    pub name: String,
    pub is_list: bool,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub kind: FunctionKind,
    pub parameters: Vec<Binding>,
    pub returns: Option<Type>,
    pub body: Option<Expr>,
    pub annotations: Vec<Annotation>,
    pub span: Span,
    /// Whether it assigns to a bare variable, and so may leave something for the next test.
    pub assigns: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    Plain,
    Static,
    Getter,
    /// Keeps the `this` of the code around it.
    Lambda,
    Constructor,
}

pub struct Annotation {
    pub name: String,
    pub text: Option<String>,
}

#[derive(Default)]
pub struct Class {
    pub name: String,
    /// The superclass first, then interfaces.
    pub parents: Vec<Expr>,
    pub fields: Vec<Field>,
    pub methods: Vec<Function>,
    pub constructors: Vec<Function>,
    pub initializers: Vec<Expr>,
    pub static_initializers: Vec<Expr>,
    pub nested: Vec<Class>,
    pub annotations: Vec<Annotation>,
    pub is_abstract: bool,
}

pub struct Field {
    pub name: String,
    pub declared: Option<Type>,
    pub value: Option<Expr>,
    pub is_static: bool,
}

impl Module {
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.body.iter().filter_map(|statement| if let Expr::Class(class) = statement { Some(&**class) } else { None })
    }
}

impl Expr {
    /// A property of an object literal.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = if let Self::Object(entries) = self { entries.as_slice() } else { &[] };
        entries.iter().filter_map(|(key, value)| Some((key.text()?, value)))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(literal) = self { Some(&literal.value) } else { None }
    }

    pub fn call(receiver: Option<Self>, name: &str, arguments: Vec<Self>, at: usize) -> Self {
        Self::Call(Box::new(Call { receiver, name: name.to_owned(), arguments, at }))
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.to_owned())
    }

    pub fn declare(name: &str, value: Self) -> Self {
        Self::Declare(vec![Binding { value: Some(value), ..Binding::named(name) }])
    }

    pub fn literal(value: impl Into<String>, span: Span) -> Self {
        Self::Text(Literal { value: value.into(), span, setting: Setting::Other })
    }

    pub fn set_in(mut self, setting: Setting) -> Self {
        if let Self::Text(literal) = &mut self {
            literal.setting = setting;
        }
        self
    }

    /// A loop of unknown length.
    pub fn repeat(body: Vec<Self>) -> Self {
        Self::Each(Box::default(), Box::new(Self::Block(body)))
    }
}

impl Binding {
    pub fn named(name: &str) -> Self {
        Self { pattern: Pattern::Name(name.to_owned()), ..Self::default() }
    }
}

impl Default for Pattern {
    fn default() -> Self {
        Self::Name(String::new())
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

impl From<Node<'_>> for Span {
    fn from(node: Node) -> Self {
        Self { start: node.start_byte(), end: node.end_byte() }
    }
}

/// The text being lowered, and what the languages write alike.
pub struct Source<'t> {
    pub text: &'t str,
    depth: Cell<usize>,
    pub assignments: Cell<usize>,
}

impl<'t> Source<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, depth: Cell::new(0), assignments: Cell::new(0) }
    }

    pub fn of(&self, node: Node) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node, field: &str) -> &'t str {
        node.child_by_field_name(field).map_or("", |child| self.of(child))
    }

    pub fn nested<T: Default>(&self, lower: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let lowered = if depth < MAX_DEPTH { lower() } else { T::default() };
        self.depth.set(depth);
        lowered
    }

    pub fn string(&self, node: Node) -> Expr {
        unquote(self.of(node)).map_or(Expr::Unknown, |value| Expr::literal(value, node.into()))
    }

    pub fn binary(&self, node: Node, lower: &dyn Fn(Node) -> Expr) -> Expr {
        let side = |node: Node, field| node.child_by_field_name(field).map_or(Expr::Unknown, lower);
        let both = || Box::new([side(node, "left"), side(node, "right")]);
        match self.field(node, "operator") {
            "+" => {
                let (mut operands, mut rest) = (Vec::new(), Some(node));
                while let Some(sum) = rest.filter(|it| it.kind() == node.kind() && self.field(*it, "operator") == "+") {
                    operands.push(side(sum, "right"));
                    rest = sum.child_by_field_name("left");
                }
                operands.extend(rest.map(lower));
                operands.reverse();
                Expr::Join(node.into(), operands)
            }
            "==" | "===" => Expr::Equal(both()),
            "!=" | "!==" => Expr::Not(Box::new(Expr::Equal(both()))),
            "&&" => Expr::And(both()),
            "||" | "??" => Expr::Or(both()),
            _ => Expr::Effects(Vec::from(*both())),
        }
    }

    pub fn assignment(&self, node: Node, lower: &dyn Fn(Node) -> Expr) -> Expr {
        let side = |field| node.child_by_field_name(field).map_or(Expr::Unknown, lower);
        let target = side("left");
        if matches!(target, Expr::Name(_)) {
            self.assignments.set(self.assignments.get() + 1);
        }
        let value = match self.field(node, "operator") {
            "" | "=" | "??=" | "||=" => side("right"),
            "+=" => {
                let span = node.child_by_field_name("right").unwrap_or(node).into();
                Expr::Join(span, vec![side("left"), side("right")])
            }
            _ => Expr::Effects(vec![side("right")]),
        };
        Expr::Assign(Box::new([target, value]))
    }
}

pub fn unquote(literal: &str) -> Option<String> {
    code::parse_text(literal, &mut Variables::default()).map(|text| text.value().to_owned())
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

pub fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
}

/// The children of the child in `field`.
pub fn inside<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}
