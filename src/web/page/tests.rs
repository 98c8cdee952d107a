use super::Page;
use crate::web::locator::Locator;
use serde_json::{Value, json};

fn count(page: &Page, locator: &str) -> Option<usize> {
    page.find(&Locator::parse(locator).links).map(|found| found.len())
}

fn stored(page: &Page) -> Page {
    serde_json::from_str(&serde_json::to_string(&page.map_strings(str::to_owned)).unwrap()).unwrap()
}

/// `tests/e2e/browser_rules.rs` holds the same cases against the browser itself.
#[test]
fn html_matches_what_playwright_counted_also_once_it_is_stored() {
    let lines = include_str!("../../../tests/fixtures/pages/match-counts.jsonl").lines();
    let cases = lines.map(|line| line.parse::<Value>().unwrap()).filter(|case| case["needs"] != "trace");
    let wrong = cases.filter_map(|case| {
        let page = Page::from_html(&format!("<!doctype html>{}", case["html"].as_str().unwrap()));
        let wanted = if case["unknown"][0] == "html" { &Value::Null } else { &case["matches"] };
        let ours = [&page, &stored(&page)].map(|page| json!(count(page, case["locator"].as_str().unwrap())));
        ours.iter().any(|ours| ours != wanted).then(|| format!("{}: {}, not {wanted}", case["name"], json!(ours)))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn what_only_may_be_hidden_is_not_called_hidden_and_can_be_proposed() {
    let page =
        Page::from_html("<style>a{display:none} nav:hover a{display:inline}</style><nav><a href=/>Help</a></nav>");
    let links = Locator::parse("getByRole('link', { name: 'Help' })").links;
    assert_eq!(page.find(&links), None);
    assert!(!page.find_likely(&links).unwrap()[0].is_hidden());
}

#[test]
fn a_name_that_an_unread_sheet_may_change_is_not_proposed() {
    let page = Page::from_html("<link rel=stylesheet href=a.css><a href=/ class=row><b>Cart</b><b>3</b></a>");
    let likely =
        |name: &str| page.find_likely(&Locator::parse(&format!("getByRole('link', {{ name: '{name}' }})")).links);
    assert!(!page.has_all_styles());
    assert_eq!((likely("Cart3"), likely("Cart").unwrap().len()), (None, 1));
}

#[test]
fn a_hidden_element_keeps_the_name_that_it_would_have() {
    let page = Page::from_html(
        r#"<style>p,b{display:none} i:before{content:"\f0c7"}</style><p><button><i></i>Save<b>d</b></button></p>"#,
    );
    let find =
        |name: &str| page.find_even_hidden(&Locator::parse(&format!("role=button[name=/{name}$/]")).links).unwrap();
    assert_eq!((find("Save")[0].name(), find("Save")[0].is_hidden(), find("Saved").len()), ("Save", true, 0));
}

#[test]
fn a_page_stored_without_styles_still_knows_what_was_hidden() {
    let button = |end: usize, attributes: Value, is_hidden: bool| json!({"content": {"element": ["button", attributes]}, "parent": 0, "end": end, "is_hidden_by_style": is_hidden});
    let entries = json!([
        {"content": "document", "parent": null, "end": 4},
        button(2, json!([]), true),
        button(3, json!([["style", "display: none"]]), false),
        button(4, json!([]), false),
    ]);
    let page: Page = serde_json::from_value(json!({"url": "", "test_id_attribute": "id", "entries": entries})).unwrap();
    assert_eq!((count(&page, "getByRole('button')"), page.has_all_styles()), (Some(1), false));
}

#[test]
fn style_sheets_that_would_never_end_count_as_unread() {
    let slow = format!("{}nav{}{{display:none}}", "*:has(".repeat(7), ")".repeat(7));
    for css in [format!("{}display:none", "a,b{& &,& &{".repeat(30)), "a{".repeat(5000), slow] {
        let page = Page::from_html(&format!("<style>{css}</style>{}", "<div>".repeat(60)));
        assert!(!page.has_all_styles(), "{css:.40}");
    }
}
