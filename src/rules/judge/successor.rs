//! Whether an element of the failing page is the one that a green run hit, and what shows it.

use super::answer::{Doubt, Ground};
use super::context::{self, Move, Spot};
use super::handles::{self, Handle};
use super::looks::{Icon, IconChange};
use super::reading::{Reading, control_of, is_control};
use super::renaming::{Renaming, is_restyled};
use super::vetoes;
use super::wording::Rewording;
use crate::web::page::{Node, NodeId, Page};
use crate::web::relocate::matcher::kind::{ElementKind, Family};
use crate::web::relocate::matcher::{self, Matcher, Ranking, Verdict};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

/// A row or a card has no more elements than this.
const SMALL_SCOPE: usize = 60;

/// The page of the green run and the failing one. Each pair of values is the old page's, then the new page's.
pub struct Pages<'a> {
    pub matcher: Matcher<'a>,
    pub(super) readings: [Reading<'a>; 2],
    pub(super) scopes: [Node<'a>; 2],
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
        candidates.extend(self.only_link_like(old).filter(|it| !candidates.contains(it)));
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
        let chosen = chosen.map(|it| self.control_with(old, it.0).unwrap_or(it)).or_else(|| self.with_its_link(old));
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

    /// The one shown link with the same target. With other words and classes, it scores too low to be ranked.
    pub fn only_link_like(&self, old: Node<'a>) -> Option<Node<'a>> {
        let target = Some(Handle::LinkTarget.on(old)?);
        let mut links =
            self.scopes[1].descendants().filter(|it| !it.is_hidden() && Handle::LinkTarget.on(*it) == target);
        links.next().filter(|_| links.next().is_none())
    }

    /// A link's caption, or the button inside it, goes where the link goes.
    fn with_its_link(&self, old: Node<'a>) -> Option<(Node<'a>, Ground)> {
        let (link, ground) = self.successor(handles::link_around(old).filter(|_| !old.text().is_empty())?)?;
        let is_caption = |it: &Node| it.tag() == old.tag() && !it.text().is_empty() && it.text() == link.text();
        Some((link.descendants().find(is_caption).unwrap_or(link), ground))
    }

    /// Whether the first of its locator's `matches` is only a hidden twin: `old` lives on in plain sight, or was a link to
    /// another place.
    pub fn is_hidden_twin(&self, old: Node<'a>, matches: &[Node<'a>]) -> bool {
        if matches.iter().all(|other| vetoes::leads_elsewhere(old, *other)) {
            return true;
        }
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
        self.matcher.rival_for(old, new).is_some_and(is_elsewhere)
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
        let objection = self.matcher.objection(old, new)?;
        match self.matcher.claimant(objection) {
            Some(rival) if says_it(old) && !says_it(rival) => self.matcher.objection_to_place(old, new),
            _ => Some(objection),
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

    pub(super) fn is_restyled(&self) -> bool {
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
            && (handle != Handle::LinkTarget || (!is_reworded() && self.has_only_left_its_section(old, new)))
    }

    /// A link may name its row by position, and every record's page links to `edit`.
    fn has_only_left_its_section(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let (before, now) = (self.spot(0, old), self.spot(1, new));
        context::is_same_page(before, now) && matches!(context::moved(before, now, false), None | Some(Move::Section))
    }

    /// Members that say the same as each other, as each row's button does, may stand in any row.
    pub(super) fn compare_members(&self, old: Node<'a>, new: Node<'a>) -> bool {
        let is_same = self.says_the_same(old, new).is_ok()
            || self.kept_handle(old, new).is_some()
            || self.has_only_more_details(old, new)
            || handles::link_to_one_record(old, new)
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
}

fn is_about_place(objection: matcher::Doubt) -> bool {
    matches!(objection, matcher::Doubt::UnrelatedPart | matcher::Doubt::OtherSection | matcher::Doubt::Weak)
}
