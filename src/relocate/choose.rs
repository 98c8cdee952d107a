//! Given the element, the locators for it: the author's own with the least change first, then by convention.

use super::variants::Maker;
use super::vocabulary::{coverage, distinctive, is_state};
use super::{Replacement, Scene, conventions, review};
use crate::locator::{Link, Strategy};
use crate::page::Node;
use crate::text::words;
use std::collections::HashSet;

const MAX_TRIED: usize = 4000;
const MAX_KEPT: usize = 24;
const SECOND_STEPS: usize = 12;

/// What a new locator has to hit.
pub struct Goal<'a> {
    pub scene: Scene<'a>,
    /// What the whole locator should match. Empty when only the broken link's own element is known.
    pub wanted: Vec<Node<'a>>,
    /// The element that the broken link itself should match, when more links follow.
    pub anchor: Option<Node<'a>>,
    /// The link matched only one element when the test was green.
    pub anchor_was_alone: bool,
    /// For a list: whether an element that is not `wanted` may be a new member.
    pub may_join: Box<dyn Fn(Node<'a>) -> bool + 'a>,
}

impl<'a> Goal<'a> {
    pub fn exactly(scene: Scene<'a>, wanted: Vec<Node<'a>>) -> Self {
        Self { scene, wanted, anchor: None, anchor_was_alone: false, may_join: Box::new(|_| false) }
    }

    pub fn is_met_by(&self, links: &[Link]) -> bool {
        let reached = self.scene.reached_with(links);
        if self.anchor.is_some_and(|anchor| !reached.contains(&anchor)) || (self.anchor_was_alone && reached.len() != 1)
        {
            return false;
        }
        let found = self.scene.found_with(links);
        // A later link may be broken too; it is healed in a round of its own.
        let is_broken_further = found.is_empty() && self.anchor.is_some() && self.anchor_was_alone;
        let is_wanted = !found.is_empty() && self.wanted.iter().all(|node| found.contains(node));
        is_broken_further
            || (is_wanted && found.iter().all(|node| self.wanted.contains(node) || (self.may_join)(*node)))
    }

    /// Best first. Each has passed the review and hits the goal.
    pub fn replacements(&self) -> Vec<Replacement> {
        self.best(MAX_KEPT)
    }

    pub fn best(&self, count: usize) -> Vec<Replacement> {
        let Some(element) = self.anchor.or(self.wanted.first().copied()) else { return Vec::new() };
        let mut candidates = self.candidates(element);
        // A name that tells the element's state would stop matching in the other state.
        let states =
            |links: &[Link]| links.iter().filter_map(Link::value).flat_map(words).filter(|word| is_state(word)).count();
        let old_states = states(std::slice::from_ref(self.scene.old_link()));
        for candidate in candidates.iter_mut().filter(|candidate| states(&candidate.links) > old_states) {
            candidate.cost += 1.5;
        }
        if self.scene.old_link().value().is_some_and(|old| old.contains('\'') && !old.contains('"')) {
            candidates.iter_mut().flat_map(|candidate| &mut candidate.links).for_each(use_single_quotes);
        }
        candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let (mut seen, old) = (HashSet::new(), std::slice::from_ref(self.scene.old_link()));
        let distinct = candidates.into_iter().filter(|candidate| seen.insert(candidate.links.clone())).take(MAX_TRIED);
        let sound = distinct.filter(|candidate| review::objection(old, &candidate.links, Some(&self.scene)).is_none());
        sound.filter(|candidate| self.is_met_by(&candidate.links)).take(count).collect()
    }

