//! Runs CSS as Playwright does: through open shadow roots, and never above the scope. A style sheet's rules
//! are run as a browser does, within one document or shadow root.

use super::Node;
use super::text::content_matches;
use crate::base::text::regex;
use crate::web::locator::Text;
use crate::web::locator::css::{self, Combinator, Compound, SelectorList, Simple};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// `None` when the selector cannot be judged on a saved page.
pub fn select<'a>(scope: Node<'a>, selector: &str) -> Option<Vec<Node<'a>>> {
    let list = css::parse(selector)?;
    let matcher = Matcher::new(scope);
    let found = matcher.select(&list);
    matcher.understood.get().then_some(found)
}

/// Tries the selectors of one tree's style sheets on its elements, and on its host.
pub struct RuleMatcher<'a> {
    hopeful: Matcher<'a>,
    wary: Matcher<'a>,
}

impl<'a> RuleMatcher<'a> {
    pub fn new(tree: Node<'a>) -> Self {
        let assuming = |holds| Matcher { tree: Some(tree), assumption: Cell::new(holds), ..Matcher::new(tree) };
        Self { hopeful: assuming(true), wary: assuming(false) }
    }

    /// `None` if it turns on a state that a saved page does not show, such as `:hover`.
    pub fn matches(&self, element: Node<'a>, selector: &[Compound]) -> Option<bool> {
        if !self.hopeful.matches(element, selector, false) {
            return Some(false);
        }
        self.wary.matches(element, selector, false).then_some(true)
    }
}

struct Matcher<'a> {
    scope: Node<'a>,
    /// The document or shadow root whose style sheet is being applied.
    tree: Option<Node<'a>>,
    understood: Cell<bool>,
    /// What a pseudo-class that is not understood counts as.
    assumption: Cell<bool>,
    /// Without it, backtracking over ancestors is exponential in the selector's length.
    seen: RefCell<HashMap<(usize, *const Compound), bool>>,
    /// What each `:nth-match` picks.
    picks: RefCell<HashMap<String, Option<Node<'a>>>>,
}

impl<'a> Matcher<'a> {
    fn new(scope: Node<'a>) -> Self {
        let (understood, assumption) = (Cell::new(true), Cell::new(false));
        Self { scope, tree: None, understood, assumption, seen: RefCell::default(), picks: RefCell::default() }
    }

    /// Rules are tried on every row of a long table, so there each step counts.
    fn siblings(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        node.siblings().take_while(move |_| self.tree.is_none() || node.page.spend(1))
    }

    /// A search of its own, as for `:has`.
    fn select_in(&self, scope: Node<'a>, list: &SelectorList) -> Vec<Node<'a>> {
        let inner = Self { tree: self.tree, assumption: self.assumption.clone(), ..Self::new(scope) };
        let found = inner.select(list);
        self.understood.set(self.understood.get() && inner.understood.get());
        found
    }

    /// A sheet sees no element of another tree but its host, and that only as `:host`.
    fn sees(&self, node: Node<'a>, compound: &Compound) -> bool {
        let Some(tree) = self.tree.filter(|tree| node.tree() != *tree) else { return true };
        let is_host = |part: &Simple| matches!(part, Simple::Pseudo(name, _) if name.starts_with("host"));
        node.shadow_root() == Some(tree) && compound.parts.iter().any(|(part, _)| is_host(part))
    }

    fn select(&self, list: &SelectorList) -> Vec<Node<'a>> {
        let is_scope = |compound: &Compound| {
            compound.parts.iter().any(|(part, _)| matches!(part, Simple::Pseudo(name, _) if name == "scope"))
        };
        let starts_at_scope = list.iter().any(|it| {
            is_scope(&it[0]) || matches!(it[0].combinator, Combinator::NextSibling | Combinator::LaterSibling)
        });
        let range = self.scope.parent().filter(|_| starts_at_scope).unwrap_or(self.scope);
        let fits = |node, compounds: &[Compound]| self.matches(node, compounds, !is_scope(&compounds[0]));
        let affordable = range.descendants().take_while(|node| node.page.spend(1));
        affordable.filter(|node| list.iter().any(|compounds| fits(*node, compounds))).collect()
    }

    /// With `scoped`, the first compound stands to the scope as its combinator says.
    fn matches(&self, node: Node<'a>, compounds: &[Compound], scoped: bool) -> bool {
        let Some((last, earlier)) = compounds.split_last() else { return node == self.scope };
        if !node.page.spend(1)
            || !self.sees(node, last)
            || !last.parts.iter().all(|(part, _)| self.matches_part(node, part))
        {
            return false;
        }
        if earlier.is_empty() && (!scoped || last.combinator == Combinator::Descendant) {
            return !scoped || (node != self.scope && self.scope.contains(node));
        }
        let key = (node.id, std::ptr::from_ref(last));
        if let Some(known) = self.seen.borrow().get(&key) {
            return *known;
        }
        let fits = |other| self.matches(other, earlier, scoped);
        let before = || self.siblings(node).take_while(|sibling| *sibling != node);
        let matches = match last.combinator {
            Combinator::Descendant => node.ancestors().any(fits),
            Combinator::Child => node.parent().is_some_and(fits),
            Combinator::NextSibling => before().last().is_some_and(fits),
            Combinator::LaterSibling => before().any(fits),
        };
        self.seen.borrow_mut().insert(key, matches);
        matches
    }

