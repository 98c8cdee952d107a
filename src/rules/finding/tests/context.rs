//! The same element has to stand in the same dialog, row and section.

use super::*;

#[test]
fn the_same_words_are_no_proof_in_another_context() {
    let grid = |column: &str, id: &str| {
        format!("<table><tr><th>Team<th>{column}<tr><td>Sales<td><input type=checkbox id={id}></table>")
    };
    let form = |title: &str, class: &str| {
        format!("<div class={class}><h2>{title}</h2><label>Street <input name=street></label></div>")
    };
    let zone = |title: &str, id: &str| format!("<h2>{title}</h2><h3>Danger zone</h3><button id={id}>Reset</button>");
    let link = |class: &str, address: &str| format!("<p>Your files</p><a class={class} href={address}>Download</a>");
    for (locator, action, old, new) in [
        ("#may-read", "check", grid("Read", "may-read"), grid("Manage", "may-manage")),
        (".billing input", "fill", form("Rechnung", "billing"), form("Lieferung", "shipping")),
        ("#wipe", "click", zone("Staging", "wipe"), zone("Production", "reset")),
        (".invoice", "click", link("invoice", "/invoice.pdf"), link("terms", "/terms.pdf")),
        (
            "#stop-17",
            "click",
            "<h1>Job 17</h1><button id=stop-17>Stop</button>".into(),
            "<h1>Job 18</h1><button id=stop-18>Stop</button>".into(),
        ),
        ("#enable", "click", "<button id=enable>Confirm</button>".into(), "<button id=disable>Confirm</button>".into()),
    ] {
        let answer = after(locator, action, &old, &new).answer();
        assert!(answer.starts_with(['?', '!']), "{locator} became {answer}");
    }
}

#[test]
fn a_row_that_became_a_card_keeps_the_authors_words() {
    let old = "<table><tr><td>Sal Eken<td>12 platser<td><button>Boka</button><tr><td>Sal Linden<td>4 platser<td><button>Boka</button></table>";
    let new = "<ul><li><h3>Sal Linden</h3><p>4 platser</p><button>Boka</button><li><h3>Sal Eken</h3><p>12 platser</p><button>Boka</button></ul>";
    let answer = after("getByRole('row', { name: 'Sal Eken' }).getByRole('button')", "click", old, new).answer();
    assert_eq!(answer, "getByRole('listitem').filter({ hasText: 'Sal Eken' }).getByRole('button')");
}

#[test]
fn an_id_inside_a_component_names_the_same_element_only_in_the_same_instance() {
    let page = |host: &str, words: &str| {
        format!(
            "<ui-switch {host}><template shadowrootmode=open><label><input id=control type=checkbox><slot></slot></label></template>{words}</ui-switch>"
        )
    };
    let answer = |old: &str, new: &str| {
        let (old, new) = (page(old, "Vis kvitteringer"), page(new, "Del placering"));
        after("getByRole('checkbox', { name: 'Vis kvitteringer' })", "check", &old, &new).answer()
    };
    assert_eq!(answer("id=receipts", "id=receipts"), "getByRole('checkbox', { name: 'Del placering' })");
    assert!(answer("setting=receipts", "setting=location").starts_with(['?', '!']));
    assert!(answer("", "").starts_with(['?', '!']));
}

#[test]
fn a_hidden_twin_makes_no_tie() {
    let old = "<nav><a id=orders href=/orders>Orders</a><a href=/help>Help</a></nav>";
    let link = "<a class=orders href=/orders>Orders</a><a href=/help>Help</a>";
    let new = format!("<nav hidden>{link}</nav><nav>{link}</nav>");
    assert_eq!(after("#orders", "click", old, &new).answer(), "getByRole('link', { name: 'Orders' })");
}

#[test]
fn a_label_that_a_toolbar_gained_makes_it_no_other_part_but_one_that_it_exchanged_does() {
    let bar =
        |label: &str, button: &str| format!("<div role=toolbar {label}><button {button}></button></div><p>Files</p>");
    let new = bar("aria-label='File actions'", "class=add title='New file (Ctrl+N)'");
    let answer = |label: &str| after("#add", "click", &bar(label, "id=add title='New file'"), &new).answer();
    assert_eq!(answer(""), ".add");
    assert!(answer("aria-label='Template actions'").starts_with(['?', '!']));
}

#[test]
fn a_log_entry_is_the_same_at_another_second_and_a_time_slot_is_not_at_another_hour() {
    let entry =
        |time: &str, class: &str| format!("<h2>Log</h2><div><span>{time}</span><p class={class}>Ready</p></div>");
    let answer =
        |[was, is]: [&str; 2]| after(".said", "to.have.text", &entry(was, "said"), &entry(is, "told")).answer();
    assert_eq!(answer(["9:14:02 AM", "3:40:55 PM"]), ".told");
    assert!(answer(["9:00", "10:00"]).starts_with(['?', '!']));
}

#[test]
fn a_heading_is_the_same_when_a_control_moves_out_of_it() {
    let page = |head: &str| format!("<h2>Indexes</h2><p>None</p>{head}<p class=note>Three</p><p>Name</p>");
    let old = page("<h3><a class=add href=/add>Add column</a>Columns</h3>");
    let new = page("<div><h3>Columns</h3><a class=plus href=/add>Add column</a></div>").replace("note", "hint");
    assert_eq!(after("a.add", "click", &old, &new).answer(), "a.plus");
    assert_eq!(after("p.note", "to.have.text", &old, &new).answer(), "p.hint");
}

#[test]
fn a_section_that_became_a_menu_item_is_named_as_the_step_to_add() {
    let looks = "<section><h2>Looks</h2><select id=theme></select></section>";
    let old =
        format!("<h1>Settings</h1>{looks}<section id=home><h2>Household</h2><p>Adults <input id=adults></section>");
    let menu = "<nav><button role=menuitem>Looks</button><button role=menuitem>Household</button></nav>";
    let new = format!("<h1>Settings</h1>{menu}{looks}");
    for (locator, action) in [("#adults", "fill"), ("#home", "to.be.visible")] {
        let told = after(locator, action, &old, &new).judged(|_, _, it| (it.offers.len(), it.refusal.detail));
        assert!(told.0 == 0 && told.1.ends_with("Add a step that opens \"Household\" first."), "{told:?}");
    }
    assert_eq!(after("#adults", "fill", &old, &format!("<h1>Settings</h1>{looks}")).answer(), "! element-gone");
}

#[test]
fn a_time_stamp_beside_a_renamed_button_is_no_change_around_it() {
    let log =
        |id: &str, time: &str| format!("<h2>Log</h2><button id={id}>Clear</button><p>9:{time} AM</p><p>Started</p>");
    let (old, new) = (log("tab-clear", "34:37"), log("sidebar-clear", "40:22"));
    assert_eq!(after("#tab-clear", "click", &old, &new).answer(), "#sidebar-clear");
}
