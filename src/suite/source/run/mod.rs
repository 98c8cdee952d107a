//! Runs a test on paper, to learn which strings it builds and which lookups they go to.
//!
//! Whatever only a browser could tell is `Unknown`, and both sides of a branch on it are taken. Fields,
//! constants and imports are worked out when first read, so what a test never reads is never reached.

mod calls;
mod classes;
mod collections;
mod eval;
mod flow;
mod library;
pub mod meaning;
mod names;
mod objects;
pub mod plan;
mod strings;
pub mod text;
pub mod value;

use super::catalog::Catalog;
use super::files::{FileId, Files, Place};
use super::ir::{self, Expr, Function, Type};
use super::language::{FrontEnd, Language, Semantics};
use meaning::{Meaning, Term};
use plan::Plan;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
pub use strings::placeholder;
use text::Text;
use value::Value;

/// How many expressions one hook, step or test may evaluate.
const FUEL: usize = 600_000;
const MAX_DEPTH: usize = 1200;

/// What a run saw, in order.
#[derive(Default)]
pub struct Trace<'s> {
    pub sightings: Vec<Sighting<'s>>,
    hops: Vec<Hop<'s>>,
    /// Strings that were typed into the page or compared with it.
    pub data: HashSet<Place>,
    /// Members of values that could not be worked out.
    pub unresolved: HashSet<&'s str>,
    pub files: HashSet<FileId>,
}

pub struct Sighting<'s> {
    /// The chain of lookups, outermost first.
    pub terms: Rc<[Term]>,
    pub call: &'s str,
    /// Whether the call goes to the page, and does not only build a locator.
    pub acts: bool,
    /// In a `catch`, one of several alternatives, or a check that passes without the element.
    pub is_doubtful: bool,
    hop: Option<usize>,
}

/// One call on the way from the test.
#[derive(Clone, Copy)]
pub struct Hop<'s> {
    pub file: FileId,
    pub at: usize,
    pub name: &'s str,
    caller: Option<usize>,
}

impl<'s> Trace<'s> {
    /// The calls that led to a sighting, innermost first.
    pub fn callers(&self, sighting: &Sighting) -> impl Iterator<Item = Hop<'s>> {
        let hop = |index: Option<usize>| index.map(|index| self.hops[index]);
        std::iter::successors(hop(sighting.hop), move |inner| hop(inner.caller))
    }
}

/// Values point into these tables by index, so cycles among them cost nothing to free.
pub struct Machine<'s> {
    catalog: &'s Catalog,
    pub(super) files: &'s Files,
    scopes: Vec<Scope<'s>>,
    cells: Vec<Cell<'s>>,
    objects: Vec<Object<'s>>,
    lists: Vec<Vec<Value<'s>>>,
    classes: Vec<Class<'s>>,
    modules: HashMap<FileId, ScopeId>,
    nested_classes: HashMap<*const ir::Class, ClassId>,
    /// What a name that is no variable came to in a file.
    pub(super) imported: HashMap<(FileId, &'s str), Value<'s>>,
    frame: Frame<'s>,
    active: Vec<&'s Function>,
    hop: Option<usize>,
    doubts: usize,
    depth: usize,
    fuel: usize,
    /// The fuel that the current call must leave for its callers.
    reserve: usize,
    mentioned: HashSet<Place>,
    data_files: HashSet<FileId>,
    pub plan: Plan<'s>,
    pub trace: Trace<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(usize);
#[derive(Clone, Copy, PartialEq, Eq)]
struct CellId(usize);
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ObjectId(usize);
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ListId(usize);
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ClassId(usize);

struct Scope<'s> {
    file: FileId,
    parent: Option<ScopeId>,
    variables: Vec<(&'s str, CellId)>,
    this: Option<Value<'s>>,
    class: Option<ClassId>,
}

struct Cell<'s> {
    content: Content<'s>,
    declared: Option<(&'s Type, ScopeId)>,
}

#[derive(Clone)]
enum Content<'s> {
    Unset,
    Pending(&'s Expr, ScopeId),
    Ready(Value<'s>),
}

#[derive(Default)]
struct Object<'s> {
    class: Option<ClassId>,
    /// A field may be keyed by its class too, since a subclass may have another of the same name.
    properties: Vec<(Option<ClassId>, String, CellId)>,
    /// It stands for an object that the run did not see being made or filled.
    is_guess: bool,
    /// The name of an enum constant.
    constant: Option<Value<'s>>,
}

struct Class<'s> {
    code: &'s ir::Class,
    scope: ScopeId,
    statics: ObjectId,
    /// Itself, then its ancestors.
    lineage: Option<Rc<[ClassId]>>,
    stand_in: Option<ObjectId>,
    latest: Option<ObjectId>,
    is_initialized: bool,
}

#[derive(Default)]
struct Frame<'s> {
    flow: Flow,
    returned: Vec<Value<'s>>,
    /// How many of the branches around the current statement may not be taken.
    unsure: usize,
    is_constructor: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    #[default]
    Running,
    Broke,
    Returned,
}

