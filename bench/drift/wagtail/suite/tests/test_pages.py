from pages.editor import PageEditor, PageHistory
from pages.explorer import ARCHIVE, NEWS, SANDBOX, Explorer
from playwright.sync_api import expect


def wait_for_slug(page):
    """The required slug is derived from the title after a short delay."""
    page.wait_for_function("[...document.forms].some(form => form.elements.slug?.value)")


def test_sort_search_and_select_articles(admin):
    explorer = Explorer(admin, NEWS).open()
    explorer.sort_by_title.click()
    expect(explorer.titles).to_have_text(["Ferry timetable changes", "Lighthouse reopens", "Regatta results"])
    admin.wait_for_load_state()
    explorer.select_all.check()
    expect(explorer.selection_count).to_contain_text("3")
    explorer.search_box.fill("regatta")
    expect(explorer.titles).to_have_text(["Regatta results"])


def test_archive_is_paginated(admin):
    explorer = Explorer(admin, ARCHIVE).open()
    expect(explorer.page_indicator).to_contain_text("Page 1 of 2")
    explorer.next_page.click()
    expect(explorer.titles).to_have_count(5)


def test_save_a_draft(admin, unique):
    explorer = Explorer(admin, SANDBOX).open()
    explorer.add_child.click()
    explorer.article_type.click()
    editor = PageEditor(admin, f"/admin/pages/add/news/articlepage/{SANDBOX}/")
    admin.wait_for_url(editor.path)
    editor.title.fill(f"Draft {unique}")
    editor.summary.fill("Not ready yet.")
    wait_for_slug(admin)
    editor.save_draft.click()
    expect(editor.success_message).to_contain_text(f"Draft {unique}")


def test_publish_an_article(admin, unique):
    editor = PageEditor(admin, f"/admin/pages/add/news/articlepage/{SANDBOX}/").open()
    editor.title.fill(f"Story {unique}")
    editor.summary.fill("Hot off the press.")
    wait_for_slug(admin)
    editor.publish()
    expect(editor.success_message).to_contain_text("created and published")


def test_status_and_history_of_an_article(admin):
    editor = PageEditor(admin, "/admin/pages/4/edit/").open()
    editor.status_toggle.click()
    expect(editor.privacy).to_be_visible()
    editor.history.click()
    history = PageHistory(admin)
    expect(history.subject).to_contain_text("Ferry timetable changes")
    expect(history.live_version).to_be_visible()
    history.edit_page.click()
    expect(admin).to_have_url(editor.path)
