from playwright.async_api import expect

from pages import SupportPage


async def test_sends_a_message(page):
    support = SupportPage(page)
    await page.goto('/contact')
    await support.contact('ann@example.test')
    await expect(support.status).to_have_text('Sent')


async def test_submits_feedback(page):
    support = SupportPage(page)
    await page.goto('/feedback')
    await support.submit_feedback()
    await expect(support.error).to_be_hidden()
