//! Whether two elements stand in the same dialog, the same row or card, and under the same headings.

use super::handles::{Handle, names_a_slot};
use super::reading::{Leaf, Reading, control_of, holders, is_control};
use super::vetoes::has_other_name;
use super::wording::{plain, without_numbers};
use super::{columns, view};
use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::relocate::matcher::kind::{ElementKind, Family};

/// A dialog with no more prose than this asks one question, so all of it counts.
const SHORT_PROSE: usize = 3;
/// A holder with no more texts than this is one entry, and the first of them is its caption.
const SMALL_HOLDER: usize = 4;
/// How many texts on each side of an element are its neighbours.
const NEIGHBOURS: usize = 2;
/// With this many other texts kept, a page under a new main heading is the same page.
const KEPT_UNDER_NEW_TITLE: usize = 3;
/// A text may lie in one wrapper inside its heading or label.
const WRAPPED_TEXT: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Dialog,
    Record,
    Section,
    View,
    Sibling,
}

impl Move {
    pub fn told(self) -> &'static str {
        match self {
            Self::Dialog => "it is not in the same dialog",
            Self::Record => "it is not in the same row or card",
            Self::Section => "it is not under the same heading or caption",
            Self::View => "the page shows another tab, step or record",
            Self::Sibling => "a part of its name was exchanged, and what stands around it changed too",
        }
    }
}

/// An element on its page.
#[derive(Clone, Copy)]
pub struct Spot<'r, 'a> {
    pub reading: &'r Reading<'a>,
    pub element: Node<'a>,
    /// What the locator's working links have singled out, or else the whole page.
    pub scope: Node<'a>,
}

/// A handle that is the element's alone vouches for a move, but not into another dialog: those reuse their buttons.
pub fn moved<'a>(old: Spot<'_, 'a>, new: Spot<'_, 'a>, is_vouched: bool) -> Option<Move> {
    if !is_same_dialog(old, new) {
        Some(Move::Dialog)
    } else if !is_same_record(old, new, is_vouched) || (!is_vouched && is_in_other_entry(old, new)) {
        Some(Move::Record)
    } else if is_vouched {
        None
    } else if !has_same_titles(old, new) || !has_same_caption(old, new) {
        Some(Move::Section)
    } else if view::is_switched(old, new) {
        Some(Move::View)
    } else {
        view::may_be_sibling(old, new).then_some(Move::Sibling)
    }
}

/// Whether the element stands under another heading that people see, or the page shows another view or record.
pub fn has_changed_section(old: Spot, new: Spot) -> bool {
    let heading = |spot: Spot| spot.titles().into_iter().find(|it| it.start != it.holder).map(|it| it.words);
    let is_other = match (heading(old), heading(new)) {
        (Some(before), Some(now)) => before != now,
        (Some(before), None) => new.reading.shows(&before),
        (None, Some(now)) => old.reading.shows(&now),
        (None, None) => false,
    };
    is_other || view::is_switched(old, new) || !is_same_page(old, new)
}

fn is_heading(element: Node) -> bool {
    ElementKind::of(element).family == Family::Heading || element.tag() == "summary"
}

/// An entry is stamped with the second at which the test made it.
fn is_stamp(leaf: &Leaf) -> bool {
    regex!(r"\d:\d\d:\d\d").is_match(&leaf.words)
}

fn has_class_word(element: Node, ending: &regex::Regex) -> bool {
    element.classes().any(|class| ending.is_match(class))
}

/// Whether `new` stands in something that has at least half of these texts.
fn keeps_half(leaves: &[&Leaf], new: Spot, holder: Node) -> bool {
    leaves.iter().filter(|leaf| new.reading.holds(holder, &leaf.words)).count() * 2 >= leaves.len()
}

