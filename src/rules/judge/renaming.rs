//! What a release did to many names at once. The elements that are certain teach the rule for those that are not.

use crate::base::text::words;
use crate::web::page::{Node, Page};
use crate::web::relocate::generated::is_generated;
use crate::web::relocate::slots::Source;
use crate::web::relocate::{is_presentational, is_state, naming_words};
use std::collections::{BTreeMap, BTreeSet};

/// So many names of certain elements have to follow a rule.
const WITNESSES: usize = 3;
/// Each costs a comparison of two elements.
const MOST_ASKED: usize = 60;
/// More than one form or panel has to itself.
const MANY_CLASSES: usize = 30;

/// An id, a test id or a class that only one of the two pages has.
struct Name<'a> {
    source: Source,
    value: String,
    words: Vec<String>,
    bearers: Vec<Node<'a>>,
}

/// A word that names gained at one end, and those that they lost there for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Rule {
    is_at_front: bool,
    lost: Vec<String>,
    gained: String,
}

/// An old name and what it became, by their places in `Renaming::names`.
struct Pair {
    old: usize,
    new: usize,
    added: Vec<String>,
    /// A certain element's name gained just these words too.
    is_literal: bool,
}

pub struct Renaming<'a> {
    /// Those that went, and those that came.
    names: [Vec<Name<'a>>; 2],
    pairs: Vec<Pair>,
}

impl<'a> Renaming<'a> {
    /// `is_certain` says whether two elements are the same one on other evidence than their names.
    pub fn learn(old: &'a Page, new: &'a Page, is_certain: &dyn Fn(Node<'a>, Node<'a>) -> bool) -> Self {
        let names = [only_on(old, new), only_on(new, old)];
        let mut by_rule: BTreeMap<Rule, Vec<Pair>> = BTreeMap::new();
        for (from, was) in names[0].iter().enumerate() {
            for (to, is) in names[1].iter().enumerate().filter(|(_, is)| is.source == was.source) {
                for (rule, added) in [true, false].into_iter().filter_map(|front| rule_between(was, is, front)) {
                    by_rule.entry(rule).or_default().push(Pair { old: from, new: to, added, is_literal: false });
                }
            }
        }
        let mut rules: Vec<_> = by_rule.into_values().map(|all| closest(all, &names)).collect();
        rules.sort_by_key(|following| std::cmp::Reverse(following.len()));
        let (mut pairs, mut asked) = (Vec::<Pair>::new(), 0);
        for mut following in rules {
            following.retain(|pair| pairs.iter().all(|it| it.old != pair.old && it.new != pair.new));
            if following.len() <= WITNESSES {
                continue;
            }
            let mut witnesses: Vec<(Node, Vec<String>)> = Vec::new();
            for Pair { old, new, added, .. } in following.iter().take(MOST_ASKED.saturating_sub(asked)) {
                let (was, is) = (names[0][*old].bearers[0], names[1][*new].bearers[0]);
                asked += 1;
                if witnesses.iter().all(|(known, _)| *known != was) && is_certain(was, is) {
                    witnesses.push((was, added.clone()));
                }
            }
            if witnesses.len() >= WITNESSES {
                let is_literal = |pair: &Pair| witnesses.iter().any(|(_, added)| *added == pair.added);
                pairs.extend(following.into_iter().map(|pair| Pair { is_literal: is_literal(&pair), ..pair }));
            }
        }
        Self { names, pairs }
    }

    /// The elements that bear what a name of `old` became.
    pub fn heirs(&self, old: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.pairs_of(old).flat_map(|pair| self.names[1][pair.new].bearers.iter().copied())
    }

    /// Whether an id or a test id that `old` alone had is now on `new` alone, with just the words that others gained.
    pub fn keeps_handle(&self, old: Node<'a>, new: Node<'a>) -> bool {
        self.pairs_of(old).any(|pair| {
            let (was, is) = (&self.names[0][pair.old], &self.names[1][pair.new]);
            pair.is_literal && was.source != Source::Class && was.bearers.len() == 1 && is.bearers == [new]
        })
    }

    /// What an id, a test id or a class became.
    pub fn new_value(&self, old: &str) -> Option<&str> {
        let pair = self.pairs.iter().find(|pair| self.names[0][pair.old].value == old)?;
        Some(&self.names[1][pair.new].value)
    }

    pub fn has_lost(&self, value: &str) -> bool {
        self.names[0].iter().any(|name| name.value == value)
    }

