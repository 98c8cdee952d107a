//! Failures told by their wording alone: Selenide, Cypress, WebdriverIO and teams' own messages.

use super::{Sign, Symptom, selenium, sent_selector};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Property, Text, selector};
use regex::{Captures, Regex};

pub fn read_selenide(error: &str) -> Option<Symptom> {
    if let Some(found) = regex!(r#"(?m)Element(?: ".*?")? not found \{(.*)\}\s*$"#).captures(error) {
        // The braces hold the whole chain; the cause names the link that broke.
        let cause = error.split_once("Caused by").and_then(|(_, cause)| selenium::read(cause));
        return Some(match cause {
            Some(cause) if cause.kind == Sign::InvalidSelector => cause,
            Some(Symptom { locator: Some(locator), .. }) if !found[1].contains(" text: ") => {
                Symptom::of(Sign::NotFound, locator)
            }
            _ => Symptom::of(Sign::NotFound, selenide_locator(&found[1])),
        });
    }
    if let Some(list) = regex!(r"(?m)List size mismatch.*?actual: (\d+), collection: (.*?)\s*$").captures(error) {
        let kind = if &list[1] == "0" { Sign::EmptyList } else { Sign::WrongValue };
        return Some(Symptom::of(kind, selenide_locator(&list[2])));
    }
    let state = regex!(r#"(?m)Element(?: ".*?")? should (.*?) \{(.*)\}\s*$"#).captures(error)?;
    let kind = match state[1].trim_start_matches("be ") {
        "visible" | "appear" | "interactable" => Sign::Hidden,
        "enabled" | "editable" => Sign::Disabled,
        "hidden" | "disappear" | "not exist" | "not be visible" => Sign::StillPresent,
        _ => Sign::WrongValue,
    };
    Some(Symptom::of(kind, selenide_locator(&state[2])))
}

fn selenide_locator(description: &str) -> Locator {
    if let Some(text) = regex!("^(by|with) text: (.*)").captures(description) {
        return Link::GetBy(Property::Text, Text::new(&text[2], &text[1] == "by")).into();
    }
    if !description.contains("/By.")
        && let Some(by) = selenium::parse_by(description)
    {
        return by;
    }
    let bare = regex!(r"\.(?:findBy|filter)\(.*?\)|\[\d+\]$|:(?:first|last)$").replace_all(description, "");
    // A slash inside brackets belongs to an attribute; XPath links are split at `/By.` alone.
    let separator = if bare.contains("By.xpath") { regex!(r"/By\.") } else { regex!(r"\[[^\]]*\]|/| -> ") };
    let (mut links, mut start) = (Vec::new(), 0);
    for cut in separator.find_iter(&bare).filter(|cut| !cut.as_str().starts_with('[')) {
        links.push(&bare[start..cut.start()]);
        start = if cut.as_str() == "/By." { cut.start() + 1 } else { cut.end() };
    }
    links.push(&bare[start..]);
    let parsed =
        links.into_iter().flat_map(|link| selenium::parse_by(link).unwrap_or_else(|| Link::css(link).into()).links);
    Locator::new(parsed.collect())
}

type Rule = (&'static Regex, Sign, fn(&Captures) -> Option<Locator>);

pub fn read(error: &str) -> Option<Symptom> {
    let rules = cypress().into_iter().chain(webdriverio()).chain(wrapped()).chain(general());
    rules.into_iter().find_map(|(pattern, kind, locator)| Some(Symptom::of(kind, locator(&pattern.captures(error)?))))
}

fn none(_: &Captures) -> Option<Locator> {
    None
}

fn plain(found: &Captures) -> Option<Locator> {
    Some(Link::guess(found.get(1).filter(|selector| selector.as_str() != "undefined")?.as_str()).into())
}

fn cypress() -> Vec<Rule> {
    let content = |found: &Captures| {
        let text = Link::GetBy(Property::Text, Text::Contains(found.get(1)?.as_str().to_owned()));
        Some(Locator::new(found.get(2).map(|scope| Link::css(scope.as_str())).into_iter().chain([text]).collect()))
    };
    vec![
        (regex!(r"Expected to find element: [`']?(.*?)[`']?, but never found it"), Sign::NotFound, plain),
        (
            regex!(
                r"Expected to find content: '(.*?)' (?:within the element: <.*?> )?(?:(?:and with|within) the selector: '(.*)' )?but never did"
            ),
            Sign::NotFound,
            content,
        ),
        (regex!(r"Not enough elements found\. Found '0'"), Sign::EmptyList, none),
        (regex!("(?:Too many|Not enough) elements found"), Sign::WrongValue, none),
        (
            regex!("not to exist in the DOM|but it was continuously found|but continuously found it"),
            Sign::StillPresent,
            none,
        ),
        (regex!("is being covered by another element"), Sign::Covered, none),
        (regex!("this element(?: `.*`)? is not visible"), Sign::Hidden, none),
        (regex!("this element is `?disabled"), Sign::Disabled, none),
        (regex!("detached from the DOM|the page updated (?:while|as a result of) this command"), Sign::Stale, none),
        (regex!("Syntax error, unrecognized expression"), Sign::InvalidSelector, none),
        (regex!("can only be called on a single element"), Sign::Ambiguous, none),
    ]
}

fn webdriverio() -> Vec<Rule> {
    vec![
        (
            regex!(r#"on element with selector "(.*)"(?:\[\d+\])? because (?:element|it) wasn't found"#),
            Sign::NotFound,
            plain,
        ),
        (regex!(r#"element \("(.*)"\)(?:\[\d+\])? still not existing"#), Sign::NotFound, plain),
        (regex!(r#"element \("(.*)"\)(?:\[\d+\])? still not \w+"#), Sign::MissingOrHidden, plain),
        (regex!(r#"element \("(.*)"\)(?:\[\d+\])? still (?:existing|displayed)"#), Sign::StillPresent, plain),
        (regex!(r"Index out of bounds! \$\$\((.*)\) returned only 0"), Sign::EmptyList, plain),
        (regex!(r"Expect .*\$\(`(.*)`\) not to "), Sign::StillPresent, plain),
        (regex!(r"Expect .*\$\(`(.*)`\) to (?:exist|be existing|be present)"), Sign::NotFound, plain),
        (regex!(r"Expect .*\$\(`(.*)`\) to be (?:displayed|clickable)"), Sign::MissingOrHidden, plain),
        (regex!(r"Expect .*\$\(`(.*)`\) to "), Sign::WrongValue, plain),
        (regex!(r"strict mode violation: `\$\((.*)\)` resolved to"), Sign::Ambiguous, plain),
        (regex!("did not become interactable"), Sign::Hidden, none),
    ]
}

fn wrapped() -> Vec<Rule> {
    let runtime = |found: &Captures| Some(selector::parse(found.get(1)?.as_str()));
    let typed = |found: &Captures| {
        let text = found.get(1)?.as_str();
        let is_sent = text.starts_with(['#', '.']) && text.contains('\\');
        Some(if is_sent { sent_selector(text).into() } else { Locator::parse(text) })
    };
    let by = |found: &Captures| selenium::find_by(&found[0]);
    vec![
        (regex!(r"(?m)Failed to load Element Locator@(.*) in \w+\s*$"), Sign::NotFound, runtime),
        (
            regex!(r"(?m)Failed to .* with locator: Locator@(.*?)(?:: (?:Error|Timeout|com\.).*)?\s*$"),
            Sign::NotFound,
            runtime,
        ),
        (
            regex!(r"(?i).*(?:still (?:visible|present|displayed)|should not|not to be|disappear).*By\.\w+: .*"),
            Sign::StillPresent,
            by,
        ),
        (
            regex!(
                r"(?i).*(?:not (?:be )?found|unable to (?:find|locate)|(?:could ?n.?t|cannot|failed to) (?:find|locate)).*By\.\w+: .*|.*By\.\w+: .* not (?:found|present).*"
            ),
            Sign::NotFound,
            by,
        ),
        (
            regex!(
                r"(?mi)(?:Element not found|(?:Could not|Unable to|Failed to) (?:find|locate) element)(?: (?:with|by|using|for) (?:selector|locator))?: *(\S.*?)\s*$"
            ),
            Sign::NotFound,
            typed,
        ),
        (regex!(r".*By\.(?:\w+: |chained\().*"), Sign::MissingOrHidden, by),
        (
            regex!(
                r"Element not visible after timeout|Element ['\x22].*['\x22] is NOT (?:visible|clickable|displayed)"
            ),
            Sign::MissingOrHidden,
            none,
        ),
    ]
}

fn general() -> Vec<Rule> {
    vec![
        (
            regex!(
                r"net::ERR_|ECONNREFUSED|ENOTFOUND|ECONNRESET|NS_ERROR_|ConnectException|UnknownHostException|Connection refused|SessionNotCreated|browserType\.launch|Executable doesn't exist|Failed to launch|`?cy\.visit\(\)`? failed"
            ),
            Sign::Unreachable,
            none,
        ),
        (regex!("has been closed|TargetClosedError"), Sign::BrowserClosed, none),
        (regex!(r"No (?:frame|window) found with"), Sign::WrongContext, none),
        (
            regex!(r"Assertion(?:Failed)?Error|ComparisonFailure|expect\(|(?i:expected).*but (?:was|found|got)"),
            Sign::Assertion,
            none,
        ),
        (regex!(r"(?i)time[d ]*out"), Sign::Timeout, none),
        (regex!(r"(?:Type|Reference|Syntax|Range)Error|java\.(?:lang|util|io)\.\w+Exception"), Sign::CodeError, none),
    ]
}
