from pages.base import AdminPage

NEWS, ARCHIVE, SANDBOX = 3, 7, 63


class Explorer(AdminPage):
    def __init__(self, page, parent_id):
        super().__init__(page)
        self.path = f"/admin/pages/{parent_id}/"
        self.add_child = page.locator("header a.button", has_text="Add child page")
        self.article_type = page.get_by_role("link", name="Article page", exact=True)
        self.search_box = page.get_by_placeholder("Search pages…")
        self.titles = page.locator("td[data-listing-page-title] .title-wrapper a")
        self.sort_by_title = page.locator("//th[contains(@class, 'title')]/a")
        self.page_indicator = page.locator("nav.pagination > p")
        self.next_page = page.get_by_role("link", name="Next")
        self.select_all = page.locator("thead").get_by_label("Select all")
        self.selection_count = page.locator(".bulk-actions-choices .num-objects")
