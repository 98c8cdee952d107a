//! How a site's text and its links turn into each other.

use super::template::{Bindings, holes_in, values_of};
use crate::base::text::regex;
use crate::web::locator::code::{self, Variables};
use crate::web::locator::write::{Style, escape};
use crate::web::locator::{Link, Text, selector};

#[derive(Debug, Clone)]
pub enum Spelling {
    /// `getByRole('link')`, `By.id("x")` or `id = "x"`: the call may change.
    Call,
    /// Only the value may change.
    Value(Box<Value>),
}

#[derive(Debug, Clone)]
pub struct Value {
    /// Bare, as in a `.properties` file.
    pub is_unquoted: bool,
    /// The `%s` and `{0}` of a format string, in order.
    markers: Vec<String>,
    meaning: Meaning,
}

#[derive(Debug, Clone)]
enum Meaning {
    /// A Playwright selector string such as `text=Pay` or `a >> b`.
    Selector,
    /// After `label`, such as `xpath:`, the literal stands between `before` and `after` in the link's `value`.
    Piece { link: Link, value: String, label: String, before: String, after: String },
}

fn marker_pattern() -> &'static regex::Regex {
    regex!(r"%(?:\d\$|\(\w+\))?[sd]|\$?\{\w*\}|#{2,}\w+#{2,}")
}

/// Markers take the holes from this index on, past any variable's.
const FIRST_MARKER: usize = 32;

impl Value {
    /// How the literal `code` gives `links[at]`: the spelling, the links that it covers, and its holes' texts.
    pub fn fit(
        code: &str,
        is_unquoted: bool,
        links: &[Link],
        at: usize,
        variables: &mut Variables,
    ) -> Option<(Self, usize, Bindings)> {
        let plain = decode(code, is_unquoted, variables)?;
        let markers: Vec<String> =
            marker_pattern().find_iter(&plain).map(|marker| marker.as_str().to_owned()).collect();
        [Vec::new(), markers].into_iter().find_map(|markers| {
            let mut value = Self { is_unquoted, markers, meaning: Meaning::Selector };
            let template = value.with_holes(&plain)?;
            let as_selector = selector::parse(&template).links;
            let is_plain_selector = matches!(as_selector.as_slice(), [link] if link.value() == Some(&template));
            if let Some(bindings) = links
                .get(at..at + as_selector.len())
                .filter(|_| !is_plain_selector)
                .and_then(|it| Bindings::between(&as_selector, it))
            {
                return Some((value, as_selector.len(), bindings));
            }
            let bindings;
            (value.meaning, bindings) = piece(&template, links.get(at)?)?;
            Some((value, 1, bindings))
        })
    }

    /// `None` if its markers are not the original's, in their order.
    fn with_holes(&self, plain: &str) -> Option<String> {
        if self.markers.is_empty() {
            return Some(plain.to_owned());
        }
        let mut index = FIRST_MARKER;
        let template = marker_pattern().replace_all(plain, |_: &regex::Captures| {
            index += 1;
            Variables::hole(index - 1).to_string()
        });
        marker_pattern().find_iter(plain).map(|marker| marker.as_str()).eq(&self.markers).then(|| template.into_owned())
    }

    pub fn read(&self, code: &str, variables: &mut Variables, bindings: &Bindings) -> Option<(Vec<Link>, Vec<char>)> {
        let template = self.with_holes(&decode(code, self.is_unquoted, variables)?)?;
        let filled = bindings.fill(&template);
        let links = match &self.meaning {
            Meaning::Selector => selector::parse(&filled).links,
            Meaning::Piece { link, value, label, before, after } => {
                let changed = format!("{before}{}{after}", filled.strip_prefix(label)?);
                vec![link.map_values(&mut |own| if own == value { changed.clone() } else { own.to_owned() })]
            }
        };
        Some((links, holes_in(&template).collect()))
    }

    /// The literal's new value, with holes for its variables and its markers as they were.
    pub fn value_for(&self, old: &[Link], new: &[Link], bindings: &Bindings) -> Option<String> {
        let plain = match &self.meaning {
            Meaning::Selector => selector::write(new)?,
            Meaning::Piece { value, label, before, after, .. } => {
                let place = values_of(old).iter().position(|own| own == value)?;
                format!("{label}{}", values_of(new).get(place)?.strip_prefix(before)?.strip_suffix(after)?)
            }
        };
        let markers = self.markers.iter().enumerate();
        Some(markers.fold(bindings.unfill(&plain), |text, (index, marker)| {
            text.replace(Variables::hole(FIRST_MARKER + index), marker)
        }))
    }

    pub fn write(&self, value: &str, old_code: &str, style: &Style) -> String {
        match code::parse_text(old_code, &mut Variables::default()) {
            _ if self.is_unquoted => escape(value, '\\'),
            Some(Text::Pattern { flags, .. }) => style.text(&Text::Pattern { source: value.to_owned(), flags }),
            _ => style.string(value),
        }
    }
}

fn piece(template: &str, link: &Link) -> Option<(Meaning, Bindings)> {
    // An error gives `By.id: pay` for a source that says `#pay`.
    let spellings = [Some(link.clone()), link.as_css().map(Link::css).filter(|css| css != link)];
    let candidates: Vec<(Link, String)> = spellings
        .into_iter()
        .flatten()
        .flat_map(|link| values_of(std::slice::from_ref(&link)).into_iter().map(move |value| (link.clone(), value)))
        .collect();
    let label = regex!(r"^[A-Za-z_ ]{2,20}(?:[:=>~;|,@]+ *)").find(template).map_or("", |label| label.as_str());
    let ways = [("", true), (label, true), ("", false)];
    ways.into_iter().find_map(|(label, whole)| {
        candidates.iter().find_map(|(link, value)| {
            let mut bindings = Bindings::default();
            let place = bindings.learn(&template[label.len()..], value, whole)?;
            let (before, after) = (value[..place.start].to_owned(), value[place.end..].to_owned());
            Some((
                Meaning::Piece { link: link.clone(), value: value.clone(), label: label.to_owned(), before, after },
                bindings,
            ))
        })
    })
}

fn decode(code: &str, is_unquoted: bool, variables: &mut Variables) -> Option<String> {
    let escaped = regex!(r#"(\\\r?\n[ \t]*)|\\.|""#).replace_all(code, |found: &regex::Captures| match &found[0] {
        // A line that goes on in the next one.
        _ if found.get(1).is_some() => String::new(),
        "\"" => "\\\"".to_owned(),
        escape => escape.to_owned(),
    });
    let quoted = format!("\"{escaped}\"");
    Some(code::parse_text(if is_unquoted { &quoted } else { code }, variables)?.value().to_owned())
}
