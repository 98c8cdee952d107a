//! The repository's `.feature` files, which give a scenario the names that JUnit XML leaves out.

use super::artifacts::{files_under, has_extension};
use super::merge::file_name;
use crate::base::text::{decode, regex};
use crate::suite::gherkin::{self, line_at};
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

pub struct Feature {
    /// As on the class path, which is how Cucumber prints it.
    pub file: String,
    pub name: String,
    /// Each scenario's lines, and its name.
    scenarios: Vec<(RangeInclusive<usize>, String)>,
}

#[derive(Default)]
pub struct Features {
    all: Vec<Feature>,
    by_file_name: HashMap<String, Vec<usize>>,
    by_scenario: HashMap<String, Vec<usize>>,
}

impl Features {
    pub fn under(repository: &Path) -> Self {
        let mut features = Self::default();
        for file in files_under(repository).filter(|file| has_extension(file, &["feature"])) {
            let path = file.strip_prefix(repository).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            let is_copy = regex!(r"(?:^|/)(?:build|out|bin)/(?:.*/)?(?:resources|test)/").is_match(&path);
            if is_copy {
                continue;
            }
            let Ok(bytes) = std::fs::read(&file) else { continue };
            let feature =
                Feature::parse(path.split_once("resources/").map_or(&path, |(_, rest)| rest), &decode(&bytes).0);
            let place = features.all.len();
            features.by_file_name.entry(file_name(&path).to_owned()).or_default().push(place);
            for (_, name) in &feature.scenarios {
                features.by_scenario.entry(name.clone()).or_default().push(place);
            }
            features.all.push(feature);
        }
        features
    }

    pub fn in_file(&self, file: &str) -> Option<&Feature> {
        self.only(self.by_file_name.get(file_name(file))?, |feature| {
            Path::new(file).ends_with(&feature.file) || Path::new(&feature.file).ends_with(file)
        })
    }

    /// The one feature that has this scenario, and that has this name unless that is empty.
    pub fn with_scenario(&self, feature_name: &str, scenario: &str) -> Option<&Feature> {
        self.only(self.by_scenario.get(scenario)?, |feature| feature_name.is_empty() || feature.name == feature_name)
    }

    fn only(&self, places: &[usize], fits: impl Fn(&Feature) -> bool) -> Option<&Feature> {
        let mut found = places.iter().map(|place| &self.all[*place]).filter(|feature| fits(feature));
        let first = found.next().filter(|feature| !feature.name.is_empty())?;
        found.all(|other| other.file == first.file).then_some(first)
    }
}

impl Feature {
    /// English keywords only; a feature in another language stays nameless, and is not used.
    fn parse(file: &str, content: &str) -> Self {
        let read = gherkin::scenarios(content);
        let lines = |span: &Range<usize>| line_at(content, span.start)..=line_at(content, span.end);
        Self {
            file: file.to_owned(),
            name: read.first().map(|it| it.feature.to_owned()).unwrap_or_default(),
            scenarios: read.iter().map(|it| (lines(&it.span), it.title.to_owned())).collect(),
        }
    }

    /// `None` for a line of a background.
    pub fn scenario_at(&self, line: usize) -> Option<&str> {
        Some(&self.scenarios.iter().find(|(lines, _)| lines.contains(&line))?.1)
    }

    pub fn has_scenario(&self, name: &str) -> bool {
        self.scenarios.iter().any(|(_, own)| own == name)
    }
}
