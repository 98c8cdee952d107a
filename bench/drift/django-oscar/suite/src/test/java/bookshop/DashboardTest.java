package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.DashboardPage;
import bookshop.pages.PartnersPage;
import bookshop.pages.ProductAdminPage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;

class DashboardTest extends ShopTest {
    private DashboardPage dashboard;

    @BeforeEach
    void logInAsManager() {
        header.openLogin().logIn("manager@example.com", PASSWORD);
        open("/dashboard/");
        dashboard = new DashboardPage(driver);
        assertTrue(dashboard.isLoggedIn(), "Login as manager failed");
    }

    @Test
    void showsTheOverview() {
        assertEquals(8, dashboard.totalProducts());
        assertEquals("Mia Lund", dashboard.userName());
        dashboard.returnToSite();
        assertEquals("All products", catalogue.heading());
    }

    @Test
    void searchesProducts() {
        dashboard.goTo("Catalogue", "Products");
        ProductAdminPage products = new ProductAdminPage(driver);
        assertEquals(8, products.rowCount());
        products.search("Moths");
        assertEquals(1, products.rowCount());
    }

    @Test
    void restocksABook() {
        ProductAdminPage products = editStockOf("Atlas of Rivers");
        assertEquals("24.00", products.price());
        products.setStockLevel(50);
        products.saveAndContinue();
        assertTrue(products.successMessage().contains("Updated product 'Atlas of Rivers'"));
    }

    @Test
    void recordsARetailPrice() {
        ProductAdminPage products = editStockOf("Bread at Home");
        products.setRetailPrice("18.00");
        products.saveAndContinue();
        assertTrue(products.successMessage().contains("Updated product 'Bread at Home'"));
    }

    @Test
    void createsAndFindsAPartner() {
        String name = unique("Press");
        dashboard.goTo("Fulfilment", "Partners");
        PartnersPage partners = new PartnersPage(driver);
        partners.create(name);
        partners.search(name);
        assertEquals(List.of(name), partners.names());
        partners.reset();
        assertTrue(partners.names().contains("Northern Books"));
    }

    @Test
    void deactivatesACustomer() {
        open("/dashboard/users/?email=cleo");
        driver.findElement(By.name("selected_user")).click();
        driver.findElement(By.cssSelector("input[value='make_inactive']")).click();
        driver.findElement(By.cssSelector("caption .pull-right input[type='submit']")).click();
        String message = new WebDriverWait(driver, Duration.ofSeconds(3))
                .until(ExpectedConditions.visibilityOfElementLocated(By.className("alert-info")))
                .getText();
        assertTrue(message.contains("Users' status successfully changed"), message);
    }

    private ProductAdminPage editStockOf(String title) {
        open("/dashboard/catalogue/");
        ProductAdminPage products = new ProductAdminPage(driver);
        products.edit(title);
        products.openStockTab();
        return products;
    }
}
