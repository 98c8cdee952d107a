//! Elements that would turn a test green and are not the target.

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
    check_refused("button", "<button class='btn'>Cancel order</button>", "<button class='btn'>Cancel plan</button>");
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
fn a_name_or_a_placeholder_that_others_share_does_not_vouch_for_a_look_alike() {
    for field in ["<input type='radio' name='plan'>", "<input placeholder='Required'>"] {
        let form = |second: &str| format!("<label>Basic {field}</label><label>{second} {field}</label>");
        check_refused("label + label input", &form("Team"), &form("Enterprise"));
    }
}

#[test]
fn a_namesake_in_an_unrelated_place_is_not_taken() {
    let page = |crumb: &str, side: &str| {
        format!(
            "<ol id='crumbs'><li>Start</li>{crumb}<li>Edit</li></ol><aside><dl><dt>Apps</dt><dd><b>{side}</b></dd><dt>Help</dt></dl></aside>"
        )
    };
    check_refused("li a", &page("<li><a>Library</a></li>", ""), &page("", "<a>Library</a>"));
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
    let menu = |id: &str, jam: &str| format!("<nav id='{id}'><a href='/tea'>Tea</a>{jam}<a href='/oil'>Oil</a></nav>");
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
