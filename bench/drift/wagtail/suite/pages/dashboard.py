from pages.base import AdminPage


class Dashboard(AdminPage):
    def __init__(self, page):
        super().__init__(page)
        self.heading = page.locator("#header-title")
        self.user_name = page.locator(".w-header__description")
        self.documents_summary = page.locator(".w-summary__list a[href$='/documents/']")
        self.recent_edits = page.get_by_role("heading", name="Your most recent edits")


class Sidebar:
    def __init__(self, page):
        self.search_box = page.locator("#wagtail-sidebar").get_by_role("textbox", name="Search")
        self.settings = page.get_by_role("button", name="Settings")
        self.groups = page.get_by_role("link", name="Groups")

    def search(self, words):
        self.search_box.fill(words)
        self.search_box.press("Enter")


class SearchResults(AdminPage):
    def __init__(self, page):
        super().__init__(page)
        self.match_count = page.get_by_text("There is one matching page")
        self.titles = page.locator("#page-results td.title .title-wrapper a")
