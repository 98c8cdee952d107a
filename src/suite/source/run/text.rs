//! A string that remembers where it was written and what was put into it.

use crate::suite::source::files::{FileId, Place};
use crate::suite::source::ir::{Literal, Setting};
use std::rc::Rc;

/// Stands for any run of characters that only the running test knows.
pub const HOLE: char = '\u{f8ff}';
const MAX_LENGTH: usize = 8192;
const MAX_PIECES: usize = 128;

#[derive(Clone)]
pub struct Text {
    pub value: String,
    /// What is written at `place`, with a hole for each fill.
    pub frame: String,
    pub fills: Vec<Rc<Text>>,
    pub place: Option<Place>,
    pub setting: Setting,
    /// Whether code has cut it or changed its case since.
    pub is_altered: bool,
    pieces: usize,
}

#[derive(Clone)]
pub enum Piece<'a> {
    Written(&'a str),
    Fill(Rc<Text>),
}

impl Text {
    pub fn new(value: impl Into<String>, place: Option<Place>) -> Self {
        let value = value.into();
        Self {
            frame: value.clone(),
            value,
            fills: Vec::new(),
            place,
            setting: Setting::Other,
            is_altered: false,
            pieces: 1,
        }
    }

    pub fn literal(file: FileId, literal: &Literal) -> Self {
        Self { setting: literal.setting, ..Self::new(&literal.value, Some(Place { file, span: literal.span })) }
    }

    /// An identifier that serves as a string, which no edit of a value could replace.
    pub fn name(file: FileId, literal: &Literal) -> Self {
        Self { is_altered: true, ..Self::literal(file, literal) }
    }

    pub fn hole() -> Self {
        Self::new(HOLE, None)
    }

    pub fn compose(place: Option<Place>, pieces: &[Piece]) -> Self {
        let mut text = Self::new("", place);
        for piece in pieces {
            match piece {
                Piece::Written(written) => {
                    text.value.push_str(written);
                    text.frame.push_str(written);
                }
                Piece::Fill(fill) => {
                    text.value.push_str(&fill.value);
                    text.frame.push(HOLE);
                    text.pieces += fill.pieces;
                    text.fills.push(fill.clone());
                }
            }
            if text.value.len() > MAX_LENGTH || text.pieces > MAX_PIECES {
                return Self::hole();
            }
        }
        text
    }

    /// This text as a template, with its placeholders replaced as `pieces` say.
    pub fn filled(&self, pieces: &[Piece]) -> Self {
        let mut filled = Self::compose(self.place, pieces);
        match (pieces, filled.fills.as_slice()) {
            (_, []) if filled.value == self.value => return self.clone(),
            ([Piece::Written(""), Piece::Fill(_), Piece::Written("")], [only]) => return (**only).clone(),
            _ => {}
        }
        filled.pieces += self.pieces;
        filled.fills.extend(self.fills.iter().cloned());
        if filled.pieces > MAX_PIECES { Self::hole() } else { filled }
    }

    pub fn altered(&self, value: &str) -> Self {
        Self { value: value.to_owned(), is_altered: self.is_altered || value != self.value, ..self.clone() }
    }

    pub fn trimmed(&self) -> Self {
        Self { value: self.value.trim().to_owned(), ..self.clone() }
    }

    pub fn known(&self) -> Option<&str> {
        (!self.value.contains(HOLE)).then_some(&self.value)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.place == other.place && self.value == other.value
    }

    /// This text and all that went into it.
    pub fn parts(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.fills.iter().flat_map(|fill| fill.parts())).collect()
    }
}

/// Whether some filling of the holes in `pattern` gives `text`.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(HOLE) else { return pattern == text };
    let (middle, end) = rest.rsplit_once(HOLE).unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split(HOLE).try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
