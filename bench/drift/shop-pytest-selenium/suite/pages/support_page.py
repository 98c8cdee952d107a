from selenium.webdriver.common.by import By

from . import locators
from .base_page import BasePage


class SupportPage(BasePage):
    def __init__(self, driver):
        super().__init__(driver)
        self.locators = locators.SupportLocators()

    @property
    def send_button(self):
        return self.driver.find_element(By.CSS_SELECTOR, "[data-testid='send']")

    def contact(self, email):
        self.fill(self.locators.email, email)
        self.send_button.click()

    def submit_feedback(self):
        self.click(self.locators.submit)

    def shows_no_error(self):
        return self.is_gone(self.locators.error)
