//! A locator as a value: a chain of links, whichever framework spelt it.

pub mod code;
pub mod css;
mod literal;
pub mod python;
pub mod selector;
pub mod symptom;
pub mod wdio;
pub mod write;

use crate::base::text::{camel_case, regex};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The opaque link that `frameLocator()` with no argument sends.
pub const ANY_FRAME: &str = "internal:control=any-frame";

/// Two are equal when a browser is sent the same: `By.id: pay` is `#pay`.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
pub struct Locator {
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Link {
    Selector(Strategy, String),
    GetBy(Property, Text),
    Role(Role),
    HasText {
        text: Text,
        negated: bool,
    },
    Nested(Relation, Locator),
    /// Counted from 0; -1 is the last.
    Nth(i32),
    EnterFrame,
    /// A link that is kept as written and cannot be run on a saved page.
    Opaque(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Strategy {
    Css,
    XPath,
    Id,
    Name,
    ClassName,
    TagName,
    LinkText,
    PartialLinkText,
}

/// What a Playwright `getBy…` call looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    TestId,
    Text,
    Label,
    Placeholder,
    AltText,
    Title,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    Has,
    HasNot,
    And,
    Or,
    /// `parent.locator(child)`
    Inside,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(clippy::struct_field_names, reason = "ARIA calls it the role")]
pub struct Role {
    pub role: String,
    pub name: Option<Text>,
    /// `level`, `checked` and the like, sorted by key. Each value is code: a description is in double quotes.
    pub options: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Text {
    Exact(String),
    /// A substring, whatever its case.
    Contains(String),
    Pattern {
        source: String,
        flags: String,
    },
}

impl Strategy {
    /// Each strategy with its `By` method, its `@FindBy` key and its name on the wire.
    const NAMES: [(Self, [&'static str; 3]); 8] = [
        (Self::Css, ["cssSelector", "css", "css selector"]),
        (Self::XPath, ["xpath", "xpath", "xpath"]),
        (Self::Id, ["id", "id", "id"]),
        (Self::Name, ["name", "name", "name"]),
        (Self::ClassName, ["className", "className", "class name"]),
        (Self::TagName, ["tagName", "tagName", "tag name"]),
        (Self::LinkText, ["linkText", "linkText", "link text"]),
        (Self::PartialLinkText, ["partialLinkText", "partialLinkText", "partial link text"]),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, names)| names.contains(&name)).map(|(strategy, _)| *strategy)
    }

    pub fn by_method(self) -> &'static str {
        Self::NAMES[self as usize].1[0]
    }

    pub fn on_the_wire(self) -> &'static str {
        Self::NAMES[self as usize].1[2]
    }

    pub fn find_by_key(self) -> &'static str {
        Self::NAMES[self as usize].1[1]
    }
}

impl Property {
    pub const ALL: [Self; 6] = [Self::TestId, Self::Text, Self::Label, Self::Placeholder, Self::AltText, Self::Title];

    pub fn method(self) -> &'static str {
        match self {
            Self::TestId => "getByTestId",
            Self::Text => "getByText",
            Self::Label => "getByLabel",
            Self::Placeholder => "getByPlaceholder",
            Self::AltText => "getByAltText",
            Self::Title => "getByTitle",
        }
    }
}

impl Text {
    pub fn new(value: impl Into<String>, exact: bool) -> Self {
        if exact { Self::Exact(value.into()) } else { Self::Contains(value.into()) }
    }

    /// The text itself, or a pattern's source.
    pub fn value(&self) -> &str {
        match self {
            Self::Exact(value) | Self::Contains(value) | Self::Pattern { source: value, .. } => value,
        }
    }

    fn value_mut(&mut self) -> &mut String {
        match self {
            Self::Exact(value) | Self::Contains(value) | Self::Pattern { source: value, .. } => value,
        }
    }
}

impl Link {
    pub fn css(selector: impl Into<String>) -> Self {
        Self::Selector(Strategy::Css, selector.into())
    }

    /// A selector whose strategy is not given: XPath if it starts like one, else CSS.
    pub fn guess(selector: &str) -> Self {
        let start = selector.trim_start().trim_start_matches('(');
        let is_xpath = ["/", "./", ".."].iter().any(|prefix| start.starts_with(prefix));
        Self::Selector(if is_xpath { Strategy::XPath } else { Strategy::Css }, selector.to_owned())
    }

