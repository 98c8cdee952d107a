//! The seam for languages. Each is a folder with a front end, and one line in each `match` here.

mod java;
mod python;
mod script;

use super::cases::{Case, Steps};
use super::catalog::Catalog;
use super::files::{FileId, Files};
use super::ir::{Expr, Module, Source};
use super::run::value::{Handle, Value};
use super::run::{Machine, ScopeId};
use crate::base::test_id::TestId;
use crate::web::locator::Link;
use crate::web::locator::write::Dialect;
use std::rc::Rc;
use std::sync::OnceLock;
use tree_sitter::{Node, Parser, Query, Tree};

/// One for each grammar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Python,
    TypeScript,
    /// Also reads JavaScript, which may hold JSX whatever its extension.
    Tsx,
}

/// For where no file tells the language.
pub(super) const FRONT_ENDS: [&dyn FrontEnd; 3] = [&java::Java, &python::Python, &script::Script];

/// All that differs between languages in reading a suite.
pub(super) trait FrontEnd: Sync {
    fn name(&self) -> &'static str;
    fn semantics(&self) -> Semantics;

    fn parse(&self, parser: &mut Parser, text: &str) -> Option<Tree> {
        parser.parse(text, None)
    }
    /// The tree-sitter query for strings, the calls that take them and the members that hold them.
    fn strings_query(&self) -> &'static str;
    fn lower_module(&self, source: &Source, root: Node) -> Module;
    fn lower_expr(&self, source: &Source, node: Node) -> Expr;

    /// A cheap look, before the file is parsed.
    fn holds_tests(&self, files: &Files, file: FileId) -> bool;
    /// Takes the application's unit tests out of these files of the language.
    fn drop_unit_tests(&self, files: &Files, test_files: &mut Vec<FileId>);
    /// Whether a file is the application's, even if a test imports it.
    fn is_application(&self, files: &Files, file: FileId) -> bool;
    /// The files that a test's name points to, apart from a path in it.
    fn files_named_by(&self, files: &Files, test: &TestId) -> Vec<FileId>;
    fn list_tests(&self, catalog: &Catalog, file: FileId) -> Vec<Case>;
    /// How well a reported name fits a test; 0 if it is another's.
    fn fit(&self, files: &Files, reported: &TestId, case: &Case) -> usize;
    fn run_test<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, case: &Case);
    /// Adds the Cucumber steps and hooks that a file defines, or has the machine's plan take them.
    fn load_steps<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, file: FileId, steps: &mut Steps<'s>);

    /// A name that is no variable.
    fn resolve_name<'s>(&self, machine: &mut Machine<'s>, name: &'s str, scope: ScopeId) -> Value<'s>;
    /// A call with no receiver.
    fn call_by_name<'s>(
        &self,
        machine: &mut Machine<'s>,
        name: &'s str,
        arguments: &[Value<'s>],
        scope: ScopeId,
    ) -> Value<'s> {
        let callee = machine.lookup(name, scope);
        machine.apply(&callee, None, arguments)
    }
    /// A call that leaves the repository.
    fn call_library<'s>(&self, machine: &mut Machine<'s>, callee: &Handle<'s>, arguments: &[Value<'s>]) -> Value<'s> {
        machine.call_outside(callee, arguments)
    }
    /// The file that an import names, where modules are files.
    fn module(&self, _: &Files, _from: FileId, _specifier: &str) -> Option<FileId> {
        None
    }
    fn import<'s>(&self, machine: &mut Machine<'s>, catalog: &'s Catalog, from: FileId, what: &'s str) -> Value<'s> {
        catalog.module(from, what).map_or_else(|| Value::library(what), |file| machine.module_value(file))
    }
    /// The code files that a file imports or names.
    fn files_used_by(&self, files: &Files, file: FileId) -> Vec<FileId>;

    /// The stack frames in an error.
    fn frames(&self, error: &str) -> Vec<Frame>;
    /// Whether a line of a runner's output says that a file does not compile.
    fn is_compile_error(&self, line: &str) -> bool;

    /// How locators are written in this file. `code` is the old locator, and `before` the links that it follows.
    fn dialect(&self, text: &str, code: &str, before: &[Link]) -> Rc<dyn Dialect>;
}

/// Where languages run the same construct differently.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "a language chooses each by itself")]
pub(super) struct Semantics {
    /// A field belongs to the class that declares it, and its bare name finds it.
    pub fields_belong_to_classes: bool,
    /// A method is found in its class and chosen by its arguments, and is no property that holds a function.
    pub overloads_methods: bool,
    /// Without a constructor, a class hands its arguments to its parent's.
    pub inherits_constructor: bool,
    /// Something out of sight fills all of a constructor's parameters, and not only the page.
    pub injects_parameters: bool,
    /// A list may be given in the place of a rest parameter's items.
    pub list_fills_rest: bool,
    /// A callback over a map takes the key, then the value.
    pub maps_give_key_first: bool,
    /// `replace` on a string replaces every occurrence.
    pub replaces_all: bool,
    /// A library's `get(key)` may read a file of properties or JSON.
    pub gets_keyed_data: bool,
    /// `cy` and `browser` can be given commands of the suite's own.
    pub has_custom_commands: bool,
    /// A regular expression is a literal, so a step's pattern shows whether it is one.
    pub has_pattern_literals: bool,
    /// Calling a class makes an object. Such a class may have mixins and descriptors.
    pub calls_classes: bool,
}

pub(super) struct Frame {
    /// Where it stands in the error.
    pub at: usize,
    /// Perhaps another machine's, or only the end of one.
    pub path: String,
    pub line: usize,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::Tsx),
            _ => None,
        }
    }

    pub(super) fn front_end(self) -> &'static dyn FrontEnd {
        match self {
            Self::Java => &java::Java,
            Self::Python => &python::Python,
            Self::TypeScript | Self::Tsx => &script::Script,
        }
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Java => tree_sitter_java::LANGUAGE.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX.into(),
        }
    }

    pub(super) fn strings_query(self) -> &'static Query {
        // `Tsx` is the last.
        static COMPILED: [OnceLock<Query>; Language::Tsx as usize + 1] = [const { OnceLock::new() }; _];
        let compiled = &COMPILED[self as usize];
        let source = self.front_end().strings_query();
        compiled.get_or_init(|| Query::new(&self.grammar(), source).expect("a fixed query is valid"))
    }

    /// The tree's offsets are those of `text`. Read a literal from `text`, never from its child nodes.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&self.grammar()).ok()?;
        self.front_end().parse(&mut parser, text)
    }

    pub(super) fn lower_module(self, text: &str) -> Module {
        let lower = |tree: Tree| self.front_end().lower_module(&Source::new(text), tree.root_node());
        self.parse(text).map(lower).unwrap_or_default()
    }

    pub(super) fn lower_expr(self, text: &str, node: Node) -> Expr {
        self.front_end().lower_expr(&Source::new(text), node)
    }

    /// Whether code in the one can use code in the other.
    pub(super) fn mixes_with(self, other: Self) -> bool {
        self.front_end().name() == other.front_end().name()
    }

    /// `code` is the old locator in the file's `text`, and `before` are the links that it follows.
    pub fn dialect(self, text: &str, code: &str, before: &[Link]) -> Rc<dyn Dialect> {
        self.front_end().dialect(text, code, before)
    }
}

/// Whether a line of a runner's output says that a file does not compile.
pub fn is_compile_error(line: &str) -> bool {
    FRONT_ENDS.iter().any(|it| it.is_compile_error(line))
}
