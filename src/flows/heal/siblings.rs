//! The other locators of a test and of its page object. An element that one of them stands for is no successor.

use crate::base::text::words;
use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, NodeId, Page};
use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// Each costs a search of the page, so of a generated page object's thousands, those most like the element are run.
const MOST_TRIED: usize = 100;

pub struct Siblings<'a> {
    page: &'a Page,
    /// Each with the one element that it hits, if any.
    locators: Vec<(&'a Locator, OnceCell<Option<NodeId>>)>,
    owned: RefCell<HashMap<NodeId, bool>>,
}

impl<'a> Siblings<'a> {
    pub fn new(page: &'a Page, locators: impl Iterator<Item = &'a Locator>) -> Self {
        Self { page, locators: locators.map(|it| (it, OnceCell::new())).collect(), owned: RefCell::default() }
    }

    pub fn own(&self, element: Node) -> bool {
        *self.owned.borrow_mut().entry(element.id).or_insert_with(|| {
            let mut tried: Vec<_> = self.locators.iter().collect();
            if tried.len() > MOST_TRIED {
                let values = element.attributes().iter().map(|(_, value)| value.as_str());
                let own: HashSet<String> = values.chain([element.name(), element.tag()]).flat_map(words).collect();
                tried.sort_by_cached_key(|(locator, _)| {
                    let asked = words(locator.links.iter().rev().find_map(Link::value).unwrap_or_default());
                    let shared = asked.iter().filter(|word| own.contains(*word)).count();
                    (asked.len() - shared, Reverse(shared))
                });
            }
            let only_hit = |locator: &Locator| match self.page.find_likely(&locator.links)?[..] {
                [only] => Some(only.id),
                _ => None,
            };
            tried.iter().take(MOST_TRIED).any(|(it, hit)| *hit.get_or_init(|| only_hit(it)) == Some(element.id))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_is_known_as_anothers_among_thousands_of_locators() {
        let html: Vec<String> = (0..2000).map(|n| format!("<button id='step-{n}'>Go</button>")).collect();
        let page = Page::from_html(&html.concat());
        let locators: Vec<Locator> = (1..2000).map(|n| Locator::parse(&format!("#step-{n}"))).collect();
        let siblings = Siblings::new(&page, locators.iter());
        let own = |selector: &str| siblings.own(page.find(&Locator::parse(selector).links).unwrap()[0]);
        assert!(own("#step-1999") && !own("#step-0"));
    }
}
