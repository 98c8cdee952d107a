//! A file that edits are made to. What is learnt of it is kept, since one file may hold thousands of locators.

use super::{Edit, context};
use crate::base::text::{self, Encoding, regex};
use crate::suite::source::language::Language;
use crate::web::locator::{Locator, code};
use std::cell::OnceCell;
use tree_sitter::Tree;

#[derive(Debug)]
pub struct SourceFile {
    pub path: String,
    pub bytes: Vec<u8>,
    pub text: String,
    pub(super) encoding: Encoding,
    pub(super) language: Option<Language>,
    /// Whether its text gives its bytes again.
    pub(super) is_faithful: bool,
    tree: OnceCell<Option<Tree>>,
    plain_locators: OnceCell<Vec<Locator>>,
}

impl SourceFile {
    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        let (text, encoding) = text::decode(&bytes);
        let (text, language) = (text.into_owned(), Language::of(path));
        let is_faithful = encoding.encode(&text).as_ref() == Some(&bytes);
        let (tree, plain_locators) = Default::default();
        Self { path: path.to_owned(), bytes, text, encoding, language, is_faithful, tree, plain_locators }
    }

    pub(super) fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| self.language?.parse(&self.text)).as_ref()
    }

    pub fn text_with<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> String {
        let mut edits: Vec<&Edit> = edits.into_iter().collect();
        edits.sort_by_key(|edit| std::cmp::Reverse((edit.range.start, edit.range.end)));
        edits.into_iter().fold(self.text.clone(), |mut text, edit| {
            text.replace_range(edit.range.clone(), &edit.code);
            text
        })
    }

    /// The file's bytes with these edits, which the guard has shown that its encoding can hold.
    pub fn bytes_with<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> Vec<u8> {
        self.encoding.encode(&self.text_with(edits)).unwrap_or_else(|| self.bytes.clone())
    }

    /// The edits, if the file can hold them and is no less valid with them.
    pub(super) fn checked(&self, edits: Vec<Edit>) -> Result<Vec<Edit>, String> {
        let clashes =
            |(at, edit): (usize, &Edit)| edits[..at].iter().any(|it| it.overlaps(edit) && !it.range.is_empty());
        if edits.iter().enumerate().any(clashes) {
            return Err("two edits change the same code".to_owned());
        }
        let text = self.text_with(&edits);
        if !self.is_faithful || !self.can_hold(&text) {
            return Err("the file's encoding cannot hold the edit".to_owned());
        }
        if self.parses_as_well(&text) { Ok(edits) } else { Err("it is not valid code".to_owned()) }
    }

    /// Latin-1 cannot be told from its relatives, so a character beyond it has to be in the file already.
    pub(super) fn can_hold(&self, text: &str) -> bool {
        let is_safe = |c: char| c <= '\u{ff}' || self.text.contains(c);
        self.encoding.is_unicode() || (self.encoding.encode(text).is_some() && text.chars().all(is_safe))
    }

    pub(super) fn parses_as_well(&self, edited: &str) -> bool {
        let errors = |tree: Option<&Tree>| tree.map_or(0, |tree| context::count_errors(tree.root_node()));
        errors(self.language.and_then(|language| language.parse(edited)).as_ref()) <= errors(self.tree())
    }

    /// The locators that this file spells out in full, each a lookup call over literals.
    pub fn plain_locators(&self) -> &[Locator] {
        self.plain_locators.get_or_init(|| {
            let starts =
                regex!(r"\bpage\s*\.\s*((?:locator|getBy\w+|get_by_\w+)\()|\b(By\.\w+[(,])").captures_iter(&self.text);
            let calls =
                starts.filter_map(|found| code::parse_leading(&self.text[found.get(1).or(found.get(2))?.start()..]));
            calls.map(|(locator, _)| locator).collect()
        })
    }
}
