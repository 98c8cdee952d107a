package backoffice;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import backoffice.pages.CustomerFormPage;
import backoffice.pages.CustomerListPage;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class CustomerFormTest extends BaseTest {
    private CustomerListPage customers;

    @BeforeEach
    void openList() {
        customers = navigation.openCustomers();
    }

    @Test
    void createsACustomerWithAContact() {
        CustomerFormPage form = customers.create();
        form.fill("Rowan Prints", "rowan@example.com");
        form.addContact("555-0100");
        assertEquals(1, form.contactCount());
        form.save();
        assertTrue(customers.successMessage().contains("Record was successfully created."));
    }

    @Test
    void rejectsALongName() {
        CustomerFormPage form = customers.create();
        form.fill("x".repeat(81), "rowan@example.com");
        form.save();
        assertEquals(List.of("Field cannot be longer than 80 characters."), form.errors());
    }

    @Test
    void editsTheCity() {
        CustomerFormPage form = customers.edit("Alder Foods");
        assertEquals("Edit", driver.findElement(By.cssSelector(".nav-tabs li.active")).getText());
        form.setCity("Bergen");
        form.save();
        assertTrue(customers.successMessage().contains("Record was successfully saved."));
    }

    @Test
    void cancelReturnsToTheList() {
        CustomerFormPage form = customers.create();
        assertTrue(form.hasEmailHint(), "The email field should have a hint");
        form.cancel();
        assertEquals("List (25)", driver.findElement(By.cssSelector(".nav-tabs li.active")).getText());
    }
}
