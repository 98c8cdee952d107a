//! Playwright's selector strings, as typed in `locator()` and as kept in traces.

use super::literal::Cursor;
use super::{Link, Locator, Property, Relation, Role, Strategy, Text};

const MAX_DEPTH: usize = 8;

pub fn parse(selector: &str) -> Locator {
    parse_at(selector, 0)
}

/// The selector string for links that the public engines can spell.
pub fn write(links: &[Link]) -> Option<String> {
    let parts = links.iter().map(|link| match link {
        Link::Selector(Strategy::XPath, path) => Some(format!("xpath={path}")),
        Link::GetBy(Property::Text, Text::Contains(text)) => Some(format!("text={text}")),
        Link::GetBy(Property::Text, Text::Exact(text)) => Some(format!("text={}", super::css::quote(text))),
        Link::Nth(index) => Some(format!("nth={index}")),
        _ => link.as_css(),
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join(" >> "))
}

/// A selector as Playwright's client sends it, with `links` in the place of one of its own.
pub fn sent_with(sent: &str, link: usize, links: &[Link], test_id_attribute: &str) -> Option<String> {
    let own_parts = |part: &str| {
        let child = part.strip_prefix("internal:chain=").and_then(|it| serde_json::from_str::<String>(it).ok());
        let child = child.filter(|_| !matches!(parse(part).links[..], [Link::Nested(Relation::Inside, _)]));
        split(child.as_deref().unwrap_or(part)).into_iter().map(str::to_owned).collect::<Vec<_>>()
    };
    let parts = split(sent).into_iter().flat_map(own_parts);
    let mut parts: Vec<String> = parts.filter(|part| !part.starts_with("internal:describe=")).collect();
    let new = links.iter().map(|link| sent_part(link, test_id_attribute)).collect::<Option<Vec<_>>>()?;
    *parts.get_mut(link)? = new.join(" >> ");
    // What the browser is sent has to be what the judge saw.
    Some(parts.join(" >> ")).filter(|new| parse(new) == parse(sent).splice(link..link + 1, links))
}

fn sent_part(link: &Link, test_id_attribute: &str) -> Option<String> {
    let text = |text: &Text| match text {
        Text::Exact(value) => format!("{}s", serde_json::json!(value)),
        Text::Contains(value) => format!("{}i", serde_json::json!(value)),
        Text::Pattern { source, flags } => format!("/{source}/{flags}"),
    };
    Some(match link {
        Link::GetBy(Property::TestId, id) => format!("internal:testid=[{test_id_attribute}={}]", text(id)),
        Link::GetBy(Property::Text, words) => format!("internal:text={}", text(words)),
        Link::GetBy(Property::Label, words) => format!("internal:label={}", text(words)),
        Link::GetBy(Property::Placeholder, words) => format!("internal:attr=[placeholder={}]", text(words)),
        Link::GetBy(Property::AltText, words) => format!("internal:attr=[alt={}]", text(words)),
        Link::GetBy(Property::Title, words) => format!("internal:attr=[title={}]", text(words)),
        Link::HasText { text: words, negated: false } => format!("internal:has-text={}", text(words)),
        Link::Role(Role { role, name, options }) => {
            let options =
                options.iter().map(|(key, value)| (key.replace("includeHidden", "include-hidden"), value.clone()));
            let all = options.chain(name.iter().map(|name| ("name".to_owned(), text(name))));
            all.fold(format!("internal:role={role}"), |sent, (key, value)| format!("{sent}[{key}={value}]"))
        }
        _ => write(std::slice::from_ref(link))?,
    })
}

fn parse_at(selector: &str, depth: usize) -> Locator {
    let parts = split(selector).into_iter().filter(|part| !part.starts_with("internal:describe="));
    let links = parts.flat_map(|part| match link(part, depth) {
        Some(Link::Nested(Relation::Inside, child)) => child.into_inside(),
        link => vec![link.unwrap_or_else(|| Link::Opaque(part.to_owned()))],
    });
    Locator::new(links.collect())
}

/// Splits at each `>>` outside quotes.
fn split(selector: &str) -> Vec<&str> {
    let (mut parts, mut start, mut quote, mut escaped) = (Vec::new(), 0, None, false);
    for (at, c) in selector.char_indices() {
        match (quote, c) {
            _ if escaped || at < start => escaped = false,
            (_, '\\') => escaped = true,
            (Some(open), _) => quote = if c == open { None } else { Some(open) },
            // An apostrophe inside a word, as in `text=it's`, opens nothing.
            (None, '"' | '\'') if !selector[..at].ends_with(char::is_alphanumeric) => quote = Some(c),
            (None, '>') if selector[at..].starts_with(">>") => {
                parts.push(selector[start..at].trim());
                start = at + 2;
            }
            _ => {}
        }
    }
    parts.push(selector[start..].trim());
    parts
}

fn link(part: &str, depth: usize) -> Option<Link> {
    let is_engine =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
    let Some((engine, body)) = part.split_once('=').filter(|(engine, _)| is_engine(engine)) else {
        return Some(if part.starts_with(['"', '\'']) {
            Link::GetBy(Property::Text, text(part)?)
        } else {
            Link::guess(part)
        });
    };
    let nested = |relation| {
        if depth >= MAX_DEPTH {
            return None;
        }
        let inner: String = serde_json::from_str(body).ok()?;
        Some(Link::Nested(relation, parse_at(&inner, depth + 1)))
    };
    Some(match engine.trim_start_matches("internal:") {
        "css" => Link::css(body),
        "xpath" => Link::Selector(Strategy::XPath, body.to_owned()),
        "id" => Link::Selector(Strategy::Id, body.to_owned()),
        "data-testid" | "data-test-id" | "data-test" => Link::css(format!("[{engine}={}]", super::css::quote(body))),
        "nth" => Link::Nth(body.parse().ok()?),
        "control" if body == "enter-frame" => Link::EnterFrame,
        "text" => Link::GetBy(Property::Text, text(body)?),
        "label" => Link::GetBy(Property::Label, text(body)?),
        "has-text" => Link::HasText { text: text(body)?, negated: false },
        "has-not-text" => Link::HasText { text: text(body)?, negated: true },
        "testid" => Link::GetBy(Property::TestId, attributes(body)?.pop()?.1),
        "attr" => match attributes(body)?.pop()? {
            ("placeholder", text) => Link::GetBy(Property::Placeholder, text),
            ("alt", text) => Link::GetBy(Property::AltText, text),
            ("title", text) => Link::GetBy(Property::Title, text),
            _ => return None,
        },
        "role" => role(body)?,
        "has" => nested(Relation::Has)?,
        "has-not" => nested(Relation::HasNot)?,
        "and" => nested(Relation::And)?,
        "or" => nested(Relation::Or)?,
        "chain" => nested(Relation::Inside)?,
        _ => return None,
    })
}

fn role(body: &str) -> Option<Link> {
    let (role, rest) = body.split_at(body.find('[').unwrap_or(body.len()));
    let mut role = Role { role: role.to_owned(), name: None, options: Vec::new() };
    let mut is_exact = false;
    for (key, value) in attributes(rest)? {
        match key {
            "name" => role.name = Some(value),
            "description" if matches!(value, Text::Pattern { .. }) => return None,
            "description" => {
                is_exact = matches!(value, Text::Exact(_));
                role.options.push((key.to_owned(), serde_json::to_string(value.value()).ok()?));
            }
            "include-hidden" => role.options.push(("includeHidden".to_owned(), value.value().to_owned())),
            _ => role.options.push((key.to_owned(), value.value().to_owned())),
        }
    }
    role.options.extend((is_exact && role.name.is_none()).then(|| ("exact".to_owned(), "true".to_owned())));
    role.options.sort();
    Some(Link::Role(role))
}

/// `[name="Pay"i][level=2]`
fn attributes(body: &str) -> Option<Vec<(&str, Text)>> {
    let (mut cursor, mut found) = (Cursor { rest: body }, Vec::new());
    while cursor.eat("[") {
        let key = cursor.take_while(|c| !"=]".contains(c));
        let value = if cursor.eat("=") { leading_text(&mut cursor, "]")? } else { Text::Exact("true".to_owned()) };
        cursor.expect("]")?;
        found.push((key, value));
    }
    cursor.rest.is_empty().then_some(found)
}

fn text(body: &str) -> Option<Text> {
    let mut cursor = Cursor { rest: body };
    leading_text(&mut cursor, "").filter(|_| cursor.rest.is_empty())
}

fn leading_text(cursor: &mut Cursor, stops: &str) -> Option<Text> {
    match cursor.peek()? {
        '/' => cursor.pattern(),
        '"' | '\'' => {
            let value = cursor.string(&mut |_| None)?;
            Some(Text::new(value, cursor.take_while(|c| "is".contains(c)) != "i"))
        }
        _ => Some(Text::Contains(cursor.take_while(|c| !stops.contains(c)).to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_replaced_in_a_selector_as_it_was_sent() {
        let new = Locator::parse(r#"getByTestId('a').getByRole('heading', { name: 'Say "hi" >> now', level: 2 })"#);
        assert_eq!(
            sent_with("#cart >> .old >> nth=0", 1, &new.links, "data-qa").unwrap(),
            r#"#cart >> internal:testid=[data-qa="a"s] >> internal:role=heading[level=2][name="Say \"hi\" >> now"i] >> nth=0"#
        );
    }

    #[test]
    fn selector_strings_read_as_the_code_that_made_them() {
        for (selector, code) in [
            (r#"internal:testid=[data-qa="a"s] >> internal:describe="x""#, "getByTestId('a')"),
            ("internal:role=heading[level=2][name=/x/i]", "getByRole('heading', { name: /x/i, level: 2 })"),
            (r#"internal:attr=[placeholder="a >> b"i]"#, "getByPlaceholder('a >> b')"),
            (
                r#"li >> internal:has="internal:text=\"Jam\"s""#,
                "locator('li').filter({ has: getByText('Jam', { exact: true }) })",
            ),
            ("text=it's here >> nth=-1", r"getByText('it\'s here').last()"),
            (r#"internal:role=link[description="Tea"s]"#, r#"getByRole('link', { description: "Tea", exact: true })"#),
            ("xpath=//a", "//a"),
            ("a[href='x=y']", "a[href='x=y']"),
        ] {
            assert_eq!(parse(selector).to_string(), code);
        }
    }
}
