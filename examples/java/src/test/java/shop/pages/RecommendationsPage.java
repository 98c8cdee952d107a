package shop.pages;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;

public final class RecommendationsPage extends BasePage {
    private final Locator recommendation;

    public RecommendationsPage(Page page) {
        super(page);
        this.recommendation = page.getByTestId("recommendation");
    }

    public RecommendationsPage addRecommendation() {
        recommendation.click();
        return this;
    }
}
