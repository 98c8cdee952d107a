//! Reads locator calls written as JavaScript or Java. `python` puts its own into their spelling.
//!
//! Errors print locators as code, and so does a model's reply. Only the frameworks' own locator calls
//! are understood; any other operand is recorded as a variable, which lets the guard refuse new ones.

use super::literal::Cursor;
use super::{Link, Locator, Property, Relation, Role, Strategy, Text, selector};

const MAX_DEPTH: usize = 16;
const FIRST_HOLE: u32 = 0xF_0000;
const MAX_HOLES: u32 = 64;

/// The operands that are not literals, as written. In a value each stands as one private-use character.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Variables(pub Vec<String>);

impl Variables {
    pub fn hole(index: usize) -> char {
        u32::try_from(index).ok().and_then(|index| char::from_u32(FIRST_HOLE + index)).unwrap_or('\u{fffd}')
    }

    pub fn index_of(hole: char) -> Option<usize> {
        (hole as u32).checked_sub(FIRST_HOLE).filter(|index| *index < MAX_HOLES).map(|index| index as usize)
    }

    pub fn hole_for(&mut self, source: &str) -> Option<char> {
        let source = source.trim();
        let index = self.0.iter().position(|known| known == source).unwrap_or_else(|| {
            self.0.push(source.to_owned());
            self.0.len() - 1
        });
        (!source.is_empty() && index < MAX_HOLES as usize).then(|| Self::hole(index))
    }
}

/// A whole chain of calls over literals alone.
pub fn parse_plain(code: &str) -> Option<Locator> {
    parse_leading(code).filter(|(_, rest)| rest.trim().is_empty()).map(|(locator, _)| locator)
}

/// The chain over literals that `text` starts with, and the words after it.
pub fn parse_leading(text: &str) -> Option<(Locator, &str)> {
    leading_script(text).or_else(|| {
        let (script, rest) = super::python::as_script(text)?;
        leading_script(&script).filter(|(_, left)| left.is_empty()).map(|(locator, _)| (locator, rest))
    })
}

fn leading_script(text: &str) -> Option<(Locator, &str)> {
    let mut variables = Variables::default();
    let mut parser = Parser { cursor: Cursor { rest: text }, variables: &mut variables, depth: 0 };
    let locator = parser.chain()?;
    parser.variables.0.is_empty().then_some((locator, parser.cursor.rest))
}

/// The call at which a chain can no longer be read.
pub fn first_unknown_call(code: &str) -> Option<&str> {
    let calls = crate::base::text::regex!(r"(?:^|\)\s*\.)(\w+)\(").captures_iter(code).filter_map(|it| it.get(1));
    let is_reached = |at: usize| at == 0 || parse_plain(code[..at].trim_end_matches('.')).is_some();
    Some(calls.take(64).filter(|name| is_reached(name.start())).last()?.as_str())
}

/// Calls without their receiver: `getByRole('link', { name }).first()`, `By.id("x")` or `id = "x"`.
pub fn parse_calls(code: &str, variables: &mut Variables) -> Option<Locator> {
    parse_whole(code, variables, Parser::chain)
}

/// A string, a template, a concatenation or a pattern.
pub fn parse_text(code: &str, variables: &mut Variables) -> Option<Text> {
    parse_whole(code, variables, |parser| parser.value()?.text(true))
}

fn parse_whole<'a, 'v, T>(
    code: &'a str,
    variables: &'v mut Variables,
    parse: fn(&mut Parser<'a, 'v>) -> Option<T>,
) -> Option<T> {
    let mut parser = Parser { cursor: Cursor { rest: code }, variables, depth: 0 };
    parse(&mut parser).filter(|_| parser.cursor.peek().is_none())
}

enum Value {
    String(String),
    Pattern(Text),
    /// A number or a boolean.
    Word(String),
    Options(Vec<(String, Value)>),
    Locator(Locator),
}

impl Value {
    fn text(self, exact: bool) -> Option<Text> {
        match self {
            Self::String(value) => Some(Text::new(value, exact)),
            Self::Pattern(pattern) => Some(pattern),
            _ => None,
        }
    }
}

struct Parser<'a, 'v> {
    cursor: Cursor<'a>,
    variables: &'v mut Variables,
    depth: usize,
}

impl Parser<'_, '_> {
    fn chain(&mut self) -> Option<Locator> {
        let mut links = Vec::new();
        loop {
            let method = self.cursor.name();
            if links.is_empty() && self.cursor.eat("=") {
                return selenium_link(method, self.value()?);
            }
            let arguments = self.arguments()?;
            if let Some(method) = method.trim_start_matches("org.openqa.selenium.").strip_prefix("By.") {
                if !links.is_empty() {
                    return None;
                }
                let [value] = <[Value; 1]>::try_from(arguments).ok()?;
                return selenium_link(method, value);
            }
            push_call(&mut links, method, arguments)?;
            let after_call = self.cursor.rest;
            if !(self.cursor.eat(".") && self.cursor.rest.trim_start().starts_with(char::is_alphabetic)) {
                self.cursor.rest = after_call;
                return Some(Locator::new(links));
            }
        }
    }

