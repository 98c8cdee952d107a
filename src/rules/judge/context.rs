//! Whether two elements stand in the same dialog, the same row or card, and under the same headings.

use super::handles::{Handle, names_a_slot};
use super::reading::{Leaf, Reading, control_of, holders, is_control};
use super::records::{is_in_other_entry, is_same_record};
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
/// Fewer words than this are a caption, which any section may have.
const SHORTEST_SENTENCE: usize = 5;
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
    } else if !(has_same_titles(old, new) && has_same_caption(old, new) || is_in_same_sentence(old, new)) {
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

/// A marked part of a long sentence is known by that sentence, whatever its section is called now.
fn is_in_same_sentence(old: Spot, new: Spot) -> bool {
    let sentence = |spot: Spot| {
        let is_prose = |it: &Node| words(&it.own_text()).len() >= SHORTEST_SENTENCE;
        let parent = spot.element.parent().filter(|it| is_prose(it) && control_of(spot.element).is_none());
        parent.filter(|it| spot.reading.twins(*it, spot.reading.page.root()).is_empty()).map(|it| plain(it.text()))
    };
    sentence(old).is_some_and(|before| sentence(new) == Some(before)) && is_same_page(old, new)
}

fn is_heading(element: Node) -> bool {
    ElementKind::of(element).family == Family::Heading || element.tag() == "summary"
}

/// A heading with one thing beside it, or with a byline.
fn is_title_bar(leaves: &[Leaf]) -> bool {
    let is_small = |leaf: &Leaf| holders(leaf.node).take(SMALL_HOLDER).any(|it| matches!(it.tag(), "small" | "time"));
    leaves.iter().filter(|leaf| !is_small(leaf)).count() <= 2
}

pub fn has_class_word(element: Node, ending: &regex::Regex) -> bool {
    element.classes().any(|class| ending.is_match(class))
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
                && is_title_bar(self.reading.within(sibling))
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
pub fn is_same_page(old: Spot, new: Spot) -> bool {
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
    let is_entry = before.is_stamp() && now.is_stamp() && control_of(old.element).is_none();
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
