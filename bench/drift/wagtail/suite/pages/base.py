from playwright.sync_api import Page


class AdminPage:
    path = "/admin/"

    def __init__(self, page: Page):
        self.page = page
        self.success_message = page.locator(".messages li.success")
        self.error_message = page.locator(".messages li.error")

    def open(self):
        self.page.goto(self.path)
        return self
