//! What a reviewer would object to in the form of a new locator, whichever element it hits.

use super::Scene;
use super::generated::{counters, differs_between_runs, is_generated, stable_part};
use super::matcher::kind::ElementKind;
use super::slots::{Mark, Source, marks, texts};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Relation, Strategy, Text};
use crate::web::page::{Node, Page};

/// `scene` adds what the page tells; without it, only the two locators are compared.
pub fn objection(old: &[Link], new: &[Link], scene: Option<&Scene>) -> Option<&'static str> {
    let spelt = |links: &[Link]| Locator::new(links.to_vec()).to_string();
    let (old_code, new_code) = (spelt(old), spelt(new));
    let growth = |pattern: &regex::Regex| {
        pattern.find_iter(&new_code).count().saturating_sub(pattern.find_iter(&old_code).count())
    };
    let (old_marks, new_marks) = (marks(old), marks(new));
    let names =
        || new_marks.iter().filter(|mark| !mark.is_text() && !old_marks.iter().any(|old| old.value == mark.value));
    let is_counted = |mark: &Mark| {
        let is_address =
            matches!(&mark.source, Source::Attribute(name) if matches!(name.as_str(), "href" | "src" | "action"));
        !is_address && counters(&mark.value).any(|number| !counters(&old_code).any(|own| own == number))
    };
    let is_stable_part = |mark: &&Mark| {
        let mut classes = scene.into_iter().flat_map(|scene| scene.page.elements()).flat_map(Node::classes);
        mark.source == Source::Class && classes.any(|class| stable_part(class) == Some(&mark.value))
    };
    // "Drafts" became "Drafts 3", and will be "Drafts 4".
    let is_tally = |new: &Mark| {
        let went_by_a_part = regex!(r"starts-with|contains\(|partialLink").is_match(&old_code);
        let is_extended = |old: &Mark| {
            old.is_text()
                && !went_by_a_part
                && new.value.split_once(&old.value).is_some_and(|(before, after)| {
                    [before, after].iter().any(|rest| regex!(r"(?:^|[\s(])\d+(?:$|[\s)])").is_match(rest))
                })
        };
        new.is_text() && old_marks.iter().any(is_extended)
    };
    let loosened = growth(regex!(r"\[[\w-]+[*^$]="));
    Some(if old == new {
        "it is the old locator"
    } else if new_code.contains(crate::base::secrets::MASK) {
        "it would write a secret into the source"
    } else if growth(regex!(r"\b(?:first|last|nth|eq)\(|nth[-=]|:(?:first|last)\b|\[\d+\]|position\(\)")) > 0 {
        "it picks an element by its position"
    } else if growth(regex!(r"(?:^|['=(])/?(?:html|body)\b ?[/>\[]")) > 0 {
        "it is a path from the top of the page"
    } else if names().any(|mark| is_generated(&mark.value) || is_counted(mark)) {
        "it uses a generated id or class"
    } else if new_marks.iter().any(is_tally) {
        "it goes by a count, which changes with the data"
    } else if names().any(|mark| mark.source == Source::Attribute("class".to_owned())) {
        "it pins a whole class attribute"
    } else if alternatives(new) > alternatives(old)
        || (new_marks.is_empty() && !old_marks.is_empty())
        || (loosened > 0 && loosened > names().filter(is_stable_part).count())
    {
        "it is looser than the old locator"
    } else {
        return None;
    })
}

/// What only shows on the page, or beside the same page in `other_run`.
pub fn objection_on_page(scene: &Scene, new: &[Link], is_list: bool, other_run: Option<&Page>) -> Option<&'static str> {
    let old = std::slice::from_ref(scene.old_link());
    let is_passing = |mark: &Mark| {
        !mark.is_text()
            && !marks(old).contains(mark)
            && other_run.is_some_and(|page| differs_between_runs(&mark.value, page))
    };
    let is_by_content = |element: &Node| {
        let is_entry = matches!(element.role(), Some("row" | "listitem" | "article"));
        let has_parts = element.descendants().filter(|part| !part.own_text().is_empty()).nth(1).is_some();
        let is_holder =
            (is_entry || has_parts) && !ElementKind::of(*element).is_interactive() && element.labels().is_empty();
        (is_list || is_holder) && texts(new).iter().any(|text| element.text().contains(text) || element.name() == text)
    };
    if marks(new).iter().any(is_passing) {
        Some("it uses an id or a class that differs from run to run")
    } else if texts(old).is_empty() && !texts(new).is_empty() && scene.reached_with(new).iter().any(is_by_content) {
        Some("it names a list or a container by what it holds just now")
    } else {
        None
    }
}

/// Comma lists, unions, `or` and patterns each let a locator match more.
pub fn alternatives(links: &[Link]) -> usize {
    let of_link = |link: &Link| match link {
        Link::Selector(Strategy::Css, selector) => {
            crate::web::locator::css::parse(selector).map_or(0, |list| list.len() - 1)
                + selector.matches(":is(").count()
        }
        Link::Selector(Strategy::XPath, path) => regex!(r"\|| or ").find_iter(path).count(),
        Link::Nested(relation, inner) => usize::from(*relation == Relation::Or) + alternatives(&inner.links),
        Link::GetBy(_, text)
        | Link::HasText { text, .. }
        | Link::Role(crate::web::locator::Role { name: Some(text), .. }) => match text {
            Text::Pattern { source, .. } => 1 + source.matches(['|', '*']).count(),
            _ => 0,
        },
        _ => 0,
    };
    links.iter().map(of_link).sum()
}
