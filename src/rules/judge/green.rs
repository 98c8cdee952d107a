//! Whether new links hit what the locator hit when its test last passed.

use super::answer::{Doubt, Ground};
use super::reading::{control_of, is_control};
use super::successor::Pages;
use super::wording::{Wording, are_same_words, plain};
use super::{Case, Weighed, naming, unaided, vetoes};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, NodeId};
use crate::web::recording::green_run::{GreenRun, Hit};
use crate::web::relocate::Scene;
use crate::web::relocate::matcher::{Ranking, Verdict};
use crate::web::relocate::slots::{Mark, Source, marks, texts};
use std::collections::BTreeSet;

/// How many members of a list are asked where they went.
const LIST_SAMPLE: usize = 12;

#[derive(Clone, Copy)]
pub struct Green<'a> {
    pub run: &'a GreenRun,
    pub hit: &'a Hit,
    /// As the source spelt it then.
    pub locator: &'a Locator,
}

/// The state-changing requests that an element tried to send when the action was done to it.
#[derive(Debug, Clone)]
pub struct Sent {
    pub element: NodeId,
    pub writes: BTreeSet<String>,
}

impl<'a> Green<'a> {
    /// Every use of the locator in the test.
    pub(super) fn uses(self) -> impl Iterator<Item = &'a Hit> {
        self.run.hits.iter().filter(move |other| other.locator == self.hit.locator)
    }

    /// Whether the test never acts on the element.
    pub(super) fn only_looks(self) -> bool {
        self.uses().all(|hit| hit.action.only_looks())
    }

    /// Whether the step before was an action, and the locator matched nothing until then.
    fn came_with_an_action(self) -> bool {
        let before = self.run.hits.iter().take_while(|other| other.locator != self.hit.locator).last();
        before.is_some_and(|hit| {
            !hit.action.only_looks() && self.run.page_of(hit).find_likely(&self.locator.links) == Some(Vec::new())
        })
    }

    /// The use that acts on the element: this one, or the next if this one only looks.
    fn act(self) -> Option<&'a Hit> {
        let is_before = |other: &&Hit| (other.page, &other.action) != (self.hit.page, &self.hit.action);
        self.uses().skip_while(is_before).find(|hit| !hit.action.only_looks())
    }
}

pub struct Witness<'a> {
    scene: Scene<'a>,
    green: Green<'a>,
    pub pages: Pages<'a>,
    /// What the whole locator hit.
    pub members: Vec<Node<'a>>,
    /// What the broken link itself matched, and the one of those that led to the first member.
    reached: Vec<Node<'a>>,
    pub subject: Node<'a>,
    /// The whole locator matched several elements, and the test took the first.
    takes_first: bool,
}

impl<'a> Witness<'a> {
    pub(super) fn new(scene: Scene<'a>, green: Green<'a>) -> Self {
        let (page, members, links) =
            (green.run.page_of(green.hit), green.run.elements_of(green.hit), &green.locator.links);
        let end = links.len().saturating_sub(scene.locator.links.len() - scene.link - 1);
        let reached = page.find_likely(&links[..end]).unwrap_or_default();
        let lone = Some(&reached).filter(|all| all.len() == 1 && end < links.len()).map(|all| all[0]);
        let holder = reached.iter().rfind(|node| end < links.len() && node.contains(members[0])).copied();
        let only = |found: Option<Vec<Node<'a>>>| found.filter(|all| all.len() == 1).map(|all| all[0]);
        let searches_below = !matches!(scene.old_link(), Link::HasText { .. } | Link::Nested(..));
        let scopes = only(page.find_likely(&links[..end.saturating_sub(1)]))
            .zip(only(scene.page.find_likely(&scene.locator.links[..scene.link])));
        Self {
            pages: Pages::new(page, scene.page).within(scopes.filter(|_| searches_below).map(Into::into)),
            takes_first: members.len() == 1 && page.find_likely(links).is_some_and(|all| all.len() > 1),
            subject: holder.or(lone).unwrap_or(members[0]),
            scene,
            green,
            members,
            reached,
        }
    }

    pub(super) fn is_of_list(&self) -> bool {
        self.members.len() > 1 || self.green.uses().any(|hit| hit.action.wants_list())
    }

