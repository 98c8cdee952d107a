from dataclasses import dataclass

from playwright.async_api import Page

from .base import BasePage


@dataclass(frozen=True)
class CartIds:
    total: str = "total"
    subtotal: str = "subtotal"
    banner: str = "ship-banner"


IDS = CartIds()


class CartPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.total = page.get_by_test_id(IDS.total)
        self.subtotal = page.get_by_test_id(IDS.subtotal)
        self.banner = page.get_by_test_id(IDS.banner)
        self.checkout = self.button("Checkout")
