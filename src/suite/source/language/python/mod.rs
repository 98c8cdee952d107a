//! Python, with pytest.

mod cases;
mod dialect;
mod fixtures;
mod imports;
mod library;
mod lower;
mod lower_class;
mod lower_statement;

use super::{Frame, FrontEnd, Semantics};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::source::cases::{Case, Steps};
use crate::suite::source::catalog::Catalog;
use crate::suite::source::files::{FileId, Files};
use crate::suite::source::ir::{Expr, Module, Source};
use crate::suite::source::run::value::{Handle, Value};
use crate::suite::source::run::{Machine, ScopeId};
use crate::suite::source::stack::frames_in;
use crate::web::locator::Link;
use crate::web::locator::write::Dialect;
use std::rc::Rc;
use tree_sitter::Node;

pub(super) struct Python;

impl FrontEnd for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn semantics(&self) -> Semantics {
        Semantics {
            fields_belong_to_classes: false,
            overloads_methods: false,
            inherits_constructor: true,
            injects_parameters: true,
            list_fills_rest: false,
            maps_give_key_first: true,
            replaces_all: true,
            gets_keyed_data: false,
            has_custom_commands: false,
            has_pattern_literals: false,
            calls_classes: true,
        }
    }

    fn strings_query(&self) -> &'static str {
        include_str!("../../../../../grammars/python-strings.scm")
    }

    fn lower_module(&self, source: &Source, root: Node) -> Module {
        lower::Python::new(source).module(root)
    }

    fn lower_expr(&self, source: &Source, node: Node) -> Expr {
        lower::Python::new(source).expr(node)
    }

    fn holds_tests(&self, files: &Files, file: FileId) -> bool {
        regex!(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$").is_match(files.path(file))
    }

    fn drop_unit_tests(&self, files: &Files, test_files: &mut Vec<FileId>) {
        imports::keep_browser_tests(files, test_files);
    }

    fn is_application(&self, files: &Files, file: FileId) -> bool {
        // Page objects may lie anywhere, but what serves pages drives no browser.
        let serves = regex!(r"(?m)^(?:from|import) (?:django|flask|fastapi|starlette|streamlit|dash|tornado)\b");
        !crate::suite::source::ownership::is_test_path(files.path(file))
            && !self.holds_tests(files, file)
            && files.text_passes(file, |text| serves.is_match(text))
            && !files.drives_a_browser(file)
    }

    fn files_named_by(&self, _: &Files, _: &TestId) -> Vec<FileId> {
        Vec::new()
    }

    fn list_tests(&self, catalog: &Catalog, file: FileId) -> Vec<Case> {
        cases::list(catalog, file)
    }

    fn fit(&self, _: &Files, reported: &TestId, case: &Case) -> usize {
        cases::fit(reported, &case.id)
    }

    fn run_test<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case) {
        cases::run(machine, catalog, case);
    }

    fn load_steps<'s>(&self, _: &mut Machine<'s>, _: &'s Catalog, _: FileId, _: &mut Steps<'s>) {}

    fn resolve_name<'s>(&self, machine: &mut Machine<'s>, name: &'s str, scope: ScopeId) -> Value<'s> {
        machine.export(machine.file(scope), name).unwrap_or_else(|| Value::library(name))
    }

    fn call_library<'s>(&self, machine: &mut Machine<'s>, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        library::call(machine, callee, arguments)
    }

    fn module(&self, files: &Files, from: FileId, specifier: &str) -> Option<FileId> {
        imports::module(files, from, specifier)
    }

    fn import<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, from: FileId, what: &'s str) -> Value<'s> {
        imports::value(machine, catalog, from, what)
    }

    fn files_used_by(&self, files: &Files, file: FileId) -> Vec<FileId> {
        imports::used_by(files, file)
    }

    fn frames(&self, error: &str) -> Vec<Frame> {
        let mut frames = frames_in(error, regex!(r#"([^\s():"]+\.py)(?::|", line )([0-9]+)"#));
        frames.retain(|frame| !regex!(r"-packages[/\\]|[/\\][Ll]ib[/\\](?:python[\d.]+/)").is_match(&frame.path));
        frames
    }

    fn is_compile_error(&self, line: &str) -> bool {
        regex!(r"\b(?:Syntax|Indentation)Error").is_match(line)
    }

    fn dialect(&self, _: &str, _: &str, _: &[Link]) -> Rc<dyn Dialect> {
        Rc::new(dialect::PythonDialect)
    }
}
