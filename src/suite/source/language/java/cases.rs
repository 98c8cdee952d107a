//! JUnit and TestNG tests, and Cucumber-JVM steps.

use crate::base::test_id::TestId;
use crate::suite::source::cases::{Body, Case, Definition, Steps};
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files, Place};
use crate::suite::source::ir::{Annotation, Function, FunctionKind};
use crate::suite::source::run::plan::{Moment, is_step_keyword};
use crate::suite::source::run::value::Value;
use crate::suite::source::run::{ClassId, Machine};

struct Test<'s> {
    class_name: String,
    /// The class that runs it, after those that it is nested in.
    nesting: Vec<ClassId>,
    owner: ClassId,
    method: &'s Function,
}

pub fn list(catalog: &Catalog, file: FileId) -> Vec<Case> {
    let mut machine = Machine::new(catalog);
    let tests = tests(&mut machine, catalog, file).into_iter().enumerate();
    let cases = tests.map(|(index, Test { class_name, owner, method, .. })| {
        let bound = machine.bind_method(&Value::Unknown, owner, method);
        let place = Place { file: machine.home(bound), span: method.span };
        Case { id: TestId::Method { class: class_name, method: method.name.clone() }, file, place, index }
    });
    cases.collect()
}

pub fn run<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
    let Some(test) = tests(machine, catalog, case.file).into_iter().nth(case.index) else { return };
    let Some(&class) = test.nesting.last() else { return };
    let mut hooks = Vec::new();
    for &runner in &test.nesting {
        for (owner, method) in methods(machine, runner).into_iter().rev() {
            let by_name = (method.name == "setUp").then_some(Moment::BeforeEach);
            let moment = method.annotations.iter().find_map(|annotation| Moment::of(&annotation.name)).or(by_name);
            hooks.extend(moment.map(|moment| (moment, runner, owner, method)));
        }
    }
    hooks.sort_by_key(|(moment, ..)| *moment);
    let at = hooks.partition_point(|(moment, ..)| *moment < Moment::After);
    hooks.insert(at, (Moment::BeforeEach, class, test.owner, test.method));
    for (_, runner, owner, method) in hooks {
        machine.run_method(runner, owner, method, vec![Value::Unknown; method.parameters.len()]);
    }
}

pub fn fit(files: &Files, reported: &TestId, case: &Case) -> usize {
    let annotations = files.source(case.place).split(" void ").next().unwrap_or_default();
    let (id, has_display_name) = (&case.id, annotations.contains(&format!("\"{}\"", reported.short_name())));
    let plain = |id: &TestId| TestId::parse(&id.to_string().replace('$', ".").replace(" > ", "."));
    if plain(reported).names(&plain(id)) {
        2
    } else {
        usize::from(has_display_name || plain(reported).short_name() == id.short_name())
    }
}

pub fn load_steps<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId, steps: &mut Steps<'s>) {
    let files = &catalog.files;
    for class in classes(machine, catalog, file).into_iter().filter_map(|mut nesting| nesting.pop()) {
        let known = steps.definitions.len();
        for method in &machine.code(class).methods {
            for annotation in &method.annotations {
                if is_step_keyword(&annotation.name)
                    && let Some(pattern) = annotation.text.clone()
                {
                    steps.definitions.push(Definition {
                        pattern,
                        is_regex: None,
                        file,
                        body: Body::Method(class, method),
                    });
                } else if annotation.name == "Before" && files.text(file).contains("cucumber") {
                    let tags = annotation.text.as_deref().unwrap_or_default();
                    steps.hooks.push((tags, class, method));
                }
            }
        }
        // Steps written as lambdas are declared by the constructor.
        if steps.definitions.len() == known && files.text(file).contains("java8") {
            machine.enter(file, 0, "", |machine| _ = machine.stand_in(class));
        }
    }
}

/// The classes of a file, each after those that it is nested in.
fn classes<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId) -> Vec<Vec<ClassId>> {
    let top = catalog.files.module(file).classes().filter_map(|class| match machine.export(file, &class.name) {
        Some(Value::Class(class)) => Some(vec![class]),
        _ => None,
    });
    let (mut all, mut next): (Vec<_>, _) = (top.collect(), 0);
    while let Some((nesting, class)) = all.get(next).and_then(|it| Some((it.clone(), *it.last()?))) {
        next += 1;
        for nested in &machine.code(class).nested {
            all.extend(machine.nested_class(class, &nested.name).map(|inner| [&nesting[..], &[inner]].concat()));
        }
    }
    all
}

fn tests<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId) -> Vec<Test<'s>> {
    let package = &catalog.files.module(file).package;
    let is_marked = |annotations: &[Annotation]| {
        annotations
            .iter()
            .any(|it| it.name.ends_with("Test") && Moment::of(&it.name).is_none() && it.name != "AfterTest")
    };
    let mut tests = Vec::new();
    for nesting in classes(machine, catalog, file) {
        let Some(&class) = nesting.last().filter(|class| !machine.code(**class).is_abstract) else { continue };
        let names: Vec<&str> = nesting.iter().map(|class| machine.code(*class).name.as_str()).collect();
        let class_name = format!("{package}.{}", names.join("$")).trim_start_matches('.').to_owned();
        for (owner, method) in methods(machine, class) {
            // TestNG's `@Test` on a class, and JUnit 3's names, make tests of plain methods.
            let is_plain = method.kind == FunctionKind::Plain
                && method.returns.as_ref().is_some_and(|it| it.name == "void")
                && method.annotations.iter().all(|it| Moment::of(&it.name).is_none());
            let is_implied =
                machine.code(owner).annotations.iter().any(|it| it.name == "Test") || method.name.starts_with("test");
            if is_marked(&method.annotations) || (is_plain && is_implied) {
                tests.push(Test { class_name: class_name.clone(), nesting: nesting.clone(), owner, method });
            }
        }
    }
    tests
}

/// A class's own methods, then those that it inherits and does not override.
fn methods<'s>(machine: &mut Machine<'s>, class: ClassId) -> Vec<(ClassId, &'s Function)> {
    let mut methods: Vec<(ClassId, &Function)> = Vec::new();
    let mut signatures = std::collections::HashSet::new();
    for &owner in machine.lineage(class).iter() {
        let own = machine.code(owner).methods.iter();
        methods
            .extend(own.filter(|it| signatures.insert((&it.name, it.parameters.len()))).map(|method| (owner, method)));
    }
    methods
}
