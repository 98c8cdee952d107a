package shop.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class OrderPage extends BasePage {
    @FindBy(id = "cancel-order")
    private WebElement cancelOrderButton;

    public OrderPage(WebDriver driver) {
        super(driver);
    }

    public void cancelOrder() {
        cancelOrderButton.click();
    }
}
