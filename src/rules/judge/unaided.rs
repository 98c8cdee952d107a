//! With no green run: whether the locator's own words, or the application's diff, name one element.

use super::answer::{Doubt, Ground};
use super::handles::own_words;
use super::reading::{Reading, is_control};
use super::typo::is_typo;
use super::wording::{Wording, are_same_words, plain};
use super::{Case, Weighed, vetoes};
use crate::base::text::words;
use crate::web::locator::Link;
use crate::web::page::Node;
use crate::web::recording::route;
use crate::web::relocate::generated::without_hash;
use crate::web::relocate::infer::{Hints, Inference, infer};
use crate::web::relocate::matcher::Verdict;
use crate::web::relocate::matcher::kind::{ElementKind, Family};
use crate::web::relocate::slots::{Mark, Source, last_tag, marks};
use crate::web::relocate::{Scene, is_naming_attribute, is_presentational, is_state};
use std::cell::OnceCell;

pub struct Unaided<'a> {
    scene: Scene<'a>,
    inference: OnceCell<Inference<'a>>,
    /// What each guess that has evidence matches.
    proven: OnceCell<Vec<(Vec<Node<'a>>, Ground)>>,
}

impl<'a> Unaided<'a> {
    pub fn new(scene: Scene<'a>) -> Self {
        Self { scene, inference: OnceCell::new(), proven: OnceCell::new() }
    }

    pub fn inference(&self, hints: &Hints<'a>) -> &Inference<'a> {
        self.inference.get_or_init(|| infer(self.scene, hints))
    }

    pub fn weigh(&self, case: &Case<'a>, links: &[Link], found: &[Node<'a>]) -> Weighed<'a> {
        let element = found.first().copied();
        let inference = self.inference(&case.hints);
        let proven = self.proven.get_or_init(|| {
            let guesses = inference.guesses.iter().filter(|_| !case.is_ambiguous);
            guesses.filter_map(|guess| Some((guess.found.clone(), ground(case, &guess.replacement.links)?))).collect()
        });
        // WebDriver takes the first of several, as it did with the old locator.
        let may_be_many = self.scene.wants_list() || (!self.scene.is_playwright && ground(case, links).is_some());
        // A name that moved to a wrapper is on the wrapper too, and the smaller change says which is meant.
        let is_apart = |other: &[Node<'a>]| !other[0].contains(found[0]) && !found[0].contains(other[0]);
        let is_contested =
            || inference.is_contested || proven[0].0 != found || proven.iter().any(|(other, _)| is_apart(other));
        let proof = match (found, proven.iter().find(|(other, _)| other == found), proven.first()) {
            ([], ..) => Err(Doubt::unsound("it matches nothing on the failing page")),
            ([_, _, ..], ..) if !may_be_many => {
                Err(Doubt::Unsound(format!("it matches {} elements on the failing page", found.len())))
            }
            _ if case.is_ambiguous => Err(Doubt::Tied),
            _ if self.is_only_hidden() => {
                Err(Doubt::Against("the locator's own element is on the page, hidden".to_owned()))
            }
            (_, Some(_), _) if is_contested() => Err(Doubt::Tied),
            (_, Some(_), _) if self.narrows_to_one(links, inference) => {
                Err(Doubt::unsound("it names one element, where the old locator took one of many"))
            }
            (_, Some((_, ground)), _) => Ok(*ground),
            (_, None, Some((other, _))) if other.contains(&found[0]) => Err(Doubt::Tied),
            (_, None, Some((other, _))) if inference.ranking.verdict == Verdict::Found => Err(Doubt::another(other[0])),
            _ if matches!(self.scene.old_link(), Link::Role(_))
                && !self.scene.action.only_looks()
                && !self.scene.reached_with(links).iter().any(|it| is_kindred(self.scene.old_link(), *it)) =>
            {
                Err(Doubt::Another("it is another kind of element".to_owned()))
            }
            _ => Err(turned(&self.scene, links, found[0])
                .unwrap_or(Doubt::Unproven("no green run shows the element, and its name is not the locator's"))),
        };
        Weighed { element, proof }
    }

