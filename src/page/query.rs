//! Runs a chain of links on a saved page.

use super::{Node, Page, css, xpath};
use crate::locator::{Link, Property, Relation, Role, Strategy, Text, wdio};
use crate::text::squash;
use regex::RegexBuilder;

/// Nested predicates take exponential time, so a search gets this many steps and some more for each node.
const BASE_EFFORT: usize = 500_000;
const EFFORT_A_NODE: usize = 1000;

impl Page {
    /// Whether the running search may go on.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.effort_left.set(self.effort_left.get().saturating_sub(steps));
        self.effort_left.get() > 0
    }

    /// The elements that the links match, or `None` when a saved page cannot tell.
    pub fn find(&self, links: &[Link]) -> Option<Vec<Node<'_>>> {
        self.root().find(links)
    }

    /// The first link at which nothing is left.
    pub fn broken_link(&self, links: &[Link]) -> Option<usize> {
        let ends = (1..=links.len())
            .filter(|end| !links[*end..].iter().any(|link| matches!(link, Link::Nested(Relation::Or, _))));
        ends.into_iter().find(|end| self.find(&links[..*end]).is_some_and(|found| found.is_empty())).map(|end| end - 1)
    }
}

impl Node<'_> {
    pub fn find(self, links: &[Link]) -> Option<Vec<Self>> {
        self.page.effort_left.set(BASE_EFFORT + EFFORT_A_NODE * self.page.entries.len());
        self.follow_all(links).filter(|_| self.page.spend(0))
    }

    fn follow_all(self, links: &[Link]) -> Option<Vec<Self>> {
        links.iter().try_fold(vec![self], |scopes, link| {
            self.page.spend(scopes.len()).then_some(())?;
            let mut found = self.follow(scopes, link)?;
            found.sort_by_key(|node| node.id);
            found.dedup();
            Some(found)
        })
    }

    fn follow(self, mut current: Vec<Self>, link: &Link) -> Option<Vec<Self>> {
        match link {
            Link::Nth(index) => {
                let from_start =
                    usize::try_from(*index).ok().or_else(|| current.len().checked_sub(index.unsigned_abs() as usize));
                return Some(from_start.and_then(|index| current.get(index)).copied().into_iter().collect());
            }
            Link::EnterFrame => {
                return current.iter().map(|frame| frame.child_nodes().find(|child| child.is_document())).collect();
            }
            Link::HasText { text, negated } => {
                let fits = text_matches(text)?;
                current.retain(|node| fits(node.text()) != *negated);
            }
            Link::Nested(Relation::Or, other) => current.extend(self.follow_all(&other.links)?),
            Link::Nested(Relation::And, other) => {
                let others = self.follow_all(&other.links)?;
                current.retain(|node| others.binary_search_by_key(&node.id, |other| other.id).is_ok());
            }
            Link::Nested(relation @ (Relation::Has | Relation::HasNot), inner) => {
                let holds: Option<Vec<bool>> =
                    current.iter().map(|node| Some(!node.follow_all(&inner.links)?.is_empty())).collect();
                let kept = current.into_iter().zip(holds?).filter(|(_, holds)| *holds == (*relation == Relation::Has));
                return Some(kept.map(|(node, _)| node).collect());
            }
            Link::Opaque(filter) if filter == "visible=true" => current.retain(|node| !node.is_hidden()),
            Link::Opaque(_) => return None,
            _ => {
                return Some(current.into_iter().map(|scope| scope.search(link)).collect::<Option<Vec<_>>>()?.concat());
            }
        }
        Some(current)
    }

    fn search(self, link: &Link) -> Option<Vec<Self>> {
        self.page.spend(self.entry().end - self.id).then_some(())?;
        let below = |fits: &dyn Fn(Self) -> bool| Some(self.descendants().filter(|node| fits(*node)).collect());
        match link {
            Link::Selector(Strategy::XPath, path) => xpath::select(self, path),
            Link::Selector(Strategy::LinkText, text) => below(&|node| node.tag() == "a" && node.text() == text),
            Link::Selector(Strategy::PartialLinkText, text) => {
                below(&|node| node.tag() == "a" && node.text().contains(text))
            }
            Link::Nested(_, inner) => self.follow_all(&inner.links),
            Link::GetBy(property, text) => {
                let fits = text_matches(text)?;
                let attribute = match property {
                    Property::Text => {
                        let holds = |node: Self| !node.text().is_empty() && fits(node.text());
                        // The scope itself counts, as in Playwright.
                        let candidates =
                            std::iter::once(self).filter(|scope| scope.is_element()).chain(self.descendants());
                        return Some(
                            candidates.filter(|node| holds(*node) && !node.descendants().any(holds)).collect(),
                        );
                    }
                    Property::Label => return below(&|node| node.labels().iter().any(|label| fits(label))),
                    Property::TestId => &self.page.test_id_attribute,
                    Property::Placeholder => "placeholder",
                    Property::AltText => "alt",
                    Property::Title => "title",
                };
                below(&|node| node.attribute(attribute).is_some_and(&fits))
            }
            Link::Role(role) => {
                let name_fits = match &role.name {
                    Some(name) => text_matches(name)?,
                    None => Box::new(|_: &str| true),
                };
                below(&|node| node.role() == Some(&role.role) && name_fits(node.name()) && node.has_states(role))
            }
            _ => {
                let selector = link.as_css()?;
                css::select(self, &selector).or_else(|| self.search_by_text(&selector))
            }
        }
    }

    fn search_by_text(self, selector: &str) -> Option<Vec<Self>> {
        let by = wdio::by_text(selector)?;
        let cased = |text: &str| if by.ignores_case { text.to_lowercase() } else { text.to_owned() };
        let wanted = cased(&selector[by.text.clone()]);
        let any = if by.is_accessible_name { "*" } else { "a" };
        let mut found = css::select(self, if by.css.is_empty() { any } else { by.css })?;
        found.retain(|node| match cased(node.text()) {
            _ if by.is_accessible_name => node.name() == wanted || (node.own_text() == wanted && node.tag() != "label"),
            text if by.is_partial => text.contains(&wanted),
            text => text == wanted,
        });
        let innermost = |node: &&Self| !found.iter().any(|other| other != *node && node.contains(*other));
        Some(found.iter().filter(innermost).copied().collect())
    }

    fn has_states(self, role: &Role) -> bool {
        let includes_hidden = role.options.iter().any(|(key, value)| key == "includeHidden" && value == "true");
        let state = |key: &str| self.attribute(&format!("aria-{key}")) == Some("true") || self.attribute(key).is_some();
        (includes_hidden || !self.is_hidden_from_roles())
            && role.options.iter().all(|(key, value)| match key.as_str() {
                "includeHidden" => true,
                "level" => self.attribute("aria-level").or(self.tag().strip_prefix('h')) == Some(value),
                _ => state(key) == (value == "true"),
            })
    }
}

