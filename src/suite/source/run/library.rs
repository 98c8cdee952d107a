//! Calls that leave the repository. This is where a string becomes part of a locator.

use super::Machine;
use super::eval::combinations;
use super::meaning::{self, Meaning, Term};
use super::text::Text;
use super::value::{Handle, Value};
use crate::base::text::camel_case;
use crate::suite::source::files::{FileId, file_name};
use std::rc::Rc;

const MAX_TERMS: usize = 16;

impl<'s> Machine<'s> {
    pub fn call_library(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        self.calling_language().call_library(self, callee, arguments)
    }

    /// Once the language has put the call into the common form.
    pub fn call_outside(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        let special = self.standard_function(callee, arguments).or_else(|| self.runner_function(callee, arguments));
        if let Some(value) = special.or_else(|| self.read_data(callee, arguments)) {
            return value;
        }
        let chains =
            if meaning::is_prose(callee.name) { vec![callee.terms.clone()] } else { self.look_up(callee, arguments) };
        let found =
            Value::either(chains.into_iter().map(|terms| Value::Library(Rc::new(Handle { terms, ..callee.clone() }))));
        let returned = self.call_back(&found, arguments);
        match (callee.name, arguments) {
            ("wrap", [subject, ..]) if !subject.is_opaque() => subject.clone(),
            ("map" | "then" | "until" | "step" | "flatMap" | "withInitial", _)
                if !matches!(returned, Value::Unknown) =>
            {
                returned
            }
            // `open(url, CartPage.class)` and `PageFactory.initElements(driver, CartPage.class)` make a page.
            (name, [.., Value::Class(class)] | [Value::Class(class), ..])
                if makes_instance(name) && !self.caller().calls_classes =>
            {
                Value::Object(self.stand_in(*class))
            }
            ("page", [page @ Value::Object(_)]) => page.clone(),
            _ => found,
        }
    }

