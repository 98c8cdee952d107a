from functools import cached_property

from .base import BasePage

RATING = 'star-rating'
ROW = 'li.row:has-text("{product}")'


class CatalogPage(BasePage):
    def __init__(self, page):
        super().__init__(page)
        self.add_to_cart = page.get_by_test_id('add-to-cart')
        self.featured = page.locator('section.featured')
        self.rows = page.locator('li.row')

    @property
    def buy_featured(self):
        return self.featured.get_by_role('button', name='Buy')

    @cached_property
    def recommendation(self):
        return self.page.get_by_test_id('rec')

    @property
    def star(self):
        return self.page.locator(f'{RATING} .star')

    def price(self, product):
        row = self.page.locator(ROW.format(product=product))
        return row.locator('.price')

    async def add(self):
        await self.add_to_cart.click()

    async def wish(self):
        await self.page.click('#wish')
