//! Looks for the meant element on the failing page, and checks any proposal against that page before it is run.

use super::baselines::Baseline;
use super::examine::Miss;
use super::outcome::{Reason, Refusal};
use crate::checkout::history::Rename;
use crate::locator::{Link, Locator};
use crate::page::{Node, NodeId};
use crate::relocate::choose::Goal;
use crate::relocate::infer::{Hints, infer};
use crate::relocate::matcher::{Matcher, Ranking, Verdict};
use crate::relocate::{Replacement, Scene, review};
use crate::settings::Grade;
use crate::source::edit::Definition;

const SHORTLIST: usize = 6;
const LIST_SAMPLE: usize = 20;

pub struct Finding {
    /// For the element that was found, best first.
    pub replacements: Vec<Replacement>,
    pub evidence: String,
    /// Why there is no replacement, should there be none.
    pub doubt: Refusal,
    /// The doubt is one that no model may overrule.
    pub is_final: bool,
    pub shortlist: Vec<NodeId>,
}

impl Finding {
    pub fn without_page() -> Self {
        Self::none(
            Reason::NoEvidence.because(
                "No trace or saved page shows the failure, and without a page only a model can propose a fix.",
            ),
        )
    }

    fn none(doubt: Refusal) -> Self {
        Self { replacements: Vec::new(), evidence: String::new(), doubt, is_final: false, shortlist: Vec::new() }
    }
}

pub struct Search<'a> {
    miss: &'a Miss,
    scene: Scene<'a>,
    hints: Hints<'a>,
    baseline: Option<(&'a Baseline, Matcher<'a>)>,
}

impl<'a> Search<'a> {
    pub fn new(miss: &'a Miss, link: usize, definition: &'a Definition, rename: Option<&'a Rename>) -> Option<Self> {
        let scene = miss.scene(link)?;
        let siblings = definition.file.plain_locators();
        let others = miss.working.iter().chain(&siblings).filter(|other| !miss.locator.links.starts_with(&other.links));
        let owned = others
            .filter_map(|other| scene.page.find(&other.links).filter(|found| found.len() == 1))
            .flatten()
            .collect();
        let hints = Hints {
            variable: &definition.name,
            test: &miss.test_name,
            owned,
            rename: rename.map(|it| (it.old.as_str(), it.new.as_str())),
        };
        let baseline = miss.baseline.as_ref().map(|baseline| (baseline, Matcher::new(baseline.page(), scene.page)));
        Some(Self { miss, scene, hints, baseline })
    }

    pub fn run(&self) -> Finding {
        let Some((baseline, matcher)) = &self.baseline else { return self.without_baseline() };
        let target = baseline.elements()[0];
        let ranking = matcher.rank(target);
        let mut finding = match self.goal() {
            Some(goal) => self.for_goal(&goal, &ranking),
            None => {
                self.second_opinion(&ranking).unwrap_or_else(|| Finding::none(self.doubt(&ranking, &target.summary())))
            }
        };
        finding.replacements.retain(|replacement| self.check(&replacement.links).is_ok());
        finding.is_final |= self.miss.is_ambiguous && finding.replacements.is_empty();
        let ranked = ranking
            .candidates
            .iter()
            .map(|candidate| candidate.node)
            .filter(|node| matcher.other_identity(target, *node).is_none());
        finding.shortlist = ranked.take(SHORTLIST).map(|node| node.id).collect();
        finding
    }

    /// Where the comparison is unsure, the locator's words may confirm its favourite, or a commit name the element.
    fn second_opinion(&self, ranking: &Ranking<'a>) -> Option<Finding> {
        let finding = self.without_baseline();
        let found = self.scene.found_with(&finding.replacements.first()?.links);
        let favourite = ranking.candidates.first().filter(|_| ranking.verdict == Verdict::Ambiguous);
        let is_renamed = self
            .hints
            .rename
            .is_some_and(|(_, new)| Locator::new(finding.replacements[0].links.clone()).to_string().contains(new));
        (is_renamed || favourite.is_some_and(|favourite| found == [favourite.node])).then_some(finding)
    }

