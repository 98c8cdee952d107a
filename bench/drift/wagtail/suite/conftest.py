import os
import uuid

import pytest
from pages.login import LoginPage
from playwright.sync_api import expect

TIMEOUT_MS = 3000
NAVIGATION_TIMEOUT_MS = 15000

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def base_url():
    return os.environ["BASE_URL"]


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {**browser_type_launch_args, "executable_path": os.environ["CHROMIUM"]}


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args, base_url):
    return {**browser_context_args, "base_url": base_url, "viewport": {"width": 1440, "height": 900}}


@pytest.fixture
def page(page):
    page.set_default_timeout(TIMEOUT_MS)
    page.set_default_navigation_timeout(NAVIGATION_TIMEOUT_MS)
    return page


@pytest.fixture
def admin(page):
    """A page on the dashboard, signed in as the administrator."""
    LoginPage(page).open().sign_in("admin", "admin")
    page.wait_for_url("/admin/")
    return page


@pytest.fixture
def unique():
    """A word that keeps a test's records apart from those of earlier runs."""
    return f"x{uuid.uuid4().hex[:8]}"
