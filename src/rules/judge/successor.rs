//! Whether an element of the failing page is the one that a green run hit, and what shows it.

use super::answer::{Doubt, Ground};
use super::context::{self, Move, Spot};
use super::handles::{self, Handle};
use super::looks::{Icon, IconChange, Place, has_own_icon};
use super::reading::{Reading, control_of, is_control};
use super::renaming::{Renaming, is_restyled};
use super::vetoes;
use super::wording::{Rewording, plain, without_numbers};
use crate::web::page::{Node, NodeId, Page};
use crate::web::relocate::generated::is_generated;
use crate::web::relocate::matcher::kind::{ElementKind, Family};
use crate::web::relocate::matcher::{self, Matcher, Ranking, Verdict};
use crate::web::relocate::{is_field, is_presentational, is_state};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

/// A container with no more texts than this has to keep them all.
const FEW_TEXTS: usize = 3;
/// The percentage of its texts that a larger container has to keep.
const KEPT_CONTENT: usize = 70;
/// How many times as many texts a container may hold before it is rather something that holds the old one.
const MOST_GROWTH: usize = 2;
/// A row or a card has no more elements than this.
const SMALL_SCOPE: usize = 60;

/// The page of the green run and the failing one. Each pair of values is the old page's, then the new page's.
pub struct Pages<'a> {
    pub matcher: Matcher<'a>,
    readings: [Reading<'a>; 2],
    scopes: [Node<'a>; 2],
    successors: RefCell<HashMap<NodeId, Option<(Node<'a>, Ground)>>>,
    renaming: OnceCell<Renaming<'a>>,
    is_restyled: OnceCell<bool>,
}

impl<'a> Pages<'a> {
    pub fn new(old: &'a Page, new: &'a Page) -> Self {
        Self {
            matcher: Matcher::new(old, new),
            readings: [old, new].map(Reading::new),
            scopes: [old.root(), new.root()],
            successors: RefCell::default(),
            renaming: OnceCell::new(),
            is_restyled: OnceCell::new(),
        }
    }

    /// For a locator whose working links single out one element on each page.
    pub fn within(self, scopes: Option<[Node<'a>; 2]>) -> Self {
        Self { scopes: scopes.unwrap_or(self.scopes), ..self }
    }

    /// The one element that is proven to be `old`. A score only chooses among elements that each have the evidence.
    pub fn successor(&self, old: Node<'a>) -> Option<(Node<'a>, Ground)> {
        if let Some(known) = self.successors.borrow().get(&old.id) {
            return *known;
        }
        let ranking = self.matcher.rank(old);
        let favourite =
            if ranking.verdict == Verdict::Found { ranking.candidates.first().map(|it| it.node) } else { None };
        let mut candidates: Vec<Node> = ranking.candidates.iter().map(|it| it.node).collect();
        // In a long table, the ranking may not get as far as the row that the locator has singled out.
        let scoped = self.scopes[1].descendants().take(if self.scopes[1].is_element() { SMALL_SCOPE } else { 0 });
        candidates.extend(scoped.filter(|it| it.tag() == old.tag() && !candidates.contains(it)).collect::<Vec<_>>());
        candidates.retain(|new| self.scopes[1].contains(*new));
        let mut proven: Vec<_> =
            candidates.into_iter().filter_map(|new| Some((new, self.compare_alone(old, new).ok()?))).collect();
        if proven.is_empty() {
            let heirs = self.renaming().heirs(old).filter(|new| self.scopes[1].contains(*new)).take(SMALL_SCOPE);
            proven = heirs.filter_map(|new| Some((new, self.compare(old, new).ok()?))).collect();
        }
        let are_nested = |a: Node, b: Node| a.contains(b) || b.contains(a);
        let chosen = if let Some(favourite) = favourite.filter(|it| self.scopes[1].contains(*it)) {
            proven.iter().find(|(new, _)| are_nested(*new, favourite)).copied()
        } else {
            let by_handle: Vec<_> = proven.iter().filter(|(new, _)| self.kept_handle(old, *new).is_some()).collect();
            let best = if by_handle.is_empty() { proven.iter().collect() } else { by_handle };
            best.first().filter(|(first, _)| best.iter().all(|(other, _)| are_nested(*first, *other))).map(|it| **it)
        };
        let chosen = chosen.map(|it| self.control_with(old, it.0).unwrap_or(it));
        self.successors.borrow_mut().insert(old.id, chosen);
        chosen
    }

    /// Where a text has become a control, that is the element, and not its caption or what wraps it.
    fn control_with(&self, old: Node<'a>, proven: Node<'a>) -> Option<(Node<'a>, Ground)> {
        let was_plain = control_of(old).is_none() && !old.descendants().any(is_control);
        let layers = control_of(proven).into_iter().chain(proven.descendants().filter(|it| is_control(*it)));
        let mut alike = layers.filter(|it| was_plain && old.tag() != proven.tag() && it.text() == proven.text());
        alike.find_map(|control| Some((control, self.compare_alone(old, control).ok()?)))
    }

    /// Whether `old` lives on in plain sight, so that the first of its locator's `matches` is only a hidden twin.
    pub fn is_hidden_twin(&self, old: Node<'a>, matches: &[Node<'a>]) -> bool {
        let Some((shown, _)) = self.successor(old).filter(|(it, _)| !it.is_hidden()) else { return false };
        // Words alone are not enough: a link may have moved into a menu whose button has the same words.
        matches.contains(&shown)
            || self.kept_handle(old, shown).is_some()
            || matches.first().is_some_and(|hidden| self.matcher.other_identity(old, *hidden).is_some())
    }

    /// The matcher's ranking, in which an element counts as found only if it is proven.
    pub fn rank(&self, old: Node<'a>) -> Ranking<'a> {
        let mut ranking = self.matcher.rank(old);
        let proven = self.successor(old).and_then(|(new, _)| ranking.candidates.iter().position(|it| it.node == new));
        if let Some(place) = proven {
            ranking.candidates[..=place].rotate_right(1);
            ranking.candidates[0].doubt = None;
            ranking.verdict = Verdict::Found;
        } else if ranking.verdict == Verdict::Found {
            let best = &mut ranking.candidates[0];
            best.doubt = self.prove(old, best.node).err().map(|doubt| doubt.told());
            ranking.verdict = Verdict::Ambiguous;
        }
        ranking
    }

    /// `new` may be the successor itself, or a wrapper or a part of it that has the evidence too.
    pub fn prove(&self, old: Node<'a>, new: Node<'a>) -> Result<Ground, Doubt> {
        match self.successor(old) {
            Some((proven, ground)) if proven == new => Ok(ground),
            Some((proven, _)) if proven.contains(new) || new.contains(proven) => {
                // A text may have become something to click on.
                let is_same_text = control_of(old).is_none() && old.tag() == new.tag() && proven.text() == new.text();
                let is_same_control = is_same_text || control_of(proven) == control_of(new);
                self.compare(old, new).ok().filter(|_| is_same_control).ok_or_else(|| Doubt::another(proven))
            }
            Some((proven, _)) => Err(Doubt::another(proven)),
            None => self.compare(old, new).and(Err(Doubt::Tied)),
        }
    }

    /// The evidence for one pair, with what the rest of the change proves.
    fn compare(&self, old: Node<'a>, new: Node<'a>) -> Result<Ground, Doubt> {
        match self.compare_alone(old, new) {
            Err(Doubt::Unproven(_)) if self.follows_rule(old, new) => Ok(Ground::Rule),
            Err(Doubt::Against(_)) if self.is_settled_by_rule(old, new) => Ok(Ground::Rule),
            proof => proof,
        }
    }

    pub(super) fn renaming(&self) -> &Renaming<'a> {
        let is_certain = |old, new| {
            matches!(self.says_the_same(old, new), Ok(Ground::Words | Ground::Content | Ground::Icon))
                && self.matcher.counterpart(old) == Some(new)
        };
        self.renaming.get_or_init(|| Renaming::learn(self.readings[0].page, self.readings[1].page, &is_certain))
    }

    /// A class names a kind of element, so it stands in only for words that were never there.
    fn follows_rule(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let is_reworded = self.readings[0].wording(old).compare(&self.readings[1].wording(new)) == Rewording::Changed;
        let is_named = if is_reworded {
            self.renaming().keeps_handle(old, new)
                && [Handle::TestId, Handle::Id].into_iter().all(|handle| !handles::names_a_slot(handle, old))
        } else {
            self.renaming().heirs(old).any(|heir| heir == new)
        };
        is_named && !vetoes::has_turned_name(old, new) && Icon::of(old).compare(&Icon::of(new)) != IconChange::Swapped
    }

    /// Parts of a drawing are all alike, but the rule gives each its own heir.
    fn is_settled_by_rule(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let is_elsewhere = |rival: Node<'a>| {
            self.renaming().heirs(rival).next().is_some() && self.renaming().heirs(rival).all(|heir| heir != new)
        };
        matches!(self.matcher.objection(old, new), Some(matcher::Doubt::Contested(_)))
            && self.matcher.rival_for(old, new).is_some_and(is_elsewhere)
            && context::moved(self.spot(0, old), self.spot(1, new), false).is_none()
            && self.follows_rule(old, new)
            && self.turned(old, new).is_none()
    }

    fn compare_alone(&self, old: Node<'a>, new: Node<'a>) -> Result<Ground, Doubt> {
        let (objection, handle) = (self.objection(old, new), self.kept_handle(old, new));
        if let Some(other) = self.matcher.other_identity(old, new).or_else(|| self.stood_before(old, new, handle)) {
            return Err(Doubt::Another(format!("it already stood on the old page, as {}", other.as_code())));
        }
        let is_favourite = || self.matcher.counterpart(old) == Some(new);
        let is_of_its_kind = ElementKind::of(old).family == ElementKind::of(new).family
            || (is_control(old) && is_control(new))
            || self.is_only_marked_up_anew(old, new);
        let is_other_kind = objection == Some(matcher::Doubt::OtherPart) || !(is_of_its_kind || is_favourite());
        if is_other_kind && self.may_have_become_control(old, new) {
            return Err(Doubt::Against("it is another kind of element, with only some of the words".to_owned()));
        } else if is_other_kind {
            return Err(Doubt::Another("it is another kind of element".to_owned()));
        }
        let is_vouched = handle.is_some_and(|handle| self.vouches_for_move(handle, old, new));
        match (context::moved(self.spot(0, old), self.spot(1, new), is_vouched), objection) {
            (Some(Move::Record), Some(matcher::Doubt::OtherRecord)) => {
                return Err(Doubt::Another("it is in another row or card".to_owned()));
            }
            (moved @ (None | Some(Move::Section | Move::Sibling)), objection)
                if objection.is_none_or(is_about_place)
                    && (self.is_restyled() || (moved.is_none() && (control_of(old).is_none() || handle.is_some())))
                    && self.has_outlived_layout(old, new) => {}
            (Some(moved), _) => return Err(Doubt::Against(moved.told().to_owned())),
            (None, Some(matcher::Doubt::Weak)) if !is_vouched && !self.scopes[1].is_element() => {
                let is_turned = self.says_the_same(old, new).err().and_then(|_| self.turned(old, new));
                return Err(is_turned.map_or(Doubt::Unproven("too little else agrees"), Doubt::Against));
            }
            (None, Some(matcher::Doubt::Contested(_))) if self.outshows_its_rival(old, new) => {}
            (None, Some(objection)) if !is_vouched && self.heeds(objection) => {
                return Err(Doubt::Against(self.matcher.explain(objection)));
            }
            _ => {}
        }
        if vetoes::has_turned_name(old, new) {
            return Err(Doubt::Against("its new id or name seems to mean something else".to_owned()));
        }
        self.says_the_same(old, new).or_else(|doubt| match self.turned(old, new) {
            Some(veto) => Err(Doubt::Against(veto)),
            None => match handle {
                Some(handle) if handles::names_a_slot(handle, old) => {
                    Err(Doubt::Unproven("its words changed, and the name that it kept is only that of a place"))
                }
                handle => handle.map(Ground::Handle).ok_or(doubt),
            },
        })
    }

    /// The matcher's, but a score alone does not give the element to a rival when only `old` says what it says.
    fn objection(&self, old: Node<'a>, new: Node<'a>) -> Option<matcher::Doubt> {
        let says_it = |it: Node<'a>| self.says_the_same(it, new) == Ok(Ground::Words);
        match self.matcher.rival_for(old, new) {
            Some(rival) if says_it(old) && !says_it(rival) => self.matcher.objection_to_place(old, new),
            _ => self.matcher.objection(old, new),
        }
    }

    /// A text may become a heading, and what only a script made clickable may become a real control.
    fn is_only_marked_up_anew(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let [before, now] = [old, new].map(|it| ElementKind::of(it).family);
        let was_text = matches!(before, Family::Plain | Family::Heading) || old.tag() == "li";
        let is_alone = |side: usize, it: Node<'a>| self.readings[side].twins(it, self.scopes[side]).is_empty();
        was_text
            && control_of(old).is_none()
            && (matches!(now, Family::Plain | Family::Heading) || (now == Family::Control && before != Family::Heading))
            && matches!(self.says_the_same(old, new), Ok(Ground::Words | Ground::Icon))
            && is_alone(0, old)
            && is_alone(1, new)
    }

    /// No other element has these words on either page. That is enough in a new design, which moves everything. Under
    /// the same headings it is also enough for a text, and for a control that kept a handle.
    fn has_outlived_layout(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let is_alone = |side: usize, it: Node<'a>| self.readings[side].twins(it, it.page.root()).is_empty();
        self.says_the_same(old, new) == Ok(Ground::Words)
            && (is_control(old) == is_control(new) || self.is_only_marked_up_anew(old, new))
            && is_alone(0, old)
            && is_alone(1, new)
            && !context::has_changed_section(self.spot(0, old), self.spot(1, new))
    }

    fn is_restyled(&self) -> bool {
        *self.is_restyled.get_or_init(|| is_restyled(self.readings[0].page, self.readings[1].page))
    }

    /// As a plain tab "Request headers" may be the button "Headers" now.
    fn may_have_become_control(&self, old: Node<'a>, new: Node<'a>) -> bool {
        control_of(old).is_none()
            && is_control(new)
            && self.readings[0].wording(old).overlaps(&self.readings[1].wording(new))
    }

    /// The one control that shows a part of the element's words, or these and more, and that the old page lacked.
    pub fn namesake(&self, old: Node<'a>) -> Option<Node<'a>> {
        let shown = self.scopes[1].descendants().filter(|it| self.is_restyled() && !it.is_hidden());
        let mut fitting = shown.filter(|new| self.may_have_become_control(old, *new));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// The controls of one row score alike, but the new one has this element's picture or handle, and not the rival's.
    fn outshows_its_rival(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let change = |from: Node| Icon::of(from).compare(&Icon::of(new));
        self.matcher.rival_for(old, new).is_some_and(|rival| {
            let is_not_rivals = |handle: Handle| handle.of(rival) != handle.of(new);
            (change(old) == IconChange::Same && change(rival) == IconChange::Swapped)
                || (self.kept_handle(old, new).is_some_and(is_not_rivals) && self.says_the_same(rival, new).is_err())
        })
    }

    /// Another element of the old page that has the new one's id, or that has its words while no more elements do now.
    fn stood_before(&self, old: Node<'a>, new: Node<'a>, kept: Option<Handle>) -> Option<Node<'a>> {
        let others =
            || old.page.elements().filter(|it| !it.contains(old) && !old.contains(*it) && it.tag() == new.tag());
        let bearer = [Handle::TestId, Handle::Id].into_iter().find_map(|handle| {
            let value =
                handle.on(new).filter(|_| handle.on(old) != handle.on(new) && handles::is_its_alone(handle, new))?;
            others().find(|other| handle.on(*other).as_ref() == Some(&value))
        });
        let now = self.readings[1].wording(new);
        let says_it = |it: &Node| self.readings[0].wording(*it).compare(&now) == Rewording::Same;
        bearer.or_else(|| {
            let is_reworded = kept.is_none() && self.readings[0].wording(old).compare(&now) != Rewording::Same;
            let is_seen_alike = |it: &Node| it.is_hidden() == new.is_hidden();
            let namesakes: Vec<Node> =
                others().take_while(|_| is_reworded).filter(is_seen_alike).filter(says_it).collect();
            namesakes.first().copied().filter(|_| namesakes.len() > self.readings[1].twins(new, new.page.root()).len())
        })
    }

    /// Billing and shipping forms have fields of the same name and label, so there the section has to agree.
    fn vouches_for_move(&self, handle: Handle, old: Node<'a>, new: Node<'a>) -> bool {
        let is_reworded =
            || self.readings[0].wording(old).compare(&self.readings[1].wording(new)) == Rewording::Changed;
        handles::is_its_alone(handle, old)
            && handles::is_its_alone(handle, new)
            && !vetoes::has_other_name(old, new)
            && (handle != Handle::FieldName || is_reworded())
    }

    /// Members that say the same as each other, as each row's button does, may stand in any row.
    pub(super) fn compare_members(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let is_same = self.says_the_same(old, new).is_ok()
            || self.kept_handle(old, new).is_some()
            || self.has_only_more_details(old, new)
            || self.follows_rule(old, new);
        is_same
            && match context::moved(self.spot(0, old), self.spot(1, new), false) {
                None => true,
                Some(Move::Record) => !self.readings[0].twins(old, old.page.root()).is_empty(),
                // A sibling list would not have the same data.
                Some(Move::Sibling) => control_of(old).is_none() && self.says_the_same(old, new) == Ok(Ground::Words),
                Some(_) => false,
            }
    }

    /// An entry that begins with the same texts, and has others after them in elements of their own.
    fn has_only_more_details(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let [before, now] = [(0, old), (1, new)].map(|(side, entry)| {
            let written = self.readings[side].within(entry).iter().filter(|leaf| leaf.is_shown && leaf.is_written());
            written.map(|leaf| leaf.words.as_str()).collect::<Vec<_>>()
        });
        // A search splits a text where it marks the match.
        let is_start = |count: usize| now[..count].concat() == before.concat();
        matches!(old.role(), Some("option" | "listitem" | "row" | "article")) && (1..=now.len()).any(is_start)
    }

    /// Inside a scope, the locator's working links have settled which part of the page it is.
    fn heeds(&self, objection: matcher::Doubt) -> bool {
        let is_of_company = !matches!(objection, matcher::Doubt::Another(_) | matcher::Doubt::Contested(_));
        !(is_of_company && self.scopes[1].is_element())
    }

    fn spot(&self, side: usize, element: Node<'a>) -> Spot<'_, 'a> {
        let scope = Some(self.scopes[side]).filter(|scope| scope.contains(element));
        Spot { reading: &self.readings[side], element, scope: scope.unwrap_or(element.page.root()) }
    }

    pub fn kept_handle(&self, old: Node<'a>, new: Node<'a>) -> Option<Handle> {
        handles::kept(self.readings.each_ref(), old, new)
    }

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
        !before.is_empty() && before == now && controls(old) == 1 && controls(new) <= 1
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

    /// What speaks against an element whose words changed, whatever it kept.
    pub fn turned(&self, old: Node<'a>, new: Node<'a>) -> Option<String> {
        let (before, now) = (self.readings[0].wording(old), self.readings[1].wording(new));
        let is_short = |holder: Node<'a>| is_control(holder) || self.readings[0].within(holder).len() <= 1;
        if let Some(handle) = handles::redirected(old, new) {
            Some(format!("both its words and its {handle} changed"))
        } else if vetoes::is_in_other_state(old, new) {
            Some("it is in its other state".to_owned())
        } else if is_short(old)
            && !now.is_empty()
            && !before.is_empty()
            && vetoes::turns_meaning(before.main(), now.main())
        {
            Some("its new words seem to mean something else".to_owned())
        } else {
            None
        }
    }
}

fn is_about_place(objection: matcher::Doubt) -> bool {
    matches!(objection, matcher::Doubt::UnrelatedPart | matcher::Doubt::OtherSection | matcher::Doubt::Weak)
}
