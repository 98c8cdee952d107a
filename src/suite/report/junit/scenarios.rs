//! The names that Surefire, Gradle and Cucumber's own plug-in give to scenarios.

use super::{Case, java};
use crate::base::text::regex;
use crate::suite::report::features::{Feature, Features};
use crate::suite::report::reading::Reading;
use crate::suite::report::retries::Entry;
use crate::suite::report::xml::Element;
use crate::suite::report::{cucumber, merge};

fn file_as_class<'a>(case: &Case<'a>) -> Option<&'a str> {
    Some(regex!(r"^(?:feature_(?:classpath|file)_)?(.+\.feature)$").captures(case.class)?.get(1)?.as_str())
}

/// A scenario has no class: its place holds a feature's name or file, or the runner's simple name.
pub fn are_in(suite: &Element, cases: &[Case]) -> bool {
    let name = suite.attribute("name");
    let is_java = |case: &Case| {
        (java::is_class(case.class) && file_as_class(case).is_none())
            || java::frames(&case.error).iter().any(|(class, _)| class.split('$').next() == Some(name))
    };
    let is_scenario = |case: &Case| {
        file_as_class(case).is_some()
            || case.error.contains(".feature:")
            || case.name.contains("Example #")
            || (java::is_class(name) && (!java::is_method(case.name) || regex!(r"^\p{Lu}\p{Ll}*$").is_match(case.name)))
            || (java::is_gradle(suite) && case.class.contains(' '))
    };
    is_from_plug_in(suite) || (!cases.iter().any(is_java) && cases.iter().any(is_scenario))
}

pub fn entries(suite: &Element, cases: &[Case], reading: &mut Reading) -> Vec<Entry> {
    cases.iter().map(|case| entry(suite, case, reading)).collect()
}

fn is_from_plug_in(suite: &Element) -> bool {
    suite.attribute("name") == "Cucumber" || suite.attribute("name").starts_with("io.cucumber.")
}

fn entry(suite: &Element, case: &Case, reading: &mut Reading) -> Entry {
    let suite_name = suite.attribute("name");
    let step = cucumber::failing_step(&case.error, reading);
    let own_file = file_as_class(case).map(|file| cucumber::feature_file(file, reading));
    let row = row_of(case.name);
    let is_runner = java::is_class(suite_name) && suite_name.rsplit('.').next() == Some(case.class);
    // Under the short naming strategy, a row's class is the title of its examples.
    let is_short_row = row.is_some_and(|(path, _)| path.is_empty());
    let feature = match &own_file {
        Some(_) if !java::is_class(suite_name) => suite_name,
        None if !is_runner && !is_short_row => case.class,
        _ => "",
    };
    let file = step.as_ref().map(|(file, _)| file.clone()).or(own_file).unwrap_or_default();
    let features = reading.features();
    let known = features.in_file(&file);
    let (feature, name) = match row {
        Some((path, Some(name))) if is_runner => (path.split_once(" - ").map_or("", |(feature, _)| feature), name),
        Some((_, Some(name))) => (feature, name),
        Some((path, None)) => {
            if let Some(outline) = known.zip(step).and_then(|(known, (_, line))| known.scenario_at(line)) {
                (feature, outline)
            } else {
                let (feature, path) = path.split_once(" - ").filter(|_| is_runner).unwrap_or((feature, path));
                split_long_name(feature, path.strip_suffix(" - Examples").unwrap_or(path), known, features)
            }
        }
        // JUnit 4 numbers scenarios that share a name.
        None => match case.name.rsplit_once(" #").filter(|(_, number)| number.parse::<u32>().is_ok()) {
            Some((outline, _)) if features.with_scenario(feature, case.name).is_none() => (feature, outline),
            _ => split_long_name(feature, case.name, known, features),
        },
    };
    let (feature, is_unnamed) = (feature.to_owned(), name.is_empty());
    let name = if is_unnamed { case.name } else { name }.to_owned();
    let id = cucumber::completed_id(&file, &feature, &name, "", reading);
    let source = if is_from_plug_in(suite) { "Cucumber XML" } else { "JUnit" };
    let mut entry = case.entry(id, source, java::is_gradle(suite) && row.is_none());
    let alias = merge::row_alias("", &entry.result.error);
    if is_unnamed {
        entry.result.clues.unnamed_row = Some(alias);
    } else {
        entry.result.clues.aliases.push(alias);
    }
    entry
}

/// For a row of an outline: what stands before its number, and its own name if it has one.
fn row_of(name: &str) -> Option<(&str, Option<&str>)> {
    let found = regex!(r"(?s)^(?:(.*?) - )?(?:Example )?#\d+\.\d+(?:: (.*))?$").captures(name)?;
    Some((found.get(1).map_or("", |path| path.as_str()), found.get(2).map(|name| name.as_str())))
}

/// The feature and the scenario in `Feature - Rule - Scenario`. A name may hold the same dash, so the files decide.
fn split_long_name<'a>(
    feature: &'a str,
    name: &'a str,
    known: Option<&Feature>,
    features: &Features,
) -> (&'a str, &'a str) {
    let is_in = |feature: &str, name: &str| {
        known.map_or_else(|| features.with_scenario(feature, name).is_some(), |known| known.has_scenario(name))
    };
    let head = if feature.is_empty() { name.split(" - ").next().unwrap_or_default() } else { feature };
    let tails = name.match_indices(" - ").map(|(at, dash)| (head, &name[at + dash.len()..]));
    std::iter::once((feature, name)).chain(tails).find(|(feature, name)| is_in(feature, name)).unwrap_or_else(|| {
        (feature, name.strip_prefix(feature).and_then(|rest| rest.strip_prefix(" - ")).unwrap_or(name))
    })
}
