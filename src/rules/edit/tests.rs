use super::reply::Excerpt;
use super::{Definition, SourceFile};
use crate::base::secrets::Redactor;
use crate::suite::source::{Part, Site};
use crate::web::locator::Locator;
use std::rc::Rc;

/// `«…»` marks each site's value expression in `marked`; all give link `link` of their locator.
fn definitions(path: &str, marked: &str, link: usize, locators: &[&str]) -> Vec<Definition> {
    let text = marked.replace(['«', '»'], "");
    let file = Rc::new(SourceFile::new(path, text.into_bytes()));
    let unmarked = |at: usize| marked[..at].trim_start_matches('\u{feff}').replace(['«', '»'], "").len();
    let spans = marked
        .match_indices('«')
        .zip(marked.match_indices('»'))
        .map(|((start, _), (end, _))| unmarked(start)..unmarked(end));
    let site = |span| Site {
        file: path.into(),
        line: 1,
        column: 1,
        span,
        link,
        part: Part::Whole,
        reached: true,
        via: Vec::new(),
        tied: false,
        is_data: false,
        call: None,
    };
    spans
        .zip(locators)
        .map(|(span, locator)| Definition::new(&site(span), file.clone(), &Locator::parse(locator)).unwrap())
        .collect()
}

fn rewritten(path: &str, marked: &str, old: &str, new: &str) -> Result<String, &'static str> {
    let definition = definitions(path, marked, 0, &[old]).remove(0);
    let edit = definition.rewrite_unjudged(&Locator::parse(new).links)?;
    Ok(String::from_utf8(definition.file.bytes_with([&edit])).unwrap())
}

#[test]
fn an_edit_keeps_quotes_layout_and_parameters() {
    for (path, before, old, new, after) in [
        ("a.ts", "\u{feff}page.locator(«\"#a\"»);\r\n", "#a", "#b", "\u{feff}page.locator(\"#b\");\r\n"),
        (
            "a.ts",
            "page.getByRole('link', {\n  name: «'Go'»,\n});",
            "getByRole('link', { name: 'Go' })",
            "getByRole('button', { name: \"It's\" })",
            "page.getByRole('button', {\n  name: 'It\\'s',\n});",
        ),
        (
            "a.ts",
            "page.locator(«'#a'»).click();",
            "#a",
            "getByLabel('A', { exact: true })",
            "page.getByLabel('A', { exact: true }).click();",
        ),
        ("a.ts", "page.frameLocator(«'#f'»);", "frameLocator('#f')", "frameLocator('#g')", "page.frameLocator('#g');"),
        (
            "a.ts",
            "page.locator(«`a[title=\"${name}\"]`»);",
            "a[title=\"Jo\"]",
            "getByRole('link', { name: 'Jo' })",
            "page.getByRole('link', { name });",
        ),
        ("a.js", "const A = «'text=Pay'»;", "getByText('Pay')", "getByText('Buy')", "const A = 'text=Buy';"),
        (
            "a.ts",
            "page.getByText(«/paid/i»);",
            "getByText(/paid/i)",
            "getByText(/settled/i)",
            "page.getByText(/settled/i);",
        ),
        (
            "A.java",
            "class A { By a = By.id(«\"row-\" + i»); }",
            "By.id: row-3",
            "By.id: line-3",
            "class A { By a = By.id(\"line-\" + i); }",
        ),
        (
            "A.java",
            "class A { By a = By.id(«\"a\"»); }",
            "By.id: a",
            "[data-test=\"a\"]",
            "class A { By a = By.cssSelector(\"[data-test=\\\"a\\\"]\"); }",
        ),
        (
            "A.java",
            "class A { @FindBy(id = «\"a\"») E a; }",
            "By.id: a",
            "By.name: b",
            "class A { @FindBy(name = \"b\") E a; }",
        ),
        (
            "A.java",
            "class A { @FindBy(how = How.ID, using = «\"a\"») E a; }",
            "By.id: a",
            "By.id: b",
            "class A { @FindBy(how = How.ID, using = \"b\") E a; }",
        ),
        (
            "A.java",
            "class A { String a = «\"//td[.='%s']\"»; }",
            "//td[.='Tea']",
            "//th[.='Tea']",
            "class A { String a = \"//th[.='%s']\"; }",
        ),
        (
            "A.java",
            "class A { C a = field(«\"qty\"»); }",
            "[name='qty']",
            "[name='amount']",
            "class A { C a = field(\"amount\"); }",
        ),
        (
            "A.java",
            "class A { E a = $(«\"#pay-btn\"»); }",
            "By.id: pay-btn",
            "By.id: buy",
            "class A { E a = $(\"#buy\"); }",
        ),
        (
            "a.properties",
            "pay=«xpath://b[@id=\"a\"]»\n",
            "//b[@id=\"a\"]",
            "//i[@id=\"a\"]",
            "pay=xpath://i[@id=\"a\"]\n",
        ),
        ("a.json", "{\"pay\": «\"#a\"»}", "#a", "#b", "{\"pay\": \"#b\"}"),
    ] {
        assert_eq!(rewritten(path, before, old, new).as_deref(), Ok(after));
    }
}