    pub fn ranking(&self) -> Ranking<'a> {
        self.pages.matcher.rank(self.members[0])
    }

    /// For a list: an element that says what its first member said, however little else they share.
    pub fn like_member(&self) -> Option<Node<'a>> {
        let old = Some(self.members[0]).filter(|_| self.is_of_list())?;
        let ranked = self.ranking().candidates.into_iter().map(|it| it.node);
        ranked.filter(|new| new.role() == old.role()).find(|new| self.pages.compare_members(old, *new))
    }

    /// Without those that the green run shows to be other elements.
    pub(super) fn candidates(&self) -> Vec<Node<'a>> {
        let ranked = self.ranking().candidates.into_iter().map(|it| it.node);
        ranked.filter(|it| self.pages.matcher.other_identity(self.members[0], *it).is_none()).collect()
    }

    /// The broken link with its names as the rest of the change has renamed them.
    pub fn renamed_link(&self) -> Link {
        self.link_with_names(&|_| None)
    }

    /// `unseen` gives what a name became that the page does not show.
    fn link_with_names(&self, unseen: &dyn Fn(&str) -> Option<String>) -> Link {
        let renamed = |name: &regex::Captures| {
            let new = self.pages.renaming().new_value(&name[0]).map(str::to_owned);
            new.or_else(|| unseen(&name[0])).unwrap_or_else(|| name[0].to_owned())
        };
        self.scene.old_link().map_values(&mut |value| regex!(r"[\w-]+").replace_all(value, renamed).into_owned())
    }

    /// For a notice that came and went: the broken link under the new names, though the page shows only its empty place.
    /// Nothing is done to the element, and the run that verifies the edit has to find it.
    pub fn foreseen_link(&self) -> Option<Link> {
        let names = marks(std::slice::from_ref(self.scene.old_link()));
        let is_notice = self.scene.link + 1 == self.scene.locator.links.len()
            && !self.is_of_list()
            && self.green.only_looks()
            && self.green.came_with_an_action();
        if !is_notice || names.iter().any(Mark::is_text) {
            return None;
        }
        let renaming = self.pages.renaming();
        let prefix = renaming.prefix()?;
        let is_emptied = |holder: Node<'a>| renaming.heirs(holder).any(|heir| heir.children().next().is_none());
        let prefixed = |name: &str| {
            (names.iter().any(|mark| mark.value == name) && renaming.has_lost(name)).then(|| format!("{prefix}{name}"))
        };
        self.subject.ancestors().any(is_emptied).then(|| self.link_with_names(&prefixed))
    }

    fn expected_writes(&self) -> Option<&'a BTreeSet<String>> {
        self.green.act().map(|hit| &hit.writes).filter(|writes| !writes.iter().all(|it| vetoes::may_be_tracking(it)))
    }

    pub(super) fn can_try(&self, element: Node<'a>) -> bool {
        let ranking = self.ranking();
        self.scene.is_playwright
            && self.expected_writes().is_some()
            && !self.is_of_list()
            && ranking.candidates.first().is_some_and(|best| best.node == element)
    }

    pub(super) fn weigh(&self, case: &Case<'a>, links: &[Link], found: &[Node<'a>]) -> Weighed<'a> {
        let reached = self.scene.reached_with(links);
        let Some(element) = found.first().copied() else {
            let is_foreseen = reached.is_empty() && self.foreseen_link().is_some_and(|link| links == [link]);
            return if is_foreseen {
                Weighed { element: None, proof: Ok(Ground::Rule) }
            } else {
                self.weigh_scope(links, &reached)
            };
        };
        let subject = reached.iter().rfind(|it| it.contains(element)).or(reached.first()).copied().unwrap_or(element);
        let proof = self.has_old_reach(links, found, &reached, subject).and_then(|()| {
            let proof = if self.members.len() > 1 || self.scene.wants_list() {
                self.prove_list(found)
            } else {
                match self.pages.prove(self.members[0], element) {
                    Err(doubt @ Doubt::Another(_)) => self.reads_alike(element).ok_or(doubt),
                    proof => proof,
                }
            };
            // A locator that went by the address broke because that changed, so there it is no news.
            let went_by_address = self.scene.old_link().value().is_some_and(|it| it.contains("href"));
            if proof.is_ok()
                && !went_by_address
                && vetoes::leads_elsewhere(self.members[0], element)
                && !self.is_of_list()
            {
                return Err(Doubt::Against("it leads somewhere else".to_owned()));
            }
            if let Some(veto) = proof.as_ref().ok().and_then(|ground| self.untested_change(element, *ground)) {
                return Err(Doubt::Against(veto.to_owned()));
            }
            match proof.and_then(|ground| self.keeps_its_words(links, subject).map(|()| ground)) {
                Err(Doubt::Unproven(why)) => {
                    self.other_evidence(case, links, element, subject).unwrap_or(Err(Doubt::Unproven(why)))
                }
                proof => proof,
            }
        });
        Weighed { element: Some(element), proof }
    }

    /// What would pass unseen in a test that does not read the element's text.
    fn untested_change(&self, element: Node<'a>, ground: Ground) -> Option<&'static str> {
        let old = self.members[0];
        let is_read = self.green.only_looks() && self.green.uses().any(|hit| hit.action.takes_text());
        let is_inert = control_of(element).is_none() && !element.descendants().any(is_control);
        if is_read || self.is_of_list() || self.pages.kept_handle(old, element).is_some() {
            None
        } else if is_control(old) && is_inert {
            Some("it was a control, and is only a text now")
        } else if ground == Ground::Place && old.text() != element.text() && vetoes::has_other_name(old, element) {
            Some("it has another value and another name").filter(|_| !is_control(old))
        } else {
            None
        }
    }

    /// To a test that only reads it, a tab's link is as good as the tab.
    fn reads_alike(&self, element: Node<'a>) -> Option<Ground> {
        let (proven, ground) = self.pages.successor(self.members[0])?;
        (self.green.only_looks() && self.layers_of(proven).contains(&element)).then_some(ground)
    }

    /// The wrappers and parts that show the same text, and that have taken over a class of the locator's.
    pub fn layers_of(&self, proven: Node<'a>) -> Vec<Node<'a>> {
        let has = |element: Node, class: &str| element.classes().any(|own| own == class);
        let mut moved = marks(std::slice::from_ref(self.scene.old_link()));
        moved.retain(|it| it.is_last && it.source == Source::Class && !has(proven, &it.value));
        let is_alike = |other: &Node| !proven.text().is_empty() && other.text() == proven.text();
        let layers = proven.ancestors().take_while(is_alike).chain(proven.descendants().filter(is_alike));
        layers.filter(|layer| moved.iter().any(|class| has(*layer, &class.value))).collect()
    }

    /// A later link may be broken too; it is healed in a round of its own.
    fn weigh_scope(&self, links: &[Link], reached: &[Node<'a>]) -> Weighed<'a> {
        let is_scope = self.subject != self.members[0] && self.reached.len() == 1;
        let has_broken = || self.scene.reached_with(std::slice::from_ref(self.scene.old_link())) != reached;
        match reached {
            [scope] if is_scope && has_broken() => {
                let proof = self.pages.prove(self.subject, *scope);
                Weighed {
                    element: Some(*scope),
                    proof: proof.and_then(|it| self.keeps_its_words(links, *scope).map(|()| it)),
                }
            }
            _ => Weighed { element: None, proof: Err(Doubt::unsound("it matches nothing on the failing page")) },
        }
    }

    /// Other tests use the same link, so it has to match what it did: one holder, or all of a kind.
    fn has_old_reach(
        &self,
        links: &[Link],
        found: &[Node<'a>],
        reached: &[Node<'a>],
        subject: Node<'a>,
    ) -> Result<(), Doubt> {
        let is_list = self.members.len() > 1 || self.scene.wants_list();
        if found.len() > 1 && !is_list && !self.takes_first {
            return Err(Doubt::Unsound(format!("it matches {} elements on the failing page", found.len())));
        }
        if self.reached.len() == 1
            && !is_list
            && naming::names_only_a_kind(self.scene.old_link(), links, self.subject, subject)
        {
            return Err(Doubt::unsound("it names a kind of element, where the old locator said which one"));
        }
        if self.subject != self.members[0] {
            let holder = self.pages.matcher.counterpart(self.subject).filter(|it| it.contains(found[0]));
            if holder.is_some_and(|it| it != subject) || (self.reached.len() == 1 && reached.len() > 1) {
                return Err(Doubt::unsound("its scope is not the one that the old locator had"));
            }
        }
        let still_reached = self.scene.reached_with(std::slice::from_ref(self.scene.old_link()));
        let others = self.reached.iter().filter(|old| **old != self.subject && !is_list).take(LIST_SAMPLE);
        let places = others.map(|old| self.pages.matcher.rank(*old)).filter(|it| it.verdict != Verdict::Gone);
        let peers = places.map(|it| it.candidates[0].node).filter(|it| *it != subject && !still_reached.contains(it));
        let (kept, lost): (Vec<_>, Vec<_>) = peers.partition(|peer| reached.contains(peer));
        if lost.len() > kept.len() {
            return Err(Doubt::unsound("it names one element, where the old locator took one of many"));
        }
        Ok(())
    }

    fn prove_list(&self, found: &[Node<'a>]) -> Result<Ground, Doubt> {
        let (matcher, sample) = (&self.pages.matcher, &self.members[..self.members.len().min(LIST_SAMPLE)]);
        let is_member = |old: Node<'a>| self.members.iter().any(|it| it.contains(old) || old.contains(*it));
        let is_stranger = |new: &&Node<'a>| {
            new.tag() != found[0].tag()
                || matcher.other_identity(self.members[0], **new).is_some_and(|old| !is_member(old))
        };
        if let Some(stranger) = found.iter().take(LIST_SAMPLE * 2).find(is_stranger) {
            return Err(Doubt::Another(format!("{} was no member of the list", stranger.as_code())));
        }
        if found.iter().any(|new| new.text().is_empty())
            && self.members.iter().all(|old| !old.text().is_empty())
            && found.len() > self.members.len()
        {
            return Err(Doubt::Against("the locator also matches empty elements".to_owned()));
        }
        if sample.iter().filter_map(|old| matcher.counterpart(*old)).any(|new| !found.contains(&new)) {
            return Err(Doubt::unsound("it does not match the list's members themselves, or not all of them"));
        }
        let is_kept =
            |old: &&Node<'a>| found.iter().take(LIST_SAMPLE * 2).any(|new| self.pages.compare_members(**old, *new));
        if sample.iter().filter(is_kept).count() * 2 >= sample.len() {
            Ok(Ground::Members)
        } else {
            Err(Doubt::Unproven("the list does not hold what it held in the last green run"))
        }
    }

    /// Where the link went by words that are gone, what its element holds is no proof: the next row holds the same.
    fn keeps_its_words(&self, links: &[Link], subject: Node<'a>) -> Result<(), Doubt> {
        let (old, now) = (texts(std::slice::from_ref(self.scene.old_link())), Wording::of(subject));
        let shown = now.all().chain([subject.text()]).collect::<Vec<_>>().join(" ");
        let is_shown = |words: &String| plain(&shown).contains(&plain(words));
        let is_kept = |words: &String| texts(links).iter().any(|new| are_same_words(words, new));
        // The words may be those of a heading that the selector starts from.
        let was = Wording::of(self.subject).all().chain([self.subject.text()]).map(plain).collect::<Vec<_>>();
        let is_anchor = |words: &String| was.iter().all(|own| !own.contains(&plain(words)));
        if old.iter().all(|words| is_kept(words) && (self.subject != self.members[0] || is_anchor(words))) {
            return Ok(());
        }
        if !self.scene.has_pattern() && !old.iter().all(|words| vetoes::keeps_numbers(words, &shown) || is_shown(words))
        {
            return Err(Doubt::Against("a number that the locator goes by has changed".to_owned()));
        }
        match self.pages.says_the_same(self.subject, subject) {
            _ if old.is_empty() => Ok(()),
            Ok(Ground::Words | Ground::Icon) => Ok(()),
            Ok(Ground::Content | Ground::Place) if old.iter().all(is_shown) => Ok(()),
            _ => match (self.pages.turned(self.subject, subject), self.pages.kept_handle(self.subject, subject)) {
                (Some(veto), _) => Err(Doubt::Against(veto)),
                (None, Some(_)) => Ok(()),
                (None, None) => {
                    Err(Doubt::Unproven("the words that the locator goes by changed, and nothing else names it"))
                }
            },
        }
    }

    /// What may prove an element that the two pages alone do not.
    fn other_evidence(
        &self,
        case: &Case<'a>,
        links: &[Link],
        element: Node<'a>,
        subject: Node<'a>,
    ) -> Option<Result<Ground, Doubt>> {
        let sent = case.sent.filter(|sent| sent.element == element.id && !sent.writes.is_empty());
        if let Some((sent, expected)) = sent.zip(self.expected_writes()) {
            // Every request was stopped, so one that waits for the first one's answer cannot have come.
            return Some(match sent.writes.difference(expected).next() {
                None => Ok(Ground::Request),
                Some(other) => {
                    let other = other.rsplit_once(' ').map_or(other.as_str(), |(request, _digest)| request);
                    Err(Doubt::Another(format!("it sends a request that the last green run did not ({other})")))
                }
            });
        }
        let (before, now) = (Wording::of(self.subject), Wording::of(subject));
        let explains_words = |(was, is): (&str, &str)| {
            (before.is_empty() && now.is_empty()) || before.all().any(|old| now.says(&old.replace(was, is)))
        };
        if case.hints.rename.is_some_and(explains_words) && unaided::follows_diff(case, links) {
            return Some(Ok(Ground::Diff));
        }
        // Nothing is done to it, and the test's own check of its text still stands.
        let is_favourite = self.pages.matcher.counterpart(self.members[0]) == Some(element);
        (self.green.only_looks() && is_favourite && unaided::keeps_its_name(&self.scene, links, subject))
            .then_some(Ok(Ground::SameName))
    }
}
