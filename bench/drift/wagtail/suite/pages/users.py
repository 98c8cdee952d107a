from pages.base import AdminPage


class UserList(AdminPage):
    path = "/admin/users/"

    def __init__(self, page):
        super().__init__(page)
        self.add_user = page.get_by_role("link", name="Add a user")
        self.search_box = page.get_by_placeholder("Search users")
        self.usernames = page.locator("table.listing td.username")
        self.status = page.locator("td.status .w-status")


class UserForm(AdminPage):
    def __init__(self, page):
        super().__init__(page)
        self.username = page.locator("#id_username")
        self.email = page.get_by_label("Email")
        self.first_name = page.get_by_label("First Name")
        self.last_name = page.get_by_label("Last Name")
        self.password = page.locator("input[name='password1']")
        self.confirmation = page.get_by_label("Password confirmation")
        self.roles_tab = page.get_by_role("tab", name="Roles")
        self.editors = page.get_by_role("checkbox", name="Editors")
        self.submit = page.get_by_role("button", name="Add user")

    def fill_account(self, username, first_name, last_name, password):
        self.username.fill(username)
        self.email.fill(f"{username}@example.invalid")
        self.first_name.fill(first_name)
        self.last_name.fill(last_name)
        self.password.fill(password)
        self.confirmation.fill(password)


class GroupList(AdminPage):
    def __init__(self, page):
        super().__init__(page)
        self.heading = page.get_by_role("heading", name="Groups", level=1)
        self.names = page.locator("#listing-results td.title a")
        self.add_group = page.locator(".actionbutton a")
