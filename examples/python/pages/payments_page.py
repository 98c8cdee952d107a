from playwright.sync_api import Page

from .base_page import BasePage


class PaymentsPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/payment")
        self.card_number = page.locator("#card-number")
        self.pay_button = page.get_by_test_id("submit-payment")
        self.coupon = page.locator("#coupon")
        self.apply_button = page.get_by_test_id("apply-discount")

    def pay_by_card(self, number: str) -> None:
        self.card_number.fill(number)
        self.pay_button.click()

    def apply_coupon(self, code: str) -> None:
        self.coupon.fill(code)
        self.apply_button.click()
