package shop.pages;

import static com.codeborne.selenide.Condition.text;
import static com.codeborne.selenide.Selenide.$$;
import static com.codeborne.selenide.Selenide.$;

import com.codeborne.selenide.ElementsCollection;
import com.codeborne.selenide.SelenideElement;

public final class CartPage extends BasePage {
    public final ElementsCollection items = $$("section.card");
    private final SelenideElement checkout = $("a.primary");

    public void remove(String product) {
        items.findBy(text(product)).$(".remove").click();
    }

    public PaymentPage checkOut() {
        checkout.click();
        return new PaymentPage();
    }
}
