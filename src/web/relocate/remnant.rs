//! What a selector still singles out without the names that the page has lost. That is worth a question, and no more.

use super::slots::{Mark, marks};
use super::variants::Maker;
use super::{Scene, review};
use crate::web::locator::Link;
use crate::web::page::Node;

const MOST_CHANGES: usize = 3;
/// Each is run on the page.
const MOST_SELECTORS: usize = 120;

/// The first element that the least changed selector matches.
pub fn remnant(scene: Scene<'_>) -> Option<Node<'_>> {
    // A looser selector has another first element.
    if scene.locator.links.iter().any(|link| matches!(link, Link::Nth(_))) {
        return None;
    }
    let old = std::slice::from_ref(scene.old_link());
    let is_on_page =
        |mark: &Mark| mark.is_text() || scene.page.elements().any(|it| mark.source.values_on(it).contains(&mark.value));
    let kept: Vec<_> = marks(old).into_iter().filter(is_on_page).map(|mark| mark.value).collect();
    // A heading may have changed its level.
    let headings: Vec<Node> = scene.page.elements().filter(|it| it.role() == Some("heading")).collect();
    let maker = Maker { scene, pool: &headings, variable: "", only_faithful: false };
    let keeps_the_rest = |link: &Link| {
        let values: Vec<String> = marks(std::slice::from_ref(link)).into_iter().map(|mark| mark.value).collect();
        kept.iter().all(|value| values.contains(value))
            && values.iter().all(|value| marks(old).iter().any(|mark| mark.value == *value))
    };
    let mut links = old.to_vec();
    for _ in 0..MOST_CHANGES {
        let changed = links.iter().flat_map(|link| maker.variants(link)).map(|variant| variant.link);
        links = changed.filter(keeps_the_rest).take(MOST_SELECTORS).collect();
        let found = links.iter().map(std::slice::from_ref).find_map(|links| {
            let found = Some(scene.found_with(links)).filter(|all| all.len() == 1 || scene.wants_list())?;
            let is_sound = scene.suits(*found.first()?) && review::objection(old, links, Some(&scene)).is_none();
            scene.reached_with(links).into_iter().rfind(|it| is_sound && it.contains(found[0]))
        });
        if found.is_some() {
            return found;
        }
    }
    None
}
