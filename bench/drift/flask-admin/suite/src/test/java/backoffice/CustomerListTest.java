package backoffice;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import backoffice.pages.CustomerListPage;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class CustomerListTest extends BaseTest {
    private CustomerListPage customers;

    @BeforeEach
    void openList() {
        customers = navigation.openCustomers();
    }

    @Test
    void listsTheFirstPage() {
        assertEquals("Customers", navigation.currentSection());
        assertEquals("List (25)", customers.listTab());
        assertEquals(20, customers.rowCount());
    }

    @Test
    void searchesAndClears() {
        customers.search("birch labs");
        assertEquals(List.of("Birch Labs"), customers.names());
        customers.clearSearch();
        assertEquals(20, customers.names().size());
    }

    @Test
    void filtersByCity() {
        customers.filterBy("City", "Lyon");
        assertEquals(List.of("Lyon"), customers.cities().stream().distinct().toList());
        assertTrue(customers.canResetFilters(), "Reset Filters should be offered");
    }

    @Test
    void sortsAndPages() {
        customers.sortBy("Name");
        customers.nextPage();
        assertEquals("2", customers.currentPage());
        assertTrue(customers.names().contains("Willow Works"));
    }

    @Test
    void deletesTheSelection() {
        customers.search("cedar");
        customers.deleteAllOnPage();
        assertTrue(customers.successMessage().contains("5 records were successfully deleted."));
    }

    @Test
    void showsDetails() {
        customers.view("Birch Foods");
        assertEquals("Details", driver.findElement(By.cssSelector(".nav-tabs li.active")).getText());
        assertEquals("Lyon", driver.findElement(By.xpath("//td[b='City']/following-sibling::td")).getText());
        assertTrue(driver.findElement(By.id("fa_filter")).isDisplayed());
    }
}
