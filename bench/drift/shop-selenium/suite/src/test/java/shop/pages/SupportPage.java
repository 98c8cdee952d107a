package shop.pages;

import org.openqa.selenium.By;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.FindBy;
import org.openqa.selenium.support.ui.ExpectedConditions;

public final class SupportPage extends BasePage {
    private static final By EMAIL = By.id("email");
    private static final By SUBMIT = By.id("submit");
    private static final By ERROR = By.className("error");

    @FindBy(css = "[data-testid='send']")
    private WebElement sendButton;

    public SupportPage(WebDriver driver) {
        super(driver);
    }

    public void contact(String email) {
        driver.findElement(EMAIL).sendKeys(email);
        sendButton.click();
    }

    public void submitFeedback() {
        click(SUBMIT);
    }

    public boolean showsNoError() {
        return wait.until(ExpectedConditions.invisibilityOfElementLocated(ERROR));
    }
}
