package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.pages.SupportPage;

class SupportTest extends BaseTest {
    private SupportPage support;

    @BeforeEach
    void createPage() {
        support = new SupportPage(driver);
    }

    @Test
    void sendsMessage() {
        visit("/contact");
        support.contact("ann@example.test");
        assertEquals("Sent", support.status());
    }

    @Test
    void submitsFeedback() {
        visit("/feedback");
        support.submitFeedback();
        assertTrue(support.showsNoError());
    }
}
