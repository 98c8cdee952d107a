from pages.base import AdminPage


class SiteHistory(AdminPage):
    path = "/admin/reports/site-history/"

    def __init__(self, page):
        super().__init__(page)
        self.name_filter = page.get_by_label("Name", exact=True)
        self.apply_filters = page.get_by_role("button", name="Apply filters")
        self.names = page.locator("//div[@class='report__results']//td[@class='title']/a")
