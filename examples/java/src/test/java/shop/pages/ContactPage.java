package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class ContactPage extends BasePage {
    private final Locator email;
    private final Locator message;
    private final Locator sendButton;

    public ContactPage(Page page) {
        super(page);
        this.email = page.locator("#email");
        this.message = page.locator("#message");
        this.sendButton = page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Send"));
    }

    public ContactPage sendMessage(String address, String text) {
        email.fill(address);
        message.fill(text);
        sendButton.click();
        return this;
    }
}
