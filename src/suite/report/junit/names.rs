//! Tells which tool wrote a suite, and names the tests of those that run on Node.

use super::{Case, java, property, pytest, scenarios};
use crate::base::test_id::TestId;
use crate::suite::report::reading::Reading;
use crate::suite::report::retries::Entry;
use crate::suite::report::xml::Element;
use crate::suite::report::{cucumber, is_script, mocha};

/// Node's reporters list nested suites one after the other, so a suite's names depend on those before it.
#[derive(Default)]
pub struct Namer {
    file: String,
    groups: Vec<String>,
}

impl Namer {
    /// One entry a case.
    pub fn entries(&mut self, suite: &Element, cases: &[Case], reading: &mut Reading) -> Vec<Entry> {
        if pytest::is_writer_of(suite, cases) {
            return pytest::entries(cases, reading);
        }
        if let Some(feature) = property(suite, "featureName") {
            let file = reading.spec_file(property(suite, "featureFile").unwrap_or_default());
            let id = |case: &Case| cucumber::scenario_id(&file, feature, case.name);
            return cases.iter().map(|case| case.entry(id(case), "WebdriverIO XML", false)).collect();
        }
        let wdio_title = property(suite, "suiteName");
        let title = wdio_title.unwrap_or(suite.attribute("name"));
        let file = wdio_title.and(property(suite, "file")).unwrap_or(suite.attribute("file"));
        // Cypress gives the file on the root suite alone.
        if !file.is_empty() {
            let file = reading.spec_file(file);
            if file != self.file {
                *self = Self { file, groups: Vec::new() };
            }
        }
        if wdio_title.is_some() {
            self.enter(title, cases.first().map(|case| case.class), |group| group.replace(char::is_whitespace, "_"));
            let entry =
                |case: &Case| case.entry(mocha::id(&self.file, &self.groups, case.name), "WebdriverIO XML", false);
            return cases.iter().map(entry).map(with_mocha_hook).collect();
        }
        if cases.iter().any(|case| is_script(case.class) && !case.name.ends_with(case.class)) {
            return cases.iter().map(|case| playwright(suite, case)).collect();
        }
        let is_mocha = is_script(&self.file)
            || title == "Mocha Tests"
            || cases.iter().any(|case| is_script(case.element.attribute("file")));
        if is_mocha {
            return self.mocha(title, cases, reading);
        }
        // With no class, only the suite tells namesakes apart.
        if !java::is_class(title) && cases.iter().all(|case| case.class.is_empty()) {
            let entry = |case: &Case| case.entry(mocha::id("", &[title.to_owned()], case.name), "JUnit", false);
            return cases.iter().map(entry).collect();
        }
        if scenarios::are_in(suite, cases) {
            scenarios::entries(suite, cases, reading)
        } else {
            java::entries(suite, cases, reading)
        }
    }

    /// Keeps, of the earlier suites, those that the end of `path` names, each as `written` spells it.
    fn enter(&mut self, title: &str, path: Option<&str>, written: impl Fn(&str) -> String) {
        self.groups.push(title.to_owned());
        let Some(mut rest) = path else { return };
        let mut groups: Vec<String> = Vec::new();
        for group in self.groups.drain(..).rev() {
            let outer = rest.strip_suffix(&written(&group)).filter(|it| it.is_empty() || it.ends_with(['.', ' ']));
            if outer.is_some() || groups.is_empty() {
                rest = outer.map_or("", |outer| outer.strip_suffix(['.', ' ']).unwrap_or(outer));
                groups.insert(0, group);
            }
        }
        self.groups = groups;
    }

    fn mocha(&mut self, title: &str, cases: &[Case], reading: &mut Reading) -> Vec<Entry> {
        // mocha-junit-reporter has the full title as the name and the title as the class, or the other way round.
        // Mocha's own xunit has the groups as the class, and one suite for all.
        let is_xunit = title == "Mocha Tests";
        let source = if is_xunit { "xunit" } else { "mocha-junit-reporter" };
        let split = |case: &Case| {
            let (long, short) =
                if case.name.len() < case.class.len() { (case.class, case.name) } else { (case.name, case.class) };
            match long.strip_suffix(short).filter(|_| !is_xunit) {
                Some(groups) => (groups.trim().to_owned(), short.to_owned()),
                None => (case.class.to_owned(), case.name.to_owned()),
            }
        };
        self.enter(title, cases.first().map(|case| split(case).0).as_deref(), str::to_owned);
        let entry = |case: &Case| {
            let ((groups, title), own_file) = (split(case), case.element.attribute("file"));
            let file = if own_file.is_empty() { self.file.clone() } else { reading.spec_file(own_file) };
            let id = if self.groups.join(" ") == groups {
                mocha::id(&file, &self.groups, &title)
            } else {
                mocha::id(&file, &[groups], &title)
            };
            with_mocha_hook(case.entry(id, source, false))
        };
        cases.iter().map(entry).collect()
    }
}

fn with_mocha_hook(entry: Entry) -> Entry {
    Entry { result: entry.result.or_hooks_test(), ..entry }
}

fn playwright(suite: &Element, case: &Case) -> Entry {
    let titles = case.name.split(" › ").map(str::to_owned).collect();
    let (project, file) = (suite.attribute("hostname").to_owned(), case.class.replace('\\', "/"));
    case.entry(TestId::Titled { project, file, titles }, "Playwright", false)
}
