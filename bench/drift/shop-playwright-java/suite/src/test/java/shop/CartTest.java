package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.testng.Assert.assertTrue;

import java.util.List;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import org.testng.asserts.SoftAssert;
import shop.pages.CartPage;

public final class CartTest extends BaseTest {
    private CartPage cart;

    @BeforeMethod
    public void createPage() {
        cart = new CartPage(page);
        page.navigate("/cart");
    }

    @Test
    public void showsSubtotal() {
        assertThat(cart.subtotal).hasText("$10.00");
    }

    @Test
    public void showsTotal() {
        assertThat(cart.total).hasText("$10.00");
    }

    @Test
    public void showsShippingOffer() {
        assertThat(cart.banner).isVisible();
    }

    @Test
    public void showsShippingOfferAtOnce() {
        assertTrue(cart.banner.isVisible());
    }

    @Test
    public void showsOneShippingOffer() {
        SoftAssert softly = new SoftAssert();
        softly.assertEquals(cart.banner.count(), 1, "one offer");
        softly.assertEquals(cart.banner.allTextContents(), List.of("Free shipping"));
        softly.assertAll();
    }

    @Test
    public void keepsShippingOfferAfterReload() {
        page.reload();
        cart.banner.waitFor();
    }

    @Test
    public void startsCheckout() {
        cart.checkout.click();
        assertThat(cart.status()).hasText("Checkout started");
    }
}
