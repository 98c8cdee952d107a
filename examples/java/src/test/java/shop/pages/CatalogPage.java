package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;

public final class CatalogPage extends BasePage {
    private final Locator addMugButton;

    public CatalogPage(Page page) {
        super(page);
        this.addMugButton = page.getByTestId("add-mug");
    }

    public CatalogPage addMug() {
        addMugButton.click();
        return this;
    }
}
