//! Cucumber scenarios, whatever language their steps are in.

use super::Case;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::gherkin::{self, Filled, Phrase, Scenario, Step};
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Place, folder};
use crate::suite::source::ir::{Function, Setting, Span};
use crate::suite::source::run::plan::Moment;
use crate::suite::source::run::text::{HOLE, Text};
use crate::suite::source::run::value::{Closure, Value};
use crate::suite::source::run::{ClassId, Machine};

pub struct Definition<'s> {
    pub pattern: String,
    /// `None` where only the text tells.
    pub is_regex: Option<bool>,
    pub file: FileId,
    pub body: Body<'s>,
}

/// What is defined by marking methods.
#[derive(Default)]
pub struct Steps<'s> {
    pub definitions: Vec<Definition<'s>>,
    /// The `Before` hooks, each with its tag expression.
    pub hooks: Vec<(&'s str, ClassId, &'s Function)>,
}

#[derive(Clone, Copy)]
pub enum Body<'s> {
    Method(ClassId, &'s Function),
    Function(Closure<'s>),
}

/// An outline gives one test for each row.
fn runs<'a, 't>(scenarios: &'a [Scenario<'t>]) -> impl Iterator<Item = (&'a Scenario<'t>, Option<usize>)> {
    scenarios.iter().flat_map(|scenario| scenario.rows().map(move |row| (scenario, row)))
}

pub fn list(catalog: &Catalog, file: FileId) -> Vec<Case> {
    let scenarios = gherkin::scenarios(catalog.files.text(file));
    let cases = runs(&scenarios).enumerate().map(|(index, (scenario, row))| {
        let title = scenario.fill(Phrase { text: scenario.title, start: 0 }, row).text;
        let titles =
            vec![scenario.feature.to_owned(), regex!("<[^<>]+>").replace_all(&title, HOLE.to_string()).into_owned()];
        let id = TestId::Titled { project: String::new(), file: catalog.files.path(file).to_owned(), titles };
        Case { id, file, place: Place { file, span: scenario.span.clone().into() }, index }
    });
    cases.collect()
}

pub fn run<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
    let scenarios = gherkin::scenarios(catalog.files.text(case.file));
    let Some((scenario, row)) = runs(&scenarios).nth(case.index) else { return };
    let mut definitions = load_steps(machine, catalog, scenario);
    // Of two projects that define one step, the closer is this feature's.
    definitions.sort_by_cached_key(|definition| std::cmp::Reverse(catalog.files.closeness(case.file, definition.file)));
    for Step { phrase, table } in &scenario.steps {
        let step = scenario.fill(*phrase, row);
        let takes = |definition: &Definition| arguments(catalog, case.file, definition, &step);
        let key = (folder(catalog.files.path(case.file)).to_owned(), step.text.clone());
        let number = catalog.step_definitions.get(key, || definitions.iter().position(|it| takes(it).is_some()));
        let matched = number.and_then(|number| definitions.get(number)).and_then(|it| Some((it.body, takes(it)?)));
        let Some((body, mut arguments)) = matched else { continue };
        machine.enter(case.file, phrase.start, phrase.text, |machine| {
            for cell in table {
                let span = Span { start: cell.start, end: cell.end() };
                machine.mention(&Text::new(cell.text, Some(Place { file: case.file, span })).into());
            }
            for argument in &arguments {
                machine.mention(argument);
            }
            arguments.extend((!table.is_empty()).then_some(Value::Unknown));
            match body {
                Body::Method(class, method) => machine.run_method(class, class, method, arguments),
                Body::Function(closure) => {
                    if machine.plan.steps_take_fixtures {
                        arguments.insert(0, Value::Fixtures);
                    }
                    machine.apply(&Value::Function(closure), Some(&Machine::WORLD), &arguments);
                }
            }
        });
    }
}

/// Also runs the scenario's `Before` hooks.
fn load_steps<'s>(machine: &mut Machine<'s>, catalog: &'s Catalog, scenario: &Scenario) -> Vec<Definition<'s>> {
    let (files, mut steps) = (&catalog.files, Steps::default());
    for &file in catalog.step_files() {
        if let Some(front_end) = files.front_end(file) {
            front_end.load_steps(machine, catalog, file, &mut steps);
        }
    }
    let Steps { mut definitions, hooks } = steps;
    definitions.extend(machine.plan.steps.iter().map(|(pattern, body)| {
        let file = machine.home(*body);
        let is_literal = files.front_end(file).is_some_and(|it| it.semantics().has_pattern_literals);
        let written = if is_literal { pattern.place.map(|place| files.source(place)) } else { None };
        let is_regex =
            written.map(|it| it.starts_with('/')).filter(|is_regex| *is_regex || !pattern.value.starts_with('^'));
        let flags = if written.is_some_and(|it| it.ends_with("/i")) { "(?i)" } else { "" };
        Definition {
            pattern: flags.to_owned() + &pattern.value.replace(HOLE, ".*"),
            is_regex,
            file,
            body: Body::Function(*body),
        }
    }));
    for (_, class, method) in hooks.into_iter().filter(|(tags, ..)| scenario.is_selected_by(tags)) {
        machine.run_method(class, class, method, vec![Value::Unknown; method.parameters.len()]);
    }
    for hook in machine.plan.hooks.clone().into_iter().filter(|hook| hook.moment < Moment::After) {
        if hook.call.name.starts_with("Before") && scenario.is_selected_by(&hook.condition) {
            machine.run_body(hook.call, hook.body);
        }
    }
    definitions
}

/// What a definition takes from a step, if it matches.
fn arguments<'s>(catalog: &Catalog, file: FileId, definition: &Definition, step: &Filled) -> Option<Vec<Value<'s>>> {
    let written = &definition.pattern;
    if !gherkin::may_match(written, &step.text) {
        return None;
    }
    let looks_like_regex = || regex!(r"^\^|\$$|\(\.[*+]|\(\[|\(\\[dwS]").is_match(written);
    let is_regex = definition.is_regex.unwrap_or_else(looks_like_regex);
    let pattern = match definition.is_regex {
        _ if !is_regex => gherkin::expression_pattern(written),
        Some(_) => written.clone(),
        None => format!("^(?:{written})$"),
    };
    let found = catalog.pattern(&pattern)?.captures(&step.text)?;
    // `{string}` has a group for each kind of quote.
    let groups = found.iter().skip(1).filter(|group| is_regex || group.is_some());
    let value = |group: regex::Match| {
        let mut text =
            Text::new(group.as_str(), step.written_at(&group.range()).map(|at| Place { file, span: at.into() }));
        text.setting = Setting::Argument;
        text.into()
    };
    Some(groups.map(|group| group.map_or(Value::Null, value)).collect())
}
