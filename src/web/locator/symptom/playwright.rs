//! Playwright's errors, which JavaScript, Java and Python print alike. Each part is read where Playwright puts it, since a
//! locator, an element and a custom message may hold any words.

use super::{Sign, Symptom};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, code, selector};

pub fn read(error: &str) -> Option<Symptom> {
    let has_timed_out = regex!(r"(?m)(?:^|: )Test timeout of \d+ms exceeded").is_match(error);
    let errors = split_errors(error).into_iter();
    let mut symptoms: Vec<Symptom> = errors.filter_map(|error| read_one(error, has_timed_out)).collect();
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

fn read_one(error: &str, has_timed_out: bool) -> Option<Symptom> {
    let wait = Wait::last_in(error);
    let said = own_message(wait.as_ref().map_or(error, |wait| wait.before));
    let rejected = regex!(
        r"^(?:SyntaxError|DOMException|InvalidSelectorError|Unknown engine|Malformed selector|Document\.evaluate)|while parsing (?:css )?selector"
    );
    if let Some((locator, _)) = said.and_then(|it| code::parse_leading(it.strip_prefix("strict mode violation: ")?)) {
        return Some(Symptom::of(Sign::Ambiguous, locator));
    }
    if said.is_some_and(|said| rejected.is_match(said) && (wait.is_some() || said.contains("selector"))) {
        return Some(Symptom::of(Sign::InvalidSelector, None));
    }
    let wait = wait?;
    let (check, log) = (Check::of(wait.before), wait.log());
    let has = |start: &str| log.iter().any(|line| line.starts_with(start));
    let is_found = regex!(r"^(?:locator|selector) resolved to (?:hidden |visible )?(?:<|[1-9])");
    let is_closed = regex!(r"^(?:Target |Page |Browser |Context )[\w ,]*(?:closed|crashed)");
    let kind = match said {
        Some(said) if said.starts_with("Test ended") && !has_timed_out => Sign::NotAwaited,
        _ if wait.is_for_absence() || check == Some(Check::Absence) => Sign::StillPresent,
        _ if log.iter().any(|line| is_found.is_match(line)) => found_but(&log, check),
        _ if has("locator resolved to 0 elements") => Sign::EmptyList,
        Some(said) if is_closed.is_match(said) && !has_timed_out => Sign::BrowserClosed,
        // Only a wait that ran out shows that nothing was there.
        Some(said)
            if !has_timed_out && !regex!(r"^(?:Timeout \d|Expect failed|element\(s\) not found)").is_match(said) =>
        {
            Sign::Unknown
        }
        _ => Sign::NotFound,
    };
    Some(Symptom::of(kind, wait.locator))
}

/// What Playwright itself gave as the cause: after the call's name, in Java's `message`, or under a matcher's lines.
fn own_message(head: &str) -> Option<&str> {
    let of_call = regex!(
        r"(?m)(?:(?:^|: )[ \t]*(?:[Ll]ocator|[Pp]age|[Ff]rame|[Ee]lementHandle|expect)\.(?:not\.)?[\w$]+: |^\s*message=')(.*)"
    );
    let of_matcher = || regex!(r"(?m)^\s*Locator: .*\n(?:.*\n)*?\s*Error: (.*)").captures(head);
    let alone = || regex!(r"(?m)^(?:[\w.]+: )*(strict mode violation: .*|Unexpected token .*)").captures(head);
    let found = of_call.captures_iter(head).last().or_else(of_matcher).or_else(alone)?;
    Some(found.get(1)?.as_str().trim_start_matches("Error: "))
}

/// The locator that the call waited for last. A drag waits for two.
struct Wait<'a> {
    locator: Locator,
    before: &'a str,
    /// The rest of its line.
    state: &'a str,
    after: &'a str,
}

impl<'a> Wait<'a> {
    fn last_in(error: &'a str) -> Option<Self> {
        let lines = regex!(
            r#"(?m)(?:^|Call log:)[ \t-]*(?:\d+ × )?(?:waiting for|Locator:) +(?:selector "(.*)"((?: to be \w+)?)\s*$|((?:locator|frameLocator|frame_locator|getBy\w+|get_by_\w+)\(.*))"#
        );
        let found = lines.captures_iter(error).last()?;
        let (locator, state) = match found.get(3).map(|line| line.as_str()) {
            Some(line) => code::parse_leading(line).unwrap_or((Link::Opaque(line.trim().to_owned()).into(), "")),
            None => (selector::parse(&found[1]), found.get(2)?.as_str()),
        };
        let (whole, is_logged) = (found.get(0)?, !found[0].trim_start().starts_with("Locator:"));
        let before = if is_logged { &error[..whole.start()] } else { error };
        Some(Self { locator, before, state, after: &error[whole.end()..] })
    }

    fn is_for_absence(&self) -> bool {
        matches!(self.state.trim(), "to be hidden" | "to be detached")
    }

    /// What was logged since, without bullets and counts. An element that went away, as with its page, no longer counts.
    fn log(&self) -> Vec<&'a str> {
        let since = self.after.rsplit_once("element was detached from the DOM").map_or(self.after, |(_, since)| since);
        since.lines().map(|line| line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-×".contains(c))).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    /// It passes when nothing is there.
    Absence,
    /// Any other needs its element, negated or not.
    Value,
}

impl Check {
    fn of(head: &str) -> Option<Self> {
        let matcher = regex!(
            r#"(?m)^[ \t-]*(?:[\w.]+: )?(?:(?:Timed out \d+ms waiting for )?expect(?:\(\w+\))?\.|Expect "(?:soft )?|Locator expected )(not[. _])?(to[\w. ]*)"#
        );
        let found = matcher.captures_iter(head).last()?;
        let name = found[2].replace([' ', '.', '_'], "").to_lowercase();
        let is = |names: &[&str]| names.iter().any(|it| name.starts_with(it));
        let is_absence = if found.get(1).is_some() {
            is(&["tobevisible", "tobeattached", "tobeinviewport"])
        } else {
            is(&["tobehidden", "tobedetached"]) || regex!(r"(?m)^\s*Expected: (?:hidden|detached)\s*$").is_match(head)
        };
        Some(if is_absence { Self::Absence } else { Self::Value })
    }
}

fn found_but(log: &[&str], check: Option<Check>) -> Sign {
    let has = |starts: &[&str]| log.iter().any(|line| starts.iter().any(|start| line.starts_with(start)));
    if log.iter().any(|line| line.starts_with('<') && line.trim_end().ends_with(" intercepts pointer events")) {
        Sign::Covered
    } else if has(&["element is not enabled", "element is not editable", r#"unexpected value "disabled""#]) {
        Sign::Disabled
    } else if has(&[
        "element is not visible",
        "element is outside of the viewport",
        "locator resolved to hidden",
        "selector resolved to hidden",
        r#"unexpected value "hidden""#,
    ]) {
        Sign::Hidden
    } else if has(&["did not find some options"]) {
        Sign::MissingOption
    } else if check.is_some() || has(&["unexpected value"]) {
        Sign::WrongValue
    } else {
        Sign::Timeout
    }
}
