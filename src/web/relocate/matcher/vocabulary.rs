//! The phrases of two pages, how rare each is, and how alike two of them are.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

/// Longer words are compared by their start, so that "authorize" meets "authorization".
const STEM_LETTERS: usize = 6;
const MAX_WORDS: usize = 32;
/// The same words in another order must not tie with the same phrase.
const MOST_IF_UNEQUAL: f32 = 0.95;
/// How fast a word loses weight as more elements use it.
const COMMONNESS: f32 = 0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

/// An element, by its page and its place there.
pub type User = (Side, usize);

/// A word is rare or common among strings of one topic: "cart" may be rare as a text and common in addresses.
#[derive(Clone, Copy)]
pub enum Topic {
    Wording,
    Handle,
    Address,
    Markup,
}

/// A string without its case, spacing and punctuation: "Log out" and `logout` are one phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Phrase(u32);

impl Phrase {
    pub const NONE: Self = Self(0);

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
struct Entry {
    words: Range<usize>,
    /// One bit a word, which tells most unrelated phrases apart at once.
    mask: u64,
    uses: [u32; 2],
    last_user: Option<User>,
    rarity: f32,
    weight: f32,
}

pub struct Vocabulary {
    phrase_ids: ByHash<Phrase>,
    phrases: Vec<Entry>,
    word_ids: ByHash<usize>,
    word_lists: Vec<usize>,
    word_weights: Vec<f32>,
}

impl Vocabulary {
    pub fn new() -> Self {
        Self {
            phrase_ids: ByHash::default(),
            phrases: vec![Entry::default()],
            word_ids: ByHash::default(),
            word_lists: Vec::new(),
            word_weights: Vec::new(),
        }
    }

    /// Records the use of a string. An element whose id repeats its name has used it once.
    pub fn add(&mut self, user: User, topic: Topic, text: &str) -> Phrase {
        let text = text.trim();
        if text.is_empty() {
            return Phrase::NONE;
        }
        let seed = mix(SEED, topic as u64);
        let letters = text.chars().filter(|c| c.is_alphanumeric()).fold(seed, mix_letter);
        // A button may say no more than "+" or "×".
        let key = if letters == seed { text.chars().fold(seed, mix_letter) } else { letters };
        let phrase = self.phrase_ids.get(&key).copied().unwrap_or_else(|| self.insert(key, seed, text));
        let entry = &mut self.phrases[phrase.index()];
        entry.uses[user.0 as usize] += u32::from(entry.last_user.replace(user) != Some(user));
        phrase
    }

    fn insert(&mut self, key: u64, seed: u64, text: &str) -> Phrase {
        let Ok(id) = u32::try_from(self.phrases.len()) else { return Phrase::NONE };
        let (start, mut mask) = (self.word_lists.len(), 0);
        for stem in words(text).take(MAX_WORDS).map(|word| stem(seed, word)) {
            let next = self.word_ids.len();
            let word = *self.word_ids.entry(stem).or_insert(next);
            if !self.word_lists[start..].contains(&word) {
                self.word_lists.push(word);
                mask |= 1 << (word % 64);
            }
        }
        self.phrases.push(Entry { words: start..self.word_lists.len(), mask, ..Entry::default() });
        self.phrase_ids.insert(key, Phrase(id));
        Phrase(id)
    }

    /// Works out what is rare, once both pages are in.
    pub fn weigh(&mut self) {
        let mut uses = vec![[0_u32; 2]; self.word_ids.len()];
        for phrase in &self.phrases {
            for &word in &self.word_lists[phrase.words.clone()] {
                uses[word] = [uses[word][0] + phrase.uses[0], uses[word][1] + phrase.uses[1]];
            }
        }
        self.word_weights = uses.into_iter().map(rarity).collect();
        for phrase in &mut self.phrases[1..] {
            phrase.rarity = rarity(phrase.uses);
            phrase.weight = self.word_lists[phrase.words.clone()].iter().map(|word| self.word_weights[*word]).sum();
        }
    }

