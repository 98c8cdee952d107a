package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.pages.CheckoutPage;

class CheckoutTest extends BaseTest {
    private CheckoutPage checkout;

    @BeforeEach
    void createPage() {
        checkout = new CheckoutPage(driver);
    }

    @Test
    void offersCoupon() {
        visit("/checkout");
        assertTrue(checkout.waitForCoupon().isDisplayed());
    }

    @Test
    void appliesCoupon() {
        visit("/checkout");
        checkout.useCoupon();
    }

    @Test
    void appliesCouponAfterReload() {
        visit("/checkout");
        driver.navigate().refresh();
        checkout.applyCoupon();
    }

    @Test
    void pays() {
        visit("/checkout");
        checkout.pay();
    }

    @Test
    void subscribes() {
        visit("/checkout");
        checkout.subscribe();
    }

    @Test
    void takesCardNumber() {
        visit("/payment");
        assertEquals("4242", checkout.enterCard("4242"));
    }
}
