//! WebdriverIO. Its report is the probe's, so the suite needs no reporter.

use super::Entry;
use super::{About, Context, Purpose, Runner, Test, fresh_reports, node};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::TestRun;
use crate::suite::report::artifacts::has_extension;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use tracing::warn;

struct Wdio {
    config: PathBuf,
}

pub(super) const ENTRY: Entry =
    Entry { detect, manifests: &["package.json"], frameworks: &[("WebdriverIO", "@wdio/")] };

pub fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    let config = node::config(context, test, &context.settings.wdio_config, "wdio.conf")?;
    // In a repository that is moving from one runner to the other, Mocha's `it` tells whose test it is.
    let source = || std::fs::read_to_string(context.root.join(test.file.as_ref()?)).ok();
    let is_ours = super::playwright::detect(context, test).is_none()
        || source().is_some_and(|it| regex!(r"\bit\(").is_match(&it));
    is_ours.then(|| Box::new(Wdio { config }) as _)
}

impl Wdio {
    fn package<'a>(&'a self, context: &'a Context) -> &'a Path {
        self.config.ancestors().find(|above| above.join("package.json").is_file()).unwrap_or(context.root)
    }

    fn start(&self, context: &Context, tests: &[&Test], scratch: &Path) -> Result<TestRun> {
        let files: Option<BTreeSet<&String>> = tests.iter().map(|test| test.file.as_ref()).collect();
        let titles = full_titles(tests);
        let program = node::installed(self.package(context), "wdio", &["@wdio/cli"])?
            .args(["run".as_ref(), self.config.as_os_str()])
            .args(files.into_iter().flatten().map(|file| format!("--spec={}", context.root.join(file).display())))
            .args(["mochaOpts", "jasmineOpts"].map(|framework| format!("--{framework}.grep={titles}")))
            // The config's own would turn the choice round, or replace it. `=false` would arrive as a text, which is true.
            .args(["--no-mochaOpts.invert", "--no-mochaOpts.fgrep", "--no-jasmineOpts.invertGrep"])
            .args(["--bail=0", "--specFileRetries=0", "--mochaOpts.retries=0"])
            .args(without_title_filters(&context.settings.runner_args));
        fresh_reports::run(context, program, "WebdriverIO", tests, scratch)
    }
}

impl Runner for Wdio {
    fn about(&self, context: &Context) -> About {
        let folder = self.package(context);
        let config = crate::base::files::shown_from(folder, &self.config);
        About::new("WebdriverIO", folder, &[node::launcher(folder), "wdio", "run", &config], context)
    }

    fn key(&self) -> PathBuf {
        self.config.clone()
    }

    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        if context.settings.never_rerun.is_empty() {
            return self.start(context, tests, scratch);
        }
        // Titles are sought in every file of a start, and a namesake in another may be one that must not run.
        let mut by_file: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
        for test in tests {
            match test.file.as_deref().filter(|file| !has_extension(Path::new(file), &["feature"])) {
                Some(file) => by_file.entry(file).or_default().push(test),
                None => {
                    warn!("{} is not run: it cannot be chosen apart from what `never_rerun` names", test.id);
                }
            }
        }
        let mut run = TestRun::default();
        for tests in by_file.values() {
            run.absorb(self.start(context, tests, scratch)?);
        }
        Ok(run)
    }
}

/// The user's arguments without those that choose titles, since an option that is given twice becomes a list.
fn without_title_filters(arguments: &[String]) -> Vec<&String> {
    let is_filter =
        |word: &str| regex!(r"^--(?:no-)?(?:mocha|jasmine)Opts\.(?:f?grep|invert|invertGrep)\b").is_match(word);
    let is_its_value = |at: usize| {
        let option = at.checked_sub(1).map_or("", |before| &arguments[before]);
        is_filter(option) && !option.contains('=') && !arguments[at].starts_with('-')
    };
    arguments.iter().enumerate().filter(|(at, word)| !is_filter(word) && !is_its_value(*at)).map(|it| it.1).collect()
}

/// A pattern for the tests' titles, as Mocha and Jasmine join them.
fn full_titles(tests: &[&Test]) -> String {
    let pattern = |test: &&Test| match &test.id {
        TestId::Titled { file, titles, .. } if !file.is_empty() => format!("^{}$", node::escape(&titles.join(" "))),
        id => format!("(^| ){}$", node::escape(id.short_name())),
    };
    tests.iter().map(pattern).collect::<Vec<_>>().join("|")
}
