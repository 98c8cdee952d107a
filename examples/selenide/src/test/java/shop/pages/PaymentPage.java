package shop.pages;

import static com.codeborne.selenide.Selenide.$;

import com.codeborne.selenide.SelenideElement;

public final class PaymentPage extends BasePage {
    private final SelenideElement cardNumber = $("#card-number");
    private final SelenideElement payButton = $("[data-testid=submit-payment]");

    public void payByCard(String number) {
        cardNumber.setValue(number);
        payButton.click();
    }
}
