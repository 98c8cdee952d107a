//! Selenium's exceptions and waits, for Java, JavaScript and Python, on every driver.

use super::{Sign, Symptom, sent_selector};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Relation, Strategy, python};

/// Exception types, and the codes that start a driver's message. Several of these also carry a `findElement` command.
const LOOK_ALIKES: [(&[&str], Sign); 8] = [
    (&["InvalidSelector", "invalid selector"], Sign::InvalidSelector),
    (&["SessionNotCreated", "session not created", "Could not start a new session"], Sign::Unreachable),
    (&["NoSuchSession", "invalid session id", "UnreachableBrowser", "chrome not reachable"], Sign::BrowserClosed),
    (
        &["UnhandledAlert", "unexpected alert open", "NoSuchWindow", "NoSuchShadowRoot", "NoSuchFrame"],
        Sign::WrongContext,
    ),
    (&["StaleElementReference", "stale element reference"], Sign::Stale),
    (&["ElementClickIntercepted", "element click intercepted", "is not clickable at point"], Sign::Covered),
    (&["ElementNotInteractable", "ElementNotVisible", "element not interactable"], Sign::Hidden),
    (
        &[
            "Cannot locate option with",
            "Cannot locate element with text",
            "Could not locate element with visible text",
            "Could not locate element with index",
        ],
        Sign::MissingOption,
    ),
];

pub fn read(error: &str) -> Option<Symptom> {
    let locator = searched_locator(error);
    let error = &without_words_of(locator.as_ref(), error);
    let unquoted = regex!(r#""[^"\n]*"|\('.*'\)"#).replace_all(error, "…");
    if let Some((_, kind)) = LOOK_ALIKES.iter().find(|(marks, _)| marks.iter().any(|mark| unquoted.contains(mark))) {
        return Some(Symptom::of(*kind, None));
    }
    // Serenity throws this type for any wait that ran out.
    let unwrapped =
        regex!(r"NoSuchElementException: (?:Expected condition failed|Timed out after)").replace_all(&unquoted, "");
    let is_missing = regex!(
        r"no such element|no matching element found by |element could not be located|Unable to locate (?:element|By\.|the element)|Cannot locate an element using|(?:selenium|exceptions)\.NoSuchElementException|NoSuchElementError|Waiting for (?:at least one )?element to be located"
    )
    .is_match(&unwrapped);
    match regex!(r"Expected condition failed: (.*)").captures(error) {
        Some(wait)
            if locator.is_none()
                && let Some(field) = serenitys_field(&wait[1]) =>
        {
            Some(Symptom::of(if is_missing { Sign::NotFound } else { Sign::MissingOrHidden }, field))
        }
        Some(wait) => Some(Symptom::of(wait_kind(&wait[1], is_missing, error), locator)),
        None if is_missing => Some(Symptom::of(Sign::NotFound, locator)),
        None if unwrapped != unquoted => Some(Symptom::of(Sign::MissingOrHidden, locator)),
        None => None,
    }
}

/// A link's text or an XPath may hold any sentence.
fn without_words_of(locator: Option<&Locator>, error: &str) -> String {
    let values = locator.iter().flat_map(|it| &it.links).filter_map(Link::value);
    values.filter(|value| value.len() > 8).fold(error.to_owned(), |error, value| error.replace(value, "…"))
}

/// Serenity names a page object's field, as `Class.field`, in the place of its locator.
fn serenitys_field(wait: &str) -> Option<Locator> {
    let found =
        regex!(r"^waiting for (\p{Lu}[\w$]*\.\w+) to be (?:displayed|present|enabled|clickable)").captures(wait)?;
    Some(Link::Opaque(found[1].to_owned()).into())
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
    let command = regex!(r"(?s)(?:Command: \[\S+ find\w+|\*\*\* Element info:) \{(.*?)\}\]?[ \t]*(?:\n|$)");
    if let Some(link) = command.captures(error).and_then(|found| command_link(&found[1])) {
        return Some(link.into());
    }
    let serenity = regex!(r"(?m)no matching element found by (?:By\.)?([A-Za-z ]+: .*?)\s*$");
    if let Some(locator) =
        serenity.captures(error).and_then(|it| Some(single_by(&it[1])?.into())).or_else(|| find_by(error))
    {
        return Some(locator);
    }
    let sent = |selector: &str| match python::id_in(selector).filter(|_| error.contains("Exception: Message: ")) {
        Some(id) => Link::Selector(Strategy::Id, id.to_owned()),
        None => sent_selector(selector),
    };
    let chrome = regex!(r#"(?s)\{"method":"([a-z ]+)","selector":"(.*?)"\}(?:\.?[ \t]*(?:\n|$)| +\(Session)"#);
    let script = regex!(r"(?m)to be located By\(([a-z ]+), (.*)\)\s*$");
    if let Some(found) = chrome.captures(error).or_else(|| script.captures(error)) {
        return Some(match Strategy::named(&found[1])? {
            Strategy::Css => sent(&found[2]).into(),
            strategy => Link::Selector(strategy, found[2].to_owned()).into(),
        });
    }
    let firefox = regex!(r"(?m)Unable to locate element: (.+?)(?:; For documentation on .*)?\s*$").captures(error)?;
    let inside_wait = error.contains("Expected condition failed");
    Some(sent(if inside_wait { firefox[1].trim_end_matches('.') } else { &firefox[1] }).into())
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
