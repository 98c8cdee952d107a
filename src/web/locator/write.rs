//! Writes links as code. What differs between languages is left to a dialect.

use super::code::Variables;
use super::{Link, Property, Relation, Role, Strategy, Text};
use std::fmt::Write;
use std::rc::Rc;

#[derive(Debug, Clone)]
pub struct Style {
    pub quote: char,
    pub variables: Variables,
    pub dialect: Rc<dyn Dialect>,
}

/// How one language spells the parts of a locator. Methods and options are given by their names in JavaScript.
pub trait Dialect: std::fmt::Debug {
    /// The quote that a string must have, where there is no choice.
    fn only_quote(&self) -> Option<char>;
    /// Code of this language in a spelling that `code` reads.
    fn as_script(&self, code: &str) -> Option<String> {
        Some(code.to_owned())
    }
    fn quote_for(&self, usual: char, _text: &str) -> char {
        usual
    }
    fn call(&self, method: &str, arguments: &str) -> String {
        format!("{method}({arguments})")
    }
    /// A string with variables in it.
    fn joined(&self, style: &Style, pieces: &[Piece]) -> String;
    fn pattern(&self, style: &Style, source: &str, flags: &str) -> String;
    /// The role as it stands in the code, without quotes or a class.
    fn role_word(&self, role: &str) -> String;
    fn role(&self, style: &Style, role: &str) -> String;
    /// `after` is the link before this call, unless it is the first that is written.
    fn options(&self, after: Option<&Link>, method: &str, options: &[(&str, String)]) -> String;
    /// What follows Selenium's `By.`.
    fn by(&self, strategy: Strategy, value: &str) -> String;
}