#[test]
fn java_gets_the_frameworks_calls_with_no_new_import() {
    let before = "import com.microsoft.playwright.Page;\nclass A { L a = page.locator(«\"#a\"»); }";
    let after = rewritten("A.java", before, "#a", "getByRole('button', { name: 'A' })").unwrap();
    assert!(after.ends_with("page.getByRole(com.microsoft.playwright.options.AriaRole.BUTTON, new Page.GetByRoleOptions().setName(\"A\")); }"));
}

#[test]
fn a_string_site_takes_no_call_and_a_template_keeps_its_parameter() {
    assert!(rewritten("a.ts", "const A = «'#a'»;", "#a", "getByTestId('a')").is_err());
    assert_eq!(
        rewritten("a.ts", "page.locator(«`#row-${id}`»);", "#row-7", "#first"),
        Err("it no longer uses the locator's parameters")
    );
    assert!(rewritten("A.java", "class A { String a = «\"#row-%d\"»; }", "#row-7", "#first").is_err());
}

#[test]
fn a_latin1_file_keeps_its_bytes_and_refuses_what_it_cannot_hold() {
    let file = Rc::new(SourceFile::new("a.js", b"// caf\xE9\nconst A = 'text=a';".to_vec()));
    let span = file.text.find('\'').unwrap()..file.text.len() - 1;
    let site = Site { span, ..definitions("a.js", "«'a'»", 0, &["a"])[0].site.clone() };
    let definition = Definition::new(&site, file.clone(), &Locator::parse("text=a")).unwrap();
    let edit = definition.rewrite_unjudged(&Locator::parse("text=é").links).unwrap();
    assert_eq!(file.bytes_with([&edit]), b"// caf\xE9\nconst A = 'text=\xE9';");
    assert!(definition.rewrite_unjudged(&Locator::parse("text=€").links).is_err());
}

const PAGE: &str = "import { expect } from 'x';
export class Cart {
  pay = this.page.getByTestId(«'pay'»);
  total = this.page.locator('#total');
  remove = this.page.locator(«'.remove'»);
  async check() { await expect(this.total).toHaveText('$10'); }
}
";

fn reduce(change: impl Fn(String) -> String) -> Result<Vec<String>, String> {
    let both = definitions("cart.ts", PAGE, 0, &["getByTestId('pay')", ".remove"]);
    let excerpt = Excerpt::new(&[&both[0], &both[1]], true, &Redactor::default());
    let codes = excerpt.replacements(&change(excerpt.text.clone()))?;
    both.iter()
        .zip(codes)
        .map(|(definition, code)| Ok(definition.rewrite_unjudged(&definition.read(&code)?)?.code().to_owned()))
        .collect()
}

#[test]
fn a_reformatted_reply_is_reduced_to_its_locators() {
    let reply = |text: String| {
        format!(
            "```ts\n// fixed\n{}```",
            text.replace("'pay'", "'buy'").replace('\'', "\"").replace("  ", "\t").replace('\n', "\r\n")
        )
    };
    assert_eq!(reduce(reply).unwrap(), ["getByTestId('buy')", "locator('.remove')"]);
}

