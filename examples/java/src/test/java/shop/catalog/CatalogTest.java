package shop.catalog;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import org.testng.annotations.Test;
import shop.pages.CatalogPage;
import shop.pages.RecommendationsPage;
import shop.support.BaseTest;

public final class CatalogTest extends BaseTest {
    @Test(description = "adds a mug")
    public void addsMug() {
        CatalogPage catalog = shop.openCatalog().addMug();
        assertThat(catalog.status()).hasText("Mug added");
    }

    @Test(description = "adds a recommendation")
    public void addsRecommendation() {
        RecommendationsPage recommendations = shop.openRecommendations().addRecommendation();
        assertThat(recommendations.status()).hasText("Teapot added");
    }
}
