//! Maven Surefire.

use super::{Context, Purpose, Runner, Test, fresh_reports};
use crate::process::Program;
use crate::report::TestRun;
use crate::test_id::TestId;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

struct Maven {
    /// The outermost project, so that sibling modules are built with the edit in them.
    folder: PathBuf,
}

pub fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    let is_java =
        matches!(test.id, TestId::Method { .. }) && test.file.as_ref().is_none_or(|file| file.ends_with("java"));
    let folder = context.folders_above(test).into_iter().rfind(|folder| folder.join("pom.xml").is_file())?;
    is_java.then(|| Box::new(Maven { folder }) as _)
}

impl Runner for Maven {
    fn key(&self) -> PathBuf {
        self.folder.join("pom.xml")
    }

    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        let (wrapper, installed) = if cfg!(windows) { ("mvnw.cmd", "mvn.cmd") } else { ("mvnw", "mvn") };
        let maven =
            Some(self.folder.join(wrapper)).filter(|wrapper| wrapper.is_file()).unwrap_or_else(|| installed.into());
        let program = Program::new(maven, &self.folder)
            .args(["--batch-mode", "--no-transfer-progress", "test", &format!("-Dtest={}", selection(tests))])
            .args([
                "-Dsurefire.failIfNoSpecifiedTests=false",
                "-DfailIfNoTests=false",
                "-Dmaven.test.failure.ignore=true",
            ])
            .args(["-DtrimStackTrace=false", "-Dsurefire.rerunFailingTestsCount=0"])
            .args(&context.settings.runner_args);
        fresh_reports::run(context, program, "Maven", tests.len(), scratch)
    }
}

/// `shop.CartTest#adds+pays,shop.PayTest#card`
fn selection(tests: &[&Test]) -> String {
    let mut classes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for test in tests {
        if let TestId::Method { class, method } = &test.id {
            classes.entry(if class.is_empty() { "*" } else { class }).or_default().push(method);
        }
    }
    classes.iter().map(|(class, methods)| format!("{class}#{}", methods.join("+"))).collect::<Vec<_>>().join(",")
}
