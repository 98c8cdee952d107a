import pytest
from selenium.webdriver.common.keys import Keys


@pytest.mark.parametrize(('product', 'price'), [('Tea', '$3'), ('Jam', '$4')])
def test_lists_prices(catalog, product, price):
    catalog.open('/')
    assert catalog.row_texts() == ['Tea $3', 'Jam $4']
    assert catalog.price(product) == price


def test_adds_an_item_to_the_cart(catalog):
    catalog.open('/').add()
    assert catalog.status == 'Added'


@pytest.mark.parametrize('key', [Keys.ENTER, Keys.SPACE], ids=['enter', 'space bar'])
def test_adds_an_item_from_the_keyboard(catalog, key):
    catalog.open('/').add_with_key(key)
    assert catalog.status == 'Added'


def test_confirms_an_added_item(catalog):
    catalog.open('/').add_until_confirmed()


def test_buys_the_featured_product(catalog):
    catalog.open('/').buy_featured.click()
    assert 'bought' in catalog.status


def test_opens_a_recommendation(catalog):
    catalog.open('/recommendations').open_recommendation()


def test_makes_a_wish(catalog):
    catalog.open('/wishlist').wish()


def test_rates_a_product(catalog):
    catalog.open('/review').star.click()
    assert catalog.status == 'Rated'