    /// The text that most names gained at their front, for those that the page does not show just now.
    pub fn prefix(&self) -> Option<&str> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        let gained = |pair: &Pair| self.names[1][pair.new].value.strip_suffix(&self.names[0][pair.old].value);
        for prefix in self.pairs.iter().filter(|pair| pair.is_literal).filter_map(gained) {
            *counts.entry(prefix).or_default() += 1;
        }
        counts.into_iter().filter(|(_, count)| *count > WITNESSES).max_by_key(|(_, count)| *count).map(|it| it.0)
    }

    fn pairs_of(&self, old: Node<'a>) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(move |pair| self.names[0][pair.old].bearers.contains(&old))
    }
}

/// Whether most classes are gone, so that a changed one tells nothing. Another tab or record would have them still.
pub fn is_restyled(old: &Page, new: &Page) -> bool {
    let [before, now] = [old, new].map(|page| page.elements().flat_map(Node::classes).collect::<BTreeSet<_>>());
    let lost = before.difference(&now).count();
    lost >= MANY_CLASSES && lost * 2 > before.len()
}

fn names_of(element: Node<'_>) -> impl Iterator<Item = (Source, &str)> {
    let own = ["id", element.page.test_id_attribute.as_str()]
        .into_iter()
        .filter_map(move |name| Some((Source::Attribute(name.to_owned()), element.attribute(name)?)));
    own.chain(element.classes().map(|class| (Source::Class, class)))
}

fn only_on<'a>(page: &'a Page, other: &Page) -> Vec<Name<'a>> {
    let shared: BTreeSet<(Source, &str)> = other.elements().flat_map(names_of).collect();
    let mut bearers: BTreeMap<(Source, &str), Vec<Node>> = BTreeMap::new();
    for element in page.elements() {
        for name in names_of(element).filter(|name| !shared.contains(name)) {
            bearers.entry(name).or_default().push(element);
        }
    }
    let telling = bearers.into_iter().filter(|((source, value), _)| {
        !is_generated(value) && !is_state(value) && (*source != Source::Class || !is_presentational(value))
    });
    let name = |((source, value), bearers): ((Source, &str), _)| Name {
        source,
        value: value.to_owned(),
        words: words(value),
        bearers,
    };
    telling.map(name).collect()
}

/// The rule that would turn one name into the other, and all the words that it would add.
fn rule_between(was: &Name, is: &Name, is_at_front: bool) -> Option<(Rule, Vec<String>)> {
    let far_end = |name: &Name| if is_at_front { name.words.len().saturating_sub(1) } else { 0 };
    if was.words.get(far_end(was))? != is.words.get(far_end(is))? {
        return None;
    }
    let [old, new] = [was, is].map(|name| -> Vec<String> {
        if is_at_front { name.words.clone() } else { name.words.iter().rev().cloned().collect() }
    });
    let shared = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (dropped, added) = (&old[..old.len() - shared], &new[..new.len() - shared]);
    let gained = added.first().filter(|word| !old.contains(word))?.clone();
    // `btn-deploy` loses nothing in `app-header-button-deploy`.
    let telling = naming_words(&was.value);
    let is_lost = dropped.iter().any(|word| telling.contains(word) && !added.contains(word));
    let lost = if is_lost { dropped.to_vec() } else { Vec::new() };
    Some((Rule { is_at_front, lost, gained }, added.to_vec()))
}

/// The pairs whose names are each other's nearest, so that `delete` does not take what `account-delete` became.
fn closest(all: Vec<Pair>, names: &[Vec<Name>; 2]) -> Vec<Pair> {
    let distance = |Pair { old, new, added, .. }: &Pair| {
        (added.len(), names[0][*old].bearers[0].tag() != names[1][*new].bearers[0].tag())
    };
    let mut rivals: [BTreeMap<usize, Vec<(usize, bool)>>; 2] = Default::default();
    for pair in &all {
        rivals[0].entry(pair.old).or_default().push(distance(pair));
        rivals[1].entry(pair.new).or_default().push(distance(pair));
    }
    let is_nearest = |pair: &Pair| {
        let sides = [&rivals[0][&pair.old], &rivals[1][&pair.new]];
        sides.iter().all(|others| others.iter().filter(|other| **other <= distance(pair)).count() == 1)
    };
    all.into_iter().filter(is_nearest).collect()
}
