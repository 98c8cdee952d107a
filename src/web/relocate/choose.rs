//! Given the element, the locators for it: the author's own with the least change first, then by convention.

use super::costs;
use super::variants::Maker;
use super::vocabulary::{coverage, distinctive, is_state};
use super::{Replacement, Scene, conventions, review};
use crate::base::text::words;
use crate::web::locator::{Link, Strategy};
use crate::web::page::Node;
use std::collections::HashSet;

const MAX_TRIED: usize = 4000;
const SECOND_STEPS: usize = 12;
/// Each is run on the page, to see whether it only needs a scope.
const MOST_WIDENED: usize = 200;
/// Each is tried inside every ancestor.
const MOST_SCOPED: usize = 4;
/// With more of the old words than this, a fresh locator reads as the author's own.
const MOST_WORDS: f64 = 0.5;
/// Above this lies only the frame of the page.
const FARTHEST_ANCESTOR: usize = 12;

/// Links in the broken one's place that match `element` and pass the review, best first. They may match more.
pub fn locators_for<'a>(scene: Scene<'a>, element: Node<'a>) -> impl Iterator<Item = Vec<Link>> {
    let (mut candidates, old) = (candidates(&scene, element), std::slice::from_ref(scene.old_link()));
    // A name that tells the element's state would stop matching in the other state, unless the author meant it to.
    let states =
        |links: &[Link]| links.iter().filter_map(Link::value).flat_map(words).filter(|word| is_state(word)).count();
    for candidate in candidates.iter_mut().filter(|candidate| states(&candidate.links) != states(old)) {
        candidate.cost += costs::PLUS_STATE;
    }
    if scene.old_link().value().is_some_and(|old| old.contains('\'') && !old.contains('"')) {
        candidates.iter_mut().flat_map(|candidate| &mut candidate.links).for_each(use_single_quotes);
    }
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut seen = HashSet::new();
    let distinct =
        candidates.into_iter().map(|it| it.links).filter(move |links| seen.insert(links.clone())).take(MAX_TRIED);
    distinct.filter(move |links| {
        review::objection(old, links, Some(&scene)).is_none() && scene.reached_with(links).contains(&element)
    })
}

fn candidates<'a>(scene: &Scene<'a>, element: Node<'a>) -> Vec<Replacement> {
    let old = scene.old_link();
    let pool = neighbourhood(element, old);
    let maker = Maker { scene: *scene, pool: &pool, variable: "", only_faithful: false };
    let mut small: Vec<Replacement> = maker.variants(old).into_iter().map(Into::into).collect();
    small.extend(narrowed(scene, element));
    let reaches = |replacement: &&Replacement| scene.reached_with(&replacement.links).contains(&element);
    let unchanged = Replacement { links: vec![old.clone()], cost: 0.0 };
    let too_wide: Vec<Replacement> = std::iter::once(&unchanged)
        .chain(small.iter().take(MOST_WIDENED))
        .filter(reaches)
        .take(MOST_SCOPED)
        .cloned()
        .collect();
    let twice = small.iter().take(SECOND_STEPS).chain(&too_wide).flat_map(|first| {
        maker.variants(&first.links[0]).into_iter().map(|second| Replacement {
            cost: first.cost + second.cost + costs::PLUS_SECOND_CHANGE,
            links: vec![second.link],
        })
    });
    let mut fresh = conventions::fresh(scene, element);
    // Where the author wrote CSS, CSS with the same words comes before any convention; so does a link's text.
    let own_words = distinctive(old.value().unwrap_or_default());
    for Replacement { links, cost } in &mut fresh {
        let is_by_text = matches!(old, Link::Selector(Strategy::LinkText | Strategy::PartialLinkText, _));
        let alike = match &links[0] {
            Link::Selector(Strategy::XPath, path) if is_by_text => Some(path.clone()),
            link => {
                if old.as_css().is_some() {
                    link.as_css()
                } else {
                    None
                }
            }
        };
        let kept_words = alike.map_or(0.0, |selector| {
            let words = distinctive(&selector);
            if is_by_text { coverage(&words, &own_words) } else { coverage(&own_words, &words) }
        });
        *cost -= if kept_words > MOST_WORDS { costs::MINUS_SAME_WORDS } else { 0.0 };
    }
    let dearer =
        |extra: f64| move |replacement: Replacement| Replacement { cost: replacement.cost + extra, ..replacement };
    let mut candidates: Vec<Replacement> = twice.collect();
    candidates.extend(maker.with_all_lost_replaced(old).into_iter().map(dearer(costs::PLUS_SECOND_CHANGE)));
    candidates.extend(conventions::scoped(scene, element, &too_wide).into_iter().map(dearer(costs::ADD_SCOPE)));
    candidates.extend(conventions::scoped(scene, element, &fresh).into_iter().map(dearer(costs::FRESH_IN_SCOPE)));
    candidates.extend(conventions::by_old_words(scene, element).into_iter().map(dearer(costs::FRESH)));
    candidates.extend(fresh.into_iter().map(dearer(costs::FRESH)).chain(small));
    candidates
}

/// For a selector that matches too much: a class of the element's own, or not inside what holds its rivals.
fn narrowed<'a>(scene: &Scene<'a>, element: Node<'a>) -> Vec<Replacement> {
    let old = scene.old_link();
    let Link::Selector(Strategy::Css, selector) = old else { return Vec::new() };
    let is_simple = |name: &String| name.starts_with(['.', '#', '[']);
    let with = |extra: String, cost| Replacement { links: vec![Link::css(format!("{selector}{extra}"))], cost };
    let own = conventions::css_names(element)
        .into_iter()
        .filter(|(name, _)| is_simple(name))
        .map(|(name, cost)| with(name, costs::ADD_OWN_NAME + cost));
    let rivals = scene.reached_with(std::slice::from_ref(old)).into_iter().filter(|rival| *rival != element).take(3);
    let holders =
        rivals.flat_map(|rival| std::iter::once((rival, "")).chain(rival.ancestors().map(|above| (above, " *"))));
    let excluded = holders.filter(|(holder, _)| !holder.contains(element)).flat_map(|(holder, inside)| {
        conventions::css_names(holder)
            .into_iter()
            .map(move |(name, cost)| with(format!(":not({name}{inside})"), costs::EXCLUDE_RIVAL + cost))
    });
    own.chain(excluded).collect()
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
    let lineage = || std::iter::once(element).chain(element.ancestors().take(FARTHEST_ANCESTOR));
    match link {
        Link::Selector(_, selector) if selector.contains(":has(") || selector.contains("[./") => {
            let held = lineage().take(5).flat_map(|node| node.descendants().take(12));
            lineage().chain(held).collect()
        }
        Link::Selector(_, selector)
            if selector.contains(['+', '~']) || selector.contains("::") || selector.contains("..") =>
        {
            let beside = lineage().take(5).flat_map(|node| {
                node.siblings().filter(move |other| other.id < node.id).collect::<Vec<_>>().into_iter().rev().take(2)
            });
            lineage().chain(beside.flat_map(|node| std::iter::once(node).chain(node.descendants().take(4)))).collect()
        }
        Link::Selector(..) => lineage().collect(),
        Link::HasText { .. } | Link::Nested(..) | Link::GetBy(crate::web::locator::Property::Text, _) => {
            std::iter::once(element).chain(element.descendants().take(30)).collect()
        }
        _ => vec![element],
    }
}
