//! Whether a new locator still says which control it means. One page cannot show that: the only link of a pager is
//! "next" here and "previous" on the last page.

use super::looks::icon_in_class;
use super::reading::is_control;
use super::wording::Wording;
use crate::base::text::words;
use crate::web::locator::Link;
use crate::web::page::Node;
use crate::web::relocate::naming_words;
use crate::web::relocate::slots::{Mark, Source, marks};

/// Whether the old links went by what the element shows, and the new ones only by its kind.
pub fn names_only_a_kind(old: &Link, new: &[Link], before: Node, now: Node) -> bool {
    let (old, new) = (marks(std::slice::from_ref(old)), marks(new));
    let shown: Vec<String> = Wording::of(before).all().filter(|_| is_control(before)).flat_map(naming_words).collect();
    let is_picture = |mark: &Mark| mark.source == Source::Class && icon_in_class(&mark.value).is_some();
    let says_which = |mark: &Mark| is_picture(mark) || words(&mark.value).iter().any(|word| shown.contains(word));
    old.iter().any(says_which) && !new.iter().any(|mark| says_which(mark) || is_own_name(mark, now))
}

/// A class is a name only where nothing else has it, and it is the element's or that of a wrapper with no more in it.
fn is_own_name(mark: &Mark, element: Node) -> bool {
    let is_tight = |it: &Node| *it == element || (!element.text().is_empty() && it.text() == element.text());
    let mut bearers = element.page.elements().filter(|it| mark.source.values_on(*it).contains(&mark.value));
    match &mark.source {
        Source::Attribute(name) if matches!(name.as_str(), "type" | "role") => false,
        Source::Attribute(_) | Source::Text if mark.is_last => true,
        _ => bearers.next().is_some_and(|it| is_tight(&it)) && bearers.next().is_none(),
    }
}
