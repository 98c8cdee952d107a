//! Values with holes: which text a variable stood for in the failing run, and putting it back.

use crate::web::locator::Link;
use crate::web::locator::code::Variables;
use std::fmt::Write;

/// The run-time text of each hole, by the hole's index.
#[derive(Debug, Clone, Default)]
pub struct Bindings(Vec<(char, String)>);

pub fn holes_in(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| Variables::index_of(*c).is_some())
}

pub fn values_of(links: &[Link]) -> Vec<String> {
    let mut values = Vec::new();
    for link in links {
        link.map_values(&mut |value| {
            values.push(value.to_owned());
            String::new()
        });
    }
    values
}

impl Bindings {
    /// Learns the holes of `template` from `actual`, and gives the place where it matched.
    pub fn learn(&mut self, template: &str, actual: &str, whole: bool) -> Option<std::ops::Range<usize>> {
        let pattern = template.chars().fold(String::new(), |mut pattern, c| {
            match c {
                '"' | '\'' => pattern.push_str("[\"']"),
                c if Variables::index_of(c).is_some() => pattern.push_str("(.*?)"),
                c => _ = write!(pattern, "{}", regex::escape(&c.to_string())),
            }
            pattern
        });
        let pattern = if whole { format!("(?s)^{pattern}$") } else { format!("(?s){pattern}") };
        let found = regex::Regex::new(&pattern).ok()?.captures(actual).filter(|found| whole || !found[0].is_empty())?;
        self.0.extend(
            holes_in(template).zip(found.iter().skip(1).flatten()).map(|(hole, text)| (hole, text.as_str().to_owned())),
        );
        Some(found.get(0)?.range())
    }

    /// The bindings under which `templates` are `actual`.
    pub fn between(templates: &[Link], actual: &[Link]) -> Option<Self> {
        let shape =
            |links: &[Link]| links.iter().map(|link| link.map_values(&mut |_| String::new())).collect::<Vec<_>>();
        let mut bindings = Self::default();
        let mut pairs = values_of(templates).into_iter().zip(values_of(actual));
        (shape(templates) == shape(actual)
            && pairs.all(|(template, value)| bindings.learn(&template, &value, true).is_some()))
        .then_some(bindings)
    }

    pub fn fill(&self, template: &str) -> String {
        self.0.iter().fold(template.to_owned(), |text, (hole, value)| text.replace(*hole, value))
    }

    /// Turns each bound text back into its hole, where it stands as a whole word.
    pub fn unfill(&self, actual: &str) -> String {
        let mut longest_first: Vec<&(char, String)> = self.0.iter().filter(|(_, value)| !value.is_empty()).collect();
        longest_first.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        let mut text = actual.to_owned();
        for (hole, value) in longest_first {
            let stands_alone = |at: &usize| {
                !text[..*at].ends_with(char::is_alphanumeric)
                    && !text[at + value.len()..].starts_with(char::is_alphanumeric)
            };
            let places: Vec<usize> = text.match_indices(value.as_str()).map(|(at, _)| at).collect();
            if let Some(at) =
                places.iter().copied().find(stands_alone).or(places.first().copied().filter(|_| places.len() == 1))
            {
                text.replace_range(at..at + value.len(), &hole.to_string());
            }
        }
        text
    }
}
