from pages.redirects import Redirects
from pages.reports import SiteHistory
from playwright.sync_api import expect


def test_add_a_redirect(admin, unique):
    redirects = Redirects(admin).open()
    redirects.add_redirect.click()
    redirects.old_path.fill(f"/{unique}")
    redirects.target_url.fill("http://127.0.0.1/news/")
    redirects.save.click()
    expect(redirects.success_message).to_contain_text(unique)


def test_redirects_can_be_imported(admin):
    redirects = Redirects(admin).open()
    redirects.import_redirects.click()
    expect(redirects.import_file).to_be_visible()


def test_filter_site_history(admin):
    history = SiteHistory(admin).open()
    history.name_filter.fill("Regatta")
    history.apply_filters.click()
    expect(history.names).to_have_text(["Regatta results"] * 3)
