package shop;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.TimeoutError;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import shop.pages.CatalogPage;

public final class CatalogTest extends BaseTest {
    private CatalogPage catalog;

    @BeforeMethod
    public void createPage() {
        catalog = new CatalogPage(page);
    }

    @Test
    public void listsPrices() {
        page.navigate("/");
        assertThat(catalog.rows).containsText(new String[] {"Tea", "Jam"});
        assertThat(catalog.price("Tea")).hasText("$3");
    }

    @Test
    public void addsItemToCart() {
        page.navigate("/");
        catalog.add();
        assertThat(catalog.status()).hasText("Added");
    }

    @Test
    public void addsItemFromKeyboard() {
        page.navigate("/");
        catalog.addToCart.describe("Add button").press("Enter");
        assertThat(catalog.status()).hasText("Added");
    }

    @Test
    public void confirmsAddedItem() {
        page.navigate("/");
        try {
            catalog.addToCart.click(new Locator.ClickOptions().setTimeout(1_000));
        } catch (TimeoutError slowPage) {
            catalog.addToCart.click(new Locator.ClickOptions().setTimeout(1_500));
        }
        assertThat(catalog.status()).hasText("Added");
    }

    @Test
    public void buysFeaturedProduct() {
        page.navigate("/");
        catalog.buyFeatured().click();
        assertThat(catalog.status()).containsText("bought");
    }

    @Test
    public void opensRecommendation() {
        page.navigate("/recommendations");
        catalog.recommendation().click();
    }

    @Test
    public void makesWish() {
        page.navigate("/wishlist");
        catalog.wish().click();
    }

    @Test
    public void ratesProduct() {
        page.navigate("/review");
        catalog.star().click();
        assertThat(catalog.status()).hasText("Rated");
    }
}
