package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import shop.pages.CheckoutPage;

public final class CheckoutTest extends BaseTest {
    private CheckoutPage checkout;

    @BeforeMethod
    public void createPage() {
        checkout = new CheckoutPage(page);
    }

    @Test
    public void offersCoupon() {
        page.navigate("/checkout");
        assertThat(checkout.coupon()).isVisible();
    }

    @Test
    public void appliesCoupon() {
        page.navigate("/checkout");
        checkout.coupon().click();
    }

    @Test
    public void appliesCouponAfterReload() {
        page.navigate("/checkout");
        page.reload();
        checkout.applyCoupon().click();
    }

    @Test
    public void pays() {
        page.navigate("/checkout");
        checkout.pay().click();
    }

    @Test
    public void subscribes() {
        page.navigate("/checkout");
        checkout.subscribe().click();
    }

    @Test
    public void takesCardNumber() {
        page.navigate("/payment");
        checkout.card().fill("4242");
        assertThat(checkout.card()).hasValue("4242");
    }
}
