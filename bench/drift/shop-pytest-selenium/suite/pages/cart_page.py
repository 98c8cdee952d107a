from .base_page import BasePage
from .locators import CartLocators


class CartPage(BasePage):
    @property
    def total(self):
        return self.find(CartLocators.TOTAL).text

    @property
    def subtotal(self):
        return self.find(CartLocators.SUBTOTAL).text

    def wait_for_banner(self):
        return self.visible(CartLocators.BANNER)

    def shows_banner(self):
        return self.find(CartLocators.BANNER).is_displayed()

    def banner_texts(self):
        return [banner.text for banner in self.driver.find_elements(*CartLocators.BANNER)]

    def check_out(self):
        self.click(CartLocators.CHECKOUT)
