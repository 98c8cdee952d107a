from dataclasses import dataclass
from enum import Enum

from selenium.webdriver.common.by import By

TEST_ID = "[data-testid='%s']"
BUTTON = "//button[text()='{}']"


class CartLocators:
    TOTAL = (By.CSS_SELECTOR, TEST_ID % "total")
    SUBTOTAL = (By.CSS_SELECTOR, TEST_ID % "subtotal")
    BANNER = (By.CSS_SELECTOR, TEST_ID % "ship-banner")
    CHECKOUT = (By.XPATH, BUTTON.format("Checkout"))


class CheckoutLocators(Enum):
    COUPON = (By.ID, "coupon")
    APPLY_COUPON = (By.XPATH, BUTTON.format("Apply coupon"))
    PAY = (By.ID, "pay")
    SUBSCRIBE = (By.ID, "sub")
    FRAME = (By.ID, "payframe")
    CARD = (By.ID, "card")


@dataclass(frozen=True)
class SupportLocators:
    email: tuple[str, str] = (By.ID, "email")
    submit: tuple[str, str] = (By.ID, "submit")
    error: tuple[str, str] = (By.CLASS_NAME, "error")
