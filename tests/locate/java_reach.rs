//! The ways in which a Java test gets to a selector. Each page has a twin that the test does not reach.

use super::{check, css};

const PAGES: &str = r#"--- src/main/java/shop/pages/Billing.java
    package shop.pages;
    public class Billing { public void save() { $(By.id("save")).click(); } }
    --- src/main/java/shop/admin/Cart.java
    package shop.admin;
    public class Cart { public void save() { $(By.id("save")).click(); } }
    --- src/main/java/shop/pages/Cart.java
    package shop.pages;
    public class Cart {
        public void save(int times) { $(By.id("save")).click(); }
        public void save() { $(By.id(¦"save")).click(); }
    }
    "#;

/// `CartTest` with this code, and perhaps more files, must get to `Cart.save()`.
#[track_caller]
fn check_reach(test: &str, code: &str) {
    let files = format!("{PAGES}--- src/test/java/shop/CartTest.java\npackage shop; import shop.pages.*;\n{code}");
    check("whole", test, &css("#save"), &files);
}

#[test]
fn a_test_its_hook_and_its_page_may_all_be_inherited() {
    let text = "class CartTest extends Base {}
        --- src/test/java/shop/Base.java
        package shop; import shop.pages.Cart;
        abstract class Base { Object cart; @BeforeEach void open() { cart = new Cart(); } @Test void pays() { cart.save(); } }";
    check_reach("shop.CartTest.pays", text);
}

#[test]
fn a_class_token_tells_what_is_returned() {
    for call in [r#"open("/cart", Cart.class)"#, "at(Cart.class)"] {
        let at = "<T> T at(Class<T> page) { return registry.lookUp(page.getName()); }";
        check_reach("CartTest#pays", &format!("class CartTest {{ {at} @Test void pays() {{ {call}.save(); }} }}"));
    }
}

#[test]
fn a_fluent_chain_goes_through_generics_default_methods_and_enum_bodies() {
    let text = "class CartTest { @Test void pays() { Menu.CART.open().check().close().save(); } }
        interface Checked<S> { default S check() { return (S) this; } }
        class Popup<P> implements Checked<Popup<P>> { P parent; Popup(P parent) { this.parent = parent; } P close() { return parent; } }
        enum Menu { CART { Popup open() { return new Popup<>(new Cart()); } }; Popup open() { return new Popup<>(new Billing()); } }";
    check_reach("CartTest#pays", text);
}

#[test]
fn lombok_getters_need_no_declaration() {
    for getter in ["getCart", "cart"] {
        let site = "@Getter class Site { Billing billing = new Billing(); Cart cart = new Cart(); }";
        check_reach(
            "CartTest#pays",
            &format!("class CartTest {{ @Test void pays() {{ new Site().{getter}().save(); }} }} {site}"),
        );
    }
}

#[test]
fn static_imports_nested_classes_and_lazy_accessors_are_followed() {
    let text = "import static shop.Site.Pages.*;
        class CartTest { @Test void pays() { var cart = getCart(); Runnable save = cart::save; save.run(); } }
        --- src/test/java/shop/Site.java
        package shop; import shop.pages.*;
        class Site { static class Pages { static Cart cart; static Cart getCart() { if (cart == null) cart = new Cart(); return cart; } } }";
    check_reach("CartTest#pays", text);
}

#[test]
fn an_injected_field_is_known_by_its_type_and_not_by_its_name() {
    check_reach("CartTest#pays", "class CartTest { @Inject Cart billing; @Test void pays() { billing.save(); } }");
}

#[test]
fn a_variable_may_have_the_name_of_its_class() {
    let text =
        "class CartTest { Cart Cart; @Before void open() { Cart = new Cart(); } @Test void pays() { Cart.save(); } }";
    check_reach("CartTest#pays", text);
}

#[test]
fn overloads_are_told_apart_by_their_arguments() {
    let text = r#"class CartTest {
        void go(By by) { new Billing().save(); }
        void go(String name) { new Cart().save(); }
        @Test void pays() { go("cart"); }
    }"#;
    check_reach("CartTest#pays", text);
}

#[test]
fn a_hidden_field_belongs_to_the_class_that_reads_it() {
    let text = "class CartTest { @Test void pays() { new Child().go(); } }
        class Parent { private Cart page = new Cart(); void go() { this.page.save(); } }
        class Child extends Parent { private Billing page = new Billing(); }";
    check_reach("CartTest#pays", text);
}

#[test]
fn a_failed_class_hook_is_reported_under_the_class() {
    check_reach(
        "shop.CartTest",
        "class CartTest { @BeforeAll static void open() { new Cart().save(); } @Test void pays() {} }",
    );
}

#[test]
fn a_test_is_known_by_any_name_that_reports_give_it() {
    let text = r#"class CartTest {
        @Test void bills() { new Billing().save(); }
        @Nested class Guest { @DisplayName("Pays by card") @ParameterizedTest void pays(String card) { new Cart().save(); } }
    }"#;
    for name in ["pays", "shop.CartTest$Guest.pays(String)[2]", "CartTest > Guest > pays()", "Pays by card"] {
        check_reach(name, text);
    }
}

#[test]
fn a_scenario_runs_its_background_and_steps_that_call_steps() {
    let text = r#"import io.cucumber.java.en.*;
        class CartTest {
            Cart cart;
            CartTest(Cart cart) { this.cart = cart; }
            @Given("I have {int} item(s) in my cart/basket") public void have(int count) { keep(); }
            @When("^I keep it$") public void keep() { cart.save(); }
            @When("I bill") public void bill() { new Billing().save(); }
        }
        --- src/test/resources/cart.feature
        Feature: Cart
          Background:
            Given I have 2 items in my basket
          Scenario: Pays for it
            Then nothing defines this step
          Scenario: Bills it
            When I bill"#;
    check_reach("Pays for it", text);
}

#[test]
fn a_label_may_live_in_a_feature_file() {
    let files = r#"--- src/test/java/Steps.java
        import io.cucumber.java8.En;
        class Steps implements En { Steps() { When("I press {string}", (String label) -> $x("//a[.='" + label + "']").click()); } }
        --- src/test/resources/cart.feature
        Feature: Cart
          Scenario Outline: Leaves by <button>
            When I press "<button>"
            Examples:
              | button |
              | Back   |
              | ¦Pay    |"#;
    check("argument", "Leaves by Pay", &super::xpath("//a[.='Pay']"), files);
}
