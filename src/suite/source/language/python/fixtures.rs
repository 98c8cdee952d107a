//! pytest's fixtures: which one a parameter names, and what it gives.

use super::imports;
use crate::base::text::regex;
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::FileId;
use crate::suite::source::ir::{Annotation, Function, Pattern};
use crate::suite::source::run::value::{Closure, Value};
use crate::suite::source::run::{ClassId, Machine};

/// Those that one test can see, nearest first.
pub struct Fixtures<'s>(Vec<Fixture<'s>>);

struct Fixture<'s> {
    name: &'s str,
    body: Closure<'s>,
    is_automatic: bool,
    is_started: bool,
    value: Option<Value<'s>>,
}

impl<'s> Fixture<'s> {
    fn of(body: Closure<'s>) -> Option<Self> {
        let options = body.function.annotations.iter().find(|it| it.name == "fixture")?.text.as_deref()?;
        let named = regex!(r#"\bname\s*=\s*["'](\w+)"#).captures(options).and_then(|found| found.get(1));
        Some(Self {
            name: named.map_or(&body.function.name, |name| name.as_str()),
            body,
            is_automatic: regex!(r"\bautouse\s*=\s*True").is_match(options),
            is_started: false,
            value: None,
        })
    }
}

impl<'s> Fixtures<'s> {
    pub fn visible_from(
        machine: &mut Machine<'s>,
        catalog: &'s Catalog,
        file: FileId,
        this: Option<&(ClassId, Value<'s>)>,
    ) -> Self {
        let (files, mut bodies) = (&catalog.files, Vec::new());
        if let Some((class, this)) = this {
            for &owner in machine.lineage(*class).iter() {
                let methods = machine.code(owner).methods.iter().filter(|it| !it.annotations.is_empty());
                bodies.extend(methods.map(|method| machine.bind_method(this, owner, method)));
            }
        }
        let mut homes = [vec![file], imports::conftests(files, file)].concat();
        homes.extend(homes.clone().into_iter().flat_map(|home| imports::plugins(files, home)));
        for home in homes {
            bodies.extend(machine.functions_of(home).into_iter().rev());
            // A fixture that is imported counts as the file's own.
            let imported = imports::used_by(files, home).into_iter();
            for used in imported.filter(|it| !files.path(*it).ends_with("conftest.py")) {
                if files.text_passes(used, |text| text.contains("fixture")) {
                    let is_named = |it: &Closure| {
                        files.text(home).contains(&it.function.name) || !files.module(home).reexports.is_empty()
                    };
                    bodies.extend(machine.functions_of(used).into_iter().filter(is_named));
                }
            }
        }
        Self(bodies.into_iter().filter_map(Fixture::of).collect())
    }

    /// Those that run by themselves, and those that a mark on the file, the class or the test names.
    pub fn start_unasked(
        &mut self,
        machine: &mut Machine<'s>,
        text: &'s str,
        class: Option<ClassId>,
        test: &'s Function,
    ) {
        let lineage = class.map(|class| machine.lineage(class)).unwrap_or_default();
        let marks = lineage.iter().flat_map(|it| &machine.code(*it).annotations).chain(&test.annotations);
        let lists = marks.filter(|it: &&Annotation| it.name == "usefixtures").filter_map(|it| it.text.as_deref());
        let of_file = regex!(r"(?m)^pytestmark\b(?:.|\n[ \t])*?usefixtures(\([^)]*)").captures(text);
        let lists = of_file.and_then(|it| it.get(1)).map(|it| it.as_str()).into_iter().chain(lists);
        let marked = lists.flat_map(|list| regex!(r"\w+").find_iter(list)).map(|name| name.as_str());
        let names: Vec<&str> =
            self.0.iter().rev().filter(|it| it.is_automatic).map(|it| it.name).chain(marked).collect();
        for name in names {
            self.value(machine, name);
        }
    }

    /// Runs a test or a fixture, after the fixtures that it asks for.
    pub fn run(&mut self, machine: &mut Machine<'s>, body: Closure<'s>) -> Value<'s> {
        let given = body.function.parameters.iter().map(|parameter| match &parameter.pattern {
            // The rows of a parameterised test stand as its defaults.
            Pattern::Name(name) if parameter.value.is_none() => self.value(machine, name),
            _ => Value::Null,
        });
        let (arguments, mut result) = (given.collect(), Value::Unknown);
        machine.enter(machine.home(body), body.function.span.start, &body.function.name, |machine| {
            result = machine.run_function(body, arguments);
        });
        result
    }

    /// One that asks for its own name gets the one that it overrides.
    fn value(&mut self, machine: &mut Machine<'s>, name: &'s str) -> Value<'s> {
        let is_usable = |it: &Fixture| it.name == name && (!it.is_started || it.value.is_some());
        let Some(at) = self.0.iter().position(is_usable) else { return Value::library(name) };
        if !std::mem::replace(&mut self.0[at].is_started, true) {
            self.0[at].value = Some(self.run(machine, self.0[at].body));
        }
        self.0[at].value.clone().unwrap_or_default()
    }
}