impl<'s> Machine<'s> {
    pub fn new(catalog: &'s Catalog) -> Self {
        Self {
            catalog,
            files: &catalog.files,
            scopes: Vec::new(),
            cells: Vec::new(),
            objects: vec![Object { is_guess: true, ..Object::default() }],
            lists: Vec::new(),
            classes: Vec::new(),
            modules: HashMap::new(),
            nested_classes: HashMap::new(),
            imported: HashMap::new(),
            frame: Frame::default(),
            active: Vec::new(),
            hop: None,
            doubts: 0,
            depth: 0,
            fuel: FUEL,
            reserve: 0,
            mentioned: HashSet::new(),
            data_files: HashSet::new(),
            plan: Plan::default(),
            trace: Trace::default(),
        }
    }

    /// The `this` that Mocha and Cucumber share among a test's hooks and steps.
    pub const WORLD: Value<'static> = Value::Object(ObjectId(0));

    /// Runs a hook, a step or a test, which the path from the test then starts with.
    pub fn enter(&mut self, file: FileId, at: usize, name: &'s str, run: impl FnOnce(&mut Self)) {
        self.fuel = FUEL;
        self.hopping(file, at, name, run);
    }

    /// Runs code for the state that it leaves, without counting what it reaches.
    pub fn unseen(&mut self, run: impl FnOnce(&mut Self)) {
        let (seen, mentioned) = (self.trace.sightings.len(), self.mentioned.clone());
        run(self);
        self.trace.sightings.truncate(seen);
        self.mentioned = mentioned;
    }

    /// The strings that an expression can give, knowing only its file's imports and top-level constants.
    pub fn texts_of(&mut self, file: FileId, expr: &'s Expr) -> Vec<Rc<Text>> {
        self.fuel = FUEL;
        let scope = self.module_scope(file);
        self.eval(expr, scope).texts().cloned().collect()
    }

    fn hopping<T>(&mut self, file: FileId, at: usize, name: &'s str, run: impl FnOnce(&mut Self) -> T) -> T {
        let caller = self.hop.replace(self.trace.hops.len());
        self.trace.hops.push(Hop { file, at, name, caller });
        let result = run(self);
        self.hop = caller;
        result
    }

    fn doubtfully<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.doubts += 1;
        let result = run(self);
        self.doubts -= 1;
        result
    }

    /// Applies `run` to each value that `value` may be.
    fn for_each(&mut self, value: &Value<'s>, mut run: impl FnMut(&mut Self, &Value<'s>) -> Value<'s>) -> Value<'s> {
        let options: Vec<&Value> = value.options().iter().filter(|option| !matches!(option, Value::Null)).collect();
        let mut telling = options.iter().filter(|it| !it.is_opaque() || !it.handle().terms.is_empty());
        let first = telling.next().and_then(|first| self.class_of(first));
        let doubt = usize::from(telling.any(|other| first.is_none() || self.class_of(other) != first));
        self.doubts += doubt;
        let result = match options.as_slice() {
            [] => run(self, value),
            [only] => run(self, only),
            _ => Value::either(options.iter().map(|option| run(self, option))),
        };
        self.doubts -= doubt;
        result
    }

    fn sight(&mut self, terms: Rc<[Term]>, call: &'s str, acts: bool) {
        self.trace.sightings.push(Sighting { terms, call, acts, is_doubtful: self.doubts > 0, hop: self.hop });
    }

    /// Notes a string in case it goes to a lookup by a way that the run cannot follow.
    pub fn mention(&mut self, value: &Value) {
        for text in value.texts() {
            if !text.fills.is_empty() || text.place.is_some_and(|place| self.mentioned.insert(place)) {
                self.sight(Rc::new([Term { meaning: Meaning::Unknown, text: text.clone(), call: None }]), "", false);
            }
        }
    }

    /// Counts a level of recursion. Past the limits, nothing is run.
    fn deeper<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_spent() || self.depth >= MAX_DEPTH {
            return T::default();
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    pub(super) fn is_spent(&self) -> bool {
        self.fuel <= self.reserve
    }

    pub(super) fn file(&self, scope: ScopeId) -> FileId {
        self.scopes[scope.0].file
    }

    /// Data is run as the script that it also is.
    fn front_end_of(&self, file: FileId) -> &'static dyn FrontEnd {
        self.files.language(file).unwrap_or(Language::TypeScript).front_end()
    }

    fn front_end(&self, scope: ScopeId) -> &'static dyn FrontEnd {
        self.front_end_of(self.file(scope))
    }

    fn semantics(&self, scope: ScopeId) -> Semantics {
        self.front_end(scope).semantics()
    }

    fn call_under_way(&self) -> Option<Place> {
        let Hop { file, at, .. } = self.trace.hops[self.hop?];
        Some(Place { file, span: ir::Span { start: at, end: at } })
    }

    /// Of the code that makes the call under way.
    fn calling_language(&self) -> &'static dyn FrontEnd {
        let of_hop = |hop: usize| self.front_end_of(self.trace.hops[hop].file);
        self.hop.map_or_else(|| Language::TypeScript.front_end(), of_hop)
    }

    fn caller(&self) -> Semantics {
        self.calling_language().semantics()
    }
}
