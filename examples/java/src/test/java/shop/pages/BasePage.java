package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public abstract class BasePage {
    protected final Page page;
    private final Locator heading;
    private final Locator status;

    protected BasePage(Page page) {
        this.page = page;
        this.heading = page.getByRole(AriaRole.HEADING, new Page.GetByRoleOptions().setLevel(1));
        this.status = page.getByRole(AriaRole.STATUS);
    }

    public Locator heading() {
        return heading;
    }

    public Locator status() {
        return status;
    }
}
