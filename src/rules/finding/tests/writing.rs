//! The form of the new locator.

use super::*;

#[test]
fn a_known_element_gets_the_locator_that_its_author_would_have_written() {
    for (locator, action, old, new, answer) in [
        (
            "nav .star",
            "click",
            "<nav><button class=star>Rate</button>",
            "<nav><button class='btn rate'>Rate</button>",
            "nav .rate",
        ),
        (
            "#buy",
            "click",
            "<button id=buy>Pay</button>",
            "<button id=mui-17 class=css-1q2w3e>Pay</button>",
            "getByRole('button', { name: 'Pay' })",
        ),
        ("#buy", "click", "<button id=buy>Pay</button>", "<button data-testid=pay>Pay</button>", "getByTestId('pay')"),
        (
            "getByRole('link', { name: 'Author' })",
            "click",
            "<a href=b>Author</a>",
            "<a href=a>Authors</a><a href=b>Author</a>",
            "getByRole('link', { name: 'Author', exact: true })",
        ),
        (
            "getByRole('button', { name: 'Save' })",
            "click",
            "<form aria-label=Profile><button>Save</button></form>",
            "<form aria-label=Profile><button>Save</button></form><form aria-label=News><button>Save</button></form>",
            "getByRole('form', { name: 'Profile' }).getByRole('button', { name: 'Save' })",
        ),
        (
            "li.row",
            "to.have.text.array",
            "<li class=row>A<li class=row>B<li>C",
            "<li class=line>A<li class=line>B<li>C",
            "li.line",
        ),
        (
            ".lock.locked",
            "to.be.visible",
            "<button id=lock class='lock locked'></button>",
            "<button id=lock class=lock aria-label='It is locked'></button>",
            "getByRole('button', { name: 'It is locked' })",
        ),
        (
            ".cart .Cart_sum__x9Qz1",
            "to.have.text",
            "<p class=cart><b class=Cart_sum__x9Qz1>Free</b>",
            "<p class=cart><b class=Cart_sum__7Hk2p>Free</b>",
            ".cart [class*=\"Cart_sum\"]",
        ),
        (
            "//p[@class='note old']",
            "click",
            "<p class='note old'>Hi</p>",
            "<p class='note wide'>Hi</p>",
            "//p[contains(@class, 'note')]",
        ),
    ] {
        assert_eq!(after(locator, action, old, new).answer(), answer, "{locator}");
    }
}

#[test]
fn the_first_of_many_stays_the_first_of_many() {
    let shelf = |words: &str| {
        ["Tea", "Jam"]
            .map(|name| format!("<li><h3>{name}</h3><button data-testid=add-{name}>{words}</button></li>"))
            .concat()
    };
    let (old, new) = (shelf("Add to cart"), shelf("Add to bag"));
    let broken =
        Broken { is_selenium: true, ..after("//button[contains(text(), 'Add to cart')]", "click", &old, &new) };
    assert_eq!(broken.answer(), "//button[contains(text(), 'Add to bag')]");
    assert_eq!(broken.grade_of("[data-testid=add-Tea]", Proposer::Model), None);
}

#[test]
fn a_class_that_names_a_column_is_no_class_of_a_layout() {
    let table = |title: &str| {
        let row = |name, city| format!("<tr><td class=col-md-6>{name}</td><td class=col-city {title}>{city}</td></tr>");
        format!("<table>{}{}</table>", row("Birch", "Lyon"), row("Alder", "Oslo"))
    };
    let (old, new) = (table("data-title=City"), table(""));
    assert_eq!(after("td[data-title=City]", "to.have.text.array", &old, &new).answer(), "td.col-city");
}

#[test]
fn the_lines_of_an_editor_are_offered_by_their_text_without_their_old_wrappers() {
    let lines = |line: fn(usize, &str) -> String| -> String {
        ["Check the gauges", "Order new gauges", "Send it"].iter().zip(1..).map(|(text, at)| line(at, text)).collect()
    };
    let old = format!(
        "<div class=editor>{}</div>",
        lines(|at, it| format!("<div><b>{at}</b><pre class=code-line>{it}</pre></div>"))
    );
    let new = format!("<div class=editor>{}</div>", lines(|_, it| format!("<div class=cm-line>{it}</div>")));
    assert_eq!(after(".editor .code-line", "to.have.text.array", &old, &new).answer(), "? .editor .cm-line");
}

#[test]
fn a_state_that_moved_down_a_step_keeps_the_rest_of_the_selector() {
    let old = "<ul class=tabs><li><a href=/list>List</a></li><li class=active><a href=/edit>Edit</a></li></ul>";
    let new = "<ul class=tabs><li><a href=/list>List</a></li><li><a class=active href=/edit>Edit</a></li></ul>";
    assert_eq!(after(".tabs > li.active > a", "to.have.text", old, new).answer(), ".tabs > li > a.active");
}

#[test]
fn a_locator_that_said_which_control_it_meant_is_not_left_with_its_kind() {
    let selenium = |locator, action, old, new| Broken { is_selenium: true, ..after(locator, action, old, new) };
    let pager = selenium(
        "By.cssSelector: ul.pager li.next a",
        "click",
        "<ul class=pager><li class=current>Page 1 of 2<li class=next><a href='?page=2'>next</a></ul>",
        "<ul class=pagination><li class=page-item><span class=page-link>Page 1 of 2</span>
         <li class=page-item><a class=page-link href='?page=2'>next</a></ul>",
    );
    assert_eq!(pager.answer(), ".//a[normalize-space()='next']");
    assert_eq!(pager.grade_of("By.cssSelector: a.page-link", Proposer::Model), None);

    let tick = selenium(
        "By.cssSelector: .stock i.icon-ok",
        "waitForSelector",
        "<p class=stock><i class=icon-ok></i> In stock</p><p><i class=icon-star></i> Rated</p>",
        "<p class=stock><i class='fas fa-ok'></i> In stock</p><p><i class='fas fa-star'></i> Rated</p>",
    );
    assert_eq!(tick.answer(), ".stock i.fa-ok");
    assert_eq!(tick.grade_of("By.cssSelector: .stock i", Proposer::Model), None);

    let renamed = "<button class=commit>Save</button><button class=drop>Cancel</button>";
    let save = selenium(
        "By.cssSelector: button.save",
        "click",
        "<button class=save>Save</button><button>Cancel</button>",
        renamed,
    );
    assert_eq!(save.grade_of("By.cssSelector: button.commit", Proposer::Search), Some(Grade::Matched));
}

#[test]
fn an_xpath_names_one_class_where_a_part_of_it_would_match_the_wrapper_too() {
    let page = |class: &str| {
        let card = |name| format!("<div class={class}><h3>{name}</h3><a>Open</a></div>");
        format!("<div class={class}-deck>{}{}</div>", card("Tea"), card("Jam"))
    };
    let path = |class: &str| format!("//div[contains(concat(' ', @class, ' '), ' {class} ')][h3='Jam']/a");
    let broken = |locator, old, new| Broken { is_selenium: true, ..after(locator, "click", old, new) }.answer();
    let (panel, card, old) = (page("panel"), page("card"), path("panel"));
    assert_eq!(broken(&old, &panel, &card), path("card"));
    let lone = panel.replace("panel-deck", "row");
    let answer = broken("//div[contains(@class, 'panel')][.//h3='Jam']//a", &lone, &card);
    assert_eq!(answer, "//div[contains(concat(' ', @class, ' '), ' card ')][.//h3='Jam']//a");
}
