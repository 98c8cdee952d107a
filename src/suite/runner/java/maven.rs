//! Maven, with Surefire and Failsafe.

use super::{Build, Pick, Start, editor_hook, launcher, sources, typed_name};
use crate::base::files::real_path;
use crate::base::process::Program;
use crate::base::text::regex;
use crate::suite::runner::Context;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub const WRAPPER: [&str; 2] = ["mvnw", "mvnw.cmd"];

pub struct Maven {
    folder: PathBuf,
}

/// The outermost project that has the nearest one among its modules. `folders` lead outwards.
pub fn find(folders: &[PathBuf]) -> Option<Maven> {
    let mut projects = folders.iter().filter(|folder| folder.join("pom.xml").is_file());
    let nearest = projects.next()?;
    let top = projects.rfind(|folder| reactor(folder).contains(nearest));
    Some(Maven { folder: top.unwrap_or(nearest).clone() })
}

fn pom(folder: &Path) -> String {
    regex!(r"(?s)<!--.*?-->").replace_all(&sources::read(&folder.join("pom.xml")), "").into_owned()
}

fn reactor(top: &Path) -> BTreeSet<PathBuf> {
    let (mut modules, mut unread) = (BTreeSet::new(), vec![top.to_owned()]);
    while let Some(folder) = unread.pop() {
        for found in regex!(r"<(?:module|subproject)>\s*([^<]*?)(?:/pom\.xml)?\s*</").captures_iter(&pom(&folder)) {
            unread.extend(real_path(folder.join(&found[1])).ok().filter(|module| modules.insert(module.clone())));
        }
    }
    modules
}

impl Maven {
    /// The projects from the class's own up to the top.
    fn projects_above<'a>(&'a self, pick: &'a Pick) -> impl Iterator<Item = &'a Path> {
        let folders = pick.file.as_deref().unwrap_or(&self.folder).ancestors();
        folders.filter(|folder| folder.starts_with(&self.folder) && folder.join("pom.xml").is_file())
    }

    /// Whether each attempt is Failsafe's. A POM's includes and skips can move any class there.
    fn failsafe_attempts(&self, pick: &Pick) -> &'static [bool] {
        let outer = pick.class.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
        let is_declared = self.projects_above(pick).any(|folder| pom(folder).contains("maven-failsafe-plugin"));
        match (regex!("^IT[A-Z]|IT$|ITCase$").is_match(outer), is_declared) {
            (true, true) => &[true],
            // It may be declared by a parent outside the repository.
            (true, false) => &[true, false],
            (false, true) => &[false, true],
            (false, false) => &[false],
        }
    }

    /// `None` if a class's module is not known.
    fn modules(&self, picks: &[&Pick]) -> Option<String> {
        let module = |pick: &&Pick| {
            let folder = self.projects_above(pick).next()?.strip_prefix(&self.folder).ok()?;
            Some(folder.to_string_lossy().into_owned()).filter(|folder| !folder.is_empty())
        };
        Some(Vec::from_iter(picks.iter().map(module).collect::<Option<BTreeSet<_>>>()?).join(","))
    }
}

impl Build for Maven {
    fn folder(&self) -> &Path {
        &self.folder
    }

    fn name(&self) -> &'static str {
        "Maven"
    }

    fn usual_command(&self) -> Vec<String> {
        let mut projects = reactor(&self.folder).into_iter().chain([self.folder.clone()]);
        let phase = if projects.any(|it| pom(&it).contains("maven-failsafe-plugin")) { "verify" } else { "test" };
        vec![typed_name(self, WRAPPER, "mvn"), "--batch-mode".into(), phase.into()]
    }

    fn program(&self, context: &Context, start: &Start) -> Result<Option<Program>> {
        let picked_for = |is_failsafe: bool| -> Vec<&Pick> {
            let picks = start.selection.picks.iter();
            picks.filter(|pick| self.failsafe_attempts(pick).get(start.attempt) == Some(&is_failsafe)).collect()
        };
        let (unit, integration) = (picked_for(false), picked_for(true));
        if unit.is_empty() && integration.is_empty() {
            return Ok(None);
        }
        let own = &context.settings.runner_args;
        let chooses_modules = own.iter().any(|it| regex!(r"^(?:-pl|--projects|-f|--file)(?:=|$)").is_match(it));
        let modules = if chooses_modules { None } else { self.modules(&[&unit[..], &integration].concat()) };
        // This phase also stops what the build started for the tests, and installs nothing.
        let phase = if integration.is_empty() { "test" } else { "post-integration-test" };
        let engines = ["surefire", "failsafe"].map(|plugin| format!("-D{plugin}.excludeJUnit5Engines=cucumber"));
        // Of two values for a property the last counts, so the user's cannot widen the choice.
        let program = launcher(self, WRAPPER, ["mvn", "mvn.cmd"])
            .args(own)
            .args(["--batch-mode", "--no-transfer-progress", "--fail-at-end", "--also-make", phase])
            .args(modules.map(|modules| format!("--projects={modules}")))
            .args([format!("-Dtest={}", selection(&unit)), format!("-Dit.test={}", selection(&integration))])
            .args(["surefire", "failsafe", "it"].map(|plugin| format!("-D{plugin}.failIfNoSpecifiedTests=false")))
            .args(["surefire", "failsafe"].map(|plugin| format!("-D{plugin}.rerunFailingTestsCount=0")))
            .args(["-DfailIfNoTests=false", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false"])
            // An edit is formatted only once it has passed.
            .args(["-Dmaven.build.cache.enabled=false", "-Dspotless.skip=true", "-Dspotless.check.skip=true"])
            .args([format!("-D{CLASSPATH}={}", classpath(own, &start.listeners))])
            .args(start.selection.properties.iter().map(|(name, value)| format!("-D{name}={value}")))
            .args(engines.iter().filter(|_| start.selection.skips_cucumber_engine));
        Ok(Some(program))
    }

    fn spotless(&self, file: &Path) -> Option<Program> {
        let projects = || file.ancestors().filter(|it| it.starts_with(&self.folder) && it.join("pom.xml").is_file());
        projects().find(|folder| pom(folder).contains("spotless-maven-plugin"))?;
        let maven = launcher(self, WRAPPER, ["mvn", "mvn.cmd"]).args(["--batch-mode", "--quiet", "--non-recursive"]);
        Some(maven.args(["spotless:apply", "--file"]).args([projects().next()?]).args(editor_hook("-D", file)))
    }
}

const CLASSPATH: &str = "maven.test.additionalClasspath";

fn classpath(arguments: &[String], listeners: &Path) -> String {
    let own = arguments.iter().rev().find_map(|it| it.strip_prefix("-D")?.strip_prefix(CLASSPATH)?.strip_prefix('='));
    own.into_iter().chain([&*listeners.to_string_lossy()]).collect::<Vec<_>>().join(",")
}

/// `shop.CartTest#adds+adds[*],shop.RunCucumberTest`. JUnit 4 names a parameterised test's rows `adds[0]`.
fn selection(picks: &[&Pick]) -> String {
    let mut classes: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for Pick { class, method, .. } in picks {
        let methods = classes.entry(if class.is_empty() { "*" } else { class }).or_default();
        methods.extend(method.iter().map(|method| format!("{method}+{method}[*]")));
    }
    let written = classes
        .iter()
        .map(|(class, methods)| format!("{class}#{}", methods.join("+")).trim_end_matches('#').to_owned());
    // An empty choice would run every test.
    Some(written.collect::<Vec<_>>().join(","))
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| "LocmendRunsNone".into())
}
