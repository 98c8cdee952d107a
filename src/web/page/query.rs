//! Runs a chain of links on a saved page.

use super::aria::{Hidden, UNKNOWN_VALUE};
use super::text::{content_matches, normalized, text_matches, value_matches};
use super::{Node, Page, css, xpath};
use crate::web::locator::{ANY_FRAME, Link, Property, Relation, Role, Strategy, Text, wdio};
use std::collections::HashSet;

/// An option of our own for a role: hidden elements count, under the names that they would have if shown.
const AS_IF_SHOWN: &str = "asIfShown";
/// Nested predicates take exponential time, so a search gets this many steps and some more for each node.
const BASE_EFFORT: usize = 500_000;
const EFFORT_A_NODE: usize = 1000;

impl Page {
    /// Whether the running search may go on.
    pub(super) fn spend(&self, steps: usize) -> bool {
        self.effort_left.set(self.effort_left.get().saturating_sub(steps));
        self.effort_left.get() > 0
    }

    pub(super) fn start_search(&self) {
        self.effort_left.set(BASE_EFFORT + EFFORT_A_NODE * self.entries.len());
    }

    /// What the links would match if nothing were hidden.
    pub fn find_even_hidden(&self, links: &[Link]) -> Option<Vec<Node<'_>>> {
        let links = links.iter().cloned().map(|mut link| {
            if let Link::Role(role) = &mut link {
                role.options.push((AS_IF_SHOWN.to_owned(), "true".to_owned()));
            }
            link
        });
        self.find(&links.collect::<Vec<_>>())
    }

    /// The first link at which nothing is left.
    pub fn broken_link(&self, links: &[Link]) -> Option<usize> {
        let ends = (1..=links.len())
            .filter(|end| !links[*end..].iter().any(|link| matches!(link, Link::Nested(Relation::Or, _))));
        ends.into_iter()
            .find(|end| self.root().run(&links[..*end]).is_some_and(|found| found.is_empty()))
            .map(|end| end - 1)
    }
}

impl<'a> Node<'a> {
    /// The matches in this reading of the page, in document order.
    pub(super) fn run(self, links: &[Link]) -> Option<Vec<Self>> {
        self.page.start_search();
        let mut found = self.follow_all(links).filter(|_| self.page.spend(0))?;
        found.sort_by_key(|node| node.id);
        Some(found)
    }

    /// In the order in which Playwright counts them.
    fn follow_all(self, links: &[Link]) -> Option<Vec<Self>> {
        links.iter().try_fold(vec![self], |scopes, link| {
            self.page.spend(scopes.len()).then_some(())?;
            let (mut found, mut seen) = (self.follow(scopes, link)?, HashSet::new());
            found.retain(|node| seen.insert(node.id));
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
                let fits = content_matches(text)?;
                current.retain(|node| fits(*node) != *negated);
            }
            Link::Nested(Relation::Or, other) => {
                current.extend(self.follow_all(&other.links)?);
                current.sort_by_key(|node| node.id);
            }
            Link::Nested(Relation::And, other) => {
                let others: HashSet<_> = self.follow_all(&other.links)?.iter().map(|node| node.id).collect();
                current.retain(|node| others.contains(&node.id));
            }
            Link::Nested(relation @ (Relation::Has | Relation::HasNot), inner) => {
                let holds: Option<Vec<bool>> =
                    current.iter().map(|node| Some(!node.follow_all(&inner.links)?.is_empty())).collect();
                let kept = current.into_iter().zip(holds?).filter(|(_, holds)| *holds == (*relation == Relation::Has));
                return Some(kept.map(|(node, _)| node).collect());
            }
            Link::Opaque(part) if part == ANY_FRAME => {
                let within = (self.id + 1..self.entry().end).map(|id| self.page.node(id));
                for frame in within.filter(|node| matches!(node.tag(), "iframe" | "frame")) {
                    current.push(frame.child_nodes().find(|child| child.is_document())?);
                }
            }
            Link::Opaque(filter) => {
                let is_wanted: bool = filter.strip_prefix("visible=")?.parse().ok()?;
                current.retain(|node| node.is_visible() == is_wanted);
            }
            _ => {
                let mut all = Vec::new();
                for scope in current {
                    let mut found = scope.search(link)?;
                    // What lies in a shadow root comes after all that lies outside it.
                    if found.len() > 1 && !matches!(link, Link::Nested(..)) {
                        found.sort_by_key(|node| (node.tree().id, node.id));
                    }
                    all.extend(found);
                }
                return Some(all);
            }
        }
        Some(current)
    }

