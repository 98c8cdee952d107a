//! The one way to keep secrets out of prompts, pull requests, messages, logs and stores.

mod known;
mod literals;
mod names;
mod personal;

pub use literals::secret_literals;
pub use names::{cookie, is_our_credential, is_secret_name, values_in};
pub use personal::mask_personal;

use known::Known;
use regex::bytes::Regex;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

pub const MASK: &str = "[redacted]";

/// Secrets that show by their shape or their label. Each pattern's one group is the secret.
static EVIDENT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i:bearer|basic) +([\w.~+/=-]{16,})",
        r#"[?&;#](?i:[\w.-]*(?:token|secret|password|passwd|csrf|api[_-]?key|session_?id|signature)|sig|pwd|jwt|otp)=([^&\s"'#<>]+)"#,
        r"://[^/\s:@]*:([^/\s]+)@",
        r#"textbox "[^"\n]*(?i:pass)[^"\n]*"[^:\n]*: (.+)"#,
        r#"(?i:token|secret|api[_-]?key|session_?id)\\?["']? ?[:=] ?\\?["']([\w.~+/=%-]{16,})"#,
        r"\b((?:sk-ant-|sk-proj-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|gl(?:pat|ptt|dt|rt|cbt|oas)-|xox[abeprs]-|xapp-)[\w-]{12,}(?:\.[\w-]+)*)",
        r"\b(npm_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,})",
        r"hooks\.slack\.com/\w+/([\w/]+)",
        r"\b(eyJ[\w-]{10,}\.[\w.-]*[\w-])",
        r"PRIVATE KEY-----((?:[\w\s+/=]|\\n)+)",
    ])
});

/// What errors and logs tell in prose.
static TOLD: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r#"(?i:\b(?:fill|type|sendKeys|pressSequentially|setValue))\(\s*"((?:[^"\\\n]|\\.)+)"#,
        r"(?i:\b(?:fill|type|sendKeys|pressSequentially|setValue))\(\s*'((?:[^'\\\n]|\\.)+)",
        r"sendKeys\w* \{.*?value=\[(.*)\]\S*\}",
        r#"(?i:\b(?:enter|typ|fill)\w*[^'"\n]{0,20}["']([^"'\n]+)["'].{0,30}pass)"#,
        r#"(?i:\bpass(?:word|wd)\w*["']?(?: field)?(?: with(?: value| text)?:? | ?[:=] ?)["']?)([^\s"']{4,})"#,
        r"(?m:^)[ \t<>-]*(?i:(?:set-)?cookie|(?:proxy-)?authorization|x-[\w-]*(?:token|key|secret)): (.+)",
    ])
});

/// Over ASCII bytes, which compiles and runs many times faster than over Unicode.
fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("a fixed pattern is valid")
}

fn groups<'a>(patterns: &'a Regex, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    // Most texts hold none, and a search without groups allocates nothing.
    let found = patterns.is_match(text.as_bytes()).then(|| patterns.captures_iter(text.as_bytes()));
    found.into_iter().flatten().filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}

#[derive(Clone, Default)]
pub struct Redactor {
    values: BTreeSet<String>,
    /// The words that the application's own addresses and identifiers are made of.
    vocabulary: BTreeSet<String>,
    known: OnceLock<Known>,
}

impl Redactor {
    pub fn from_environment() -> Self {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let mut redactor = Self::default();
        for (name, value) in variables {
            redactor.learn(names::secret_of_variable(&name, &value));
            if name == "ANTHROPIC_CUSTOM_HEADERS" {
                let values = value.lines().filter_map(|line| line.split([':', ' ']).next_back());
                redactor.learn(values.filter(|value| value.len() >= 16));
            }
        }
        redactor
    }

    pub fn learn(&mut self, values: impl IntoIterator<Item = impl AsRef<str>>) {
        for value in values {
            let value = value.as_ref().trim();
            if !is_switch(value) && self.values.insert(value.to_owned()) {
                self.known.take();
            }
        }
    }

    /// Notes the words of addresses and identifiers that the suite uses.
    pub fn learn_vocabulary(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        for name in names {
            self.vocabulary.extend(name.as_ref().split(|c: char| !c.is_alphabetic()).map(str::to_owned));
        }
        self.known.take();
    }

    /// A password such as `password`, or `admin` beside a page `/admin`. Masking it in pages, locators and source would
    /// give it away to every reader, and leave nothing to heal with.
    fn is_applications_word(&self, value: &str) -> bool {
        let is_plain = known::is_word(value.as_bytes()) && value.chars().all(char::is_alphabetic);
        is_plain && (is_secret_name(value) || self.vocabulary.contains(value))
    }

    pub fn redact(&self, text: &str) -> String {
        masked(text, self.places(text))
    }

    /// For source code, where a password may stand as a literal that the failing test never typed.
    pub fn redact_source(&self, source: &str) -> String {
        masked(source, [self.places(source), secret_literals(source)].concat())
    }

    /// For logs and errors, which also tell in prose what was typed into a field.
    pub fn redact_log(&self, log: &str) -> String {
        let log = crate::base::text::strip_ansi(log);
        let words = self.values.iter().filter(|value| self.is_applications_word(value));
        let said = words.flat_map(|word| log.match_indices(word)).map(|(at, word)| at..at + word.len()).filter(|it| {
            log[..it.start].chars().next_back().is_none_or(char::is_whitespace)
                && known::is_token(log.as_bytes(), it.clone())
        });
        masked(&log, groups(&TOLD, &log).chain(self.places(&log)).chain(said).collect())
    }

    /// How many secrets the text holds, masked or not.
    pub fn count(&self, text: &str) -> usize {
        self.redact(text).matches(MASK).count()
    }

    fn places(&self, text: &str) -> Vec<Range<usize>> {
        self.known_places(text).into_iter().chain(groups(&EVIDENT, text)).collect()
    }

    /// Of the secrets that it has learnt.
    pub fn known_places(&self, text: &str) -> Vec<Range<usize>> {
        let secrets = || self.values.iter().filter(|value| !self.is_applications_word(value)).cloned().collect();
        self.known.get_or_init(|| Known::new(&secrets())).find(text)
    }
}

/// What variables such as `USE_TOKEN` and cookies such as `session` hold when they only turn something on or count.
fn is_switch(value: &str) -> bool {
    let words = ["true", "false", "yes", "no", "on", "off", "none", "null"];
    value.chars().nth(1).is_none()
        || (value.len() == 2 && value.parse::<i8>().is_ok())
        || words.iter().any(|word| word.eq_ignore_ascii_case(value))
}

/// Places that touch become one mask, so that no secret is left half masked by another.
pub fn masked(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.sort_by_key(|place| place.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for place in places.into_iter().filter(|place| !place.is_empty()) {
        let start = text.floor_char_boundary(place.start);
        if start > done || result.is_empty() {
            result.extend([&text[done..start], MASK]);
        }
        done = done.max(text.ceil_char_boundary(place.end));
    }
    result + &text[done..]
}

#[cfg(test)]
mod tests;
