//! Lowers JSON and `.properties` files to object literals that know their places.

use super::{COMMON_EXPORTS, Expr, Literal, Module, Span, unquote};
use crate::base::text::regex;

const MAX_DEPTH: usize = 64;

impl Module {
    /// Comments and trailing commas are allowed, as in a `tsconfig.json`.
    pub fn json(text: &str) -> Self {
        let token = regex!(r#"(?s)"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|[\[\]{}]|[0-9A-Za-z.+-]+"#);
        let mut tokens = token.find_iter(text).filter(|token| !token.as_str().starts_with('/'));
        Self::holding(json_value(&mut tokens, 0).unwrap_or_default())
    }

    pub fn properties(text: &str) -> Self {
        let entry = regex!(
            r"(?m)^[ \t]*((?:[^\s=:#!\\]|\\.)(?:[^\s=:\\]|\\.)*)(?:[ \t]|\\\r?\n)*[=:]?(?:[ \t]|\\\r?\n)*((?:[^\\\r\n]|\\\r?\n|\\.)*)"
        );
        let literal = |found: regex::Match| {
            let raw = found.as_str().trim_end();
            Expr::literal(unescape(raw), Span { start: found.start(), end: found.start() + raw.len() })
        };
        let entries =
            entry.captures_iter(text).filter_map(|found| Some((literal(found.get(1)?), literal(found.get(2)?))));
        Self::holding(Expr::Object(entries.collect()))
    }

    fn holding(data: Expr) -> Self {
        Self { body: vec![Expr::declare(COMMON_EXPORTS, data)], ..Self::default() }
    }

    /// What a data file holds.
    pub fn data(&self) -> Option<&Expr> {
        let [Expr::Declare(bindings)] = self.body.as_slice() else { return None };
        bindings.first()?.value.as_ref()
    }

    /// Every string of a data file, with its key.
    pub fn strings(&self) -> Vec<(&str, &Literal)> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.data().map(|data| ("", data))));
        while let Some((key, value)) = pending.pop() {
            match value {
                Expr::Text(literal) => found.push((key, literal)),
                Expr::List(items) => pending.extend(items.iter().map(|item| (key, item))),
                _ => pending.extend(value.entries()),
            }
        }
        found.reverse();
        found
    }
}

/// `None` at a closing bracket or at the end.
fn json_value<'t>(tokens: &mut impl Iterator<Item = regex::Match<'t>>, depth: usize) -> Option<Expr> {
    let token = tokens.next().filter(|_| depth < MAX_DEPTH)?;
    let mut next = || json_value(tokens, depth + 1);
    Some(match token.as_str() {
        "}" | "]" => return None,
        "{" => Expr::Object(std::iter::from_fn(|| Some((next()?, next()?))).collect()),
        "[" => Expr::List(std::iter::from_fn(next).collect()),
        "true" | "false" => Expr::Bool(token.as_str() == "true"),
        quoted if quoted.starts_with('"') => {
            Expr::literal(unquote(quoted).unwrap_or_default(), Span { start: token.start(), end: token.end() })
        }
        word => word.parse().map_or(Expr::Unknown, Expr::Number),
    })
}

fn unescape(raw: &str) -> String {
    let escape = regex!(r"\\(?:\r?\n[ \t]*|u([0-9A-Fa-f]{4})|(.))");
    let character = |found: &regex::Captures| match (found.get(1), found.get(2).map_or("", |it| it.as_str())) {
        (Some(code), _) => u32::from_str_radix(code.as_str(), 16).ok().and_then(char::from_u32).into_iter().collect(),
        (_, "n") => "\n".to_owned(),
        (_, "t") => "\t".to_owned(),
        (_, other) => other.to_owned(),
    };
    escape.replace_all(raw, character).into_owned()
}
