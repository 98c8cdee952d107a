//! Text as people have it: encodings, terminal colours and words.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::borrow::Cow;

/// A pattern that is compiled once, on first use.
macro_rules! regex {
    ($pattern:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a fixed pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8 {
        bom: bool,
    },
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// Any other bytes, one character each, so that they are written back unchanged.
    Latin1,
    /// Latin-1 with the euro sign and curly quotes in the place of its control codes.
    Windows1252,
}

/// The text of a file, without its byte order mark, and how to write it back.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let utf16 = |big_endian: bool, bom: bool| {
        let body = &bytes[if bom { 2 } else { 0 }..];
        let (text, _) = if big_endian { UTF_16BE } else { UTF_16LE }.decode_without_bom_handling(body);
        (text, Encoding::Utf16 { big_endian, bom })
    };
    match bytes {
        [0xFF, 0xFE, ..] => utf16(false, true),
        [0xFE, 0xFF, ..] => utf16(true, true),
        [1..=0x7F, 0, 1..=0x7F, 0, ..] => utf16(false, false),
        [0, 1..=0x7F, 0, 1..=0x7F, ..] => utf16(true, false),
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => {
                let body = text.strip_prefix('\u{feff}');
                (Cow::Borrowed(body.unwrap_or(text)), Encoding::Utf8 { bom: body.is_some() })
            }
            Err(_) if bytes.iter().any(|byte| (0x80..0xA0).contains(byte)) => {
                (WINDOWS_1252.decode_without_bom_handling(bytes).0, Encoding::Windows1252)
            }
            Err(_) => (bytes.iter().copied().map(char::from).collect(), Encoding::Latin1),
        },
    }
}

impl Encoding {
    /// `None` if the text holds a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let marked = |bom: bool| if bom { Cow::Owned(format!("\u{feff}{text}")) } else { Cow::Borrowed(text) };
        match self {
            Self::Utf8 { bom } => Some(marked(bom).as_bytes().to_vec()),
            Self::Utf16 { big_endian, bom } => {
                let to_bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(marked(bom).encode_utf16().flat_map(to_bytes).collect())
            }
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
            Self::Windows1252 => {
                let (bytes, _, lacks_some) = WINDOWS_1252.encode(text);
                (!lacks_some).then(|| bytes.into_owned())
            }
        }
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
    let noise = regex!(r"(?m)^[ \t]*(?:(?:Browser logs:|<launch|\[pid=\d+\]).*|(?:>? *\d+ )?\|(?: .*)?)$\n?");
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

/// The lower-case words of a phrase or an identifier: `addToCart`, `add-to-cart` and "Add to cart" agree.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in text.chars() {
        if c.is_alphanumeric() {
            let continues = previous.is_alphanumeric()
                && !(previous.is_lowercase() && c.is_uppercase())
                && previous.is_numeric() == c.is_numeric();
            match words.last_mut().filter(|_| continues) {
                Some(word) => word.extend(c.to_lowercase()),
                None => words.push(c.to_lowercase().collect()),
            }
        }
        previous = c;
    }
    words
}

/// A name for a file or a branch: letters, digits, `_` and single `-` or `.` between them.
pub fn slug(text: &str) -> String {
    let dashed = regex!(r"[^A-Za-z0-9_.-]+|\.{2,}").replace_all(text, "-");
    let slug: String = dashed.trim_matches(['-', '.']).chars().take(100).collect();
    if slug.is_empty() { "build".to_owned() } else { slug }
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
            b"\0c\0a\0f\0\xE9",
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
