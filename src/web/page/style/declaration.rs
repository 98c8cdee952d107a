//! The few CSS properties that bear on visibility and names.

use super::Display;
use crate::web::page::Node;
use cssparser::{ParseError, Parser, Token};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Display(Display),
    /// `None` inherits it.
    Visibility(Option<bool>),
    /// Whether it is `absolute` or `fixed`.
    Position(bool),
    Float(bool),
    Content(String),
    /// A custom property that holds a string, as icon fonts and utility classes use for `content`.
    Variable(String, String),
}

#[derive(Debug, Clone)]
pub struct Declaration {
    pub value: Value,
    pub is_important: bool,
    /// The value is only one of those that it may have.
    pub is_doubtful: bool,
}

impl Declaration {
    pub fn hides(&self) -> bool {
        matches!(self.value, Value::Display(Display::None) | Value::Visibility(Some(false)))
    }

    /// One for each value that the property may have, and none for a property that does not matter here.
    pub fn parse(name: &str, written: &str) -> Vec<Self> {
        let important = written.rsplit_once('!').filter(|(_, word)| word.trim().eq_ignore_ascii_case("important"));
        let written = important.map_or(written, |(value, _)| value).trim();
        let keyword = || written.split("/*").next().unwrap_or_default().trim().to_lowercase();
        let is_indirect = || ["var(", "inherit", "revert"].iter().any(|word| keyword().contains(word));
        let values = match &*name.to_lowercase() {
            "display" if is_indirect() => [Display::Block, Display::None].map(Value::Display).to_vec(),
            "display" => vec![Value::Display(Display::named(&keyword()))],
            "all" if matches!(&*keyword(), "unset" | "initial") => vec![Value::Display(Display::Inline)],
            "visibility" => match &*keyword() {
                "hidden" | "collapse" => vec![Value::Visibility(Some(false))],
                "visible" | "initial" => vec![Value::Visibility(Some(true))],
                other if other.contains("var(") => vec![Value::Visibility(None), Value::Visibility(Some(false))],
                _ => vec![Value::Visibility(None)],
            },
            // It may end by showing the element, whatever else is declared.
            "animation" | "animation-fill-mode" if written.contains("forwards") || written.contains("both") => {
                return vec![Self { value: Value::Visibility(Some(true)), is_important: true, is_doubtful: true }];
            }
            "position" => vec![Value::Position(matches!(&*keyword(), "absolute" | "fixed"))],
            "float" => vec![Value::Float(matches!(&*keyword(), "left" | "right" | "inline-start" | "inline-end"))],
            "content" => vec![Value::Content(written.to_owned())],
            _ if name.starts_with("--") && written.starts_with(['"', '\'']) => {
                vec![Value::Variable(name.to_owned(), written.to_owned())]
            }
            _ => Vec::new(),
        };
        let (is_important, is_doubtful) = (important.is_some(), values.len() > 1);
        values.into_iter().map(|value| Self { value, is_important, is_doubtful }).collect()
    }
}

/// What a value of `content` adds to the element's name. `None` if it adds nothing, as for an image or a counter.
pub fn generated_text(content: &str, element: Node) -> Option<String> {
    let (mut parser, mut text, mut is_text) = (Parser::new(content), String::new(), true);
    while let Ok(token) = parser.next().cloned() {
        match token {
            Token::QuotedString(part) => text += &part,
            // What follows is the alternative for assistive technology.
            Token::Delim('/') => (text, is_text) = (String::new(), true),
            Token::Function(name) if name.eq_ignore_ascii_case("attr") => {
                let name = parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(inner.expect_ident_cloned()?));
                text += element.attribute(&name.ok()?.to_lowercase()).unwrap_or_default();
            }
            _ => is_text = false,
        }
    }
    is_text.then_some(text)
}
