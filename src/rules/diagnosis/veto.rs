//! What explains a miss better than a stale locator does.

use crate::base::settings::Grade;
use crate::base::text::words;
use crate::rules::finding::hidden;
use crate::rules::judge::{Reason, Refusal};
use crate::web::locator::{Link, Locator};
use crate::web::page::{Node, Page};
use crate::web::recording::green_run::GreenRun;
use crate::web::recording::{FaultKind, Recording, RequestKind, Step, StepStatus, is_moved, route, site};
use std::collections::BTreeSet;

/// The percentage of its texts that a page has to keep under a new address and title.
const KEPT_TEXTS: usize = 66;

/// A fault that the green run did not have. With no green run: one of the application's own, since the page loaded.
pub fn fault(
    recording: &Recording,
    miss: Option<&Step>,
    page: Option<&Page>,
    green: Option<&GreenRun>,
) -> Option<Refusal> {
    // A WebDriver miss is dated by its last poll, and what follows it is the tear-down.
    let until = miss.filter(|step| step.outcome == StepStatus::Missed).map_or(f64::INFINITY, |step| step.started);
    let url = page.map_or("", |page| &page.url);
    let loaded = recording.requests.iter().rfind(|request| {
        request.kind == RequestKind::Document && request.started <= until && same_document(&request.url, url)
    });
    let is_document = |address: &str| loaded.is_some_and(|loaded| loaded.url == address);
    recording.faults().filter(|fault| fault.time <= until).find_map(|fault| {
        let is_new = match green {
            Some(green) => !green.faults.iter().any(|known| is_same_fault(known, &fault.key)),
            None => loaded.is_none_or(|loaded| fault.time >= loaded.started),
        };
        // A script's error ends with its document.
        let is_over = fault.kind == FaultKind::PageError && loaded.is_some_and(|loaded| fault.time < loaded.started);
        let is_ours = url.is_empty() || fault.url.is_empty() || site(&fault.url) == site(url);
        let reason = match fault.kind {
            _ if !is_new || !is_ours || is_over => return None,
            FaultKind::ServerError => Reason::ServerError,
            FaultKind::PageError => Reason::PageError,
            FaultKind::Denied if green.is_some() || is_document(&fault.url) => Reason::WrongPage,
            FaultKind::BadRequest if is_document(&fault.url) => Reason::WrongPage,
            _ => return None,
        };
        let since = if green.is_some() { ", which did not happen in the last green run" } else { "" };
        Some(reason.because(format!("Before the miss, {}{since}.", fault.key)))
    })
}

/// A wrong password is refused in the green run too, wherever the release has moved the endpoint.
fn is_same_fault(known: &str, key: &str) -> bool {
    let is_same_word = |(was, is): (&str, &str)| was == is || (was.starts_with('/') && is_moved(was, is));
    known.split(' ').count() == key.split(' ').count() && known.split(' ').zip(key.split(' ')).all(is_same_word)
}

/// An error cannot explain the miss of an element that is there. Without its data, a page may show only a lookalike.
pub fn gives_way(fault: Reason, found: Option<Grade>) -> bool {
    match fault {
        Reason::PageError => found.is_some(),
        Reason::ServerError => found == Some(Grade::Matched),
        _ => false,
    }
}

fn same_document(a: &str, b: &str) -> bool {
    a.split('#').next() == b.split('#').next()
}

/// The test stands on another page than it should. `names` are the test's and the page object's.
pub fn wrong_page(
    recording: Option<&Recording>,
    page: &Page,
    green_page: Option<&Page>,
    names: &str,
) -> Option<Refusal> {
    if page.url.is_empty() {
        return None;
    }
    let here = route(&page.url);
    if let Some(green_page) = green_page {
        let expected = route(&green_page.url);
        // A page may move to a new address and still be the same page.
        let looks_the_same = || green_page.headline() == page.headline() || shows_the_same(green_page, page);
        let is_same = expected == here || (asks_password(green_page) == asks_password(page) && looks_the_same());
        return (!is_same).then(|| {
            Reason::WrongPage.because(format!("The test is on {here}, but was on {expected} in the last green run."))
        });
    }
    let redirect = recording?
        .requests
        .iter()
        .rfind(|request| request.kind == RequestKind::Document && request.redirect.is_some())?;
    let (asked, landed) = (route(&redirect.url), route(redirect.redirect.as_ref()?));
    let is_diverted = redirect.method == "GET" && landed == here && asked != "/" && !here.contains(&asked);
    let is_expected = words(&here).last().is_some_and(|word| words(names).concat().contains(word.as_str()));
    (is_diverted && !is_expected).then(|| {
        Reason::WrongPage.because(format!(
            "{asked} redirected to {here}, so the test is on the wrong page or its login has expired."
        ))
    })
}

