package shop;

import net.serenitybdd.annotations.DefaultUrl;
import net.serenitybdd.core.pages.PageObject;

@DefaultUrl("/contact")
public class ContactPage extends PageObject {
    public String send(String from, String message) {
        $("#email").type(from);
        $("#message").type(message);
        $("//button[.='Send']").click();
        return $("[role=status]").waitUntilVisible().getText();
    }
}
