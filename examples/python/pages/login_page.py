from playwright.sync_api import Page

from .base_page import BasePage


class LoginPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/login")
        self.username = page.locator("#username")
        self.password = page.locator("#password")
        self.sign_in_button = page.get_by_role("button", name="Sign in")

    def sign_in(self, user: str, secret: str) -> None:
        self.username.fill(user)
        self.password.fill(secret)
        self.sign_in_button.click()
