//! Changes that an element survives.

use super::*;

#[test]
fn an_id_is_renamed() {
    let form = |id: &str| format!("<label>User <input {id}></label><label>Town <input id='town'></label>");
    check_found("#user", &form("id='user'"), &form("id='login' data-wanted"));
}

#[test]
fn a_field_without_a_label_is_known_by_the_text_before_it() {
    let form = |id: &str| format!("<p>User</p><input {id}><p>Town</p><input id='town'>");
    check_found("#user", &form("id='user'"), &form("id='login' data-wanted"));
}

#[test]
fn a_text_is_reworded_while_the_id_stays() {
    check_found("#go", "<button id='go'>Checkout</button>", "<button id='go' data-wanted>Proceed to payment</button>");
}

#[test]
fn a_text_is_reworded_while_the_address_stays() {
    check_found(
        "p a",
        "<p>Use <a href='/reset'>this form</a></p>",
        "<p><a href='/reset' data-wanted>New password</a></p>",
    );
}

#[test]
fn a_text_is_reworded_while_a_class_recalls_it() {
    check_found(
        "button",
        "<button class='checkout'>Checkout</button>",
        "<button class='checkout' data-wanted>Pay</button>",
    );
}

#[test]
fn the_only_submit_button_of_a_form_is_reworded() {
    let form = |button: &str| format!("<form><label>User <input name='user'></label>{button}</form>");
    check_found("button", &form("<button>Sign in</button>"), &form("<button data-wanted>Log in</button>"));
}

#[test]
fn a_message_is_reworded() {
    check_found("h4", "<h4>Failed to load spec.</h4>", "<h4 data-wanted>Failed to load the definition.</h4>");
}

#[test]
fn a_label_overrides_the_text() {
    check_found("button", "<button>Apply</button>", "<button aria-label='Use credentials' data-wanted>Apply</button>");
}

#[test]
fn a_link_becomes_a_button_and_not_its_wrapper_or_its_span() {
    let new = "<ul><li><form action='/logout'><button data-wanted><span>Log out</span></button></form></li></ul>";
    check_found("li a", "<ul><li><a href='/logout'>Log out</a></li></ul>", new);
}

#[test]
fn a_heading_becomes_a_summary() {
    let list = "<ul><li>Austen</li><li>Borges</li></ul>";
    check_found(
        "h3",
        &format!("<h3>By author</h3>{list}"),
        &format!("<details open><summary data-wanted>By author</summary>{list}</details>"),
    );
}

#[test]
fn an_image_becomes_a_drawing() {
    let old = "<a id='brand'><img alt='Acme' src='/logo.png'></a><p>Welcome</p>";
    check_found("img", old, "<a id='brand'><svg data-wanted><path/></svg></a><p>Welcome</p>");
}

#[test]
fn a_read_only_field_becomes_text() {
    let new = "<h4>Command</h4><div><pre class='curl bash' data-wanted>curl -X GET /notes</pre></div>";
    check_found("textarea", "<h4>Command</h4><div><textarea class='curl'>curl -X GET /notes</textarea></div>", new);
}

#[test]
fn an_id_moves_to_a_wrapper() {
    let rows = "<tr><th>Date</th><th>Action</th></tr><tr><td>Monday</td><td>Imported</td></tr>";
    check_found(
        "#log",
        &format!("<table id='log'>{rows}</table>"),
        &format!("<div id='log'><table data-wanted>{rows}</table><p>1 entry</p></div>"),
    );
}

#[test]
fn a_span_dissolves_into_its_parent() {
    check_found(
        ".inner",
        "<b class='title'><span class='inner'>Note</span></b>",
        "<b class='title' data-wanted>Note</b>",
    );
}

#[test]
fn a_row_keeps_its_button_when_rows_are_reordered() {
    let new = rows(&["Rye", "Jam", "Oil", "Tea*"], "remove");
    check_found("tr:has-text('Tea') .delete", &rows(&["Tea", "Jam", "Oil"], "delete"), &new);
}

#[test]
fn twins_in_an_unchanged_list_keep_their_order() {
    let new = "<p>Rate us</p><div><i class='star'></i><i class='star' data-wanted></i><i class='star'></i></div>";
    check_found("i:nth-child(2)", &format!("<div>{}</div>", "<i class='star'></i>".repeat(3)), new);
}

#[test]
fn a_new_twin_in_another_form_does_not_tie() {
    let form = |name: &str, mark: &str| format!("<form aria-label='{name}'><button{mark}>Save</button></form>");
    check_found("button", &form("Profile", ""), &(form("Newsletter", "") + &form("Profile", " data-wanted")));
}

#[test]
fn a_hidden_twin_neither_beats_nor_ties_a_visible_one() {
    let new =
        "<div hidden><button class='buy'>Buy</button></div><div><button class='order' data-wanted>Buy</button></div>";
    check_found("button", "<div><button class='buy'>Buy</button></div>", new);
}

#[test]
fn an_element_that_was_hidden_is_still_itself() {
    check_found("#off", "<button id='off'>Coupon</button>", "<button id='off' hidden data-wanted>Coupon</button>");
}

#[test]
fn a_class_is_renamed_in_a_shadow_root() {
    let host = |inner: &str| format!("<x-stars><template shadowrootmode='open'>{inner}</template></x-stars>");
    check_found(
        ".star",
        &host("<button class='star'>Rate</button>"),
        &host("<button class='rate' data-wanted>Rate</button>"),
    );
}

#[test]
fn an_id_is_renamed_in_a_frame() {
    let read = |name: &str| {
        let path = format!("{}/tests/fixtures/traces/trace-{name}.zip", env!("CARGO_MANIFEST_DIR"));
        crate::web::recording::trace::read(path.as_ref()).unwrap().steps[0].sight().unwrap().clone()
    };
    let (green, failed) = (read("pass-16"), read("fail-16"));
    let found = Matcher::new(&green.page, &failed.page).counterpart(green.page.node(green.targets[0]));
    assert_eq!(found.unwrap().attribute("id"), Some("card-number"));
}

#[test]
fn generated_ids_and_hashed_classes_do_not_mislead() {
    let old = "<button id=':r1:' class='css-1x9ab2'>Keep</button><button id=':r2:' class='css-7hq0zz'>Drop</button>";
    let new = "<button id=':r1:' class='css-1x9ab2'>Drop</button><button id=':r2:' class='css-7hq0zz' data-wanted>Keep</button>";
    check_found("text=Keep", old, new);
}

#[test]
fn a_new_host_port_or_id_in_an_address_does_not_mislead() {
    let old = "<a href='http://localhost:4310/orders/17/edit'></a><a href='http://localhost:4310/orders/17/print'></a>";
    let new = "<a href='http://127.0.0.1:88/orders/52/print'></a><a href='http://127.0.0.1:88/orders/52/edit' data-wanted></a>";
    check_found("[href$=edit]", old, new);
}