    fn search(self, link: &Link) -> Option<Vec<Self>> {
        self.page.spend(self.entry().end - self.id).then_some(())?;
        let below = |fits: &dyn Fn(Self) -> bool| Some(self.descendants().filter(|node| fits(*node)).collect());
        let with_attribute = |name: &str, text| {
            let fits = value_matches(text)?;
            below(&|node| node.attribute(name).is_some_and(&fits))
        };
        match link {
            Link::Selector(Strategy::XPath, path) => xpath::select(self, path),
            Link::Selector(Strategy::LinkText, text) => below(&|node| node.link_text() == Some(text)),
            Link::Selector(Strategy::PartialLinkText, text) => {
                below(&|node| node.link_text().is_some_and(|own| own.contains(text)))
            }
            Link::Nested(_, inner) => self.follow_all(&inner.links),
            Link::GetBy(Property::Text, text) => self.search_by_content(text),
            Link::GetBy(Property::Label, text) => {
                let (fits, is_pattern) = (text_matches(text)?, matches!(text, Text::Pattern { .. }));
                below(&|node| if is_pattern { node.raw_labels() } else { node.labels() }.iter().any(|it| fits(it)))
            }
            Link::GetBy(Property::TestId, text) => with_attribute(&self.page.test_id_attribute, text),
            Link::GetBy(Property::Placeholder, text) => with_attribute("placeholder", text),
            Link::GetBy(Property::AltText, text) => with_attribute("alt", text),
            Link::GetBy(Property::Title, text) => with_attribute("title", text),
            Link::Role(role) => self.search_by_role(role),
            _ => {
                let selector = link.as_css()?;
                css::select(self, &selector).or_else(|| self.search_by_text(&selector))
            }
        }
    }

    /// WebDriver compares a link's text as it is drawn, in capitals if a style says so.
    fn link_text(self) -> Option<&'a str> {
        (self.tag() == "a").then(|| self.computed().and_then(|it| it.drawn_text.as_deref()).unwrap_or(self.text()))
    }

    fn search_by_content(self, text: &Text) -> Option<Vec<Self>> {
        let fits = content_matches(text)?;
        // The scope itself counts, as in Playwright.
        let candidates = || std::iter::once(self).filter(|scope| scope.is_element()).chain(self.descendants());
        let found: Vec<Self> =
            candidates().filter(|node| !node.text().is_empty() && node.is_innermost(&fits)).collect();
        // The selector `text="Log in"` is the same link, and also takes the text beside a child element.
        if let (Text::Exact(wanted), []) = (text, &found[..]) {
            let beside: Vec<Self> = candidates().filter(|node| node.has_run_of_text(wanted)).collect();
            if !beside.is_empty() && self.page.takes_other_reading() {
                return Some(beside);
            }
        }
        Some(found)
    }

    fn search_by_role(self, role: &Role) -> Option<Vec<Self>> {
        let is_on = |name: &str| role.options.iter().any(|(key, value)| key == name && value == "true");
        let hidden = if is_on("includeHidden") { Hidden::None } else { Hidden::All };
        let takes_hidden = is_on("includeHidden") || is_on(AS_IF_SHOWN);
        let is_candidate =
            |node: &Self| node.role() == Some(&role.role) && (takes_hidden || !node.is_hidden_from_roles());
        let mut found: Vec<Self> = self.descendants().filter(is_candidate).collect();
        if let Some(wanted) = &role.name {
            let fits = text_matches(wanted)?;
            let fits = |name: &str| fits(name) || may_fit_what_was_typed(name, wanted);
            found.retain(
                |it| if hidden == Hidden::All { fits(it.whole_name()) } else { fits(&it.name_without(hidden)) },
            );
        }
        for (key, value) in &role.options {
            match key.as_str() {
                "includeHidden" | "exact" | AS_IF_SHOWN => {}
                "description" => {
                    let is_exact = is_on("exact") || matches!(role.name, Some(Text::Exact(_)));
                    let fits = text_matches(&Text::new(serde_json::from_str::<String>(value).ok()?, is_exact))?;
                    found.retain(|node| fits(&node.description(hidden)));
                }
                _ => {
                    self.state(key)?;
                    found.retain(|node| node.state(key).as_ref() == Some(value));
                }
            }
        }
        Some(found)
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
}

/// Whether the wanted name could run on into a field's value, which is not known.
fn may_fit_what_was_typed(name: &str, wanted: &Text) -> bool {
    let Some((before, after)) = name.split_once(UNKNOWN_VALUE) else { return false };
    let neighbours = [before.split_whitespace().next_back(), after.split_whitespace().next()];
    let words = normalized(wanted.value()).to_lowercase();
    let touches = |word: &str| words.contains(&word.to_lowercase());
    neighbours == [None, None] || neighbours.into_iter().flatten().any(touches)
}

#[cfg(test)]
mod tests {
    use crate::web::locator::Locator;
    use crate::web::page::Page;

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
