package backoffice.pages;

import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.PageFactory;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;

public abstract class BasePage {
    private static final By SUCCESS_MESSAGE = By.cssSelector(".alert.alert-success");
    private static final By ERROR_MESSAGE = By.cssSelector("div.alert-error");

    protected final WebDriver driver;
    protected final WebDriverWait wait;

    protected BasePage(WebDriver driver) {
        this.driver = driver;
        this.wait = new WebDriverWait(driver, Duration.ofSeconds(3), Duration.ofMillis(100));
        PageFactory.initElements(driver, this);
    }

    public String successMessage() {
        return textOf(SUCCESS_MESSAGE);
    }

    public String errorMessage() {
        return textOf(ERROR_MESSAGE);
    }

    protected WebElement visible(By locator) {
        return wait.until(ExpectedConditions.visibilityOfElementLocated(locator));
    }

    protected void click(By locator, String name) {
        try {
            wait.until(ExpectedConditions.elementToBeClickable(locator)).click();
        } catch (TimeoutException e) {
            throw new IllegalStateException("Unable to click on " + name, e);
        }
    }

    protected void type(By locator, String text) {
        try {
            WebElement field = visible(locator);
            field.clear();
            field.sendKeys(text);
        } catch (TimeoutException e) {
            throw new IllegalStateException("Could not enter '" + text + "'");
        }
    }

    protected boolean isDisplayed(By locator) {
        try {
            return visible(locator).isDisplayed();
        } catch (TimeoutException e) {
            return false;
        }
    }

    protected String textOf(By locator) {
        return visible(locator).getText().trim();
    }

    protected List<String> textsOf(By locator) {
        return driver.findElements(locator).stream().map(element -> element.getText().trim()).toList();
    }

    /** Runs an action that leaves the page, and waits for the next one. */
    protected void andWait(Runnable action) {
        JavascriptExecutor js = (JavascriptExecutor) driver;
        js.executeScript("window.leaving = true");
        action.run();
        new WebDriverWait(driver, Duration.ofSeconds(3), Duration.ofMillis(100))
                .ignoring(WebDriverException.class)
                .until(d -> js.executeScript("return !window.leaving && document.readyState === 'complete'"));
    }
}