    fn without_baseline(&self) -> Finding {
        if self.miss.is_ambiguous {
            let doubt = Reason::Ambiguous
                .because("The locator matches several elements, and no green run shows which one it meant.");
            return Finding { is_final: true, ..Finding::none(doubt) };
        }
        let inference = infer(self.scene, &self.hints);
        let candidates = &inference.ranking.candidates;
        Finding {
            evidence: candidates
                .first()
                .map(|best| format!("The one element that fits: {}.", best.reasons.join(", ")))
                .unwrap_or_default(),
            shortlist: candidates.iter().map(|candidate| candidate.node.id).collect(),
            replacements: inference.replacements,
            ..Finding::none(self.doubt(&inference.ranking, &self.miss.locator.to_string()))
        }
    }

    fn for_goal(&self, goal: &Goal<'a>, ranking: &Ranking) -> Finding {
        let Some(element) = goal.wanted.first().copied().or(goal.anchor) else { return Finding::without_page() };
        if element.is_hidden() && !self.scene.suits(element) {
            return Finding {
                is_final: true,
                ..Finding::none(
                    Reason::ElementHidden
                        .because(format!("The element is on the page, but hidden: {}", element.summary())),
                )
            };
        }
        let doubt = match review::guarded_meaning(&self.scene) {
            Some(meaning) => Reason::MeaningChanged.because(format!(
                "The element is still there, but no longer has the {meaning} that the locator checks: {}",
                element.summary()
            )),
            None => Reason::NoSoundLocator.because(format!(
                "The element is still there, but no sound locator for it can be written in this place: {}",
                element.summary()
            )),
        };
        let reasons = ranking.candidates.first().map(|best| best.reasons.join(", ")).unwrap_or_default();
        Finding {
            replacements: goal.replacements(),
            evidence: format!("The element of the last green run: {reasons}."),
            ..Finding::none(doubt)
        }
    }

    fn doubt(&self, ranking: &Ranking, sought: &str) -> Refusal {
        let why_not = ranking
            .candidates
            .first()
            .and_then(|best| best.reasons.last()?.strip_prefix("but "))
            .map(|why| format!("\n({why})"))
            .unwrap_or_default();
        let nearest = |count: usize| {
            ranking
                .candidates
                .iter()
                .take(count)
                .map(|candidate| format!("\n{}", candidate.node.summary()))
                .collect::<Vec<_>>()
                .concat()
        };
        match (&ranking.verdict, &self.miss.otherwise) {
            (Verdict::Ambiguous, _) => Reason::Ambiguous
                .because(format!("No one element clearly took the place of {sought}.\nNearest:{}", nearest(3))),
            (_, Some(likelier)) => likelier.clone(),
            _ if ranking.candidates.is_empty() => {
                Reason::ElementGone.because(format!("Nothing on the page takes the place of {sought}."))
            }
            _ => Reason::ElementGone.because(format!(
                "Nothing on the page takes the place of {sought}.\nNearest, but not it:{}{why_not}",
                nearest(1)
            )),
        }
    }

