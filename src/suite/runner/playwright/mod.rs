//! Playwright Test, run through a temporary config that wraps the user's.

mod selection;

use super::Entry;
use super::{About, Context, Purpose, Runner, Test, explained, node};
use crate::base::process::Program;
use crate::base::text::regex;
use crate::suite::report::{TestRun, artifacts};
use anyhow::Result;
use std::io::Write;
use std::path::{Path, PathBuf};

struct Playwright {
    config: PathBuf,
}

pub(super) const ENTRY: Entry =
    Entry { detect, manifests: &["package.json"], frameworks: &[("Playwright", "@playwright/test")] };

pub fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    let arguments = &context.settings.runner_args;
    let in_arguments = arguments.iter().enumerate().find_map(|(index, word)| match word.as_str() {
        "-c" | "--config" => arguments.get(index + 1).map(String::as_str),
        _ => word.strip_prefix("--config="),
    });
    let named = Some(context.settings.playwright_config.as_str()).filter(|name| !name.is_empty()).or(in_arguments);
    let config = node::config(context, test, named.unwrap_or_default(), "playwright.config")?;
    Some(Box::new(Playwright { config }))
}

/// Release 1.40 knows only the second name.
pub fn reporting_to(program: Program, report: &Path) -> Program {
    without_report_server(program).env("PLAYWRIGHT_JSON_OUTPUT_FILE", report).env("PLAYWRIGHT_JSON_OUTPUT_NAME", report)
}

/// In a terminal, the HTML reporter serves a red run's report until Ctrl-C. Release 1.40 knows only the second name.
pub fn without_report_server(program: Program) -> Program {
    program.env("PLAYWRIGHT_HTML_OPEN", "never").env("PW_TEST_HTML_REPORT_OPEN", "never")
}

impl Runner for Playwright {
    fn about(&self, context: &Context) -> About {
        let folder = self.config.parent().unwrap_or(context.root);
        let config = format!("--config={}", crate::base::files::shown_from(folder, &self.config));
        let command = [node::launcher(folder), "playwright", "test", &config];
        let is_usual = self.config.file_stem().is_some_and(|stem| stem == "playwright.config");
        About::new("Playwright Test", folder, &command[..if is_usual { 3 } else { 4 }], context)
    }

    fn can_cut_network(&self) -> bool {
        true
    }

    fn key(&self) -> PathBuf {
        self.config.clone()
    }

    fn run(&self, context: &Context, tests: &[&Test], purpose: Purpose, scratch: &Path) -> Result<TestRun> {
        let folder = self.config.parent().unwrap_or(context.root);
        let (program, selection) = (
            node::installed(folder, "playwright", &["@playwright/test", "playwright"])?,
            selection::of(context.root, tests),
        );
        let wrapper = self.write_wrapper(folder, context, purpose)?;
        let report = scratch.join("report.json");
        // Every run wipes its output folder, and the user's holds the build's own evidence.
        // The files come first, or a `--project` would take them for names; of two values the last counts.
        let program = reporting_to(program, &report)
            .env("LOCMEND_RUNNER_TRACES", "1")
            .args(["test"])
            .args(selection.files)
            .args(&context.settings.runner_args)
            .args(["--reporter=json", "--retries=0", &selection.grep])
            .args([
                format!("--config={}", wrapper.path().display()),
                format!("--output={}", scratch.join("output").display()),
            ]);
        let finished = context.start(program, tests.len())?;
        let mut run = if report.exists() {
            TestRun::read(&report, context.root)?.unwrap_or_default()
        } else {
            TestRun::default()
        };
        artifacts::attach(&mut run, context.root, std::time::SystemTime::now());
        Ok(explained(run, "Playwright", &finished))
    }
}

impl Playwright {
    /// It lies beside the user's config, so that relative paths hold.
    fn write_wrapper(&self, folder: &Path, context: &Context, purpose: Purpose) -> Result<tempfile::NamedTempFile> {
        let settings = context.settings;
        let name = self.config.file_name().unwrap_or_default().to_string_lossy();
        let suffix = if regex!(r"\.m[jt]s$").is_match(&name) { ".config.mts" } else { ".config.ts" };
        let has_own_limits = matches!(purpose, Purpose::Confirmation | Purpose::Patience);
        let timeout = if has_own_limits { 0 } else { settings.action_timeout_s.saturating_mul(1000) };
        // Playwright's own choice is half the cores, which suits tests that work and not those that wait out a miss.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = if purpose == Purpose::Reproduction { (cores + 1).to_string() } else { "undefined".to_owned() };
        let source = include_str!("wrapper.txt")
            .replace("ACTION_TIMEOUT", &timeout.to_string())
            // The judge's time is not the test's.
            .replace("GRACE", if context.scout.is_some() { "60000" } else { "0" })
            .replace("FACTOR", purpose.timeout_factor())
            .replace("WORKERS", &workers)
            .replace("USER_CONFIG", &serde_json::to_string(&format!("./{name}"))?)
            .replace("NEVER_RERUN", &serde_json::to_string(&selection::exclusions(&settings.never_rerun))?);
        let mut wrapper = tempfile::Builder::new()
            .prefix(&crate::base::files::temporary_prefix())
            .suffix(suffix)
            .tempfile_in(folder)?;
        wrapper.write_all(source.as_bytes())?;
        if context.scout.is_some() {
            wrapper.write_all(scouting(folder).as_bytes())?;
        }
        Ok(wrapper)
    }
}

/// Hands the suite's own Playwright to the probe.
fn scouting(folder: &Path) -> String {
    let has_test_package = folder.ancestors().any(|above| above.join("node_modules/@playwright/test").exists());
    let package = if has_test_package { "@playwright/test" } else { "playwright/test" };
    format!(
        "import {{ chromium, test }} from '{package}';\nglobalThis[Symbol.for('locmend.scout')]?.(chromium, test);\n"
    )
}
