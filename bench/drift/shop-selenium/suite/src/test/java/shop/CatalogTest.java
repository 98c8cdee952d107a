package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import shop.pages.CatalogPage;

class CatalogTest extends BaseTest {
    private CatalogPage catalog;

    @BeforeEach
    void createPage() {
        catalog = new CatalogPage(driver);
    }

    @Test
    void listsPrices() {
        visit("/");
        assertEquals(List.of("Tea $3", "Jam $4"), catalog.rowTexts());
        assertEquals("$3", catalog.price("Tea"));
    }

    @Test
    void addsItemToCart() {
        visit("/");
        catalog.add();
        assertEquals("Added", catalog.status());
    }

    @Test
    void addsItemFromKeyboard() {
        visit("/");
        catalog.addFromKeyboard();
        assertEquals("Added", catalog.status());
    }

    @Test
    void confirmsAddedItem() {
        visit("/");
        catalog.addUntilConfirmed();
    }

    @Test
    void buysFeaturedProduct() {
        visit("/");
        catalog.buyFeaturedButton().click();
        assertTrue(catalog.status().contains("bought"));
    }

    @Test
    void opensRecommendation() {
        visit("/recommendations");
        catalog.openRecommendation();
    }

    @Test
    void makesWish() {
        visit("/wishlist");
        catalog.wish();
    }

    @Test
    void ratesProduct() {
        visit("/review");
        catalog.star().click();
        assertEquals("Rated", catalog.status());
    }
}
