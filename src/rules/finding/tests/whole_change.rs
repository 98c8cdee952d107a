//! What the rest of a release tells about one element.

use super::*;

#[test]
fn certain_elements_teach_the_rule_for_those_with_no_words() {
    let page = |prefix: &str, certain: usize, rest: &str| {
        let names = ["save", "open", "print", "share"].into_iter().take(certain);
        let buttons =
            names.map(|name| format!("<button id={prefix}{name}>{name}</button>")).collect::<Vec<_>>().concat();
        format!("<nav>{buttons}</nav><svg>{rest}</svg>")
    };
    let shapes = "<rect class=grid /><rect class=handle />";
    let moved =
        "<g><rect class=app-flow-handle /><rect class=app-flow-port /></g><text>Legend</text><rect class=grid />";
    let answer = |certain, rest| {
        let (old, new) = (page("", certain, shapes), page("app-", certain, rest));
        after(".handle", "click", &old, &new).answer()
    };

    assert_eq!(answer(4, moved), ".app-flow-handle");
    assert!(answer(2, moved).starts_with(['?', '!']));
    assert!(answer(4, &moved.replace("flow-handle", "flow-anchor")).starts_with(['?', '!']));
}

/// Four buttons whose ids show what a release did to all names.
fn with_rule(prefix: &str, rest: &str) -> String {
    let buttons = ["save", "open", "print", "share"].map(|name| format!("<button id={prefix}{name}>{name}</button>"));
    format!("<nav>{}</nav>{rest}", buttons.concat())
}

#[test]
fn the_rule_names_a_notice_that_came_and_went_but_not_an_element_that_was_removed() {
    let notice = "<div id=notices><p class=notice-good>Saved</p></div>";
    let answer = |before: &str, action: &str| {
        let pages = [before, notice].map(|it| Page::from_html(&with_rule("", it)));
        let (locator, action) = (Locator::parse("#notices .notice-good"), Action::named(action));
        let hit = |page: usize, locator: &Locator, action: &Action| Hit {
            targets: vec![pages[page].find(&locator.links).unwrap()[0].id],
            locator: locator.key(),
            action: action.clone(),
            page,
            ..Hit::default()
        };
        let hits = vec![hit(0, &Locator::parse("#save"), &Action::named("click")), hit(1, &locator, &action)];
        let run = GreenRun { hits, pages: pages.to_vec(), ..GreenRun::default() };
        let page = Page::from_html(&with_rule("app-", "<div id=app-notices></div>"));
        let green = Green { run: &run, hit: &run.hits[1], locator: &locator };
        let scene = Scene { page: &page, locator: &locator, link: 0, action: &action, is_playwright: true };
        let (green, hints) = (Some(green), Hints::default());
        let judge = Judge::new(Case { scene, green, hints, is_ambiguous: false, other_run: None, sent: None });
        let finding = find(&judge, 1, &|_| true);
        finding.approved.first().map(|it| Locator::new(it.links().to_vec()).to_string())
    };

    let empty = "<div id=notices></div>";
    assert_eq!(answer(empty, "to.have.text").as_deref(), Some("#app-notices .app-notice-good"));
    assert_eq!((answer(notice, "to.have.text"), answer(empty, "click")), (None, None));
}

/// A page whose forty other parts have classes of this design.
fn designed(design: &str, part: &str) -> String {
    let parts = ('a'..='j').flat_map(|one| ('k'..='n').map(move |two| format!("<p class={design}-{one}{two}x></p>")));
    format!("{part}{}", parts.collect::<String>())
}

#[test]
fn in_a_new_design_words_that_only_one_element_has_follow_it_anywhere_but_under_another_heading() {
    let old = designed("top", "<div><b>Queries</b><button id=past title='Show history'></button></div><p>Console</p>");
    let answer = |design: &str, heading: &str| {
        let side = format!("<div><b>Tools</b>{heading}<button class=past aria-label='Show history'></button></div>");
        after("#past", "click", &old, &designed(design, &format!("<p>Console</p>{side}"))).answer()
    };
    assert!(!answer("side", "").starts_with(['?', '!']));
    assert!(answer("top", "").starts_with(['?', '!']));
    assert!(answer("side", "<h2>Console</h2>").starts_with(['?', '!']));
}

#[test]
fn in_a_new_design_a_tab_that_became_a_button_with_fewer_words_is_a_question() {
    let old = designed("top", "<div class=tab>Request headers</div>");
    let new = designed("side", "<nav><ul><li><button class=tool>Headers</button></li></ul></nav>");
    assert!(after(".tab", "click", &old, &new).answer().starts_with('?'));
}
