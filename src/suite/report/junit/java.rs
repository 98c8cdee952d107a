//! The names that Surefire, Gradle and TestNG give to Java tests.

use super::Case;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::reading::Reading;
use crate::suite::report::retries::Entry;
use crate::suite::report::xml::Element;
use crate::suite::report::{Status, TestResult, cucumber, hooks, merge};
use std::collections::HashMap;

const SERENITY: &str = "Serenity";

/// Serenity reports each test once more, under a title that it makes up.
pub fn without_serenitys_copies(mut results: Vec<TestResult>) -> Vec<TestResult> {
    if results.iter().any(|it| it.id.is_method() && !it.clues.sources.contains(&SERENITY)) {
        results.retain(|it| !it.clues.sources.contains(&SERENITY));
    }
    results
}

pub fn is_gradle(suite: &Element) -> bool {
    !suite.attribute("hostname").is_empty() && suite.child("properties").is_some_and(|it| it.children.is_empty())
}

pub fn is_class(name: &str) -> bool {
    regex!(r"^[\w$]+(?:\.[\w$]+)+$").is_match(name)
}

pub fn is_method(name: &str) -> bool {
    regex!(r"(?s)^[\w$]+(?:[(\[{].*)?$").is_match(name)
}

/// The classes and methods in a stack, outermost first.
pub fn frames(error: &str) -> Vec<(&str, &str)> {
    let frames = regex!(r"\bat (?:\S*/)?([\w.$]+)\.(\w+)\(\w+\.(?:java|kt|groovy)").captures_iter(error);
    let mut frames: Vec<_> =
        frames.map(|frame| frame.extract::<2>().1).map(|[class, method]| (class, method)).collect();
    frames.reverse();
    frames
}

pub fn entries(suite: &Element, cases: &[Case], reading: &mut Reading) -> Vec<Entry> {
    let (outer, is_gradle) = (suite.attribute("name"), is_gradle(suite));
    let is_serenitys = reading.file.file_name().is_some_and(|it| it.to_string_lossy().starts_with("SERENITY-JUNIT-"));
    // Surefire may give a display name for the class. A failing test's frame then shows the real one.
    let has_display_class = |case: &Case| is_class(outer) && !is_class(case.class) && !is_gradle;
    let mut classes: HashMap<&str, &str> = HashMap::new();
    for case in cases.iter().filter(|case| has_display_class(case)) {
        let method = TestId::method("", case.name);
        let is_own = |(class, name): &(&str, &str)| class.starts_with(outer) && *name == method.short_name();
        classes.extend(frames(&case.error).into_iter().find(is_own).map(|(class, _)| (case.class, class)));
    }
    let entry = |case: &Case| {
        let known = if has_display_class(case) { classes.get(case.class).copied() } else { Some(case.class) };
        let class = known.unwrap_or(outer);
        let row = row_number(case);
        let id = id(class, case, is_gradle, reading);
        // Gradle tells rows apart, so a name that comes again is a retry. Only `[1] a` may be any method's.
        let mut entry = case.entry(id, if is_serenitys { SERENITY } else { "JUnit" }, is_gradle && row.is_none());
        let result = &mut entry.result;
        result.clues.may_be_nested = known.is_none();
        result.clues.is_hook |=
            case.status == Status::Failed && (case.name.starts_with('@') || result.id.short_name() == hooks::OF_CLASS);
        if row.is_some() && matches!(result.id, TestId::Titled { .. }) {
            result.clues.unnamed_row = Some(merge::row_alias(class, &result.error));
        }
        entry
    };
    let mut entries: Vec<Entry> = cases.iter().map(entry).collect();
    name_by_neighbours(cases, &mut entries, is_gradle);
    entries
}

fn row_number(case: &Case) -> Option<u32> {
    let found = regex!(r"^\[(\d+)\]|^repetition (\d+) of ").captures(case.name)?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

fn id(class: &str, case: &Case, is_gradle: bool, reading: &mut Reading) -> TestId {
    if let Some(found) = regex!(r#"(?s)^runScenario(?:\[\d+\])?[\[(]"(.*)", "(.*)"[\])]"#).captures(case.name) {
        return cucumber::completed_id("", &found[2], &found[1], &case.error, reading);
    }
    let name = regex!(r"^@(?:Before|After)\w+ ").replace(case.name, "");
    if matches!(&*name, "" | "classMethod") || (name == class && is_class(class)) {
        return TestId::method(class, hooks::OF_CLASS);
    }
    let own_frame = || frames(&case.error).into_iter().find(|(own, _)| *own == class).map(|(_, method)| method);
    let is_display_name =
        !is_method(&name) || (is_gradle && regex!(r"^\p{Lu}\w*$").is_match(&name) && own_frame().is_some());
    if !is_display_name && regex!(r"^[\w.$]+$").is_match(class) {
        return TestId::method(class, &name);
    }
    // A display name hides the method, but the test's own frame gives it, unless that is a hook's.
    let is_in_hook = regex!(r"intercept(?:Before|After)(?:Each|All)Method|Run(?:Befores|Afters)\.invokeMethod");
    match own_frame().filter(|_| !is_in_hook.is_match(&case.error)) {
        Some(method) => TestId::method(class, method),
        None => TestId::Titled { project: class.to_owned(), file: String::new(), titles: vec![name.into_owned()] },
    }
}

/// A passing test has no frame, but it shares the method of its failing attempt, or of a failing row in its series.
fn name_by_neighbours(cases: &[Case], entries: &mut [Entry], is_gradle: bool) {
    let is_method = |entry: &Entry| matches!(entry.result.id, TestId::Method { .. });
    let mut failed: HashMap<(&str, &str), TestId> = HashMap::new();
    let mut start = 0;
    let is_next_row =
        |a: &Case, b: &Case| a.class == b.class && row_number(a).is_some_and(|row| row.checked_add(1) == row_number(b));
    for series in cases.chunk_by(is_next_row) {
        let entries = &mut entries[start..start + series.len()];
        start += series.len();
        let name = (series[0].class, series[0].name);
        let own = entries.iter().find(|entry| is_method(entry)).map(|entry| entry.result.id.clone());
        let is_attempt = is_gradle && row_number(&series[0]).is_none();
        let Some(id) = own.or_else(|| if is_attempt { failed.get(&name).cloned() } else { None }) else { continue };
        for entry in entries.iter_mut().filter(|entry| !is_method(entry)) {
            (entry.result.id, entry.result.clues.unnamed_row) = (id.clone(), None);
        }
        failed.insert(name, id);
    }
}
