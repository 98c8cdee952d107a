use super::Scene;
use super::choose::Goal;
use super::infer::{Hints, infer};
use super::review::objection;
use crate::locator::Locator;
use crate::page::Page;

fn scene<'a>(page: &'a Page, locator: &'a Locator, action: &'a str) -> Scene<'a> {
    let link = page.broken_link(&locator.links).unwrap_or(locator.links.len() - 1);
    Scene { page, locator, link, action, is_playwright: true }
}

/// The locator that is inferred with no baseline, or an empty text for a refusal.
fn inferred(locator: &str, variable: &str, action: &str, html: &str) -> String {
    let (page, locator) = (Page::from_html(html), Locator::parse(locator));
    let scene = scene(&page, &locator, action);
    let best = infer(scene, &Hints { variable, ..Hints::default() }).replacements.into_iter().next();
    best.map(|best| scene.locator_with(&best.links).to_string()).unwrap_or_default()
}

#[test]
fn with_no_baseline_a_rename_a_typo_or_a_small_change_is_healed() {
    for (old, variable, action, html, new) in [
        ("#usernmae", "user", "fill", "<input id=username><input id=password>", "#username"),
        ("#add-to-cert", "addToCart", "click", "<button id=add-to-cart>Add</button>", "#add-to-cart"),
        ("#username-wrong", "username", "fill", "<input id=username><input id=password>", "#username"),
        (
            "getByRole('button', { name: 'Sbumit' })",
            "",
            "click",
            "<button>Submit</button><button>Reset</button>",
            "getByRole('button', { name: 'Submit' })",
        ),
        ("#email", "email", "fill", "<p id=email-note>Email</p><input id=contact-email>", "#contact-email"),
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

/// The locator that is chosen for the element marked `meant`.
fn chosen(locator: &str, action: &str, html: &str) -> String {
    let (page, locator) = (Page::from_html(html), Locator::parse(locator));
    let scene = scene(&page, &locator, action);
    let goal = Goal::exactly(scene, page.elements().filter(|element| element.attribute("meant").is_some()).collect());
    goal.replacements().first().map(|best| scene.locator_with(&best.links).to_string()).unwrap_or_default()
}

#[test]
fn a_known_element_gets_the_locator_that_a_reviewer_would_write() {
    for (old, action, html, new) in [
        ("nav .star", "click", "<nav><button meant class='btn rate'>Rate</button></nav>", "nav .rate"),
        (
            "#buy",
            "click",
            "<button meant id=mui-17 class=css-1q2w3e>Pay</button>",
            "getByRole('button', { name: 'Pay' })",
        ),
        ("#buy", "click", "<button meant data-testid=pay>Pay</button>", "getByTestId('pay')"),
        (
            "getByRole('link', { name: 'Author' })",
            "click",
            "<a href=a>Authors</a><a meant href=b>Author</a>",
            "getByRole('link', { name: 'Author', exact: true })",
        ),
        (
            "getByRole('button', { name: 'Save' })",
            "click",
            "<form aria-label=Profile><button meant>Save</button></form><form aria-label=News><button>Save</button></form>",
            "getByRole('form', { name: 'Profile' }).getByRole('button', { name: 'Save' })",
        ),
        ("li.row", "to.have.text.array", "<li meant class=line>A<li meant class=line>B<li>C", "li.line"),
        (
            ".lock.locked",
            "to.be.visible",
            "<button meant class=lock aria-label='It is locked'></button>",
            "getByRole('button', { name: 'It is locked' })",
        ),
        (".lock.locked", "to.be.visible", "<button meant class=lock>Lock</button>", ""),
        ("#buy", "click", "<p><button>Buy</button><button meant>Buy</button></p>", ""),
    ] {
        assert_eq!(chosen(old, action, html), new, "{old}");
    }
}

#[test]
fn a_reviewers_objections_hold_for_any_proposal() {
    let objection = |new: &str| objection(&Locator::parse("button.save").links, &Locator::parse(new).links, None);
    assert_eq!(objection("button.store"), None);
    for new in [
        "locator('.store').first()",
        ".store:nth-child(2)",
        "//div[2]/button[@id='a']",
        "/html/body/button[@id='a']",
        "#ember123",
        "button",
        ".save, .store",
        "getByText(/sa|st/)",
        "[class*=sav]",
    ] {
        assert!(objection(new).is_some(), "{new}");
    }
}
