package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import bookshop.pages.AccountPage;
import bookshop.pages.CheckoutPage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

class CustomerTest extends ShopTest {
    @BeforeEach
    void register() {
        registerNewCustomer();
    }

    @Test
    void editsTheProfile() {
        AccountPage account = header.openAccount();
        account.rename("Nora", "Quill");
        assertEquals("Nora Quill", account.name());
        assertEquals("Profile", account.currentSection());
    }

    @Test
    void setsADefaultAddress() {
        AccountPage account = header.openAccount();
        account.openSection("Address Book");
        account.addAddress("4 Mill Lane");
        account.makeDefaultForShipping();
        assertEquals("Default shipping address", account.addressBadge());
    }

    @Test
    void placesAnOrder() {
        open("/catalogue/");
        catalogue.addToBasket("Glass Mountain");
        CheckoutPage checkout = header.openBasket().checkOut();
        assertEquals("1. Shipping address", checkout.currentStep());
        checkout.shipTo("Nora", "Quill", "4 Mill Lane");
        checkout.preview();
        assertTrue(checkout.shippingAddress().contains("4 Mill Lane"));
        assertTrue(checkout.placeOrder().contains("Your order has been placed"));
    }

    @Test
    void logsOut() {
        header.logOut();
        assertEquals("Login or register", driver.findElement(By.cssSelector("#top_page li a")).getText().trim());
    }
}
