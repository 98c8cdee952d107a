import os

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from pages import AccountPage, CartPage, CatalogPage, CheckoutPage

TIMEOUT_MS = 2500

# The shop is on loopback, so the browser has no reason to reach anything else.
OFFLINE_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=TIMEOUT_MS)


@pytest_asyncio.fixture(scope="session")
async def browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=os.environ["CHROMIUM"], args=OFFLINE_ARGUMENTS)
        yield browser
        await browser.close()


@pytest_asyncio.fixture
async def page(browser):
    context = await browser.new_context(base_url=os.environ["BASE_URL"])
    context.set_default_timeout(TIMEOUT_MS)
    context.set_default_navigation_timeout(30_000)
    yield await context.new_page()
    await context.close()


@pytest.fixture
def account(page):
    return AccountPage(page)


@pytest.fixture
def catalog(page):
    return CatalogPage(page)


@pytest.fixture
def checkout(page):
    return CheckoutPage(page)


@pytest_asyncio.fixture
async def cart(page):
    await page.goto("/cart")
    return CartPage(page)
