package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class CheckoutPage extends BasePage {
    public CheckoutPage(Page page) {
        super(page);
    }

    public Locator coupon() {
        return page.locator("#coupon");
    }

    public Locator applyCoupon() {
        return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Apply coupon"));
    }

    public Locator pay() {
        return page.locator("#pay");
    }

    public Locator subscribe() {
        return page.locator("#sub");
    }

    public Locator card() {
        return page.frameLocator("#payframe").locator("#card");
    }
}
