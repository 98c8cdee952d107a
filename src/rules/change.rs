//! What two edits have in common when they follow one change of the application.

use crate::web::locator::{Link, Locator};
use crate::web::relocate::slots::{Mark, Source, marks};
use std::collections::BTreeSet;

#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    /// These ids, classes or texts became those, in whatever locator.
    Values(BTreeSet<String>, BTreeSet<String>),
    /// The same values stand under other attributes.
    Attributes(BTreeSet<String>, BTreeSet<String>),
    Whole(String, String),
}

impl Change {
    pub fn between(old: &[Link], new: &[Link]) -> Self {
        let differing = |read: fn(Mark) -> Option<String>| {
            let [old, new] = [old, new].map(|links| marks(links).into_iter().filter_map(read).collect::<BTreeSet<_>>());
            (&old - &new, &new - &old)
        };
        let (lost, gained) = differing(|mark| Some(mark.value));
        let (left, taken) = differing(|mark| if let Source::Attribute(name) = mark.source { Some(name) } else { None });
        if !lost.is_empty() && !gained.is_empty() {
            Self::Values(lost, gained)
        } else if lost == gained && !left.is_empty() && !taken.is_empty() {
            Self::Attributes(left, taken)
        } else {
            Self::Whole(Locator::new(old.to_vec()).key(), Locator::new(new.to_vec()).key())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_or_an_attribute_is_one_change_in_any_locator() {
        let of = |old, new| Change::between(&Locator::parse(old).links, &Locator::parse(new).links);
        let renamed = of("getByTestId('pay')", "getByTestId('settle')");
        assert_eq!(renamed, of("form [data-testid=pay]", "form [data-testid=settle]"));
        assert_ne!(renamed, of("getByTestId('pay')", "getByTestId('buy')"));
        assert_eq!(of("[data-qa=a]", "[data-test=a]"), of("li [data-qa=b]", "li [data-test=b]"));
        assert_ne!(of("a#one", "button#one"), of("a#two", "button#two"));
    }
}
