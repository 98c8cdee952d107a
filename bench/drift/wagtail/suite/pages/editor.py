from pages.base import AdminPage


class PageEditor(AdminPage):
    def __init__(self, page, path):
        super().__init__(page)
        self.path = path
        self.title = page.get_by_placeholder("Page title*")
        self.summary = page.locator("#id_summary")
        self.save_draft = page.get_by_role("button", name="Save draft")
        self.more_actions = page.locator("footer .dropdown-toggle")
        self.publish_button = page.locator("button[name='action-publish']")
        self.status_toggle = page.get_by_role("button", name="Toggle status")
        self.privacy = page.locator("#status-sidebar-visible-to-all")
        self.history = page.get_by_role("link", name="History", exact=True)

    def publish(self):
        self.more_actions.click()
        self.publish_button.click()


class PageHistory(AdminPage):
    def __init__(self, page):
        super().__init__(page)
        self.subject = page.locator("h1 .w-header__subtitle")
        self.live_version = page.get_by_text("Live version")
        self.edit_page = page.get_by_role("link", name="Edit this page")
