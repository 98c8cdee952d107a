//! Selenium's exceptions and waits, for Java and JavaScript, on every driver.

use super::{Sign, Symptom, sent_selector};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Relation, Strategy};

/// Several of these also carry a `findElement` command, so they are checked first.
const LOOK_ALIKES: [(&[&str], Sign); 7] = [
    (&["InvalidSelector", "invalid selector"], Sign::InvalidSelector),
    (&["NoSuchSession", "invalid session id", "UnreachableBrowser", "chrome not reachable"], Sign::BrowserClosed),
    (
        &["UnhandledAlert", "unexpected alert open", "NoSuchWindow", "NoSuchShadowRoot", "NoSuchFrame"],
        Sign::WrongContext,
    ),
    (&["StaleElementReference", "stale element reference"], Sign::Stale),
    (&["ElementClickIntercepted", "element click intercepted", "is not clickable at point"], Sign::Covered),
    (&["ElementNotInteractable", "ElementNotVisible", "element not interactable"], Sign::Hidden),
    (&["Cannot locate option with", "Cannot locate element with text"], Sign::MissingOption),
];

pub fn read(error: &str) -> Option<Symptom> {
    if let Some((_, kind)) = LOOK_ALIKES.iter().find(|(marks, _)| marks.iter().any(|mark| error.contains(mark))) {
        return Some(Symptom::of(*kind, None));
    }
    let locator = searched_locator(error);
    let missing = regex!(
        r"no such element|element could not be located|Unable to locate (?:element|By\.|the element)|Cannot locate an element using|selenium\.NoSuchElementException|NoSuchElementError|Waiting for (?:at least one )?element to be located"
    );
    let kind = match regex!(r"Expected condition failed: (.*)").captures(error) {
        Some(wait) => wait_kind(&wait[1], missing.is_match(error), error),
        None if missing.is_match(error) => Sign::NotFound,
        None => return None,
    };
    Some(Symptom::of(kind, locator))
}

fn wait_kind(wait: &str, has_missing_cause: bool, error: &str) -> Sign {
    let has = |words: &str| wait.contains(words);
    // Selenium 3 and releases from 4.40 always say so when the element was missing.
    let would_say_missing = error.contains("Build info: version: '3.") || !has("second(s)");
    if regex!("no longer be visible|become invisible|invisibility of|become stale|to not be valid").is_match(wait) {
        Sign::StillPresent
    } else if has_missing_cause || has("presence of") || has(r#"Current text: "null""#) {
        Sign::NotFound
    } else if regex!(r#"no elements were found|Current number: "0"|Found: 0 element|all \[\]"#).is_match(wait) {
        Sign::EmptyList
    } else if has("was not enabled") {
        Sign::Disabled
    } else if has("was not visible") || has("] -> ") {
        Sign::Hidden
    } else if has("Current ") || has("Found: ") || has("text (") {
        Sign::WrongValue
    } else if !has("By.") {
        Sign::Timeout
    } else if would_say_missing && has("visibility of element") {
        Sign::Hidden
    } else {
        Sign::MissingOrHidden
    }
}

/// The command's own arguments are best, since they hold the locator as the source has it.
fn searched_locator(error: &str) -> Option<Locator> {
    let command = regex!(
        r"(?s)(?:Command: \[\S+ find\w+|\*\*\* Element info:) \{(.*?)\}\]?[ \t]*(?:\n(?:Capabilities|Session|Element|\s+at |Build|Caused|\n|$)|$)"
    );
    if let Some(link) = command.captures(error).and_then(|found| command_link(&found[1])) {
        return Some(link.into());
    }
    if let Some(locator) = find_by(error) {
        return Some(locator);
    }
    let chrome = regex!(r#"(?s)\{"method":"([a-z ]+)","selector":"(.*?)"\}(?:\.?[ \t]*(?:\n|$)| +\(Session)"#);
    let script = regex!(r"(?m)to be located By\(([a-z ]+), (.*)\)\s*$");
    if let Some(found) = chrome.captures(error).or_else(|| script.captures(error)) {
        return Some(match Strategy::named(&found[1])? {
            Strategy::Css => sent_selector(&found[2]).into(),
            strategy => Link::Selector(strategy, found[2].to_owned()).into(),
        });
    }
    let firefox = regex!(r"(?m)Unable to locate element: (.+?)\s*$").captures(error)?;
    let inside_wait = error.contains("Expected condition failed");
    Some(sent_selector(if inside_wait { firefox[1].trim_end_matches('.') } else { &firefox[1] }).into())
}

/// `using=id, value=pay`, in any order, perhaps beside the id of a parent.
fn command_link(arguments: &str) -> Option<Link> {
    let keys = regex!(r"(?:^|, )(?:[Uu]sing=([a-z ]+)|(?:id|shadowId)=[\w.-]{16,})");
    let strategy = keys.captures_iter(arguments).find_map(|key| Strategy::named(key.get(1)?.as_str()))?;
    let rest = keys.replace_all(arguments, "");
    let value = rest.trim_start_matches(", ").strip_prefix("value=")?;
    Some(if strategy == Strategy::Css && value.starts_with("*[") {
        sent_selector(value)
    } else {
        Link::Selector(strategy, value.to_owned())
    })
}

/// `By.toString()` anywhere in a message, without the words that follow it.
pub fn find_by(message: &str) -> Option<Locator> {
    let found = regex!(r"By\.(?:\w+: |chained\(\{|all\(\{).*").find(message)?;
    let ends = regex!(
        r#" \(tried for|, but(?:\.\.\.| no| the)| to (?:be (?:clickable|selected|visible|displayed|"?\d)|become|contain|have) ?| in https?://| (?:after|within|in) \d+ ?(?:m?s|sec)| (?:was|is) not | not (?:found|visible|displayed|present)\b"#
    );
    let text = ends.split(found.as_str()).next()?.trim_end();
    // A message that quotes or brackets the locator closes it after the value.
    let wrapped = [('\'', '\''), ('"', '"'), ('[', ']'), ('(', ')'), ('{', '}'), ('<', '>'), ('`', '`')]
        .into_iter()
        .find(|(open, _)| message[..found.start()].ends_with(*open))
        .and_then(|(_, close)| text.rsplit_once(close));
    parse_by(wrapped.map_or(text, |(inside, _)| inside))
}

/// `By.id: pay`, `By.chained({…})` or `By.all({…})`.
pub fn parse_by(text: &str) -> Option<Locator> {
    let Some(group) = regex!(r"(?s)^By\.(chained|all)\(\{(.*)\}\)").captures(text) else {
        return single_by(text.strip_prefix("By.")?).map(Locator::from);
    };
    let members = group[2].strip_prefix("By.")?.split(",By.").map(single_by).enumerate();
    let links = members.map(|(index, link)| {
        if index > 0 && &group[1] == "all" { Some(Link::Nested(Relation::Or, link?.into())) } else { link }
    });
    links.collect::<Option<_>>().map(Locator::new)
}

fn single_by(text: &str) -> Option<Link> {
    let (strategy, value) = text.split_once(": ")?;
    let strategy = if strategy == "selector" { Strategy::Css } else { Strategy::named(strategy)? };
    Some(Link::Selector(strategy, value.to_owned()))
}
