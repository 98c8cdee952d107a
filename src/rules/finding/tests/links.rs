//! A link's target says which link it is, and which row holds it.

use super::*;

fn in_java(locator: &str, action: &str, old: &str, new: &str) -> String {
    Broken { is_selenium: true, ..after(locator, action, old, new) }.answer()
}

fn is_left(answer: &str) -> bool {
    answer.starts_with(['?', '!'])
}

#[test]
fn a_links_caption_or_its_button_follows_the_link() {
    let old = "<h1>Ticket</h1><p>Unassigned <a href=/take><button>Take</button></a></p>";
    let new =
        |target: &str| format!("<h1>Ticket</h1><p>Unassigned <a href={target}><i class='fa fa-hand'></i></a></p>");
    assert_eq!(in_java("//button[.='Take']", "click", old, &new("/take")), "a:has(.fa-hand)");
    assert!(is_left(&in_java("//button[.='Take']", "click", old, &new("/drop"))));
}

#[test]
fn a_menus_link_may_gain_the_word_all_and_one_that_acts_may_not() {
    let answer = |holder: &str, before: &str, now: &str| {
        let page = |words: &str| format!("<{holder}><a href=/home>Home</a><a href=/go>{words}</a></{holder}>");
        in_java(&format!("By.linkText: {before}"), "click", &page(before), &page(now))
    };
    assert_eq!(answer("nav", "Tickets", "All Tickets"), "By.linkText: All Tickets");
    assert!(is_left(&answer("nav", "Delete tickets", "Delete all tickets")));
    assert!(is_left(&answer("div", "Export", "Export all")));
}

#[test]
fn a_row_with_other_cells_is_known_by_the_record_that_it_links_to() {
    let table = |class: &str, first: usize, cells: fn(usize) -> String| {
        let rows = (first..first + 2).map(|id| format!("<tr><td><a href=/tickets/{id}>{}</a><td>Open", cells(id)));
        format!("<h2>Unassigned</h2><table class={class}>{}</table>", rows.collect::<String>())
    };
    let old = table("panel", 3, |id| format!("[hardware-{id}]"));
    let answer =
        |first| in_java(".panel tr", "querySelectorAll", &old, &table("card", first, |id| format!("{id}. Fault")));
    assert_eq!(answer(3), ".card tr");
    assert!(is_left(&answer(8)), "{}", answer(8));
}

#[test]
fn every_lost_part_of_a_selector_is_exchanged_at_once() {
    let page = |list: &str, item: &str, head: &str, tag: &str| {
        let card = |name| format!("<div class={item}><div class={head}><{tag}>{name}</{tag}></div><p>Text</p></div>");
        format!(
            "<div class={head}><{tag}>Help</{tag}></div><div class={list}>{}{}</div>",
            card("Reset"),
            card("Unlock")
        )
    };
    let (old, new) = (page("faq", "panel", "panel-head", "h4"), page("questions", "card", "card-head", "h5"));
    let answer = in_java(".faq .panel .panel-head h4", "querySelectorAll", &old, &new);
    let hits = Page::from_html(&new)
        .find(&Locator::parse(&answer).links)
        .map(|all| all.iter().map(|it| it.text()).collect::<String>());
    assert_eq!(hits.as_deref(), Some("ResetUnlock"), "{answer}");
}

#[test]
fn a_part_of_a_sentence_is_known_by_that_sentence_under_a_new_heading() {
    let page = |title: &str, tag: &str, sentence: &str| {
        format!("<h1>Tickets</h1><div><h4>{title}</h4><{tag}>{sentence} <b>Printers</b></{tag}></div>")
    };
    let answer = |sentence: &str| {
        let (old, new) = (page("Change", "p", sentence), page("Selection", "div", sentence));
        in_java("p > b", "waitForSelector", &old, &new)
    };
    assert_eq!(answer("You are viewing the saved query"), "div > b");
    assert!(is_left(&answer("Name:")));
}

#[test]
fn what_a_filter_asks_a_card_to_hold_may_be_renamed() {
    let page = |mark: &str| {
        format!(
            "<article><h3>Tea</h3><i class={mark}>Sale</i><a>Buy</a></article><article><h3>Jam</h3><a>Buy</a></article>"
        )
    };
    let locator = |mark: &str| format!("locator('article').filter({{ has: locator('.{mark}') }}).getByText('Buy')");
    assert_eq!(after(&locator("offer"), "click", &page("offer"), &page("deal")).answer(), locator("deal"));
}

#[test]
fn the_same_target_is_no_proof_in_another_entry_or_on_another_records_page() {
    for page in [
        "<ul><li>NAME <a class=CLASS href=/cart/remove/0>Remove</a></ul>",
        "<h1>NAME</h1><a class=CLASS href=edit>Edit</a>",
    ] {
        let page = |name: &str, class: &str| page.replace("NAME", name).replace("CLASS", class);
        assert_eq!(in_java(".act", "click", &page("Milk", "act"), &page("Milk", "act-on")), ".act-on");
        assert!(is_left(&in_java(".act", "click", &page("Milk", "act"), &page("Bread", "act-on"))));
    }
}
