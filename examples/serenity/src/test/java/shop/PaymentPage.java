package shop;

import net.serenitybdd.annotations.DefaultUrl;
import net.serenitybdd.core.pages.PageObject;
import net.serenitybdd.core.pages.WebElementFacade;
import org.openqa.selenium.support.FindBy;

@DefaultUrl("/payment")
public class PaymentPage extends PageObject {
    @FindBy(id = "card-number")
    private WebElementFacade cardNumber;

    @FindBy(css = "[data-testid='submit-payment']")
    private WebElementFacade payButton;

    public String payByCard(String number) {
        cardNumber.type(number);
        payButton.waitUntilVisible().click();
        return $("[role=status]").waitUntilVisible().getText();
    }
}
