package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import shop.pages.ContactPage;
import shop.pages.OrderPage;

class CustomerServiceTest extends BaseTest {
    @ParameterizedTest
    @CsvSource({"ann@example.test, Where is my mug?", "bob@example.test, Do you sell oolong?"})
    void sendsMessage(String email, String message) {
        visit("/contact");
        ContactPage contact = new ContactPage(driver);
        contact.send(email, message);
        assertEquals("We will reply to " + email, contact.status());
    }

    @Test
    void cancelsOrder() {
        visit("/order");
        OrderPage order = new OrderPage(driver);
        order.cancelOrder();
        assertEquals("Cancelled", order.status());
    }
}
