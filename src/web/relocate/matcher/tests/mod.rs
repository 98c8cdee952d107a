//! Each case is an old page, a new page and a locator for the target; `data-wanted` marks the right answer.

mod drift;
mod false_heals;

use super::{Matcher, Verdict};
use crate::web::locator::Locator;
use crate::web::page::{Node, Page};

fn page(body: &str) -> Page {
    let body = body.replace(" data-wanted", "");
    Page::from_html(&format!(
        "<header><a href='/'>Home</a></header><main><h1>Shop</h1>{body}</main><footer>Imprint</footer>"
    ))
}

fn one<'a>(page: &'a Page, locator: &str) -> Node<'a> {
    let found = page.find(&Locator::parse(locator).links).unwrap();
    assert_eq!(found.len(), 1, "{locator}");
    found[0]
}

#[track_caller]
fn check_found(locator: &str, old: &str, new: &str) {
    let wanted = one(&page(&new.replace(" data-wanted", " data-marked")), "[data-marked]").id;
    let (old, new) = (page(old), page(new));
    let (matcher, target) = (Matcher::new(&old, &new), one(&old, locator));
    let ranking = matcher.rank(target);
    assert_eq!((ranking.verdict, ranking.candidates[0].node.id), (Verdict::Found, wanted), "{ranking:#?}");
    assert!(ranking.candidates.is_sorted_by(|a, b| a.score >= b.score));
    assert_eq!(matcher.counterpart(target), Some(new.node(wanted)));
    assert_eq!(matcher.other_identity(target, new.node(wanted)), None);
}

#[track_caller]
fn check_refused(locator: &str, old: &str, new: &str) -> Verdict {
    let (old, new) = (page(old), page(new));
    let (matcher, target) = (Matcher::new(&old, &new), one(&old, locator));
    let ranking = matcher.rank(target);
    assert_ne!(ranking.verdict, Verdict::Found, "{ranking:#?}");
    assert!(ranking.candidates[0].explanation().last().unwrap().starts_with("but "));
    assert_eq!(matcher.counterpart(target), None);
    ranking.verdict
}

fn rows(names: &[&str], class: &str) -> String {
    let row = |name: &&str| {
        let (name, mark) = name.strip_suffix('*').map_or((*name, ""), |name| (name, " data-wanted"));
        format!("<tr><td>{name}</td><td><button>Edit</button><button class='{class}'{mark}>Delete</button></td></tr>")
    };
    format!("<table>{}</table>", names.iter().map(row).collect::<String>())
}

#[test]
fn what_is_no_element_of_the_old_page_is_gone() {
    let (old, new) = (page("<p>Tea</p>"), page("<p>Tea</p>"));
    let matcher = Matcher::new(&old, &new);
    for node in [old.root(), one(&old, "head"), one(&new, "p")] {
        assert_eq!(matcher.rank(node).verdict, Verdict::Gone);
    }
}

#[test]
fn every_element_of_an_odd_page_is_found_on_that_page() {
    let deep = "<div>".repeat(100);
    let page = page(&format!(
        "<p id='' class=' ' title='×'>{}</p><a href='//'>+</a><a href='#'>İ</a>{deep}",
        "語".repeat(200)
    ));
    let matcher = Matcher::new(&page, &page);
    for node in one(&page, "body").descendants() {
        assert_eq!(matcher.counterpart(node), Some(node));
    }
}
