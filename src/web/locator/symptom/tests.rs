use super::{Sign, Symptom};
use Sign::{
    Ambiguous, Assertion, BrowserClosed, CodeError, Covered, Disabled, EmptyList, Hidden, InvalidSelector,
    MissingOption, MissingOrHidden, NotAwaited, NotFound, PastTheEnd, Stale, StillPresent, Timeout, Unknown,
    Unreachable, WrongContext, WrongValue,
};
use serde_json::Value;

type Expected<'a> = (&'a str, Sign, &'a str);

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/errors/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The named cases of a capture, each opened by a line that starts with `mark`.
fn cases(capture: &str, mark: &str) -> Vec<(String, String)> {
    let whole = format!("\n{capture}");
    let cases = whole.split(&format!("\n{mark} ")).skip(1).filter_map(|case| case.split_once('\n')).collect::<Vec<_>>();
    cases.into_iter().map(|(title, text)| (title.split(" |").next().unwrap().to_owned(), text.to_owned())).collect()
}

/// Every case must be in the table. A locator of `*` is not compared.
#[track_caller]
fn check(source: &str, cases: &[(String, String)], table: &[Expected]) {
    assert!(!cases.is_empty());
    let wrong = cases.iter().filter_map(|(name, text)| {
        let (_, kind, locator) = table
            .iter()
            .find(|(names, ..)| names == name || names.split(", ").any(|it| it == name))
            .unwrap_or_else(|| panic!("{name}"));
        let symptom = Symptom::read(text);
        let read = symptom.locator.map(|locator| locator.to_string()).unwrap_or_default();
        (symptom.kind != *kind || (*locator != "*" && read != *locator))
            .then(|| format!("{name}: {:?} {read}", symptom.kind))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0], "in {source}");
}

