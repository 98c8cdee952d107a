from pages.base import AdminPage


class Redirects(AdminPage):
    path = "/admin/redirects/"

    def __init__(self, page):
        super().__init__(page)
        self.add_redirect = page.get_by_role("link", name="Add redirect")
        self.import_redirects = page.get_by_role("link", name="Import redirects")
        self.import_file = page.locator("input[type='file']")
        self.old_path = page.get_by_label("Redirect from")
        self.target_url = page.locator("#id_redirect_link")
        self.save = page.locator("form input[type='submit']")
