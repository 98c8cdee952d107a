import pytest

from pages.cart_page import CartPage


class TestCart:
    @pytest.fixture(autouse=True)
    def open_cart(self, driver):
        self.cart = CartPage(driver).open("/cart")

    def test_shows_the_subtotal(self):
        assert self.cart.subtotal == "$10.00"

    def test_shows_the_total(self):
        assert self.cart.total == "$10.00"

    def test_shows_the_shipping_offer(self):
        assert self.cart.wait_for_banner().is_displayed()

    def test_shows_the_shipping_offer_at_once(self):
        assert self.cart.shows_banner()

    def test_shows_one_shipping_offer(self):
        assert self.cart.banner_texts() == ["Free shipping"], "one offer"

    def test_keeps_the_shipping_offer_after_a_reload(self, driver):
        driver.refresh()
        self.cart.wait_for_banner()

    def test_starts_the_checkout(self):
        self.cart.check_out()
        assert self.cart.status == "Checkout started"
