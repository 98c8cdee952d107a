package shop.payments;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.Test;
import shop.pages.PaymentsPage;
import shop.support.BaseTest;

public final class PaymentsTest extends BaseTest {
    @Test(description = "pays by card")
    public void paysByCard() {
        PaymentsPage payments = shop.openPayments().payByCard("4242 4242 4242 4242");
        assertThat(payments.status()).hasText("Payment received");
    }

    @Test(description = "applies a coupon")
    public void appliesCoupon() {
        PaymentsPage payments = shop.openPayments().applyCoupon("TEA10");
        assertThat(payments.status()).hasText("10% off");
    }
}
