"""Says, for each heal case, whether the suite's locator hits the right element of the new release.

Each test reaches its page by address and finds the right element by a query of its own,
so no verdict depends on another of the suite's locators.
"""

import pytest
from pages.dashboard import Dashboard, SearchResults
from pages.editor import PageEditor, PageHistory
from pages.explorer import NEWS, SANDBOX, Explorer
from pages.library import Documents
from pages.redirects import Redirects
from pages.reports import SiteHistory
from pages.users import GroupList, UserForm, UserList


@pytest.fixture
def visit(page):
    page.set_default_timeout(10000)
    page.request.get("/admin/login/")
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    form = {"username": "admin", "password": "admin", "csrfmiddlewaretoken": token}
    assert page.request.post("/admin/login/", form=form, max_redirects=0).status == 302

    def visit(path):
        page.goto(f"/admin/{path}")
        page.wait_for_selector("#wagtail-sidebar nav")
        return page

    return visit


def assert_hits(locator, css, count=1):
    """The locator finds exactly the elements that match `css`, or one part of each."""
    locator.page.wait_for_selector(css, state="attached")
    assert locator.page.locator(css).count() == count, "the oracle's own query is wrong"
    places = locator.evaluate_all(
        "(found, css) => found.map(it => [...document.querySelectorAll(css)].indexOf(it.closest(css)))", css
    )
    assert places == list(range(count))


def test_dashboard_heading(visit):
    assert_hits(Dashboard(visit("")).heading, ".w-dashboard > header h1")


def test_dashboard_user_name(visit):
    assert_hits(Dashboard(visit("")).user_name, ".avatar--edit + div > h2")


def test_search_result_titles(visit):
    for words, count in ("lighthouse", 1), ("re", 2):
        titles = SearchResults(visit(f"pages/search/?q={words}")).titles
        assert_hits(titles, "tbody .title-wrapper:has(> a[href$='/edit/'])", count)


def test_add_child(visit):
    for parent in NEWS, SANDBOX:
        link = Explorer(visit(f"pages/{parent}/"), parent).add_child
        assert_hits(link, f"#w-slim-header-buttons > a[href='/admin/pages/{parent}/add_subpage/']")


def test_explorer_search(visit):
    box = Explorer(visit(f"pages/{NEWS}/"), NEWS).search_box
    assert_hits(box, f"form[action='/admin/pages/{NEWS}/results/'] input[name=q]")


def test_more_actions(visit):
    page = visit(f"pages/add/news/articlepage/{SANDBOX}/")
    assert_hits(PageEditor(page, page.url).more_actions, "button.action-save + .w-dropdown")


def test_history_subject(visit):
    subject = PageHistory(visit("pages/4/history/")).subject
    assert subject.count() == 1
    assert subject.evaluate("it => !!it.closest('h1, li:has(.w-breadcrumbs__sublabel)')")
    assert "Ferry timetable changes" in subject.text_content()


def test_history_edit(visit):
    assert_hits(PageHistory(visit("pages/4/history/")).edit_page, "header a[href='/admin/pages/4/edit/']")


def test_user_search(visit):
    assert_hits(UserList(visit("users/")).search_box, "form[action='/admin/users/results/'] input[name=q]")


def test_user_submit(visit):
    page = visit("users/new/")
    page.click("#tab-label-roles")
    assert_hits(UserForm(page).submit, "form[action='/admin/users/new/'] button[type=submit]")


def test_add_group(visit):
    assert_hits(GroupList(visit("groups/")).add_group, "header a[href='/admin/groups/new/']")


def test_document_search(visit):
    assert_hits(Documents(visit("documents/")).search_box, "form[action='/admin/documents/results/'] input[name=q]")


def test_document_titles(visit):
    for query, count in ("", 2), ("?q=style", 1):
        titles = Documents(visit(f"documents/{query}")).titles
        assert_hits(titles, "tbody td:has(a[href^='/admin/documents/edit/'])", count)


def test_redirect_save(visit):
    assert_hits(Redirects(visit("redirects/add/")).save, "form[action='/admin/redirects/add/'] button[type=submit]")


def test_report_names(visit):
    names = SiteHistory(visit("reports/site-history/?label=Regatta")).names
    assert_hits(names, "tbody td:has(> a[href='/admin/pages/6/edit/'])", 3)
