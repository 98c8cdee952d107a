from pages.base import AdminPage


class Authors(AdminPage):
    path = "/admin/snippets/news/author/"

    def __init__(self, page):
        super().__init__(page)
        self.add_author = page.get_by_text("Add author")
        self.name = page.locator("#id_name")
        self.save = page.locator("//footer//button[contains(@class, 'action-save')]")


class Documents(AdminPage):
    path = "/admin/documents/"

    def __init__(self, page):
        super().__init__(page)
        self.search_box = page.locator("form.search-form input[name='q']")
        self.titles = page.locator("#document-results td.title a")
        self.download = page.get_by_role("link", name="style_guide.txt")
