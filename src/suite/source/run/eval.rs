//! Evaluates expressions.

use super::text::{Piece, Text};
use super::value::{Closure, Value};
use super::{Content, Machine, ScopeId};
use crate::suite::source::files::Place;
use crate::suite::source::ir::{Expr, Span};
use std::rc::Rc;

const MAX_ITEMS: usize = 256;
const MAX_COMBINATIONS: usize = 24;

impl<'s> Machine<'s> {
    pub(super) fn eval(&mut self, expr: &'s Expr, scope: ScopeId) -> Value<'s> {
        self.deeper(|machine| machine.expression(expr, scope))
    }

    fn expression(&mut self, expr: &'s Expr, scope: ScopeId) -> Value<'s> {
        match expr {
            Expr::Null => Value::Null,
            Expr::Bool(truth) => Value::Bool(*truth),
            Expr::Number(number) => Value::Number(*number),
            Expr::Text(literal) => {
                let text = Text::literal(self.file(scope), literal).into();
                self.mention(&text);
                self.note_data_file(&literal.value);
                text
            }
            Expr::Join(span, operands) => self.join(*span, operands, scope),
            Expr::Name(name) => self.lookup(name, scope),
            Expr::TypeName(name) => self.type_named(name, scope),
            Expr::This | Expr::Super => self.this(scope),
            Expr::Member(object, name) => {
                let own = if matches!(**object, Expr::This) { self.own_field(name, scope) } else { None };
                if let Some(cell) = own {
                    return self.read(cell);
                }
                let object = self.eval(object, scope);
                self.member(&object, name)
            }
            Expr::Index(operands) => {
                let (object, key) = (self.eval(&operands[0], scope), self.eval(&operands[1], scope));
                self.index(&object, &key)
            }
            Expr::Call(call) => self.call(call, scope),
            Expr::New(new) => self.create(new, scope),
            Expr::Function(function) => Value::Function(Closure { function, scope }),
            Expr::Class(class) => Value::Class(self.define_class(class, scope)),
            Expr::Object(entries) => self.object_literal(entries, scope),
            Expr::List(items) => {
                let items = self.eval_all(items, scope);
                self.new_list(items)
            }
            Expr::Import(specifier) => self.import(specifier, scope),
            Expr::Assign(sides) => self.assign(&sides[0], &sides[1], scope),
            Expr::Not(operand) => self.eval(operand, scope).truth().map(|truth| !truth).into(),
            Expr::Equal(sides) => {
                let (left, right) = (self.eval(&sides[0], scope), self.eval(&sides[1], scope));
                self.equal(&left, &right).into()
            }
            Expr::And(sides) => self.short_circuit(sides, false, scope),
            Expr::Or(sides) => self.short_circuit(sides, true, scope),
            Expr::Cast(declared, operand) => {
                let value = self.eval(operand, scope);
                self.as_declared(value, declared, scope)
            }
            _ => self.statement(expr, scope),
        }
    }

    /// Arguments or items, with spreads laid out.
    pub(super) fn eval_all(&mut self, exprs: &'s [Expr], scope: ScopeId) -> Vec<Value<'s>> {
        let mut values = Vec::new();
        for expr in exprs {
            match expr {
                Expr::Spread(list) => match self.eval(list, scope) {
                    Value::List(list) => values.extend(self.lists[list.0].iter().cloned()),
                    other => values.extend(self.columns(&other)),
                },
                Expr::Named(name, value) => match self.eval(value, scope) {
                    value if !name.is_empty() => values.push(Value::Named(Rc::new((name.clone(), value)))),
                    Value::Object(map) => {
                        let entries = self.entries(map).into_iter();
                        let named = entries.filter_map(|(key, value)| Some((key.string()?.to_owned(), value)));
                        values.extend(named.map(|named| Value::Named(Rc::new(named))));
                    }
                    _ => {}
                },
                _ => values.push(self.eval(expr, scope)),
            }
            values.truncate(MAX_ITEMS);
        }
        values
    }

    /// What each place holds, in a value that may be any of several sequences.
    fn columns(&mut self, value: &Value<'s>) -> Vec<Value<'s>> {
        let rows: Vec<Vec<Value>> = value.options().iter().filter_map(|option| self.sequence(option)).collect();
        let length = rows.iter().map(Vec::len).max().unwrap_or(1);
        (0..length).map(|at| Value::either(rows.iter().filter_map(|row| row.get(at).cloned()))).collect()
    }

    fn short_circuit(&mut self, [left, right]: &'s [Expr; 2], decisive: bool, scope: ScopeId) -> Value<'s> {
        let left = self.eval(left, scope);
        match left.truth() {
            Some(truth) if truth == decisive => left,
            Some(_) => self.eval(right, scope),
            None => match self.perhaps(|machine| machine.eval(right, scope)).0 {
                Value::Bool(truth) if truth == decisive => Value::Bool(truth),
                right => Value::either([left, right]),
            },
        }
    }

    fn join(&mut self, span: Span, operands: &'s [Expr], scope: ScopeId) -> Value<'s> {
        let (mut choices, mut sum, mut has_text) = (Vec::new(), Some(0_i64), false);
        for operand in operands {
            if let Expr::Text(literal) = operand {
                choices.push(vec![Piece::Written(&literal.value)]);
                has_text = true;
                continue;
            }
            let value = self.eval(operand, scope);
            sum = if let Value::Number(number) = value { sum.and_then(|sum| sum.checked_add(number)) } else { None };
            has_text |= value.texts().next().is_some();
            choices.push(self.spellings(&value).into_iter().map(Piece::Fill).collect());
        }
        if !has_text {
            return sum.map_or(Value::Unknown, Value::Number);
        }
        let place = Some(Place { file: self.file(scope), span });
        let joined = Value::either(combinations(choices).iter().map(|pieces| Text::compose(place, pieces).into()));
        self.mention(&joined);
        joined
    }

    /// The strings that a value may turn into.
    pub fn spellings(&mut self, value: &Value<'s>) -> Vec<Rc<Text>> {
        let present = value.options().iter().filter(|option| !matches!(option, Value::Null));
        let mut spellings: Vec<Rc<Text>> = present
            .map(|option| match option {
                Value::Text(text) => text.clone(),
                Value::Number(number) => Rc::new(Text::new(number.to_string(), None)),
                Value::Object(object) if self.objects[object.0].class.is_some() => {
                    let written = self.invoke(option, "toString", &[]);
                    written.texts().next().cloned().unwrap_or_else(|| Rc::new(Text::hole()))
                }
                _ => Rc::new(Text::hole()),
            })
            .collect();
        if spellings.is_empty() {
            spellings.push(Rc::new(Text::hole()));
        }
        spellings
    }

    pub(super) fn equal(&self, left: &Value, right: &Value) -> Option<bool> {
        let is_certain = |value: &Value| match value {
            Value::Object(object) => !self.objects[object.0].is_guess,
            _ => matches!(value, Value::Text(_) | Value::Number(_) | Value::Bool(_) | Value::List(_) | Value::Class(_)),
        };
        match (left, right) {
            (Value::Null, Value::Null) => Some(true),
            (Value::Null, other) | (other, Value::Null) => is_certain(other).then_some(false),
            (Value::Bool(a), Value::Bool(b)) => Some(a == b),
            (Value::Number(a), Value::Number(b)) => Some(a == b),
            (Value::Class(a), Value::Class(b)) => Some(a == b),
            (Value::Object(a), Value::Object(b)) => (is_certain(left) && is_certain(right)).then_some(a == b),
            _ => Some(left.string()? == right.string()?),
        }
    }

    fn assign(&mut self, target: &'s Expr, value: &'s Expr, scope: ScopeId) -> Value<'s> {
        let (cell, is_field) = match target {
            Expr::Name(name) => match self.variable(name, scope) {
                Some(cell) => (Some(cell), self.own_field(name, scope) == Some(cell)),
                None => (self.global(name, scope), false),
            },
            Expr::Member(object, name) => {
                let is_own = matches!(**object, Expr::This);
                let own = if is_own { self.own_field(name, scope) } else { None };
                let object = self.eval(object, scope);
                if self.set_by_descriptor(&object, name, value, scope) {
                    return Value::Unknown;
                }
                (own.or_else(|| self.property_to_write(&object, name)), is_own)
            }
            Expr::Index(operands) => {
                let (object, key) = (self.eval(&operands[0], scope), self.eval(&operands[1], scope));
                let value = self.eval(value, scope);
                self.put(&object, &key, value.clone());
                return value;
            }
            _ => (None, false),
        };
        // A constructor names every element of its page; only those that are read count as reached.
        let is_definition = is_field && self.frame.is_constructor && self.frame.unsure == 0;
        if is_definition
            && !matches!(value, Expr::Name(_))
            && let Some(cell) = cell
        {
            self.cells[cell.0].content = Content::Pending(value, scope);
            return Value::Unknown;
        }
        if let (Some(cell), Expr::Name(name), true) = (cell, value, is_definition)
            && let Some(parameter) = self.variable(name, scope)
            && let pending @ Content::Pending(..) = self.cells[parameter.0].content.clone()
        {
            self.cells[cell.0].content = pending;
            return Value::Unknown;
        }
        let value = self.eval(value, scope);
        if let Some(cell) = cell {
            self.write(cell, value.clone());
        }
        value
    }
}

/// One list for each way to pick from every choice, up to a limit.
pub fn combinations<T: Clone>(choices: Vec<Vec<T>>) -> Vec<Vec<T>> {
    choices.into_iter().fold(vec![Vec::new()], |mut picked, options| {
        if let [only] = options.as_slice() {
            for before in &mut picked {
                before.push(only.clone());
            }
            return picked;
        }
        let extended =
            picked.iter().flat_map(|before| options.iter().map(|it| [before, std::slice::from_ref(it)].concat()));
        extended.take(MAX_COMBINATIONS).collect()
    })
}
