from selenium.webdriver.common.by import By

from .base_page import BasePage


class AccountPage(BasePage):
    USERNAME = (By.ID, "username")
    PASSWORD = (By.ID, "password")
    LOG_IN = (By.ID, "go")
    SAVE = (By.XPATH, "//button[text()='Save']")

    def __init__(self, driver):
        super().__init__(driver)
        self.wallet_frame = (By.ID, "walletframe")
        self.wallet_card = (By.ID, "card")

    def login(self, user):
        self.fill(self.PASSWORD, "hunter2-SECRET")
        self.driver.find_element(*self.USERNAME).send_keys(user)
        self.click(self.LOG_IN)

    def logout(self):
        self.driver.find_element(By.ID, "logout").click()

    def shows_save(self):
        return self.visible(self.SAVE).is_displayed()

    def save(self):
        self.click(self.SAVE)

    def cancel(self, what):
        self.click((By.CSS_SELECTOR, f"[data-testid='cancel-{what}']"))

    def enter_wallet_card(self, number):
        with self.frame(self.wallet_frame):
            self.fill(self.wallet_card, number)
