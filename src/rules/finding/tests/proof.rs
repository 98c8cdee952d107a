//! What proves an element, and what leaves a question.

use super::*;

#[test]
fn what_is_plausible_but_unproven_is_a_question_with_its_edit() {
    let button =
        |words: &str| format!("<h1>Konto</h1><p>Sicher?</p><button class=b>{words}</button><a href=/hilfe>Hilfe</a>");
    let (old, new) = (button("Konto löschen"), button("Konto nicht löschen"));
    let broken = after("getByRole('button', { name: 'Konto löschen' })", "click", &old, &new);
    assert_eq!(broken.answer(), "? getByRole('button', { name: 'Konto nicht löschen' })");
    assert_eq!(broken.grade_of("getByRole('button', { name: 'Konto nicht löschen' })", Proposer::Model), None);
    assert_eq!(
        broken.grade_of("getByRole('button', { name: 'Konto nicht löschen' })", Proposer::Person),
        Some(Grade::Accepted)
    );
}

#[test]
fn a_checked_text_is_a_persons_to_change_whatever_the_element_kept() {
    let broken =
        after("getByText('In stock')", "to.be.visible", "<p id=stock>In stock</p>", "<p id=stock>Sold out</p>");
    assert_eq!(broken.answer(), "? getByText('Sold out')");
    assert_eq!(Broken { rename: Some(("In stock", "Sold out")), ..broken }.answer(), "? getByText('Sold out')");
    assert_eq!(broken.grade_of("#stock", Proposer::Model), None);
    let respelt =
        Broken { locator: "getByText('In stock', { exact: true })", new: "<p id=stock>In Stock!</p>", ..broken };
    assert_eq!(respelt.answer(), "getByText('In Stock!', { exact: true })");
}

#[test]
fn a_model_is_graded_by_the_evidence_and_takes_no_element_that_is_shown_to_be_another() {
    let links = |first: &str| format!("<h1>Order</h1><p>{first}</p><p><a id=terms href=/terms>Terms</a></p>");
    let (old, new) =
        (links("<button id=invoice>Download invoice</button>"), links("<button id=receipt>Get receipt</button>"));
    let broken = after("#invoice", "click", &old, &new);
    assert_eq!(broken.grade_of("#terms", Proposer::Model), None);
    assert_eq!(broken.grade_of("#receipt", Proposer::Model), Some(Grade::Judged));
    assert_eq!(broken.grade_of("#receipt", Proposer::Search), None);
    let renamed = links("<button id=pdf>Download invoice</button>");
    assert_eq!(Broken { new: &renamed, ..broken }.grade_of("#pdf", Proposer::Model), Some(Grade::Matched));
}

#[test]
fn a_reworded_button_is_proven_by_the_form_that_it_posts() {
    let page =
        |form: &str, fields: &str, buttons: &str| format!("<h1>Redirect</h1><form {form}>{fields}{buttons}</form>");
    let (post, field) = ("method=post action=/redirects/add", "<label>From <input name=source></label>");
    let (save, create) = ("<input type=submit value=Save>", "<footer><button>Create</button></footer>");
    let is_healed = |old: &str, new: &str| {
        !after("getByRole('button', { name: 'Save' })", "click", old, new).answer().starts_with(['?', '!'])
    };
    let old = page(post, field, save);

    assert!(is_healed(&old, &page(post, field, create)));
    assert!(!is_healed(&old, &page("method=post action=/redirects/import", field, create)));
    assert!(!is_healed(&old, &page(post, &format!("{field}<input name=card>"), create)));
    assert!(!is_healed(&old, &page(post, field, "<button name=publish>Create</button>")));
    assert!(!is_healed(&old, &page(post, field, "<button type=button>Create</button>")));
    assert!(!is_healed(&old, &page(post, field, "<button>Create</button><button>Preview</button>")));
    assert!(!is_healed(&old, &page(post, field, "<button>Delete</button>")));
    for (form, fields) in [("", field), (post, "<input type=hidden name=action>")] {
        assert!(!is_healed(&page(form, fields, save), &page(form, fields, create)), "{form} {fields}");
    }
}

#[test]
fn a_state_that_moved_from_a_tab_to_its_link_is_followed_by_a_test_that_reads_it() {
    let old = "<ul class=tabs><li><a href=/list>List</a></li><li class=active><a href=/edit>Edit</a></li></ul>";
    let new = "<ul class=tabs><li><a href=/list>List</a></li><li><a class=active href=/edit>Edit</a></li></ul>";
    assert_eq!(after(".tabs li.active", "to.have.text", old, new).answer(), ".tabs a.active");
    let stateless = new.replace("class=active", "");
    assert!(after(".tabs li.active", "to.have.text", old, &stateless).answer().starts_with(['?', '!']));
}

#[test]
fn a_notice_is_known_by_its_prose_whatever_closes_it() {
    let notice = |class: &str, close: &str, text: &str| {
        format!("<h1>Account</h1><div class='note {class}'><button>{close}</button>{text}</div>")
    };
    let answer = |text: &str| {
        let (old, new) = (notice("flash", "x", "The password is too short."), notice("toast", "×", text));
        after("div.flash", "to.be.visible", &old, &new).answer()
    };
    assert_eq!(answer("The password is too short."), "div.toast");
    assert!(answer("The password was changed.").starts_with(['?', '!']));
}