const SELENIUM: &[Expected] = &[
    (
        "id, w-vis, w-pres, w-text, w-texttobe, w-lambda, pf-click, x-pf-vis, x-pf-clickable, x-pf-ajax",
        NotFound,
        "By.id: pay-btn",
    ),
    ("id-odd", NotFound, "By.id: 9form:pay.btn[0] x_y"),
    ("name", NotFound, "By.name: user-mail[0]"),
    ("name-pct", NotFound, "By.name: a%b"),
    ("class", NotFound, "By.className: btn-main"),
    ("css", NotFound, r#"a[title="Pay now"]"#),
    ("xpath", NotFound, "//a[@title=\"Pay\"]\n/b[.='x}']"),
    ("link", NotFound, "By.linkText: Pay now"),
    ("plink", NotFound, "By.partialLinkText: Pay"),
    ("tag", NotFound, "By.tagName: h7"),
    ("child", NotFound, "By.id: kid-1"),
    ("shadow", NotFound, ".gone"),
    ("inframe", NotFound, "By.id: inner"),
    ("w-click", NotFound, "(//a[text()='Pay'])[2]"),
    ("w-all", NotFound, ".rows li"),
    ("w-frame", NotFound, "By.id: pay-frame"),
    ("x-pf-bare", NotFound, "By.name: bareField"),
    ("x-pf-chain", NotFound, r#"locator('#box').locator('[name="q"]')"#),
    ("x-pf-any", NotFound, "locator('#a1').or(locator('.a2'))"),
    ("w-visall, w-num", EmptyList, ".rows li"),
    ("x-pf-listvis", EmptyList, ""),
    ("w-vis-hidden", Hidden, "By.id: hid"),
    ("x-pf-vis-hidden, notinter", Hidden, ""),
    ("w-click-disabled", Disabled, "By.id: dis"),
    ("w-text-wrong", WrongValue, "By.id: box"),
    ("w-invis", StillPresent, "By.id: box"),
    ("w-msg", Timeout, ""),
    ("x-pf-list", CodeError, ""),
    ("select, selectv", MissingOption, ""),
    ("stale", Stale, ""),
    ("intercept", Covered, ""),
    ("name-quote, class-compound, badcss, badxp", InvalidSelector, ""),
    ("noshadow, frame, frameidx, window, alert", WrongContext, ""),
    ("afterquit", BrowserClosed, ""),
];

#[test]
fn every_selenium_capture_gets_its_class() {
    let releases: [(&str, &[Expected]); 4] = [
        ("selenium-4.48-chrome.txt", &[]),
        ("selenium-4.48-firefox.txt", &[]),
        (
            "selenium-4.20-chrome.txt",
            &[
                ("w-vis", MissingOrHidden, "By.id: pay-btn"),
                ("w-vis-hidden, w-click, w-click-disabled, w-visall", MissingOrHidden, "*"),
            ],
        ),
        (
            "selenium-3.141.59-chrome.txt",
            &[
                ("class-compound", NotFound, "By.className: btn main"),
                ("w-msg", NotFound, "By.id: pay-btn"),
                ("w-click-disabled, w-visall", MissingOrHidden, "*"),
            ],
        ),
    ];
    for (name, exceptions) in releases {
        let mut cases = cases(&fixture(name), "###");
        cases.retain(|(_, text)| !text.contains("(no error)"));
        check(name, &cases, &[exceptions, SELENIUM].concat());
    }
}

const PLAYWRIGHT: &[Expected] = &[
    ("k1 toHaveText missing, k5 waitFor, k6 soft+message, 14 visible missing", NotFound, "getByTestId('ship-banner')"),
    ("k8 describe, k9 toPass, 01 testid", NotFound, "getByTestId('add-to-cart')"),
    ("02 id", NotFound, "#username"),
    ("03 role text", NotFound, "getByRole('button', { name: 'Checkout' })"),
    ("04 chain", NotFound, "locator('section.featured').getByRole('button', { name: 'Buy' })"),
    ("16 iframe, 17 iframe itself", NotFound, "locator('#payframe').contentFrame().locator('#card')"),
    ("19 two broken", NotFound, "#email"),
    // Only the page tells these from a rename.
    ("07 hidden by role, 10 removed, 11 api500, 12 js crash, 15 flaky, 18 shadow, 21 redirected", NotFound, "*"),
    ("k2 toHaveCount", EmptyList, "getByTestId('ship-banner')"),
    ("k3 toBeVisible hidden, kb waitFor hidden, 06 hidden", Hidden, "#coupon"),
    ("k4 isVisible", Assertion, ""),
    ("k7 expect strict, 05 strict", Ambiguous, "getByRole('button', { name: 'Save' })"),
    ("kc page closed", BrowserClosed, "*"),
    ("08 disabled", Disabled, "#pay"),
    ("09 covered", Covered, "#sub"),
    ("13 text assertion", WrongValue, "getByTestId('total')"),
    ("ka many ops, 20 negative", Unknown, ""),
];

#[test]
fn every_playwright_capture_gets_its_class() {
    for name in ["errors-by-kind.txt", "errors-no-action-timeout.txt", "older-versions.txt"] {
        let mut cases = cases(&fixture(name), "===");
        for (_, text) in &mut cases {
            text.truncate(text.find("{\"startTime\"").unwrap_or(text.len()));
        }
        check(name, &cases, PLAYWRIGHT);
    }
}

#[test]
fn every_playwright_java_capture_gets_its_class() {
    let capture = fixture("playwright-1.66-driver-java-mode.txt");
    let as_the_client_prints = capture.lines().map(|line| {
        let (name, reply) = line.split_at(line.find(" {\"name\"").unwrap());
        let reply: Value = serde_json::from_str(reply).unwrap();
        let log: Vec<&str> = reply["log"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        (
            name[4..].to_owned(),
            format!(
                "Error {{\n  message='{}\n}}\nCall log:\n- {}\n",
                reply["message"].as_str().unwrap(),
                log.join("\n- ")
            ),
        )
    });
    let table: &[Expected] = &[
        ("#pay-btn, vis, text, wait", NotFound, "#pay-btn"),
        (r#"a[title="Pay now"]"#, NotFound, r#"a[title="Pay now"]"#),
        ("//a[@id='x']", NotFound, "//a[@id='x']"),
        (r#"internal:role=button[name="Pay now"i]"#, NotFound, "getByRole('button', { name: 'Pay now' })"),
        (r#"internal:role=button[name="Pay"s]"#, NotFound, "getByRole('button', { name: 'Pay', exact: true })"),
        (
            r#"#box >> internal:has-text="Row"i >> internal:label="Card"s >> nth=0"#,
            NotFound,
            "locator('#box').filter({ hasText: 'Row' }).getByLabel('Card', { exact: true }).first()",
        ),
        (r#"internal:testid=[data-testid="pay"s]"#, NotFound, "getByTestId('pay')"),
        ("p", Ambiguous, "p"),
        ("#hid", Hidden, "#hid"),
        ("a[[", InvalidSelector, ""),
    ];
    check("Playwright for Java", &as_the_client_prints.collect::<Vec<_>>(), table);
}

#[test]
fn every_node_capture_gets_its_class() {
    let failed = |tests: &Value, title: &str, error: &str| -> Vec<(String, String)> {
        let tests = tests.as_array().unwrap().iter().filter(|test| test[error].is_object());
        tests
            .map(|test| (test[title].as_str().unwrap().to_owned(), test[error]["stack"].as_str().unwrap().to_owned()))
            .collect()
    };
    let (wdio, mocha): (Value, Value) =
        (fixture("wdio-report.json").parse().unwrap(), fixture("selenium-mocha.json").parse().unwrap());
    let table: &[Expected] = &[
        ("click missing, text missing, css", NotFound, r#"[data-testid="add-to-cart"]"#),
        ("setValue missing", NotFound, "#username"),
        ("chain parent", NotFound, "section.featured"),
        ("waitForDisplayed missing, expect missing", MissingOrHidden, r#"[data-testid="add-to-cart"]"#),
        ("waitForDisplayed hidden, expect hidden", MissingOrHidden, "#coupon"),
        ("click hidden, hidden", Hidden, ""),
        ("click covered, covered", Covered, ""),
        ("id, wait", NotFound, "By.id: username"),
        ("name", NotFound, "By.name: nope"),
        ("xpath", NotFound, "//button[.='Checkout']"),
    ];
    check("WebdriverIO", &failed(&wdio["suites"][0]["tests"], "name", "error"), table);
    check("Mocha", &failed(&mocha["failures"], "title", "err"), table);
}

/// Composed from each framework's source or from public logs, not captured.
#[test]
fn other_wordings_get_their_class() {
    let table: &[Expected] = &[
        (
            "org.openqa.selenium.NoSuchElementException: \n*** Element info: {Using=id, value=pay}",
            NotFound,
            "By.id: pay",
        ),
        (
            "NoSuchElementException: An element could not be located on the page using the given search parameters.\nCommand: [1, findElement {value=a, b, using=css selector}]",
            NotFound,
            "a, b",
        ),
        (
            "no such element: Unable to locate element: {\"method\":\"id\",\"selector\":\"pay\"}\n  (Session info: MicrosoftEdge=115)",
            NotFound,
            "By.id: pay",
        ),
        ("NoSuchElementException: Unable to locate element: #pay\\-btn", NotFound, "By.id: pay-btn"),
        (
            "NoSuchElementException: Unable to locate By.partialLinkText: Last (#1) in http://127.0.0.1/job/",
            NotFound,
            "By.partialLinkText: Last (#1)",
        ),
        ("java.util.NoSuchElementException: No value present", CodeError, ""),
        ("Element \"Pay\" not found {#cart/.row[0]}\nExpected: visible", NotFound, "locator('#cart').locator('.row')"),
        (
            "Element not found {#cart/.row}\nCaused by: NoSuchElementException: no such element: Unable to locate element: {\"method\":\"css selector\",\"selector\":\"#cart\"}",
            NotFound,
            "#cart",
        ),
        ("Element not found {by text: Pay}\nExpected: visible", NotFound, "getByText('Pay', { exact: true })"),
        ("List size mismatch: expected: > 0, actual: 0, collection: .row", EmptyList, ".row"),
        ("Element should be visible {#x}\nElement: '<b>'", Hidden, "#x"),
        ("Element should have text \"A\" {#x}\nElement: '<b>'", WrongValue, "#x"),
        (
            "AssertionError: Timed out retrying after 4000ms: Expected to find element: `#pay`, but never found it.",
            NotFound,
            "#pay",
        ),
        (
            "CypressError: Timed out retrying: Expected to find element: '[data-cy='a']', but never found it.",
            NotFound,
            "[data-cy='a']",
        ),
        (
            "Expected to find element: [data-cy=a], but never found it. Queried from:\n> cy.get(.cart)",
            NotFound,
            "[data-cy=a]",
        ),
        ("Expected to find element: `undefined`, but never found it.", NotFound, ""),
        (
            "Expected to find content: 'Pay' within the selector: 'button' but never did.",
            NotFound,
            "locator('button').getByText('Pay')",
        ),
        ("AssertionError: Expected <a.btn> not to exist in the DOM, but it was continuously found.", StillPresent, ""),
        ("element (\"#pay\") still not existing after 5000ms", NotFound, "#pay"),
        ("element (\"#pay\") still displayed after 5000ms", StillPresent, "#pay"),
        (
            "TimeoutError: Timeout 30000ms exceeded.\n=== logs ===\nwaiting for selector \"text=Pay\"\n====",
            NotFound,
            "getByText('Pay')",
        ),
        (
            "Error: expect(locator).not.toBeVisible() failed\nCall log:\n  - waiting for locator('#a')",
            StillPresent,
            "#a",
        ),
        ("Error: page.goto: net::ERR_CONNECTION_REFUSED at http://127.0.0.1:1/", Unreachable, ""),
        ("Element not found: [data-test='submit-payment']", NotFound, "[data-test='submit-payment']"),
        (
            "Failed to click on element 'Pay button' with locator: Locator@#pay >> nth=0",
            NotFound,
            "locator('#pay').first()",
        ),
        ("Failure Reason: Failed to load Element Locator@.basket in BasketPage", NotFound, ".basket"),
        ("AssertionError: ❌ Could not find [By.name: q] within 5 seconds", NotFound, "By.name: q"),
        ("Element 'Cart:Pay' is NOT visible even after waiting 30 seconds", MissingOrHidden, ""),
    ];
    check_composed(table);
}

#[track_caller]
fn check_composed(table: &[Expected]) {
    let cases: Vec<_> = table.iter().map(|(text, ..)| (String::from(*text), String::from(*text))).collect();
    check("composed errors", &cases, table);
}

#[test]
fn words_of_a_locator_a_page_or_a_custom_message_decide_nothing() {
    check_composed(&[
        (
            "TimeoutError: locator.click: Timeout 5ms exceeded.\nCall log:\n  - waiting for getByText('Page crashed, expected not to')",
            NotFound,
            "getByText('Page crashed, expected not to')",
        ),
        (
            "TimeoutError: locator.click: Timeout 5ms exceeded.\nCall log:\n  - waiting for getByText('locator resolved to <b> while parsing selector')",
            NotFound,
            "*",
        ),
        (
            "Error: the account has been closed, expected not to be\n\nexpect(locator).toBeVisible() failed\n\nLocator: locator('#a')\nExpected: visible\nError: element(s) not found\n\nCall log:\n  - the account has been closed with timeout 5ms\n  - waiting for locator('#a')",
            NotFound,
            "#a",
        ),
        (
            "Error: expect(locator).toHaveText(expected) failed\nCall log:\n  - waiting for locator('#a')\n    9 × locator resolved to <p>element is not enabled</p>\n      - unexpected value \"element is not enabled\"",
            WrongValue,
            "#a",
        ),
        (
            "org.openqa.selenium.NoSuchElementException: no such element: Unable to locate element: {\"method\":\"link text\",\"selector\":\"Fix an invalid selector\"}",
            NotFound,
            "By.linkText: Fix an invalid selector",
        ),
        (
            "TimeoutException: Expected condition failed: waiting for presence of element located by: By.linkText: invisibility of ink (tried for 5 second(s))",
            NotFound,
            "By.linkText: invisibility of ink",
        ),
        ("AssertionFailedError: expected: <Saved> but was: <Element not found: #pay, net::ERR_FAILED>", Assertion, ""),
        ("java.lang.AssertionError: The ticket has been closed: Connection refused", Assertion, ""),
        ("Error: expect(received).toBe(expected)\n\nExpected: \"ok\"\nReceived: \"no such element\"", Assertion, ""),
        (
            "AssertionError: expected '<p>' to have text 'A', but the text was 'Expected to find element: `b`, but never found it'",
            WrongValue,
            "",
        ),
    ]);
}

#[test]
fn a_failure_that_is_no_stale_locator_is_told_apart() {
    check_composed(&[
        ("Error: locator.fill: Test ended.\nCall log:\n  - waiting for locator('#a')", NotAwaited, "#a"),
        (
            "Test timeout of 30000ms exceeded.\nError: locator.fill: Test ended.\nCall log:\n  - waiting for locator('#a')",
            NotFound,
            "#a",
        ),
        (
            "Error: locator.click: SyntaxError: Element.querySelectorAll: ':odd' is not a valid selector\nCall log:\n  - waiting for locator('a:odd')",
            InvalidSelector,
            "",
        ),
        (
            "Error: expect(locator).toBeVisible() failed\n\nLocator: locator('//a[')\nExpected: visible\nError: SyntaxError: Failed to execute 'evaluate'\n\nCall log:\n  - waiting for locator('//a[')",
            InvalidSelector,
            "",
        ),
        ("Error: locator.click: Frame was detached\nCall log:\n  - waiting for locator('#a')", Unknown, "#a"),
        ("Error: expect(locator).not.toBeEmpty() failed\nCall log:\n  - waiting for locator('#a')", NotFound, "#a"),
        ("Expected to find element: `-1`, but never found it. Queried from:\n> cy.get(tr)", PastTheEnd, ""),
        ("AssertionError: expected '<a#b>' to be 'visible'\n\nThis element `<a#b>` is not visible because", Hidden, ""),
        ("Element not found {#size/option[value:XL]}\nExpected: exist", MissingOption, "#size"),
        (
            "Element not found {tr[4]/td}\nCaused by: java.lang.IndexOutOfBoundsException: Index: 4, Size: 2",
            PastTheEnd,
            "*",
        ),
        (
            "Element not found {tr[4]}\nCaused by: java.lang.IndexOutOfBoundsException: Index 4 out of bounds for length 0",
            NotFound,
            "tr",
        ),
        ("Element not found {tr[4]}\nExpected: visible", EmptyList, "tr"),
        ("Element not found {tr.findBy(visible)}\nExpected: exist", MissingOrHidden, "tr"),
        ("UnreachableBrowserException: Could not start a new session. Possible causes", Unreachable, ""),
        (
            "org.openqa.selenium.NoSuchElementException: Expected condition failed: waiting for Desk.due to be displayed (tried",
            MissingOrHidden,
            "*",
        ),
    ]);
}

#[test]
fn the_whole_locator_is_read() {
    check_composed(&[
        (
            "TimeoutError: locator.dragTo: Timeout 5ms exceeded.\nCall log:\n  - waiting for locator('#a')\n    - locator resolved to <li></li>\n  - waiting for locator('#b')",
            NotFound,
            "#b",
        ),
        (
            "Element not found {#m/li.filter(text \"In/out (2)\")[0]/a}",
            NotFound,
            "locator('#m').locator('li').filter({ hasText: 'In/out (2)' }).locator('a')",
        ),
        (
            "Element not found {#m/by tag: a; with text: In/out}",
            NotFound,
            "locator('#m').locator('a').filter({ hasText: 'In/out' })",
        ),
        ("Element not found {By.xpath: //tr[2]}", NotFound, "//tr[2]"),
        (
            "Expected to find content: '/in|out/i' within the element: [ <li>, 2 more... ] but never did.",
            NotFound,
            "getByText(/in|out/i)",
        ),
        (
            "Unable to find an accessible element with the role \"link\" and name `/pay/i`\n\nHere are",
            NotFound,
            "getByRole('link', { name: /pay/i })",
        ),
        ("Unable to find an element by: [data-testid=\"pay\"]", NotFound, "getByTestId('pay')"),
        (
            "Unable to find an element with the text: Pay. This could be because the text is broken up",
            NotFound,
            "getByText('Pay', { exact: true })",
        ),
        (
            "Unable to find a label with the text of: Card\n\nIgnored nodes",
            NotFound,
            "getByLabel('Card', { exact: true })",
        ),
        ("Found multiple elements with the title: Pay.", Ambiguous, "getByTitle('Pay', { exact: true })"),
        (
            "AssertionError: \nExpected: an element that is visible\n     but: no matching element found by css selector: .pay",
            NotFound,
            ".pay",
        ),
        (
            "selenium.NoSuchElementException: \n*** Element info: {Using=id, value=pay}\nFor documentation\nSystem info: {a}\n\tat a.B.c(B.java:1)",
            NotFound,
            "By.id: pay",
        ),
    ]);
}

#[test]
fn a_code_frame_lends_no_locator() {
    let error = "Error: expect(received).toBe(expected)\n\n  4 |   // waiting for locator('#other')\n> 5 |   expect(1).toBe(2);\n    |   ^";
    assert_eq!(Symptom::read(error), Symptom { kind: Assertion, locator: None });
}

#[test]
fn an_element_that_went_away_with_its_page_is_missing_and_not_hidden() {
    let found = "\n  - locator resolved to <div>…</div>\n  - element is not visible";
    let error = format!(
        "locator.click: Timeout 500ms exceeded.\nCall log:\n  - waiting for getByTestId('water'){found}\n  - element was detached from the DOM, retrying"
    );
    assert_eq!([&error, &format!("{error}{found}")].map(|it| Symptom::read(it).kind), [NotFound, Hidden]);
}
