//! Playwright, Cypress, Mocha and Jasmine tests.

use crate::base::test_id::TestId;
use crate::suite::source::cases::Case;
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files, Place};
use crate::suite::source::ir::Span;
use crate::suite::source::run::Machine;
use crate::suite::source::run::plan::{Moment, Test};

/// Cypress runs one of these before every spec.
const SUPPORT_FILES: [&str; 4] = ["support/e2e.ts", "support/e2e.js", "support/index.ts", "support/index.js"];

pub fn list(catalog: &Catalog, file: FileId) -> Vec<Case> {
    let mut machine = Machine::new(catalog);
    machine.collect(file);
    let cases = machine.plan.tests.iter().enumerate().map(|(index, test)| {
        let titles = test.groups.iter().map(|group| &group.title).chain([&test.title]);
        let titles = titles.filter(|title| !title.is_empty()).cloned().collect();
        let id = TestId::Titled { project: String::new(), file: catalog.files.path(file).to_owned(), titles };
        Case { id, file, place: whole_call(&catalog.files, test, machine.home(test.body)), index }
    });
    cases.collect()
}

pub fn run<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
    machine.collect(case.file);
    let Some(test) = machine.plan.tests.get(case.index).cloned() else { return };
    let own_hooks = machine.plan.hooks.len();
    if let Some(support) = SUPPORT_FILES.iter().find_map(|name| catalog.files.above(case.file, name))
        && catalog.files.path(support).contains("cypress")
    {
        machine.collect(support);
        machine.plan.hooks.rotate_left(own_hooks);
    }
    let mut hooks = machine.plan.hooks.clone();
    hooks.retain(|hook| test.groups.starts_with(&hook.groups));
    hooks.sort_by_key(|hook| hook.groups.len());
    let run_hooks = |machine: &mut Machine<'s>, moment| {
        hooks.iter().filter(|hook| hook.moment == moment).for_each(|hook| machine.run_body(hook.call, hook.body));
    };
    machine.enter(test.call.file, test.call.at, test.call.name, Machine::start_automatic_fixtures);
    run_hooks(machine, Moment::BeforeAll);
    // A test may use a page that an earlier one left in a variable.
    let mut earlier = machine.plan.tests[..case.index].to_vec();
    earlier.retain(|before| before.body.function.assigns);
    machine.unseen(|machine| earlier.iter().for_each(|before| machine.run_body(before.call, before.body)));
    machine.forget_fixtures();
    run_hooks(machine, Moment::BeforeEach);
    machine.run_body(test.call, test.body);
    run_hooks(machine, Moment::After);
}

/// From the start of the line of `test(` to the bracket after its function.
fn whole_call(files: &Files, test: &Test, home: FileId) -> Place {
    let (source, function) = (files.text(home), test.body.function.span);
    let Some(before) = source.get(..test.call.at).filter(|_| home == test.call.file && test.call.at < function.start)
    else {
        return Place { file: home, span: function };
    };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let closing = source.get(function.end..).and_then(|rest| rest.find(')')).map_or(0, |at| at + 1);
    Place { file: home, span: Span { start: before.len() - line.trim_start().len(), end: function.end + closing } }
}
