from pages.base import AdminPage


class LoginPage(AdminPage):
    path = "/admin/login/"

    def __init__(self, page):
        super().__init__(page)
        self.username = page.get_by_label("Username")
        self.password = page.get_by_placeholder("Enter password")
        self.submit = page.get_by_role("button", name="Sign in")

    def sign_in(self, username, password):
        self.username.fill(username)
        self.password.fill(password)
        self.submit.click()
