package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import shop.pages.SupportPage;

public final class SupportTest extends BaseTest {
    private SupportPage support;

    @BeforeMethod
    public void createPage() {
        support = new SupportPage(page);
    }

    @Test
    public void sendsMessage() {
        page.navigate("/contact");
        support.contact("ann@example.test");
        assertThat(support.status()).hasText("Sent");
    }

    @Test
    public void submitsFeedback() {
        page.navigate("/feedback");
        support.submitFeedback();
        assertThat(support.error()).isHidden();
    }
}
