//! Whether two elements stand in the same row, card or entry of a list.

use super::context::{Spot, has_class_word};
use super::reading::{Leaf, holders};
use super::view;
use super::wording::plain;
use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::relocate::matcher::kind::{ElementKind, Family};

impl<'r, 'a> Spot<'r, 'a> {
    /// The most of the page that holds the element and none of its twins, and the same for the nearest twin.
    fn record_among_twins(self) -> Option<[Node<'a>; 2]> {
        let twins = self.reading.twins(self.element, self.scope);
        let below = |of: Node<'a>, common: Node<'a>| {
            std::iter::once(of).chain(holders(of)).take_while(|above| *above != common).last()
        };
        holders(self.element).find_map(|common| {
            let twin =
                twins.iter().filter(|twin| common.contains(**twin)).min_by_key(|it| it.id.abs_diff(self.element.id))?;
            Some([below(self.element, common)?, below(*twin, common)?])
        })
    }

    /// The row, item or card that the markup declares, if it says more than the element does.
    fn declared_record(self) -> Option<Node<'a>> {
        let is_record = |it: &Node| {
            matches!(it.role(), Some("row" | "listitem" | "article"))
                || has_class_word(*it, regex!("(?i)(?:card|tile)$"))
        };
        let inside = holders(self.element).take_while(|above| !above.contains(self.scope));
        // An item that holds only a form's fields is layout.
        let says_more = |record: &Node| {
            let is_hint = |leaf: &&Leaf| !leaf.is_written() && ElementKind::of(leaf.node).family == Family::Field;
            !self.reading.beside(self.element, *record).iter().all(is_hint)
        };
        inside.filter(is_record).find(says_more)
    }

    /// The text that says which record this is. `None` if it has only a submenu.
    fn title_of(self, record: Node<'a>) -> Option<&'r Leaf<'a>> {
        let is_first = self.reading.within(record).first().is_some_and(|leaf| self.element.contains(leaf.node));
        let is_in_sublist = |leaf: &&Leaf| {
            let mut between = holders(leaf.node).take_while(|it| *it != record);
            is_first && between.any(|it| it.role() == Some("list") || it.role() == Some("menu"))
        };
        let mut leaves = self.reading.beside(self.element, record);
        leaves.retain(|leaf| !is_in_sublist(leaf));
        let rank = |leaf: &&Leaf| {
            let is_tick_box = !leaf.is_written() && ElementKind::of(leaf.node).family == Family::Toggle;
            (leaf.is_stamp(), !(leaf.is_written() && self.tells_apart(record, leaf)), leaf.is_of_control, is_tick_box)
        };
        leaves.into_iter().min_by_key(rank)
    }

    /// Whether there are other records, and none of them has this text.
    fn tells_apart(self, record: Node<'a>, leaf: &Leaf) -> bool {
        let mut peers = record.siblings().filter(|it| *it != record && it.tag() == record.tag()).peekable();
        peers.peek().is_some() && peers.all(|it| !self.reading.holds(it, &leaf.words))
    }

    /// Each holder that is one of several alike, as a tree's branches and a form's groups are, whatever their markup.
    fn entries(self) -> Vec<Entry<'r>> {
        let inside = holders(self.element).take_while(|above| !above.contains(self.scope));
        let entry = |holder: Node<'a>| {
            let name_of = |entry: Node<'a>| {
                let first = self.reading.within(entry).iter().find(|leaf| leaf.is_shown)?;
                (first.node.id < self.element.id || entry != holder).then_some(first.words.as_str())
            };
            let is_alike = |other: &Node| {
                *other != holder
                    && other.tag() == holder.tag()
                    && other.role() == holder.role()
                    && other.classes().next() == holder.classes().next()
            };
            let others: Vec<&str> = holder.siblings().filter(is_alike).filter_map(name_of).collect();
            Some(Entry { name: name_of(holder).filter(|name| !others.contains(name))?, others })
        };
        inside.filter_map(entry).collect()
    }
}

/// Entries are named by their first texts.
struct Entry<'r> {
    name: &'r str,
    others: Vec<&'r str>,
}

pub fn is_same_record(old: Spot, new: Spot, is_vouched: bool) -> bool {
    if !is_vouched && let Some([own, twin]) = old.record_among_twins() {
        let mut telling = old.reading.beside(old.element, own);
        telling.retain(|leaf| !old.reading.holds(twin, &leaf.words));
        let Some(title) = telling.iter().find(|leaf| leaf.is_written()).or(telling.first()) else { return true };
        // Rows and cards are named by their first text; a header and a footer that repeat a link have no name.
        let is_repeated = own.tag() == twin.tag();
        let fits = |holder: &Node| {
            (!is_repeated || new.reading.holds(*holder, &title.words)) && keeps_half(&telling, new, *holder)
        };
        let Some(record) = holders(new.element).find(fits) else { return false };
        let twins_title = old.reading.within(twin).iter().find(|leaf| !old.reading.holds(own, &leaf.words));
        let is_merged = twins_title.is_some_and(|leaf| new.reading.holds(record, &leaf.words));
        return !is_merged && new.reading.twins(new.element, record).is_empty();
    }
    let Some(before) = old.declared_record().filter(|it| !is_vouched || it.role() == Some("row")) else { return true };
    if old.element.tag() == "th" && plain(old.element.text()) == plain(new.element.text()) {
        return true;
    }
    let Some(title) = old.title_of(before) else { return true };
    let has_title = |holder: Node| new.reading.holds(holder, &title.words);
    // With no other record to compare, only a label may say which one this is.
    let is_relabelled = |now: Node| {
        let labels = |spot: Spot, record: Node| -> Vec<String> {
            let leaves = spot.reading.beside(spot.element, record);
            leaves
                .iter()
                .filter_map(|it| it.node.attribute("aria-label").or(it.node.attribute("alt")))
                .map(String::from)
                .collect()
        };
        let (was, is) = (labels(old, before), labels(new, now));
        let mut lost = was.iter().filter(|label| !is.contains(label));
        let starts_alike = |one: &str, other: &str| words(one).first() == words(other).first();
        lost.any(|label| {
            is.iter().any(|other| starts_alike(label, other) && view::are_siblings(label, other, old.element))
        })
    };
    match new.declared_record() {
        Some(now) => has_title(now) && (old.tells_apart(before, title) || !is_relabelled(now)),
        None => holders(new.element).take_while(|it| !matches!(it.tag(), "main" | "body")).any(has_title),
    }
}

/// Whether both pages have the same two entries, and the element has gone from the one to the other.
pub fn is_in_other_entry(old: Spot, new: Spot) -> bool {
    let now = new.entries();
    old.entries().iter().any(|was| now.iter().any(|is| was.others.contains(&is.name) && is.others.contains(&was.name)))
}

/// Whether `new` stands in something that has at least half of these texts.
fn keeps_half(leaves: &[&Leaf], new: Spot, holder: Node) -> bool {
    leaves.iter().filter(|leaf| new.reading.holds(holder, &leaf.words)).count() * 2 >= leaves.len()
}
