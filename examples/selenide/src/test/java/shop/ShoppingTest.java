package shop;

import static com.codeborne.selenide.CollectionCondition.size;
import static com.codeborne.selenide.Condition.exactText;
import static com.codeborne.selenide.Selenide.open;

import org.junit.jupiter.api.Test;
import shop.pages.CartPage;
import shop.pages.PaymentPage;
import shop.pages.RecommendationsPage;

class ShoppingTest extends BaseTest {
    @Test
    void addsRecommendation() {
        RecommendationsPage recommendations = open("/recommendations", RecommendationsPage.class);
        recommendations.add("Teapot");
        recommendations.status.shouldHave(exactText("Teapot added"));
    }

    @Test
    void removesItem() {
        CartPage cart = open("/cart", CartPage.class);
        cart.remove("Mug");
        cart.items.shouldHave(size(0));
    }

    @Test
    void checksOut() {
        PaymentPage payment = open("/cart", CartPage.class).checkOut();
        payment.heading.shouldHave(exactText("Payment"));
    }

    @Test
    void paysByCard() {
        PaymentPage payment = open("/payment", PaymentPage.class);
        payment.payByCard("4242424242424242");
        payment.status.shouldHave(exactText("Payment received"));
    }
}
