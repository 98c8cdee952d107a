//! The stack frames in an error, as lines of this repository.

use super::files::{FileId, Files};
use super::language::{FRONT_ENDS, Frame};
use super::run::Trace;
use super::run::meaning::Meaning;
use crate::base::text::regex;
use crate::web::locator::{Link, Strategy};
use std::collections::HashSet;

/// A stack overflow prints thousands.
pub const MAX_FRAMES: usize = 400;

/// Innermost first.
#[derive(Default)]
pub struct Stack(Vec<(FileId, usize)>);

/// For a pattern that captures a path and a line.
pub(super) fn frames_in(error: &str, pattern: &regex::Regex) -> Vec<Frame> {
    let frame = |it: regex::Captures| Frame {
        at: it.get_match().start(),
        path: it[1].to_owned(),
        line: it[2].parse().unwrap_or_default(),
    };
    pattern.captures_iter(error).take(MAX_FRAMES).map(frame).filter(|it| !it.path.contains("node_modules")).collect()
}

impl Stack {
    pub fn read(files: &Files, error: &str) -> Self {
        let of_features = frames_in(error, regex!(r"([^\s():]+\.feature):([0-9]+)"));
        let mut frames: Vec<Frame> = FRONT_ENDS.iter().flat_map(|it| it.frames(error)).chain(of_features).collect();
        frames.sort_by_key(|frame| frame.at);
        let in_files = |frame: &Frame| std::iter::zip(files.ending_like(&frame.path), std::iter::repeat(frame.line));
        Self(frames.iter().take(MAX_FRAMES).flat_map(in_files).collect())
    }

    pub fn frames(&self) -> impl Iterator<Item = (FileId, usize)> {
        self.0.iter().copied()
    }

    pub fn passes_through(&self, file: FileId) -> bool {
        self.0.iter().any(|(known, _)| *known == file)
    }

    /// The lookup whose calls lie on more of its lines than any other's.
    pub fn lookup_in(&self, files: &Files, trace: &Trace) -> Option<Link> {
        let ranked = trace.sightings.iter().filter(|it| it.acts).filter_map(|sighting| {
            let places = trace.callers(sighting).map(|hop| (hop.file, files.line(hop.file, hop.at)));
            let shared: HashSet<_> = places.filter(|place| self.0.contains(place)).collect();
            Some((shared.len(), sighting.terms.last()?)).filter(|_| !shared.is_empty())
        });
        let ranked: Vec<_> = ranked.collect();
        let (most, term) = *ranked.iter().max_by_key(|(shared, _)| *shared)?;
        let is_alone = ranked.iter().all(|(shared, other)| *shared < most || other.text.is_same(&term.text));
        let value = term.text.known().filter(|_| is_alone)?;
        Some(match term.meaning {
            Meaning::Selector => Link::guess(value),
            Meaning::Id => Link::Selector(Strategy::Id, value.to_owned()),
            Meaning::Name => Link::Selector(Strategy::Name, value.to_owned()),
            Meaning::Class => Link::Selector(Strategy::ClassName, value.to_owned()),
            _ => return None,
        })
    }

    pub fn has(&self, files: &Files, file: FileId, offset: usize) -> bool {
        !self.0.is_empty() && self.0.contains(&(file, files.line(file, offset)))
    }
}
