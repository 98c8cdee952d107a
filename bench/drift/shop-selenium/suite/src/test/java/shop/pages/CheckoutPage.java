package shop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;
import org.openqa.selenium.support.ui.ExpectedConditions;

public final class CheckoutPage extends BasePage {
    private static final By APPLY_COUPON = By.xpath("//button[text()='Apply coupon']");
    private static final By CARD = By.id("card");

    @FindBy(id = "coupon")
    private WebElement couponButton;

    @FindBy(id = "pay")
    private WebElement payButton;

    @FindBy(id = "sub")
    private WebElement subscribeButton;

    public CheckoutPage(WebDriver driver) {
        super(driver);
    }

    public WebElement waitForCoupon() {
        return wait.until(ExpectedConditions.visibilityOf(couponButton));
    }

    public void useCoupon() {
        couponButton.click();
    }

    public void applyCoupon() {
        click(APPLY_COUPON);
    }

    public void pay() {
        click(payButton);
    }

    public void subscribe() {
        click(subscribeButton);
    }

    /** Returns what the field then holds. */
    public String enterCard(String number) {
        driver.switchTo().frame("payframe");
        WebElement card = visible(CARD);
        card.sendKeys(number);
        String value = card.getDomProperty("value");
        driver.switchTo().defaultContent();
        return value;
    }
}
