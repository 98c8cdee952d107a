//! Playwright's call log, which JavaScript and Java print alike.

use super::{Sign, Symptom};
use crate::base::text::regex;
use crate::web::locator::{Locator, code, selector};

pub fn read(error: &str) -> Option<Symptom> {
    let mut symptoms: Vec<Symptom> = split_errors(error).into_iter().filter_map(read_one).collect();
    let telling = symptoms.iter().position(|symptom| symptom.kind == Sign::NotFound).unwrap_or(0);
    (!symptoms.is_empty()).then(|| symptoms.swap_remove(telling))
}

/// Soft assertions leave several errors in one text. Each ends with its call log.
fn split_errors(text: &str) -> Vec<&str> {
    let logs = regex!(r"(?m)^[ \t]*Call log:[ \t]*\n(?:[ \t]*(?:-|\d+ ×).*\n?|[ \t]*\n)*");
    let mut start = 0;
    let mut errors: Vec<&str> =
        logs.find_iter(text).map(|log| &text[std::mem::replace(&mut start, log.end())..log.end()]).collect();
    errors.push(&text[start..]);
    errors
}

fn read_one(error: &str) -> Option<Symptom> {
    if error.contains("while parsing css selector") || error.contains("while parsing selector") {
        return Some(Symptom::of(Sign::InvalidSelector, None));
    }
    if let Some((locator, _)) =
        error.split_once("strict mode violation: ").and_then(|(_, rest)| code::parse_leading(rest))
    {
        return Some(Symptom::of(Sign::Ambiguous, locator));
    }
    let (locator, state) = awaited(error)?;
    let has = |words: &str| error.contains(words);
    let wants_absence = state.contains("to be hidden")
        || state.contains("to be detached")
        || regex!(
            r#"expect\(\w+\)\.(?:not\.|toBeHidden)|expected not to|expected to be hidden|Expect "not |Expected: not "#
        )
        .is_match(error);
    let resolved = regex!(r"(?:locator|selector) resolved to (?:hidden |visible )?(?:<|[1-9])").is_match(error);
    let kind = if wants_absence {
        Sign::StillPresent
    } else if resolved {
        found_but(error)
    } else if has("resolved to 0 elements") {
        Sign::EmptyList
    } else if regex!("has been closed|TargetClosedError|[Pp]age crashed").is_match(error) && !has("Test timeout of") {
        Sign::BrowserClosed
    } else {
        Sign::NotFound
    };
    Some(Symptom::of(kind, locator))
}

/// The locator that the call waited for, and the rest of that line.
fn awaited(error: &str) -> Option<(Locator, &str)> {
    if let Some(old) = regex!(r#"(?m)waiting for selector "(.*)"((?: to be \w+)?)\s*$"#).captures(error) {
        return Some((selector::parse(&old[1]), old.get(2)?.as_str()));
    }
    let lines = regex!(r"(?m)(?:waiting for|^\s*Locator:) +((?:locator|frameLocator|getBy\w+)\(.*)");
    let line = lines.captures_iter(error).last()?.get(1)?.as_str();
    code::parse_leading(line).or_else(|| Some((crate::web::locator::Link::Opaque(line.trim().to_owned()).into(), "")))
}

fn found_but(error: &str) -> Sign {
    if error.contains("intercepts pointer events") {
        Sign::Covered
    } else if regex!(r#"element is not (?:enabled|editable)|unexpected value "disabled""#).is_match(error) {
        Sign::Disabled
    } else if regex!(r#"element is not visible|resolved to hidden|unexpected value "hidden"|outside of the viewport"#)
        .is_match(error)
    {
        Sign::Hidden
    } else if error.contains("did not find some options") {
        Sign::MissingOption
    } else if regex!(r"expect\(|Expect |unexpected value|expected to").is_match(error) {
        Sign::WrongValue
    } else {
        Sign::Timeout
    }
}
