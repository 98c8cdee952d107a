//! Cypress's errors, and those of Testing Library. The command's own sentence comes first; the page's words follow it.

use super::wording::{Rule, none, plain};
use super::{Sign, Symptom};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Property, Text};
use regex::Captures;

pub fn read(error: &str) -> Option<Symptom> {
    let found = cypress().into_iter().chain(testing_library()).filter_map(|(pattern, kind, locator)| {
        let found = pattern.captures(error)?;
        Some((found.get(0)?.start(), Symptom::of(kind, locator(&found))))
    });
    found.min_by_key(|(start, _)| *start).map(|(_, symptom)| symptom)
}

/// A pattern is printed with its slashes.
fn text(printed: &str, exact: bool) -> Text {
    match regex!(r"(?s)^/(.+)/([a-z]{0,4})$").captures(printed).filter(|it| it[2].chars().all(|c| "gimsuy".contains(c)))
    {
        Some(found) => Text::Pattern { source: found[1].to_owned(), flags: found[2].to_owned() },
        None => Text::new(printed, exact),
    }
}

fn cypress() -> Vec<Rule> {
    let content = |found: &Captures| {
        let text = Link::GetBy(Property::Text, text(found.get(1)?.as_str(), false));
        Some(Locator::new(found.get(2).map(|scope| Link::css(scope.as_str())).into_iter().chain([text]).collect()))
    };
    vec![
        // For `eq`, the index stands where a selector would.
        (regex!(r"Expected to find element: [`']?-?\d+[`']?, but never found it"), Sign::PastTheEnd, none),
        (regex!(r"Expected to find element: [`']?(.*?)[`']?, but never found it"), Sign::NotFound, plain),
        (
            regex!(
                r"Expected to find content: '(.*?)' (?:within the element: (?:<.*?>|\[ .*? \]) )?(?:(?:and with|within) the selector: '(.*)' )?but never did"
            ),
            Sign::NotFound,
            content,
        ),
        (regex!(r"Not enough elements found\. Found '0'"), Sign::EmptyList, none),
        (regex!("(?:Too many|Not enough) elements found"), Sign::WrongValue, none),
        (
            regex!(
                r"[Ee]xpected '?(?:<.*?>|\[ .*? \])'? not to (?:exist in the DOM|be 'visible')|Expected not to find content: "
            ),
            Sign::StillPresent,
            none,
        ),
        (regex!(r"expected '(?:<.*?>|\[ .*? \])' (?:to be 'visible'|not to be 'hidden')"), Sign::Hidden, none),
        (regex!(r"expected '(?:<.*?>|\[ .*? \])' (?:to be 'enabled'|not to be 'disabled')"), Sign::Disabled, none),
        (regex!(r"expected '(?:<.*?>|\[ .*? \])' (?:not )?to "), Sign::WrongValue, none),
        (regex!("is being covered by another element"), Sign::Covered, none),
        (regex!("[Tt]his element(?: `.*`)? is not visible"), Sign::Hidden, none),
        (regex!("this element is `?disabled"), Sign::Disabled, none),
        (regex!("detached from the DOM|the page updated (?:while|as a result of) this command"), Sign::Stale, none),
        (regex!("Syntax error, unrecognized expression"), Sign::InvalidSelector, none),
        (regex!("can only be called on a single element"), Sign::Ambiguous, none),
    ]
}

fn testing_library() -> Vec<Rule> {
    vec![
        (
            regex!(r"(?m)Unable to find (?:an? (?:accessible )?(element|label) )?((?:with the |by: \[|role=).*)"),
            Sign::NotFound,
            query,
        ),
        (regex!(r"(?m)Found multiple (elements) ((?:with the |by: \[).*)"), Sign::Ambiguous, query),
    ]
}

fn query(found: &Captures) -> Option<Locator> {
    let asked = found[2].trim_end();
    let by_role = regex!(r#"^(?:with the role |role=)"([\w-]+)"(?: and name (?:"(.*)"|`(.*)`))?"#);
    if let Some(role) = by_role.captures(asked) {
        return Some(Link::role(&role[1], role.get(2).or(role.get(3)).map(|name| text(name.as_str(), true))).into());
    }
    if let Some(id) = regex!(r#"^by: \[[\w-]+="(.*)"\]"#).captures(asked) {
        return Some(Link::GetBy(Property::TestId, text(&id[1], true)).into());
    }
    let (what, value) = asked.strip_prefix("with the ")?.split_once(": ")?;
    let (property, value) = match what {
        "text" => (
            Property::Text,
            regex!(r" \(normalized from |, which matches selector |\. This could be because").split(value).next()?,
        ),
        "text of" => (Property::Label, value),
        "placeholder text of" => (Property::Placeholder, value),
        "alt text" => (Property::AltText, value),
        "title" => (Property::Title, value.strip_suffix('.').unwrap_or(value)),
        _ => return None,
    };
    Some(Link::GetBy(property, text(value, true)).into())
}