    pub fn role(role: &str, name: Option<Text>) -> Self {
        Self::Role(Role { role: role.to_owned(), name, options: Vec::new() })
    }

    /// The string that an author typed for this link; a role's name if it has one.
    pub fn value(&self) -> Option<&str> {
        match self {
            Self::Selector(_, value) | Self::Opaque(value) => Some(value),
            Self::GetBy(_, text) | Self::HasText { text, .. } => Some(text.value()),
            Self::Role(role) => Some(role.name.as_ref().map_or(&role.role, Text::value)),
            Self::Nested(..) | Self::Nth(_) | Self::EnterFrame => None,
        }
    }

    /// Whether it only says where to go on, and names no element.
    pub fn is_passage(&self) -> bool {
        matches!(self, Self::EnterFrame) || matches!(self, Self::Opaque(part) if part == ANY_FRAME)
    }

    /// The same link with every typed string passed through `change`, nested ones too.
    pub fn map_values(&self, change: &mut dyn FnMut(&str) -> String) -> Self {
        let mut link = self.clone();
        match &mut link {
            Self::Selector(_, value) | Self::Opaque(value) => *value = change(value),
            Self::GetBy(_, text) | Self::HasText { text, .. } | Self::Role(Role { name: Some(text), .. }) => {
                *text.value_mut() = change(text.value());
            }
            Self::Role(role) => role.role = change(&role.role),
            Self::Nested(_, inner) => inner.links = inner.links.iter().map(|link| link.map_values(change)).collect(),
            Self::Nth(_) | Self::EnterFrame => {}
        }
        link
    }

    /// The lookup by an id, a class, a name or a tag that is sent as this CSS.
    pub fn by_name(&self) -> Option<Self> {
        let Self::Selector(Strategy::Css, css) = self else { return None };
        let name = regex!(r#"^(?:[#.]|\[name=")?([\w-]+)"#).captures(css)?;
        let strategies = [Strategy::Id, Strategy::ClassName, Strategy::Name, Strategy::TagName];
        strategies
            .into_iter()
            .map(|it| Self::Selector(it, name[1].to_owned()))
            .find(|it| it.as_css().as_ref() == Some(css))
    }

    /// The CSS that a browser driver sends for this link, if it is sent as CSS.
    pub fn as_css(&self) -> Option<String> {
        match self {
            Self::Selector(Strategy::Css | Strategy::TagName, value) => Some(value.clone()),
            Self::Selector(Strategy::Id, value) => Some(format!("#{}", css::escape(value))),
            Self::Selector(Strategy::ClassName, value) => Some(format!(".{}", css::escape(value))),
            Self::Selector(Strategy::Name, value) => Some(format!("[name={}]", css::quote(value))),
            _ => None,
        }
    }
}

impl Locator {
    pub fn new(links: Vec<Link>) -> Self {
        Self { links }
    }

    /// Where these links stand in it, one after another.
    pub fn position(&self, links: &[Link]) -> Option<usize> {
        let wanted = as_sent(links);
        as_sent(&self.links).windows(links.len().max(1)).position(|window| window == wanted)
    }

    pub fn ends_with(&self, other: &Self) -> bool {
        !other.links.is_empty() && as_sent(&self.links).ends_with(&as_sent(&other.links))
    }

    /// A text that equal locators share.
    pub fn key(&self) -> String {
        Self::new(as_sent(&self.links)).to_string()
    }

    /// The same locator with `new` in the place of `old`, if it has `old`.
    pub fn replace(&self, old: &[Link], new: &[Link]) -> Self {
        self.position(old).map_or_else(|| self.clone(), |at| self.splice(at..at + old.len(), new))
    }

    pub fn splice(&self, range: std::ops::Range<usize>, new: &[Link]) -> Self {
        Self::new([&self.links[..range.start], new, &self.links[range.end..]].concat())
    }

    /// The first call or selector engine in it that is not understood.
    pub fn unknown_call(&self) -> Option<String> {
        self.links.iter().find_map(|link| match link {
            Link::Nested(_, inner) => inner.unknown_call(),
            Link::Opaque(part) if part == ANY_FRAME || part.starts_with("visible=") => None,
            Link::Opaque(part) => match regex!(r"^([\w:-]+)=").captures(part) {
                Some(engine) => Some(format!("{}=", &engine[1])),
                None => code::first_unknown_call(part).map(|name| format!("{name}()")),
            },
            _ => None,
        })
    }

