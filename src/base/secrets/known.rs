//! Finds known secrets in a text, however it spells them: escaped, in base64, or cut short.

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How much of a secret is enough to know it by when the rest is cut off.
const HEAD_BYTES: usize = 5;
const LONGEST_WORD_BYTES: usize = 8;
/// As for an address inside an address inside JSON.
const MAX_LAYERS: usize = 4;
/// Longer secrets are tokens, which are encoded already.
const MAX_BASE64_BYTES: usize = 512;
const ENTITIES: [(&str, char); 6] =
    [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", ' ')];

#[derive(Clone)]
pub struct Known {
    /// Only the first bytes of each spelling, since a build may have thousands of long cookies.
    heads: AhoCorasick,
    /// Each with whether it counts only as a whole token.
    spellings_by_head: Vec<BTreeSet<(Vec<u8>, bool)>>,
}

impl Known {
    pub fn new(values: &BTreeSet<String>) -> Self {
        let mut by_head: BTreeMap<Vec<u8>, BTreeSet<_>> = BTreeMap::new();
        let encoded = values.iter().flat_map(|value| in_base64(value)).map(|written| (written, false));
        for (written, is_word) in encoded.chain(values.iter().map(|value| (value.clone(), is_word(value.as_bytes())))) {
            let plain = Unescaped::of(&written).map(|plain| plain.bytes);
            for spelling in plain
                .into_iter()
                .chain([written.into_bytes()])
                .filter(|it| it.len() >= if is_word { 2 } else { HEAD_BYTES })
            {
                by_head
                    .entry(spelling[..HEAD_BYTES.min(spelling.len())].to_vec())
                    .or_default()
                    .insert((spelling, is_word));
            }
        }
        let heads = AhoCorasick::new(by_head.keys()).expect("short patterns are far below the automaton's limits");
        Self { heads, spellings_by_head: by_head.into_values().collect() }
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut places: Vec<_> = self.find_as_written(text.as_bytes()).collect();
        if let Some(plain) = (!self.spellings_by_head.is_empty()).then(|| Unescaped::of(text)).flatten() {
            places.extend(self.find_as_written(&plain.bytes).map(|it| plain.origins[it.start]..plain.origins[it.end]));
        }
        places
    }

    fn find_as_written(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        self.heads.find_overlapping_iter(text).filter_map(move |head| {
            let rest = &text[head.start()..];
            let lengths = self.spellings_by_head[head.pattern().as_usize()].iter().filter_map(|(spelling, is_word)| {
                let shared = spelling.iter().zip(rest).take_while(|(a, b)| a == b).count();
                let stands_out = !is_word || is_token(text, head.start()..head.start() + shared);
                ((shared == spelling.len() || is_cut(&rest[shared..])) && stands_out).then_some(shared)
            });
            Some(head.start()..head.start() + lengths.max()?)
        })
    }
}

/// So short or so plain that it may be a part of an innocent word or number.
pub fn is_word(secret: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    secret.len() < HEAD_BYTES || (secret.len() <= LONGEST_WORD_BYTES && secret.iter().all(is_letter))
}

/// Whether it stands by itself. A word in a name such as `admin-menu` or `admin.spec.ts` does not.
pub fn is_token(text: &[u8], place: Range<usize>) -> bool {
    let is_number = text[place.clone()].iter().all(u8::is_ascii_digit);
    let goes_on = |next: Option<&u8>, beyond: Option<&u8>| match next {
        Some(b'-' | b'_' | b'.') => !is_number && beyond.is_some_and(u8::is_ascii_alphabetic),
        _ => next.is_some_and(u8::is_ascii_alphanumeric),
    };
    let (mut before, mut after) = (text[..place.start].iter().rev(), text[place.end..].iter());
    !goes_on(before.next(), before.next()) && !goes_on(after.next(), after.next())
}

/// Whether an ellipsis follows, perhaps after half an escape.
fn is_cut(rest: &[u8]) -> bool {
    let slack = if matches!(rest.first(), Some(b'%' | b'&' | b'\\' | 0x80..)) { 6 } else { 0 };
    let mut tails = (0..=slack).filter_map(|skipped| rest.get(skipped..));
    tails.any(|tail| tail.starts_with("…".as_bytes()) || tail.starts_with(b"..."))
}

/// The characters that the value alone decides, at each of the three offsets that it can have in a longer text.
fn in_base64(value: &str) -> impl Iterator<Item = String> {
    let offsets = (0..3).filter(|_| value.len() <= MAX_BASE64_BYTES);
    let cores = offsets.flat_map(|offset: usize| {
        let bytes = [&[0; 2][..offset], value.as_bytes()].concat();
        let own = (offset * 4).div_ceil(3)..bytes.len() * 4 / 3;
        [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD].map(|engine| engine.encode(&bytes)[own.clone()].to_owned())
    });
    cores.filter(|core| core.len() >= 8)
}

/// A text without the escapes of addresses, HTML and string literals, and with single spaces.
struct Unescaped {
    bytes: Vec<u8>,
    /// Where each byte came from, and then the text's length.
    origins: Vec<usize>,
}

impl Unescaped {
    /// `None` if there is nothing to undo.
    fn of(text: &str) -> Option<Self> {
        let mut plain = Self::without_layer(text.as_bytes())?;
        for _ in 1..MAX_LAYERS {
            let Some(next) = Self::without_layer(&plain.bytes) else { break };
            plain = Self { origins: next.origins.iter().map(|at| plain.origins[*at]).collect(), bytes: next.bytes };
        }
        Some(plain)
    }

    fn without_layer(text: &[u8]) -> Option<Self> {
        let (mut plain, mut done) = (Self { bytes: Vec::new(), origins: Vec::new() }, 0);
        for at in 0..text.len() {
            let Some((meant, length)) = (at >= done).then(|| escape(&text[at..])).flatten() else { continue };
            plain.bytes.extend(text[done..at].iter().chain(&meant));
            plain.origins.extend((done..at).chain(meant.iter().map(|_| at)));
            done = at + length;
        }
        (done > 0).then(|| {
            plain.bytes.extend(&text[done..]);
            plain.origins.extend(done..=text.len());
            plain
        })
    }
}

/// What the escape at the start of `text` stands for, and its length.
fn escape(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    let number = |digits: &[u8], radix| u32::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok();
    let utf8 = |code: u32, length| Some((char::from_u32(code)?.to_string().into_bytes(), length));
    match text {
        [b'%', high, low, ..] => Some((vec![u8::try_from(number(&[*high, *low], 16)?).ok()?], 3)),
        [b'&', rest @ ..] => {
            let name = &rest[..rest.iter().take(9).position(|byte| *byte == b';')?];
            let code = match name {
                [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
                [b'#', digits @ ..] => number(digits, 10)?,
                _ => ENTITIES.iter().find(|(known, _)| known.as_bytes() == name)?.1.into(),
            };
            utf8(code, name.len() + 2)
        }
        [b'\\', b'u', rest @ ..] => utf8(number(rest.get(..4)?, 16)?, 6),
        [b'\\', b'n' | b'r' | b't', ..] => Some((vec![b' '], 2)),
        [b'\\', sign, ..] if !sign.is_ascii_alphanumeric() => Some((vec![*sign], 2)),
        [b'+' | b'\n' | b'\r' | b'\t', ..] | [b' ', b' ' | b'+' | b'\n' | b'\r' | b'\t', ..] => {
            Some((vec![b' '], text.iter().take_while(|byte| b" +\n\r\t".contains(byte)).count()))
        }
        _ => None,
    }
}
