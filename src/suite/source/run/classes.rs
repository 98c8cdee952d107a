//! Classes: inheritance, fields, construction and declared types.

use super::text::Text;
use super::value::{Closure, Value};
use super::{CellId, Class, ClassId, Content, Machine, Object, ObjectId, ScopeId};
use crate::suite::source::ir::{self, Expr, Function, New, Type};
use std::rc::Rc;

const MAX_LINEAGE: usize = 64;

impl<'s> Machine<'s> {
    pub(super) fn define_class(&mut self, code: &'s ir::Class, outer: ScopeId) -> ClassId {
        let class = ClassId(self.classes.len());
        let (scope, statics) = (self.member_scope(outer, None, Some(class)), self.new_object(Object::default()));
        self.classes.push(Class {
            code,
            scope,
            statics,
            lineage: None,
            stand_in: None,
            latest: None,
            is_initialized: false,
        });
        class
    }

    pub fn code(&self, class: ClassId) -> &'s ir::Class {
        self.classes[class.0].code
    }

    /// The class itself, then its ancestors, superclasses before interfaces.
    pub fn lineage(&mut self, class: ClassId) -> Rc<[ClassId]> {
        if let Some(known) = &self.classes[class.0].lineage {
            return known.clone();
        }
        // Set first, so that cyclic inheritance ends.
        self.classes[class.0].lineage = Some(Rc::new([class]));
        let scope = self.classes[class.0].scope;
        let outer = self.scopes[scope.0].parent.unwrap_or(scope);
        let mut lineage = vec![class];
        for parent in &self.code(class).parents {
            if let Value::Class(parent) = self.eval(parent, outer) {
                let mut inherited = self.deeper(|machine| machine.lineage(parent)).to_vec();
                inherited.retain(|ancestor| !lineage.contains(ancestor));
                lineage.extend(inherited);
            }
        }
        lineage.truncate(MAX_LINEAGE);
        let lineage: Rc<[ClassId]> = lineage.into();
        self.classes[class.0].lineage = if self.is_spent() { None } else { Some(lineage.clone()) };
        lineage
    }

    pub fn nested_class(&mut self, class: ClassId, name: &str) -> Option<ClassId> {
        let lineage = self.lineage(class);
        let (owner, code) = lineage
            .iter()
            .find_map(|it| Some((it, self.code(*it).nested.iter().find(|nested| nested.name == name)?)))?;
        let key = std::ptr::from_ref(code);
        let known = self.nested_classes.get(&key).copied();
        let nested = known.unwrap_or_else(|| self.define_class(code, self.classes[owner.0].scope));
        self.nested_classes.insert(key, nested);
        Some(nested)
    }

    pub fn static_member(&mut self, class: ClassId, name: &str) -> Option<Value<'s>> {
        match self.field(None, class, name) {
            Some(cell) => Some(self.read(cell)),
            None => self.nested_class(class, name).map(Value::Class),
        }
    }

    /// A declared field as `class` sees it. Without `this`, it is that of the instance around an inner class.
    pub(super) fn field(&mut self, this: Option<&Value<'s>>, class: ClassId, name: &str) -> Option<CellId> {
        let lineage = self.lineage(class);
        let (owner, field) = lineage
            .iter()
            .find_map(|it| Some((*it, self.code(*it).fields.iter().find(|field| field.name == name)?)))?;
        let (holder, this) = match this {
            _ if field.is_static => (self.statics(owner), Value::Class(owner)),
            Some(Value::Object(object)) => (*object, Value::Object(*object)),
            _ => {
                let outer = self.outer_instance(class);
                (outer, Value::Object(outer))
            }
        };
        let class_scope = self.classes[owner.0].scope;
        let key = self.semantics(class_scope).fields_belong_to_classes.then_some(owner);
        Some(self.property_cell(holder, key, name).unwrap_or_else(|| {
            let scope = self.member_scope(class_scope, Some(this), Some(owner));
            let content = field.value.as_ref().map_or(Content::Unset, |value| Content::Pending(value, scope));
            let cell = self.new_cell(content, field.declared.as_ref().map(|declared| (declared, scope)));
            self.objects[holder.0].properties.push((key, name.to_owned(), cell));
            cell
        }))
    }

    fn statics(&mut self, class: ClassId) -> ObjectId {
        if !std::mem::replace(&mut self.classes[class.0].is_initialized, true) {
            self.initialize(&self.code(class).static_initializers, Value::Class(class), class);
        }
        self.classes[class.0].statics
    }

    fn initialize(&mut self, blocks: &'s [Expr], this: Value<'s>, class: ClassId) {
        let scope = self.member_scope(self.classes[class.0].scope, Some(this), Some(class));
        let frame = std::mem::take(&mut self.frame);
        self.eval_all(blocks, scope);
        self.frame = frame;
    }

    pub(super) fn outer_instance(&mut self, class: ClassId) -> ObjectId {
        self.classes[class.0].latest.unwrap_or_else(|| self.stand_in(class))
    }

    /// The instance that stands for any that is injected, reflected or otherwise made out of sight.
    pub fn stand_in(&mut self, class: ClassId) -> ObjectId {
        if let Some(known) = self.classes[class.0].stand_in {
            return known;
        }
        let object = self.new_instance(class, true);
        self.classes[class.0].stand_in = Some(object);
        let count = self.code(class).constructors.first().map_or(0, |constructor| constructor.parameters.len());
        let arguments =
            if self.semantics(self.classes[class.0].scope).injects_parameters { count } else { count.min(1) };
        self.construct(class, object, vec![Value::Unknown; arguments]);
        object
    }

    pub(super) fn new_instance(&mut self, class: ClassId, is_guess: bool) -> ObjectId {
        let object = self.new_object(Object { class: Some(class), is_guess, ..Object::default() });
        for ancestor in self.lineage(class).iter() {
            self.classes[ancestor.0].latest = Some(object);
        }
        object
    }

    pub(super) fn create(&mut self, new: &'s New, scope: ScopeId) -> Value<'s> {
        let (named, arguments) = (self.eval(&new.class, scope), self.eval_all(&new.arguments, scope));
        let name = if let Value::Class(class) = named { self.code(class).name.as_str() } else { named.handle().name };
        self.hopping(self.file(scope), new.at, name, |machine| {
            let class = match (&new.body, &named) {
                (Some(body), _) => machine.anonymous_class(body, &named, scope),
                (None, Value::Class(class)) => *class,
                (None, _) => return machine.create_from_library(&named.handle(), arguments),
            };
            let object = machine.new_instance(class, false);
            machine.objects[object.0].constant =
                new.constant.as_ref().map(|it| Text::name(machine.file(scope), it).into());
            machine.construct(class, object, arguments);
            Value::Object(object)
        })
    }

    fn anonymous_class(&mut self, body: &'s ir::Class, parent: &Value<'s>, scope: ScopeId) -> ClassId {
        let class = self.define_class(body, scope);
        let ancestors = if let Value::Class(parent) = parent { self.lineage(*parent) } else { Rc::default() };
        self.classes[class.0].lineage = Some([class].iter().chain(&*ancestors).copied().take(MAX_LINEAGE).collect());
        class
    }

    pub(super) fn construct(&mut self, class: ClassId, object: ObjectId, arguments: Vec<Value<'s>>) {
        let Class { code, scope, .. } = self.classes[class.0];
        let written = code.constructors.iter().map(|constructor| (class, constructor));
        let Some((_, constructor)) = self.best_overload(written.collect(), &arguments) else {
            let passes_on = self.semantics(scope).inherits_constructor || code.name.is_empty();
            self.construct_parent(class, object, if passes_on { arguments.clone() } else { Vec::new() });
            // Lombok and records generate a constructor that takes the fields in order.
            let unset = code.fields.iter().filter(|field| !passes_on && !field.is_static && field.value.is_none());
            for (field, argument) in unset.zip(arguments) {
                if let Some(cell) = self.field(Some(&Value::Object(object)), class, &field.name) {
                    self.cells[cell.0].content = Content::Ready(argument);
                }
            }
            return;
        };
        if !delegates(constructor) {
            self.construct_parent(class, object, Vec::new());
        }
        let scope = self.member_scope(scope, Some(Value::Object(object)), Some(class));
        self.run_function(Closure { function: constructor, scope }, arguments);
    }

    /// `super(…)`, and the class's own initializers that follow it.
    pub(super) fn construct_parent(&mut self, class: ClassId, object: ObjectId, arguments: Vec<Value<'s>>) {
        let lineage = self.lineage(class);
        // A mixin that stands first may leave construction to the next parent.
        let constructs = |parent: &&ClassId| !self.code(**parent).constructors.is_empty();
        let has_mixins = self.semantics(self.classes[class.0].scope).calls_classes;
        let parent = lineage[1..].iter().find(constructs).filter(|_| has_mixins);
        match parent.or(lineage.get(1)).filter(|parent| !self.lineage(**parent).contains(&class)) {
            Some(parent) => self.deeper(|machine| machine.construct(*parent, object, arguments)),
            None => self.hand_over("super", &arguments),
        }
        let code = self.code(class);
        let redefines = |name: &str| code.fields.iter().any(|field| field.name == name && field.value.is_some());
        self.objects[object.0].properties.retain(|(owner, name, _)| owner.is_some() || !redefines(name));
        self.initialize(&code.initializers, Value::Object(object), class);
    }

    /// Lets a declared type say what a value is when the run could not.
    pub(super) fn as_declared(&mut self, value: Value<'s>, declared: &'s Type, scope: ScopeId) -> Value<'s> {
        let vague_class = match &value {
            Value::Object(object) if self.objects[object.0].is_guess => self.objects[object.0].class,
            _ if value.options().iter().all(Value::is_opaque) => None,
            _ => return value,
        };
        let Some(class) = self.class_named(&declared.name, scope) else { return value };
        if vague_class
            .is_some_and(|vague| self.lineage(vague).contains(&class) || !self.lineage(class).contains(&vague))
        {
            return value;
        }
        let instance = Value::Object(self.stand_in(class));
        if declared.is_list { self.new_list(vec![instance]) } else { instance }
    }

    pub(super) fn class_named(&mut self, name: &'s str, scope: ScopeId) -> Option<ClassId> {
        if matches!(name, "" | "String" | "string" | "void" | "int" | "boolean") {
            return None;
        }
        if let Value::Class(class) = self.deeper(|machine| machine.type_named(name, scope)) {
            Some(class)
        } else {
            None
        }
    }
}

/// Whether a constructor calls `super(…)` or `this(…)`.
fn delegates(constructor: &Function) -> bool {
    let Some(Expr::Block(body)) = &constructor.body else { return false };
    body.iter().any(|it| matches!(it, Expr::Call(call) if call.name.is_empty() && matches!(call.receiver, Some(Expr::Super | Expr::This))))
}
