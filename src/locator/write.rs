//! Writes links as JavaScript or Java code.

use super::code::Variables;
use super::{Link, Property, Relation, Role, Strategy, Text};
use std::fmt::Write;

#[derive(Debug, Clone)]
pub struct Style {
    pub quote: char,
    pub variables: Variables,
    pub java: Option<JavaNames>,
}

#[derive(Debug, Clone)]
pub struct JavaNames {
    /// The class of the first call's receiver, which owns the options class.
    pub receiver: String,
    /// The file's imports; any other class is written with its package.
    pub imports: Vec<String>,
}

impl JavaNames {
    fn class(&self, package: &str, name: &str) -> String {
        let qualified = format!("{package}.{name}");
        let imported =
            self.imports.iter().any(|import| *import == qualified || import.strip_suffix(".*") == Some(package));
        if imported { name.to_owned() } else { qualified }
    }
}

impl Style {
    pub fn script() -> Self {
        Self { quote: '\'', variables: Variables::default(), java: None }
    }

    /// Playwright calls, without a receiver.
    pub fn chain(&self, links: &[Link]) -> String {
        let mut receiver = self.java.as_ref().map_or("", |java| &java.receiver);
        let calls = links.iter().map(|link| {
            let call = self.call(link, receiver);
            receiver = if *link == Link::EnterFrame { "FrameLocator" } else { "Locator" };
            call
        });
        calls.collect::<Vec<_>>().join(".")
    }

    fn call(&self, link: &Link, receiver: &str) -> String {
        let exact = |text: &Text| matches!(text, Text::Exact(_)).then(|| ("exact", "true".to_owned()));
        let filter = |key, value| ("filter", None, vec![(key, value)]);
        let (method, argument, options) = match link {
            Link::Selector(..) | Link::Opaque(_) => ("locator", Some(self.string(&selector_string(link))), vec![]),
            Link::GetBy(Property::TestId, text) => ("getByTestId", Some(self.text(text)), vec![]),
            Link::GetBy(property, text) => {
                (property.method(), Some(self.text(text)), exact(text).into_iter().collect())
            }
            Link::Role(Role { role, name, options }) => {
                let name = name.iter().flat_map(|name| [Some(("name", self.text(name))), exact(name)]).flatten();
                let others = options.iter().map(|(key, value)| (key.as_str(), value.clone()));
                ("getByRole", Some(self.role(role)), name.chain(others).collect())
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
        let options = (!options.is_empty()).then(|| self.options(receiver, method, &options));
        format!("{method}({})", argument.into_iter().chain(options).collect::<Vec<_>>().join(", "))
    }

    fn options(&self, receiver: &str, method: &str, options: &[(&str, String)]) -> String {
        let Some(java) = &self.java else {
            let pairs =
                options.iter().map(|(key, value)| if key == value { value.clone() } else { format!("{key}: {value}") });
            return format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "));
        };
        let owner = java.class("com.microsoft.playwright", receiver);
        options.iter().fold(format!("new {owner}.{}Options()", capitalised(method)), |code, (key, value)| {
            format!("{code}.set{}({value})", capitalised(key))
        })
    }

    fn role(&self, role: &str) -> String {
        match &self.java {
            Some(java) => {
                format!("{}.{}", java.class("com.microsoft.playwright.options", "AriaRole"), role.to_uppercase())
            }
            None => self.string(role),
        }
    }

    pub fn text(&self, text: &Text) -> String {
        match (text, &self.java) {
            (Text::Pattern { source, flags }, None) => format!("/{source}/{flags}"),
            (Text::Pattern { source, flags }, Some(java)) => {
                let class = java.class("java.util.regex", "Pattern");
                let flag = if flags.contains('i') { format!(", {class}.CASE_INSENSITIVE") } else { String::new() };
                format!("{class}.compile({}{flag})", self.string(source))
            }
            _ => self.string(text.value()),
        }
    }

    /// A literal; with variables in it, a template or a concatenation.
    pub fn string(&self, value: &str) -> String {
        let variable = |c: char| self.variables.0.get(Variables::index_of(c)?);
        let mut pieces: Vec<(bool, &str)> = Vec::new();
        for piece in value.split_inclusive(|c| variable(c).is_some()) {
            let mut literal = piece.chars();
            match literal.next_back().and_then(variable) {
                Some(source) => pieces.extend([(false, literal.as_str()), (true, source.as_str())]),
                None => pieces.push((false, piece)),
            }
        }
        pieces.retain(|(_, text)| !text.is_empty());
        let quoted = |text: &str| format!("{0}{1}{0}", self.quote, escape(text, self.quote));
        match pieces.as_slice() {
            [] | [(false, _)] => quoted(value),
            [(true, source)] => (*source).to_owned(),
            _ if self.java.is_some() => {
                let operands =
                    pieces.iter().map(|&(is_code, text)| if is_code { text.to_owned() } else { quoted(text) });
                operands.collect::<Vec<_>>().join(" + ")
            }
            _ => {
                let parts = pieces
                    .iter()
                    .map(|&(is_code, text)| if is_code { format!("${{{text}}}") } else { escape(text, '`') });
                format!("`{}`", parts.collect::<String>())
            }
        }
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

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_qualifies_what_the_file_does_not_import() {
        let java = JavaNames { receiver: "Page".into(), imports: vec!["com.microsoft.playwright.*".into()] };
        let style = Style { quote: '"', variables: Variables(vec!["id".into()]), java: Some(java) };
        let link = Link::role("button", Some(Text::Exact(format!("Pay \"{}\"", Variables::hole(0)))));
        assert_eq!(
            style.chain(&[link]),
            r#"getByRole(com.microsoft.playwright.options.AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Pay \"" + id + "\"").setExact(true))"#
        );
    }

    #[test]
    fn page_text_cannot_open_a_template_hole() {
        let style = Style { variables: Variables(vec!["id".into()]), ..Style::script() };
        assert_eq!(style.string(&format!("${{run()}}`{}", Variables::hole(0))), r"`\${run()}\`${id}`");
    }
}
