package shop.pages;

import static com.codeborne.selenide.Selectors.byText;
import static com.codeborne.selenide.Selenide.$;

import com.codeborne.selenide.SelenideElement;

public final class OrderPage extends BasePage {
    private final SelenideElement cancelOrderButton = $(byText("Cancel order"));

    public void cancelOrder() {
        cancelOrderButton.click();
    }
}
