from .base_page import BasePage
from .locators import CheckoutLocators as Locators


class CheckoutPage(BasePage):
    def wait_for_coupon(self):
        return self.visible(Locators.COUPON.value)

    def use_coupon(self):
        self.driver.find_element(*Locators.COUPON.value).click()

    def press(self, control):
        self.click(control.value)

    def enter_card(self, number):
        """Returns what the field then holds."""
        with self.frame(Locators.FRAME.value):
            card = self.visible(Locators.CARD.value)
            card.send_keys(number)
            return card.get_property("value")
