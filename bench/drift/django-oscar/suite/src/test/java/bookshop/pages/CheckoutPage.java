package bookshop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;

public class CheckoutPage extends BasePage {
    private static final By CURRENT_STEP = By.cssSelector(".nav-checkout li.active");
    private static final By CONTINUE = By.cssSelector("#new_shipping_address button.btn-primary");
    private static final By SHIPPING_ADDRESS = By.xpath("//div[contains(@class,'well')]/address");
    private static final By CONFIRMATION = By.cssSelector("p.lead");

    public CheckoutPage(WebDriver driver) {
        super(driver);
    }

    public String currentStep() {
        return read(CURRENT_STEP);
    }

    public void shipTo(String firstName, String lastName, String street) {
        fill(By.id("id_first_name"), firstName);
        fill(By.id("id_last_name"), lastName);
        fill(By.id("id_line1"), street);
        fill(By.id("id_line4"), "London");
        fill(By.id("id_postcode"), "N1 9GU");
        follow(CONTINUE);
    }

    public void preview() {
        follow(By.id("view_preview"));
    }

    public String shippingAddress() {
        return read(SHIPPING_ADDRESS);
    }

    public String placeOrder() {
        follow(By.id("place-order"));
        return read(CONFIRMATION);
    }
}
