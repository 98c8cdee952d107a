//! The places where Java suites keep their selectors.

use super::{check, css, playwright, xpath};
use serde_json::Value;

/// A test that calls `pay()` on a page with these members.
#[track_caller]
fn check_page(part: &str, error: &str, members: &str) -> Vec<Value> {
    let files = format!(
        "--- src/test/java/CartTest.java
        class CartTest {{ @Test void pays() {{ new Cart().pay(); }} }}
        --- src/test/java/Cart.java
        import static java.lang.String.format;
        import static java.util.Map.entry;
        class Cart {{ WebDriver driver; Page page; {members} }}"
    );
    check(part, "CartTest#pays", error, &files)
}

#[test]
fn a_literal_in_the_call_equals_the_css_that_the_driver_sends() {
    let page = r#"void other() { driver.findElement(By.id("pay-now")); }
        void pay() { log.info("pay-now"); driver.findElement(By.id(¦"pay-now")).click(); }"#;
    for error in [css(r"#pay\-now"), css("#pay-now"), r"Unable to locate element: #pay\-now".to_owned()] {
        check_page("whole", &error, page);
    }
}

#[test]
fn an_id_is_not_a_class_of_the_same_name() {
    let page = r#"void pay() { driver.findElement(By.className("pay")); driver.findElement(By.id(¦"pay")); }"#;
    check_page("whole", &css("#pay"), page);
}

#[test]
fn a_scoped_lookup_is_found_in_a_stream_lambda() {
    let page = r#"List<WebElement> rows;
        void pay() { rows.stream().filter(row -> row.findElement(By.className(¦"qty")).isEnabled()).findFirst(); }"#;
    check_page("whole", &css(".qty"), page);
}

#[test]
fn a_factory_gives_its_argument_and_then_its_template() {
    let page = r#"By field(String name) { return By.cssSelector(format("[name='%s']", name)); }
        Control qty = new Control(field(¦"qty"));
        void pay() { qty.set("2"); }
        class Control { By by; Control(By by) { this.by = by; } void set(String to) { driver.findElement(by); } }"#;
    assert_eq!(check_page("argument", &css("[name='qty']"), page)[1]["part"], "template");
}

#[test]
fn an_enum_key_picks_its_entry_of_a_map() {
    let page = r#"enum Key { PAY, SAVE }
        Map<Key, SelenideElement> all = Map.ofEntries(entry(Key.SAVE, $(byId("go"))), entry(Key.PAY, $(byId(¦"go"))));
        void pay() { all.get(Key.PAY).click(); }"#;
    check_page("whole", "Element not found {By.id: go}", page);
}

