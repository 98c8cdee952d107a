//! How Java spells a locator.

use crate::base::text::regex;
use crate::web::locator::write::{Dialect, Piece, Style};
use crate::web::locator::{Link, Strategy};

#[derive(Debug)]
pub struct JavaDialect {
    /// The class of the first call's receiver, which owns the options class.
    receiver: String,
    /// The file's imports; any other class is written with its package.
    imports: Vec<String>,
}

impl JavaDialect {
    pub fn of(text: &str, code: &str, before: &[Link]) -> Self {
        let imports = regex!(r"(?m)^\s*import\s+([\w.*]+)\s*;").captures_iter(text).map(|import| import[1].to_owned());
        let written = regex!(r"new (?:[\w.]+\.)?(\w+)\.\w+Options").captures(code).map(|found| found[1].to_owned());
        let receiver = written.unwrap_or_else(|| before.last().map_or("Page", class_given_by).to_owned());
        Self { receiver, imports: imports.collect() }
    }

    fn class(&self, package: &str, name: &str) -> String {
        let qualified = format!("{package}.{name}");
        let imported =
            self.imports.iter().any(|import| *import == qualified || import.strip_suffix(".*") == Some(package));
        if imported { name.to_owned() } else { qualified }
    }
}

impl Dialect for JavaDialect {
    fn only_quote(&self) -> Option<char> {
        Some('"')
    }

    fn joined(&self, style: &Style, pieces: &[Piece]) -> String {
        let operand = |piece: &Piece| match piece {
            Piece::Text(text) => style.quoted(text),
            Piece::Code(code) => (*code).to_owned(),
        };
        pieces.iter().map(operand).collect::<Vec<_>>().join(" + ")
    }

    fn pattern(&self, style: &Style, source: &str, flags: &str) -> String {
        let class = self.class("java.util.regex", "Pattern");
        let flag = if flags.contains('i') { format!(", {class}.CASE_INSENSITIVE") } else { String::new() };
        format!("{class}.compile({}{flag})", style.string(source))
    }

    fn role_word(&self, role: &str) -> String {
        role.to_uppercase()
    }

    fn role(&self, _: &Style, role: &str) -> String {
        format!("{}.{}", self.class("com.microsoft.playwright.options", "AriaRole"), self.role_word(role))
    }

    fn options(&self, after: Option<&Link>, method: &str, options: &[(&str, String)]) -> String {
        let owner = self.class("com.microsoft.playwright", after.map_or(&self.receiver, |link| class_given_by(link)));
        options.iter().fold(format!("new {owner}.{}Options()", capitalised(method)), |code, (key, value)| {
            format!("{code}.set{}({value})", capitalised(key))
        })
    }

    fn by(&self, strategy: Strategy, value: &str) -> String {
        format!("{}({value})", strategy.by_method())
    }
}

fn class_given_by(link: &Link) -> &'static str {
    if link.is_passage() { "FrameLocator" } else { "Locator" }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::locator::Text;
    use crate::web::locator::code::Variables;

    #[test]
    fn java_qualifies_what_the_file_does_not_import() {
        let java = JavaDialect { receiver: "Page".into(), imports: vec!["com.microsoft.playwright.*".into()] };
        let style = Style { quote: '"', variables: Variables(vec!["id".into()]), dialect: std::rc::Rc::new(java) };
        let link = Link::role("button", Some(Text::Exact(format!("Pay \"{}\"", Variables::hole(0)))));
        assert_eq!(
            style.chain(&[link]),
            r#"getByRole(com.microsoft.playwright.options.AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Pay \"" + id + "\"").setExact(true))"#
        );
    }
}
