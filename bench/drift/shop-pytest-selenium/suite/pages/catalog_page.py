from selenium.webdriver.common.by import By

from .base_page import BasePage

ADD_TO_CART = (By.CSS_SELECTOR, '[data-testid="add-to-cart"]')
RECOMMENDATION = By.CSS_SELECTOR, '[data-testid="rec"]'
WISH_ID = 'wish'


class CatalogPage(BasePage):
    featured_css = 'section.featured'

    @property
    def featured(self):
        return self.driver.find_element(By.CSS_SELECTOR, self.featured_css)

    @property
    def buy_featured(self):
        return self.featured.find_element(By.XPATH, './/button[text()="Buy"]')

    @property
    def star(self):
        rating = self.driver.find_element(By.TAG_NAME, 'star-rating')
        return rating.shadow_root.find_element(By.CSS_SELECTOR, '.star')

    def row_texts(self):
        return [row.text for row in self.driver.find_elements(By.CSS_SELECTOR, 'li.row')]

    def price(self, product):
        row = self.driver.find_element(By.XPATH, f'//li[contains(., "{product}")]')
        return row.find_element(By.CLASS_NAME, 'price').text

    def add(self):
        self.click(ADD_TO_CART)

    def add_with_key(self, key):
        self.find(ADD_TO_CART).send_keys(key)

    def add_until_confirmed(self):
        def added(driver):
            driver.find_element(*ADD_TO_CART).click()
            return self.status == 'Added'

        self.wait.until(added, message='the item was not added')

    def open_recommendation(self):
        self.click(RECOMMENDATION)

    def wish(self):
        self.driver.find_element(by=By.ID, value=WISH_ID).click()
