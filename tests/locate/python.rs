//! The places where Python suites keep their selectors, and the fixtures and imports that lead to them.

use super::{Repository, check};

fn selenium(method: &str, selector: &str) -> String {
    format!("selenium.common.exceptions.NoSuchElementException: Message: {}\n", super::chrome(method, selector))
}

fn playwright(locator: &str) -> String {
    format!(
        "playwright._impl._errors.TimeoutError: Locator.click: Timeout 300ms exceeded.\nCall log:\n  - waiting for {locator}"
    )
}

/// A test that calls `pay()` on the `Cart` of this module.
#[track_caller]
fn check_page(part: &str, error: &str, module: &str) {
    let files = format!(
        "--- tests/test_cart.py\nfrom pages.cart import Cart\ndef test_pays(driver):\n    Cart(driver).pay()\n\
         --- pages/base.py\nclass Base:\n    def __init__(self, d): self.d = d\n    def click(self, at): self.d.find_element(*at).click()\n\
         --- pages/cart.py\nfrom selenium.webdriver.common.by import By\nfrom .base import *\n{module}"
    );
    check(part, "tests/test_cart.py::test_pays[chrome]", error, &files);
}

#[test]
fn a_pair_may_be_kept_in_a_class_a_module_a_record_or_an_enum() {
    for module in [
        "class Cart(Base):\n  BUY = (By.ID, 'go')\n  PAY = (By.ID, ¦'go')\n  def pay(self): self.click(self.PAY)",
        "BUY = 'go'\nPAY = ¦'go'\nclass Cart(Base):\n  def pay(self): self.d.find_element(by=By.ID, value=PAY).click()",
        "@dataclass\nclass At:\n  buy: str = 'go'\n  pay: str = ¦'go'\nclass Cart(Base):\n  def pay(self): self.click((By.ID, At().pay))",
        "class At(NamedTuple):\n  by: str\n  it: str\nA = At(By.ID, 'go')\nB = At(By.ID, it=¦'go')\nclass Cart(Base):\n  def pay(self): self.click(B)",
        "class At(Enum):\n  BUY = By.ID, 'go'\n  PAY = By.ID, ¦'go'\nclass Cart(Base):\n  def pay(self): self.click(At.PAY.value)",
        "class At(Enum):\n  BUY = 'go'\n  PAY = ¦'go'\n  def pair(self): return By.ID, self.value\nclass Cart(Base):\n  def pay(self): self.click(At.PAY.pair())",
        "class Old(Base):\n  AT = By.ID, 'go'\n  def pay(self): self.click(self.AT)\nclass Cart(Old):\n  AT = By.ID, ¦'go'",
        "class Cart(Base):\n  A = By.ID, 'go'\n  B = By.ID, ¦'go'\n  def pay(self): Wait(self.d, 1).until(EC.element_to_be_clickable(self.B))",
        "class Field:\n  def __init__(self, at): self.at = at\n  def __set__(self, page, text): page.click(self.at)\n\
         class Cart(Base):\n  a = Field((By.ID, 'go'))\n  b = Field((By.ID, ¦'go'))\n  def pay(self): self.b = 'x'",
        "class Cart(Base):\n  def pay(self):\n    a = 'go'\n    by, it = By.ID, ¦'go'\n    self.d.find_element(by, it).click()",
    ] {
        check_page("whole", &selenium("css selector", r#"[id="go"]"#), module);
    }
}

#[test]
fn a_template_is_filled_in_any_of_pythons_ways() {
    for written in [
        r#"¦f"//a[@title='pay {what}']""#,
        r#"¦"//a[@title='pay %s']" % what"#,
        r#"¦"//a[@title='pay %(it)s']" % {"it": what}"#,
        r#"¦"//a[@title='pay {}']".format(what)"#,
        r#"¦"//a[@title='pay {it}']".format(it=what)"#,
        r#"¦"//a[@title='pay " + what + "']""#,
    ] {
        let module = format!("class Cart(Base):\n  def pay(self, *, what='now'): self.click((By.XPATH, {written}))");
        check_page("template", &selenium("xpath", "//a[@title='pay now']"), &module);
    }
}

#[test]
fn an_attribute_or_a_property_holds_a_playwright_locator() {
    let error = playwright(r#"get_by_role("button", name="Pay", exact=True).first"#);
    for module in [
        "class Cart(Base):\n  def __init__(self, page):\n    super().__init__(page)\n    self.a = page.get_by_role('button', name='Pay')\n    \
         self.b = self.d.get_by_role('button', name=¦'Pay', exact=True).first\n  async def pay(self): await self.b.click()",
        "class Cart(Base):\n  @property\n  def a(self): return self.d.get_by_role('button', name='Pay')\n  @cached_property\n  \
         def b(self): return self.d.get_by_role('button', name=¦'Pay')\n  def pay(self): self.b.first.click()",
    ] {
        check_page("whole", &error, module);
    }
}

const FIXTURES: &str = "--- e2e/conftest.py
pytest_plugins = ['support.pages']
@pytest.fixture(autouse=True)
def consent(page): page.locator('#consent').click()
--- e2e/support/pages.py
import support.cart
@pytest.fixture(name='cart')
def cart_fixture(page):
    yield support.cart.Cart(page)
--- e2e/support/cart.py
from playwright.sync_api import Page
class Cart:
    def __init__(self, page): self.pay, self.page = page.locator(¦'#pay'), page
    def unused(self): self.page.locator('#pay').click()
--- e2e/admin/conftest.py
@pytest.fixture
def cart(cart): return cart
--- e2e/admin/test_cart.py
class TestCart:
    class TestGuest:
        @pytest.mark.parametrize('times', [1, 2])
        def test_pays(self, cart, times): cart.pay.click()
    def test_pays(self, page): page.locator('#pay').click()
--- e2e/test_plain.py
def test_adds(): assert 1 + 1 == 2
";

#[test]
fn fixtures_come_from_the_conftests_above_and_from_their_plug_ins() {
    let test = "admin/test_cart.py::TestCart::TestGuest::test_pays[chromium-1]";
    let sites = check("whole", test, &playwright(r##"locator("#pay")"##), FIXTURES);
    assert_eq!(sites.iter().filter(|site| site["reached"] == true).count(), 1);
    let automatic = Repository::of(FIXTURES).report(test, &playwright(r##"locator("#consent")"##));
    assert_eq!(
        (&automatic["sites"][0]["file"], &automatic["sites"][0]["reached"]),
        (&"e2e/conftest.py".into(), &true.into())
    );
}

#[test]
fn a_wait_is_traced_by_its_stack_or_by_the_pair_in_its_message() {
    let module =
        "class Cart(Base):\n  def pay(self):\n    self.click((By.ID, 'buy'))\n    self.click((By.NAME, ¦'go'))";
    let timeout = "selenium.common.exceptions.TimeoutException: Message:";
    let stack = "tests/test_cart.py:3: in test_pays\npages/cart.py:6: in pay\npages/base.py:3: in click";
    check_page("whole", &format!("{stack}\nE   {timeout}"), module);
    check_page("whole", &format!("{timeout} no ('name', \"go\") here"), module);
}
