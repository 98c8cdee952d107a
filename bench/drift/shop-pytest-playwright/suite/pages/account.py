from playwright.async_api import Locator, Page

from .base import BasePage


class AccountPage(BasePage):
    WALLET_FRAME = "#walletframe"

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.username = page.locator("#username")
        self.logout: Locator = page.locator("#logout")

    @property
    def save(self) -> Locator:
        return self.page.get_by_role("button", name="Save")

    @property
    def wallet_card(self) -> Locator:
        wallet = self.page.frame_locator(self.WALLET_FRAME)
        return wallet.locator("#card")

    async def login(self, user: str) -> None:
        await self.page.locator("#password").fill("hunter2-SECRET")
        await self.username.fill(user)
        await self.page.locator("#go").click()

    async def cancel(self, what: str) -> None:
        await self.page.get_by_test_id(f"cancel-{what}").click()