impl<'r, 'a> Spot<'r, 'a> {
    pub fn dialog(self) -> Option<Node<'a>> {
        let is_declared =
            |it: &Node| matches!(it.role(), Some("dialog" | "alertdialog")) || it.attribute("aria-modal").is_some();
        let is_styled = |it: &Node| it.tag() != "body" && has_class_word(*it, regex!("(?i)(?:modal|dialog)$"));
        holders(self.element).find(is_declared).or_else(|| holders(self.element).find(is_styled))
    }

    /// What a dialog asks: its label, and its prose.
    fn question_of(self, dialog: Node<'a>) -> Vec<String> {
        let leaves = self.reading.beside(self.element, dialog);
        let is_prose =
            |leaf: &&Leaf| !leaf.is_of_control && holders(leaf.node).take(WRAPPED_TEXT).all(|it| it.tag() != "label");
        let label = dialog.attribute("aria-label").map(plain);
        let prose: Vec<String> = leaves.into_iter().filter(is_prose).map(|leaf| leaf.words.clone()).collect();
        label.filter(|label| !prose.contains(label)).into_iter().chain(prose).collect()
    }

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

    /// The text that says which record this is. `None` if the element says it itself.
    fn title_of(self, record: Node<'a>) -> Option<&'r Leaf<'a>> {
        let is_first = self.reading.within(record).first().is_some_and(|leaf| self.element.contains(leaf.node));
        if is_first && self.element.tag() == "th" {
            return None;
        }
        let is_in_sublist = |leaf: &&Leaf| {
            let mut between = holders(leaf.node).take_while(|it| *it != record);
            is_first && between.any(|it| it.role() == Some("list") || it.role() == Some("menu"))
        };
        let mut leaves = self.reading.beside(self.element, record);
        leaves.retain(|leaf| !is_in_sublist(&leaf));
        let rank = |leaf: &&Leaf| {
            let is_tick_box = !leaf.is_written() && ElementKind::of(leaf.node).family == Family::Toggle;
            (is_stamp(leaf), !(leaf.is_written() && self.tells_apart(record, leaf)), leaf.is_of_control, is_tick_box)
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

    /// A scope with an id of its own says which part of the page it is, whatever stands above it.
    fn is_in_named_scope(self) -> bool {
        let names_it = |handle: Handle| handle.on(self.scope).is_some() && !names_a_slot(handle, self.scope);
        self.scope.is_element() && [Handle::TestId, Handle::Id].into_iter().any(names_it)
    }

    /// The headings, legends and labels that the element stands under, nearest first, without the page's own.
    fn titles(self) -> Vec<Title<'a>> {
        let level_of = |heading: Node| heading.tag().strip_prefix('h').and_then(|it| it.parse::<u8>().ok());
        // A heading does not stand under those of its own level.
        let own_level =
            std::iter::once(self.element).chain(self.element.ancestors().take(WRAPPED_TEXT)).find_map(level_of);
        let (mut titles, mut level) = (Vec::new(), own_level.unwrap_or(u8::MAX));
        // A control beside a heading's words belongs to that heading, whether it stands inside it or next to it.
        let around = self.element.ancestors().take(WRAPPED_TEXT + 1).find(|it| is_heading(*it) && it.tag() != "h1");
        let has_prose = |it: &Node| self.reading.beside(self.element, *it).iter().any(|leaf| !leaf.is_of_control);
        if let Some(heading) = around.filter(|it| is_control(self.element) && has_prose(it)) {
            titles.push(Title {
                words: self.words_of(heading),
                start: heading,
                holder: heading.parent().unwrap_or(heading),
            });
        }
        let (mut inner, is_settled) = (self.element, self.is_in_named_scope());
        for holder in holders(self.element).take_while(|it| !is_settled || self.scope.contains(*it)) {
            let earlier: Vec<Node> = holder.children().take_while(|child| child.id < inner.id).collect();
            for heading in earlier.into_iter().rev().filter_map(|sibling| self.heading_in(sibling)) {
                let own = level_of(heading);
                if own.is_none_or(|own| own < level) && heading.tag() != "h1" {
                    titles.push(Title { words: self.words_of(heading), start: heading, holder });
                }
                level = level.min(own.unwrap_or(level));
            }
            titles.extend(columns::headings_of(inner).into_iter().map(|heading| Title {
                words: plain(heading.text()),
                start: heading,
                holder,
            }));
            let label = holder.labels().first().cloned();
            let label =
                label.or_else(|| holder.attribute("title").filter(|_| holder.tag() == "iframe").map(String::from));
            titles.extend(label.map(|label| Title { words: plain(&label), start: holder, holder }));
            inner = holder;
        }
        titles.retain(|title| !title.words.is_empty());
        titles.dedup_by(|a, b| a.words == b.words);
        titles
    }

    /// Without the buttons and links that stand beside its own words.
    fn words_of(self, heading: Node<'a>) -> String {
        let prose = self.reading.within(heading).iter().filter(|leaf| !leaf.is_of_control && leaf.is_written());
        let words: String = prose.map(|leaf| leaf.words.as_str()).collect();
        let has_controls = self.reading.within(heading).iter().any(|leaf| leaf.is_of_control);
        if has_controls && !words.is_empty() { words } else { plain(heading.text()) }
    }

    /// The sibling if it is a heading, or the heading in a sibling that is only its wrapper.
    fn heading_in(self, sibling: Node<'a>) -> Option<Node<'a>> {
        let is_wrapper = || {
            !matches!(sibling.tag(), "section" | "article" | "fieldset" | "details" | "form" | "aside" | "nav" | "li")
                && std::iter::once(self.element).chain(self.element.ancestors()).all(|own| {
                    own.parent() != sibling.parent()
                        || own.tag() != sibling.tag()
                        || own.attribute("class") != sibling.attribute("class")
                })
                && self.reading.within(sibling).len() <= 2
        };
        let heading = if is_heading(sibling) {
            sibling
        } else {
            is_wrapper().then(|| sibling.descendants().find(|it| is_heading(*it)))??
        };
        (!heading.is_hidden()).then_some(heading)
    }

    fn main_heading(self) -> Option<String> {
        let is_it =
            |it: &Node| it.tag() == "h1" && !it.is_hidden() && it.id < self.element.id && !it.contains(self.element);
        Some(plain(self.reading.page.elements().filter(is_it).last()?.text()))
    }

    /// The texts just before and after it, nearest first on each side.
    fn neighbours(self) -> Vec<&'r Leaf<'a>> {
        let own: Vec<String> = self.reading.wording(self.element).all().map(plain).collect();
        let is_other = |leaf: &&Leaf| leaf.is_shown && !own.contains(&leaf.words);
        let earlier = self.reading.before(self.element).iter().rev().filter(is_other).take(NEIGHBOURS);
        earlier.chain(self.reading.after(self.element).iter().filter(is_other).take(NEIGHBOURS)).collect()
    }

    /// Whether these words stand before the element, with no nearer title in between, though no longer as a title.
    fn follows(self, words: &str, nearest: Option<&Title>) -> bool {
        let since = nearest.map_or(0, |title| title.start.id);
        let mut earlier = self.reading.before(self.element).iter().rev().take_while(|leaf| leaf.node.id >= since);
        earlier.any(|leaf| leaf.words == words && !holders(leaf.node).take(WRAPPED_TEXT).any(is_heading))
    }

    /// The nearest holder that has prose besides the element, and the first of that prose, if it is one small entry.
    fn caption(self, counts: fn(&Leaf) -> bool) -> Option<(Node<'a>, &'r Leaf<'a>)> {
        let mut inside =
            holders(self.element).take_while(|it| !it.contains(self.scope) && !matches!(it.tag(), "main" | "body"));
        let prose = |holder| {
            let mut leaves = self.reading.beside(self.element, holder);
            leaves.retain(|leaf| counts(leaf) && !self.reading.is_stock_label(leaf));
            Some((holder, *leaves.iter().find(|leaf| !leaf.is_of_control)?, leaves.len()))
        };
        let (holder, first, size) = inside.find_map(prose)?;
        let is_field_label = holders(first.node).take(WRAPPED_TEXT).any(|it| it.tag() == "label");
        (size <= SMALL_HOLDER && !is_field_label).then_some((holder, first))
    }
}

/// Entries are named by their first texts.
struct Entry<'r> {
    name: &'r str,
    others: Vec<&'r str>,
}

