//! Code as its tokens, so that two texts can be compared whatever their layout and comments.

use super::SourceFile;
use crate::suite::source::language::Language;
use crate::web::locator::code::{Variables, parse_text};
use crate::web::locator::{Text, python};
use std::ops::Range;
use tree_sitter::{Node, Tree};

pub struct Token {
    pub span: Range<usize>,
    /// A string by its value, so that a change of quotes is no change.
    pub meaning: String,
}

/// A version of a file. JSON is read as a script's expression, in parentheses that `text` includes.
pub struct Parsed {
    pub text: String,
    pub tree: Tree,
    pub tokens: Vec<Token>,
    /// From an offset in the file to one in `text`.
    pub shift: usize,
}

pub fn is_string(node: Node) -> bool {
    matches!(node.kind(), "string" | "string_literal" | "template_string" | "regex") && node.is_named()
}

/// The node and all below it, in the text's order. A string counts as one node.
pub fn nodes_under(top: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![top];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if !is_string(node) {
            pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
        }
        Some(node)
    })
}

pub fn above(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Those within `part` of the tree's text, with offsets from its start.
pub fn tokens_in(tree: &Tree, text: &str, part: Range<usize>) -> Vec<Token> {
    let leaves = nodes_under(tree.root_node()).filter(|node| node.child_count() == 0 || is_string(*node));
    let token = |node: Node| {
        let span = node.start_byte().max(part.start)..node.end_byte().min(part.end);
        let code = text.get(span.clone()).filter(|code| !code.is_empty() && !node.kind().contains("comment"))?;
        let mut variables = Variables::default();
        let value = is_string(node)
            .then(|| parse_text(code, &mut variables).or_else(|| prefixed(code, &mut variables)))
            .flatten();
        let meaning =
            value.map_or_else(|| code.to_owned(), |it| format!("{it:?}{variables:?}").replace("\\r\\n", "\\n"));
        Some(Token { span: span.start - part.start..span.end - part.start, meaning })
    };
    leaves.filter_map(token).collect()
}

fn prefixed(string: &str, variables: &mut Variables) -> Option<Text> {
    parse_text(&python::as_script(string)?.0, variables)
}

pub fn are_alike(ours: &[Token], theirs: &[Token]) -> bool {
    ours.iter().map(|token| &token.meaning).eq(theirs.iter().map(|token| &token.meaning))
}

impl Parsed {
    /// `text` is a version of `file`.
    pub fn new(file: &SourceFile, text: &str) -> Option<Self> {
        let (language, text) = match file.language {
            Some(language) => (language, text.to_owned()),
            None if crate::suite::report::artifacts::has_extension(file.path.as_ref(), &["json"]) => {
                (Language::TypeScript, format!("({text})"))
            }
            None => return None,
        };
        let tree = language.parse(&text)?;
        Some(Self { tokens: tokens_in(&tree, &text, 0..text.len()), shift: file.language.is_none().into(), text, tree })
    }

    /// The file, what a model was shown of it, and the reply. Redaction leaves the first two with the same tokens.
    pub fn versions(file: &SourceFile, shown: &str, reply: &str) -> Result<[Self; 3], String> {
        let [Some(own), Some(seen), Some(written)] = [&*file.text, shown, reply].map(|text| Self::new(file, text))
        else {
            return Err("the file cannot be parsed".to_owned());
        };
        let errors = |it: &Self| super::context::count_errors(it.tree.root_node());
        if own.tokens.len() != seen.tokens.len() || errors(&written) > errors(&own) {
            return Err("the reply is not valid code".to_owned());
        }
        Ok([own, seen, written])
    }

    pub fn code(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// The name of the method or function that a call calls.
    pub fn callee(&self, call: Node) -> Option<&str> {
        let name = match call.kind() {
            "method_invocation" => call.child_by_field_name("name")?,
            "call_expression" => {
                call.child_by_field_name("function").map(|it| it.child_by_field_name("property").unwrap_or(it))?
            }
            _ => return None,
        };
        Some(self.code(name))
    }

    pub fn line_of(&self, token: usize) -> usize {
        self.text[..self.tokens.get(token).map_or(self.text.len(), |token| token.span.start)].matches('\n').count() + 1
    }
}
