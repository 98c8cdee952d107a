//! What a script tells its test runner: groups, hooks, tests, fixtures, steps and commands.

use super::text::{HOLE, Text};
use super::value::{Closure, Handle, Value};
use super::{CellId, Hop, Machine};
use crate::suite::source::files::FileId;
use std::rc::Rc;

const MAX_TESTS: usize = 5000;

#[derive(Default)]
pub struct Plan<'s> {
    pub tests: Vec<Test<'s>>,
    pub hooks: Vec<Hook<'s>>,
    pub steps: Vec<(Rc<Text>, Closure<'s>)>,
    /// Whether steps take Playwright's fixtures first.
    pub steps_take_fixtures: bool,
    commands: Vec<(String, Closure<'s>)>,
    fixtures: Vec<Fixture<'s>>,
    open_groups: Vec<Group>,
    group_count: usize,
    is_collecting: bool,
    has_commands: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Group {
    number: usize,
    pub title: String,
}

#[derive(Clone)]
pub struct Test<'s> {
    pub groups: Vec<Group>,
    /// With a hole for what is only known at run time.
    pub title: String,
    pub body: Closure<'s>,
    pub call: Hop<'s>,
}

#[derive(Clone)]
pub struct Hook<'s> {
    pub groups: Vec<Group>,
    pub moment: Moment,
    /// Cucumber's tag expression, or a title.
    pub condition: String,
    pub body: Closure<'s>,
    pub call: Hop<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    BeforeAll,
    BeforeEach,
    After,
}

struct Fixture<'s> {
    name: String,
    definition: CellId,
    is_started: bool,
    value: Option<Value<'s>>,
}

impl Moment {
    /// From the name of a hook function or annotation.
    pub fn of(name: &str) -> Option<Self> {
        match name {
            "before" | "beforeAll" | "suiteSetup" | "BeforeAll" | "BeforeClass" | "BeforeSuite" | "BeforeTest" => {
                Some(Self::BeforeAll)
            }
            "beforeEach" | "Before" | "BeforeEach" | "BeforeMethod" => Some(Self::BeforeEach),
            "after" | "afterAll" | "afterEach" | "After" | "AfterAll" | "AfterEach" | "AfterMethod" | "AfterClass" => {
                Some(Self::After)
            }
            _ => None,
        }
    }
}

impl<'s> Plan<'s> {
    pub(super) fn provide(&mut self, fixture: usize, value: Value<'s>) {
        self.fixtures[fixture].value = Some(value);
    }
}

pub fn is_step_keyword(name: &str) -> bool {
    matches!(name, "Given" | "When" | "Then" | "And" | "But" | "Step" | "defineStep")
}

impl<'s> Machine<'s> {
    /// Runs the top level of a file, which fills the plan.
    pub fn collect(&mut self, file: FileId) {
        let was_collecting = std::mem::replace(&mut self.plan.is_collecting, true);
        self.fuel = self.fuel.max(super::FUEL / 2);
        self.run_module(file);
        self.plan.is_collecting = was_collecting;
    }

    pub(super) fn runner_function(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        let body = arguments.iter().rev().find_map(Value::closure);
        let title = arguments.first().and_then(|first| first.texts().next());
        let (call, groups) = (self.trace.hops[self.hop?], self.plan.open_groups.clone());
        match (callee.name, arguments, body) {
            ("extend", [Value::Object(definitions)], _) => {
                let fixtures = self.objects[definitions.0].properties.iter().cloned();
                let new = |(_, name, definition)| Fixture { name, definition, is_started: false, value: None };
                self.plan.fixtures.extend(fixtures.map(new));
                return Some(Value::library("test"));
            }
            ("createBdd", ..) => {
                self.plan.steps_take_fixtures = true;
                return None;
            }
            ("add" | "addQuery" | "addCommand", _, Some(body))
                if callee.name != "add" || callee.owner == "Commands" =>
            {
                self.plan.commands.push((title?.value.clone(), body));
            }
            ("addAll", [.., Value::Object(commands)], _) if callee.owner == "Commands" => {
                let entries = self.entries(*commands);
                self.plan
                    .commands
                    .extend(entries.iter().filter_map(|(name, it)| Some((name.string()?.to_owned(), it.closure()?))));
            }
            (name, _, Some(body)) if is_step_keyword(name) => self.plan.steps.push((title?.clone(), body)),
            (name, _, Some(body)) if self.plan.is_collecting => {
                let title = title.map_or_else(|| HOLE.to_string(), |title| title.value.clone());
                let is_titled =
                    matches!(arguments, [first, _, ..] if first.is_opaque() || first.texts().next().is_some());
                let is_group =
                    |name: &str| matches!(name, "describe" | "context" | "suite" | "fdescribe" | "xdescribe");
                if let Some(moment) = Moment::of(name) {
                    let tags = self.property(&arguments[0], "tags");
                    let condition = tags.as_ref().and_then(Value::string).map_or(title, str::to_owned);
                    self.plan.hooks.push(Hook { groups, moment, condition, body, call });
                } else if [callee.root, callee.owner, name].into_iter().any(is_group) {
                    self.collect_group(if is_titled { title } else { String::new() }, body);
                } else if matches!(name, "forEach" | "map" | "then" | "each" | "times") && !is_titled {
                    return None;
                } else if is_titled && !matches!(name, "on" | "overwrite") && self.plan.tests.len() < MAX_TESTS {
                    self.plan.tests.push(Test { groups, title, body, call });
                }
            }
            _ => return self.cypress_alias(callee, arguments).or_else(|| self.command(callee, arguments)),
        }
        Some(Value::Unknown)
    }

