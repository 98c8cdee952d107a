package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class CartPage extends BasePage {
    public final Locator total = page.getByTestId("total");
    public final Locator subtotal = page.getByTestId("subtotal");
    public final Locator banner = page.getByTestId("ship-banner");
    public final Locator checkout = page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Checkout"));

    public CartPage(Page page) {
        super(page);
    }
}
