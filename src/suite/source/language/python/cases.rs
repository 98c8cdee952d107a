//! pytest's tests: functions, and the methods of classes.

use super::fixtures::Fixtures;
use crate::base::test_id::TestId;
use crate::suite::source::cases::Case;
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Place};
use crate::suite::source::ir::{Class, Expr};
use crate::suite::source::run::value::{Closure, Value};
use crate::suite::source::run::{ClassId, Machine};

const SET_UPS: [&str; 5] = ["setUpClass", "setup_class", "setup", "setup_method", "setUp"];
const MAX_NESTING: usize = 8;

struct Test<'s> {
    titles: Vec<String>,
    class: Option<ClassId>,
    body: Closure<'s>,
}

pub fn list(catalog: &Catalog, file: FileId) -> Vec<Case> {
    let mut machine = Machine::new(catalog);
    let tests = tests(&mut machine, catalog, file).into_iter().enumerate();
    let cases = tests.map(|(index, Test { titles, body, .. })| {
        let id = TestId::Titled { project: String::new(), file: catalog.files.path(file).to_owned(), titles };
        Case { id, file, place: Place { file: machine.home(body), span: body.function.span }, index }
    });
    cases.collect()
}

/// The source knows no row, and a name may come without its classes.
pub fn fit(reported: &TestId, own: &TestId) -> usize {
    let reported = match reported {
        TestId::Titled { titles, .. } => titles.join("::"),
        TestId::Method { class, method } => format!("{}::{method}", class.rsplit('.').next().unwrap_or_default()),
    };
    let reported: Vec<&str> = reported.split('[').next().unwrap_or_default().split("::").collect();
    let TestId::Titled { titles, .. } = own else { return 0 };
    let shared = titles.iter().rev().zip(reported.iter().rev()).take_while(|(own, other)| own == *other).count();
    2 * shared + usize::from(shared == titles.len())
}

pub fn run<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
    let Some(Test { class, body, .. }) = tests(machine, catalog, case.file).into_iter().nth(case.index) else { return };
    let this = class.map(|class| (class, Value::Object(machine.stand_in(class))));
    let mut fixtures = Fixtures::visible_from(machine, catalog, case.file, this.as_ref());
    fixtures.start_unasked(machine, catalog.files.text(case.file), class, body.function);
    let mut bodies = vec![body];
    if let Some((class, this)) = &this {
        let names = SET_UPS.into_iter().chain([body.function.name.as_str()]);
        bodies = names.filter_map(|name| machine.method(this, *class, name, None)).collect();
    }
    for body in bodies {
        fixtures.run(machine, body);
    }
}

fn tests<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId) -> Vec<Test<'s>> {
    let mut tests = Vec::new();
    for body in machine.functions_of(file).into_iter().filter(|it| is_test(*it)) {
        tests.retain(|known: &Test| known.titles != [body.function.name.as_str()]);
        tests.push(Test { titles: vec![body.function.name.clone()], class: None, body });
    }
    for code in catalog.files.module(file).classes() {
        if let Some(Value::Class(class)) = machine.export(file, &code.name) {
            add_methods(machine, class, &[], &mut tests);
        }
    }
    tests
}

fn is_test(Closure { function, .. }: Closure) -> bool {
    function.name.starts_with("test") && function.annotations.iter().all(|it| it.name != "fixture")
}

fn add_methods<'s>(machine: &mut Machine<'s>, class: ClassId, outer: &[String], tests: &mut Vec<Test<'s>>) {
    let (code, lineage) = (machine.code(class), machine.lineage(class));
    let is_collected = code.name.starts_with("Test") || lineage.iter().any(|it| is_a_test_case(machine.code(*it)));
    if !is_collected || outer.len() > MAX_NESTING {
        return;
    }
    let (titles, mut seen) = ([outer, std::slice::from_ref(&code.name)].concat(), std::collections::HashSet::new());
    for &owner in lineage.iter() {
        for method in machine.code(owner).methods.iter().filter(|method| seen.insert(&method.name)) {
            let body = machine.bind_method(&Value::Unknown, owner, method);
            let titles = [&titles[..], std::slice::from_ref(&method.name)].concat();
            tests.extend(is_test(body).then_some(Test { titles, class: Some(class), body }));
        }
    }
    for nested in &code.nested {
        if let Some(nested) = machine.nested_class(class, &nested.name) {
            add_methods(machine, nested, &titles, tests);
        }
    }
}

/// A subclass of `TestCase` or its like may have any name.
fn is_a_test_case(class: &Class) -> bool {
    class.parents.iter().any(|it| matches!(it, Expr::Name(name) | Expr::Member(_, name) if name.ends_with("Case")))
}
