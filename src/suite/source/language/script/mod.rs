//! TypeScript and JavaScript, with Playwright Test, Cypress, Mocha, Jasmine and Cucumber.js.

mod cases;
mod imports;
mod lower;
mod lower_declaration;

use super::{Frame, FrontEnd, Semantics};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::source::cases::{Case, Steps, title_fit};
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files};
use crate::suite::source::ir::{Expr, Module, Source};
use crate::suite::source::run::value::Value;
use crate::suite::source::run::{Machine, ScopeId};
use crate::suite::source::stack::frames_in;
use crate::web::locator::Link;
use crate::web::locator::write::{Dialect, ScriptDialect};
use std::rc::Rc;
use tree_sitter::Node;

pub(super) struct Script;

impl FrontEnd for Script {
    fn name(&self) -> &'static str {
        "script"
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            fields_belong_to_classes: false,
            overloads_methods: false,
            inherits_constructor: true,
            injects_parameters: false,
            list_fills_rest: false,
            maps_give_key_first: false,
            replaces_all: false,
            gets_keyed_data: false,
            has_custom_commands: true,
            has_pattern_literals: true,
            calls_classes: false,
        }
    }

    fn strings_query(&self) -> &'static str {
        include_str!("../../../../../grammars/script-strings.scm")
    }

    fn lower_module(&self, source: &Source, root: Node) -> Module {
        lower::Script(source).module(root)
    }

    fn lower_expr(&self, source: &Source, node: Node) -> Expr {
        lower::Script(source).expr(node)
    }

    fn holds_tests(&self, files: &Files, file: FileId) -> bool {
        let declares =
            regex!(r"(?m)^[ \t]*(?:describe|context|it|specify|test|[a-zA-Z]+Test)(?:\.[a-z]+)*\(\s*['\x22`]");
        files.text_passes(file, |text| declares.is_match(text))
    }

    fn drop_unit_tests(&self, files: &Files, test_files: &mut Vec<FileId>) {
        // A unit test lies beside the file that it tests.
        let tested = |file| files.path(file).replace(".test.", ".").replace(".spec.", ".");
        test_files.retain(|&file| !files.is_outside_suite(file, &tested(file)));
    }

    fn is_application(&self, files: &Files, file: FileId) -> bool {
        files.is_outside_suite(file, files.path(file))
    }

    fn files_named_by(&self, _: &Files, _: &TestId) -> Vec<FileId> {
        Vec::new()
    }

    fn list_tests(&self, catalog: &Catalog, file: FileId) -> Vec<Case> {
        cases::list(catalog, file)
    }

    fn fit(&self, _: &Files, reported: &TestId, case: &Case) -> usize {
        title_fit(reported, &case.id)
    }

    fn run_test<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
        cases::run(machine, catalog, case);
    }

    fn load_steps<'s>(&self, machine: &mut Machine<'s>, _: &'s Catalog, file: FileId, _: &mut Steps<'s>) {
        machine.collect(file);
    }

    fn resolve_name<'s>(&self, _: &mut Machine<'s>, name: &'s str, _: ScopeId) -> Value<'s> {
        Value::library(name)
    }

    fn module(&self, files: &Files, from: FileId, specifier: &str) -> Option<FileId> {
        files.script_module(from, specifier)
    }

    fn files_used_by(&self, files: &Files, file: FileId) -> Vec<FileId> {
        let imports = regex!(r#"(?:from|import|require\()\s*["']([^"'\n]+)["']"#).captures_iter(files.text(file));
        imports.filter_map(|it| files.script_module(file, &it[1])).collect()
    }

    fn frames(&self, error: &str) -> Vec<Frame> {
        frames_in(error, regex!(r"([^\s():]+\.[cm]?[jt]sx?):([0-9]+)"))
    }

    fn is_compile_error(&self, line: &str) -> bool {
        line.contains("SyntaxError")
    }

    fn dialect(&self, _: &str, _: &str, _: &[Link]) -> Rc<dyn Dialect> {
        Rc::new(ScriptDialect)
    }
}
