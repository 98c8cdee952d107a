//! What an expression may be worth.

use super::meaning::Term;
use super::text::Text;
use super::{ClassId, ListId, ObjectId, ScopeId};
use crate::suite::source::files::FileId;
use crate::suite::source::ir::Function;
use std::rc::Rc;

const MAX_OPTIONS: usize = 24;

#[derive(Clone, Default)]
pub enum Value<'s> {
    #[default]
    Unknown,
    Null,
    Bool(bool),
    Number(i64),
    Text(Rc<Text>),
    Library(Rc<Handle<'s>>),
    Object(ObjectId),
    List(ListId),
    Class(ClassId),
    Function(Closure<'s>),
    Module(FileId),
    /// An argument that is given by name.
    Named(Rc<(String, Value<'s>)>),
    /// The first argument of a Playwright test.
    Fixtures,
    /// The `use` function of the fixture with this index.
    Provide(usize),
    /// Two or more values, none of which is itself `Either`.
    Either(Rc<[Value<'s>]>),
}

/// Something from outside the repository: `cy`, `By.id`, a page or an element.
#[derive(Clone, Default)]
pub struct Handle<'s> {
    /// The first and the last two names of the chain that led to it.
    pub root: &'s str,
    pub owner: &'s str,
    pub name: &'s str,
    pub terms: Rc<[Term]>,
}

#[derive(Clone, Copy)]
pub struct Closure<'s> {
    pub function: &'s Function,
    pub scope: ScopeId,
}

impl<'s> Handle<'s> {
    pub fn member(&self, name: &'s str) -> Self {
        Self { owner: self.name, name, ..self.clone() }
    }
}

impl<'s> Value<'s> {
    pub fn library(name: &'s str) -> Self {
        Self::Library(Rc::new(Handle { root: name, name, ..Handle::default() }))
    }

    pub fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut options: Vec<Self> = Vec::new();
        for value in values {
            for option in value.options() {
                let option = if options.len() < MAX_OPTIONS { option } else { &Self::Unknown };
                if !options.iter().any(|known| known.is_same(option)) {
                    options.push(option.clone());
                }
            }
        }
        if options.len() > 1 { Self::Either(options.into()) } else { options.pop().unwrap_or_default() }
    }

    pub fn options(&self) -> &[Self] {
        if let Self::Either(options) = self { options } else { std::slice::from_ref(self) }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Rc<Text>> {
        self.options().iter().filter_map(|option| if let Self::Text(text) = option { Some(text) } else { None })
    }

    /// The string, if all of it is known.
    pub fn string(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.known() } else { None }
    }

    pub fn closure(&self) -> Option<Closure<'s>> {
        if let Self::Function(closure) = self { Some(*closure) } else { None }
    }

    pub fn handle(&self) -> Handle<'s> {
        if let Self::Library(handle) = self { (**handle).clone() } else { Handle::default() }
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Unknown | Self::Library(_))
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Null => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            Self::Text(text) => text.known().map(|known| !known.is_empty()),
            Self::Object(_) | Self::List(_) | Self::Class(_) | Self::Function(_) => Some(true),
            _ => None,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) | (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a.is_same(b),
            (Self::Library(a), Self::Library(b)) => {
                a.terms.len() == b.terms.len() && a.terms.iter().zip(&*b.terms).all(|(a, b)| a.text.is_same(&b.text))
            }
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Class(a), Self::Class(b)) => a == b,
            _ => false,
        }
    }
}

impl From<Text> for Value<'_> {
    fn from(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }
}

impl From<Option<bool>> for Value<'_> {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}
