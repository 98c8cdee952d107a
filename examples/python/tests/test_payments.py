from playwright.sync_api import Page, expect

from pages.payments_page import PaymentsPage


def test_pays_by_card(page: Page) -> None:
    payments = PaymentsPage(page)
    payments.open()
    payments.pay_by_card("4242 4242 4242 4242")
    expect(payments.status).to_have_text("Payment received")


def test_applies_a_coupon(page: Page) -> None:
    payments = PaymentsPage(page)
    payments.open()
    payments.apply_coupon("TEA10")
    expect(payments.status).to_have_text("10% off")
