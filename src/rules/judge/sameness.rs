//! Whether two elements say the same, wherever they stand: by their words, their content, their icon or their place.

use super::answer::{Doubt, Ground};
use super::handles::{self, Handle};
use super::looks::{Icon, IconChange, Place, has_own_icon};
use super::reading::{control_of, is_control};
use super::successor::Pages;
use super::vetoes;
use super::wording::{Rewording, plain, without_numbers};
use crate::web::page::Node;
use crate::web::relocate::generated::is_generated;
use crate::web::relocate::{is_field, is_presentational, is_state};

/// A container with no more texts than this has to keep them all.
const FEW_TEXTS: usize = 3;
/// The percentage of its texts that a larger container has to keep.
const KEPT_CONTENT: usize = 70;
/// How many times as many texts a container may hold before it is rather something that holds the old one.
const MOST_GROWTH: usize = 2;

impl<'a> Pages<'a> {
    /// By its words; or else by what it holds, its icon or its place.
    pub fn says_the_same(&self, old: Node<'a>, new: Node<'a>) -> Result<Ground, Doubt> {
        let (before, now) = (self.readings[0].wording(old), self.readings[1].wording(new));
        let reworded = || Doubt::Unproven("its words changed, and it kept no test id, id, field name or link target");
        // A bare number says nothing of what it counts, and data differs from run to run.
        let shows_data = control_of(old).is_none() && before.text.contains(char::is_numeric);
        let is_bare = shows_data && !before.main().contains(char::is_alphabetic);
        let is_same_but_for_data = without_numbers(&plain(&before.text)) == without_numbers(&plain(&now.text))
            && before.text.contains('+') == now.text.contains('+');
        let is_container = !is_control(old) && self.readings[0].within(old).len() > 1;
        match before.compare(&now) {
            Rewording::Same if !is_bare => Ok(Ground::Words),
            _ if is_container
                && (before.has_same_label(&now) || self.holds_the_same(old, new) || self.has_same_prose(old, new)) =>
            {
                Ok(Ground::Content)
            }
            _ if shows_data && is_same_but_for_data && self.has_same_caption(old, new) => Ok(Ground::Place),
            Rewording::Wordless => self.looks_the_same(old, new),
            Rewording::Same | Rewording::Changed => Err(reworded()),
        }
    }

    fn holds_the_same(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let texts = |side: usize, holder| -> Vec<String> {
            let shown = self.readings[side].within(holder).iter().filter(|leaf| leaf.is_shown || holder.is_hidden());
            shown.map(|leaf| leaf.words.clone()).collect()
        };
        let (before, now) = (texts(0, old), texts(1, new));
        let kept = before.iter().filter(|words| now.contains(words)).count();
        let needed = if before.len() <= FEW_TEXTS { before.len() } else { (before.len() * KEPT_CONTENT).div_ceil(100) };
        before.first().is_some_and(|title| now.contains(title))
            && kept >= needed
            && now.len() <= before.len() * MOST_GROWTH
    }

    /// A notice is the same one whatever its button to close it says.
    fn has_same_prose(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let [before, now] = [(0, old), (1, new)].map(|(side, holder)| {
            let prose = self.readings[side].within(holder).iter().filter(|leaf| leaf.is_shown && !leaf.is_of_control);
            prose.map(|leaf| leaf.words.as_str()).collect::<Vec<_>>()
        });
        let controls = |holder: Node| holder.descendants().filter(|it| is_control(*it)).count();
        // A link to a page may be what names a row.
        let names_a_page = old.descendants().any(|it| Handle::LinkTarget.on(it).is_some());
        !before.is_empty() && before == now && !names_a_page && controls(old) == 1 && controls(new) <= 1
    }

    fn has_same_caption(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let caption = Place::of(&self.readings[0], old).before;
        // A new badge may stand between them, if the value is the very same.
        let mut known = self.readings[1]
            .before(new)
            .iter()
            .rev()
            .filter(|it| it.is_shown)
            .take(2)
            .skip_while(|it| !self.readings[0].shows(&it.words));
        caption == Place::of(&self.readings[1], new).before
            || (old.text() == new.text() && known.next().is_some_and(|it| Some(without_numbers(&it.words)) == caption))
    }

