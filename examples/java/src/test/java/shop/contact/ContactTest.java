package shop.contact;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.Test;
import shop.pages.ContactPage;
import shop.support.BaseTest;

public final class ContactTest extends BaseTest {
    @Test(description = "sends a message")
    public void sendsMessage() {
        ContactPage contact = shop.openContact().sendMessage("shopper@example.com", "Do you ship teapots?");
        assertThat(contact.status()).hasText("We will reply to shopper@example.com");
    }
}
