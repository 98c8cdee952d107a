//! The places where TypeScript and JavaScript suites keep their selectors.

use super::{check, cypress, playwright, webdriverio};
use serde_json::Value;

/// A test that calls `pay()` on the `Cart` that this module exports.
#[track_caller]
fn check_page(part: &str, error: &str, module: &str) -> Vec<Value> {
    let files = format!(
        "--- e2e/cart.spec.ts
        import {{ Cart }} from './cart';
        test('pays for it', async ({{ page }}) => {{ await new Cart(page).pay(); }});
        --- e2e/cart.ts
        {module}"
    );
    check(part, "pays for it", error, &files)
}

#[test]
fn a_string_may_be_kept_apart_from_its_lookup() {
    for module in [
        "const BUY = '#go', PAY = ¦'#go'; export class Cart { pay() { $(PAY).click(); } }",
        "const Sel = { buy: '#go', pay: ¦'#go' } as const; export class Cart { pay() { $(Sel.pay).click(); } }",
        "export class Cart { BUY = '#go'; PAY = ¦'#go'; get go() { return $(this.PAY); } pay() { this.go.click(); } }",
        "export class Cart { constructor() { this.all = { a: '#go', b: ¦'#go' }; } pay() { $(this.all.b).click(); } }",
        "export class Cart { static PAY = ¦'#go'; BUY = '#go'; pay() { $(Cart.PAY).click(); } }",
    ] {
        check_page("whole", &webdriverio("#go"), module);
    }
}

#[test]
fn a_selector_passes_through_helpers_and_loops() {
    let module = "const fill = (field, text) => cy.get(field).type(text);
        export class Cart { pay() { ['#name', ¦'#qty'].forEach(field => fill(field, '#qty')); } }";
    check_page("whole", &cypress("#qty"), module);
}

#[test]
fn a_subclass_redefines_a_default_parameter() {
    let module = "class Base { constructor(page, readonly save = page.getByTestId('save')) {} pay() { this.save.click(); } }
        export class Cart extends Base { constructor(page, readonly save = page.getByTestId(¦'save')) { super(page); } }";
    check_page("whole", &playwright("getByTestId('save')"), module);
}

#[test]
fn a_test_id_equals_its_attribute_selector() {
    let module = "export class Cart { pay() { page.getByTestId(¦'save').click(); } }";
    check_page("whole", "Element not found: [data-test='save']", module);
}

#[test]
fn cypress_contains_gives_its_text_and_its_selector() {
    let module = "const LABEL = ¦'Pay'; export class Cart { pay() { cy.contains('button', LABEL).should('have.text', 'Pay'); } }";
    let error = "Expected to find content: 'Pay' within the selector: 'button' but never did.";
    assert_eq!(check_page("whole", error, module)[1]["link"], 0);
}

#[test]
fn a_role_is_told_by_its_kind_and_its_name() {
    let module = "export class Cart { async pay() {
        await page.getByRole('link', { name: 'Pay' }).click();
        await page.getByRole('button', {
            name: ¦'Pay',
        }).click();
    } }";
    check_page("whole", &playwright("getByRole('button', { name: 'Pay' })"), module);
}

#[test]
fn a_role_without_a_name_is_its_own_site() {
    let module =
        "export class Cart { pay() { page.getByRole('tab', { name: 'A' }).click(); page.getByRole(¦'tab').click(); } }";
    check_page("whole", &playwright("getByRole('tab')"), module);
}

#[test]
fn every_link_of_a_chain_has_a_site() {
    let module = "export class Cart { price = page.locator(¦'.price'); pay() {
        page.locator('li.row').first().click();
        page.locator('li.row').filter({ hasText: 'Tea' }).locator(this.price).first().click();
    } }";
    let error = playwright("locator('li.row').filter({ hasText: 'Tea' }).locator(locator('.price')).first()");
    let places: Vec<String> =
        check_page("whole", &error, module).iter().map(|it| format!("{}@{}", it["link"], it["line"])).collect();
    assert_eq!(places, ["2@1", "1@3", "0@3"]);
}