#[test]
fn a_reply_that_touches_other_code_is_refused() {
    for (old, new) in [
        ("$10", "$12"),
        ("#total", "#subtotal"),
        ("import { expect } from 'x';", ""),
        ("await expect", "// await expect"),
        ("'pay')", "'buy'); skip = this.test.skip()"),
        ("'pay')", "run())"),
        ("'pay')", "`${process.exit()}`)"),
        ("'pay')", "'buy').evaluate('x')"),
        ("}\n}\n", "}\n}\nprocess.exit();\n"),
        ("toHaveText('$10'); }\n}\n", ""),
    ] {
        assert!(reduce(|text| text.replace(old, new)).is_err(), "{new}");
    }
}

#[test]
fn a_declaration_alone_is_shown_redacted_and_reduced() {
    let source = "class A {\n  int other = 1;\n  void logIn() { page.fill(«\"#password\"», \"hunter2\"); }\n}";
    let definition = definitions("A.java", source, 0, &["#password"]).remove(0);
    let excerpt = Excerpt::new(&[&definition], false, &Redactor::default());
    assert_eq!(excerpt.text, "void logIn() { page.fill(\"#password\", \"[redacted]\"); }");
    assert_eq!(excerpt.replacements(&excerpt.text.replace("#password", "#name")).unwrap(), ["\"#name\""]);
}

