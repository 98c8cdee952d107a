package dbconsole;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dbconsole.pages.ContentPage;
import dbconsole.pages.ImportPage;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class ContentTest extends BaseTest {
    @Test
    void sortsByAColumn() {
        ContentPage content = sidebar.openTable("products").content();
        content.sortBy("stock");
        assertTrue(content.firstRow().contains("Washer"));
        assertTrue(content.summary().contains("3 rows"));
    }

    @Test
    void pagesForward() {
        ContentPage content = sidebar.openTable("orders").content();
        assertEquals(50, content.rowCount());
        content.nextPage();
        assertEquals("page 2 / 3", content.pageIndicator());
    }

    @Test
    void pagesBack() {
        open("/orders/content/?page=3");
        ContentPage content = new ContentPage(driver);
        assertEquals(20, content.rowCount());
        content.previousPage();
        assertTrue(content.firstRow().contains("150"), "The second page should start at the 51st order");
    }

    @Test
    void importNeedsAFile() {
        ImportPage page = sidebar.openTable("staging").importData();
        assertEquals("Import data", driver.findElement(By.cssSelector("#content h3")).getText());
        page.submit();
        assertTrue(page.errorMessage().contains("Please select an import file."));
    }
}