#[test]
fn one_string_may_give_several_links() {
    let module = "export class Cart { pay() { page.click(¦'#cart >> text=Pay'); } }";
    let sites = check_page("whole", &playwright("locator('#cart').getByText('Pay')"), module);
    assert_eq!((sites.len(), &sites[0]["link"]), (1, &0.into()));
}

#[test]
fn a_constructor_names_more_than_the_test_reads() {
    let module = "export class Cart {
        constructor(page) { this.buy = page.locator('#go'); this.go = page.locator(¦'#go'); }
        pay() { return this.go.click(); }
    }";
    assert_eq!(check_page("whole", &playwright("locator('#go')"), module).len(), 1);
}

#[test]
fn a_string_path_walks_a_nested_object() {
    let module = "export class Cart {
        buttons = { bar: { pay: page.getByTestId('pay') }, menu: { pay: page.getByTestId(¦'pay') } };
        item = path => path.split('.').reduce((at, key) => at[key], this.buttons);
        pay() { this.item('menu.pay').click(); }
    }";
    check_page("whole", &playwright("getByTestId('pay')"), module);
}

#[test]
fn a_components_root_comes_from_its_super_call() {
    let module = "class Widget { constructor(page, root) { this.root = page.locator(root); } child(it) { return this.root.locator(it); } }
        export class Cart extends Widget {
            constructor(page) { super(page, '#cart'); }
            go = this.child(¦'#pay');
            pay() { this.go.click(); }
        }";
    assert_eq!(check_page("whole", &playwright("locator('#cart').locator('#pay')"), module)[1]["line"], 3);
}

#[test]
fn templates_and_placeholders_are_templates() {
    for row in [r#"id => ¦`tr.order[data-id="${id}"]`"#, r#"id => ¦'tr.order[data-id="__ID__"]'.replace('__ID__', id)"#]
    {
        let module = format!("const row = {row}; export class Cart {{ pay() {{ cy.get(row(order.id)); }} }}");
        check_page("template", &cypress(r#"tr.order[data-id="17"]"#), &module);
    }
}

#[test]
fn cypress_within_and_find_name_the_child() {
    for call in ["cy.get('form').within(() => cy.get(¦'.qty'))", "cy.get('form').as('it'); cy.get('@it').find(¦'.qty')"]
    {
        check_page("whole", &cypress(".qty"), &format!("export class Cart {{ pay() {{ {call}; }} }}"));
    }
}

#[test]
fn a_frame_is_a_link() {
    let module = "export class Cart { frame = () => page.frameLocator('#f');\n pay() { this.frame().getByLabel(¦'Card').click(); } }";
    assert_eq!(
        check_page("whole", &playwright("locator('#f').contentFrame().getByLabel('Card')"), module)[1]["line"],
        1
    );
}

#[test]
fn a_regex_is_a_site() {
    let module = "export class Cart { pay() { expect(page.getByText(¦/paid|done/i)).toBeVisible(); } }";
    check_page("whole", &playwright("getByText(/paid|done/i)"), module);
}

#[test]
fn an_enum_gives_a_filters_text() {
    let module = "enum Option { buy = 'Pay', pay = ¦'Pay' }
        export class Cart { choose(it) { page.locator('li').filter({ hasText: it }).click(); } pay() { this.choose(Option.pay); } }";
    check_page("whole", &playwright("locator('li').filter({ hasText: 'Pay' })"), module);
}

#[test]
fn a_json_file_is_imported_or_loaded_as_a_fixture() {
    for module in [
        "import all from './fixtures/ui.json'; export class Cart { pay() { cy.get(all.cart.pay); } }",
        "export class Cart { pay() { cy.fixture('ui').then(({ cart }) => cy.get(cart.pay)); } }",
    ] {
        let data = r##"{"shop": {"pay": "#go"}, "cart": {"pay": ¦"#go"}}"##;
        check_page("whole", &cypress("#go"), &format!("{module}\n--- e2e/fixtures/ui.json\n{data}"));
    }
}

#[test]
fn a_query_of_testing_library_is_a_lookup() {
    let error = r#"Unable to find an accessible element with the role "button" and name "Renew""#;
    check(
        "whole",
        "renews",
        error,
        "--- a.cy.js\nit('renews', () => { cy.findByRole('button', { name: ¦'Renew' }).click(); });",
    );
}
