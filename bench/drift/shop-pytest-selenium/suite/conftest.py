import os

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from pages.account_page import AccountPage
from pages.catalog_page import CatalogPage
from pages.checkout_page import CheckoutPage

# The shop is on loopback, so the browser has no reason to reach anything else.
OFFLINE_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    options.binary_location = os.environ["CHROMIUM"]
    for argument in ["--headless=new", *OFFLINE_ARGUMENTS]:
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options=options, service=Service(os.environ["CHROMEDRIVER"])) as chrome:
        yield chrome


@pytest.fixture
def account(driver):
    return AccountPage(driver)


@pytest.fixture
def catalog(driver):
    return CatalogPage(driver)


@pytest.fixture
def checkout(driver):
    return CheckoutPage(driver)
