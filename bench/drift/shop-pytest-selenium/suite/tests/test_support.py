from pages.support_page import SupportPage


def test_sends_a_message(driver):
    support = SupportPage(driver).open("/contact")
    support.contact("ann@example.test")
    assert support.status == "Sent"


def test_submits_feedback(driver):
    support = SupportPage(driver).open("/feedback")
    support.submit_feedback()
    assert support.shows_no_error()
