package shop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.support.ui.ExpectedConditions;

public final class RecommendationsPage extends BasePage {
    private static final By RECOMMENDATION = By.cssSelector("[data-testid='recommendation']");

    public RecommendationsPage(WebDriver driver) {
        super(driver);
    }

    public void addRecommendation() {
        wait.until(ExpectedConditions.elementToBeClickable(RECOMMENDATION)).click();
    }
}
