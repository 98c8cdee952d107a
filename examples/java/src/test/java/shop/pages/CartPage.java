package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class CartPage extends BasePage {
    private final Locator removeButton;
    private final Locator checkout;

    public CartPage(Page page) {
        super(page);
        this.removeButton = page.locator(".remove");
        this.checkout = page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("Checkout"));
    }

    public CartPage removeItem() {
        removeButton.click();
        return this;
    }

    public PaymentsPage checkOut() {
        checkout.click();
        return new PaymentsPage(page);
    }
}