    pub fn size(&self) -> usize {
        self.phrases.len()
    }

    /// 1 for a phrase that neither page repeats, falling towards 0; 0 for none.
    pub fn rarity(&self, phrase: Phrase) -> f32 {
        self.phrases[phrase.index()].rarity
    }

    pub fn is_once_on_each_page(&self, phrase: Phrase) -> bool {
        self.phrases[phrase.index()].uses == [1, 1]
    }

    pub fn was_shared(&self, phrase: Phrase) -> bool {
        self.phrases[phrase.index()].uses[Side::Old as usize] > 1
    }

    pub fn has_multiplied(&self, phrase: Phrase) -> bool {
        let [old, new] = self.phrases[phrase.index()].uses;
        new > old
    }

    /// From 0 to 1: the share of words in common, rare ones counting more.
    pub fn likeness(&self, a: Phrase, b: Phrase) -> f32 {
        if a == b {
            return f32::from(a.is_some());
        }
        let (a, b) = (&self.phrases[a.index()], &self.phrases[b.index()]);
        if a.mask & b.mask == 0 {
            return 0.0;
        }
        let shared: f32 =
            self.words(a).iter().filter(|word| self.words(b).contains(word)).map(|word| self.word_weights[*word]).sum();
        // The same words in another order or form are still not the same phrase.
        (shared / (a.weight * b.weight).sqrt()).min(MOST_IF_UNEQUAL)
    }

    /// Whether one is the other with words added or dropped, and none replaced.
    pub fn extends(&self, a: Phrase, b: Phrase) -> bool {
        let (a_words, b_words) = (self.words(&self.phrases[a.index()]), self.words(&self.phrases[b.index()]));
        let within = |part: &[usize], whole: &[usize]| !part.is_empty() && part.iter().all(|word| whole.contains(word));
        (a == b && a.is_some()) || within(a_words, b_words) || within(b_words, a_words)
    }

    fn words(&self, phrase: &Entry) -> &[usize] {
        &self.word_lists[phrase.words.clone()]
    }
}

fn rarity(uses: [u32; 2]) -> f32 {
    match uses[0].max(uses[1]) {
        0 | 1 => 1.0,
        most => 1.0 / (1.0 + COMMONNESS * real(most as usize).ln()),
    }
}

/// A count as a real number. Counts past 65,535 are all just "many".
pub fn real(count: usize) -> f32 {
    f32::from(u16::try_from(count).unwrap_or(u16::MAX))
}

/// Each character of a script without spaces counts as a word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let has_no_spaces = |c: char| c >= '\u{2e80}';
    crate::base::text::split_words(text).flat_map(move |mut rest| {
        std::iter::from_fn(move || {
            let first = rest.chars().next()?;
            let end = if has_no_spaces(first) { Some(first.len_utf8()) } else { rest.find(has_no_spaces) };
            let word;
            (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
            Some(word)
        })
    })
}

fn stem(seed: u64, word: &str) -> u64 {
    let singular = if word.len() > 3 { word.strip_suffix(['s', 'S']).unwrap_or(word) } else { word };
    let kept = if word.starts_with(char::is_numeric) { usize::MAX } else { STEM_LETTERS };
    singular.chars().take(kept).fold(seed, mix_letter)
}

pub const SEED: u64 = 0xcbf2_9ce4_8422_2325;

pub fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub fn mix_letter(hash: u64, letter: char) -> u64 {
    let lower =
        if letter.is_ascii() { letter.to_ascii_lowercase() } else { letter.to_lowercase().next().unwrap_or(letter) };
    mix(hash, lower.into())
}

/// A map whose keys are hashes already.
pub type ByHash<T> = HashMap<u64, T, BuildHasherDefault<Prehashed>>;

#[derive(Default)]
pub struct Prehashed(u64);

impl Hasher for Prehashed {
    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| mix(hash, (*byte).into()));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}
