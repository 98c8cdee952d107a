package bookshop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.ui.ExpectedConditions;

public class BasketPage extends BasePage {
    private static final By LINES = By.cssSelector("#basket_formset .basket-items h3 a");
    private static final By QUANTITY = By.id("id_form-0-quantity");
    private static final By UPDATE = By.cssSelector(".checkout-quantity .input-group-btn button");
    private static final By ORDER_TOTAL = By.cssSelector("#basket_totals td.align-right h3");
    private static final By VOUCHER_LINK = By.partialLinkText("I have a voucher code");
    private static final By VOUCHER_CODE = By.id("id_code");
    private static final By ADD_VOUCHER = By.cssSelector("#voucher_form .btn-info");
    private static final By CHECKOUT = By.linkText("Proceed to checkout");

    public BasketPage(WebDriver driver) {
        super(driver);
    }

    public List<String> lines() {
        return readAll(LINES);
    }

    public void setQuantity(int quantity) {
        WebElement field = waitFor(QUANTITY);
        fill(QUANTITY, String.valueOf(quantity));
        click(UPDATE);
        wait.until(ExpectedConditions.stalenessOf(field));
    }

    public String orderTotal() {
        return read(ORDER_TOTAL);
    }

    public void redeem(String code) {
        click(VOUCHER_LINK);
        fill(VOUCHER_CODE, code);
        follow(ADD_VOUCHER);
    }

    public CheckoutPage checkOut() {
        follow(CHECKOUT);
        return new CheckoutPage(driver);
    }
}
