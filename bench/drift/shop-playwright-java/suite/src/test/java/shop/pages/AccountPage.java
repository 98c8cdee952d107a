package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class AccountPage extends BasePage {
    public final Locator username;

    public AccountPage(Page page) {
        super(page);
        this.username = page.locator("#username");
    }

    public Locator logout() {
        return page.locator("#logout");
    }

    public Locator save() {
        return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Save"));
    }

    public Locator cancelOrder() {
        return page.getByTestId("cancel-order");
    }

    public Locator walletCard() {
        return page.frameLocator("#walletframe").locator("#card");
    }

    public void login(String user) {
        page.locator("#password").fill("hunter2-SECRET");
        username.fill(user);
        page.locator("#go").click();
    }
}