#[test]
fn replies_that_a_model_wrote_are_reduced_to_their_locators() {
    let change = ("'Change'", "getByRole('link', { name: 'Change', exact: true })");
    let help = ("'.selector-available .help-icon'", ".selector-available .help-icon");
    let featured = ("'section.featured'", "section.featured");
    let brand = ("'.topbar a.link span'", ".topbar a.link span");
    let required = ("`label.required[for=\"id_${field}\"]`", "label.required[for=\"id_password1\"]");
    // Each literal, the locator that it gave, and the edit; none where the model left it.
    let files = [
        (
            "shop",
            "cart",
            vec![(
                ("'Checkout'", "getByRole('button', { name: 'Checkout' })"),
                Some("getByRole('button', { name: 'Proceed to payment' })"),
            )],
        ),
        (
            "shop",
            "catalog",
            vec![
                (featured, None),
                (("'star-rating .star'", "star-rating .star"), Some("locator('star-rating .rate-btn')")),
            ],
        ),
        (
            "django-admin",
            "book-form",
            vec![
                (change, Some("getByRole('link', { name: 'Change selected author', exact: true })")),
                (help, None),
                (("'#fieldsetcollapser0'", "#fieldsetcollapser0"), Some("locator('summary:has-text(\"Internal\")')")),
            ],
        ),
        (
            "django-admin",
            "book-list",
            vec![(
                ("'.paginator a[href=\"?p=1\"]'", ".paginator a[href=\"?p=1\"]"),
                Some("locator('.paginator a[href=\"?p=2\"]')"),
            )],
        ),
        (
            "django-admin",
            "user-form",
            vec![
                (
                    ("'this form'", "getByRole('link', { name: 'this form' })"),
                    Some("getByRole('link', { name: 'Reset password' })"),
                ),
                (required, None),
            ],
        ),
        (
            "swagger-ui",
            "docs",
            vec![
                (("'Swagger UI'", "getByAltText('Swagger UI')"), Some("locator('.topbar a.link svg')")),
                (brand, None),
                (
                    ("'Failed to load spec.'", "getByText('Failed to load spec.')"),
                    Some("getByText('Failed to load API definition.')"),
                ),
            ],
        ),
    ];
    let read = |path: String| std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for (suite, name, cases) in files {
        let source = read(format!("bench/drift/{suite}/suite/pages/{name}.page.ts"));
        let marked =
            cases.iter().fold(source, |text, ((literal, _), _)| text.replacen(literal, &format!("«{literal}»"), 1));
        let broken =
            definitions("a.ts", &marked, 0, &cases.iter().map(|((_, locator), _)| *locator).collect::<Vec<_>>());
        let reply: serde_json::Value = read(format!("tests/fixtures/replies/{name}.json")).parse().unwrap();
        let excerpt = Excerpt::new(&broken.iter().collect::<Vec<_>>(), true, &Redactor::default());
        let codes = excerpt.replacements(reply["fixed_content"].as_str().unwrap()).unwrap();
        let edit = |(definition, code): (&Definition, String)| {
            let links = definition.read(&code).unwrap();
            (links != definition.old_links()).then(|| definition.rewrite_unjudged(&links).unwrap().code().to_owned())
        };
        let edits: Vec<Option<String>> = broken.iter().zip(codes).map(edit).collect();
        assert_eq!(edits, cases.iter().map(|(_, edit)| edit.map(str::to_owned)).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn a_property_that_goes_on_in_the_next_line_keeps_its_lines() {
    let edited = rewritten("a.properties", "pay = «form \\\r\n    #pay»\r\n", "form #pay", "form #pay-now");
    assert_eq!(edited.unwrap(), "pay = form \\\r\n    #pay-now\r\n");
}

#[test]
fn a_python_edit_keeps_quotes_and_prefixes_and_has_pythons_spelling() {
    let pay = "getByRole('button', { name: 'Pay', exact: true })";
    for (before, old, new, after) in [
        ("page.locator(«'#a'»).first", "#a", pay, "page.get_by_role('button', name='Pay', exact=True).first"),
        (
            r#"page.get_by_role("link", name=«"Go"»)"#,
            "getByRole('link', {name: 'Go'})",
            "getByRole('tab', {name: 'Go'})",
            r#"page.get_by_role("tab", name="Go")"#,
        ),
        (
            r#"page.locator(«f".row-{self.id}"»)"#,
            ".row-7",
            "getByTestId('line-7')",
            r#"page.get_by_test_id(f"line-{self.id}")"#,
        ),
        (
            r#"page.get_by_text(re.compile(«r"\d+ left"», re.I))"#,
            r"getByText(/\d+ left/i)",
            r"getByText(/\d+ over/i)",
            r#"page.get_by_text(re.compile(r"\d+ over", re.I))"#,
        ),
        (
            r#"PAY = (By.ID, «"pay"»)"#,
            "By.id: pay",
            "[data-testid=\"pay\"]",
            r#"PAY = (By.CSS_SELECTOR, '[data-testid="pay"]')"#,
        ),
        (
            "d.find_element(By.CLASS_NAME, «u'a'»).click()",
            "By.className: a",
            "By.className: b",
            "d.find_element(By.CLASS_NAME, u'b').click()",
        ),
        (r#"A = «".a\:b i"»"#, r".a\:b i", r".a\:b em", r#"A = ".a\:b em""#),
        (r#"A = «"//a[.='%(name)s']"»"#, "//a[.='Jo']", "//button[.='Jo']", r#"A = "//button[.='%(name)s']""#),
        ("A = By.XPATH, «\"//a[.='{}']\"»", "//a[.='Jo']", "//b[.='Jo']", "A = By.XPATH, \"//b[.='{}']\""),
        ("A = («'nav '\n     'a.old'»)", "nav a.old", "nav a.new", "A = ('nav '\n     'a.new')"),
        (
            r#"page.get_by_text(«f"Hi {name}"»)"#,
            "getByText('Hi Jo')",
            "getByText('{run()} Jo')",
            r#"page.get_by_text(f"{{run()}} {name}")"#,
        ),
    ] {
        assert_eq!(rewritten("a.py", before, old, new).as_deref(), Ok(after));
    }
}

#[test]
fn a_python_reply_may_hold_no_new_code_and_no_javascript() {
    let definition = definitions("a.py", r#"page.locator(«f".row-{n}"»)"#, 0, &[".row-7"]).remove(0);
    assert!(definition.read(r#"get_by_test_id(f"row-{n}")"#).is_ok());
    for code in
        [r#"locator(f".a{n}{run()}")"#, "getByTestId(`row-${n}`)", r#"locator(f".a{n}").click()"#, r#"locator(".a")"#]
    {
        assert!(definition.read(code).is_err(), "{code}");
    }
}
