//! Finds and runs the function that a call names.

use super::text::Text;
use super::value::{Closure, Value};
use super::{ClassId, Content, Frame, Hop, Machine, ScopeId};
use crate::suite::source::files::FileId;
use crate::suite::source::ir::{Binding, Call, Expr, Function, FunctionKind, Pattern};

const MAX_CALLS: usize = 64;
const MAX_RECURSION: usize = 3;

impl<'s> Machine<'s> {
    pub(super) fn call(&mut self, call: &'s Call, scope: ScopeId) -> Value<'s> {
        let name = call.name.as_str();
        let receiver = call.receiver.as_ref().map(|receiver| self.eval(receiver, scope));
        let arguments = self.eval_all(&call.arguments, scope);
        let class = self.outwards(scope).find_map(|scope| scope.class);
        self.hopping(self.file(scope), call.at, name, |machine| match (&call.receiver, receiver, class) {
            (Some(target @ (Expr::Super | Expr::This)), Some(Value::Object(object)), Some(class))
                if name.is_empty() =>
            {
                if matches!(target, Expr::Super) {
                    machine.construct_parent(class, object, arguments);
                } else {
                    machine.construct(class, object, arguments);
                }
                Value::Unknown
            }
            (Some(Expr::Super), Some(this), Some(class)) => {
                let lineage = machine.lineage(class);
                match lineage[1..].iter().find_map(|parent| machine.method(&this, *parent, name, Some(&arguments))) {
                    Some(method) => machine.run_function(method, arguments),
                    None => machine.invoke(&Value::Unknown, name, &arguments),
                }
            }
            (_, Some(callee), _) if name.is_empty() => machine.apply(&callee, None, &arguments),
            (_, Some(receiver), _) => machine.invoke(&receiver, name, &arguments),
            (_, None, _) => machine.front_end(scope).call_by_name(machine, name, &arguments, scope),
        })
    }

    /// Calls the method `name` of any value.
    pub fn invoke(&mut self, receiver: &Value<'s>, name: &'s str, arguments: &[Value<'s>]) -> Value<'s> {
        self.for_each(receiver, |machine, receiver| {
            if let Some(value) = machine.call_member(receiver, name, arguments) {
                return value;
            }
            let built_in = match (receiver, name, arguments) {
                (Value::Function(_), "bind", _) => Some(receiver.clone()),
                (Value::Function(_), "call", [this, rest @ ..]) => Some(machine.apply(receiver, Some(this), rest)),
                (Value::Function(_), ..) => Some(machine.apply(receiver, None, arguments)),
                (_, "then", [next, ..]) if !receiver.is_opaque() => {
                    Some(machine.apply(next, None, std::slice::from_ref(receiver)))
                }
                (Value::Text(text), ..) => Some(machine.string_method(text, name, arguments)),
                (Value::List(list), ..) => Some(machine.list_method(*list, name, arguments)),
                (Value::Object(object), ..) => machine.object_method(*object, name, arguments),
                (Value::Class(class), ..) => machine.class_method(*class, name, arguments),
                _ => None,
            };
            built_in.unwrap_or_else(|| {
                machine.trace.unresolved.insert(name);
                let result = machine.call_library(&receiver.handle().member(name), arguments);
                // `Optional`, promises and inherited fluent methods all hand the object back.
                let found_nothing = result.is_opaque() && result.handle().terms.is_empty();
                if found_nothing && matches!(receiver, Value::Object(_)) && hands_back(name) {
                    receiver.clone()
                } else {
                    result
                }
            })
        })
    }

    /// Calls a method that the repository defines, or that Lombok would.
    pub fn call_member(&mut self, receiver: &Value<'s>, name: &str, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        let Some(class) =
            self.class_of(receiver).filter(|class| self.semantics(self.classes[class.0].scope).overloads_methods)
        else {
            let callee = self.property(receiver, name).filter(|callee| !matches!(callee, Value::Unknown))?;
            return Some(self.apply(&callee, Some(receiver), arguments));
        };
        if let Some(method) = self.method(receiver, class, name, Some(arguments)) {
            self.mention_formatted(arguments);
            return Some(self.run_function(method, arguments.to_vec()));
        }
        if let (Value::Class(_), [instance @ Value::Object(_)]) = (receiver, arguments) {
            // A method reference such as `Row::open`.
            return self.call_member(instance, name, &[]);
        }
        let property = ["get", "set", "is", "with"].iter().find_map(|prefix| name.strip_prefix(prefix));
        let (first, rest) = property.and_then(|it| it.split_at_checked(1)).unwrap_or_default();
        let spellings = [name.to_owned(), first.to_lowercase() + rest, format!("{first}{rest}")];
        let cell = spellings.iter().find_map(|field| self.field(Some(receiver), class, field))?;
        match arguments {
            [] => Some(self.read(cell)),
            [value] => {
                self.write(cell, value.clone());
                Some(receiver.clone())
            }
            _ => None,
        }
    }

    /// The method that `class` has or inherits, bound to `this`. Overloads are told apart by `arguments`.
    pub fn method(
        &mut self,
        this: &Value<'s>,
        class: ClassId,
        name: &str,
        arguments: Option<&[Value<'s>]>,
    ) -> Option<Closure<'s>> {
        let lineage = self.lineage(class);
        let named = lineage.iter().flat_map(|it| self.code(*it).methods.iter().map(move |method| (*it, method)));
        let named: Vec<_> = named.filter(|(_, method)| method.name == name).collect();
        let (owner, function) = match arguments {
            Some(arguments) => self.best_overload(named, arguments)?,
            None => *named.first()?,
        };
        Some(self.bind_method(this, owner, function))
    }

    pub fn bind_method(&mut self, this: &Value<'s>, owner: ClassId, function: &'s Function) -> Closure<'s> {
        let this = if function.kind == FunctionKind::Static { Value::Class(owner) } else { this.clone() };
        Closure { function, scope: self.member_scope(self.classes[owner.0].scope, Some(this), Some(owner)) }
    }

    /// Runs a test, a hook or a step that is a method.
    pub fn run_method(&mut self, class: ClassId, owner: ClassId, method: &'s Function, arguments: Vec<Value<'s>>) {
        let unbound = self.bind_method(&Value::Unknown, owner, method);
        self.enter(self.home(unbound), method.span.start, &method.name, |machine| {
            let this = Value::Object(machine.stand_in(class));
            let bound = machine.bind_method(&this, owner, method);
            machine.run_function(bound, arguments);
        });
    }

    /// Runs one that is a function.
    pub fn run_body(&mut self, call: Hop<'s>, body: Closure<'s>) {
        self.enter(call.file, call.at, call.name, |machine| {
            machine.apply(&Value::Function(body), Some(&Machine::WORLD), &[Value::Fixtures, Value::Unknown]);
        });
    }

    pub fn home(&self, closure: Closure) -> FileId {
        self.file(closure.scope)
    }

    pub(super) fn best_overload(
        &mut self,
        mut overloads: Vec<(ClassId, &'s Function)>,
        arguments: &[Value<'s>],
    ) -> Option<(ClassId, &'s Function)> {
        let is_variadic = |function: &Function| function.parameters.last().is_some_and(|last| last.is_rest);
        if overloads.first().is_some_and(|(class, _)| !self.semantics(self.classes[class.0].scope).overloads_methods) {
            overloads.truncate(1);
        } else {
            overloads.retain(|(_, function)| {
                let count = function.parameters.len();
                count == arguments.len() || (is_variadic(function) && arguments.len() + 1 >= count)
            });
        }
        if overloads.len() < 2 {
            return overloads.pop();
        }
        // Of equals the last is taken, and the class's own must win over inherited ones.
        overloads.into_iter().rev().max_by_key(|(class, function)| {
            let scope = self.classes[class.0].scope;
            let parameters = function.parameters.iter().chain(function.parameters.last().into_iter().cycle());
            let suits = arguments.iter().zip(parameters).map(|(argument, it)| self.suits(argument, it, scope));
            (suits.sum::<i32>(), !is_variadic(function), function.body.is_some())
        })
    }

    /// Positive if an argument is of a parameter's type, negative if it is not.
    fn suits(&mut self, argument: &Value<'s>, parameter: &'s Binding, scope: ScopeId) -> i32 {
        let Some(declared) = &parameter.declared else { return 0 };
        let name = declared.name.as_str();
        let is_text = matches!(name, "String" | "CharSequence");
        let is_number = matches!(name, "int" | "long" | "Integer" | "Long" | "double");
        let suits = match &argument.options()[0] {
            _ if name == "Object" => return 0,
            Value::List(_) => declared.is_list,
            Value::Unknown | Value::Null => return 0,
            Value::Library(handle) if handle.terms.is_empty() => return 0,
            _ if declared.is_list && !parameter.is_rest => false,
            Value::Text(_) => is_text,
            Value::Number(_) => is_number,
            Value::Bool(_) => name.eq_ignore_ascii_case("boolean"),
            Value::Class(_) => name == "Class",
            Value::Library(handle) if handle.name.starts_with("get") && is_text => return 0,
            Value::Library(handle) => {
                !is_text
                    && !is_number
                    && (name == "By") == (handle.root.ends_with("By") || handle.root.starts_with("by"))
            }
            Value::Object(object) => match (self.objects[object.0].class, self.class_named(name, scope)) {
                (Some(class), Some(wanted)) => self.lineage(class).contains(&wanted),
                _ if is_text || is_number => false,
                _ => return 0,
            },
            _ if is_text || is_number => false,
            _ => return 0,
        };
        if suits { 1 } else { -2 }
    }

    /// Calls a value.
    pub fn apply(&mut self, callee: &Value<'s>, this: Option<&Value<'s>>, arguments: &[Value<'s>]) -> Value<'s> {
        self.for_each(callee, |machine, callee| match callee {
            Value::Function(closure) => {
                let is_method = machine.scopes[closure.scope.0].class.is_some();
                let is_bound = is_method || closure.function.kind == FunctionKind::Lambda;
                let scope = machine.member_scope(closure.scope, this.filter(|_| !is_bound).cloned(), None);
                machine.run_function(Closure { scope, ..*closure }, arguments.to_vec())
            }
            Value::Class(class) if machine.caller().calls_classes => {
                let object = machine.new_instance(*class, false);
                machine.construct(*class, object, arguments.to_vec());
                Value::Object(object)
            }
            Value::Provide(fixture) => {
                machine.plan.provide(*fixture, arguments.first().cloned().unwrap_or_default());
                Value::Unknown
            }
            _ => machine.call_library(&callee.handle(), arguments),
        })
    }

    pub fn run_function(&mut self, Closure { function, scope }: Closure<'s>, arguments: Vec<Value<'s>>) -> Value<'s> {
        let recursion = self.active.iter().filter(|active| std::ptr::eq(**active, function)).count();
        let token = arguments.iter().find_map(|it| if let Value::Class(class) = it { Some(*class) } else { None });
        let mut result = Value::Unknown;
        if self.active.len() < MAX_CALLS
            && recursion < MAX_RECURSION
            && let Some(body) = function.body.as_ref()
        {
            let inner = self.new_scope(scope);
            let is_constructor = function.kind == FunctionKind::Constructor;
            let frame = std::mem::replace(&mut self.frame, Frame { is_constructor, ..Frame::default() });
            // No one call may starve the rest of the test.
            let reserve = self.reserve;
            self.reserve += self.fuel.saturating_sub(reserve) / 8;
            self.active.push(function);
            self.bind_parameters(function, arguments, inner);
            self.eval(body, inner);
            self.active.pop();
            self.reserve = reserve;
            result = Value::either(std::mem::replace(&mut self.frame, frame).returned);
        } else {
            self.trace.unresolved.insert(&function.name);
            self.hand_over(&function.name, &arguments);
        }
        let Some(declared) = &function.returns else { return result };
        match token.filter(|_| is_type_variable(&declared.name)) {
            Some(class) => self.instance_among(&result, class),
            None => self.as_declared(result, declared, scope),
        }
    }

    /// `<T> T open(Class<T> page)` returns an instance of its argument.
    fn instance_among(&mut self, result: &Value<'s>, class: ClassId) -> Value<'s> {
        let mut is_instance = |it: &&Value| self.class_of(it).is_some_and(|own| self.lineage(own).contains(&class));
        let made = result.options().iter().filter(|it| matches!(it, Value::Object(_))).find(&mut is_instance);
        made.cloned().unwrap_or_else(|| Value::Object(self.stand_in(class)))
    }

    fn bind_parameters(&mut self, function: &'s Function, arguments: Vec<Value<'s>>, scope: ScopeId) {
        let (mut placed, mut named) = (Vec::new(), Vec::new());
        for argument in arguments {
            if let Value::Named(it) = argument { named.push((*it).clone()) } else { placed.push(argument) }
        }
        let mut arguments = placed.into_iter();
        for parameter in &function.parameters {
            let is_own = |(name, _): &(String, Value)| matches!(&parameter.pattern, Pattern::Name(own) if own == name);
            if let Some(at) = named.iter().position(is_own) {
                self.bind_or_default(parameter, named.remove(at).1, scope);
            } else if parameter.takes_named {
                let others = self.new_map(named.drain(..).map(|(name, value)| (Text::new(name, None).into(), value)));
                self.bind(parameter, Content::Ready(others), scope);
            } else if parameter.is_rest {
                let rest = match arguments.as_slice() {
                    [list @ Value::List(_)]
                        if parameter.declared.is_some() && self.semantics(scope).list_fills_rest =>
                    {
                        list.clone()
                    }
                    rest => self.new_list(rest.to_vec()),
                };
                self.bind(parameter, Content::Ready(rest), scope);
                arguments = Vec::new().into_iter();
            } else {
                self.bind_or_default(parameter, arguments.next().unwrap_or(Value::Null), scope);
            }
        }
    }
}

fn is_type_variable(name: &str) -> bool {
    let mut letters = name.chars();
    name.chars().all(|c| !c.is_lowercase())
        || (letters.next() == Some('T') && letters.next().is_some_and(char::is_uppercase))
}

fn hands_back(method: &str) -> bool {
    let prefixes = ["get", "orElse", "should", "wait", "catch", "finally", "filter", "and", "clone", "build", "open"];
    prefixes.iter().any(|prefix| method.starts_with(prefix)) && (method == "get" || !method.starts_with("get"))
}
