"""Which element each repaired locator hits on the new release. A test is named after its case."""

from selenium.webdriver.common.by import By

from pages.cart_page import CartPage
from pages.catalog_page import ADD_TO_CART
from pages.locators import CartLocators, CheckoutLocators
from pages.support_page import SupportPage


def reference(scope, css):
    (only,) = scope.find_elements(By.CSS_SELECTOR, css)
    return only


def assert_finds(driver, locator, reference_css):
    """Passes when the locator matches exactly one element and that element is the reference."""
    assert driver.find_elements(*locator) == [reference(driver, reference_css)]


def test_add_to_cart(driver, catalog):
    catalog.open("/")
    assert_finds(driver, ADD_TO_CART, "[data-testid=add-item]")


def test_featured_section(driver, catalog):
    catalog.open("/")
    assert_finds(driver, (By.CSS_SELECTOR, catalog.featured_css), "section.spotlight")
    assert catalog.buy_featured == reference(driver, "section.spotlight button")


def test_star(driver, catalog):
    catalog.open("/review")
    assert catalog.star == reference(reference(driver, "star-rating").shadow_root, "button")


def test_shipping_banner(driver):
    CartPage(driver).open("/cart")
    assert_finds(driver, CartLocators.BANNER, "[data-testid=shipping-banner]")


def test_checkout_button(driver):
    CartPage(driver).open("/cart")
    assert_finds(driver, CartLocators.CHECKOUT, "#co")


def test_payment_card(driver, checkout):
    with checkout.open("/payment").frame((By.TAG_NAME, "iframe")):
        assert_finds(driver, CheckoutLocators.CARD.value, "input")


def test_username(driver, account):
    account.open("/login")
    assert_finds(driver, account.USERNAME, "input[name=user]")


def test_wallet_card(driver, account):
    account.open("/wallet")
    assert_finds(driver, account.wallet_frame, "iframe")


def test_contact_email(driver):
    support = SupportPage(driver).open("/contact")
    assert_finds(driver, support.locators.email, "#contact-email")


def test_contact_send(driver):
    support = SupportPage(driver).open("/contact")
    assert support.send_button == reference(driver, "[data-testid=send-message]")
