//! What a repository holds: its tests, the runners that heal would use for them, and where it is hosted.

use crate::adapters::checkout::git::Git;
use crate::base::settings::Settings;
use crate::base::text::regex;
use crate::suite::runner::{self, About, Context, Test};
use crate::suite::source::Suite;
use anyhow::Result;
use serde::Serialize;
use std::collections::HashMap;
use std::path::Path;

/// Finding a Java test's runner reads the build, so a large repository is sampled.
const MAX_FOLDERS: usize = 100;

#[derive(Serialize)]
pub struct Survey {
    /// Those with a known framework first, then the largest.
    pub suites: Vec<FoundSuite>,
    /// Tests that no runner is known for.
    pub other_tests: usize,
    /// The remote's host, if there is a remote.
    pub forge: Option<String>,
}

#[derive(Serialize)]
pub struct FoundSuite {
    pub framework: Option<&'static str>,
    pub runner: &'static str,
    /// From the repository's root; empty for the root itself.
    pub folder: String,
    /// Runs the whole suite in its folder. Empty under `runner_command`.
    pub command: Vec<String>,
    #[serde(serialize_with = "as_count")]
    pub tests: Vec<Test>,
}

fn as_count<S: serde::Serializer>(tests: &[Test], serializer: S) -> Result<S::Ok, S::Error> {
    tests.len().serialize(serializer)
}

impl Survey {
    pub fn of(root: &Path, settings: &Settings) -> Result<Self> {
        let (context, mut suites, mut other_tests) = (Context::new(root, settings), Vec::<FoundSuite>::new(), 0);
        let mut by_folder: HashMap<String, Option<usize>> = HashMap::new();
        for (id, file) in Suite::open(root)?.tests() {
            let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
            let (test, has_room) = (Test { id, file: Some(file) }, by_folder.len() < MAX_FOLDERS);
            let place = *by_folder.entry(folder).or_insert_with(|| {
                let found = FoundSuite::new(root, has_room.then(|| context.about(&test))??, &test);
                let known = suites.iter().position(|it| (it.runner, &it.folder) == (found.runner, &found.folder));
                let place = known.unwrap_or(suites.len());
                match suites.get_mut(place) {
                    Some(suite) => suite.framework = suite.framework.or(found.framework),
                    None => suites.push(found),
                }
                Some(place)
            });
            match place {
                Some(place) => suites[place].tests.push(test),
                None => other_tests += 1,
            }
        }
        suites.sort_by_key(|suite| (suite.framework.is_none(), std::cmp::Reverse(suite.tests.len())));
        let remote = Git::discover(root).and_then(|git| git.remote_url(&settings.remote));
        Ok(Self { suites, other_tests, forge: remote.and_then(|url| host(&url)) })
    }

    /// For a survey that found no suite.
    pub fn lack(&self, root: &Path) -> String {
        if self.other_tests == 0 {
            format!("no Java, JavaScript, TypeScript or Python test was found in {}", root.display())
        } else {
            let tests = crate::base::text::count(self.other_tests, "test");
            format!("found {tests}, but no Playwright or WebdriverIO config, pom.xml or Gradle build above them")
        }
    }
}

impl FoundSuite {
    fn new(root: &Path, About { name, folder, command }: About, test: &Test) -> Self {
        let framework = runner::framework_of(root, test);
        Self {
            framework,
            runner: name,
            folder: crate::base::files::shown_from(root, &folder),
            command,
            tests: Vec::new(),
        }
    }

    /// "Selenide with Maven in e2e/, 12 tests"
    pub fn in_words(&self) -> String {
        let framework = self.framework.filter(|name| !self.runner.starts_with(name));
        let framework = framework.map(|name| format!("{name} with ")).unwrap_or_default();
        let place = if self.folder.is_empty() { String::new() } else { format!(" in {}/", self.folder) };
        format!(
            "{framework}{}{place}, with {} in its sources",
            self.runner,
            crate::base::text::count(self.tests.len(), "test")
        )
    }
}

/// Only the host, since an address may hold a token.
fn host(url: &str) -> Option<String> {
    Some(regex!(r"^(?:\w+://)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+|localhost)[:/]").captures(url)?[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_told_by_its_framework_and_its_runner() {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
        let survey = Survey::of(&examples, &Settings::of_text("")).unwrap();
        let described = |suite: &FoundSuite| {
            // Which Python it is depends on what is installed.
            let command = regex!(".*pytest").replace(&suite.command.join(" "), "pytest").into_owned();
            format!("{}: {command}", suite.in_words().split(',').next().unwrap())
        };
        let mut found: Vec<String> = survey.suites.iter().map(described).collect();
        found.sort();
        assert_eq!(
            found,
            [
                "Playwright Test in club/: npx playwright test",
                "Playwright Test in playwright/: npx playwright test",
                "Playwright for Java with Maven in java/: mvn --batch-mode test",
                "Playwright with pytest in python/: pytest",
                "Selenide with Maven in selenide/: mvn --batch-mode test",
                "Selenium with Maven in selenium/: mvn --batch-mode test",
                "Serenity with Maven in serenity/: mvn --batch-mode test",
                "WebdriverIO in wdio/: npx wdio run wdio.conf.ts",
            ]
        );
    }

    #[test]
    fn a_remote_gives_its_host_and_never_its_token() {
        assert_eq!(host("https://bot:CANARY@git.test:3000/a/b.git").unwrap(), "git.test");
        assert_eq!(host("git@github.com:a/b.git").unwrap(), "github.com");
        assert_eq!(host("/srv/a.git"), None);
    }
}
