package dbconsole.pages;

import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.support.PageFactory;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.WebDriverWait;

public abstract class BasePage {
    private static final By HEADING = By.cssSelector(".page-header h1");
    private static final By ERROR_ALERT = By.cssSelector("#content .alert-danger");

    protected final WebDriver driver;
    protected final WebDriverWait wait;

    protected BasePage(WebDriver driver) {
        this.driver = driver;
        this.wait = new WebDriverWait(driver, Duration.ofSeconds(3), Duration.ofMillis(100));
        PageFactory.initElements(driver, this);
    }

    public String heading() {
        return getText(HEADING);
    }

    public String errorMessage() {
        return getText(ERROR_ALERT);
    }

    protected WebElement waitFor(By locator) {
        return wait.until(ExpectedConditions.visibilityOfElementLocated(locator));
    }

    protected void click(By locator) {
        wait.until(ExpectedConditions.elementToBeClickable(locator)).click();
    }

    protected void enter(WebElement field, String text) {
        wait.until(ExpectedConditions.visibilityOf(field)).clear();
        field.sendKeys(text);
    }

    protected String getText(By locator) {
        return waitFor(locator).getText().trim();
    }

    protected List<String> getTexts(List<WebElement> elements) {
        return elements.stream().filter(WebElement::isDisplayed).map(element -> element.getText().trim()).toList();
    }

    protected boolean isVisible(By locator) {
        try {
            waitFor(locator);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    protected boolean isVisible(WebElement element) {
        try {
            return element.isDisplayed();
        } catch (NoSuchElementException e) {
            return false;
        }
    }

    protected void clickAndLoad(By locator) {
        clickAndLoad(waitFor(locator));
    }

    /** Clicks something that leaves the page, and waits for the next one. */
    protected void clickAndLoad(WebElement element) {
        JavascriptExecutor js = (JavascriptExecutor) driver;
        js.executeScript("window.leaving = true");
        element.click();
        new WebDriverWait(driver, Duration.ofSeconds(3), Duration.ofMillis(100))
                .ignoring(WebDriverException.class)
                .until(d -> js.executeScript("return !window.leaving && document.readyState === 'complete'"));
    }
}
