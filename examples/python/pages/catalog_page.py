from playwright.sync_api import Page

from .base_page import BasePage


class CatalogPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/")
        self.add_mug_button = page.get_by_test_id("add-mug")

    def add_mug(self) -> None:
        self.add_mug_button.click()
