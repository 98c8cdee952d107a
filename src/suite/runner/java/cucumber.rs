//! Cucumber-JVM scenarios, chosen by file and line and run through one of the suite's runner classes.

use super::sources::{self, Sources, module_of, shared_folders};
use super::{Job, Pick, Selection, has_run, platform};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::gherkin::{ScenarioLine, scenario_lines};
use crate::suite::report::TestRun;
use crate::suite::runner::{Context, Test};
use anyhow::Result;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// Named so that it is not taken for one of the build's reports.
const REPORT: &str = "scenarios";
/// The one method that runs every scenario under TestNG.
pub const TESTNG_METHOD: &str = "runScenario";

#[derive(Clone, PartialEq, Eq)]
pub struct RunnerClass {
    name: String,
    pub file: PathBuf,
    kind: RunnerStyle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RunnerStyle {
    PlatformSuite,
    JUnit,
    TestNg,
}

#[derive(Clone)]
struct Scenario {
    id: TestId,
    feature: PathBuf,
    /// Several for an outline whose rows share a name.
    lines: Vec<ScenarioLine>,
}

pub struct Scenarios {
    runner: RunnerClass,
    scenarios: Vec<Scenario>,
}

pub fn feature_of(root: &Path, test: &Test) -> Option<PathBuf> {
    let TestId::Titled { file, .. } = &test.id else { return None };
    let named = Path::new(test.file.as_ref().unwrap_or(file));
    named.extension().filter(|extension| *extension == "feature")?;
    let at_root = root.join(named);
    let files: Vec<PathBuf> = sources::written_files(root).filter(|file| file.ends_with(named)).collect();
    files.into_iter().min_by_key(|file| *file != at_root)
}

/// The classes that may run a feature, the likeliest first.
pub fn runners(sources: &Sources, feature: &Path) -> Vec<RunnerClass> {
    let mut ranked = Vec::new();
    for file in sources.files.iter().filter(|file| regex!("(?i)cucumber").is_match(&sources::read(file))) {
        for class in sources.classes_in(file).iter().filter(|class| !class.is_abstract()) {
            let lineage = sources.lineage(class);
            let annotations: String = lineage.iter().map(|class| class.modifiers.as_str()).collect();
            let kind = if regex!(r"@(?:[\w.]*\.)?Suite\b").is_match(&annotations) {
                RunnerStyle::PlatformSuite
            } else if regex!(r"@RunWith\(\s*[\w.]*Cucumber|@Cucumber\b").is_match(&annotations) {
                RunnerStyle::JUnit
            } else if annotations.contains("CucumberOptions")
                || lineage.iter().any(|it| sources::read(&it.file).contains("extends AbstractTestNGCucumberTests"))
            {
                RunnerStyle::TestNg
            } else {
                continue;
            };
            let rank = (shared_folders(module_of(file), feature), reach(&annotations, feature));
            ranked.push((rank, RunnerClass { name: class.name.clone(), file: file.clone(), kind }));
        }
    }
    ranked.sort_by_key(|(rank, _)| Reverse(*rank));
    // A class of another module, or for other features, has other steps.
    let best = ranked.first().map(|((module, reach), _)| (*module, *reach > 0));
    ranked.into_iter().filter(|((module, reach), _)| Some((*module, *reach > 0)) == best).map(|(_, it)| it).collect()
}

/// How much of the feature's path the annotations spell out.
fn reach(annotations: &str, feature: &Path) -> usize {
    let path = format!("{}/", feature.to_string_lossy().replace('\\', "/"));
    let places = regex!(r#""(?:classpath:|file:)?[./]*([^"]+?)/?""#).captures_iter(annotations);
    let holds_it = |place: &str| [place, &place.replace('.', "/")].iter().any(|it| path.contains(&format!("/{it}/")));
    places.filter(|found| holds_it(&found[1])).map(|found| found[1].len()).max().unwrap_or(0)
}

/// Every scenario's likeliest runner comes first. A later one gets only what the tags of those before left out.
pub fn jobs(context: &Context, sources: &Sources, tests: &[&Test]) -> Vec<Scenarios> {
    let mut jobs: Vec<(usize, Scenarios)> = Vec::new();
    for scenario in tests.iter().filter_map(|test| Scenario::new(context, test)) {
        for (rank, runner) in runners(sources, &scenario.feature).into_iter().enumerate() {
            // TestNG reports every scenario as one method, so each gets a start of its own.
            let may_share = runner.kind != RunnerStyle::TestNg;
            match jobs.iter_mut().find(|(known, job)| may_share && *known == rank && job.runner == runner) {
                Some((_, job)) => job.scenarios.push(scenario.clone()),
                None => jobs.push((rank, Scenarios { runner, scenarios: vec![scenario.clone()] })),
            }
        }
    }
    jobs.sort_by_key(|(rank, _)| *rank);
    jobs.into_iter().map(|(_, job)| job).collect()
}

impl Scenario {
    fn new(context: &Context, test: &Test) -> Option<Self> {
        let feature = feature_of(context.root, test)?;
        let file = feature.strip_prefix(context.root).ok()?.to_string_lossy().replace('\\', "/");
        let mut lines = scenario_lines(&sources::read(&feature));
        lines.retain(|line| {
            let titles = vec![line.feature.clone(), line.title.clone()];
            let id = TestId::Titled { project: String::new(), file: file.clone(), titles };
            [line.title.as_str(), &line.outline].contains(&test.id.short_name())
                && context.settings.may_rerun(&id.to_string())
        });
        (!lines.is_empty()).then(|| Self { id: test.id.clone(), feature, lines })
    }
}

impl Scenarios {
    /// The scenario that Cucumber's JSON tells of.
    fn named(&self, id: &TestId) -> Option<&Scenario> {
        let TestId::Titled { file, titles, .. } = id else { return None };
        let is_named =
            |line: &ScenarioLine| titles.first() == Some(&line.feature) && titles.last() == Some(&line.title);
        let namesakes: Vec<&Scenario> = self.scenarios.iter().filter(|it| it.lines.iter().any(is_named)).collect();
        namesakes.iter().copied().find(|it| namesakes.len() == 1 || it.feature.ends_with(file))
    }
}

impl Job for Scenarios {
    fn select(&self, so_far: &TestRun, folder: &Path) -> Selection {
        // Older releases run a scenario twice if its file is listed twice.
        let mut lines = std::collections::BTreeMap::<&Path, std::collections::BTreeSet<String>>::new();
        for scenario in self.scenarios.iter().filter(|scenario| !has_run(so_far, &scenario.id)) {
            lines.entry(&scenario.feature).or_default().extend(scenario.lines.iter().map(|it| format!(":{}", it.line)));
        }
        if lines.is_empty() {
            return Selection::default();
        }
        let features = lines.into_iter().map(|(file, lines)| format!("{}{}", file.display(), String::from_iter(lines)));
        let RunnerClass { name, file, kind } = self.runner.clone();
        let mut properties = vec![
            ("cucumber.features", features.collect::<Vec<_>>().join(",")),
            ("cucumber.publish.enabled", "false".to_owned()),
        ];
        // The others do without it, since in Cucumber 8 it fails a build that has no JSON library.
        if kind == RunnerStyle::JUnit {
            properties.push(("cucumber.plugin", format!("json:{}", folder.join(REPORT).display())));
        }
        if kind == RunnerStyle::PlatformSuite {
            // For a Surefire that cannot leave an engine out.
            properties.push(("cucumber.junit-platform.discovery.as-root-engine", "false".to_owned()));
        }
        let pick = Pick {
            class: name,
            method: (kind == RunnerStyle::TestNg).then(|| TESTNG_METHOD.to_owned()),
            file: Some(file),
        };
        Selection { picks: vec![pick], properties, skips_cucumber_engine: kind == RunnerStyle::PlatformSuite }
    }

    /// The build's own reports cannot tell rows apart: they name them `Example #1.1` or `runScenario`.
    fn read(&self, mut reported: TestRun, folder: &Path) -> Result<TestRun> {
        if let (RunnerStyle::TestNg, [only]) = (self.runner.kind, &self.scenarios[..]) {
            reported.results = reported.results.into_iter().map(|result| result.known_as(&only.id)).collect();
            return Ok(reported);
        }
        let mut run = platform::read(folder, |place| {
            let platform::Place::Scenario { feature, line } = place else { return None };
            let is_there = |it: &&Scenario| it.feature == *feature && it.lines.iter().any(|own| own.line == *line);
            Some(self.scenarios.iter().find(is_there)?.id.clone())
        })?;
        let report = folder.join(REPORT);
        if run.results.is_empty() && report.exists() {
            let results = TestRun::read(&report, folder)?.unwrap_or_default().results.into_iter();
            run.results = results.filter_map(|it| self.named(&it.id).map(|own| it.known_as(&own.id))).collect();
        }
        Ok(run)
    }
}
