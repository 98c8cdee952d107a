from playwright.sync_api import Page, expect

from pages.contact_page import ContactPage


def test_sends_a_message(page: Page) -> None:
    contact = ContactPage(page)
    contact.open()
    contact.send_message("shopper@example.com", "Do you ship teapots?")
    expect(contact.status).to_have_text("We will reply to shopper@example.com")