    /// `parent.locator(child)` finds what the child's own links would, unless they count or combine.
    fn into_inside(self) -> Vec<Link> {
        let is_plain = |link: &Link| !matches!(link, Link::Nth(_) | Link::Nested(Relation::Or | Relation::And, _));
        if self.links.iter().all(is_plain) { self.links } else { vec![Link::Nested(Relation::Inside, self)] }
    }

    /// Reads a locator given alone: Playwright code, `By.id: x`, or a selector string.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let bare = regex!(r"(^|[(:=] ?)(?:this\.|self\.)?page\.(locator|frame_?[Ll]ocator|get_?[Bb]y\w+)\(")
            .replace_all(text, "$1$2(");
        let is_code = bare.split_once('(').is_some_and(|(name, _)| code::is_lookup(&camel_case(name)));
        code::parse_plain(&bare)
            .or_else(|| symptom::parse_by(text))
            .or_else(|| is_code.then(|| Link::Opaque(bare.to_string()).into()))
            .unwrap_or_else(|| selector::parse(text.strip_prefix("Locator@").unwrap_or(text)))
    }
}

fn as_sent(links: &[Link]) -> Vec<Link> {
    links.iter().map(|link| link.as_css().map_or_else(|| link.clone(), Link::css)).collect()
}

impl PartialEq for Locator {
    fn eq(&self, other: &Self) -> bool {
        as_sent(&self.links) == as_sent(&other.links)
    }
}

impl std::hash::Hash for Locator {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        as_sent(&self.links).hash(state);
    }
}

impl From<Link> for Locator {
    fn from(link: Link) -> Self {
        Self::new(vec![link])
    }
}

/// A lone CSS or XPath selector is shown bare, Selenium's as `By.toString()`, the rest as Playwright code.
impl fmt::Display for Locator {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.links.as_slice() {
            [link @ Link::Selector(_, value)] if *link == Link::guess(value) => out.write_str(value),
            [Link::Selector(strategy, value)] => write!(out, "By.{}: {value}", strategy.by_method()),
            links => out.write_str(&write::Style::script().chain(links)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_displayed_locator_reads_back_as_itself() {
        for text in [
            "#pay",
            "//a[@id='x']",
            "By.id: pay-btn",
            "By.linkText: Pay now",
            "getByTestId('pay')",
            "frameLocator().getByTestId('pay')",
            "getByRole('heading', { name: /x/i, level: 2 })",
            "locator('#f').contentFrame().getByLabel('It\\'s', { exact: true }).first()",
            "locator('li').filter({ hasText: 'Tea' }).filter({ has: getByText('x') }).nth(2)",
        ] {
            assert_eq!(Locator::parse(text).to_string(), text);
        }
    }

    #[test]
    fn within_and_describe_are_understood_and_another_call_is_named() {
        let plain = Locator::parse("locator('#tea').getByText('Buy')");
        assert_eq!(Locator::parse("page.getByText('Buy').describe('a (b)').within(page.locator('#tea'))"), plain);
        assert_eq!(Locator::parse(r#"#tea >> internal:chain="internal:text=\"Buy\"i""#), plain);
        let first = Locator::parse("locator('b').first().within(locator('li'))");
        assert_eq!(first.to_string(), "locator('li').locator(locator('b').first())");
        assert_eq!(first.unknown_call(), None);
        let unknown = |text| Locator::parse(text).unknown_call().unwrap();
        assert_eq!(unknown("locator('a:has(b)').first().beside(locator('#tea'))"), "beside()");
        assert_eq!(unknown("#tea >> _react=Price"), "_react=");
    }

    #[test]
    fn script_java_and_trace_spellings_give_one_value() {
        let script = Locator::parse("frameLocator('#f').getByRole('button', { name: 'Pay', exact: true }).nth(0)");
        let java = r##"locator("#f").contentFrame().getByRole(AriaRole.BUTTON, new FrameLocator.GetByRoleOptions().setName("Pay").setExact(true)).first()"##;
        let trace = r#"#f >> internal:control=enter-frame >> internal:role=button[name="Pay"s] >> nth=0"#;
        assert_eq!(Locator::parse(java), script);
        assert_eq!(Locator::parse(trace), script);
    }
}