    fn collect_group(&mut self, title: String, body: Closure<'s>) {
        self.plan.group_count += 1;
        self.plan.open_groups.push(Group { number: self.plan.group_count, title });
        self.run_function(body, vec![Value::Unknown; body.function.parameters.len()]);
        self.plan.open_groups.pop();
    }

    fn cypress_alias(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        let name = arguments.first()?.string().filter(|_| callee.root == "cy")?;
        if callee.name == "as" {
            self.put(&Self::WORLD, &arguments[0], Value::Library(Rc::new(callee.clone())));
        }
        self.property(&Self::WORLD, name.strip_prefix('@')?)
    }

    /// A custom command has no import that leads to it, so the files that add commands are run first.
    fn command(&mut self, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Option<Value<'s>> {
        if !matches!(callee.root, "cy" | "browser" | "$") || !self.caller().has_custom_commands {
            return None;
        }
        if !std::mem::replace(&mut self.plan.has_commands, true) {
            let (frame, hooks) = (std::mem::take(&mut self.frame), self.plan.hooks.len());
            self.catalog.command_files().iter().for_each(|file| self.collect(*file));
            self.plan.hooks.truncate(hooks);
            self.frame = frame;
        }
        let from = self.trace.hops[self.hop?].file;
        let named = self.plan.commands.iter().filter(|(name, _)| name == callee.name).map(|(_, body)| *body);
        let body = named.max_by_key(|body| self.files.closeness(from, self.home(*body)))?;
        let subject = Value::Library(Rc::new(callee.clone()));
        let takes_subject =
            callee.root == "cy" && callee.owner != "cy" && body.function.parameters.len() > arguments.len();
        let given: Vec<_> =
            takes_subject.then(|| subject.clone()).into_iter().chain(arguments.iter().cloned()).collect();
        Some(match self.apply(&Value::Function(body), Some(&subject), &given) {
            Value::Unknown => subject,
            result => result,
        })
    }

    /// Sets a fixture up. One that asks for its own name gets the definition before it.
    pub(super) fn fixture(&mut self, name: &str) -> Option<Value<'s>> {
        let is_usable = |it: &Fixture| it.name == name && (!it.is_started || it.value.is_some());
        let index = self.plan.fixtures.iter().rposition(is_usable)?;
        if !std::mem::replace(&mut self.plan.fixtures[index].is_started, true) {
            let definition = self.read(self.plan.fixtures[index].definition);
            match self
                .items(&definition)
                .first()
                .filter(|_| matches!(definition, Value::List(_)))
                .unwrap_or(&definition)
            {
                setup @ Value::Function(_) => {
                    self.apply(setup, None, &[Value::Fixtures, Value::Provide(index), Value::Unknown]);
                }
                // An option, which the configuration may set otherwise.
                _ => self.plan.provide(index, Value::Unknown),
            }
        }
        self.plan.fixtures[index].value.clone()
    }

    /// Each test gets its fixtures anew.
    pub fn forget_fixtures(&mut self) {
        for fixture in &mut self.plan.fixtures {
            (fixture.is_started, fixture.value) = (false, None);
        }
    }

    pub fn start_automatic_fixtures(&mut self) {
        for index in 0..self.plan.fixtures.len() {
            let definition = self.read(self.plan.fixtures[index].definition);
            let options = self.items(&definition).get(1).cloned().unwrap_or_default();
            if self.property(&options, "auto").is_some_and(|auto| auto.truth() == Some(true)) {
                self.fixture(&self.plan.fixtures[index].name.clone());
            }
        }
    }
}
