import pytest

from pages.locators import CheckoutLocators


def test_offers_a_coupon(checkout):
    assert checkout.open("/checkout").wait_for_coupon().is_displayed()


def test_applies_a_coupon(checkout):
    checkout.open("/checkout").use_coupon()


def test_applies_a_coupon_after_a_reload(driver, checkout):
    checkout.open("/checkout")
    driver.refresh()
    checkout.press(CheckoutLocators.APPLY_COUPON)


@pytest.mark.parametrize("control", [CheckoutLocators.PAY, CheckoutLocators.SUBSCRIBE])
def test_finishes(checkout, control):
    checkout.open("/checkout").press(control)


def test_takes_a_card_number(checkout):
    assert checkout.open("/payment").enter_card("4242") == "4242"
