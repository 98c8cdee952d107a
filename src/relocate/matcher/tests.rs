//! Each case is an old page, a new page and a locator for the target; `data-wanted` marks the right answer.

use super::{Matcher, Verdict};
use crate::locator::Locator;
use crate::page::{Node, Page};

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
    assert!(ranking.candidates[0].reasons.last().unwrap().starts_with("but "));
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

mod drift {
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
        check_found(
            "#go",
            "<button id='go'>Checkout</button>",
            "<button id='go' data-wanted>Proceed to payment</button>",
        );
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
        check_found(
            "button",
            "<button>Apply</button>",
            "<button aria-label='Use credentials' data-wanted>Apply</button>",
        );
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
        let new = "<div hidden><button class='buy'>Buy</button></div><div><button class='order' data-wanted>Buy</button></div>";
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
            crate::page::trace::read(path.as_ref()).unwrap().steps[0].sight().unwrap().clone()
        };
        let (green, red) = (read("pass-16"), read("fail-16"));
        let found = Matcher::new(&green.page, &red.page).counterpart(green.page.node(green.targets[0]));
        assert_eq!(found.unwrap().attribute("id"), Some("card-number"));
    }

    #[test]
    fn generated_ids_and_hashed_classes_do_not_mislead() {
        let old =
            "<button id=':r1:' class='css-1x9ab2'>Keep</button><button id=':r2:' class='css-7hq0zz'>Drop</button>";
        let new = "<button id=':r1:' class='css-1x9ab2'>Drop</button><button id=':r2:' class='css-7hq0zz' data-wanted>Keep</button>";
        check_found("text=Keep", old, new);
    }

    #[test]
    fn a_new_host_port_or_id_in_an_address_does_not_mislead() {
        let old =
            "<a href='http://localhost:4310/orders/17/edit'></a><a href='http://localhost:4310/orders/17/print'></a>";
        let new = "<a href='http://127.0.0.1:88/orders/52/print'></a><a href='http://127.0.0.1:88/orders/52/edit' data-wanted></a>";
        check_found("[href$=edit]", old, new);
    }
}

mod false_heals {
    use super::*;

    const ORDER: &str = "<button class='btn danger' data-testid='cancel-order'>Cancel order</button>";
    const PLAN: &str = "<button class='btn danger' data-testid='cancel-plan'>Cancel plan</button>";

    #[test]
    fn a_neighbour_that_slid_into_the_place_is_another_element() {
        let both = format!("{ORDER}{PLAN}");
        assert_eq!(check_refused("text=order", &both, PLAN), Verdict::Gone);
        let (old, new) = (page(&both), page(PLAN));
        let identity = Matcher::new(&old, &new).other_identity(one(&old, "text=order"), one(&new, "button"));
        assert_eq!(identity, Some(one(&old, "text=plan")));
    }

    #[test]
    fn a_new_look_alike_in_the_place_is_not_taken() {
        check_refused("button", ORDER, PLAN);
        check_refused(
            "button",
            "<button class='btn'>Cancel order</button>",
            "<button class='btn'>Cancel plan</button>",
        );
        check_refused("input", "<label>Phone <input name='phone'></label>", "<label>Fax <input name='fax'></label>");
    }

    #[test]
    fn an_error_in_the_place_of_a_success_is_not_taken() {
        check_refused("p", "<p class='alert success'>Order was sent</p>", "<p class='alert error'>Order was lost</p>");
    }

    #[test]
    fn a_link_to_another_product_in_the_place_is_not_taken() {
        check_refused("p a", "<p><a href='/products/1'>Tea</a></p>", "<p><a href='/products/9'>Rye</a></p>");
    }

    #[test]
    fn a_generated_id_does_not_vouch_for_a_look_alike() {
        check_refused("button", "<button id='mui-4'>Archive</button>", "<button id='mui-4'>Delete</button>");
    }

    #[test]
    fn another_icon_in_the_place_is_not_taken() {
        check_refused(
            "button",
            "<button class='btn'><i class='icon-pen'></i></button>",
            "<button class='btn'><i class='icon-bin'></i></button>",
        );
    }

    #[test]
    fn the_same_button_in_another_row_is_not_taken() {
        let (target, old) = ("tr:has-text('Jam') .delete", rows(&["Tea", "Jam", "Oil"], "delete"));
        check_refused(target, &old, &rows(&["Tea", "Oil"], "delete"));
        check_refused(target, &old, &rows(&["Tea", "Rye", "Oil"], "delete"));
    }

    #[test]
    fn the_same_button_in_another_section_is_not_taken() {
        let section = |name: &str| format!("<section><h2>{name}</h2><div><button>Save</button></div></section>");
        check_refused("button", &section("Profile"), &section("Newsletter"));
    }

    #[test]
    fn a_copy_in_a_repeated_menu_is_not_taken() {
        let menu =
            |id: &str, jam: &str| format!("<nav id='{id}'><a href='/tea'>Tea</a>{jam}<a href='/oil'>Oil</a></nav>");
        let jam = "<a href='/jam'>Jam</a>";
        let article = "<p>One</p><p>Two</p><p>Three</p><p>Four</p>";
        check_refused("text=Jam", &(menu("top", jam) + article), &(menu("top", "") + article + &menu("bottom", jam)));
    }

    #[test]
    fn what_a_removed_element_leaves_behind_is_not_taken() {
        check_refused("input", "<label>Card number <input id='card'></label>", "<label>Card number</label>");
        check_refused("li a", "<ul><li><a href='/all'>All</a></li></ul>", "<ul><li>All</li></ul>");
        check_refused("span", "<a id='brand'><img src='/a.png'><span>acme</span></a>", "<a id='brand'><svg></svg></a>");
    }

    #[test]
    fn one_of_several_twins_is_ambiguous_when_their_number_changed() {
        let fields = |count: usize| format!("<div>{}</div>", "<input class='code'>".repeat(count));
        check_refused("input:nth-child(2)", &fields(3), &fields(2));
    }

    #[test]
    fn two_equal_successors_are_ambiguous() {
        let new = "<div><button class='a'>Send</button><button class='b'>Send</button></div>";
        assert_eq!(check_refused("button", "<div><button class='send'>Send</button></div>", new), Verdict::Ambiguous);
    }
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