    fn arguments(&mut self) -> Option<Vec<Value>> {
        self.cursor.expect("(")?;
        self.list(")", Self::value)
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            items.push(item(self)?);
            if !self.cursor.eat(",") {
                self.cursor.expect(close)?;
                break;
            }
        }
        Some(items)
    }

    fn value(&mut self) -> Option<Value> {
        self.depth += 1;
        let mut value = if self.depth > MAX_DEPTH { return None } else { self.operand()? };
        while self.cursor.eat("+") {
            match (&mut value, self.operand()?) {
                (Value::String(text), Value::String(more) | Value::Word(more)) => text.push_str(&more),
                _ => return None,
            }
        }
        self.depth -= 1;
        Some(value)
    }

    fn operand(&mut self) -> Option<Value> {
        match self.cursor.peek()? {
            '"' | '\'' | '`' => {
                return self.cursor.string(&mut |source| self.variables.hole_for(source)).map(Value::String);
            }
            '/' => return self.cursor.pattern().map(Value::Pattern),
            '{' => {
                self.cursor.next_char();
                return self.list("}", Self::option).map(Value::Options);
            }
            _ => {}
        }
        let start = self.cursor.rest;
        let sign = if self.cursor.eat("-") { "-" } else { "" };
        let name = self.cursor.name();
        if matches!(name, "true" | "false") || name.parse::<u32>().is_ok() {
            return Some(Value::Word(format!("{sign}{name}")));
        }
        if let Some(role) = name.trim_start_matches("com.microsoft.playwright.options.").strip_prefix("AriaRole.") {
            return role.chars().all(|c| c.is_ascii_uppercase()).then(|| Value::String(role.to_lowercase()));
        }
        match name.trim_start_matches("java.util.regex.") {
            "new" if is_options_class(self.cursor.name()) => return self.java_options(),
            "Pattern.compile" => return self.java_pattern(),
            _ => self.cursor.rest = start,
        }
        if is_lookup(name) {
            return self.chain().map(Value::Locator);
        }
        self.variable(|cursor| cursor.balanced_until("+,)}").to_owned())
    }

    fn variable(&mut self, source: impl FnOnce(&mut Cursor) -> String) -> Option<Value> {
        Some(Value::String(self.variables.hole_for(&source(&mut self.cursor))?.to_string()))
    }

    fn option(&mut self) -> Option<(String, Value)> {
        let key = self.cursor.name().to_owned();
        let value = if self.cursor.eat(":") { self.value()? } else { self.variable(|_| key.clone())? };
        Some((key, value))
    }

    fn java_options(&mut self) -> Option<Value> {
        self.arguments().filter(Vec::is_empty)?;
        let mut options = Vec::new();
        while self.cursor.eat(".") {
            let (first, rest) = self.cursor.name().strip_prefix("set")?.split_at_checked(1)?;
            let [value] = <[Value; 1]>::try_from(self.arguments()?).ok()?;
            options.push((first.to_lowercase() + rest, value));
        }
        Some(Value::Options(options))
    }

    fn java_pattern(&mut self) -> Option<Value> {
        self.cursor.expect("(")?;
        let Value::String(source) = self.value()? else { return None };
        let ignores_case = self.cursor.eat(",");
        if ignores_case && self.cursor.name().trim_start_matches("java.util.regex.") != "Pattern.CASE_INSENSITIVE" {
            return None;
        }
        self.cursor.expect(")")?;
        Some(Value::Pattern(Text::Pattern { source, flags: if ignores_case { "i" } else { "" }.to_owned() }))
    }
}

/// Whether a Playwright method of this name starts a search.
pub fn is_lookup(method: &str) -> bool {
    matches!(method, "locator" | "frameLocator" | "getByRole") || Property::ALL.iter().any(|by| by.method() == method)
}

fn is_options_class(name: &str) -> bool {
    let owner_and_class = name.trim_start_matches("com.microsoft.playwright.").split_once('.');
    owner_and_class.is_some_and(|(owner, class)| {
        matches!(owner, "Page" | "Locator" | "Frame" | "FrameLocator") && class.ends_with("Options")
    })
}

fn selenium_link(strategy: &str, value: Value) -> Option<Locator> {
    let Value::String(value) = value else { return None };
    Some(Link::Selector(Strategy::named(strategy)?, value).into())
}

