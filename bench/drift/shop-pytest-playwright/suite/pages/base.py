from playwright.async_api import Locator, Page

TEST_ID = "[data-testid='%s']"


class BasePage:
    STATUS = "#msg"

    def __init__(self, page: Page) -> None:
        self.page = page

    @property
    def status(self) -> Locator:
        return self.page.locator(self.STATUS)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name)
