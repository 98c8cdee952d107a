//! The stack frames in an error, as lines of this repository.

use super::files::{FileId, Files};
use super::language::{FRONT_ENDS, Frame};
use crate::base::text::regex;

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

    pub fn has(&self, files: &Files, file: FileId, offset: usize) -> bool {
        !self.0.is_empty() && self.0.contains(&(file, files.line(file, offset)))
    }
}
