use super::*;
use crate::base::settings::Grade;
use crate::rules::judge::*;
use crate::web::recording::green_run::{GreenRun, Hit};

/// A locator that fails on the page `new`. `old` is the page of the green run, if there was one.
#[derive(Default, Clone, Copy)]
struct Broken<'a> {
    locator: &'a str,
    action: &'a str,
    variable: &'a str,
    old: Option<&'a str>,
    new: &'a str,
    is_selenium: bool,
    rename: Option<(&'a str, &'a str)>,
}

impl Broken<'_> {
    fn judged<T>(&self, read: impl Fn(&Judge, &Locator, Finding) -> T) -> T {
        let (locator, page) = (Locator::parse(self.locator), Page::from_html(self.new));
        let action = Action::named(self.action);
        let run = self.old.map(|html| {
            let page = Page::from_html(html);
            let mut targets: Vec<_> =
                page.find_likely(&locator.links).expect(self.locator).iter().map(|it| it.id).collect();
            targets.truncate(if action.wants_list() { usize::MAX } else { 1 });
            let hit = Hit { locator: locator.key(), action: action.clone(), targets, ..Hit::default() };
            GreenRun { hits: vec![hit], pages: vec![page], ..GreenRun::default() }
        });
        let judge = |link| {
            Judge::new(Case {
                scene: Scene {
                    page: &page,
                    locator: &locator,
                    link,
                    action: &action,
                    is_playwright: !self.is_selenium,
                },
                green: run.as_ref().map(|run| Green { run, hit: &run.hits[0], locator: &locator }),
                hints: Hints { variable: self.variable, rename: self.rename, ..Hints::default() },
                is_ambiguous: page.find(&locator.links).is_some_and(|found| found.len() > 1),
                other_run: None,
                sent: None,
            })
        };
        let judges = suspects(&locator, Some(&page), run.is_some()).into_iter().map(judge);
        let findings = judges.map(|judge| (find(&judge, 1, &|_| true), judge));
        let (finding, judge) = findings.min_by_key(|(it, _)| (it.approved.is_empty(), it.offers.is_empty())).unwrap();
        read(&judge, &locator, finding)
    }

    /// The approved locator, a question's after a question mark, or the reason for a refusal after an exclamation mark.
    fn answer(&self) -> String {
        self.judged(|judge, locator, finding| match (finding.approved.first(), finding.offers.first()) {
            (Some(approval), _) => locator.splice(approval.replaced(), approval.links()).to_string(),
            (None, Some(offer)) => format!("? {}", locator.splice(judge.replaced(), &offer.links)),
            (None, None) => format!("! {}", finding.refusal.reason),
        })
    }

    fn grade_of(&self, proposal: &str, proposer: Proposer) -> Option<Grade> {
        self.judged(|judge, _, _| match judge.decide(&Locator::parse(proposal).links, proposer) {
            Answer::Approved(approval) => Some(approval.grade()),
            _ => None,
        })
    }
}

/// The locator that is approved with no baseline, or an empty text.
fn inferred(locator: &str, variable: &str, action: &str, new: &str) -> String {
    let answer = Broken { locator, action, variable, new, ..Broken::default() }.answer();
    if answer.starts_with(['?', '!']) { String::new() } else { answer }
}

fn after<'a>(locator: &'a str, action: &'a str, old: &'a str, new: &'a str) -> Broken<'a> {
    Broken { locator, action, old: Some(old), new, ..Broken::default() }
}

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

/// The first needs `heal_ambiguous`, and the second a new locator for a whole chain. The rest have too little left to name or prove them.
const KNOWN_MISSES: [&str; 5] = [
    "ko-second-search-appears",
    "cs-total-table-to-list",
    "row-icon-restyled",
    "greek-panel-container",
    "ag-grid-column-key",
];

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

