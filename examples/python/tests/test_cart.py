from playwright.sync_api import Page, expect

from pages.cart_page import CartPage


def test_removes_an_item(page: Page) -> None:
    cart = CartPage(page)
    cart.open()
    cart.remove_item()
    expect(cart.status).to_have_text("Your cart is empty")


def test_goes_to_checkout(page: Page) -> None:
    cart = CartPage(page)
    cart.open()
    cart.check_out()
    expect(cart.heading).to_have_text("Payment")
