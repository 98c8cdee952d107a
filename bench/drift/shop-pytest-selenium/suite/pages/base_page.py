import os
from contextlib import contextmanager

from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions as EC
from selenium.webdriver.support.ui import WebDriverWait


class BasePage:
    TIMEOUT = 2.5
    STATUS = (By.ID, "msg")

    def __init__(self, driver):
        self.driver = driver
        self.wait = WebDriverWait(driver, self.TIMEOUT)

    @property
    def status(self):
        return self.visible(self.STATUS).text

    def open(self, path):
        self.driver.get(os.environ["BASE_URL"] + path)
        return self

    def find(self, locator):
        return self.driver.find_element(*locator)

    def visible(self, locator):
        return self.wait.until(EC.visibility_of_element_located(locator))

    def is_gone(self, locator):
        return bool(self.wait.until(EC.invisibility_of_element_located(locator)))

    def click(self, locator):
        self.wait.until(EC.element_to_be_clickable(locator)).click()

    def fill(self, locator, text):
        field = self.visible(locator)
        field.clear()
        field.send_keys(text)

    @contextmanager
    def frame(self, locator):
        self.wait.until(EC.frame_to_be_available_and_switch_to_it(locator))
        try:
            yield
        finally:
            self.driver.switch_to.default_content()