    fn looks_the_same(&self, old: Node<'a>, new: Node<'a>) -> Result<Ground, Doubt> {
        let (before, now) = (self.readings[0].wording(old), self.readings[1].wording(new));
        let (here, there) = (Place::of(&self.readings[0], old), Place::of(&self.readings[1], new));
        // The text before a field is its label in all but markup.
        let is_captioned = |place: &Place, words: &str| place.before == Some(without_numbers(&plain(words)));
        let is_in_place = match (before.is_empty(), now.is_empty()) {
            (true, true) => here == there && old.role() == new.role().filter(|_| is_control(old)).or(old.role()),
            (true, false) => is_field(old) && (here == there || is_captioned(&here, now.main())),
            (false, _) => is_field(old) && is_captioned(&there, before.main()),
        };
        let is_only_restyled = || {
            let has_handle = |it: Node| [Handle::TestId, Handle::Id].iter().any(|handle| handle.on(it).is_some());
            self.is_restyled() && !(has_handle(old) && has_handle(new)) && [old, new].into_iter().all(has_own_icon)
        };
        match Icon::of(old).compare(&Icon::of(new)) {
            // One cross clears a field, and another closes a notice.
            IconChange::Same
                if here.before != there.before && vetoes::has_other_name(old, new) && !is_only_restyled() =>
            {
                Err(Doubt::Unproven("it has the same icon, but another name and other neighbours"))
            }
            IconChange::Same => Ok(Ground::Icon),
            IconChange::Swapped => Err(Doubt::Against("it has another icon".to_owned())),
            IconChange::Unknown if !is_in_place && self.has_its_own_classes(old, new) => Ok(Ground::Classes),
            IconChange::Unknown if !is_in_place => {
                Err(Doubt::Unproven("it has no words to compare, and neither the same icon nor the same neighbours"))
            }
            IconChange::Unknown if old.tag() != "input" && !is_field(old) && vetoes::has_other_name(old, new) => {
                Err(Doubt::Unproven("it has no words, and stands in the same place under another name"))
            }
            IconChange::Unknown => Ok(Ground::Place),
        }
    }

    /// A control that shows no text, with the same classes, which no other has in the part that the locator singles out.
    fn has_its_own_classes(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let names = |it: Node<'a>| -> Vec<&str> {
            it.classes().filter(|class| !is_presentational(class) && !is_state(class) && !is_generated(class)).collect()
        };
        let is_alone = |side: usize, own: Node<'a>| {
            let mut others = self.scopes[side].descendants().filter(|it| *it != own && !it.is_hidden());
            is_control(own) && own.text().is_empty() && others.all(|it| names(it) != names(own))
        };
        self.readings[0].wording(old).is_empty()
            && !names(old).is_empty()
            && names(old) == names(new)
            && !vetoes::has_other_name(old, new)
            && is_alone(0, old)
            && is_alone(1, new)
    }

    /// An entry that begins with the same texts, and has others after them in elements of their own.
    pub(super) fn has_only_more_details(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let [before, now] = [(0, old), (1, new)].map(|(side, entry)| {
            let written = self.readings[side].within(entry).iter().filter(|leaf| leaf.is_shown && leaf.is_written());
            written.map(|leaf| leaf.words.as_str()).collect::<Vec<_>>()
        });
        // A search splits a text where it marks the match.
        let whole = before.concat();
        let mut rests = now.iter().scan(whole.as_str(), |rest, words| {
            *rest = rest.strip_prefix(words)?;
            Some(*rest)
        });
        matches!(old.role(), Some("option" | "listitem" | "row" | "article")) && rests.any(str::is_empty)
    }

    /// What speaks against an element whose words changed, whatever it kept.
    pub fn turned(&self, old: Node<'a>, new: Node<'a>) -> Option<String> {
        let (before, now) = (self.readings[0].wording(old), self.readings[1].wording(new));
        let is_short = |holder: Node<'a>| is_control(holder) || self.readings[0].within(holder).len() <= 1;
        if let Some(handle) = handles::redirected(old, new) {
            Some(format!("both its words and its {handle} changed"))
        } else if vetoes::is_another_button(old, new) && !before.overlaps(&now) && !self.is_restyled() {
            Some("both its words and its style changed".to_owned())
        } else if vetoes::is_in_other_state(old, new) {
            Some("it is in its other state".to_owned())
        } else if is_short(old)
            && !now.is_empty()
            && !before.is_empty()
            && vetoes::turns_meaning(before.main(), now.main())
            && !(self.kept_handle(old, new) == Some(Handle::LinkTarget)
                && vetoes::only_widens_a_view(old, before.main(), now.main()))
        {
            Some("its new words seem to mean something else".to_owned())
        } else {
            None
        }
    }
}