#[test]
fn find_by_is_read_in_both_spellings() {
    for annotation in [r#"@FindBy(id = ¦"pay")"#, r#"@FindBy(how = How.ID, using = ¦"pay")"#] {
        let page =
            format!(r#"@FindBy(id = "pay") WebElement a; {annotation} WebElement b; void pay() {{ b.click(); }}"#);
        check_page("whole", &css("#pay"), &page);
    }
}

#[test]
fn an_interface_constant_is_followed() {
    let page =
        r#"interface Ids { String PAY = ¦"//b" + "[1]"; } By pay = By.xpath(Ids.PAY); void pay() { $(pay).click(); }"#;
    check_page("whole", &xpath("//b[1]"), page);
}

#[test]
fn a_label_comes_before_the_shared_template_that_repeats_it() {
    let page = r#"void pay() { press("Back"); press(¦"Pay"); }
        void press(String label) { $x("//*[@type='submit'][@id='%1$s' or .='%1$s' or @title='%1$s']".formatted(label)).click(); }"#;
    check_page("argument", &xpath("//*[@type='submit'][@id='Pay' or .='Pay' or @title='Pay']"), page);
}

#[test]
fn a_format_string_is_a_template() {
    let page = r#"String row = ¦"//td[.='%s']/../button"; void pay() { $x(format(row, faker.name())).click(); }"#;
    check_page("template", &xpath("//td[.='Ada']/../button"), page);
}

#[test]
fn a_concatenation_is_a_template() {
    let page = r#"void pay() { for (int i = 0; i < 5; i++) driver.findElement(By.id(¦"row-" + i)); }"#;
    check_page("template", &css(r"#row\-3"), page);
}

#[test]
fn a_strategy_may_be_a_string() {
    let page = r#"void pay() { click("css", "pay"); click("id", ¦"pay"); }
        void click(String how, String what) {
            By by = null;
            switch (how.toLowerCase()) { case "id": by = By.id(what); break; default: by = By.cssSelector(what); }
            driver.findElement(by).click();
        }"#;
    check_page("whole", &css("#pay"), page);
}

#[test]
fn a_roles_name_is_followed_through_a_helper() {
    let page = r#"static final String PAY = ¦"Pay";
        Locator byRole(AriaRole role, String name) { return page.getByRole(role, new Page.GetByRoleOptions().setName(name)); }
        void pay() { byRole(AriaRole.BUTTON, "Pay").click(); byRole(AriaRole.LINK, PAY).click(); }"#;
    check_page("whole", &playwright(r#"getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("Pay"))"#), page);
}

#[test]
fn playwright_actions_take_a_selector_but_not_as_their_value() {
    let page = r##"void pay() { page.fill("#note", "#pay"); page.click(¦"#pay"); }"##;
    check_page("whole", &playwright(r##"locator("#pay")"##), page);
}

#[test]
fn find_bys_gives_a_site_for_each_link() {
    let page = r#"@FindBys({@FindBy(className = "note"), @FindBy(tagName = "input")}) WebElement note;
        @FindBys({@FindBy(className = ¦"qty"), @FindBy(tagName = "input")}) WebElement qty;
        void pay() { note.click(); qty.click(); }"#;
    let sites =
        check_page("whole", "Cannot locate an element using By.chained({By.className: qty,By.tagName: input})", page);
    assert_eq!((sites.len(), &sites[1]["link"], &sites[1]["line"]), (2, &1.into(), &sites[0]["line"]));
}

#[test]
fn a_properties_value_is_found_without_its_strategy() {
    let page = r#"void pay() {
            String[] parts = properties.getProperty("pay").split(":", 2);
            driver.findElement(parts[0].equals("id") ? By.id(parts[1]) : By.xpath(parts[1]));
        }}
        --- src/test/resources/ui.properties
        # pay=xpath://b
        buy=xpath://b
        pay : xpath:¦//b
        #"#;
    check_page("whole", &xpath("//b"), page);
}

#[test]
fn a_json_locator_file_is_read_by_key() {
    let page = r##"void pay() { $(locators.get("cart").get("pay").asText()).click(); }}
        --- src/test/resources/locators.json
        {"cart": {"buy": "#go", "pay": ¦"#go"}"##;
    check_page("whole", &css("#go"), page);
}

#[test]
fn an_enums_label_comes_before_its_template() {
    let page = r#"@Getter @AllArgsConstructor enum Tab { BILLING(¦"Billing"), OTHER("Billing"); private final String label; }
        void pay() { $x(format("//nav[@id='tabs']/a[.='%s']", Tab.BILLING.getLabel())).click(); }"#;
    check_page("argument", &xpath("//nav[@id='tabs']/a[.='Billing']"), page);
}

#[test]
fn an_enum_may_hold_whole_selectors() {
    let page = r#"enum Ui { BUY("go"), PAY(¦"go"); final By by; Ui(String id) { by = By.id(id); } }
        void pay() { driver.findElement(Ui.valueOf("PAY").by); }"#;
    check_page("whole", &css("#go"), page);
}

#[test]
fn a_fragment_is_found_behind_a_prefix_known_only_at_run_time() {
    let page = r#"void pay() { control("note"); control(¦"qty"); }
        void control(String name) { $("[path='" + driver.getTitle() + '/' + name + "']").click(); }"#;
    check_page("argument", &css("[path='/cart/item/qty']"), page);
}

#[test]
fn a_by_subclass_passes_its_selector_on() {
    let page = r#"By visible(By by) {
            return new By() { public List<WebElement> findElements(SearchContext in) { return in.findElements(by); } };
        }
        void pay() { driver.findElement(visible(By.id(¦"pay"))); }"#;
    check_page("whole", "Unable to locate By.id: pay in http://localhost/cart", page);
}

#[test]
fn a_switch_picks_the_selector() {
    let page = r#"String link(String to) { return switch (to) { case "Caps" -> "a.c1"; case "Hats" -> ¦"a.c1"; default -> ""; }; }
        void pay() { page.locator(link("Hats")).click(); }"#;
    check_page("whole", &playwright(r#"locator("a.c1")"#), page);
}

#[test]
fn a_frame_switch_hides_nothing() {
    let page = r#"void pay() { driver.switchTo().frame("card").findElement(By.name(¦"card")); }"#;
    check_page("whole", &css("*[name='card']"), page);
}

#[test]
fn an_xpath_in_a_text_block_is_found() {
    let page = "void pay() { $x(¦\"\"\"\n    //a[@id=\"pay\"]\"\"\").click(); }";
    check_page("whole", &xpath(r#"//a[@id="pay"]"#), page);
}

#[test]
fn quotes_that_a_database_changed_still_match() {
    check_page("whole", &xpath(r#"//a[@id="pay"]"#), r#"void pay() { $x(¦"//a[@id='pay']").click(); }"#);
}

#[test]
fn a_field_is_found_by_its_own_name_where_page_factory_or_serenity_go_by_that() {
    check_page("whole", &css("*[name='card']"), "WebElement ¦card; void pay() { card.click(); }");
    let page = r#"@FindBy(id = "sum") WebElementFacade sum; @FindBy(id = ¦"due") WebElementFacade dueDate;
        void pay() { sum.click(); dueDate.click(); }"#;
    let files = format!("--- Cart.java\nclass Cart extends PageObject {{ {page} }}");
    let error = "NoSuchElementException: Expected condition failed: waiting for Cart.dueDate to be displayed (tried";
    super::Repository::of(&files).sites("CartTest#pays", error);
}

#[test]
fn selenides_conditions_and_tags_are_part_of_the_locator() {
    let tiles = r#"void pay() { $$(".tile").findBy(text(¦"Fines")).click(); }"#;
    check_page("whole", r#"Element not found {.tile.findBy(text "Fines")}"#, tiles);
    let button = r#"void pay() { $(withTagAndText("button", ¦"Lend")).click(); }"#;
    check_page("whole", "Element not found {by tag: button; with text: Lend}", button);
}
