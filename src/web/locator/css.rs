//! CSS selectors in Playwright's dialect, with the place of each part so that one can be replaced.
//!
//! The usual selector crates know neither `:has-text` nor `:visible`, and keep no positions.

use super::literal::Cursor;
use std::fmt::Write;
use std::ops::Range;

const MAX_DEPTH: usize = 8;
const MAX_LENGTH: usize = 4096;

/// The alternatives of a comma list.
pub type SelectorList = Vec<Vec<Compound>>;

#[derive(Debug, Clone, PartialEq)]
pub struct Compound {
    /// How it relates to the compound before it, or to the scope.
    pub combinator: Combinator,
    pub parts: Vec<(Simple, Range<usize>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    Descendant,
    Child,
    NextSibling,
    LaterSibling,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Simple {
    /// In lower case; `*` for any.
    Tag(String),
    Id(String),
    Class(String),
    Attribute {
        name: String,
        operator: String,
        value: String,
        ignores_case: bool,
    },
    /// `:not`, `:is`, `:where` and `:has`.
    Group(String, SelectorList),
    /// Any other pseudo-class, with its argument unquoted.
    Pseudo(String, String),
}

impl Compound {
    pub fn span(&self) -> Range<usize> {
        self.parts.first().map_or(0, |(_, span)| span.start)..self.parts.last().map_or(0, |(_, span)| span.end)
    }
}

pub fn parse(selector: &str) -> Option<SelectorList> {
    let mut parser = Parser { cursor: Cursor { rest: selector }, length: selector.len() };
    (selector.len() <= MAX_LENGTH).then(|| parser.list(0))?.filter(|_| parser.cursor.rest.is_empty())
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    length: usize,
}

impl Parser<'_> {
    fn position(&self) -> usize {
        self.length - self.cursor.rest.len()
    }

    fn list(&mut self, depth: usize) -> Option<SelectorList> {
        let mut list = Vec::new();
        loop {
            let mut compounds = vec![self.compound(depth)?];
            while !matches!(self.cursor.peek(), None | Some(',' | ')')) {
                compounds.push(self.compound(depth)?);
            }
            list.push(compounds);
            if !self.cursor.eat(",") {
                return Some(list);
            }
        }
    }

    fn compound(&mut self, depth: usize) -> Option<Compound> {
        let combinators = [(">", Combinator::Child), ("+", Combinator::NextSibling), ("~", Combinator::LaterSibling)];
        let written = combinators.into_iter().find(|(sign, _)| self.cursor.eat(sign));
        self.cursor.peek();
        let mut parts = Vec::new();
        while self.cursor.rest.starts_with(|c: char| !c.is_whitespace() && !",)>+~".contains(c)) {
            let start = self.position();
            parts.push((self.simple(depth)?, start..self.position()));
        }
        (!parts.is_empty())
            .then(|| Compound { combinator: written.map_or(Combinator::Descendant, |(_, it)| it), parts })
    }

    fn simple(&mut self, depth: usize) -> Option<Simple> {
        Some(if self.cursor.eat("*") {
            Simple::Tag("*".to_owned())
        } else if self.cursor.eat("#") {
            Simple::Id(self.identifier()?)
        } else if self.cursor.eat(".") {
            Simple::Class(self.identifier()?)
        } else if self.cursor.eat("[") {
            self.attribute()?
        } else if self.cursor.eat(":") {
            self.pseudo(depth)?
        } else {
            Simple::Tag(self.identifier()?.to_lowercase())
        })
    }

    fn attribute(&mut self) -> Option<Simple> {
        self.cursor.peek();
        let name = self.identifier()?.to_lowercase();
        let operator = ["=", "*=", "^=", "$=", "~=", "|="].into_iter().find(|operator| self.cursor.eat(operator));
        let value = match operator {
            Some(_) => self.string().or_else(|| self.identifier())?,
            None => String::new(),
        };
        let ignores_case = self.cursor.name().eq_ignore_ascii_case("i");
        self.cursor.expect("]")?;
        Some(Simple::Attribute { name, operator: operator.unwrap_or_default().to_owned(), value, ignores_case })
    }

    fn pseudo(&mut self, depth: usize) -> Option<Simple> {
        let name = self.identifier()?.to_lowercase();
        if !self.cursor.rest.starts_with('(') {
            return Some(Simple::Pseudo(name, String::new()));
        }
        self.cursor.next_char();
        let simple = if matches!(name.as_str(), "not" | "is" | "where" | "has") {
            Simple::Group(name, (depth < MAX_DEPTH).then(|| self.list(depth + 1))??)
        } else {
            let quoted = self.string();
            let rest = self.cursor.balanced_until(")").trim();
            Simple::Pseudo(name, quoted.unwrap_or_else(|| rest.to_owned()))
        };
        self.cursor.expect(")").map(|()| simple)
    }

    fn string(&mut self) -> Option<String> {
        let quote = self.cursor.peek().filter(|c| "\"'".contains(*c))?;
        self.cursor.next_char();
        let value = self.unescaped(|c| c != quote)?;
        self.cursor.next_char().map(|_| value)
    }

    fn identifier(&mut self) -> Option<String> {
        self.unescaped(is_name_char).filter(|name| !name.is_empty())
    }

    fn unescaped(&mut self, keep: impl Fn(char) -> bool) -> Option<String> {
        let mut value = String::new();
        loop {
            value.push_str(self.cursor.take_while(|c| c != '\\' && keep(c)));
            let Some(rest) = self.cursor.rest.strip_prefix('\\') else { return Some(value) };
            let digits = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
            let (code, after) = rest.split_at(digits);
            if digits == 0 {
                self.cursor.rest = rest;
                value.push(self.cursor.next_char()?);
            } else {
                self.cursor.rest = after.strip_prefix(' ').unwrap_or(after);
                value.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
            }
        }
    }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_".contains(c) || !c.is_ascii()
}

/// `name` as an id or a class in a selector.
pub fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in name.char_indices() {
        match c {
            c if c.is_ascii_control() || (at == 0 && c.is_ascii_digit()) => _ = write!(escaped, "\\{:x} ", c as u32),
            c if is_name_char(c) => escaped.push(c),
            c => escaped.extend(['\\', c]),
        }
    }
    escaped
}

