from playwright.sync_api import Page

from .base_page import BasePage


class ContactPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/contact")
        self.email = page.locator("#email")
        self.message = page.locator("#message")
        self.send_button = page.get_by_role("button", name="Send")

    def send_message(self, address: str, text: str) -> None:
        self.email.fill(address)
        self.message.fill(text)
        self.send_button.click()
