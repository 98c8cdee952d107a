package shop;

import static com.codeborne.selenide.Condition.exactText;
import static com.codeborne.selenide.Selenide.open;

import org.junit.jupiter.api.Test;
import shop.pages.ContactPage;
import shop.pages.OrderPage;

class CustomerServiceTest extends BaseTest {
    @Test
    void sendsMessage() {
        ContactPage contact = open("/contact", ContactPage.class);
        contact.send("ann@example.test", "Where is my mug?");
        contact.status.shouldHave(exactText("We will reply to ann@example.test"));
    }

    @Test
    void cancelsOrder() {
        OrderPage order = open("/order", OrderPage.class);
        order.cancelOrder();
        order.status.shouldHave(exactText("Cancelled"));
    }
}
