package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;

public final class CatalogPage extends BasePage {
    public final Locator addToCart;
    public final Locator featured;
    public final Locator rows;

    public CatalogPage(Page page) {
        super(page);
        this.addToCart = page.getByTestId("add-to-cart");
        this.featured = page.locator("section.featured");
        this.rows = page.locator("li.row");
    }

    public Locator buyFeatured() {
        return featured.getByRole(AriaRole.BUTTON, new Locator.GetByRoleOptions().setName("Buy"));
    }

    public Locator recommendation() {
        return page.getByTestId("rec");
    }

    public Locator wish() {
        return page.locator("#wish");
    }

    public Locator star() {
        return page.locator("star-rating .star");
    }

    public Locator price(String product) {
        return rows.filter(new Locator.FilterOptions().setHasText(product)).locator(".price");
    }

    public void add() {
        addToCart.click();
    }
}
