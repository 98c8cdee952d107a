//! The ways in which a script's test gets to a selector. Each page has a twin that the test does not reach.

use super::{check, playwright};

const PAGES: &str = "--- e2e/pages/billing.ts
    export class Billing { save() { return page.locator('#save').click(); } }
    --- e2e/pages/cart.ts
    export class Cart { save() { return page.locator(¦'#save').click(); } }
    export default new Cart();
    --- e2e/pages/index.ts
    export * from './billing';
    export * from './cart.js';
    ";

/// These files must get to `Cart.save()`.
#[track_caller]
fn check_reach(test: &str, files: &str) {
    check("whole", test, &playwright("locator('#save')"), &format!("{PAGES}{files}"));
}

#[track_caller]
fn check_spec(test: &str, spec: &str) {
    check_reach(test, &format!("--- e2e/cart.spec.ts\nimport {{ Billing, Cart }} from './pages';\n{spec}"));
}

#[test]
fn imports_go_through_aliases_barrels_and_packages() {
    let settings = r#"--- tsconfig.base.json
        { "compilerOptions": { "baseUrl": "e2e", /* short names */ "paths": { "@ui/*": ["pages/*"], }, }, }
        --- e2e/tsconfig.json
        { "extends": "../tsconfig.base" }
        --- e2e/pages/package.json
        { "name": "@shop/screens" }
        "#;
    for import in [
        "import { Cart as Page } from '@ui/cart';",
        "import { Cart as Page } from 'pages';",
        "import { Cart as Page } from '@shop/screens';",
        "import { Cart as Page } from '~/pages/cart';",
        "import * as view from './pages'; const Page = view.Cart;",
        "const { Cart: Page } = require('./pages/index.js');",
    ] {
        check_reach(
            "saves it",
            &format!("{settings}--- e2e/cart.spec.ts\n{import} test('saves it', () => new Page().save());"),
        );
    }
}

#[test]
fn singletons_are_exported_in_both_module_systems() {
    let files = "--- e2e/site.js
        const cart = require('./pages/cart').default;
        module.exports = { cart, open: function () { return this.cart; } };
        --- e2e/cart.spec.js
        import site from './site';
        it('saves it', () => site.open().save());";
    check_reach("saves it", files);
}

#[test]
fn fixtures_build_on_fixtures_under_any_name() {
    let files = "--- e2e/fixtures.ts
        import { test as base } from '@playwright/test';
        import { Billing, Cart } from './pages';
        export const shopTest = base.extend<Pages>({
            shell: async ({ page }, use) => { await use({ getCart: () => new Cart(page) }); },
            billing: ({}, use) => use(new Billing()),
        }).extend({ basket: async ({ shell }, use) => use(shell.getCart()) });
        --- e2e/cart.spec.ts
        import { shopTest } from './fixtures';
        shopTest('saves it', async ({ basket, billing }) => { await shopTest.step('save', () => basket.save()); });";
    check_reach("saves it", files);
}

#[test]
fn an_automatic_fixture_runs_unasked() {
    let spec = "const test = base.extend({ ready: [async ({}, use) => { await new Cart().save(); await use(); }, { auto: true }] });
        test('saves it', () => {});";
    check_spec("saves it", spec);
}

#[test]
fn a_title_may_be_built_and_may_come_with_its_groups() {
    let spec = "test.describe('billing', () => { test('saves a tea', () => new Billing().save()); });
        test.describe('cart', { tag: '@fast' }, () => {
            for (const item of items()) test(
                'saves a ' + `${item}`, () => new Cart().save());
        });";
    for name in [
        "cart.spec.ts › cart › saves a tea",
        "cart saves a tea",
        "saves a jam",
        "[chromium] › cart › saves a jam @fast",
    ] {
        check_spec(name, spec);
    }
}

#[test]
fn tests_are_declared_in_loops() {
    let test = "it(`saves the ${name}`, () => new Page().save())";
    for each in [
        format!("Cypress._.each({{ bill: Billing, cart: Cart }}, (Page, name) => {test});"),
        format!("for (const [name, Page] of Object.entries({{ bill: Billing, cart: Cart }})) {test};"),
    ] {
        check_spec("saves the cart", &each);
    }
}

#[test]
fn a_title_may_look_like_a_java_name() {
    check_spec(
        "cart.save",
        "test('cart.load', () => new Billing().save()); test('cart.save', () => new Cart().save());",
    );
}

#[test]
fn a_variable_is_set_by_the_hooks_of_the_tests_own_groups() {
    let spec = "let page;
        describe('cart', () => { beforeEach(() => { page = new Cart(); }); it('saves it', () => page.save()); });
        describe('billing', () => { beforeEach(() => { page = new Billing(); page.save(); }); it('bills', () => {}); });";
    check_spec("saves it", spec);
}

#[test]
fn a_variable_is_left_by_an_earlier_test() {
    let spec = "let page;
        it('bills', () => { page = new Billing(); page.save(); });
        it('opens', () => { page = new Cart(); });
        it('saves it', () => page.save());";
    check_spec("saves it", spec);
}

#[test]
fn abstract_methods_super_calls_and_lazy_getters_are_followed() {
    let spec = "abstract class Flow { abstract get page(); run() { this.page.save(); } }
        class Checkout extends Flow { get page() { return (this.made ??= new Cart()); } run() { super.run(); } }
        test('saves it', () => new Checkout().run());";
    check_spec("saves it", spec);
}

#[test]
fn a_declared_type_stands_in_for_an_unknown_value() {
    check_spec(
        "saves it",
        "test('saves it', () => { const billing: Cart = container.resolve('page'); billing.save(); });",
    );
}

#[test]
fn a_cypress_command_needs_no_import() {
    let files = "--- cypress/support/commands.js
        Cypress.Commands.add('byTest', name => cy.get(`[data-test=${name}]`));
        Cypress.Commands.add('logOut', () => cy.byTest('user'));
        Cypress.Commands.add('logIn', () => cy.session('user', () => cy.byTest(¦'user').type('ada')));
        --- cypress/support/e2e.js
        beforeEach(() => cy.logIn());
        --- cypress/e2e/cart.cy.js
        it('saves it', () => {});";
    check("argument", "saves it", &super::cypress("[data-test=user]"), files);
}

#[test]
fn a_step_switches_on_the_word_that_it_captures() {
    let files = "--- e2e/steps.ts
        import { Billing, Cart } from './pages';
        Before({ tags: '@bill' }, () => new Billing().save());
        Before('@cart and not @slow', function () { this.cart = new Cart(); });
        When(/^I save the (bill|cart)$/, async function (what) {
            switch (what) { case 'bill': await new Billing().save(); break; case 'cart': await this.cart.save(); }
        });
        --- e2e/cart.feature
        Feature: Shop
          @cart
          Scenario: Saves it
            When I save the cart";
    check_reach("Saves it", files);
}
