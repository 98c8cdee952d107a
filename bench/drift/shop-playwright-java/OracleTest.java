package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.testng.Assert.assertEquals;

import com.microsoft.playwright.Locator;
import org.testng.annotations.Test;
import shop.pages.AccountPage;
import shop.pages.CartPage;
import shop.pages.CatalogPage;
import shop.pages.CheckoutPage;
import shop.pages.SupportPage;

/** Which element each repaired locator hits on the new release. A method is named after its case. */
public final class OracleTest extends BaseTest {
    /** Passes when {@code actual} matches exactly one element and that element is the reference. */
    private static void assertSameElement(Locator actual, Locator reference) {
        assertThat(reference).hasCount(1);
        assertEquals(actual.count(), 1, "matches of the page object locator");
        Object same = reference.evaluate("(a, b) => a === b", actual.elementHandle());
        assertEquals(same, true, "identity of the page object locator");
    }

    @Test
    public void addToCart() {
        page.navigate("/");
        assertSameElement(new CatalogPage(page).addToCart, page.getByTestId("add-item"));
    }

    @Test
    public void featuredSection() {
        page.navigate("/");
        CatalogPage catalog = new CatalogPage(page);
        assertSameElement(catalog.featured, page.locator("section.spotlight"));
        assertSameElement(catalog.buyFeatured(), page.locator("section.spotlight button"));
    }

    @Test
    public void star() {
        page.navigate("/review");
        assertSameElement(new CatalogPage(page).star(), page.locator("star-rating button"));
    }

    @Test
    public void shippingBanner() {
        page.navigate("/cart");
        assertSameElement(new CartPage(page).banner, page.getByTestId("shipping-banner"));
    }

    @Test
    public void checkoutButton() {
        page.navigate("/cart");
        assertSameElement(new CartPage(page).checkout, page.locator("#co"));
    }

    @Test
    public void paymentCard() {
        page.navigate("/payment");
        assertSameElement(new CheckoutPage(page).card(), page.frameLocator("iframe").locator("input"));
    }

    @Test
    public void username() {
        page.navigate("/login");
        assertSameElement(new AccountPage(page).username, page.locator("input[name=user]"));
    }

    @Test
    public void saveProfile() {
        page.navigate("/profile");
        assertSameElement(new AccountPage(page).save(), page.locator("form[aria-label=Profile] button"));
    }

    @Test
    public void walletCard() {
        page.navigate("/wallet");
        assertSameElement(new AccountPage(page).walletCard(), page.frameLocator("iframe").locator("input"));
    }

    @Test
    public void contactEmail() {
        page.navigate("/contact");
        assertSameElement(page.locator(SupportPage.EMAIL), page.locator("#contact-email"));
    }

    @Test
    public void contactSend() {
        page.navigate("/contact");
        assertSameElement(new SupportPage(page).send(), page.getByTestId("send-message"));
    }
}
