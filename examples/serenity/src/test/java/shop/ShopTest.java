package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import net.serenitybdd.annotations.Managed;
import net.serenitybdd.junit5.SerenityJUnit5Extension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.WebDriver;

@ExtendWith(SerenityJUnit5Extension.class)
class ShopTest {
    @Managed
    WebDriver driver;

    PaymentPage payment;
    ContactPage contact;

    @Test
    void paysByCard() {
        payment.open();
        assertEquals("Payment received", payment.payByCard("4242424242424242"));
    }

    @Test
    void sendsMessage() {
        contact.open();
        assertEquals("We will reply to ann@example.test", contact.send("ann@example.test", "Where is my mug?"));
    }
}
