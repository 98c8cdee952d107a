package shop.cart;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.Test;
import shop.pages.CartPage;
import shop.pages.PaymentsPage;
import shop.support.BaseTest;

public final class CartTest extends BaseTest {
    @Test(description = "removes an item")
    public void removesItem() {
        CartPage cart = shop.openCart().removeItem();
        assertThat(cart.status()).hasText("Your cart is empty");
    }

    @Test(description = "goes to checkout")
    public void goesToCheckout() {
        PaymentsPage payments = shop.openCart().checkOut();
        assertThat(payments.heading()).hasText("Payment");
    }
}
