//! Text as people have it: encodings, terminal colours and words.

pub mod traceback;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::io::Read;

/// A pattern that is compiled once, on first use.
macro_rules! regex {
    ($pattern:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a fixed pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use regex;

/// Enough to tell an encoding by. Detection is slow, and a report may have hundreds of megabytes.
const SAMPLE_BYTES: usize = 64 << 10;

/// How a file's text was stored.
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    has_mark: bool,
}

/// The text of a file, without its byte order mark, and how to write it back.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let (text, charset, _) = charset_of(bytes, true).decode(bytes);
    (text, Encoding { charset, has_mark: encoding_rs::Encoding::for_bom(bytes).is_some() })
}

/// The same as UTF-8 bytes, for a file that is too large to hold.
pub fn decoding(head: &[u8], rest: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(charset_of(head, false)))
        .bom_override(true)
        .strip_bom(true)
        .build(head.chain(rest))
}

fn charset_of(bytes: &[u8], is_whole: bool) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let end = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..end], is_whole && end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

impl Encoding {
    /// Any other is only a guess.
    pub fn is_unicode(self) -> bool {
        self.charset.can_encode_everything()
    }

    /// `None` if the text holds a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" });
        // The library reads UTF-16, and does not write it.
        if self.charset == UTF_16LE || self.charset == UTF_16BE {
            let to_bytes = if self.charset == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            return Some(text.encode_utf16().flat_map(to_bytes).collect());
        }
        let (bytes, _, lacks_some) = self.charset.encode(&text);
        (!lacks_some).then(|| bytes.into_owned())
    }
}

pub fn strip_ansi(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { regex!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(text, "") } else { Cow::Borrowed(text) }
}

/// Control characters in outside text could drive the terminal.
pub fn without_controls(text: &str) -> String {
    text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

/// An error without colours, the browser's log, and code frames, which quote other locators and even passwords.
pub fn bare_error(error: &str) -> String {
    let plain = strip_ansi(error).replace("\r\n", "\n");
    let plain = traceback::plain(&plain).unwrap_or(plain);
    let noise = regex!(
        r"(?m)^[ \t]*(?:(?:Browser logs:|<launch|\[pid=\d+\]|#\d+ 0x).*|Stacktrace:|Aria snapshot:(?:\n *-.*)*|(?:>? *\d+ )?\|(?: .*)?)$\n?"
    );
    noise.replace_all(&plain, "").into_owned()
}

/// The start of the error, without what only a debugger needs.
pub fn excerpt(error: &str) -> String {
    let error = bare_error(error);
    let noise = regex!(r"^\s*(?:at |Build info|System info|Driver info|Capabilities|Session ID|For documentation|$)");
    clip(&error.lines().filter(|line| !noise.is_match(line)).take(14).collect::<Vec<_>>().join("\n"), 1000)
}

/// Code as a model may give it, without a byte order mark or a Markdown fence.
pub fn unfenced(reply: &str) -> &str {
    let reply = reply.trim_start_matches('\u{feff}');
    regex!(r"(?s)^\s*```\w*\n(.*)```\s*$").captures(reply).and_then(|it| it.get(1)).map_or(reply, |it| it.as_str())
}

/// `getByRole` for `get_by_role`.
pub fn camel_case(name: &str) -> String {
    regex!("_([a-z]?)").replace_all(name, |found: &regex::Captures| found[1].to_uppercase()).into_owned()
}

/// `get_by_role` for `getByRole`.
pub fn snake_case(name: &str) -> String {
    regex!("[A-Z]").replace_all(name, "_$0").to_lowercase()
}

/// One line, with single spaces.
pub fn squash(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in an ellipsis if some were cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// The words of a phrase or an identifier, as they are written.
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut characters = rest.char_indices();
        let (_, mut previous) = characters.next()?;
        let end = characters.find(|&(_, c)| {
            let before = std::mem::replace(&mut previous, c);
            !c.is_alphanumeric() || (before.is_lowercase() && c.is_uppercase()) || before.is_numeric() != c.is_numeric()
        });
        let (word, tail) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = tail;
        Some(word)
    })
}

/// In lower case, so that `addToCart`, `add-to-cart` and "Add to cart" agree.
pub fn words(text: &str) -> Vec<String> {
    split_words(text).map(|word| word.chars().flat_map(char::to_lowercase).collect()).collect()
}

/// A name for a file or a branch: letters, digits, `_` and single `-` or `.` between them.
pub fn slug(text: &str) -> String {
    let dashed = regex!(r"[^A-Za-z0-9_.-]+|\.{2,}").replace_all(text, "-");
    let slug: String = dashed.trim_matches(['-', '.']).chars().take(100).collect();
    if slug.is_empty() { "build".to_owned() } else { slug }
}

/// A locator or an element inside a sentence, set between more backticks than it holds, so that `spans` finds it whole.
pub fn ticked(code: impl std::fmt::Display) -> String {
    let code = squash(&code.to_string());
    let ticks = "`".repeat(regex!("`+").find_iter(&code).map(|run| run.len()).max().unwrap_or(0) + 1);
    let pad = if code.starts_with('`') || code.ends_with('`') || code.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{code}{pad}{ticks}")
}

/// A sentence's parts, each with whether it is code.
pub fn spans(sentence: &str) -> Vec<(&str, bool)> {
    let (mut parts, mut done) = (Vec::new(), 0);
    let runs: Vec<_> = regex!("`+").find_iter(sentence).take(200).collect();
    for (at, open) in runs.iter().enumerate() {
        if let Some(close) = runs[at + 1..].iter().find(|it| it.len() == open.len()).filter(|_| open.start() >= done) {
            parts.extend([(&sentence[done..open.start()], false), (sentence[open.end()..close.start()].trim(), true)]);
            done = close.end();
        }
    }
    parts.push((&sentence[done..], false));
    parts
}

/// "1 test", "2 tests", "2 fixes".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        _ => format!("{number} {noun}{}", if noun.ends_with('x') { "es" } else { "s" }),
    }
}

/// "2026-04-02 03:15 UTC"
pub fn minute(time: jiff::Timestamp) -> String {
    time.strftime("%F %H:%M UTC").to_string()
}

/// "40 s", "12 min", "3 h", "2 days"
pub fn duration(seconds: i64) -> String {
    match seconds {
        ..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// Rounded down, so that what is not all never reads as 100%.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_is_written_back_as_it_was_read() {
        let cases: [&[u8]; 5] = [
            b"caf\xC3\xA9\r\n",
            b"\xEF\xBB\xBFcaf\xC3\xA9",
            b"caf\xE9",
            b"\xFF\xFEc\0a\0f\0\xE9\0",
            b"\xFE\xFF\0c\0a\0f\0\xE9",
        ];
        for bytes in cases {
            let (text, encoding) = decode(bytes);
            assert_eq!(text.trim_end(), "café");
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
        }
        let (text, encoding) = decode(b"\x80 it\x92s");
        assert_eq!((&*text, encoding.encode(&text).unwrap()), ("€ it’s", b"\x80 it\x92s".to_vec()));
    }

    #[test]
    fn identifiers_and_phrases_share_their_words() {
        for text in ["addToCart2", "add-to_cart-2", "Add to CART 2!"] {
            assert_eq!(words(text), ["add", "to", "cart", "2"]);
        }
    }
}
