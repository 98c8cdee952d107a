//! Runs CSS as Playwright does: through open shadow roots, and never above the scope.

use super::Node;
use crate::locator::css::{self, Combinator, Compound, SelectorList, Simple};
use crate::text::{regex, squash};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// `None` when the selector cannot be judged on a saved page.
pub fn select<'a>(scope: Node<'a>, selector: &str) -> Option<Vec<Node<'a>>> {
    let list = css::parse(selector)?;
    let matcher = Matcher::new(scope);
    let found = matcher.select(&list);
    matcher.understood.get().then_some(found)
}

struct Matcher<'a> {
    scope: Node<'a>,
    understood: Cell<bool>,
    /// Without it, backtracking over ancestors is exponential in the selector's length.
    seen: RefCell<HashMap<(usize, *const Compound), bool>>,
}

impl<'a> Matcher<'a> {
    fn new(scope: Node<'a>) -> Self {
        Self { scope, understood: Cell::new(true), seen: RefCell::default() }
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
        if !node.page.spend(1) || !last.parts.iter().all(|(part, _)| self.matches_part(node, part)) {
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
        let before = || node.siblings().take_while(|sibling| *sibling != node);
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
            Simple::Group(name, list) if name == "has" => {
                let inner = Matcher::new(node);
                let found = !inner.select(list).is_empty();
                self.understood.set(self.understood.get() && inner.understood.get());
                found
            }
            Simple::Group(name, list) => {
                list.iter().any(|compounds| self.matches(node, compounds, false)) != (name == "not")
            }
            Simple::Pseudo(name, argument) => self.matches_pseudo(node, name, argument).unwrap_or_else(|| {
                self.understood.set(false);
                false
            }),
        }
    }

    fn matches_pseudo(&self, node: Node<'a>, name: &str, argument: &str) -> Option<bool> {
        let has_text = |node: Node| node.text().to_lowercase().contains(&squash(argument).to_lowercase());
        let position = |from_end: bool| {
            let counted = node.siblings().filter(|sibling| !name.ends_with("type") || sibling.tag() == node.tag());
            counted.filter(|sibling| if from_end { sibling.id >= node.id } else { sibling.id <= node.id }).count()
        };
        Some(match name {
            "scope" => node == self.scope,
            "root" => node.parent().is_none(),
            "visible" => !node.is_hidden(),
            "has-text" | "contains" => has_text(node),
            "text" => has_text(node) && !node.children().any(has_text),
            "text-is" => node.own_text() == squash(argument),
            "empty" => node.child_nodes().next().is_none(),
            "disabled" => node.is_disabled(),
            "enabled" => !node.is_disabled(),
            "checked" => node.attribute("checked").or(node.attribute("selected")).is_some(),
            "required" => node.attribute("required").is_some(),
            "first-child" | "first-of-type" => position(false) == 1,
            "last-child" | "last-of-type" => position(true) == 1,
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