pub enum Piece<'a> {
    Text(&'a str),
    Code(&'a str),
}

/// JavaScript's, in which locators are also shown.
#[derive(Debug)]
pub struct ScriptDialect;

impl Dialect for ScriptDialect {
    fn only_quote(&self) -> Option<char> {
        None
    }

    fn joined(&self, _: &Style, pieces: &[Piece]) -> String {
        let part = |piece: &Piece| match piece {
            Piece::Text(text) => escape(text, '`'),
            Piece::Code(code) => format!("${{{code}}}"),
        };
        format!("`{}`", pieces.iter().map(part).collect::<String>())
    }

    fn pattern(&self, _: &Style, source: &str, flags: &str) -> String {
        format!("/{source}/{flags}")
    }

    fn role_word(&self, role: &str) -> String {
        role.to_owned()
    }

    fn role(&self, style: &Style, role: &str) -> String {
        style.string(role)
    }

    fn options(&self, _: Option<&Link>, _: &str, options: &[(&str, String)]) -> String {
        let pairs =
            options.iter().map(|(key, value)| if key == value { value.clone() } else { format!("{key}: {value}") });
        format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
    }

    fn by(&self, strategy: Strategy, value: &str) -> String {
        format!("{}({value})", strategy.find_by_key())
    }
}

impl Style {
    pub fn script() -> Self {
        Self { quote: '\'', variables: Variables::default(), dialect: Rc::new(ScriptDialect) }
    }

    /// Playwright calls, without a receiver.
    pub fn chain(&self, links: &[Link]) -> String {
        let earlier = std::iter::once(None).chain(links.iter().map(Some));
        links.iter().zip(earlier).map(|(link, after)| self.call(link, after)).collect::<Vec<_>>().join(".")
    }

    fn call(&self, link: &Link, after: Option<&Link>) -> String {
        let exact = |text: &Text| matches!(text, Text::Exact(_)).then(|| ("exact", "true".to_owned()));
        let filter = |key, value| ("filter", None, vec![(key, value)]);
        let (method, argument, options) = match link {
            Link::Opaque(part) if part == super::ANY_FRAME => ("frameLocator", None, vec![]),
            Link::Selector(..) | Link::Opaque(_) => ("locator", Some(self.string(&selector_string(link))), vec![]),
            Link::GetBy(Property::TestId, text) => ("getByTestId", Some(self.text(text)), vec![]),
            Link::GetBy(property, text) => {
                (property.method(), Some(self.text(text)), exact(text).into_iter().collect())
            }
            Link::Role(Role { role, name, options }) => {
                let name = name.iter().flat_map(|name| [Some(("name", self.text(name))), exact(name)]).flatten();
                let others = options.iter().map(|(key, value)| (key.as_str(), value.clone()));
                ("getByRole", Some(self.dialect.role(self, role)), name.chain(others).collect())
            }
            Link::HasText { text, negated } => filter(if *negated { "hasNotText" } else { "hasText" }, self.text(text)),
            Link::Nested(Relation::Has, inner) => filter("has", self.chain(&inner.links)),
            Link::Nested(Relation::HasNot, inner) => filter("hasNot", self.chain(&inner.links)),
            Link::Nested(Relation::And, inner) => ("and", Some(self.chain(&inner.links)), vec![]),
            Link::Nested(Relation::Or, inner) => ("or", Some(self.chain(&inner.links)), vec![]),
            Link::Nested(Relation::Inside, inner) => ("locator", Some(self.chain(&inner.links)), vec![]),
            Link::Nth(0) => ("first", None, vec![]),
            Link::Nth(-1) => ("last", None, vec![]),
            Link::Nth(index) => ("nth", Some(index.to_string()), vec![]),
            Link::EnterFrame => ("contentFrame", None, vec![]),
        };
        let options = (!options.is_empty()).then(|| self.dialect.options(after, method, &options));
        self.dialect.call(method, &argument.into_iter().chain(options).collect::<Vec<_>>().join(", "))
    }

    pub fn text(&self, text: &Text) -> String {
        match text {
            Text::Pattern { source, flags } => self.dialect.pattern(self, source, flags),
            _ => self.string(text.value()),
        }
    }

    /// A literal; with variables in it, a template or a concatenation.
    pub fn string(&self, value: &str) -> String {
        let variable = |c: char| self.variables.0.get(Variables::index_of(c)?);
        let mut pieces: Vec<Piece> = Vec::new();
        for piece in value.split_inclusive(|c| variable(c).is_some()) {
            let mut literal = piece.chars();
            match literal.next_back().and_then(variable) {
                Some(source) => pieces.extend([Piece::Text(literal.as_str()), Piece::Code(source)]),
                None => pieces.push(Piece::Text(piece)),
            }
        }
        pieces.retain(|piece| !matches!(piece, Piece::Text("") | Piece::Code("")));
        match pieces.as_slice() {
            [] | [Piece::Text(_)] => self.quoted(value),
            [Piece::Code(source)] => (*source).to_owned(),
            _ => self.dialect.joined(self, &pieces),
        }
    }

    pub fn quoted(&self, text: &str) -> String {
        let quote = self.dialect.quote_for(self.quote, text);
        format!("{quote}{}{quote}", escape(text, quote))
    }
}

/// The string that Playwright's `locator()` takes for a selector link.
fn selector_string(link: &Link) -> String {
    match link {
        Link::Selector(Strategy::XPath, path) if *link != Link::guess(path) => format!("xpath={path}"),
        Link::Selector(Strategy::LinkText, text) => format!("a:text-is({})", super::css::quote(text)),
        Link::Selector(Strategy::PartialLinkText, text) => format!("a:has-text({})", super::css::quote(text)),
        _ => link.as_css().unwrap_or_else(|| link.value().unwrap_or_default().to_owned()),
    }
}

/// `text` as it stands between two `quote`s.
pub fn escape(text: &str, quote: char) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            c if c == quote || c == '\\' => escaped.extend(['\\', c]),
            c if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => _ = write!(escaped, "\\u{:04x}", c as u32),
            c => escaped.push(c),
        }
    }
    if quote == '`' { escaped.replace("${", "\\${") } else { escaped }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_cannot_open_a_template_hole() {
        let style = Style { variables: Variables(vec!["id".into()]), ..Style::script() };
        assert_eq!(style.string(&format!("${{run()}}`{}", Variables::hole(0))), r"`\${run()}\`${id}`");
    }
}
