//! How Python spells a locator.

use crate::base::text::snake_case;
use crate::web::locator::write::{Dialect, Piece, Style, escape};
use crate::web::locator::{Link, Strategy, python};

#[derive(Debug)]
pub struct PythonDialect;

impl Dialect for PythonDialect {
    fn only_quote(&self) -> Option<char> {
        None
    }

    fn as_script(&self, code: &str) -> Option<String> {
        python::as_script(code).filter(|(_, rest)| rest.trim().is_empty()).map(|(script, _)| script)
    }

    /// The other quote where that saves an escape, as the formatters have it.
    fn quote_for(&self, usual: char, text: &str) -> char {
        let other = if usual == '"' { '\'' } else { '"' };
        if text.contains(usual) && !text.contains(other) { other } else { usual }
    }

    fn joined(&self, style: &Style, pieces: &[Piece]) -> String {
        let texts: String = pieces.iter().map(|it| if let Piece::Text(text) = it { *text } else { "" }).collect();
        let is_in_code = |quote| pieces.iter().any(|it| matches!(it, Piece::Code(code) if code.contains(quote)));
        // Before 3.12, the code in an f-string cannot hold the string's own quote.
        let quotes = [self.quote_for(style.quote, &texts), '"', '\''];
        let quote = quotes.into_iter().find(|quote| !is_in_code(*quote)).unwrap_or(style.quote);
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => escape(text, quote).replace('{', "{{").replace('}', "}}"),
            Piece::Code(code) => format!("{{{code}}}"),
        };
        format!("f{quote}{}{quote}", pieces.iter().map(part).collect::<String>())
    }

    fn pattern(&self, style: &Style, source: &str, flags: &str) -> String {
        let (written, flag) = (style.string(source), if flags.contains('i') { ", re.IGNORECASE" } else { "" });
        let raw = format!("{0}{source}{0}", style.quote);
        let can_be_raw = source.contains('\\') && written == raw.replace('\\', r"\\") && !source.ends_with('\\');
        format!("re.compile({}{flag})", if can_be_raw { format!("r{raw}") } else { written })
    }

    fn role_word(&self, role: &str) -> String {
        role.to_owned()
    }

    fn role(&self, style: &Style, role: &str) -> String {
        style.string(role)
    }

    fn call(&self, method: &str, arguments: &str) -> String {
        match method {
            "first" | "last" | "contentFrame" => snake_case(method),
            "and" | "or" => format!("{method}_({arguments})"),
            _ => format!("{}({arguments})", snake_case(method)),
        }
    }

    fn options(&self, _: Option<&Link>, _: &str, options: &[(&str, String)]) -> String {
        let written = options.iter().map(|(key, value)| match value.as_str() {
            "true" => format!("{}=True", snake_case(key)),
            "false" => format!("{}=False", snake_case(key)),
            value => format!("{}={value}", snake_case(key)),
        });
        written.collect::<Vec<_>>().join(", ")
    }

    fn by(&self, strategy: Strategy, value: &str) -> String {
        format!("{}, {value}", snake_case(strategy.by_method()).to_uppercase())
    }
}
