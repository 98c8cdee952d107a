from .account import AccountPage
from .cart import CartPage
from .catalog import CatalogPage
from .checkout import CheckoutPage
from .support import SupportPage

__all__ = ["AccountPage", "CartPage", "CatalogPage", "CheckoutPage", "SupportPage"]
