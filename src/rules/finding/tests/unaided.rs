//! With no green run.

use super::*;

#[test]
fn with_no_baseline_a_rename_a_typo_or_a_small_change_is_healed() {
    for (old, variable, action, html, new) in [
        ("#usernmae", "user", "fill", "<input id=username><input id=password>", "#username"),
        ("#add-to-cert", "addToCart", "click", "<button id=add-to-cart>Add</button>", "#add-to-cart"),
        (
            "getByRole('button', { name: 'Sbumit' })",
            "",
            "click",
            "<button>Submit</button><button>Reset</button>",
            "getByRole('button', { name: 'Submit' })",
        ),
        ("#email", "email", "fill", "<h1>Contact</h1><label>Email <input id=contact-email></label>", "#contact-email"),
        (
            "getByTestId('add-to-cart')",
            "add",
            "click",
            "<button data-testid=add-item>Add to cart</button>",
            "getByTestId('add-item')",
        ),
        ("#login-btn", "", "click", "<button data-testid=login-btn>Go</button>", "getByTestId('login-btn')"),
        ("By.id: pay-btn", "", "", "<button id=payButton>Pay</button>", "By.id: payButton"),
        ("h2.title", "", "to.be.visible", "<h1 class=title>A</h1>", "h1.title"),
        ("table#log", "", "to.have.text", "<div id=log><table></table></div>", "#log table"),
        (
            ".field > div > input",
            "",
            "fill",
            "<p class=field></p><div class=field><div><span><input></span></div></div>",
            ".field > div input",
        ),
        (
            "//h3[.='A']/following-sibling::ul//a",
            "",
            "click",
            "<summary>A</summary><ul><li><a href=x>B</a></ul>",
            "//summary[.='A']/following-sibling::ul//a",
        ),
        (
            "getByRole('link', { name: 'Log out' })",
            "",
            "click",
            "<button>Log out</button>",
            "getByRole('button', { name: 'Log out' })",
        ),
        (
            "getByRole('button', { name: 'Go' })",
            "",
            "click",
            "<button aria-label='Start it'>Go</button>",
            "getByRole('button', { name: 'Start it' })",
        ),
    ] {
        assert_eq!(inferred(old, variable, action, html), new, "{old}");
    }
}

#[test]
fn with_no_baseline_a_look_alike_is_refused() {
    for (old, variable, action, html) in [
        (
            "getByTestId('cancel-order')",
            "cancelOrder",
            "click",
            "<button data-testid=cancel-subscription>Cancel subscription</button>",
        ),
        ("#cancel", "cancel", "click", "<button id=cancel-subscription>Cancel subscription</button>"),
        ("#delete", "delete", "click", "<button id=delete-all>Delete</button>"),
        ("#save-draft", "save", "click", "<button id=save>Save</button>"),
        ("#password", "password", "fill", "<input id=password-confirm>"),
        ("#total", "total", "to.have.text", "<b id=subtotal>$10</b>"),
        ("#add-mug", "", "click", "<button id=add-rug>Add</button>"),
        ("#plan-a", "", "click", "<button id=plan-b>Choose</button>"),
        ("getByRole('button', { name: 'Add Shirt' })", "", "click", "<button>Add Skirt</button>"),
        ("getByRole('button', { name: 'Block user' })", "", "click", "<button>Lock user</button>"),
        ("#plan-b", "plan", "click", "<button id=plan-a>Choose</button>"),
        ("getByAltText('Tea Shop')", "logo", "to.be.visible", "<div id=tea-shop><svg></svg></div>"),
        ("[title='Tea Shop']", "", "click", "<div id=tea-shop>Tea</div>"),
        ("getByPlaceholder('Search')", "", "to.be.visible", "<button>Search</button>"),
        ("#search", "", "to.be.visible", "<button>Search</button>"),
        ("#star", "star", "click", "<button id=start>Go</button>"),
        ("getByText('Total: $10.50')", "", "to.be.visible", "<p>Total: $50.10</p>"),
        ("getByText('Total: $10.00')", "", "to.be.visible", "<p>Total: -€10.00</p>"),
        ("getByText('Your order was refunded')", "", "to.be.visible", "<p>Your order was partially refunded</p>"),
        ("getByText('Your payment was accepted')", "", "", "<p>Your payment was never accepted</p>"),
        ("#row-3", "row", "click", "<p id=row-4>x</p>"),
        ("#subscribe", "", "click", "<button id=unsubscribe>Unsubscribe</button>"),
        ("#email", "email", "fill", "<input id=billing-email><input id=contact-email>"),
        ("#email", "email", "fill", "<input id=contact-email hidden>"),
        ("label.required[for=a]", "", "to.be.visible", "<label for=a>A</label><label class=required for=b>B</label>"),
        ("getByText('Total: $10')", "", "to.be.visible", "<p>Total: $12</p>"),
        ("getByText('Your order was placed')", "", "to.be.visible", "<p>Your order was not placed</p>"),
        ("getByRole('link', { name: 'Library' })", "", "click", "<h1>Library</h1>"),
        ("section.featured >> button", "", "click", "<section class=sale><button>Buy</button></section>"),
    ] {
        assert_eq!(inferred(old, variable, action, html), "", "{old}");
    }
}

#[test]
fn with_no_green_run_names_that_gained_a_prefix_are_a_question() {
    let new = "<div id=app-header><span class=app-header-logo>Flows</span></div><a id=event-log href=/log>Log</a>";
    let broken = Broken { locator: "#header .logo", action: "to.be.visible", new, ..Broken::default() };
    assert_eq!(broken.answer(), "? #app-header .app-header-logo");
}

#[test]
fn with_no_green_run_what_is_left_of_a_selector_is_a_question() {
    let new =
        "<h1>Orders</h1><div class=dialog-head><h5>Edit</h5></div><p class=field><span class=errors>No</span></p>";
    let answer = |locator| Broken { locator, action: "to.have.text", new, ..Broken::default() }.answer();
    assert_eq!(answer(".dialog-head h3"), "? .dialog-head h5");
    assert!(answer(".control-group .errors").starts_with('?'));
    assert_eq!(answer(".field .hint"), "! element-gone");
}

#[test]
fn with_no_green_run_the_one_element_that_the_variable_names_is_a_question() {
    let new = "<h1>Groups</h1><a href=/new>Add a group</a><a href=/help>Help</a>";
    let broken = Broken { locator: ".actionbutton a", action: "click", variable: "addGroup", new, ..Broken::default() };
    assert_eq!(broken.answer(), "? getByRole('link', { name: 'Add a group' })");
    assert_eq!(Broken { variable: "export", ..broken }.answer(), "! element-gone");
}