    /// A role passes over what is hidden, so there a hidden element reads as a missing one.
    fn is_only_hidden(&self) -> bool {
        let Link::Role(mut role) = self.scene.old_link().clone() else { return false };
        role.options.push(("includeHidden".to_owned(), "true".to_owned()));
        role.name.is_some() && !self.scene.found_with(&[Link::Role(role)]).is_empty()
    }

    /// Whether a later link picks one of several, and these links leave it only one to pick from.
    fn narrows_to_one(&self, links: &[Link], inference: &Inference) -> bool {
        let reach = |links: &[Link]| self.scene.reached_with(links).len();
        inference.guesses.first().is_some_and(|guess| reach(&guess.replacement.links) > reach(links))
    }
}

/// What speaks against an element that nothing proves.
fn turned(scene: &Scene, links: &[Link], element: Node) -> Option<Doubt> {
    let old = marks(std::slice::from_ref(scene.old_link()));
    let subject = scene.reached_with(links).into_iter().rfind(|it| it.contains(element)).unwrap_or(element);
    let now = Wording::of(subject);
    let is_turned = |mark: &Mark| {
        mark.is_text()
            && !now.is_empty()
            && (vetoes::turns_meaning(&mark.value, now.main())
                || !(scene.has_pattern() || vetoes::keeps_numbers(&mark.value, now.main())))
    };
    old.iter().any(is_turned).then(|| Doubt::Against("its words seem to mean something else".to_owned()))
}

/// The evidence that these links mean what the broken one meant.
fn ground(case: &Case, links: &[Link]) -> Option<Ground> {
    let scene = &case.scene;
    let reached = scene.reached_with(links);
    let subject = *reached.first()?;
    if follows_diff(case, links) {
        return Some(Ground::Diff);
    }
    if !is_kindred(scene.old_link(), subject) {
        return None;
    }
    if keeps_its_name(scene, links, subject) {
        return Some(Ground::SameName);
    }
    let (old, new) = (marks(std::slice::from_ref(scene.old_link())), marks(links));
    let known = words(&format!("{} {} {}", case.hints.variable, case.hints.test, case.hints.green_locators));
    let compared = old.iter().zip(&new).filter(|(old, new)| old != new).map(|(old, new)| match () {
        () if old.is_text() != new.is_text() => None,
        () if is_respelt(old, new, subject) => Some(Ground::Respelt),
        () => is_typo(&old.value, &new.value, old.is_text(), &known).then_some(Ground::Typo),
    });
    let respelt = if old.len() == new.len() { compared.collect::<Option<Vec<_>>>() } else { None };
    let is_alone = || reached.len() == 1 && Reading::new(scene.page).twins(subject, scope_of(scene)).is_empty();
    respelt.and_then(|grounds| grounds.first().copied()).or_else(|| {
        let [mark] = &old.iter().filter(|mark| mark.is_last).collect::<Vec<_>>()[..] else { return None };
        let keeps_scope = old.iter().filter(|mark| !mark.is_last).all(|mark| new.contains(mark));
        let is_named_so = |(name, value): &(String, String)| {
            is_naming_attribute(name) && !mark.is_text() && words(value) == words(&mark.value)
        };
        match () {
            () if !keeps_scope || is_qualified(case, mark, subject) => None,
            () if reached.len() == 1 && subject.attributes().iter().any(is_named_so) => Some(Ground::SameName),
            () => (shows(mark, subject) && is_alone()).then_some(Ground::Shown),
        }
    })
}

fn scope_of<'a>(scene: &Scene<'a>) -> Node<'a> {
    match scene.reached_with(&[])[..] {
        [only] => only,
        _ => scene.page.root(),
    }
}

/// Whether the links are the old one with the value that a commit of the application replaced.
pub fn follows_diff(case: &Case, links: &[Link]) -> bool {
    case.hints.rename.is_some_and(|(was, is)| {
        links == [case.scene.old_link().map_values(&mut |value| value.replace(was, is))]
            && !vetoes::turns_meaning(was, is)
            && vetoes::keeps_numbers(was, is)
    })
}