struct Title<'a> {
    words: String,
    start: Node<'a>,
    holder: Node<'a>,
}

fn is_same_dialog(old: Spot, new: Spot) -> bool {
    // Markup may not say that something is a dialog, so the other page's words are looked for around the element.
    let is_around = |asked: &[String], spot: Spot| {
        let near = holders(spot.element).take_while(|it| !matches!(it.tag(), "main" | "body")).last();
        near.zip(asked.first()).is_some_and(|(near, title)| spot.reading.holds(near, title))
    };
    match (old.dialog(), new.dialog()) {
        (None, None) => true,
        (Some(dialog), None) => is_around(&old.question_of(dialog), new),
        (None, Some(dialog)) => is_around(&new.question_of(dialog), old),
        (Some(before), Some(now)) => {
            let (before, now) = (old.question_of(before), new.question_of(now));
            let kept = before.iter().filter(|words| now.contains(words)).count();
            let needed = if before.len() <= SHORT_PROSE { before.len() } else { before.len().div_ceil(2) };
            kept >= needed && before.first().is_none_or(|title| now.contains(title))
        }
    }
}

fn is_same_record(old: Spot, new: Spot, is_vouched: bool) -> bool {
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
fn is_in_other_entry(old: Spot, new: Spot) -> bool {
    let now = new.entries();
    old.entries().iter().any(|was| now.iter().any(|is| was.others.contains(&is.name) && is.others.contains(&was.name)))
}

fn has_same_titles<'a>(old: Spot<'_, 'a>, new: Spot<'_, 'a>) -> bool {
    let column = |spot: Spot| {
        let mut cells = std::iter::once(spot.element).chain(spot.element.ancestors());
        cells.find_map(|cell| Some(plain(columns::headings_of(cell).first()?.text()))).filter(|words| !words.is_empty())
    };
    // Headings stand side by side, so every cell follows them all.
    if column(old).zip(column(new)).is_some_and(|(before, now)| before != now) {
        return false;
    }
    let (before, now) = without_added_labels([old, new]);
    let is_under = |titles: &[Title], title: &Title| titles.iter().any(|it| it.words == title.words);
    let lost = before.first().filter(|it| !is_under(&now, it) && !new.follows(&it.words, now.first()));
    let gained = now.first().filter(|it| !is_under(&before, it) && !old.follows(&it.words, before.first()));
    // A heading may come or go, if the element took a neighbour along and no known section has taken it in.
    let keeps_company = |within: Option<&Title>| {
        let is_inside =
            |leaf: &&Leaf| within.is_none_or(|it| it.holder.contains(leaf.node) && leaf.node.id > it.start.id);
        let is_prose_or_control = |leaf: &&Leaf| !holders(leaf.node).take(WRAPPED_TEXT).any(is_heading);
        let neighbours = old.neighbours();
        let kept = new.neighbours().into_iter().filter(is_inside).filter(is_prose_or_control);
        kept.into_iter().any(|leaf| neighbours.iter().any(|it| it.words == leaf.words))
    };
    let is_same_section = match (lost, gained) {
        (None, None) => true,
        (Some(_), Some(_)) => false,
        (Some(lost), None) => !new.reading.shows(&lost.words) && keeps_company(None),
        (None, Some(gained)) => {
            !old.reading.page.elements().any(|it| is_heading(it) && plain(it.text()) == gained.words)
                && keeps_company(Some(gained))
        }
    };
    let has_one_more = |titles: &[Title], others: &[Title], spot: Spot| {
        titles.iter().any(|it| !is_under(others, it) && !spot.reading.shows(&it.words))
    };
    let is_one_replaced = has_one_more(&before, &now, new) && has_one_more(&now, &before, old);
    is_same_section && !is_one_replaced && is_same_page(old, new)
}