    /// Where the baseline's elements are now, if that is clear.
    fn goal(&self) -> Option<Goal<'_>> {
        let (baseline, matcher) = self.baseline.as_ref()?;
        let members = baseline.elements();
        let found = |old: Node<'a>| {
            Some(matcher.rank(old))
                .filter(|ranking| ranking.verdict == Verdict::Found)
                .map(|ranking| ranking.candidates[0].node)
        };
        let wanted: Vec<Node> = if let [only] = members[..] {
            found(only).into_iter().collect()
        } else {
            members.iter().take(LIST_SAMPLE).filter_map(|old| matcher.counterpart(*old)).collect()
        };
        if wanted.is_empty() || wanted.len() * 2 < members.len().min(LIST_SAMPLE) {
            return None;
        }
        let mut goal = Goal::exactly(self.scene, wanted.clone());
        let later_links = self.scene.locator.links.len() - self.scene.link - 1;
        if later_links > 0 {
            let old_links = &baseline.locator.links;
            let reached =
                baseline.page().find(&old_links[..old_links.len().saturating_sub(later_links)]).unwrap_or_default();
            let old_anchor = reached.iter().rfind(|node| node.contains(members[0]));
            goal.anchor = old_anchor
                .and_then(|old| if *old == members[0] { Some(wanted[0]) } else { matcher.counterpart(*old) })
                .filter(|anchor| anchor.contains(wanted[0]));
            goal.anchor_was_alone = reached.len() == 1;
        }
        if self.scene.wants_list() || members.len() > 1 {
            goal.may_join = Box::new(move |node| {
                node.tag() == wanted[0].tag()
                    && matcher.other_identity(members[0], node).is_none_or(|old| members.contains(&old))
            });
        }
        Some(goal)
    }

    /// The grade that these links earn in the broken link's place, and the element that they hit; or the objection.
    pub fn check(&self, links: &[Link]) -> Result<(Grade, Option<NodeId>), String> {
        let scene = &self.scene;
        if let Some(objection) = review::objection(&scene.locator.links[scene.link..=scene.link], links, Some(scene)) {
            return Err(objection.to_owned());
        }
        let found =
            scene.page.find(&scene.locator_with(links).links).ok_or("it cannot be checked against the saved page")?;
        let goal = self.goal();
        if goal.as_ref().is_some_and(|goal| goal.is_met_by(links)) {
            return Ok((Grade::Matched, found.first().map(|node| node.id)));
        }
        let element = match found[..] {
            [] => return Err("it matches nothing on the failing page".to_owned()),
            [_, _, ..] if !scene.wants_list() => {
                return Err(format!("it matches {} elements on the failing page", found.len()));
            }
            [element, ..] => element,
        };
        let stood_beside = self
            .baseline
            .as_ref()
            .and_then(|(baseline, matcher)| matcher.other_identity(baseline.elements()[0], element));
        let objection = if goal.is_some() {
            "the last green run shows that the test meant another element"
        } else if stood_beside.is_some() {
            "that element was already on the page in the last green run, beside the one that the test meant"
        } else if self.miss.is_ambiguous {
            "an ambiguous locator is narrowed only to the element of the last green run"
        } else if self.hints.owned.contains(&element) {
            "another locator, which still works, stands for that element"
        } else if !scene.suits(element) {
            "that element is hidden, or does not suit the action"
        } else {
            return Ok((Grade::Inferred, Some(element.id)));
        };
        Err(format!("it hits {}, but {objection}", element.summary()))
    }

    /// A candidate for a prompt: the element, what holds it, and a locator that hits it alone.
    pub fn describe(&self, id: NodeId) -> String {
        let element = self.scene.page.node(id);
        let locator = Goal::exactly(self.scene, vec![element]).best(1).pop();
        let locator = locator
            .map(|it| format!("\n   matched alone by: {}", self.scene.locator_with(&it.links)))
            .unwrap_or_default();
        let owner = if self.hints.owned.contains(&element) {
            "\n   another locator, which still works, stands for this element"
        } else {
            ""
        };
        format!("{}{locator}{owner}", in_context(element))
    }
}

/// The element with its role, and its nearest named ancestors.
pub fn in_context(element: Node) -> String {
    let role = element
        .role()
        .map(|role| format!(" (role {role}, name {:?})", crate::text::clip(element.name(), 70)))
        .unwrap_or_default();
    let is_named =
        |above: &Node| above.tag() != "html" && (!above.attributes().is_empty() || above.tag().contains('-'));
    let named = element.ancestors().filter(is_named).take(2);
    let around: Vec<String> =
        named.map(|above| format!("\n   in {}", crate::text::clip(&above.summary(), 160))).collect();
    format!("{}{role}{}", element.summary(), around.concat())
}
