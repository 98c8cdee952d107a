//! The files of a repository. Each is read and parsed when it is first needed.

use super::ir::{Module, Span};
use super::language::{FrontEnd, Language};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Larger files are generated or bundled.
const MAX_BYTES: u64 = 1 << 20;
const VENDORED: [&str; 5] = ["node_modules", "site-packages", "__pycache__", "bower_components", "jspm_packages"];
/// Under `src`, these are ordinary package names.
const BUILT: [&str; 10] = [
    "target",
    "build",
    "dist",
    "out",
    "vendor",
    "coverage",
    "playwright-report",
    "test-results",
    "allure-report",
    "allure-results",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: FileId,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Code(Language),
    Json,
    Properties,
    Feature,
}

pub struct Files {
    root: PathBuf,
    /// Sorted by path.
    all: Vec<File>,
    by_name: HashMap<String, Vec<FileId>>,
}

struct File {
    path: String,
    format: Format,
    text: OnceLock<String>,
    line_starts: OnceLock<Vec<usize>>,
    module: OnceLock<Box<Module>>,
}

impl Files {
    pub fn list(root: &Path) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.require_git(false).parents(false).git_global(false);
        let top = root.to_owned();
        walk.filter_entry(move |entry| !is_skipped(entry.path().strip_prefix(&top).unwrap_or(entry.path())));
        let found = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut all: Vec<File> = found.filter_map(|entry| File::at(entry.path().strip_prefix(root).ok()?)).collect();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        let mut by_name: HashMap<String, Vec<FileId>> = HashMap::new();
        for (index, file) in all.iter().enumerate() {
            by_name.entry(file_name(&file.path).to_owned()).or_default().push(FileId(index));
        }
        Self { root: root.to_owned(), all, by_name }
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.all.len()).map(FileId)
    }

    pub fn at(&self, path: &str) -> Option<FileId> {
        self.all.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(FileId)
    }

    pub fn named(&self, name: &str) -> &[FileId] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files that best fit a path which may be relative to another folder, or from another machine.
    pub fn ending_like(&self, path: &str) -> Vec<FileId> {
        let path = path.replace('\\', "/");
        if let Some(exact) = self.at(&path) {
            return vec![exact];
        }
        let shared =
            |file: &FileId| self.path(*file).rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count();
        let named = self.named(file_name(&path));
        let best = named.iter().map(shared).max();
        named.iter().copied().filter(|file| Some(shared(file)) == best).collect()
    }

    /// How many folders two files share, from the root.
    pub fn closeness(&self, a: FileId, b: FileId) -> usize {
        folder(self.path(a)).split('/').zip(folder(self.path(b)).split('/')).take_while(|(a, b)| a == b).count()
    }

    pub fn closest(&self, to: FileId, among: &[FileId]) -> Option<FileId> {
        among.iter().copied().max_by_key(|it| self.closeness(to, *it))
    }

    /// The closest file of this name in the folders above `file`.
    pub fn above(&self, file: FileId, name: &str) -> Option<FileId> {
        let path = self.path(file);
        let folders = path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""]);
        folders.into_iter().find_map(|folder| self.at(&format!("{folder}{name}")))
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.all[file.0].path
    }

    pub fn format(&self, file: FileId) -> Format {
        self.all[file.0].format
    }

    /// `None` for data and features.
    pub fn language(&self, file: FileId) -> Option<Language> {
        match self.format(file) {
            Format::Code(language) => Some(language),
            Format::Json | Format::Properties | Format::Feature => None,
        }
    }

    pub(super) fn front_end(&self, file: FileId) -> Option<&'static dyn FrontEnd> {
        self.language(file).map(Language::front_end)
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> &str {
        self.all[file.0].text.get_or_init(|| self.read(file))
    }

    /// Tests a file's text, and keeps it in memory only if it passes.
    pub fn text_passes(&self, file: FileId, check: impl Fn(&str) -> bool) -> bool {
        let kept = &self.all[file.0].text;
        if let Some(text) = kept.get() {
            return check(text);
        }
        let text = self.read(file);
        let passes = check(&text);
        if passes {
            _ = kept.set(text);
        }
        passes
    }

    fn read(&self, file: FileId) -> String {
        let path = self.root.join(self.path(file));
        let is_small = path.metadata().is_ok_and(|metadata| metadata.len() <= MAX_BYTES);
        let bytes = if is_small { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
        crate::base::text::decode(&bytes).0.into_owned()
    }

    pub fn module(&self, file: FileId) -> &Module {
        self.all[file.0].module.get_or_init(|| {
            Box::new(match self.format(file) {
                Format::Code(language) => language.lower_module(self.text(file)),
                Format::Json => Module::json(self.text(file)),
                Format::Properties => Module::properties(self.text(file)),
                Format::Feature => Module::default(),
            })
        })
    }

    pub fn source(&self, place: Place) -> &str {
        self.text(place.file).get(place.span.start..place.span.end).unwrap_or_default()
    }

    /// Counted from 1.
    pub fn line(&self, file: FileId, offset: usize) -> usize {
        let after_newlines = || memchr::memchr_iter(b'\n', self.text(file).as_bytes()).map(|at| at + 1).collect();
        self.all[file.0].line_starts.get_or_init(after_newlines).partition_point(|start| *start <= offset) + 1
    }

    /// In characters, counted from 1.
    pub fn column(&self, file: FileId, offset: usize) -> usize {
        self.text(file).get(..offset).unwrap_or_default().chars().rev().take_while(|c| *c != '\n').count() + 1
    }
}

impl File {
    fn at(relative: &Path) -> Option<Self> {
        let path = relative.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let format = match path.rsplit_once('.')? {
            (stem, _) if matches!(stem.rsplit_once('.'), Some((_, "min" | "d" | "bundle"))) => return None,
            (_, "json") => Format::Json,
            (_, "properties") => Format::Properties,
            (_, "feature") => Format::Feature,
            _ => Format::Code(Language::of(&path)?),
        };
        Some(Self { path, format, text: OnceLock::new(), line_starts: OnceLock::new(), module: OnceLock::new() })
    }
}

fn is_skipped(relative: &Path) -> bool {
    let name = relative.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_under_sources = || relative.iter().any(|part| ["src", "e2e", "tests"].iter().any(|it| part == *it));
    VENDORED.contains(&name) || (BUILT.contains(&name) && !is_under_sources())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