/// Whether only a tag, a role or a wrapper differs, around a name that says what the element is.
pub fn keeps_its_name(scene: &Scene, links: &[Link], subject: Node) -> bool {
    let (old, new) = (marks(std::slice::from_ref(scene.old_link())), marks(links));
    let rest: Vec<String> = new.iter().flat_map(|mark| words(&mark.value)).collect();
    let is_repeated =
        |mark: &Mark| mark.source == Source::Class && words(&mark.value).iter().all(|word| rest.contains(word));
    let is_name = |mark: &Mark| match &mark.source {
        Source::Class => !is_presentational(&mark.value) && !is_state(&mark.value),
        Source::Attribute(name) => !matches!(name.as_str(), "type" | "role"),
        Source::Text => true,
    };
    // "Delete" is also part of the name of a button that deletes everything.
    let is_whole =
        |mark: &Mark| !mark.is_text() || !mark.is_last || scene.has_pattern() || Wording::of(subject).says(&mark.value);
    let is_among =
        |mark: &Mark, others: &[Mark]| others.iter().any(|it| (&it.source, &it.value) == (&mark.source, &mark.value));
    old.iter().all(|mark| is_among(mark, &new) || is_repeated(mark))
        && new.iter().all(|mark| is_among(mark, &old) && is_whole(mark))
        && new.iter().any(is_name)
}

/// Whether the element is of the kind that the link's role or tag asks for: pressed, filled, ticked or only read.
fn is_kindred(link: &Link, element: Node) -> bool {
    let asked = match link {
        Link::Role(role) => Family::of(&role.role, ""),
        _ => match last_tag(link).as_deref() {
            Some("input") => return is_control(element),
            Some("button") => Family::Control,
            Some("select" | "textarea") => Family::Field,
            Some(tag) => Family::of("", tag),
            None => return true,
        },
    };
    match asked {
        Family::Control | Family::Field | Family::Toggle => ElementKind::of(element).family == asked,
        Family::Heading => !is_control(element) || element.tag() == "summary",
        _ => !matches!(link, Link::Role(_)) || !is_control(element),
    }
}

fn is_respelt(old: &Mark, new: &Mark, element: Node) -> bool {
    if old.is_text() {
        return are_same_words(&old.value, &new.value);
    }
    let name = |mark: &Mark| {
        let value = if mark.source == Source::Class { without_hash(&mark.value) } else { &mark.value };
        if mark.is_last { own_words(value, element) } else { words(value) }
    };
    let numbers =
        |mark: &Mark| name(mark).into_iter().filter(|word| word.contains(char::is_numeric)).collect::<Vec<_>>();
    !name(old).is_empty() && name(old).concat() == name(new).concat() && numbers(old) == numbers(new)
}

fn shows(mark: &Mark, element: Node) -> bool {
    let wording = Wording::of(element);
    if mark.is_text() {
        return wording.says(&mark.value) && !wording.all().any(|other| vetoes::turns_meaning(&mark.value, other));
    }
    // `#total` is the amount, not the caption that reads "Total".
    let name = plain(&own_words(&mark.value, element).concat());
    is_control(element) && !name.is_empty() && plain(wording.main()) == name
}

/// Whether the element's own name is the locator's with a word more, as `newsletter-email` is,
/// and neither the page nor the test is about that word.
fn is_qualified(case: &Case, mark: &Mark, element: Node) -> bool {
    let page = case.scene.page;
    let topics = words(&format!(
        "{} {} {} {}",
        route(&page.url),
        page.headline().join(" "),
        case.hints.variable,
        case.hints.test
    ));
    let wanted = own_words(&mark.value, element);
    let mut names = element.attributes().iter().filter(|(name, _)| is_naming_attribute(name) && !mark.is_text());
    names.any(|(_, name)| {
        let own = own_words(name, element);
        vetoes::turns_meaning(&mark.value, name)
            || (wanted.iter().all(|word| own.contains(word))
                && own.iter().any(|word| !wanted.contains(word) && !topics.contains(word)))
    })
}
