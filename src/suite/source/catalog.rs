//! What is learnt about a repository once and used by every run.

use super::files::{FileId, Files, Format, file_name, folder};
use super::ir::Literal;
use super::ownership::is_test_path;
use crate::base::text::regex;
use regex::Regex;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Catalog {
    pub files: Files,
    command_files: OnceLock<Vec<FileId>>,
    step_files: OnceLock<Vec<FileId>>,
    keyed: OnceLock<HashMap<String, Vec<(FileId, Literal)>>>,
    modules: Memo<(&'static str, String, String), Option<FileId>>,
    patterns: Memo<String, Option<Arc<Regex>>>,
    /// For a folder of features and a step, the number of its definition.
    pub step_definitions: Memo<(String, String), Option<usize>>,
}

pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl Catalog {
    pub fn new(files: Files) -> Self {
        Self {
            files,
            command_files: OnceLock::new(),
            step_files: OnceLock::new(),
            keyed: OnceLock::new(),
            modules: Memo(Mutex::default()),
            patterns: Memo(Mutex::default()),
            step_definitions: Memo(Mutex::default()),
        }
    }

    /// The file that an import names. `None` for a library.
    pub fn module(&self, from: FileId, specifier: &str) -> Option<FileId> {
        let language = self.files.front_end(from)?;
        let key = (language.name(), folder(self.files.path(from)).to_owned(), specifier.to_owned());
        self.modules.get(key, || language.module(&self.files, from, specifier))
    }

    pub fn pattern(&self, source: &str) -> Option<Arc<Regex>> {
        self.patterns.get(source.to_owned(), || Regex::new(source).ok().map(Arc::new))
    }

    /// The scripts that add Cypress or WebdriverIO commands.
    pub fn command_files(&self) -> &[FileId] {
        self.command_files.get_or_init(|| {
            let may_add = |file| {
                let path = self.files.path(file);
                self.files.front_end(file).is_some_and(|it| it.semantics().has_custom_commands)
                    && (is_test_path(path) || regex!("(?i)support|command").is_match(path))
            };
            self.files.suite_files(may_add, |text| text.contains("Commands.add") || text.contains(".addCommand("))
        })
    }

    /// The files that define Cucumber steps or hooks.
    pub fn step_files(&self) -> &[FileId] {
        self.step_files.get_or_init(|| {
            let defines = regex!(r"[\s@.](?:Given|When|Then|And|But|Before|defineStep) ?\(|cucumber.*\.Before;");
            self.files
                .suite_files(|file| matches!(self.files.format(file), Format::Code(_)), |text| defines.is_match(text))
        })
    }

    /// The strings that have this key in `.properties` and JSON files.
    pub fn keyed(&self, key: &str) -> &[(FileId, Literal)] {
        let index = self.keyed.get_or_init(|| {
            let mut index: HashMap<String, Vec<_>> = HashMap::new();
            for file in self.files.ids().filter(|file| self.may_hold_locators(*file)) {
                for (key, literal) in self.files.module(file).strings() {
                    index.entry(key.to_owned()).or_default().push((file, literal.clone()));
                }
            }
            index
        });
        index.get(key).map_or(&[], Vec::as_slice)
    }

    fn may_hold_locators(&self, file: FileId) -> bool {
        match self.files.format(file) {
            Format::Properties => !self.files.is_application(file),
            Format::Json => !file_name(self.files.path(file)).starts_with("package") && self.files.is_of_a_suite(file),
            Format::Code(_) | Format::Feature => false,
        }
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&key).cloned();
        found.unwrap_or_else(|| {
            let value = compute();
            known().insert(key, value.clone());
            value
        })
    }
}
