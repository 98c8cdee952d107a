"""Which element each repaired locator hits on the new release. A test is named after its case."""

from playwright.async_api import Locator, expect

from pages.support import SELECTORS, SupportPage


async def assert_same(actual: Locator, reference: Locator) -> None:
    """Passes when `actual` matches exactly one element and that element is the reference."""
    await expect(reference, "reference locator").to_have_count(1)
    assert await actual.count() == 1
    assert await reference.evaluate("(a, b) => a === b", await actual.element_handle())


async def test_add_to_cart(page, catalog):
    await page.goto("/")
    await assert_same(catalog.add_to_cart, page.get_by_test_id("add-item"))


async def test_featured_section(page, catalog):
    await page.goto("/")
    await assert_same(catalog.featured, page.locator("section.spotlight"))
    await assert_same(catalog.buy_featured, page.locator("section.spotlight button"))


async def test_star(page, catalog):
    await page.goto("/review")
    await assert_same(catalog.star, page.locator("star-rating button"))


async def test_shipping_banner(page, cart):
    await assert_same(cart.banner, page.get_by_test_id("shipping-banner"))


async def test_checkout_button(page, cart):
    await assert_same(cart.checkout, page.locator("#co"))


async def test_payment_card(page, checkout):
    await page.goto("/payment")
    await assert_same(checkout.card, page.frame_locator("iframe").locator("input"))


async def test_username(page, account):
    await page.goto("/login")
    await assert_same(account.username, page.locator("input[name=user]"))


async def test_save_profile(page, account):
    await page.goto("/profile")
    await assert_same(account.save, page.locator("form[aria-label=Profile] button"))


async def test_wallet_card(page, account):
    await page.goto("/wallet")
    await assert_same(account.wallet_card, page.frame_locator("iframe").locator("input"))


async def test_contact_email(page):
    await page.goto("/contact")
    await assert_same(page.locator(SELECTORS["email"]), page.locator("#contact-email"))


async def test_contact_send(page):
    await page.goto("/contact")
    await assert_same(SupportPage(page).send, page.get_by_test_id("send-message"))
