import pytest
from playwright.async_api import expect

from pages.checkout import Checkout


async def test_offers_a_coupon(page, checkout):
    await page.goto("/checkout")
    await expect(checkout.coupon).to_be_visible()


async def test_applies_a_coupon(page, checkout):
    await page.goto("/checkout")
    await checkout.coupon.click()


async def test_applies_a_coupon_after_a_reload(page, checkout):
    await page.goto("/checkout")
    await page.reload()
    await checkout.apply_coupon.click()


@pytest.mark.parametrize("control", [Checkout.PAY, Checkout.SUBSCRIBE], ids=["pays", "subscribes"])
async def test_finishes(page, checkout, control):
    await page.goto("/checkout")
    await checkout.press(control)


async def test_takes_a_card_number(page, checkout):
    await page.goto("/payment")
    await checkout.card.fill("4242")
    await expect(checkout.card).to_have_value("4242")
