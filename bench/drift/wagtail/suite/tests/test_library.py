from pages.library import Authors, Documents
from playwright.sync_api import expect


def test_add_an_author(admin, unique):
    authors = Authors(admin).open()
    authors.add_author.click()
    authors.name.fill(f"Writer {unique}")
    authors.save.click()
    expect(authors.success_message).to_contain_text(f"Writer {unique}")


def test_search_documents(admin):
    documents = Documents(admin).open()
    documents.search_box.fill("style")
    expect(documents.titles).to_have_text(["Style guide"])
    expect(documents.download).to_be_visible()
