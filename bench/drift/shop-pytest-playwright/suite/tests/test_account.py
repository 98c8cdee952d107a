from playwright.async_api import expect


class TestSession:
    async def test_logs_in(self, page, account):
        await page.goto("/login")
        await account.login("ann")
        await expect(account.status).to_have_text("Hi ann")

    async def test_logs_out(self, page, account):
        await page.goto("/account")
        await account.logout.click()


class TestAccount:
    async def test_shows_the_profile_form(self, page, account):
        await page.goto("/profile")
        await expect(account.save).to_be_visible()

    async def test_saves_the_profile(self, page, account):
        await page.goto("/profile")
        await account.save.click()
        await expect(account.status).to_have_text("Saved")

    async def test_cancels_an_order(self, page, account):
        await page.goto("/order")
        await account.cancel("order")
        await expect(account.status).to_have_text("Cancelled")

    async def test_enters_a_card_in_the_wallet(self, page, account):
        await page.goto("/wallet")
        await account.wallet_card.fill("4242")