    fn matches_part(&self, node: Node<'a>, part: &Simple) -> bool {
        match part {
            Simple::Tag(tag) => tag == "*" || node.tag() == tag,
            Simple::Id(id) => node.attribute("id") == Some(id),
            Simple::Class(class) => node.classes().any(|own| own == class),
            Simple::Attribute { name, operator, value, ignores_case } => node.attribute(name).is_some_and(|own| {
                if *ignores_case {
                    compares(&own.to_lowercase(), operator, &value.to_lowercase())
                } else {
                    compares(own, operator, value)
                }
            }),
            Simple::Group(name, list) if name == "has" => !self.select_in(node, list).is_empty(),
            Simple::Group(name, list) => {
                let is_negated = name == "not";
                let assumption = self.assumption.replace(self.assumption.get() != is_negated);
                let matches = list.iter().any(|compounds| self.matches(node, compounds, false));
                self.assumption.set(assumption);
                matches != is_negated
            }
            Simple::Pseudo(name, argument) => self.matches_pseudo(node, name, argument).unwrap_or_else(|| {
                self.understood.set(false);
                self.assumption.get()
            }),
        }
    }

    /// `:nth-match(li, 2)`
    fn is_pick(&self, node: Node<'a>, argument: &str) -> Option<bool> {
        if let Some(known) = self.picks.borrow().get(argument) {
            return Some(*known == Some(node));
        }
        if argument.contains(":nth-match") {
            return None;
        }
        let (selector, number) = argument.rsplit_once(',')?;
        let index = number.trim().parse::<usize>().ok()?.checked_sub(1)?;
        let pick = self.select_in(self.scope, &css::parse(selector)?).get(index).copied();
        self.picks.borrow_mut().insert(argument.to_owned(), pick);
        Some(pick == Some(node))
    }

    /// `:host` or `:host(.open)`
    fn is_host(&self, node: Node<'a>, argument: &str) -> Option<bool> {
        let is_host = node.shadow_root() == Some(self.tree?);
        if !is_host || argument.is_empty() {
            return Some(is_host);
        }
        if argument.contains(":host") {
            return None;
        }
        let list = css::parse(argument)?;
        RuleMatcher::new(node.tree()).matches(node, list.first()?)
    }

    fn matches_pseudo(&self, node: Node<'a>, name: &str, argument: &str) -> Option<bool> {
        let has_text = || content_matches(&Text::new(argument, false));
        let position = |from_end: bool| {
            let counted = self.siblings(node).filter(|sibling| !name.ends_with("type") || sibling.tag() == node.tag());
            counted.filter(|sibling| if from_end { sibling.id >= node.id } else { sibling.id <= node.id }).count()
        };
        Some(match name {
            "scope" if self.tree.is_none() => node == self.scope,
            "root" => node.parent().is_none(),
            "host" => self.is_host(node, argument)?,
            "visible" => node.is_visible(),
            "has-text" | "contains" => has_text()?(node),
            "text" => node.is_innermost(has_text()?),
            "text-is" => node.has_run_of_text(argument),
            "nth-match" => self.is_pick(node, argument)?,
            "empty" => {
                node.child_nodes().all(|child| !child.is_element() && child.characters().is_none_or(str::is_empty))
            }
            "disabled" => node.is_disabled_control(),
            "enabled" => node.can_be_disabled() && !node.is_disabled_control(),
            "checked" if node.tag() == "option" => node.is_selected_option(),
            "checked" => node.tag() == "input" && node.has("checked"),
            "required" => node.has("required"),
            "link" | "any-link" => matches!(node.tag(), "a" | "area") && node.has("href"),
            "popover-open" => node.has("popover") && node.computed()?.is_open?,
            "defined" if self.tree.is_some() && (!node.tag().contains('-') || node.shadow_root().is_some()) => true,
            "first-child" => node.siblings().next() == Some(node),
            "first-of-type" => position(false) == 1,
            "last-child" => node.later_siblings().next().is_none(),
            "last-of-type" => position(true) == 1,
            "only-child" | "only-of-type" => position(false) == 1 && position(true) == 1,
            "nth-child" | "nth-of-type" => is_nth(argument, position(false))?,
            "nth-last-child" | "nth-last-of-type" => is_nth(argument, position(true))?,
            _ => return None,
        })
    }
}

fn compares(own: &str, operator: &str, value: &str) -> bool {
    match operator {
        "=" => own == value,
        "*=" => own.contains(value),
        "^=" => own.starts_with(value),
        "$=" => own.ends_with(value),
        "~=" => own.split_whitespace().any(|word| word == value),
        "|=" => own.strip_prefix(value).is_some_and(|rest| rest.is_empty() || rest.starts_with('-')),
        _ => true,
    }
}

/// `an+b`, `odd` or `even`.
fn is_nth(formula: &str, position: usize) -> Option<bool> {
    let formula = formula.replace(' ', "").replace("odd", "2n+1").replace("even", "2n");
    let terms = regex!(r"^(?:([+-]?)(\d{0,6})n)?([+-]?\d{1,6})?$").captures(&formula)?;
    let step =
        terms.get(2).map_or(0, |digits| digits.as_str().parse().unwrap_or(1) * if &terms[1] == "-" { -1 } else { 1 });
    let distance =
        i64::try_from(position).ok()? - terms.get(3).map_or(Some(0), |offset| offset.as_str().parse().ok())?;
    Some(if step == 0 { distance == 0 } else { distance % step == 0 && distance / step >= 0 })
}
