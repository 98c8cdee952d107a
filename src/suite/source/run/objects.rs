//! Reads and writes the members of objects, maps and modules.

use super::meaning::is_position;
use super::text::Text;
use super::value::Value;
use super::{CellId, ClassId, Content, Machine, Object, ObjectId, ScopeId};
use crate::suite::source::ir::{Expr, Field, FunctionKind};
use std::rc::Rc;

const MAX_PROPERTIES: usize = 4096;

impl<'s> Machine<'s> {
    pub(super) fn new_object(&mut self, object: Object<'s>) -> ObjectId {
        self.objects.push(object);
        ObjectId(self.objects.len() - 1)
    }

    pub(super) fn object_literal(&mut self, entries: &'s [(Expr, Expr)], scope: ScopeId) -> Value<'s> {
        let mut object = Object::default();
        for (key, value) in entries {
            if let Expr::Spread(source) = value {
                match self.eval(source, scope) {
                    Value::Object(source) if object.properties.len() < MAX_PROPERTIES => {
                        object.properties.extend(self.objects[source.0].properties.iter().cloned());
                    }
                    _ => object.is_guess = true,
                }
                continue;
            }
            let key = key.text().map(str::to_owned).or_else(|| {
                let computed = self.eval(key, scope);
                self.key(&computed)
            });
            object.is_guess |= key.is_none();
            let cell = self.new_cell(Content::Pending(value, scope), None);
            object.properties.push((None, key.unwrap_or_default(), cell));
        }
        Value::Object(self.new_object(object))
    }

    pub(super) fn property_cell(&self, object: ObjectId, owner: Option<ClassId>, name: &str) -> Option<CellId> {
        let mut properties = self.objects[object.0].properties.iter().rev();
        properties.find(|(class, known, _)| *class == owner && known == name).map(|(_, _, cell)| *cell)
    }

    fn stored(&mut self, holder: &Value<'s>, name: &str) -> Option<CellId> {
        let (object, class) = match holder {
            Value::Object(object) => (*object, self.objects[object.0].class),
            Value::Class(class) => (self.classes[class.0].statics, Some(*class)),
            _ => return None,
        };
        self.property_cell(object, None, name).or_else(|| self.field(Some(holder), class?, name))
    }

    pub(super) fn property_to_write(&mut self, holder: &Value<'s>, name: &str) -> Option<CellId> {
        // Where a field is no class's own, what is set on an object hides the class's value and leaves it.
        let hides_static = |class: ClassId| !self.semantics(self.classes[class.0].scope).fields_belong_to_classes;
        let own = match holder {
            Value::Object(object) if self.class_of(holder).is_some_and(hides_static) => {
                self.stored(holder, name).and(self.property_cell(*object, None, name))
            }
            _ => self.stored(holder, name),
        };
        own.or_else(|| {
            let object = match holder {
                Value::Object(object) => *object,
                Value::Class(class) => self.classes[class.0].statics,
                _ => return None,
            };
            let cell = self.new_cell(Content::Unset, None);
            self.objects[object.0].properties.push((None, name.to_owned(), cell));
            Some(cell)
        })
    }

    /// A member that the repository's code defines. A getter is run, and a method is bound to its object.
    pub(super) fn property(&mut self, holder: &Value<'s>, name: &str) -> Option<Value<'s>> {
        let value = match (holder, self.stored(holder, name)) {
            (_, Some(cell)) => self.read(cell),
            (Value::Module(file), _) => return self.export(*file, name),
            (Value::Fixtures, _) => return self.fixture(name),
            _ => {
                let class = self.class_of(holder)?;
                match self.method(holder, class, name, None) {
                    Some(method) => Value::Function(method),
                    None => return self.nested_class(class, name).map(Value::Class),
                }
            }
        };
        Some(match value {
            Value::Function(getter) if getter.function.kind == FunctionKind::Getter => {
                self.apply(&value, Some(holder), &[])
            }
            Value::Object(_) if matches!(holder, Value::Object(_)) && self.has_method(&value, "__get__") => {
                self.invoke(&value, "__get__", &[holder.clone(), Value::Unknown])
            }
            _ => value,
        })
    }

    fn has_method(&mut self, value: &Value<'s>, name: &str) -> bool {
        let class = self.class_of(value).filter(|class| self.semantics(self.classes[class.0].scope).calls_classes);
        class.is_some_and(|class| self.method(value, class, name, None).is_some())
    }

    /// Hands what is assigned to a descriptor's own method, if the member is one.
    pub(super) fn set_by_descriptor(
        &mut self,
        holder: &Value<'s>,
        name: &str,
        value: &'s Expr,
        scope: ScopeId,
    ) -> bool {
        let class = self.class_of(holder).filter(|_| self.semantics(scope).calls_classes);
        let lineage = class.map(|class| self.lineage(class)).unwrap_or_default();
        let is_made = |field: &Field| field.name == name && matches!(field.value, Some(Expr::Call(_)));
        let owner = lineage.iter().find(|it| self.code(**it).fields.iter().any(is_made));
        let descriptor = owner.and_then(|owner| self.static_member(*owner, name));
        let Some(descriptor) = descriptor.filter(|it| self.has_method(it, "__set__")) else { return false };
        let value = self.eval(value, scope);
        self.invoke(&descriptor, "__set__", &[holder.clone(), value]);
        true
    }

    pub fn member(&mut self, holder: &Value<'s>, name: &'s str) -> Value<'s> {
        self.for_each(holder, |machine, holder| {
            machine.property(holder, name).unwrap_or_else(|| match (holder, name) {
                (Value::Class(class), "this") => Value::Object(machine.outer_instance(*class)),
                (Value::Object(_) | Value::Class(_), "__class__") => {
                    machine.class_of(holder).map(Value::Class).unwrap_or_default()
                }
                (Value::Library(handle), _) if is_position(name) && !handle.terms.is_empty() => {
                    machine.call_outside(&handle.member(name), &[])
                }
                // What a CommonJS module exports is its default export too, and an enum's member may stand as its value.
                (_, "default") | (Value::Text(_) | Value::List(_), "value") => holder.clone(),
                (Value::Object(object), _) if machine.is_complete(*object) => Value::Null,
                (Value::Text(text), "length") => {
                    text.known().and_then(|it| it.len().try_into().ok()).map_or(Value::Unknown, Value::Number)
                }
                (Value::Null, _) => Value::Null,
                (Value::Fixtures | Value::Module(_), _) => Value::library(name),
                _ => {
                    machine.trace.unresolved.insert(name);
                    Value::Library(Rc::new(holder.handle().member(name)))
                }
            })
        })
    }

    fn is_complete(&self, object: ObjectId) -> bool {
        let Object { class, is_guess, .. } = &self.objects[object.0];
        class.is_none() && !is_guess
    }

    pub fn class_of(&self, value: &Value) -> Option<ClassId> {
        match value {
            Value::Object(object) => self.objects[object.0].class,
            Value::Class(class) => Some(*class),
            _ => None,
        }
    }

    /// `holder[key]`, or a map's `get`.
    pub fn index(&mut self, holder: &Value<'s>, key: &Value<'s>) -> Value<'s> {
        self.for_each(holder, |machine, holder| {
            machine.for_each(key, |machine, key| match (holder, key, machine.key(key)) {
                (Value::List(list), Value::Number(index), _) => {
                    let items = &machine.lists[list.0];
                    let item = usize::try_from(*index).ok().and_then(|index| items.get(index));
                    item.or(items.last()).cloned().unwrap_or_default()
                }
                (Value::List(_), ..) => Value::either(machine.items(holder)),
                (Value::Library(_), ..) => holder.clone(),
                (Value::Object(object), _, Some(name)) => {
                    let missing = if machine.is_complete(*object) { Value::Null } else { Value::Unknown };
                    machine.property(holder, &name).unwrap_or(missing)
                }
                (_, _, Some(name)) => machine.property(holder, &name).unwrap_or_default(),
                (Value::Object(object), ..) if machine.objects[object.0].class.is_none() => {
                    let entries = machine.doubtfully(|machine| machine.entries(*object));
                    Value::either(entries.into_iter().map(|(_, value)| value).chain([Value::Unknown]))
                }
                _ => Value::Unknown,
            })
        })
    }

    pub(super) fn put(&mut self, holder: &Value<'s>, key: &Value<'s>, value: Value<'s>) {
        match (holder, self.key(key)) {
            (Value::List(list), _) => self.lists[list.0] = vec![Value::Unknown],
            (_, Some(name)) => {
                if let Some(cell) = self.property_to_write(holder, &name) {
                    self.write(cell, value);
                }
            }
            (Value::Object(object), None) => self.objects[object.0].is_guess = true,
            _ => {}
        }
    }

    pub(super) fn entries(&mut self, object: ObjectId) -> Vec<(Value<'s>, Value<'s>)> {
        let properties = self.objects[object.0].properties.clone();
        self.fuel = self.fuel.saturating_sub(properties.len());
        properties.into_iter().map(|(_, name, cell)| (Text::new(name, None).into(), self.read(cell))).collect()
    }

    fn key(&self, value: &Value) -> Option<String> {
        match value {
            Value::Number(number) => Some(number.to_string()),
            Value::Object(object) => self.key(self.objects[object.0].constant.as_ref()?),
            _ => value.string().map(str::to_owned),
        }
    }
}
