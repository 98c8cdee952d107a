//! The string methods that selectors are built and taken apart with.

use super::Machine;
use super::eval::combinations;
use super::text::{Piece, Text};
use super::value::Value;
use crate::base::text::regex;
use crate::suite::source::files::{Format, Place};
use crate::suite::source::ir::Span;
use std::ops::Range;
use std::rc::Rc;

impl<'s> Machine<'s> {
    pub(super) fn string_method(&mut self, text: &Rc<Text>, name: &str, arguments: &[Value<'s>]) -> Value<'s> {
        let other = arguments.first().and_then(Value::string);
        let compare = |holds: fn(&str, &str) -> bool| text.known().zip(other).map(|(a, b)| holds(a, b)).into();
        let number = |index: usize| match arguments.get(index) {
            Some(Value::Number(number)) => usize::try_from(*number).ok(),
            _ => None,
        };
        let count =
            |count: Option<usize>| count.and_then(|it| it.try_into().ok()).map_or(Value::Unknown, Value::Number);
        match (name, arguments) {
            ("toString" | "valueOf" | "intern" | "asText" | "textValue" | "getAsString" | "get" | "orElse", _) => {
                Value::Text(text.clone())
            }
            ("trim" | "strip" | "stripIndent", _) => text.trimmed().into(),
            ("toLowerCase" | "lower", _) => text.altered(&text.value.to_lowercase()).into(),
            ("toUpperCase" | "upper", _) => text.altered(&text.value.to_uppercase()).into(),
            ("equals" | "contentEquals", _) => compare(|a, b| a == b),
            ("equalsIgnoreCase", _) => compare(str::eq_ignore_ascii_case),
            ("startsWith" | "startswith", [_]) => compare(|a, b| a.starts_with(b)),
            ("endsWith" | "endswith", [_]) => compare(|a, b| a.ends_with(b)),
            ("contains" | "includes", [_]) => compare(|a, b| a.contains(b)),
            ("isEmpty", _) => text.known().map(str::is_empty).into(),
            ("length", _) => count(text.known().map(str::len)),
            ("indexOf", [_]) => count(text.known().zip(other).and_then(|(a, b)| a.find(b))),
            ("substring" | "slice", [_] | [_, _]) => {
                let end = if arguments.len() == 1 { Some(text.value.len()) } else { number(1) };
                number(0).zip(end).map_or(Value::Unknown, |(start, end)| self.cut(text, start..end))
            }
            ("split", [separator, ..]) => self.split(text, separator, number(1)),
            ("formatted" | "format", _) => self.format(text, arguments),
            ("join", [items]) => self.concatenate(&self.items(items), &text.value),
            ("concat", _) => self.concatenate(&[&[Value::Text(text.clone())], arguments].concat(), ""),
            ("replace" | "replaceAll" | "replaceFirst", [needle, replacement]) => {
                let is_first_only = name == "replaceFirst" || (name == "replace" && !self.caller().replaces_all);
                self.replace(text, needle, replacement, is_first_only)
            }
            _ => Value::Unknown,
        }
    }

    /// In a `.properties` file, the cut of `xpath://b` is a place of its own.
    fn cut(&self, text: &Text, range: Range<usize>) -> Value<'s> {
        let Some(value) = text.known().and_then(|known| known.get(range.clone())) else { return Value::Unknown };
        match text
            .place
            .filter(|it| self.files.format(it.file) == Format::Properties && self.files.source(*it) == text.value)
        {
            Some(Place { file, span }) => {
                let span = Span { start: span.start + range.start, end: span.start + range.end };
                Text::new(value, Some(Place { file, span })).into()
            }
            None => text.altered(value).into(),
        }
    }

    fn split(&mut self, text: &Text, separator: &Value, limit: Option<usize>) -> Value<'s> {
        let Some(separator) = separator.string().and_then(plain).filter(|it| !it.is_empty()) else {
            return Value::Unknown;
        };
        let (mut parts, mut start) = (Vec::new(), 0);
        for part in text.value.splitn(limit.filter(|limit| *limit > 0).unwrap_or(64), &separator) {
            parts.push(self.cut(text, start..start + part.len()));
            start += part.len() + separator.len();
        }
        self.new_list(parts)
    }