/// A release may change both the address and the window's title, and leave the page as it was.
fn shows_the_same(green_page: &Page, page: &Page) -> bool {
    let texts = |page: &Page, is_wanted: fn(Node) -> bool| -> BTreeSet<String> {
        let shown = page.elements().filter(|it| !it.is_hidden() && it.tag() != "title" && is_wanted(*it));
        shown.map(|it| it.own_text().to_lowercase()).filter(|text| text.contains(char::is_alphabetic)).collect()
    };
    let [before, now] = [green_page, page].map(|page| texts(page, |_| true));
    let [heading_before, heading] = [green_page, page].map(|page| texts(page, |it| it.tag() == "h1"));
    heading_before == heading && before.intersection(&now).count() * 100 > before.len() * KEPT_TEXTS
}

fn asks_password(page: &Page) -> bool {
    page.elements().any(|element| element.attribute("type") == Some("password") && !element.is_hidden())
}

pub const MAY_BE_HIDDEN: &str = "The element is on the page, which does not tell whether a style hides or renames it";

/// The old locator does match the saved page, so the browser missed it for another reason.
pub fn still_there(page: &Page, locator: &Locator) -> Option<Refusal> {
    let element = *page.find_even_hidden(&locator.links)?.first()?;
    let is_by_role = locator.links.iter().any(|link| matches!(link, Link::Role(_)));
    // Without its style sheets, a page cannot tell a hidden element from one whose name reads otherwise.
    let is_sure = !is_by_role || (page.has_all_styles() && page.find(&locator.links).is_some());
    let is_hidden = if is_by_role { element.is_hidden_from_roles() } else { element.is_hidden() };
    Some(if !is_hidden && !is_sure {
        Reason::ElementHidden.because(format!("{MAY_BE_HIDDEN}: {}", element.as_code()))
    } else if is_hidden {
        hidden::refusal(element)
    } else {
        Reason::ElementLate.because(format!(
            "The locator matches the saved page, so the element came late or is hidden by a style: {}",
            element.as_code()
        ))
    })
}

/// The same locator worked later in the test.
pub fn came_later(recording: &Recording, miss: &Step) -> Option<Refusal> {
    let later = |step: &Step| {
        step.started > miss.started
            && step.locator == miss.locator
            && step.outcome == StepStatus::Passed
            && !step.hits().is_empty()
    };
    recording.steps.iter().any(later).then(|| {
        Reason::ElementLate.because("The same locator matched later in the test, so the element was only late.")
    })
}

/// When nothing on the page fits, an unanswered request is the likelier cause, unless the test passes without its answer.
pub fn still_loading(recording: &Recording, miss: &Step, green: Option<&GreenRun>) -> Option<Refusal> {
    let loaded = recording
        .requests
        .iter()
        .rfind(|request| request.kind == RequestKind::Document && request.started <= miss.started)?;
    let open = recording.requests.iter().rfind(|request| {
        let is_awaited = green.map_or(site(&request.url) == site(&loaded.url), |green| green.had_answer(&request.url));
        request.kind == RequestKind::Data && request.status < 0 && request.started >= loaded.started && is_awaited
    })?;
    Some(Reason::ElementLate.because(format!(
        "Nothing on the page fits, and {} {} had not answered.",
        open.method,
        route(&open.url)
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_that_the_green_run_had_is_no_news_under_a_new_prefix() {
        let is_known = |key| is_same_fault("POST /api/login answered 401", key);
        assert!(is_known("POST /api/auth/login answered 401"));
        assert!(!is_known("POST /api/auth/login answered 500") && !is_known("POST /api/cart answered 401"));
    }

    #[test]
    fn a_page_that_shows_the_same_under_a_new_address_and_title_is_the_same_page() {
        let page = |url: &str, title: &str, heading: &str| {
            let body = "<a>File</a><a>Edit</a><a>View</a><p>Check the gauges</p>";
            let mut page = Page::from_html(&format!("<title>{title}</title><h1>{heading}</h1>{body}"));
            page.url = format!("http://lab.test{url}");
            page
        };
        let is_wrong = |now: Page| wrong_page(None, &now, Some(&page("/lab", "Lab", "Notes")), "").is_some();
        assert!(!is_wrong(page("/lab/tree/notes", "notes - Lab", "Notes")));
        assert!(is_wrong(page("/lab/trash", "Trash - Lab", "Trash")));
    }
}
