from pages.dashboard import Dashboard, SearchResults, Sidebar
from pages.login import LoginPage
from playwright.sync_api import expect


def test_wrong_password_is_rejected(page):
    login = LoginPage(page).open()
    login.sign_in("admin", "wrong")
    expect(login.error_message).to_contain_text("didn't match")


def test_dashboard_summarises_the_site(admin):
    dashboard = Dashboard(admin)
    expect(dashboard.heading).to_contain_text("Harbour Times")
    expect(dashboard.user_name).to_have_text("Ada Marsh")
    expect(dashboard.documents_summary).to_contain_text("2 Documents")
    expect(dashboard.recent_edits).to_be_visible()


def test_sidebar_search_finds_a_page(admin):
    Sidebar(admin).search("lighthouse")
    results = SearchResults(admin)
    expect(results.match_count).to_be_visible()
    expect(results.titles).to_have_text(["Lighthouse reopens"])
