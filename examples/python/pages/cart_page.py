from playwright.sync_api import Page

from .base_page import BasePage


class CartPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/cart")
        self.remove_button = page.locator(".remove")
        self.checkout = page.get_by_role("link", name="Checkout")

    def remove_item(self) -> None:
        self.remove_button.click()

    def check_out(self) -> None:
        self.checkout.click()
