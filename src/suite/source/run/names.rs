//! Variables, scopes and imports.

use super::value::{Closure, Value};
use super::{Cell, CellId, ClassId, Content, Frame, Machine, Scope, ScopeId};
use crate::suite::source::files::FileId;
use crate::suite::source::ir::{COMMON_EXPORTS, Expr, Type};

impl<'s> Machine<'s> {
    pub(super) fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.push_scope(self.file(parent), Some(parent))
    }

    /// A scope for code that is a member of `class`, or that is called on `this`.
    pub(super) fn member_scope(&mut self, parent: ScopeId, this: Option<Value<'s>>, class: Option<ClassId>) -> ScopeId {
        let scope = self.new_scope(parent);
        (self.scopes[scope.0].this, self.scopes[scope.0].class) = (this, class);
        scope
    }

    fn push_scope(&mut self, file: FileId, parent: Option<ScopeId>) -> ScopeId {
        self.scopes.push(Scope { file, parent, variables: Vec::new(), this: None, class: None });
        ScopeId(self.scopes.len() - 1)
    }

    /// `scope` and those around it.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = &Scope<'s>> {
        std::iter::successors(Some(&self.scopes[scope.0]), |inner| inner.parent.map(|outer| &self.scopes[outer.0]))
    }

    /// The classes around `scope`, innermost first, each with the object that its code runs on.
    pub fn classes_around(&self, scope: ScopeId) -> Vec<(ClassId, Value<'s>)> {
        let guess = |class: ClassId| self.classes[class.0].latest.map_or(Value::Class(class), Value::Object);
        let around = self.outwards(scope).filter_map(|it| Some((it.class?, it.this.clone())));
        around.map(|(class, this)| (class, this.unwrap_or_else(|| guess(class)))).collect()
    }

    pub(super) fn this(&self, scope: ScopeId) -> Value<'s> {
        self.outwards(scope).find_map(|scope| scope.this.clone()).unwrap_or_default()
    }

    pub(super) fn new_cell(&mut self, content: Content<'s>, declared: Option<(&'s Type, ScopeId)>) -> CellId {
        self.cells.push(Cell { content, declared });
        CellId(self.cells.len() - 1)
    }

    pub(super) fn declare(&mut self, name: &'s str, content: Content<'s>, declared: Option<&'s Type>, scope: ScopeId) {
        let cell = self.new_cell(content, declared.map(|declared| (declared, scope)));
        self.scopes[scope.0].variables.push((name, cell));
    }

    pub(super) fn read(&mut self, cell: CellId) -> Value<'s> {
        let value = match self.cells[cell.0].content.clone() {
            Content::Ready(value) => value,
            Content::Unset => Value::Unknown,
            pending @ Content::Pending(expr, scope) => {
                // A definition that needs itself finds nothing there.
                self.cells[cell.0].content = Content::Unset;
                let frame = std::mem::take(&mut self.frame);
                let value = self.eval(expr, scope);
                self.frame = frame;
                self.cells[cell.0].content = if self.is_spent() { pending } else { Content::Ready(value.clone()) };
                value
            }
        };
        match self.cells[cell.0].declared {
            Some((declared, scope)) => self.as_declared(value, declared, scope),
            None => value,
        }
    }

    pub(super) fn write(&mut self, cell: CellId, value: Value<'s>) {
        let keeps_old = self.frame.unsure > 0 && !matches!(self.cells[cell.0].content, Content::Unset);
        let value = if keeps_old { Value::either([self.read(cell), value]) } else { value };
        self.cells[cell.0].content = Content::Ready(value);
    }

    pub fn lookup(&mut self, name: &'s str, scope: ScopeId) -> Value<'s> {
        match self.variable(name, scope) {
            Some(cell) => self.read(cell),
            None => self.front_end(scope).resolve_name(self, name, scope),
        }
    }

    /// Passes over variables, as in `Cart Cart = new Cart()`.
    pub fn type_named(&mut self, name: &'s str, scope: ScopeId) -> Value<'s> {
        let is_type = |(known, cell): &(&str, CellId)| *known == name && self.cells[cell.0].declared.is_none();
        let found = self.outwards(scope).flat_map(|scope| &scope.variables).copied().find(is_type);
        match found {
            Some((_, cell)) => self.read(cell),
            None => self.front_end(scope).resolve_name(self, name, scope),
        }
    }

    /// A variable, or in some languages a field of a class around it.
    pub(super) fn variable(&mut self, name: &str, scope: ScopeId) -> Option<CellId> {
        let (sees_fields, mut next) = (self.semantics(scope).fields_belong_to_classes, Some(scope));
        while let Some(scope) = next {
            let Scope { variables, class, parent, .. } = &self.scopes[scope.0];
            next = *parent;
            if let Some((_, cell)) = variables.iter().rev().find(|(known, _)| *known == name) {
                return Some(*cell);
            }
            if sees_fields
                && let Some(class) = *class
                && let Some(cell) = self.field(self.scopes[scope.0].this.clone().as_ref(), class, name)
            {
                return Some(cell);
            }
        }
        None
    }

    /// Where fields belong to classes, `this.name` is the one that the class of the code sees, even if a subclass hides it.
    pub(super) fn own_field(&mut self, name: &str, scope: ScopeId) -> Option<CellId> {
        if !self.semantics(scope).fields_belong_to_classes {
            return None;
        }
        let class = self.outwards(scope).find_map(|scope| scope.class)?;
        self.field(Some(&self.this(scope)), class, name)
    }

    /// The variable that a script makes by assigning to an undeclared name.
    pub(super) fn global(&mut self, name: &'s str, scope: ScopeId) -> Option<CellId> {
        let top = self.module_scope(self.file(scope));
        self.declare(name, Content::Unset, None, top);
        self.variable(name, top)
    }

    /// Declares a file's top-level names, without working any of them out.
    pub fn module_scope(&mut self, file: FileId) -> ScopeId {
        if let Some(scope) = self.modules.get(&file) {
            return *scope;
        }
        let scope = self.push_scope(file, None);
        self.modules.insert(file, scope);
        self.trace.files.insert(file);
        let frame = std::mem::take(&mut self.frame);
        for statement in &self.files.module(file).body {
            match statement {
                Expr::Class(class) => self.declare(&class.name, Content::Pending(statement, scope), None, scope),
                Expr::Declare(bindings) => {
                    for binding in bindings {
                        let pending = binding.value.as_ref().map(|value| Content::Pending(value, scope));
                        self.bind(binding, pending.unwrap_or(Content::Unset), scope);
                    }
                }
                Expr::Assign(_) => _ = self.eval(statement, scope),
                _ => {}
            }
        }
        self.frame = frame;
        scope
    }

    /// Runs a script's top-level calls, which declare its tests, steps and commands.
    pub(super) fn run_module(&mut self, file: FileId) {
        let scope = self.module_scope(file);
        for statement in &self.files.module(file).body {
            if !matches!(statement, Expr::Class(_) | Expr::Declare(_) | Expr::Assign(_)) {
                self.eval(statement, scope);
                self.frame = Frame::default();
            }
        }
    }

    pub(super) fn import(&mut self, specifier: &'s str, scope: ScopeId) -> Value<'s> {
        self.front_end(scope).import(self, self.catalog, self.file(scope), specifier)
    }

    /// Those that a file declares at its top level, in its order.
    pub fn functions_of(&mut self, file: FileId) -> Vec<Closure<'s>> {
        let scope = self.module_scope(file);
        let statements = self.files.module(file).body.iter();
        let bindings = statements.flat_map(|it| if let Expr::Declare(all) = it { all.as_slice() } else { &[] });
        let closure = |value: &'s Expr| match value {
            Expr::Function(function) => Some(Closure { function, scope }),
            _ => None,
        };
        bindings.filter_map(|binding| closure(binding.value.as_ref()?)).collect()
    }

    pub fn module_value(&mut self, file: FileId) -> Value<'s> {
        let scope = self.module_scope(file);
        self.variable(COMMON_EXPORTS, scope).map_or(Value::Module(file), |cell| self.read(cell))
    }

    /// A top-level name of `file`, or of a module that it exports whole.
    pub fn export(&mut self, file: FileId, name: &str) -> Option<Value<'s>> {
        let (mut homes, mut next) = (vec![file], 0);
        while let Some(&home) = homes.get(next) {
            next += 1;
            let text = self.files.text(home);
            // It may pass the name on, with `export *` or `import *`.
            if home != file && !text.contains(name) && !text.contains("port *") {
                continue;
            }
            let scope = self.module_scope(home);
            if let Some(cell) = self.variable(name, scope) {
                return Some(self.read(cell));
            }
            for specifier in &self.files.module(home).reexports {
                let further = self.catalog.module(home, specifier).filter(|it| !homes.contains(it));
                homes.extend(further);
            }
        }
        None
    }
}
