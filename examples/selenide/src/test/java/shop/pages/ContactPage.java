package shop.pages;

import static com.codeborne.selenide.Selectors.byText;
import static com.codeborne.selenide.Selenide.$;

public final class ContactPage extends BasePage {
    public void send(String from, String message) {
        $("#email").setValue(from);
        $("#message").setValue(message);
        $(byText("Send")).click();
    }
}
