//! Runs statements: declarations, branches and loops.

use super::value::Value;
use super::{Content, Flow, Machine, ScopeId};
use crate::suite::source::ir::{Binding, Case, Expr, Pattern};

impl<'s> Machine<'s> {
    pub(super) fn statement(&mut self, statement: &'s Expr, scope: ScopeId) -> Value<'s> {
        match statement {
            Expr::Block(statements) => return self.block(statements, scope),
            Expr::If(parts) => return self.branch(parts, scope),
            Expr::Switch(subject, cases) => return self.switch(subject, cases, scope),
            Expr::Break(value) => {
                let value = self.eval(value, scope);
                self.frame.flow = self.frame.flow.max(Flow::Broke);
                return value;
            }
            Expr::Return(value) => {
                let value = self.eval(value, scope);
                self.frame.returned.push(value);
                self.frame.flow = Flow::Returned;
            }
            Expr::Yield(value) => {
                let value = self.eval(value, scope);
                self.frame.returned.push(value);
            }
            Expr::Throw(error) => {
                self.eval(error, scope);
                self.frame.flow = Flow::Returned;
            }
            Expr::Declare(bindings) => {
                for binding in bindings {
                    let value = binding.value.as_ref().map(|value| self.eval(value, scope));
                    self.bind(binding, value.map_or(Content::Unset, Content::Ready), scope);
                }
            }
            Expr::Each(item, body) => self.each(item, body, scope),
            Expr::Effects(operands) => _ = self.eval_all(operands, scope),
            _ => {}
        }
        Value::Unknown
    }

    fn block(&mut self, statements: &'s [Expr], outer: ScopeId) -> Value<'s> {
        let declares = statements.iter().any(|statement| matches!(statement, Expr::Declare(_) | Expr::Class(_)));
        let scope = if declares { self.new_scope(outer) } else { outer };
        let mut last = Value::Unknown;
        for statement in statements {
            match statement {
                // A `try` that returns may still have thrown.
                Expr::Catch(body) => {
                    let tried = std::mem::take(&mut self.frame.flow);
                    let (_, caught) = self.doubtfully(|machine| machine.perhaps(|machine| machine.eval(body, scope)));
                    self.frame.flow = tried.min(caught);
                }
                _ if self.frame.flow != Flow::Running => {}
                Expr::Class(class) => self.declare(&class.name, Content::Pending(statement, scope), None, scope),
                _ => last = self.eval(statement, scope),
            }
        }
        last
    }

    /// Runs code that may be skipped, and tells how it ended.
    pub(super) fn perhaps(&mut self, run: impl FnOnce(&mut Self) -> Value<'s>) -> (Value<'s>, Flow) {
        self.frame.unsure += 1;
        let value = run(self);
        self.frame.unsure -= 1;
        (value, std::mem::take(&mut self.frame.flow))
    }

    fn branch(&mut self, [condition, then, otherwise]: &'s [Expr; 3], scope: ScopeId) -> Value<'s> {
        if let Some(truth) = self.eval(condition, scope).truth() {
            return self.eval(if truth { then } else { otherwise }, scope);
        }
        let (first, first_flow) = self.perhaps(|machine| machine.eval(then, scope));
        let (second, second_flow) = self.perhaps(|machine| machine.eval(otherwise, scope));
        self.frame.flow = first_flow.min(second_flow);
        Value::either([first, second])
    }

    fn switch(&mut self, subject: &'s Expr, cases: &'s [Case], scope: ScopeId) -> Value<'s> {
        let subject = self.eval(subject, scope);
        let mut possible = Vec::new();
        let mut is_settled = false;
        for (index, case) in cases.iter().enumerate() {
            let verdicts: Vec<_> = case.labels.iter().map(|label| self.selects(&subject, label, scope)).collect();
            is_settled = verdicts.contains(&Some(true));
            if is_settled || verdicts.contains(&None) {
                possible.push(index);
            }
            if is_settled {
                break;
            }
        }
        possible.extend(cases.iter().position(|case| case.labels.is_empty()).filter(|_| !is_settled));
        let run_from = |machine: &mut Self, start: usize| {
            let mut last = Value::Unknown;
            for case in &cases[start..] {
                if machine.frame.flow == Flow::Running {
                    last = machine.eval(&case.body, scope);
                }
            }
            last
        };
        if let [only] = possible[..] {
            let value = run_from(self, only);
            if self.frame.flow == Flow::Broke {
                self.frame.flow = Flow::Running;
            }
            return value;
        }
        self.doubtfully(|machine| {
            Value::either(possible.iter().map(|start| machine.perhaps(|it| run_from(it, *start)).0))
        })
    }

    fn selects(&mut self, subject: &Value<'s>, label: &'s Expr, scope: ScopeId) -> Option<bool> {
        if let (Value::Object(object), Expr::Name(name)) = (subject, label) {
            return Some(self.objects[object.0].constant.as_ref()?.string()? == name);
        }
        let label = self.eval(label, scope);
        self.equal(subject, &label)
    }

    fn each(&mut self, item: &'s Binding, body: &'s Expr, outer: ScopeId) {
        let source = item.value.as_ref().map(|source| self.eval(source, outer)).unwrap_or_default();
        for value in self.items(&source) {
            let scope = self.new_scope(outer);
            self.bind(item, Content::Ready(value), scope);
            self.perhaps(|machine| machine.eval(body, scope));
        }
    }

    /// Gives a value to a variable, or its parts to those of a pattern.
    pub(super) fn bind(&mut self, binding: &'s Binding, content: Content<'s>, scope: ScopeId) {
        if let Pattern::Name(name) = &binding.pattern {
            return self.declare(name, content, binding.declared.as_ref(), scope);
        }
        let whole = match content {
            Content::Ready(value) => value,
            Content::Pending(expr, scope) => self.eval(expr, scope),
            Content::Unset => Value::Unknown,
        };
        match &binding.pattern {
            Pattern::Fields(fields) => {
                for (key, field) in fields {
                    let value = if field.is_rest { whole.clone() } else { self.member(&whole, key) };
                    self.bind_or_default(field, value, scope);
                }
            }
            Pattern::Items(items) => {
                for (index, item) in (0..).zip(items) {
                    let value = if item.is_rest { Value::Unknown } else { self.index(&whole, &Value::Number(index)) };
                    self.bind_or_default(item, value, scope);
                }
            }
            Pattern::Name(_) => {}
        }
    }

    pub(super) fn bind_or_default(&mut self, binding: &'s Binding, value: Value<'s>, scope: ScopeId) {
        let content = match (value, &binding.value) {
            (Value::Null, Some(default)) => Content::Pending(default, scope),
            (value, _) => Content::Ready(value),
        };
        self.bind(binding, content, scope);
    }
}
