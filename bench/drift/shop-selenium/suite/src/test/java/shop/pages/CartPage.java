package shop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class CartPage extends BasePage {
    private static final By BANNER = By.cssSelector("[data-testid='ship-banner']");

    @FindBy(css = "[data-testid='total']")
    private WebElement total;

    @FindBy(css = "[data-testid='subtotal']")
    private WebElement subtotal;

    @FindBy(xpath = "//button[text()='Checkout']")
    private WebElement checkoutButton;

    public CartPage(WebDriver driver) {
        super(driver);
    }

    public String total() {
        return total.getText();
    }

    public String subtotal() {
        return subtotal.getText();
    }

    public WebElement waitForBanner() {
        return visible(BANNER);
    }

    public boolean showsBanner() {
        return driver.findElement(BANNER).isDisplayed();
    }

    public List<String> bannerTexts() {
        return driver.findElements(BANNER).stream().map(WebElement::getText).toList();
    }

    public void checkOut() {
        click(checkoutButton);
    }
}
