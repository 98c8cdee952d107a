package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.LoginPage;
import bookshop.pages.ProductPage;
import java.util.List;
import org.junit.jupiter.api.Test;

class StorefrontTest extends ShopTest {
    @Test
    void pagesThroughTheCatalogue() {
        assertEquals(6, catalogue.titles().size());
        catalogue.nextPage();
        assertEquals(2, catalogue.titles().size());
        assertEquals("Page 2 of 2", catalogue.pageNumber());
    }

    @Test
    void browsesACategory() {
        catalogue.chooseCategory("Cookery");
        assertEquals("Cookery", catalogue.heading());
        assertEquals(List.of("Bread at Home", "Herbs in Winter"), catalogue.titles().stream().sorted().toList());
        assertEquals("Cookery", catalogue.currentCrumb());
    }

    @Test
    void showsProductDetails() {
        ProductPage product = catalogue.openProduct("Glass Mountain");
        assertEquals("£6.50", product.price());
        assertEquals("9780000000007", product.detail("UPC"));
        assertTrue(product.isInStock(), "The book should be marked as in stock");
    }

    @Test
    void offersAnAlertForASoldOutBook() {
        assertTrue(catalogue.openProduct("Empty Orchard").offersStockAlert());
    }

    @Test
    void searchesByTitle() {
        assertEquals(List.of("Cold Harbour"), header.search("Harbour").titles());
    }

    @Test
    void rejectsAWrongPassword() {
        LoginPage login = header.openLogin();
        login.logIn("ada@example.com", "wrong");
        assertTrue(login.showsLoginError());
        assertFalse(header.isLoggedIn());
    }

    @Test
    void rejectsATakenEmailAddress() {
        LoginPage login = header.openLogin();
        login.register("ada@example.com", PASSWORD);
        assertEquals(List.of("A user with that email address already exists"), login.registrationErrors());
    }
}
