//! The stack frames in an error, as lines of this repository.

use super::files::{FileId, Files};
use crate::text::regex;

const MAX_FRAMES: usize = 400;

/// Innermost first.
#[derive(Default)]
pub struct Stack(Vec<(FileId, usize)>);

impl Stack {
    pub fn read(files: &Files, error: &str) -> Self {
        let frame = regex!(r"(?:([\w.]+)\.[\w$]+\.[\w$<>]+\()?([^\s():]+\.(?:java|[cm]?[jt]sx?|feature)):([0-9]+)");
        let mut lines = Vec::new();
        for found in frame.captures_iter(error).take(MAX_FRAMES).filter(|found| !found[2].contains("node_modules")) {
            let package = found.get(1).filter(|_| found[2].ends_with("java")).map(|it| it.as_str().replace('.', "/"));
            let path = package.map_or_else(|| found[2].to_owned(), |package| format!("{package}/{}", &found[2]));
            let line = found[3].parse().unwrap_or_default();
            lines.extend(files.ending_like(&path).into_iter().map(|file| (file, line)));
        }
        Self(lines)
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
