//! pytest, in the project's own environment. A plug-in chooses the tests by their node ids.

mod bytecode;
mod environment;

pub use bytecode::without_stale_bytecode;
pub use environment::formatter;

use super::{About, Context, Entry, Purpose, Runner, Test, fresh_reports};
use crate::base::process::Program;
use crate::base::settings::patterns;
use crate::base::test_id::TestId;
use crate::suite::report::TestRun;
use crate::suite::source::language::Language;
use anyhow::Result;
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

struct Pytest {
    /// Where a person would start it.
    folder: PathBuf,
}

pub(super) const ENTRY: Entry = Entry {
    detect,
    manifests: &["conftest.py", "requirements.txt", "pyproject.toml"],
    frameworks: &[
        ("Playwright", "from playwright"),
        ("Selenium", "from selenium"),
        ("Playwright", "pytest-playwright"),
        ("Selenium", "selenium=="),
        ("Selenium", "selenium>="),
    ],
};

fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    (Language::of(test.file.as_deref()?)? == Language::Python).then_some(())?;
    let folders = context.folders_above(test);
    let configs = ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
    let holding = |names: &[&str]| folders.iter().find(|it| names.iter().any(|name| it.join(name).is_file()));
    let folder = holding(&configs).or_else(|| holding(&["requirements.txt", "setup.py"]));
    Some(Box::new(Pytest { folder: folder.map_or(context.root, PathBuf::as_path).to_owned() }))
}

impl Runner for Pytest {
    fn about(&self, context: &Context) -> About {
        let command = environment::pytest(&self.folder, context.root);
        About::new("pytest", &self.folder, &command.iter().map(String::as_str).collect::<Vec<_>>(), context)
    }

    fn key(&self) -> PathBuf {
        self.folder.join("pytest")
    }

    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        let file_of = |test: &Test| context.root.join(test.file.as_deref().unwrap_or_default());
        let name_of = |test: &Test| match &test.id {
            TestId::Titled { titles, .. } => titles.join("::"),
            TestId::Method { method, .. } => method.clone(),
        };
        let chosen = json!({
            "tests": tests.iter().map(|test| (file_of(test).to_string_lossy().into_owned(), name_of(test))).collect::<Vec<_>>(),
            "barred": context.settings.never_rerun.iter().map(|it| patterns::expression(it)).collect::<Vec<_>>(),
        });
        std::fs::write(scratch.join("chosen"), chosen.to_string())?;
        let mut command = environment::pytest(&self.folder, context.root).into_iter();
        let name = command.next().unwrap_or_default();
        let name = if name.contains(['/', '\\']) { self.folder.join(name) } else { name.into() };
        let program = Program::typed(name, &self.folder)
            .args(command)
            .args(tests.iter().map(|test| file_of(test)).collect::<BTreeSet<_>>())
            .args(&context.settings.runner_args)
            .args(["-p", "locmend_rerun", "--continue-on-collection-errors", "--tb=short", "--junit-prefix="])
            .args([
                format!("--junitxml={}", scratch.join("report.xml").display()),
                format!("--override-ini=cache_dir={}", scratch.join("cache").display()),
            ])
            .env("LOCMEND_RERUN_DIR", scratch);
        let program = crate::suite::capture::with_python_path(program, &crate::suite::capture::install(context.root)?);
        fresh_reports::run(context, without_stale_bytecode(program, context.root, scratch), "pytest", tests, scratch)
    }
}
