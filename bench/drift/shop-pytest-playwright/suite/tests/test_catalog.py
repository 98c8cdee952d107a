import re

import pytest
from playwright.async_api import TimeoutError as PlaywrightTimeoutError
from playwright.async_api import expect


class TestHome:
    @pytest.fixture(autouse=True)
    async def open_home(self, page):
        await page.goto('/')

    @pytest.mark.parametrize(('product', 'price'), [('Tea', '$3'), ('Jam', '$4')])
    async def test_lists_prices(self, catalog, product, price):
        await expect(catalog.rows).to_have_text([re.compile('Tea'), re.compile('Jam')])
        await expect(catalog.price(product)).to_have_text(price)

    async def test_adds_an_item_to_the_cart(self, catalog):
        await catalog.add()
        await expect(catalog.status).to_have_text('Added')

    @pytest.mark.parametrize('key', ['Enter', 'Space'])
    async def test_adds_an_item_from_the_keyboard(self, catalog, key):
        await catalog.add_to_cart.describe('Add button').press(key)
        await expect(catalog.status).to_have_text('Added')

    async def test_confirms_an_added_item(self, catalog):
        try:
            await catalog.add_to_cart.click(timeout=1000)
        except PlaywrightTimeoutError:
            await catalog.add_to_cart.click(timeout=1500)
        await expect(catalog.status).to_have_text('Added')

    async def test_buys_the_featured_product(self, catalog):
        await catalog.buy_featured.click()
        await expect(catalog.status).to_contain_text('bought')


async def test_opens_a_recommendation(page, catalog):
    await page.goto('/recommendations')
    await catalog.recommendation.click()


async def test_makes_a_wish(page, catalog):
    await page.goto('/wishlist')
    await catalog.wish()


async def test_rates_a_product(page, catalog):
    await page.goto('/review')
    await catalog.star.click()
    await expect(catalog.status).to_have_text('Rated')
