from enum import Enum

from playwright.async_api import Locator

from .base import BasePage


class Checkout(Enum):
    COUPON = "#coupon"
    PAY = "#pay"
    SUBSCRIBE = "#sub"
    CARD = "#card"


class CheckoutPage(BasePage):
    @property
    def coupon(self) -> Locator:
        return self.page.locator(Checkout.COUPON.value)

    @property
    def apply_coupon(self) -> Locator:
        return self.page.get_by_role("button", name="Apply coupon")

    @property
    def card(self) -> Locator:
        frame = self.page.frame_locator("#payframe")
        return frame.locator(Checkout.CARD.value)

    async def press(self, control: Checkout) -> None:
        await self.page.locator(control.value).click()
