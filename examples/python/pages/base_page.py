from playwright.sync_api import Page


class BasePage:
    def __init__(self, page: Page, path: str) -> None:
        self.page = page
        self.path = path
        self.heading = page.get_by_role("heading", level=1)
        self.status = page.get_by_role("status")

    def open(self) -> None:
        self.page.goto(self.path)
