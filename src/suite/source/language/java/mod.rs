//! Java, with JUnit, TestNG and Cucumber-JVM.

mod cases;
mod dialect;
mod lower;
mod lower_class;
mod names;
mod syntax;

use super::{Frame, FrontEnd, Semantics};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::source::cases::{Case, Steps};
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files};
use crate::suite::source::ir::{Expr, Module, Source};
use crate::suite::source::run::value::Value;
use crate::suite::source::run::{Machine, ScopeId};
use crate::suite::source::stack::MAX_FRAMES;
use crate::web::locator::Link;
use crate::web::locator::write::Dialect;
use std::collections::HashSet;
use std::rc::Rc;
use tree_sitter::{Node, Parser, Tree};

pub(super) struct Java;

impl FrontEnd for Java {
    fn name(&self) -> &'static str {
        "java"
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            fields_belong_to_classes: true,
            overloads_methods: true,
            inherits_constructor: false,
            injects_parameters: true,
            list_fills_rest: true,
            maps_give_key_first: true,
            replaces_all: true,
            gets_keyed_data: true,
            has_custom_commands: false,
            has_pattern_literals: false,
            calls_classes: false,
        }
    }

    fn parse(&self, parser: &mut Parser, text: &str) -> Option<Tree> {
        syntax::parse(parser, text)
    }

    fn strings_query(&self) -> &'static str {
        include_str!("../../../../../grammars/java-strings.scm")
    }

    fn lower_module(&self, source: &Source, root: Node) -> Module {
        lower::Java(source).module(root)
    }

    fn lower_expr(&self, source: &Source, node: Node) -> Expr {
        lower::Java(source).expr(node)
    }

    fn holds_tests(&self, files: &Files, file: FileId) -> bool {
        // A class that only inherits its tests still says so in its name.
        regex!(r"(?:Tests?|IT)\.java$").is_match(files.path(file))
            || files.text_passes(file, |text| regex!(r"@(?:Parameterized|Repeated)?Test(?-u:\b)").is_match(text))
    }

    fn drop_unit_tests(&self, files: &Files, test_files: &mut Vec<FileId>) {
        let module = |file: FileId| files.path(file).split_once("src/").map_or("", |(module, _)| module);
        let own = files.ids().filter(|file| files.front_end(*file).is_some_and(|it| it.name() == self.name()));
        let browser_modules: HashSet<&str> = own.filter(|file| files.drives_a_browser(*file)).map(module).collect();
        test_files.retain(|&file| {
            let is_in_a_suite = browser_modules.is_empty() || browser_modules.contains(module(file));
            (is_in_a_suite || regex!("(?i)e2e|test|ui|acceptance").is_match(module(file)))
                && !files.text(file).contains("org.mockito")
        });
    }

    fn is_application(&self, _: &Files, _: FileId) -> bool {
        // Page objects often lie under `src/main`, and no page is written in Java.
        false
    }

    fn files_named_by(&self, files: &Files, test: &TestId) -> Vec<FileId> {
        let class = match test {
            TestId::Method { class, .. } => class.as_str(),
            TestId::Titled { .. } => "",
        };
        // A failed `@BeforeAll` is reported under the class's name alone, which then reads as a method.
        let names = class.split(['.', '$']).chain(test.short_name().split(" > ").take(1));
        names.flat_map(|name| files.named(&format!("{name}.java"))).copied().collect()
    }

    fn list_tests(&self, catalog: &Catalog, file: FileId) -> Vec<Case> {
        cases::list(catalog, file)
    }

    fn fit(&self, files: &Files, reported: &TestId, case: &Case) -> usize {
        cases::fit(files, reported, case)
    }

    fn run_test<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
        cases::run(machine, catalog, case);
    }

    fn load_steps<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId, steps: &mut Steps<'s>) {
        cases::load_steps(machine, catalog, file, steps);
    }

    fn resolve_name<'s>(&self, machine: &mut Machine<'s>, name: &'s str, scope: ScopeId) -> Value<'s> {
        machine.java_name(name, scope)
    }

    fn call_by_name<'s>(
        &self,
        machine: &mut Machine<'s>,
        name: &'s str,
        arguments: &[Value<'s>],
        scope: ScopeId,
    ) -> Value<'s> {
        machine.call_unqualified(name, arguments, scope)
    }

    fn files_used_by(&self, files: &Files, file: FileId) -> Vec<FileId> {
        let classes = regex!(r"\b[A-Z]\w+").find_iter(files.text(file));
        classes.filter_map(|it| files.closest(file, files.named(&format!("{}.java", it.as_str())))).collect()
    }

    fn frames(&self, error: &str) -> Vec<Frame> {
        let found = regex!(r"(?:([\w.]+)\.[\w$]+\.[\w$<>]+\()?([^\s():]+\.java):([0-9]+)").captures_iter(error);
        let frame = |it: regex::Captures| {
            let folder = it.get(1).map(|package| package.as_str().replace('.', "/") + "/").unwrap_or_default();
            Frame { at: it.get_match().start(), path: folder + &it[2], line: it[3].parse().unwrap_or_default() }
        };
        found.take(MAX_FRAMES).map(frame).collect()
    }

    fn is_compile_error(&self, line: &str) -> bool {
        regex!(r"\.java:\[?\d+[,:]").is_match(line)
    }

    fn dialect(&self, text: &str, code: &str, before: &[Link]) -> Rc<dyn Dialect> {
        Rc::new(dialect::JavaDialect::of(text, code, before))
    }
}
