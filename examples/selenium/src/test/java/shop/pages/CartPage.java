package shop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;
import org.openqa.selenium.support.ui.ExpectedConditions;

public final class CartPage extends BasePage {
    @FindBy(css = "section.card")
    private WebElement item;

    @FindBy(linkText = "Checkout")
    private WebElement checkout;

    public CartPage(WebDriver driver) {
        super(driver);
    }

    public void removeItem() {
        item.findElement(By.className("remove")).click();
    }

    public void checkOut() {
        checkout.click();
        wait.until(ExpectedConditions.urlContains("/payment"));
    }
}
