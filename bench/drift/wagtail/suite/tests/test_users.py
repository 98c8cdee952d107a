from pages.dashboard import Sidebar
from pages.users import GroupList, UserForm, UserList
from playwright.sync_api import expect


def test_search_users(admin):
    users = UserList(admin).open()
    users.search_box.fill("ruiz")
    expect(users.usernames).to_have_text(["carla"])
    expect(users.status).to_contain_text("Active")


def test_add_an_editor(admin, unique):
    UserList(admin).open().add_user.click()
    admin.wait_for_load_state()
    form = UserForm(admin)
    form.fill_account(unique, "Tove", "Young", "harbour-lights")
    form.roles_tab.click()
    form.editors.check()
    form.submit.click()
    expect(form.success_message).to_contain_text(unique)


def test_groups_are_under_settings(admin):
    sidebar = Sidebar(admin)
    sidebar.settings.click()
    sidebar.groups.click()
    groups = GroupList(admin)
    expect(groups.heading).to_be_visible()
    expect(groups.names).to_have_text(["Editors", "Moderators"])
    expect(groups.add_group).to_contain_text("Add a group")