    /// Notes what is passed to code that cannot be followed.
    pub(super) fn hand_over(&mut self, name: &'s str, arguments: &[Value<'s>]) {
        self.look_up(&Handle { name, ..Handle::default() }, arguments);
    }

    /// The chains of lookups that a call may end in, each of which is sighted.
    fn look_up(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Vec<Rc<[Term]>> {
        // The frameworks' calls are known by their names in JavaScript.
        let (call, name) =
            (callee.name, if callee.name.contains('_') { camel_case(callee.name) } else { String::new() });
        let callee = &Handle { name: if name.is_empty() { call } else { &name }, ..callee.clone() };
        let is_options = |it: &&Value| matches!(it, Value::Object(_)) || it.handle().root.ends_with("Options");
        let count = arguments.len() - arguments.iter().filter(is_options).count();
        let mut choices = vec![vec![callee.terms.to_vec()]];
        for (index, argument) in arguments.iter().enumerate() {
            if let Value::Object(options) = argument {
                for (_, key, cell) in self.objects[options.0].properties.clone() {
                    if let Some(meaning) = meaning::of_option(callee.name, &key) {
                        let value = self.read(cell);
                        choices.push(self.terms(&value, || meaning));
                    }
                }
            } else {
                choices.push(self.terms(argument, || meaning::of_argument(callee, index, count)));
            }
        }
        // The parent is searched first.
        if callee.name == "within" {
            choices.rotate_left(1);
        }
        if meaning::is_position(callee.name) && !callee.terms.is_empty() {
            choices.push(vec![vec![Term {
                meaning: Meaning::Position,
                text: Rc::new(Text::new("", None)),
                call: None,
            }]]);
        }
        let chains = combinations(choices).into_iter().map(|parts| {
            let terms = parts.concat();
            Rc::from(&terms[terms.len().saturating_sub(MAX_TERMS)..])
        });
        let chains: Vec<Rc<[Term]>> = chains.collect();
        let doubt = usize::from(chains.len() > 1);
        self.doubts += doubt;
        for terms in chains.iter().filter(|terms| !terms.is_empty()) {
            self.sight(terms.clone(), call, meaning::acts(callee));
        }
        self.doubts -= doubt;
        if chains.iter().any(|terms| !terms.is_empty())
            && meaning::allows_absence(callee, arguments.first().and_then(Value::string))
        {
            self.doubt_last_use();
        }
        chains
    }

    /// Marks the calls of the chain that has just ended, such as `cy.get(…).should(…)`.
    fn doubt_last_use(&mut self) {
        let mut lookups = self.trace.sightings.iter_mut().rev().filter(|it| !it.call.is_empty()).take(2).peekable();
        let Some(last) = lookups.peek().and_then(|it| it.terms.last().cloned()) else { return };
        for sighting in lookups.take_while(|it| it.terms.last().is_some_and(|term| term.text.is_same(&last.text))) {
            sighting.is_doubtful = true;
        }
    }

    /// What an argument adds to a chain, for each value that it may have.
    fn terms(&mut self, argument: &Value<'s>, meaning: impl Fn() -> Meaning) -> Vec<Vec<Term>> {
        let options = if let Value::List(_) = argument { self.items(argument) } else { argument.options().to_vec() };
        let mut choices: Vec<Vec<Term>> = Vec::new();
        for option in options {
            match option {
                Value::Library(handle) if !handle.terms.is_empty() => choices.push(handle.terms.to_vec()),
                Value::Text(text) => match meaning() {
                    Meaning::Data => self.trace.data.extend(text.parts().iter().filter_map(|part| part.place)),
                    Meaning::Unknown => {}
                    meaning => choices.push(vec![Term { meaning, text, call: self.call_under_way() }]),
                },
                _ => {}
            }
        }
        if choices.is_empty() { vec![Vec::new()] } else { choices }
    }

    /// A library calls the functions that it is given, presumably with the element at hand.
    fn call_back(&mut self, subject: &Value<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        let mut returned = Value::Unknown;
        for argument in arguments {
            if let Some(closure) = argument.closure() {
                let mut given = vec![Value::Unknown; closure.function.parameters.len().max(1)];
                given[0] = subject.clone();
                returned = self.apply(argument, Some(&Self::WORLD), &given);
            } else if let Some(class) = self.class_of(argument).filter(|class| self.code(*class).name.is_empty()) {
                for function in &self.code(class).methods {
                    let method = self.bind_method(argument, class, function);
                    self.run_function(method, vec![Value::Unknown; function.parameters.len()]);
                }
            }
        }
        returned
    }

    fn read_data(&mut self, callee: &Handle, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        if !callee.terms.is_empty() || callee.owner == "System" {
            return None;
        }
        let first = arguments.first()?;
        match callee.name {
            "getProperty" => self.keyed_value(first),
            "get" | "getString" | "path" | "getOrDefault" if self.caller().gets_keyed_data => self.keyed_value(first),
            "fixture" | "readFile" | "readFileSync" | "readJsonSync" => {
                let name = first.string().unwrap_or_default().trim_end_matches(".json");
                let file = self.files.ending_like(&format!("fixtures/{name}.json")).first().copied()?;
                Some(self.module_value(file))
            }
            _ => None,
        }
    }

    /// The value of a key in the suite's locator files; in those that the test has named, if it is there.
    pub(super) fn keyed_value(&mut self, key: &Value) -> Option<Value<'s>> {
        let all = self.catalog.keyed(key.string()?);
        let is_named = |file: &FileId| self.data_files.contains(file);
        let has_named = all.iter().any(|(file, _)| is_named(file));
        let values = all.iter().filter(|(file, _)| !has_named || is_named(file));
        let value = Value::either(values.map(|(file, literal)| Text::literal(*file, literal).into()));
        self.mention(&value);
        (!all.is_empty()).then_some(value)
    }

    pub(super) fn note_data_file(&mut self, literal: &str) {
        if matches!(literal.rsplit_once('.'), Some((_, "properties" | "json"))) {
            self.data_files.extend(self.files.named(file_name(literal)));
        }
    }
}

fn makes_instance(call: &str) -> bool {
    !matches!(call, "getLogger" | "ignoring" | "assertThrows" | "isInstanceOf" | "instanceOf" | "toBeInstanceOf")
}