    fn candidates(&self, element: Node<'a>) -> Vec<Replacement> {
        let (scene, old) = (&self.scene, self.scene.old_link());
        let pool = neighbourhood(element, old);
        let maker = Maker { scene: *scene, pool: &pool, variable: "", only_faithful: false };
        let mut small: Vec<Replacement> = maker.variants(old).into_iter().map(Into::into).collect();
        small.extend(self.narrowed(element));
        let reaches = |replacement: &&Replacement| scene.reached_with(&replacement.links).contains(&element);
        let unchanged = Replacement { links: vec![old.clone()], cost: 0.0 };
        let too_wide: Vec<Replacement> =
            std::iter::once(&unchanged).chain(small.iter().take(200)).filter(reaches).take(4).cloned().collect();
        let twice = small.iter().take(SECOND_STEPS).chain(&too_wide).flat_map(|first| {
            maker
                .variants(&first.links[0])
                .into_iter()
                .map(|second| Replacement { cost: first.cost + second.cost + 0.3, links: vec![second.link] })
        });
        let mut fresh = conventions::fresh(scene, element);
        // Where the author wrote CSS, CSS with the same words comes before any convention; so does a link's text.
        let own_words = distinctive(old.value().unwrap_or_default());
        for Replacement { links, cost } in &mut fresh {
            let is_by_text = matches!(old, Link::Selector(Strategy::LinkText | Strategy::PartialLinkText, _));
            let alike = match &links[0] {
                Link::Selector(Strategy::XPath, path) if is_by_text => Some(path.clone()),
                link => link.as_css().filter(|_| old.as_css().is_some()),
            };
            let kept_words = alike.map_or(0.0, |selector| {
                let words = distinctive(&selector);
                if is_by_text { coverage(&words, &own_words) } else { coverage(&own_words, &words) }
            });
            *cost -= if kept_words > 0.5 { 0.8 } else { 0.0 };
        }
        let dearer =
            |extra: f64| move |replacement: Replacement| Replacement { cost: replacement.cost + extra, ..replacement };
        let mut candidates: Vec<Replacement> = twice.collect();
        candidates.extend(conventions::scoped(scene, element, &too_wide).into_iter().map(dearer(1.6)));
        candidates.extend(conventions::scoped(scene, element, &fresh).into_iter().map(dearer(3.6)));
        candidates.extend(fresh.into_iter().map(dearer(2.3)).chain(small));
        candidates
    }

    /// For a selector that matches too much: a class of the element's own, or not inside what holds its rivals.
    fn narrowed(&self, element: Node<'a>) -> Vec<Replacement> {
        let old = self.scene.old_link();
        let Link::Selector(Strategy::Css, selector) = old else { return Vec::new() };
        let is_simple = |name: &String| name.starts_with(['.', '#', '[']);
        let with = |extra: String, cost| Replacement { links: vec![Link::css(format!("{selector}{extra}"))], cost };
        let own = conventions::css_names(element)
            .into_iter()
            .filter(|(name, _)| is_simple(name))
            .map(|(name, cost)| with(name, 2.0 + cost));
        let rivals =
            self.scene.reached_with(std::slice::from_ref(old)).into_iter().filter(|rival| *rival != element).take(3);
        let holders =
            rivals.flat_map(|rival| std::iter::once((rival, "")).chain(rival.ancestors().map(|above| (above, " *"))));
        let excluded = holders.filter(|(holder, _)| !holder.contains(element)).flat_map(|(holder, inside)| {
            conventions::css_names(holder)
                .into_iter()
                .map(move |(name, cost)| with(format!(":not({name}{inside})"), 4.5 + cost))
        });
        own.chain(excluded).collect()
    }
}

fn use_single_quotes(link: &mut Link) {
    if let Link::Selector(Strategy::Css, selector) = link
        && !selector.contains(['\'', '\\'])
    {
        *selector = selector.replace('"', "'");
    }
}

/// The elements that a link's steps can name: a selector's may be ancestors and what stands before them.
fn neighbourhood<'a>(element: Node<'a>, link: &Link) -> Vec<Node<'a>> {
    let lineage = || std::iter::once(element).chain(element.ancestors().take(12));
    match link {
        Link::Selector(_, selector)
            if selector.contains(['+', '~']) || selector.contains("::") || selector.contains("..") =>
        {
            let beside = lineage().take(5).flat_map(|node| {
                node.siblings().filter(move |other| other.id < node.id).collect::<Vec<_>>().into_iter().rev().take(2)
            });
            lineage().chain(beside.flat_map(|node| std::iter::once(node).chain(node.descendants().take(4)))).collect()
        }
        Link::Selector(..) => lineage().collect(),
        Link::HasText { .. } | Link::GetBy(crate::locator::Property::Text, _) => {
            std::iter::once(element).chain(element.descendants().take(30)).collect()
        }
        _ => vec![element],
    }
}
