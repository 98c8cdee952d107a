//! What `locate` says when it cannot be sure, and how it says it.

use super::{Repository, check, css, cypress, playwright};
use serde_json::json;

const TWINS: &str = "--- e2e/pages.ts
export const billing = () => page.locator('#save').click();


export const cart = () => page.locator('#save').click();
--- e2e/cart.spec.ts
import { billing, cart } from './pages';
test.describe('shop', () => {
  test('saves both', async () => {
    await billing();
    await cart();
  });
  test('bills', billing);
  test('saves the cart', () => cart());
});";

#[test]
fn twins_that_are_both_reached_are_tied_in_the_order_that_they_run() {
    let report = Repository::of(TWINS).report("saves both", &playwright("locator('#save')"));
    let sites: Vec<_> = report["sites"].as_array().unwrap().iter().map(|it| json!([it["line"], it["tied"]])).collect();
    assert_eq!(sites, [json!([1, true]), json!([4, true])]);
    assert!(report["notes"][0].as_str().unwrap().starts_with("2 places are equally likely"));
}

#[test]
fn a_stack_from_another_machine_tells_twins_apart() {
    let error = playwright("locator('#save')") + r"    at C:\ci\shop\e2e\cart.spec.ts:5:11";
    check("whole", "saves both", &error, &TWINS.replace("cart = () => page.locator(", "cart = () => page.locator(¦"));
}

#[test]
fn a_java_stack_tells_twins_apart() {
    let files = "--- src/test/java/shop/CartTest.java
        package shop; class CartTest { @Test void pays() {
            $(\"#go\").click();\n\n
            $(¦\"#go\").click();
        } }";
    check("whole", "pays", &(css("#go") + "\n\tat shop.CartTest.pays(CartTest.java:5)"), files);
}

#[test]
fn a_check_for_absence_is_not_the_lookup_that_failed() {
    let files = "--- e2e/a.cy.js\nit('shows it', () => { cy.get('.toast').should('not.exist');\n\n\ncy.get(¦'.toast').click(); });";
    check("whole", "shows it", &cypress(".toast"), files);
}

#[test]
fn words_that_are_also_typed_are_not_a_whole_locator() {
    let files = "--- e2e/a.spec.ts
        test('adds it', () => { const name = ¦'Tea'; page.getByLabel('Name').fill(name); page.getByText(name).click(); });";
    check("argument", "adds it", &playwright("getByText('Tea')"), files);
}

#[test]
fn the_blast_radius_is_every_test_that_reaches_the_site() {
    let report = Repository::of(TWINS).report("bills", &playwright("locator('#save')"));
    assert_eq!(
        report["blast_radius"],
        json!(["e2e/cart.spec.ts › shop › bills", "e2e/cart.spec.ts › shop › saves both"])
    );
}

#[test]
fn the_blast_radius_names_each_class_that_inherits_a_test() {
    let files = r##"--- src/test/java/shop/Base.java
        package shop; abstract class Base { @Test void pays() { $("#go").click(); } }
        --- src/test/java/shop/CardTest.java
        package shop; class CardTest extends Base { @Test void other() {} }
        --- src/test/java/shop/CashTest.java
        package shop; class CashTest extends Base {}"##;
    let report = Repository::of(files).report("CashTest#pays", &css("#go"));
    assert_eq!(report["blast_radius"], json!(["shop.CardTest.pays", "shop.CashTest.pays"]));
    assert_eq!(report["test"]["file"], "src/test/java/shop/Base.java");
}

#[test]
fn the_search_by_value_prefers_a_member_that_the_test_names() {
    let files = "--- e2e/billing.js\nexport class Billing { bill() { cy.get('#save'); } }
        --- e2e/cart.js\nconst NAME = 'save'; export class Cart { keep() { cy.get(¦'#' + 'save'); } }
        --- e2e/a.cy.js\nit('saves it', () => registry.page('cart').keep());";
    let sites = Repository::of(files).sites("saves it", &cypress("#save"));
    assert_eq!(
        json!([sites[0]["reached"], sites[0]["tied"], sites[1]["file"]]),
        json!([false, false, "e2e/billing.js"])
    );
}

#[test]
fn an_unknown_test_still_gets_the_places_that_fit() {
    let files = r#"--- src/main/java/Cart.java
        import org.openqa.selenium.By;
        class Cart { String row = ¦"//tr[@id='order-%s']"; void check() { assertEquals("//tr[@id='order-7']", row); } }"#;
    let repository = Repository::of(files);
    let error = super::xpath("//tr[@id='order-7']");
    assert_eq!(repository.sites("Gone#pays", &error).len(), 1);
    assert!(repository.printed("Gone#pays", &error, &[]).contains("No test named \"Gone.pays\" was found"));
}

#[test]
fn the_application_and_ignored_or_built_files_are_never_sites() {
    let lookup = "export const ID = 'save'; screen.getByTestId('save');";
    let paths =
        ["src/ids.ts", "src/Cart.tsx", "node_modules/e2e/a.js", "dist/e2e/a.js", "e2e/made/a.js", "e2e/a.min.js"];
    let files = paths.map(|path| format!("--- {path}\n{lookup}\n")).concat()
        + r#"--- package.json
        { "dependencies": { "react": "19" } }
        --- .gitignore
made
--- e2e/a.spec.ts
        import { ID } from '../src/ids';
        test('saves it', () => page.getByTestId(ID).click());"#;
    let report = Repository::of(&files).report("saves it", &playwright("getByTestId('save')"));
    assert_eq!(report["sites"], json!([]));
    assert!(report["notes"][0].as_str().unwrap().starts_with("No test source defines getByTestId('save')"));
}

#[test]
fn a_site_is_printed_as_a_compiler_would() {
    let printed = Repository::of(TWINS).printed("saves the cart", &playwright("locator('#save')"), &[]);
    let expected = "\
e2e/pages.ts:4:40: defines #save
 4 | export const cart = () => page.locator('#save').click();
   |                                        ^^^^^^^
   = via test (e2e/cart.spec.ts:8)
   = via cart (e2e/cart.spec.ts:8)
   = via click (e2e/pages.ts:4)
";
    assert_eq!(printed, expected);
}

#[test]
fn a_look_alike_is_named() {
    let printed = Repository::of(TWINS).printed("bills", "page.goto: net::ERR_CONNECTION_REFUSED", &[]);
    assert!(printed.contains("not a broken locator: the application or the browser could not be reached"), "{printed}");
    assert!(printed.contains("The error names no locator"), "{printed}");
}

#[test]
fn a_missing_repository_is_bad_input() {
    let output = Repository::of("").run("pays", "Element not found: #pay", &["--repo", "nowhere"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("nowhere is not a directory"));
}
