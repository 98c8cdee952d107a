//! The strings that a failing locator asks for, in every spelling that the source may have for them.

use super::run::meaning::Meaning;
use super::run::text::{HOLE, fits};
use crate::base::text::{regex, squash};
use crate::web::locator::css::{self, Simple};
use crate::web::locator::{Link, Locator, Property, Strategy, selector};

/// Fewer known letters fit almost any locator.
const SHORTEST_TELLING: usize = 3;

/// One string of a chain.
pub struct Need {
    pub link: usize,
    spellings: Vec<(Meaning, String)>,
    /// A position, or the role beside a name, only helps to recognise the chain.
    pub is_site: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub is_exact: bool,
    /// Whether enough of it is written out to tell it from other selectors.
    pub is_telling: bool,
    /// How many letters and digits are written out.
    pub known: usize,
}

pub fn needs(locator: &Locator) -> Vec<Need> {
    locator.links.iter().enumerate().flat_map(|(index, link)| needs_of(index, link)).collect()
}

fn needs_of(index: usize, link: &Link) -> Vec<Need> {
    let need = |spellings: Vec<(Meaning, &str)>, is_site| Need {
        link: index,
        spellings: spellings.into_iter().map(|(meaning, value)| (meaning, normal(value))).collect(),
        is_site,
    };
    let site = |meaning, value| need(vec![(meaning, value)], true);
    match link {
        Link::Selector(strategy, value) => {
            let spellings = selector_spellings(link, *strategy, value);
            vec![need(spellings.iter().map(|(meaning, value)| (*meaning, value.as_str())).collect(), true)]
        }
        Link::GetBy(property, text) => vec![site(Meaning::By(*property), text.value())],
        Link::HasText { text, .. } => vec![site(Meaning::By(Property::Text), text.value())],
        Link::Role(role) => {
            let kind = need(vec![(Meaning::Role, &role.role)], role.name.is_none());
            role.name.iter().map(|name| site(Meaning::RoleName, name.value())).chain([kind]).collect()
        }
        Link::Nested(_, inner) => inner.links.iter().flat_map(|link| needs_of(index, link)).collect(),
        Link::Nth(_) => vec![need(vec![(Meaning::Position, "")], false)],
        Link::Opaque(value) if !link.is_passage() => vec![site(Meaning::Selector, value)],
        Link::Opaque(_) | Link::EnterFrame => Vec::new(),
    }
}

/// The first spelling is the link's own.
fn selector_spellings(link: &Link, strategy: Strategy, value: &str) -> Vec<(Meaning, String)> {
    let own = match strategy {
        Strategy::Id => Meaning::Id,
        Strategy::Name => Meaning::Name,
        Strategy::ClassName => Meaning::Class,
        _ => Meaning::Selector,
    };
    let mut spellings = vec![(own, value.to_owned())];
    spellings.extend(link.as_css().map(|css| (Meaning::Selector, css)));
    // As Python sends it.
    spellings.extend((strategy == Strategy::Id).then(|| (Meaning::Selector, format!("[id=\"{value}\"]"))));
    if strategy != Strategy::Css {
        return spellings;
    }
    let list = css::parse(value.trim_start_matches('*')).unwrap_or_default();
    match list.concat().iter().flat_map(|compound| &compound.parts).map(|(part, _)| part).collect::<Vec<_>>()[..] {
        [Simple::Id(id)] => spellings.push((Meaning::Id, id.clone())),
        [Simple::Class(class)] => spellings.push((Meaning::Class, class.clone())),
        [Simple::Attribute { name, value, .. }] => {
            let meaning = match name.as_str() {
                "id" => Meaning::Id,
                "name" => Meaning::Name,
                _ => Meaning::By(Property::TestId),
            };
            spellings.extend([(meaning, value.clone()), (Meaning::Attribute, value.clone())]);
            spellings.push((Meaning::Selector, format!("[{name}=\"{value}\"]")));
        }
        // Selenide prints an id without escaping it.
        _ => spellings.extend(value.strip_prefix('#').map(|id| (Meaning::Id, id.to_owned()))),
    }
    spellings
}

impl Need {
    pub fn value(&self) -> &str {
        &self.spellings[0].1
    }

    /// A bare tag or role, which says little without the rest of its chain.
    pub fn is_generic(&self) -> bool {
        let (meaning, value) = &self.spellings[0];
        *meaning == Meaning::Role
            || (*meaning == Meaning::Selector && regex!(r"^(?:[.]*/+|> ?|[.][.])?[a-z]*[1-6]?$").is_match(value))
    }

    pub fn fit(&self, meaning: Meaning, value: &str) -> Option<Fit> {
        let whole = self.fit_as(meaning, &normal(value));
        // One Playwright string can hold several links, or name its engine.
        let has_parts = matches!(meaning, Meaning::Selector | Meaning::Unknown)
            && (value.contains(">>") || regex!(r#"^[a-z:-]+=|^["']"#).is_match(value));
        if whole.is_some() || !has_parts {
            return whole;
        }
        let parts = needs(&selector::parse(value));
        parts.iter().filter_map(|part| self.fit_as(part.spellings[0].0, part.value())).max()
    }

    fn fit_as(&self, meaning: Meaning, value: &str) -> Option<Fit> {
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let spellings = self.spellings.iter().filter(|(wanted, _)| meaning == *wanted || meaning == Meaning::Unknown);
        let fitting = spellings.filter(|(_, spelling)| fits(value, spelling)).map(|(_, spelling)| {
            let (is_exact, known) = (!value.contains(HOLE), letters(value));
            let is_one_attribute = regex!(r#"^\[[a-z-]+.?="?\x{f8ff}"?\]$"#).is_match(value);
            Fit {
                is_exact,
                known,
                is_telling: is_exact
                    || (known >= SHORTEST_TELLING && known * 4 >= letters(spelling) && !is_one_attribute),
            }
        });
        fitting.max()
    }

    /// Whether `text` is a whole name, value or step of this selector, as a factory's argument would be.
    pub fn has_fragment(&self, text: &str) -> bool {
        let (whole, text) = (self.value(), normal(text));
        let is_bounded = |(at, _): (usize, &str)| {
            let (before, after) = (&whole[..at], &whole[at + text.len()..]);
            let is_quoted = before.ends_with(['"', '/']) && after.starts_with('"');
            let is_large = text.len() * 5 >= whole.len() * 2
                && !before.ends_with(is_name_part)
                && !after.starts_with(is_name_part);
            is_quoted || is_large
        };
        self.spellings[0].0 == Meaning::Selector
            && text.len() >= SHORTEST_TELLING
            && whole.match_indices(&text).any(is_bounded)
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || "-_".contains(c)
}

/// Some databases turn every single quote into a double one.
fn normal(value: &str) -> String {
    squash(value).replace('\'', "\"")
}

/// Whether a string could hardly be anything but a selector.
pub fn looks_like_selector(value: &str) -> bool {
    regex!(r"^\(*\.?/[/*]|^[#.][A-Za-z_]|\[[@A-Za-z][^\]]*\]|^[a-z]+[#.][A-Za-z]| > ").is_match(value)
}
