from playwright.sync_api import Page

from .base_page import BasePage


class RecommendationsPage(BasePage):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "/recommendations")
        self.recommendation = page.get_by_test_id("recommendation")

    def add_recommendation(self) -> None:
        self.recommendation.click()
