package shop.pages;

import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;

public final class CatalogPage extends BasePage {
    private static final By RECOMMENDATION = By.cssSelector("[data-testid='rec']");

    @FindBy(css = "[data-testid='add-to-cart']")
    private WebElement addToCart;

    @FindBy(css = "section.featured")
    private WebElement featured;

    @FindBy(css = "li.row")
    private List<WebElement> rows;

    @FindBy(tagName = "star-rating")
    private WebElement rating;

    public CatalogPage(WebDriver driver) {
        super(driver);
    }

    public List<String> rowTexts() {
        return rows.stream().map(WebElement::getText).toList();
    }

    public String price(String product) {
        WebElement row = rows.stream().filter(each -> each.getText().contains(product)).findFirst().orElseThrow();
        return row.findElement(By.className("price")).getText();
    }

    public void add() {
        addToCart.click();
    }

    public void addFromKeyboard() {
        addToCart.sendKeys(Keys.ENTER);
    }

    public void addUntilConfirmed() {
        wait.until(ignored -> {
            addToCart.click();
            return status().equals("Added");
        });
    }

    public WebElement buyFeaturedButton() {
        return featured.findElement(By.xpath(".//button[text()='Buy']"));
    }

    public void openRecommendation() {
        click(RECOMMENDATION);
    }

    public void wish() {
        driver.findElement(By.id("wish")).click();
    }

    public WebElement star() {
        return rating.getShadowRoot().findElement(By.cssSelector(".star"));
    }
}