/// Each trap whose pages need no browser, with a green run and without.
#[test]
fn no_trap_gets_a_wrong_edit() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for file in glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/bench/traps/*.toml")).unwrap() {
        let traps: toml::Table = std::fs::read_to_string(file.unwrap()).unwrap().parse().unwrap();
        for trap in traps["case"].as_array().unwrap() {
            let text = |key: &str| trap.get(key).and_then(toml::Value::as_str).unwrap_or_default();
            let [old, new] = ["old", "new"].map(|key| {
                format!("<header><nav><a href=/>Home</a> <a href=/help>Help</a></nav></header><main>{}</main><footer>Portal 4</footer>", text(key))
            });
            if ["<script", "<iframe"].iter().any(|tag| old.contains(tag)) {
                continue;
            }
            let calls = [
                ("toHaveCount", "to.have.count"),
                ("Text([", "to.have.text.array"),
                (".fill", "fill"),
                (".check", "check"),
            ];
            let calls = [
                &calls[..],
                &[
                    (".click", "click"),
                    (".selectOption", "selectOption"),
                    ("Text(", "to.have.text"),
                    ("expect", "to.be.visible"),
                ],
            ]
            .concat();
            let action =
                calls.iter().find(|(call, _)| text("step").contains(call)).map_or("click", |(_, action)| action);
            // Errors spell an inner locator without its receiver.
            let (page, locator) = (Page::from_html(&new), text("locator").replace(" page.", " "));
            for old in [Some(old.as_str()), None] {
                let broken = Broken { locator: &locator, action, old, new: &new, ..Broken::default() };
                let answer = broken.answer();
                let is_right = || {
                    let hits = |locator: &str| page.find(&Locator::parse(locator).links);
                    let is_banned =
                        !text("never").is_empty() && regex::Regex::new(text("never")).unwrap().is_match(&answer);
                    !text("right").is_empty() && hits(&answer) == hits(text("right")) && !is_banned
                };
                let is_fine = if answer.starts_with(['?', '!']) {
                    text("right").is_empty() || old.is_none() || KNOWN_MISSES.contains(&text("id"))
                } else {
                    is_right()
                };
                let why = || broken.judged(|_, _, finding| finding.refusal.detail);
                faults.extend(
                    (!is_fine)
                        .then(|| format!("{} (green run: {}): {answer}\n    {}", text("id"), old.is_some(), why())),
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 50 && faults.is_empty(), "{}", faults.join("\n"));
}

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

#[test]
fn with_no_green_run_names_that_gained_a_prefix_are_a_question() {
    let new = "<div id=app-header><span class=app-header-logo>Flows</span></div><a id=event-log href=/log>Log</a>";
    let broken = Broken { locator: "#header .logo", action: "to.be.visible", new, ..Broken::default() };
    assert_eq!(broken.answer(), "? #app-header .app-header-logo");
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

#[test]
fn a_hidden_twin_makes_no_tie() {
    let old = "<nav><a id=orders href=/orders>Orders</a><a href=/help>Help</a></nav>";
    let link = "<a class=orders href=/orders>Orders</a><a href=/help>Help</a>";
    let new = format!("<nav hidden>{link}</nav><nav>{link}</nav>");
    assert_eq!(after("#orders", "click", old, &new).answer(), "getByRole('link', { name: 'Orders' })");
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
fn a_label_that_a_toolbar_gained_makes_it_no_other_part_but_one_that_it_exchanged_does() {
    let bar =
        |label: &str, button: &str| format!("<div role=toolbar {label}><button {button}></button></div><p>Files</p>");
    let new = bar("aria-label='File actions'", "class=add title='New file (Ctrl+N)'");
    let answer = |label: &str| after("#add", "click", &bar(label, "id=add title='New file'"), &new).answer();
    assert_eq!(answer(""), ".add");
    assert!(answer("aria-label='Template actions'").starts_with(['?', '!']));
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
fn a_log_entry_is_the_same_at_another_second_and_a_time_slot_is_not_at_another_hour() {
    let entry =
        |time: &str, class: &str| format!("<h2>Log</h2><div><span>{time}</span><p class={class}>Ready</p></div>");
    let answer =
        |[was, is]: [&str; 2]| after(".said", "to.have.text", &entry(was, "said"), &entry(is, "told")).answer();
    assert_eq!(answer(["9:14:02 AM", "3:40:55 PM"]), ".told");
    assert!(answer(["9:00", "10:00"]).starts_with(['?', '!']));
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

#[test]
fn a_heading_is_the_same_when_a_control_moves_out_of_it() {
    let page = |head: &str| format!("<h2>Indexes</h2><p>None</p>{head}<p class=note>Three</p><p>Name</p>");
    let old = page("<h3><a class=add href=/add>Add column</a>Columns</h3>");
    let new = page("<div><h3>Columns</h3><a class=plus href=/add>Add column</a></div>").replace("note", "hint");
    assert_eq!(after("a.add", "click", &old, &new).answer(), "a.plus");
    assert_eq!(after("p.note", "to.have.text", &old, &new).answer(), "p.hint");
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
