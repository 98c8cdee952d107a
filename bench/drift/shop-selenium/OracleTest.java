package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Field;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.pagefactory.Annotations;
import shop.pages.AccountPage;
import shop.pages.CartPage;
import shop.pages.CatalogPage;
import shop.pages.CheckoutPage;
import shop.pages.SupportPage;

/** Which element each repaired locator hits on the new release. A method is named after its case. */
class OracleTest extends BaseTest {
    private static WebElement reference(String css) {
        List<WebElement> matches = driver.findElements(By.cssSelector(css));
        assertEquals(1, matches.size(), "matches of the reference locator");
        return matches.get(0);
    }

    /** The locator of a By constant or a FindBy field. Page objects keep both private. */
    private static By locator(Class<?> page, String name) {
        try {
            Field field = page.getDeclaredField(name);
            field.setAccessible(true);
            return field.getType() == By.class ? (By) field.get(null) : new Annotations(field).buildBy();
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError("cannot read " + page.getName() + "." + name, cause);
        }
    }

    /** Passes when the field's locator matches exactly one element and that element is the reference. */
    private static void assertFinds(Class<?> page, String field, String referenceCss) {
        assertEquals(List.of(reference(referenceCss)), driver.findElements(locator(page, field)));
    }

    @Test
    void addToCart() {
        visit("/");
        assertFinds(CatalogPage.class, "addToCart", "[data-testid=add-item]");
    }

    @Test
    void featuredSection() {
        visit("/");
        assertFinds(CatalogPage.class, "featured", "section.spotlight");
        assertEquals(reference("section.spotlight button"), new CatalogPage(driver).buyFeaturedButton());
    }

    @Test
    void star() {
        visit("/review");
        WebElement button = reference("star-rating").getShadowRoot().findElement(By.cssSelector("button"));
        assertEquals(button, new CatalogPage(driver).star());
    }

    @Test
    void shippingBanner() {
        visit("/cart");
        assertFinds(CartPage.class, "BANNER", "[data-testid=shipping-banner]");
    }

    @Test
    void checkoutButton() {
        visit("/cart");
        assertFinds(CartPage.class, "checkoutButton", "#co");
    }

    @Test
    void paymentCard() {
        visit("/payment");
        driver.switchTo().frame(reference("iframe"));
        assertFinds(CheckoutPage.class, "CARD", "input");
    }

    @Test
    void username() {
        visit("/login");
        assertFinds(AccountPage.class, "username", "input[name=user]");
    }

    @Test
    void walletCard() {
        visit("/wallet");
        assertFinds(AccountPage.class, "walletFrame", "iframe");
    }

    @Test
    void contactEmail() {
        visit("/contact");
        assertFinds(SupportPage.class, "EMAIL", "#contact-email");
    }

    @Test
    void contactSend() {
        visit("/contact");
        assertFinds(SupportPage.class, "sendButton", "[data-testid=send-message]");
    }
}
