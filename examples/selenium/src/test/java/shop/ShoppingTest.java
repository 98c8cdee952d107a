package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;
import shop.pages.CartPage;
import shop.pages.PaymentPage;
import shop.pages.RecommendationsPage;

class ShoppingTest extends BaseTest {
    @Test
    void addsRecommendation() {
        visit("/recommendations");
        RecommendationsPage recommendations = new RecommendationsPage(driver);
        recommendations.addRecommendation();
        assertEquals("Teapot added", recommendations.status());
    }

    @Test
    void removesItem() {
        visit("/cart");
        CartPage cart = new CartPage(driver);
        cart.removeItem();
        assertEquals("Your cart is empty", cart.status());
    }

    @Test
    void checksOut() {
        visit("/cart");
        new CartPage(driver).checkOut();
        assertEquals("Payment · The Tea Shelf", driver.getTitle());
    }

    @Test
    @DisplayName("A customer pays by card")
    void paysByCard() {
        visit("/payment");
        PaymentPage payment = new PaymentPage(driver);
        payment.payByCard("4242424242424242");
        assertEquals("Payment received", payment.status());
    }
}
