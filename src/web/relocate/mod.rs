//! Which element a broken locator meant, and the locator that a reviewer would write for it.

pub mod choose;
mod conventions;
mod costs;
pub mod generated;
pub mod infer;
mod longer;
pub mod matcher;
pub mod remnant;
pub mod review;
pub mod slots;
mod variants;
mod vocabulary;

pub use conventions::is_presentational;
pub use vocabulary::{distinctive as naming_words, is_naming_attribute, is_state, is_test_attribute};

use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Strategy};
use crate::web::page::{Node, Page};
use crate::web::recording::{Action, Needs};
use std::borrow::Cow;

/// A locator that failed, with the page that it failed on.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub page: &'a Page,
    pub locator: &'a Locator,
    /// The link to replace.
    pub link: usize,
    pub action: &'a Action,
    /// Whether Playwright runs it, so that roles and `:has-text` may be used.
    pub is_playwright: bool,
}

/// Links to stand in the place of one link. A lower cost is a smaller or a more conventional change.
#[derive(Debug, Clone)]
pub struct Replacement {
    pub links: Vec<Link>,
    pub cost: f64,
}

impl<'a> Scene<'a> {
    pub fn old_link(&self) -> &'a Link {
        &self.locator.links[self.link]
    }

    pub fn locator_with(&self, links: &[Link]) -> Locator {
        self.locator.splice(self.link..self.link + 1, links)
    }

    /// What the whole locator matches with these links in the broken one's place.
    pub fn found_with(&self, links: &[Link]) -> Vec<Node<'a>> {
        self.run_with(links).unwrap_or_default()
    }

    /// The same, or `None` when the saved page cannot tell.
    pub fn run_with(&self, links: &[Link]) -> Option<Vec<Node<'a>>> {
        self.page.find_likely(&self.locator_with(&self.judged(links)).links)
    }

    /// What the chain matches up to and including these links.
    pub fn reached_with(&self, links: &[Link]) -> Vec<Node<'a>> {
        self.page.find_likely(&[&self.locator.links[..self.link], &self.judged(links)].concat()).unwrap_or_default()
    }

    /// A saved page does not show `:invalid` or `:focus`. Where the old link broke before such a state, the state is
    /// left for the verifying run to check.
    fn judged<'l>(&self, links: &'l [Link]) -> Cow<'l, [Link]> {
        let (Some((old, state)), [new]) = (without_live_state(self.old_link()), links) else { return links.into() };
        let is_gone = || self.page.find(&[&self.locator.links[..self.link], &[old]].concat()) == Some(Vec::new());
        without_live_state(new)
            .filter(|(_, kept)| *kept == state && is_gone())
            .map_or(links.into(), |it| vec![it.0].into())
    }

    pub fn wants_list(&self) -> bool {
        self.action.wants_list()
    }

    /// Whether the broken link goes by a regular expression or has alternatives.
    pub fn has_pattern(&self) -> bool {
        review::alternatives(std::slice::from_ref(self.old_link())) > 0
    }

    fn only_looks(&self) -> bool {
        self.action.only_looks()
    }

    /// Whether the action could be done to this element at all: a fill needs a field.
    pub fn suits(&self, element: Node) -> bool {
        let is_label = element.tag() == "label";
        let fits = match self.action.needs() {
            Needs::TextField => is_label || is_field(element),
            Needs::Select => is_label || element.tag() == "select",
            Needs::Toggle => is_label || matches!(element.role(), Some("checkbox" | "radio" | "switch")),
            Needs::FileInput => return is_label || element.attribute("type") == Some("file"),
            Needs::Anything => true,
        };
        fits && !matches!(
            element.tag(),
            "html" | "body" | "head" | "title" | "meta" | "link" | "script" | "style" | "base"
        ) && (self.action.reads_hidden() || !element.is_hidden())
    }
}

fn without_live_state(link: &Link) -> Option<(Link, &str)> {
    let Link::Selector(Strategy::Css, css) = link else { return None };
    let state = regex!(
        r":(?:(?:user-)?(?:in)?valid|focus(?:-within|-visible)?|hover|active|target|placeholder-shown|indeterminate|(?:in|out-of)-range)$"
    );
    let found = state.find(css)?;
    Some((Link::css(&css[..found.start()]), found.as_str()))
}

pub fn is_field(element: Node) -> bool {
    matches!(element.role(), Some("textbox" | "searchbox" | "combobox" | "spinbutton" | "listbox"))
        || element.attribute("contenteditable").is_some()
}

#[cfg(test)]
mod tests;
