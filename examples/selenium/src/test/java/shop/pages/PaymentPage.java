package shop.pages;

import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class PaymentPage extends BasePage {
    @FindBy(id = "card-number")
    private WebElement cardNumber;

    @FindBy(css = "[data-testid='submit-payment']")
    private WebElement payButton;

    public PaymentPage(WebDriver driver) {
        super(driver);
    }

    public void payByCard(String number) {
        cardNumber.sendKeys(number);
        payButton.click();
    }
}