    fn replace(&mut self, text: &Text, needle: &Value, replacement: &Value<'s>, is_first_only: bool) -> Value<'s> {
        let Value::Text(written) = needle else { return Value::Unknown };
        let is_global = written.place.is_some_and(|place| regex!(r"^/.*/\w*g\w*$").is_match(self.files.source(place)));
        let needle =
            written.known().and_then(|it| if text.value.contains(it) { Some(it.to_owned()) } else { plain(it) });
        let Some(needle) = needle.filter(|needle| !needle.is_empty()) else { return Value::Unknown };
        let limit = if is_first_only && !is_global { 2 } else { usize::MAX };
        let kept: Vec<&str> = text.value.splitn(limit, &needle).collect();
        Value::either(self.spellings(replacement).into_iter().map(|fill| {
            // Swapping a space or a quote tidies a value; anything longer fills a placeholder.
            if fill.known().is_some_and(|it| it.len() <= 2) && needle.len() == 1 && !"?#$%@".contains(&needle) {
                return text.altered(&kept.join(&fill.value)).into();
            }
            let pieces = kept.iter().flat_map(|part| [Piece::Fill(fill.clone()), Piece::Written(part)]);
            text.filled(&pieces.skip(1).collect::<Vec<_>>()).into()
        }))
    }

    /// Fills `%s`, `%1$s`, `%(name)s`, `{0}`, `{}` or `{name}`.
    pub(super) fn format(&mut self, template: &Text, arguments: &[Value<'s>]) -> Value<'s> {
        let (names, arguments): (Vec<String>, Vec<Value>) = match arguments {
            [Value::List(list)] => (Vec::new(), self.lists[list.0].clone()),
            [Value::Object(map)] if self.objects[map.0].class.is_none() => self
                .entries(*map)
                .into_iter()
                .map(|(key, it)| (key.string().unwrap_or_default().to_owned(), it))
                .unzip(),
            _ => arguments
                .iter()
                .map(|it| if let Value::Named(named) = it { (**named).clone() } else { (String::new(), it.clone()) })
                .unzip(),
        };
        let choices = arguments.iter().map(|argument| self.spellings(argument)).collect();
        let value = template.value.as_str();
        let filled = combinations(choices).into_iter().map(|fills| {
            let (mut pieces, mut end, mut next) = (Vec::new(), 0, 0..);
            for found in placeholder().captures_iter(value) {
                let whole = found.get_match();
                pieces.push(Piece::Written(&value[std::mem::replace(&mut end, whole.end())..whole.start()]));
                let number = |group| found.get(group).and_then(|it| it.as_str().parse::<usize>().ok());
                pieces.push(if whole.as_str() == "%%" {
                    Piece::Written("%")
                } else {
                    let index = match found.get(4).or(found.get(5)) {
                        Some(name) => names.iter().position(|it| it == name.as_str()),
                        None => number(1).map(|it| it.saturating_sub(1)).or(number(3)).or_else(|| next.next()),
                    };
                    let fill = if found.get(2).is_none() { index.and_then(|index| fills.get(index)) } else { None };
                    Piece::Fill(fill.cloned().unwrap_or_else(|| Rc::new(Text::hole())))
                });
            }
            pieces.push(Piece::Written(&value[end..]));
            template.filled(&pieces).into()
        });
        Value::either(filled)
    }

    /// A helper that is given a format and its arguments presumably puts them together, however it does so.
    pub(super) fn mention_formatted(&mut self, arguments: &[Value<'s>]) {
        if let [Value::Text(template), fills @ ..] = arguments
            && !fills.is_empty()
            && placeholder().is_match(&template.value)
        {
            let formatted = self.format(template, fills);
            self.mention(&formatted);
        }
    }

    pub(super) fn concatenate(&mut self, values: &[Value<'s>], separator: &str) -> Value<'s> {
        let mut choices = Vec::new();
        for value in values {
            choices.push(vec![Piece::Written(if choices.is_empty() { "" } else { separator })]);
            choices.push(self.spellings(value).into_iter().map(Piece::Fill).collect());
        }
        Value::either(combinations(choices).iter().map(|pieces| Text::compose(None, pieces).into()))
    }
}

pub fn placeholder() -> &'static regex::Regex {
    regex!(r"%%|%(?:([0-9]+)\$)?([0-9.]+)?[sdf]|\{([0-9])?\}|\{([A-Za-z_][A-Za-z0-9_]*)\}|%\(([A-Za-z0-9_]+)\)[sd]")
}

/// The one string that a pattern matches, if it is that simple.
fn plain(pattern: &str) -> Option<String> {
    let is_plain = pattern.len() == 1 || regex!(r"^(?:[^\\\[(*+?|^]|\\[^a-zA-Z0-9])*$").is_match(pattern);
    is_plain.then(|| if pattern.len() == 1 { pattern.to_owned() } else { pattern.replace('\\', "") })
}
