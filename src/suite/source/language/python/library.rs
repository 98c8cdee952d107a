//! Puts calls of Python's built-ins and of the browser libraries into the form that the other languages have.

use crate::base::text::{camel_case, regex};
use crate::suite::source::run::Machine;
use crate::suite::source::run::text::Text;
use crate::suite::source::run::value::{Handle, Value};
use crate::web::locator::{Strategy, python};
use std::rc::Rc;

pub fn call<'s>(machine: &mut Machine<'s>, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Value<'s> {
    if let Some(value) = built_in(machine, callee, arguments) {
        return value;
    }
    let (mut given, mut options) = (Vec::new(), Vec::new());
    for argument in arguments {
        match argument {
            Value::Named(named) if is_an_option(&named.0) => {
                options.push((Text::new(camel_case(&named.0), None).into(), named.1.clone()));
            }
            Value::Named(named) => given.push(named.1.clone()),
            _ => given.push(argument.clone()),
        }
    }
    if let Some(at) = given.windows(2).position(|pair| strategy_of(&pair[0], callee).is_some()) {
        let lookup = by(machine, &given[at..at + 2], callee);
        given.splice(at..at + 2, lookup);
    }
    for argument in &mut given {
        let lookups = argument.options().iter().map(|option| {
            let pair = machine.sequence(option).unwrap_or_default();
            by(machine, &pair, callee).unwrap_or_else(|| option.clone())
        });
        *argument = Value::either(lookups);
    }
    given.extend((!options.is_empty()).then(|| machine.new_map(options)));
    machine.call_outside(callee, &given)
}

/// The others are arguments that may also be given by their place.
fn is_an_option(name: &str) -> bool {
    !matches!(
        name,
        "selector" | "selector_or_locator" | "role" | "text" | "test_id" | "by" | "value" | "locator" | "mark"
    )
}

/// `By.ID`, or the text that it stands for.
fn strategy_of(value: &Value, callee: &Handle) -> Option<Strategy> {
    match value {
        Value::Library(handle) if handle.owner.ends_with("By") => python::strategy(handle.name),
        // `get_attribute("id")` and `fill("name", …)` take such words too.
        Value::Text(text) if regex!("find_element|_located|^element_|_of_element").is_match(callee.name) => {
            Strategy::named(text.known()?)
        }
        _ => None,
    }
}

/// A strategy and a value, as Java's `By.id(value)`.
fn by<'s>(machine: &mut Machine<'s>, pair: &[Value<'s>], callee: &Handle) -> Option<Value<'s>> {
    let [strategy, value] = pair else { return None };
    let name = strategy_of(strategy, callee)?.by_method();
    Some(
        machine
            .call_outside(&Handle { root: "By", owner: "By", name, terms: Rc::default() }, std::slice::from_ref(value)),
    )
}

fn built_in<'s>(machine: &mut Machine<'s>, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Option<Value<'s>> {
    Some(match (callee.owner, callee.name, arguments) {
        ("re" | "", "compile" | "escape", [text, ..]) => text.clone(),
        ("", "str", [value]) => Value::either(machine.spellings(value).into_iter().map(Value::Text)),
        ("", "tuple" | "list" | "sorted" | "reversed" | "iter", [items, ..]) | (_, "cast", [_, items]) => items.clone(),
        ("", "next", [items, ..]) => Value::either(machine.items(items)),
        ("", "enumerate", [items, ..]) => {
            let pairs = machine.items(items).into_iter().map(|item| machine.new_list(vec![Value::Unknown, item]));
            let pairs = pairs.collect();
            machine.new_list(pairs)
        }
        ("", "getattr", [holder, name, ..]) if name.string().is_some() => machine.index(holder, name),
        ("", "type", [instance]) => Value::Class(machine.class_of(instance)?),
        ("", "isinstance", [value, kind]) => is_instance(value, &kind.handle()).into(),
        ("", "dict", _) | (_, "SimpleNamespace", _) => {
            let named = arguments.iter().filter_map(|it| if let Value::Named(it) = it { Some(it) } else { None });
            machine.new_map(named.map(|it| (Text::new(&it.0, None).into(), it.1.clone())))
        }
        ("dataclasses" | "", "field" | "Field", [Value::Named(named), ..]) => match named.0.as_str() {
            "default" => named.1.clone(),
            "default_factory" => machine.apply(&named.1, None, &[]),
            _ => Value::Unknown,
        },
        ("pytest", "param", [only] | [only, Value::Named(_), ..]) => only.clone(),
        ("pytest", "param", row) => machine.new_list(row.to_vec()),
        _ => return None,
    })
}

/// Helpers take a selector, a pair or an element, and ask which it is.
fn is_instance(value: &Value, kind: &Handle) -> Option<bool> {
    match (value, kind.name) {
        (Value::Text(_), "str") | (Value::List(_), "tuple") => Some(true),
        (Value::Text(_), "tuple" | "list" | "Locator" | "WebElement") | (Value::List(_), "str" | "WebElement") => {
            Some(false)
        }
        _ => None,
    }
}
