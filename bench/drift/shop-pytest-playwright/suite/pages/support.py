from .base import TEST_ID, BasePage

SELECTORS = {
    'email': '#email',
    'submit': '#submit',
}


class SupportPage(BasePage):
    @property
    def send(self):
        return self.page.locator(TEST_ID % 'send')

    @property
    def error(self):
        return self.page.locator('.error')

    async def contact(self, email):
        await self.page.fill(SELECTORS['email'], email)
        await self.send.click()

    async def submit_feedback(self):
        await self.page.click(SELECTORS['submit'])
