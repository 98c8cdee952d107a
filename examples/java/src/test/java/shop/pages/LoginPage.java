package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class LoginPage extends BasePage {
    private final Locator username;
    private final Locator password;
    private final Locator signInButton;

    public LoginPage(Page page) {
        super(page);
        this.username = page.locator("#username");
        this.password = page.locator("#password");
        this.signInButton = page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Sign in"));
    }

    public LoginPage signIn(String user, String secret) {
        username.fill(user);
        password.fill(secret);
        signInButton.click();
        return this;
    }
}
