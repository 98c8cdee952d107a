//! What a release changed in an element, for a reviewer.

use crate::base::text::{clip, regex, squash};
use crate::web::page::Node;
use serde::{Deserialize, Serialize};

const MOST_TOLD: usize = 4;
const MAX_VALUE: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// `tag`, `text`, `label`, an attribute's name, or `container` for an element around it.
    pub what: String,
    /// Empty where the element had none.
    pub before: String,
    pub now: String,
}

/// `locators` are the old and the new one as the source has them. What they name comes first.
pub fn between(old: Node, new: Node, locators: [&str; 2], masked: &dyn Fn(&str) -> String) -> Vec<Difference> {
    let names = old.attributes().iter().chain(new.attributes()).map(|(name, _)| name.as_str());
    let mut names: Vec<&str> =
        names.filter(|name| !matches!(*name, "style" | "d" | "value") && !name.starts_with("on")).collect();
    names.sort_unstable();
    names.dedup();
    let of = |what: &str, read: &dyn Fn(Node) -> String| Difference {
        what: what.to_owned(),
        before: read(old),
        now: read(new),
    };
    let mut all = vec![
        of("tag", &|it| it.tag().to_owned()),
        of("text", &|it| if it.tag() == "textarea" { String::new() } else { it.text().to_owned() }),
        of("label", &|it| {
            it.labels().first().filter(|_| it.attribute("aria-label").is_none()).cloned().unwrap_or_default()
        }),
    ];
    all.extend(names.into_iter().map(|name| of(name, &|it| squash(it.attribute(name).unwrap_or_default()))));
    all.extend(container(old, new, locators));
    for it in &mut all {
        (it.before, it.now) = (masked(&it.before), masked(&it.now));
    }
    all.retain(|it| it.before != it.now);
    all.sort_by_key(|it| !names_alone(&it.before, locators[0], locators[1]));
    all.truncate(MOST_TOLD);
    all.into_iter().map(Difference::shortened).collect()
}

/// The elements around the two that one locator names and the other does not.
fn container(old: Node, new: Node, [before, now]: [&str; 2]) -> Option<Difference> {
    let named = |element: Node, own: &str, other: &str| {
        let names = |it: &Node| it.attributes().iter().any(|(_, value)| names_alone(value, own, other));
        let found = element.ancestors().find(names).filter(|_| !names(&element))?;
        Some(found.summary().split_inclusive('>').next()?.to_owned())
    };
    Some(Difference {
        what: "container".to_owned(),
        before: named(old, before, now)?,
        now: named(new, now, before).unwrap_or_default(),
    })
}

fn names_alone(value: &str, locator: &str, other: &str) -> bool {
    let has = |text: &str, word: &str| regex!(r"[\w-]+").find_iter(text).any(|it| it.as_str() == word);
    regex!(r"[\w-]+").find_iter(value).any(|word| has(locator, word.as_str()) && !has(other, word.as_str()))
}

impl Difference {
    /// Long values start at the word where they part.
    fn shortened(self) -> Self {
        let shared = self.before.bytes().zip(self.now.bytes()).take_while(|(a, b)| a == b).count();
        let start =
            self.before.as_bytes()[..shared].iter().rposition(|it| *it == b' ').filter(|_| shared > MAX_VALUE / 2);
        let cut =
            |value: &str| clip(&start.map_or_else(|| value.to_owned(), |at| format!("…{}", &value[at..])), MAX_VALUE);
        Self { before: cut(&self.before), now: cut(&self.now), what: self.what }
    }

    /// `code` sets a value apart from the words.
    pub fn told(&self, code: &dyn Fn(&str) -> String) -> String {
        let is_plain = regex!("^[a-z-]+$").is_match(&self.what);
        let what = if is_plain { self.what.clone() } else { code(&self.what) };
        match (self.before.as_str(), self.now.as_str()) {
            ("", now) => format!("{what} {} is new", code(now)),
            (before, "") => format!("{what} {} is gone", code(before)),
            (before, now) => format!("{what} {} became {}", code(before), code(now)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::web::page::Page;

    fn told(old: &str, new: &str, locators: [&str; 2]) -> Vec<String> {
        let [old, new] = [old, new].map(Page::from_html);
        let [old, new] = [&old, &new].map(|page| page.elements().last().unwrap());
        super::between(old, new, locators, &str::to_owned).iter().map(|it| it.told(&str::to_owned)).collect()
    }

    #[test]
    fn what_the_locator_named_comes_first_and_may_lie_around_the_element() {
        let changed = told("<a class=x id=pay>Pay</a>", "<button id=buy>Pay</button>", ["#pay", "#buy"]);
        assert_eq!(changed, ["id pay became buy", "tag a became button", "class x is gone"]);
        let moved = told("<p class=top><a>Go</a>", "<p class=best><b><a>Go</a>", [".top a", ".best a"]);
        assert_eq!(moved, [r#"container <p class="top"> became <p class="best">"#]);
    }
}
