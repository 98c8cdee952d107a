package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.BasketPage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class BasketTest extends ShopTest {
    @Test
    void addsFromTheCatalogue() {
        catalogue.addToBasket("Cold Harbour");
        assertTrue(catalogue.successMessage().contains("Cold Harbour has been added to your basket"));
        assertTrue(header.miniBasket().contains("£8.99"));
        assertEquals(List.of("Cold Harbour"), header.openBasket().lines());
    }

    @Test
    void changesTheQuantity() {
        catalogue.openProduct("Distant Bells").addToBasket();
        BasketPage basket = header.openBasket();
        basket.setQuantity(3);
        assertEquals("£21.75", basket.orderTotal());
    }

    @Test
    void rejectsAnUnknownVoucher() {
        catalogue.addToBasket("Cold Harbour");
        header.openBasket().redeem("NOPE");
        String message = driver.findElement(By.cssSelector("#messages .alert-danger")).getText();
        assertTrue(message.contains("No voucher found with code 'NOPE'"), message);
    }
}
