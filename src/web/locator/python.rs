//! Locators as Python spells them, put into the spelling that `code` reads.

use super::literal::Cursor;
use super::write::escape;
use super::{Strategy, code};
use crate::base::text::{camel_case, regex};

const MAX_DEPTH: usize = 16;

/// Of a string.
#[derive(Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Text(String),
    /// What stands between an f-string's braces.
    Code(&'a str),
}

/// The calls, the `By.ID, "x"` or the string that `code` starts with, and the words after it.
pub fn as_script(code: &str) -> Option<(String, &str)> {
    let mut cursor = Cursor { rest: code };
    let script = match regex!(r"^\s*By\.([A-Z_]+)\s*,").captures(code) {
        Some(found) => {
            cursor.rest = &code[found[0].len()..];
            by(strategy(&found[1])?, &value(&mut cursor, 0)?)
        }
        None if starts_chain(code) => chain(&mut cursor, 0)?,
        None => value(&mut cursor, 0)?,
    };
    Some((script, cursor.rest))
}

/// By its name in `By`.
pub fn strategy(constant: &str) -> Option<Strategy> {
    Strategy::named(&constant.to_lowercase().replace('_', " "))
}

/// The id in `[id="x"]`, which is how Python sends `By.ID`.
pub fn id_in(selector: &str) -> Option<&str> {
    Some(regex!(r#"^\[id="([^"\\]*)"\]$"#).captures(selector)?.get(1)?.as_str())
}

/// One literal, with its prefix and its quotes.
pub fn string_parts(literal: &str) -> Option<Vec<Part<'_>>> {
    let mut cursor = Cursor { rest: literal };
    string(&mut cursor).filter(|_| cursor.rest.is_empty())
}

fn by(strategy: Strategy, value: &str) -> String {
    match value.strip_prefix('`').and_then(|it| id_in(it.strip_suffix('`')?)).filter(|_| strategy == Strategy::Css) {
        Some(id) => format!("By.id(`{id}`)"),
        None => format!("By.{}({value})", strategy.by_method()),
    }
}

fn starts_chain(code: &str) -> bool {
    let call = regex!(r"^\s*([a-z_]+)\s*\(").captures(code);
    call.is_some_and(|call| &call[1] == "filter" || code::is_lookup(&camel_case(&call[1])))
}

fn chain(cursor: &mut Cursor, depth: usize) -> Option<String> {
    let mut calls = Vec::new();
    loop {
        cursor.peek();
        // `or_` loses its underscore with the others.
        let method = camel_case(cursor.take_while(|c| c.is_ascii_lowercase() || c == '_'));
        let is_property = matches!(method.as_str(), "first" | "last" | "contentFrame" | "visible");
        let arguments = if is_property { String::new() } else { arguments(cursor, depth)? };
        calls.push(format!("{method}({arguments})"));
        let after_call = cursor.rest;
        if !(cursor.eat(".") && cursor.rest.trim_start().starts_with(char::is_alphabetic)) {
            cursor.rest = after_call;
            return Some(calls.join("."));
        }
    }
}

fn arguments(cursor: &mut Cursor, depth: usize) -> Option<String> {
    cursor.expect("(")?;
    let (mut given, mut options) = (Vec::new(), Vec::new());
    while !cursor.eat(")") {
        let keyword = regex!(r"^\s*([a-z_]+)\s*=").captures(cursor.rest);
        cursor.rest = &cursor.rest[keyword.as_ref().map_or(0, |it| it[0].len())..];
        let value = value(cursor, depth + 1)?;
        match keyword.as_ref().map(|it| &it[1]) {
            None | Some("selector" | "selector_or_locator" | "role" | "text" | "test_id") => given.push(value),
            Some(key) => options.push(format!("{}: {value}", camel_case(key))),
        }
        if !cursor.eat(",") {
            cursor.expect(")")?;
            break;
        }
    }
    given.extend((!options.is_empty()).then(|| format!("{{{}}}", options.join(", "))));
    Some(given.join(", "))
}

fn value(cursor: &mut Cursor, depth: usize) -> Option<String> {
    let mut operands = vec![operand(cursor, depth)?];
    while cursor.eat("+") {
        operands.push(operand(cursor, depth)?);
    }
    Some(operands.join(" + "))
}

fn operand(cursor: &mut Cursor, depth: usize) -> Option<String> {
    cursor.peek().filter(|_| depth < MAX_DEPTH)?;
    let starts_string = |rest: &str| regex!(r#"^\s*[A-Za-z]{0,2}["']"#).is_match(rest);
    if starts_string(cursor.rest) {
        let mut template = String::new();
        while starts_string(cursor.rest) {
            for part in string(cursor)? {
                template += &match part {
                    // A `$` at its end could open a hole with what follows.
                    Part::Text(text) => escape(&text, '`').replace("\\${", "${").replace('$', "\\$"),
                    Part::Code(code) => ["${", code, "}"].concat(),
                };
            }
        }
        return Some(format!("`{template}`"));
    }
    if cursor.eat("re.compile(") {
        let source = value(cursor, depth + 1)?;
        let flags = regex!(r"^\s*(?:,\s*(?:flags\s*=\s*)?(re\.I(?:GNORECASE)?)\s*)?,?\s*\)").captures(cursor.rest)?;
        cursor.rest = &cursor.rest[flags[0].len()..];
        return Some(format!("Pattern.compile({source}{})", flags.get(1).map_or("", |_| ", Pattern.CASE_INSENSITIVE")));
    }
    if starts_chain(cursor.rest) {
        return chain(cursor, depth + 1);
    }
    match cursor.balanced_until("+,)").trim() {
        word @ ("True" | "False") => Some(word.to_lowercase()),
        number if number.parse::<i32>().is_ok() => Some(number.to_owned()),
        // In a hole it is a variable, whatever it would be in a script.
        code => Some(["`${", code, "}`"].concat()),
    }
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<Part<'a>>> {
    cursor.peek();
    let prefix = cursor.take_while(|c| "rRfFuU".contains(c)).to_lowercase();
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| cursor.rest.starts_with(quote))?;
    cursor.rest = &cursor.rest[quote.len()..];
    let (mut parts, mut text) = (Vec::new(), String::new());
    while !cursor.rest.starts_with(quote) {
        match cursor.next_char()? {
            '\\' if prefix.contains('r') => {
                text.push('\\');
                text.extend(cursor.rest.starts_with(['\\', '"', '\'']).then(|| cursor.next_char()).flatten());
            }
            '\\' => unescape(cursor, &mut text)?,
            brace @ ('{' | '}') if prefix.contains('f') && cursor.rest.starts_with(brace) => {
                text.extend(cursor.next_char());
            }
            '{' if prefix.contains('f') => {
                parts.extend([Part::Text(std::mem::take(&mut text)), Part::Code(cursor.balanced_until("}"))]);
                cursor.expect("}")?;
            }
            '}' if prefix.contains('f') => return None,
            '\r' if cursor.rest.starts_with('\n') => {}
            '\n' | '\r' if quote.len() == 1 => return None,
            c => text.push(c),
        }
    }
    cursor.rest = &cursor.rest[quote.len()..];
    parts.push(Part::Text(text));
    Some(parts)
}

/// An escape that Python does not know keeps its backslash, as in `"#form\:pay"`.
fn unescape(cursor: &mut Cursor, text: &mut String) -> Option<()> {
    let known = regex!(r#"^(?:\r?\n|[\\'"abfnrtv]|[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})"#);
    let Some(escape) = known.find(cursor.rest).map(|it| it.as_str()) else {
        text.push('\\');
        return (!cursor.rest.starts_with(['N', 'x', 'u', 'U'])).then_some(());
    };
    cursor.rest = &cursor.rest[escape.len()..];
    let code = |digits, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    match escape.chars().next()? {
        '\r' | '\n' => {}
        'x' | 'u' | 'U' => text.push(code(&escape[1..], 16)?),
        '0'..='7' => text.push(code(escape, 8)?),
        c => {
            text.push(
                "abfnrtv".chars().zip("\x07\x08\x0c\n\r\t\x0b".chars()).find(|it| it.0 == c).map_or(c, |it| it.1),
            );
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::web::locator::{Link, Locator, Strategy, code};

    #[test]
    fn python_and_javascript_give_one_value() {
        for (python, script) in [
            (
                r#"get_by_role("button", name="Pay", exact=True).first"#,
                "getByRole('button', {name: 'Pay', exact: true}).first()",
            ),
            (r#"get_by_text(re.compile(r"\d+ left", re.IGNORECASE))"#, r"getByText(/\d+ left/i)"),
            (r#"locator("li", has_text='$' "{3}").nth(-2)"#, "locator('li').filter({hasText: '${3}'}).nth(-2)"),
            (r#"locator("iframe").content_frame.get_by_label(u'\u00e9')"#, "frameLocator('iframe').getByLabel('é')"),
            (
                r#"locator("a").or_(get_by_test_id("b")).filter(has=locator("i"))"#,
                "locator('a').or(getByTestId('b')).filter({has: locator('i')})",
            ),
        ] {
            assert_eq!(Locator::parse(python), code::parse_plain(script).unwrap(), "{python}");
        }
    }

    #[test]
    fn a_pair_is_a_lookup_and_an_unknown_escape_stays() {
        let read = |python| code::parse_plain(python).unwrap().links.remove(0);
        assert_eq!(read(r#"By.CSS_SELECTOR, ".form\:pay""#), Link::css(r".form\:pay"));
        assert_eq!(read(r#"By.CSS_SELECTOR, '[id="pay"]'"#), Link::Selector(Strategy::Id, "pay".into()));
        assert_eq!(
            read(r#"By.LINK_TEXT, """It's "on" now""""#),
            Link::Selector(Strategy::LinkText, "It's \"on\" now".into())
        );
    }

    #[test]
    fn code_that_is_no_locator_is_refused() {
        for python in
            [r#"locator(f"{run()}")"#, r#"locator("a" % run())"#, r#"get_by_text("a", timeout=1)"#, "By.ID, run()"]
        {
            assert_eq!(code::parse_plain(python), None, "{python}");
        }
    }
}
