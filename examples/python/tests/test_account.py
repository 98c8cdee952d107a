from playwright.sync_api import Page, expect

from pages.login_page import LoginPage


def test_signs_in(page: Page) -> None:
    login = LoginPage(page)
    login.open()
    login.sign_in("shopper", "example-password")
    expect(login.status).to_have_text("Signed in as shopper")