pub fn quote(value: &str) -> String {
    quote_with(value, '"')
}

pub fn quote_with(value: &str, quote: char) -> String {
    let escaped = value.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")).replace('\n', "\\a ");
    format!("{quote}{escaped}{quote}")
}

/// The Selenium link that a driver sent as this CSS: `#pay\-btn` was `By.id("pay-btn")`.
pub fn as_selenium(selector: &str) -> Option<super::Link> {
    let list = parse(selector)?;
    let [compounds] = list.as_slice() else { return None };
    let [compound] = compounds.as_slice() else { return None };
    let (strategy, value) = match compound.parts.as_slice() {
        [(Simple::Id(id), _)] => (super::Strategy::Id, id),
        [(Simple::Class(class), _)] => (super::Strategy::ClassName, class),
        [(Simple::Tag(any), _), (Simple::Attribute { name, operator, value, .. }, _)]
            if any == "*" && operator == "=" =>
        {
            (super::Strategy::named(name).filter(|_| name == "id" || name == "name")?, value)
        }
        _ => return None,
    };
    Some(super::Link::Selector(strategy, value.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::locator::{Link, Strategy};

    #[test]
    fn each_part_knows_its_place() {
        let selector = "ul.menu > a[href='/x' i]:has-text(\"Pay (now)\")";
        let list = parse(selector).unwrap();
        let spans: Vec<_> = list[0].iter().flat_map(|it| &it.parts).map(|(_, span)| &selector[span.clone()]).collect();
        assert_eq!(spans, ["ul", ".menu", "a", "[href='/x' i]", ":has-text(\"Pay (now)\")"]);
        assert_eq!(list[0][1].combinator, Combinator::Child);
    }

    #[test]
    fn a_drivers_escapes_are_undone() {
        let id = Link::Selector(Strategy::Id, "9form:pay.btn[0] x_y".into());
        assert_eq!(as_selenium(r"#\39 form\:pay\.btn\[0\]\ x_y"), Some(id.clone()));
        assert_eq!(as_selenium(&id.as_css().unwrap()), Some(id));
    }

    #[test]
    fn broken_selectors_do_not_parse() {
        for selector in ["", "a[[", "a >", "a,", "#", "a)", &":not(".repeat(500)] {
            assert_eq!(parse(selector), None, "{selector}");
        }
    }
}
