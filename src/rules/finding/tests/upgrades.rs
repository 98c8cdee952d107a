//! A new component library, or labels for screen readers, around an element that stayed.

use super::*;

#[test]
fn a_row_is_known_by_what_is_written_in_it_and_not_by_its_tick_boxs_label() {
    let row = |label: &str, file: &str, class: &str| {
        format!(
            "<table><tr><td><input type=checkbox aria-label='{label}'><td><a href=/f>{file}</a><td><button class={class}>Share</button></table>"
        )
    };
    let old = row("Select document", "guide.txt", "share");
    assert_eq!(after(".share", "click", &old, &row("Select", "guide.txt", "send")).answer(), ".send");
    assert!(after(".share", "click", &old, &row("Select", "budget.txt", "send")).answer().starts_with(['?', '!']));
}

#[test]
fn a_selector_that_starts_from_a_heading_follows_its_level_and_case() {
    let page = |tag: &str, node: &str| {
        format!(
            "<ul><{tag}>{node}</{tag}><li>&gt;=12</ul><ul><{tag}>Author</{tag}><li>Dana</ul><ul><{tag}>Team</{tag}><li>Dana<li>Li</ul>"
        )
    };
    let (old, new) = (page("h3", "node JS"), page("h6", "NODE JS"));
    for (locator, healed) in [
        ("//h3[text()='node JS']/following-sibling::li", "//h6[text()='NODE JS']/following-sibling::li"),
        ("ul:has(> h3:text('Author')) li", "ul:has(> h6:text('Author')) li"),
    ] {
        assert_eq!(after(locator, "to.have.text", &old, &new).answer(), healed);
    }
}

#[test]
fn a_drawing_is_the_same_without_its_unpainted_frame_and_is_named_for_a_lost_tooltip() {
    let old =
        "<h1>Shop</h1><button title=Find><svg><path d='M1 1L9 9'/><path fill=none d='M0 0h24v24H0z'/></svg></button>";
    let new = |path: &str| {
        format!("<h1>Shop</h1><button class=round><svg data-testid=Lens><path d='{path}'/></svg></button>")
    };
    let answer = |path: &str| after("getByTitle('Find')", "click", old, &new(path)).answer();
    assert_eq!(answer("m1 1 8 8"), r#"button:has([data-testid="Lens"])"#);
    for other in ["m1 1 8 2", "M1 1Q9 1 9 9", "M0 0A1e60 1e60 0 1 1 1 1"] {
        assert!(answer(other).starts_with('?'), "{other}");
    }
}

#[test]
fn a_control_that_became_a_text_is_healed_only_for_a_test_that_reads_it() {
    let chip = |role: &str| format!("<h2>Package</h2><div class=chip {role}>Size: 20 kB</div>");
    let (old, new) = (chip("role=button"), chip(""));
    let answer = |action| after("getByRole('button', { name: 'Size' })", action, &old, &new).answer();
    assert!(answer("click").starts_with(['?', '!']) && answer("to.be.visible").starts_with(['?', '!']));
    let by_role = |action| after(".chip[role=button]", action, &old, &new).answer();
    assert_eq!((&*by_role("innerText"), &by_role("click")[..1]), (".chip", "?"));
}

#[test]
fn suggestions_that_gained_details_are_the_same_list_and_longer_names_are_not() {
    let old = "<ul role=listbox><li role=option class=hit><b>Lin</b>z<li role=option class=hit><b>Lin</b>dau</ul>";
    let answer = |first: &str, second: &str| {
        let new =
            format!("<ul role=listbox><li role=option class=found>{first}<li role=option class=found>{second}</ul>");
        after("li.hit", "to.have.count", old, &new).answer()
    };
    assert_eq!(answer("<b>Linz</b><i>Austria</i>", "<b>Lindau</b><i>Germany</i>"), "li.found");
    assert!(answer("Linzer Torte", "Lindauer Hof").starts_with(['?', '!']));
}

#[test]
fn a_wordless_button_among_new_ones_is_known_by_its_own_classes() {
    let old = "<div id=notes><b>POST</b><button class='auth unlocked'></button></div>";
    let new = |class: &str| {
        format!(
            "<div id=notes><b>POST</b><button class=copy aria-label=Copy></button><button class={class} aria-label=Authorize></button></div>"
        )
    };
    let answer = |class: &str| after("locator('#notes').getByRole('button')", "click", old, &new(class)).answer();
    assert!(answer("auth").ends_with("{ name: 'Authorize' })"), "{}", answer("auth"));
    assert!(answer("share").starts_with(['?', '!']));
}
