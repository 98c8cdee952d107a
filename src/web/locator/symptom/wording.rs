//! Failures told by their wording alone: WebdriverIO's, and teams' own messages.

use super::{Sign, Symptom, selenium, sent_selector};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Strategy, python, selector};
use regex::{Captures, Regex};

pub type Rule = (&'static Regex, Sign, fn(&Captures) -> Option<Locator>);

pub fn read(error: &str) -> Option<Symptom> {
    let rules = webdriverio().into_iter().chain(wrapped()).chain(general());
    rules.into_iter().find_map(|(pattern, kind, locator)| Some(Symptom::of(kind, locator(&pattern.captures(error)?))))
}

pub fn none(_: &Captures) -> Option<Locator> {
    None
}

pub fn plain(found: &Captures) -> Option<Locator> {
    Some(Link::guess(found.get(1).filter(|selector| selector.as_str() != "undefined")?.as_str()).into())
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
        (regex!(r"Index out of bounds! \$\$\((.*)\) returned only"), Sign::PastTheEnd, plain),
        (regex!(r#"Option with (?:text|attribute) ".*" not found"#), Sign::MissingOption, none),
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
    // A locator as Python prints it in a wait's own message.
    let pair = |found: &Captures| match python::string_parts(&found[2])?.pop()? {
        python::Part::Text(value) => Some(Link::Selector(Strategy::named(&found[1])?, value).into()),
        python::Part::Code(_) => None,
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
            regex!(r#"(?:Timeout|NoSuchElement)Exception: .*?\('([a-z ]+)', ('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)"#),
            Sign::MissingOrHidden,
            pair,
        ),
        (
            regex!(
                r"Element not visible after timeout|Element ['\x22].*['\x22] is NOT (?:visible|clickable|displayed)"
            ),
            Sign::MissingOrHidden,
            none,
        ),
    ]
}

/// Codes and exception types come before an assertion, and plain words, which its message may hold, after it.
fn general() -> Vec<Rule> {
    vec![
        (
            regex!(
                r"net::ERR_|ECONNREFUSED|ENOTFOUND|ECONNRESET|NS_ERROR_|ConnectException|UnknownHostException|SessionNotCreated|[Bb]rowserType\.launch|NoSuchDriverException|`?cy\.visit\(\)`? failed"
            ),
            Sign::Unreachable,
            none,
        ),
        (regex!("TargetClosedError|Target page, context or browser has been closed"), Sign::BrowserClosed, none),
        (
            regex!(r"Assertion(?:Failed)?Error|ComparisonFailure|expect\(|(?i:expected).*but (?:was|found|got)"),
            Sign::Assertion,
            none,
        ),
        (regex!("Connection refused|Executable doesn't exist|Failed to launch"), Sign::Unreachable, none),
        (regex!("(?i)(?:browser|context|page|window) has been closed"), Sign::BrowserClosed, none),
        (regex!(r"No (?:frame|window) found with"), Sign::WrongContext, none),
        (regex!(r"(?i)time[d ]*out"), Sign::Timeout, none),
        (
            regex!(
                r"(?:Type|Reference|Syntax|Range|Attribute|Name|Key|Index|Value)Error|java\.(?:lang|util|io)\.\w+Exception"
            ),
            Sign::CodeError,
            none,
        ),
    ]
}
