//! Playwright Test, run through a temporary config that wraps the user's.

use super::{Context, Purpose, Runner, Test, explained};
use crate::process::Program;
use crate::report::TestRun;
use crate::test_id::TestId;
use crate::text::regex;
use anyhow::{Context as _, Result};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

const WRAPPER_PREFIX: &str = "locmend-temporary-";

struct Playwright {
    config: PathBuf,
}

pub fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    let named =
        Some(&context.settings.playwright_config).filter(|name| !name.is_empty()).map(|name| context.root.join(name));
    let in_folder = |folder: PathBuf| {
        ["ts", "js", "mts", "mjs", "cts", "cjs"].map(|extension| folder.join(format!("playwright.config.{extension}")))
    };
    let config = named
        .or_else(|| context.folders_above(test).into_iter().flat_map(in_folder).find(|config| config.is_file()))?;
    Some(Box::new(Playwright { config }))
}

/// Release 1.40 knows only the second name.
pub fn reporting_to(program: Program, report: &Path) -> Program {
    program
        .env("PLAYWRIGHT_JSON_OUTPUT_FILE", report)
        .env("PLAYWRIGHT_JSON_OUTPUT_NAME", report)
        .env("PLAYWRIGHT_HTML_OPEN", "never")
}

impl Runner for Playwright {
    fn key(&self) -> PathBuf {
        self.config.clone()
    }

    fn run(&self, context: &Context, tests: &[&Test], purpose: Purpose, scratch: &Path) -> Result<TestRun> {
        let folder = self.config.parent().unwrap_or(context.root);
        let name = if cfg!(windows) { "node_modules/.bin/playwright.cmd" } else { "node_modules/.bin/playwright" };
        let binary = folder.ancestors().map(|above| above.join(name)).find(|binary| binary.is_file());
        let binary = binary
            .with_context(|| format!("Playwright is not installed in {}; run `npm ci` there", folder.display()))?;
        let wrapper = self.write_wrapper(folder, context.settings.action_timeout_s, purpose)?;
        let report = scratch.join("report.json");
        // Every run wipes its output folder, and the user's holds the build's own evidence.
        let program = reporting_to(Program::new(binary, folder), &report)
            .args(["test", "--reporter=json", "--retries=0"])
            .args([
                format!("--config={}", wrapper.path().display()),
                format!("--output={}", scratch.join("output").display()),
            ])
            .args(selection(context.root, tests))
            .args(exclusion(&context.settings.never_rerun))
            .args(&context.settings.runner_args);
        let finished = context.start(program, tests.len())?;
        let run = if report.exists() {
            TestRun::read(&report, context.root)?.unwrap_or_default()
        } else {
            TestRun::default()
        };
        Ok(explained(run, "Playwright", &finished))
    }
}

impl Playwright {
    /// It lies beside the user's config, so that relative paths hold.
    fn write_wrapper(&self, folder: &Path, action_timeout_s: u64, purpose: Purpose) -> Result<tempfile::NamedTempFile> {
        for left_by_a_crash in std::fs::read_dir(folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(WRAPPER_PREFIX))
        {
            std::fs::remove_file(left_by_a_crash.path())?;
        }
        let name = self.config.file_name().unwrap_or_default().to_string_lossy();
        let suffix = if regex!(r"\.m[jt]s$").is_match(&name) { ".config.mts" } else { ".config.ts" };
        let timeout = if purpose == Purpose::Evidence { action_timeout_s.saturating_mul(1000) } else { 0 };
        let source = include_str!("playwright.wrapper.txt")
            .replace("ACTION_TIMEOUT", &timeout.to_string())
            .replace("USER_CONFIG", &serde_json::to_string(&format!("./{name}"))?);
        let mut wrapper = tempfile::Builder::new().prefix(WRAPPER_PREFIX).suffix(suffix).tempfile_in(folder)?;
        wrapper.write_all(source.as_bytes())?;
        Ok(wrapper)
    }
}

fn escape(text: &str) -> String {
    regex!(r"[\\^$.*+?()\[\]{}|/]").replace_all(text, r"\$0").into_owned()
}

/// A file with a serial group is run whole, but never the tests that must not be repeated.
fn exclusion(never_rerun: &[String]) -> Option<String> {
    let patterns: Vec<String> = never_rerun
        .iter()
        .map(|name| escape(&name.replace(" › ", " ")).replace(r"\*", ".*").replace(r"\?", "."))
        .collect();
    (!patterns.is_empty()).then(|| format!("--grep-invert=({})", patterns.join("|")))
}

/// Anchored files and an anchored `--grep`, which every release understands and which survive moved lines.
fn selection(root: &Path, tests: &[&Test]) -> Vec<String> {
    const TAGS: &str = r"( @\S+)*";

    let (mut files, mut patterns) = (BTreeSet::new(), BTreeSet::new());
    for test in tests {
        let (project, file, titles) = match &test.id {
            TestId::Titled { project, file, titles } => (project.as_str(), file.as_str(), titles.clone()),
            TestId::Method { method, .. } => ("", "", vec![method.clone()]),
        };
        let path = test.file.as_deref().unwrap_or(file);
        let name = escape(path.rsplit('/').next().unwrap_or_default());
        files.insert(if path.is_empty() { ".".to_owned() } else { format!(r"[\\/]{name}$") });
        let project = if project.is_empty() { String::new() } else { format!("^ ?{} .*", escape(project)) };
        let titles = titles.iter().map(|title| format!(" {}{TAGS}", escape(title))).collect::<Vec<_>>().concat();
        // A test of a serial group needs the state that the ones before it leave.
        let source =
            test.file.as_ref().and_then(|file| std::fs::read_to_string(root.join(file)).ok()).unwrap_or_default();
        let is_serial = regex!(r#"describe\.serial|mode: *['"]serial"#).is_match(&source);
        patterns.insert(match (is_serial, file.is_empty()) {
            (true, _) => format!("{project}{name} "),
            (false, true) => format!("{project}{titles}$"),
            (false, false) => format!("{project}{name}{TAGS}{titles}$"),
        });
    }
    files.into_iter().chain([format!("--grep=({})", Vec::from_iter(patterns).join("|"))]).collect()
}
