package backoffice;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import backoffice.pages.DocumentsPage;
import backoffice.pages.LoginPage;
import backoffice.pages.ProductsPage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class SiteTest extends BaseTest {
    @Test
    void showsTheSiteName() {
        assertEquals("Back Office", navigation.brand());
    }

    @Test
    void refusesAWrongPassword() {
        LoginPage login = navigation.logOut();
        login.logIn("admin", "wrong");
        assertTrue(login.errorMessage().contains("Invalid username or password."));
    }

    @Test
    void createsAProductInADialog() {
        ProductsPage products = navigation.openProducts();
        products.openCreateDialog();
        assertEquals("Create New Record", products.dialogTitle());
        products.saveAs("Shelf");
        assertTrue(products.successMessage().contains("Record was successfully created."));
    }

    @Test
    void editsStockInPlace() {
        open("/admin/product/");
        ProductsPage products = new ProductsPage(driver);
        products.setStock("Chair", "15");
        assertTrue(products.showsStock("Chair", "15"), "The stock should be updated");
    }

    @Test
    void browsesDocuments() {
        driver.findElement(By.linkText("Documents")).click();
        DocumentsPage documents = new DocumentsPage(driver);
        documents.openFolder("contracts");
        assertEquals(List.of("Root", "contracts"), documents.breadcrumbs());
        assertTrue(driver.findElement(By.linkText("alder.txt")).isDisplayed());
        assertTrue(documents.canUpload(), "Upload File should be offered");
    }
}