fn push_call(links: &mut Vec<Link>, method: &str, mut arguments: Vec<Value>) -> Option<()> {
    let mut options = match arguments.pop_if(|last| matches!(last, Value::Options(_))) {
        Some(Value::Options(options)) => options,
        _ => Vec::new(),
    };
    let exact = match take(&mut options, "exact") {
        Some(Value::Word(word)) => word == "true",
        Some(_) => return None,
        None => false,
    };
    let argument = arguments.pop();
    if !arguments.is_empty() {
        return None;
    }
    match (method, argument) {
        ("locator", Some(Value::String(text))) => links.extend(selector::parse(&text).links),
        ("locator", Some(Value::Locator(inner))) => links.extend(inner.into_inside()),
        ("within", Some(Value::Locator(parent))) if !links.is_empty() => {
            let child = Locator::new(std::mem::replace(links, parent.links));
            links.extend(child.into_inside());
        }
        ("frameLocator", None) => links.push(Link::Opaque(super::ANY_FRAME.to_owned())),
        ("frameLocator", Some(Value::String(text))) => {
            links.extend(selector::parse(&text).links.into_iter().chain([Link::EnterFrame]));
        }
        ("contentFrame", None) => links.push(Link::EnterFrame),
        ("first", None) => links.push(Link::Nth(0)),
        ("last", None) => links.push(Link::Nth(-1)),
        ("nth", Some(Value::Word(index))) => links.push(Link::Nth(index.parse().ok()?)),
        ("or", Some(Value::Locator(inner))) => links.push(Link::Nested(Relation::Or, inner)),
        ("and", Some(Value::Locator(inner))) => links.push(Link::Nested(Relation::And, inner)),
        ("visible", None) => links.push(Link::Opaque("visible=true".to_owned())),
        // `describe` only names a locator in reports.
        ("filter", None) | ("describe", Some(Value::String(_))) => {}
        ("getByRole", Some(Value::String(role))) => links.push(role_link(role, std::mem::take(&mut options), exact)?),
        (_, Some(value)) => {
            let property = Property::ALL.into_iter().find(|property| property.method() == method)?;
            links.push(Link::GetBy(property, value.text(exact || property == Property::TestId)?));
        }
        _ => return None,
    }
    // Playwright applies filters in this order, however they were written.
    for key in ["hasText", "hasNotText", "has", "hasNot", "visible"] {
        links.push(match (key, take(&mut options, key)) {
            (_, None) => continue,
            ("has", Some(Value::Locator(inner))) => Link::Nested(Relation::Has, inner),
            ("hasNot", Some(Value::Locator(inner))) => Link::Nested(Relation::HasNot, inner),
            ("visible", Some(Value::Word(word))) => Link::Opaque(format!("visible={word}")),
            ("hasText" | "hasNotText", Some(text)) => {
                Link::HasText { text: text.text(false)?, negated: key != "hasText" }
            }
            _ => return None,
        });
    }
    options.is_empty().then_some(())
}

fn role_link(role: String, mut written: Vec<(String, Value)>, exact: bool) -> Option<Link> {
    let name = match take(&mut written, "name") {
        Some(name) => Some(name.text(exact)?),
        None => None,
    };
    let mut options = Vec::new();
    for (key, value) in written {
        let word = match value {
            Value::Word(word) => word,
            Value::String(text) if key == "description" && text.chars().all(|c| Variables::index_of(c).is_none()) => {
                options.extend((exact && name.is_none()).then(|| ("exact".to_owned(), "true".to_owned())));
                serde_json::to_string(&text).ok()?
            }
            _ => return None,
        };
        options.push((key, word));
    }
    options.sort();
    Some(Link::Role(Role { role, name, options }))
}

fn take(options: &mut Vec<(String, Value)>, key: &str) -> Option<Value> {
    let index = options.iter().position(|(name, _)| name == key)?;
    Some(options.remove(index).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_operands_are_recorded_as_variables() {
        let mut variables = Variables::default();
        let locator = parse_calls("locator(`tr[data-id=\"${row.id}\"]`).getByRole('link', { name })", &mut variables);
        assert_eq!(variables.0, ["row.id", "name"]);
        assert_eq!(locator.unwrap().links[0], Link::css(format!("tr[data-id=\"{}\"]", Variables::hole(0))));
    }

    #[test]
    fn selenium_calls_and_annotations_are_read() {
        assert_eq!(parse_plain(r#"By.id("a" + "b")"#), Some(Link::Selector(Strategy::Id, "ab".into()).into()));
        assert_eq!(parse_plain(r#"css = ".a""#), Some(Link::css(".a").into()));
    }

    #[test]
    fn code_that_is_no_locator_is_refused() {
        for code in [
            "locator('a').click()",
            "locator('a'); run()",
            "locator(run())",
            "locator('a', { timeout: 1 })",
            "locator(`${run()}`)",
            "locator('a') // note",
            r#"locator("a", new Evil())"#,
        ] {
            assert_eq!(parse_plain(code), None, "{code}");
        }
        assert_eq!(parse_plain(&"locator(".repeat(100_000)), None);
    }
}
