package shop;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.pages.CartPage;

class CartTest extends BaseTest {
    private CartPage cart;

    @BeforeEach
    void createPage() {
        cart = new CartPage(driver);
        visit("/cart");
    }

    @Test
    void showsSubtotal() {
        assertEquals("$10.00", cart.subtotal());
    }

    @Test
    void showsTotal() {
        assertEquals("$10.00", cart.total());
    }

    @Test
    void showsShippingOffer() {
        assertTrue(cart.waitForBanner().isDisplayed());
    }

    @Test
    void showsShippingOfferAtOnce() {
        assertTrue(cart.showsBanner());
    }

    @Test
    void showsOneShippingOffer() {
        assertAll(
                () -> assertEquals(1, cart.bannerTexts().size(), "one offer"),
                () -> assertEquals(List.of("Free shipping"), cart.bannerTexts()));
    }

    @Test
    void keepsShippingOfferAfterReload() {
        driver.navigate().refresh();
        cart.waitForBanner();
    }

    @Test
    void startsCheckout() {
        cart.checkOut();
        assertEquals("Checkout started", cart.status());
    }
}