type Test = Box<dyn Fn(&str) -> bool>;

/// `None` for a pattern that only a browser's engine reads.
pub fn text_matches(text: &Text) -> Option<Test> {
    Some(match text {
        Text::Exact(wanted) => {
            let wanted = squash(wanted);
            Box::new(move |own| own == wanted)
        }
        Text::Contains(wanted) => {
            let wanted = squash(wanted).to_lowercase();
            Box::new(move |own| own.to_lowercase().contains(&wanted))
        }
        Text::Pattern { source, flags } => {
            let pattern = RegexBuilder::new(source).case_insensitive(flags.contains('i')).build().ok()?;
            Box::new(move |own| pattern.is_match(own))
        }
    })
}

#[cfg(test)]
mod tests {
    use crate::locator::Locator;
    use crate::page::Page;

    const HTML: &str = r#"<ul class="menu"><li id="tea">Tea <b id="price">$3</b></li><li id="jam" class="row on">Jam</li></ul>
        <label for="user">User</label><input id="user" placeholder="Name"><input id="pw" type="password" value="x">
        <button id="undo">Un<b>do</b><i style="display:none">now</i></button><button id="off" hidden>Undo</button>
        <a id="edit" href="/e" title="Edit it"><img alt=""></a><h2 id="head" aria-label="Top">Head</h2>
        <x-star><template shadowrootmode="open"><button id="star">Rate</button></template></x-star>
        <template><button id="unused">Rate</button></template>"#;

    #[test]
    fn locators_match_what_a_browser_would() {
        let page = Page::from_html(HTML);
        for (locator, ids) in [
            ("ul.menu > li:not(.on)", "tea"),
            ("li + li:nth-child(even)", "jam"),
            ("li:has(> b):has-text('tea')", "tea"),
            ("x-star > button", "star"),
            ("//BUTTON[.='Rate']", ""),
            ("//li[contains(., 'Tea')]/b", "price"),
            ("locator('li').locator('//b')", "price"),
            ("locator('#tea').locator('ul b')", ""),
            ("getByRole('button', { name: 'Undo', exact: true })", "undo"),
            ("getByRole('link', { name: 'edit' })", "edit"),
            ("getByRole('heading', { name: 'Top', level: 2 })", "head"),
            ("getByText('$3')", "price"),
            ("getByLabel('user')", "user"),
            ("locator('li').filter({ hasNotText: /tea/i }).or(getByPlaceholder('Name'))", "jam user"),
            ("locator('li').last()", "jam"),
            ("input[value]", ""),
            ("By.cssSelector: li.row=Jam", "jam"),
            ("By.cssSelector: li.*=tea", "tea"),
            ("By.cssSelector: =Jam", ""),
            ("By.cssSelector: aria/User", "user"),
        ] {
            let found = page.find(&Locator::parse(locator).links).unwrap();
            assert_eq!(
                found.iter().filter_map(|node| node.attribute("id")).collect::<Vec<_>>().join(" "),
                ids,
                "{locator}"
            );
        }
    }

    #[test]
    fn what_needs_a_browser_is_unknown_rather_than_unmatched() {
        let page = Page::from_html(HTML);
        for locator in ["li:near(b)", "a[[", &format!("xpath={}", "(".repeat(5000))] {
            assert_eq!(page.find(&Locator::parse(locator).links), None);
        }
    }

    #[test]
    fn a_search_that_would_never_end_is_unknown() {
        let page = Page::from_html(&"<div>".repeat(60));
        let nested = |open: &str, close: &str| format!("{}nav{}", open.repeat(7), close.repeat(7));
        for locator in [nested("//*[", "]"), nested("*:has(", ")")] {
            assert_eq!(page.find(&Locator::parse(&locator).links), None, "{locator}");
        }
        assert_eq!(page.find(&Locator::parse("div:has(div)").links).unwrap().len(), 59);
    }

    #[test]
    fn the_page_tells_which_link_broke() {
        let broken = |locator| Page::from_html(HTML).broken_link(&Locator::parse(locator).links);
        assert_eq!(broken("ol >> li"), Some(0));
        assert_eq!(broken("ul >> i >> nth=0"), Some(1));
        assert_eq!(broken("ul >> li"), None);
    }
}