/// A label that nobody sees, given to a part that had none, does not make it another part. One that gave way to another does.
fn without_added_labels<'a>(spots: [Spot<'_, 'a>; 2]) -> (Vec<Title<'a>>, Vec<Title<'a>>) {
    let mut titles = spots.map(Spot::titles);
    let is_only_on = |side: usize, title: &Title| {
        let other = spots[1 - side].reading;
        let is_labelled_so = |it: Node| it.attribute("aria-label").is_some_and(|label| plain(label) == title.words);
        !other.shows(&title.words) && !other.page.elements().any(is_labelled_so)
    };
    let has_own = [0, 1].map(|side| titles[side].iter().any(|title| is_only_on(side, title)));
    for side in [0, 1].into_iter().filter(|side| !has_own[1 - side]) {
        let is_unseen = |title: &Title| {
            let mut written = spots[side].reading.leaves().iter().filter(|it| it.is_shown && it.is_written());
            title.start == title.holder && written.all(|leaf| leaf.words != title.words)
        };
        titles[side].retain(|title| !(is_unseen(title) && is_only_on(side, title)));
    }
    titles.into()
}

/// A main heading may be reworded over a page that is otherwise as it was, unless the element was renamed with it.
fn is_same_page(old: Spot, new: Spot) -> bool {
    let (Some(before), Some(now)) = (old.main_heading(), new.main_heading()) else { return true };
    let is_still_shown = new.reading.leaves().iter().any(|it| it.is_shown && !it.is_of_control && it.words == before);
    if before == now || is_still_shown {
        return true;
    }
    // An order's number differs from run to run, unless the element is numbered with it.
    if without_numbers(&before) == without_numbers(&now) {
        let numbers = |spot: Spot| {
            let names = [Handle::TestId, Handle::Id].map(|handle| handle.of(spot.element).unwrap_or_default());
            names.concat().replace(|c: char| !c.is_ascii_digit(), "")
        };
        return numbers(old).is_empty() || numbers(old) == numbers(new);
    }
    let content = holders(old.element).find(|it| matches!(it.tag(), "main" | "body"));
    let leaves = content.map(|it| old.reading.beside(old.element, it)).unwrap_or_default();
    let kept = leaves.iter().filter(|leaf| new.reading.shows(&leaf.words)).count();
    kept >= KEPT_UNDER_NEW_TITLE && kept * 2 > leaves.len() && !has_other_name(old.element, new.element)
}

fn has_same_caption(old: Spot, new: Spot) -> bool {
    let is_unseen = |spot: Spot| spot.caption(|_| true).is_some_and(|(_, leaf)| leaf.is_unseen());
    let counts: fn(&Leaf) -> bool = if is_unseen(old) == is_unseen(new) { |_| true } else { |leaf| !leaf.is_unseen() };
    let Some(((_, before), (holder, now))) = old.caption(counts).zip(new.caption(counts)) else { return true };
    let is_title = |leaf: &Leaf| holders(leaf.node).take(WRAPPED_TEXT).any(|it| it.tag() == "h1");
    let is_entry = is_stamp(before) && is_stamp(now) && control_of(old.element).is_none();
    // A new badge after the element is nearer in the markup, but the caption is still what leads up to it.
    let leads_up = |spot: Spot| {
        spot.reading.before(spot.element).iter().rfind(|it| it.is_shown).is_some_and(|it| it.words == before.words)
    };
    let has_only_a_new_neighbour =
        leads_up(old) && leads_up(new) && !old.reading.shows(&now.words) && !is_control(old.element);
    is_entry
        || has_only_a_new_neighbour
        || before.words == now.words
        || new.reading.holds(holder, &before.words)
        || is_title(before)
}
